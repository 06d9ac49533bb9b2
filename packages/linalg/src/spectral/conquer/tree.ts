/**
 * How a problem is halved. At each level all blocks but the last have one width, so that their products are a batch. The
 * widths are counted in eighths, and below 8 the blocks start where the multiples of a width round down to.
 */

/** The widest block that one group solves alone. */
export const LEAF = 32;

export interface Tree {
  /** Of the first level's blocks, which hold one index or none: from 5 to 8. */
  readonly finest: number;
  /** Of the blocks that one group solves. If there are several, they are whole quads. */
  readonly leaves: number;
  /** Of the one block that holds everything. */
  readonly whole: number;
}

export function treeOf(size: number): Tree {
  const levels = Math.ceil(Math.log2(size));
  const finest = Math.ceil((8 * size) / 2 ** levels);
  return { finest, leaves: finest * Math.min(2 ** levels, LEAF), whole: finest * 2 ** levels };
}

export const TREE_CODE = `
    // Its two halves meet at middle. Either may be empty.
    typedef struct { uint start, middle, end; } Block;

    Block block_of(uint i, uint eighths, uint size) {
      uint start = (8 * i + 7) / eighths * eighths;
      Block block = { start / 8, min((start + eighths / 2) / 8, size), min((start + eighths) / 8, size) };
      return block;
    }`;
