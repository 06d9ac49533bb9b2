/** The parts of a matrix that a function may read. */

export const FAR = 2 ** 31 - 1;

/** The least and greatest `col - row` that is read, and what is made up: a unit diagonal, or the mirror image. */
export const PARTS = {
  all: [-FAR, FAR, 0, 0],
  lower: [-FAR, 0, 0, 0],
  upper: [0, FAR, 0, 0],
  'unit-lower': [-FAR, -1, 1, 0],
  'unit-upper': [1, FAR, 1, 0],
  hermitian: [-FAR, 0, 0, 1],
  identity: [1, -1, 1, 0],
};

/** The elements of a matrix that are read. The others count as zeros. */
export type Part = keyof typeof PARTS;

export const PART_CODE = `
  bool is_read(int4 part, uint2 size, uint row, uint col) {
    int above = col - row;
    return row < size.x && col < size.y && above >= part.x && above <= part.y;
  }`;
