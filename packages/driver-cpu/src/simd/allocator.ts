import { OrderedSet } from './ordered-set.js';

/** A cache line, so that no two blocks share one. */
export const BLOCK_ALIGNMENT = 64;

/** A used block or a gap. Both count lines, which are small integers to the engine where bytes are not. */
interface Range {
  start: number;
  size: number;
  /** The neighbours in memory. */
  below?: Range;
  above?: Range;
  /** For a gap, its index among those of its size. */
  place?: number;
}

/**
 * Hands out aligned ranges of addresses, each from the smallest gap that fits, in constant time. Its books are kept
 * outside the memory, where no kernel can damage them. A freed block is merged with its neighbours at once.
 */
export class Allocator {
  readonly #used = new Map<number, Range>();
  readonly #gapsBySize = new Map<number, Range[]>();
  readonly #gapSizes = new OrderedSet();
  /** All that lies above the highest block. It is used last, since the memory must grow to hold it. */
  readonly #rest: Range;

  /** Both ends of the range are multiples of `BLOCK_ALIGNMENT`. */
  constructor(start: number, limit: number) {
    this.#rest = { start: start / BLOCK_ALIGNMENT, size: (limit - start) / BLOCK_ALIGNMENT };
  }

  /** The end of the highest block in use. */
  get top(): number {
    return this.#rest.start * BLOCK_ALIGNMENT;
  }

  /** Returns nothing when no gap is large enough. */
  allocate(bytes: number): number | undefined {
    const size = Math.max(Math.ceil(bytes / BLOCK_ALIGNMENT), 1);
    const fit = size < this.#rest.start ? this.#gapSizes.ceiling(size) : undefined;
    const gap = fit === undefined ? this.#rest : this.#gapsBySize.get(fit)!.at(-1)!;
    if (gap.size < size) return undefined;
    this.#unlist(gap);
    const block: Range = { start: gap.start, size };
    gap.start += size;
    gap.size -= size;
    const isUsedUp = gap.size === 0 && gap !== this.#rest;
    join(gap.below, block);
    join(block, isUsedUp ? gap.above! : gap);
    if (!isUsedUp) this.#list(gap);
    this.#used.set(block.start, block);
    return block.start * BLOCK_ALIGNMENT;
  }

  free(address: number): void {
    let gap = this.#used.get(address / BLOCK_ALIGNMENT)!;
    this.#used.delete(gap.start);
    if (gap.below?.place !== undefined) this.#growDown(gap);
    if (gap.above === this.#rest || gap.above!.place !== undefined) this.#growDown((gap = gap.above!));
    this.#list(gap);
  }

  #growDown(gap: Range): void {
    const below = gap.below!;
    this.#unlist(below);
    this.#unlist(gap);
    gap.start = below.start;
    gap.size += below.size;
    join(below.below, gap);
  }

  #list(gap: Range): void {
    if (gap === this.#rest) return;
    const peers = this.#gapsBySize.get(gap.size) ?? [];
    gap.place = peers.push(gap) - 1;
    if (gap.place > 0) return;
    this.#gapsBySize.set(gap.size, peers);
    this.#gapSizes.add(gap.size);
  }

  #unlist(gap: Range): void {
    if (gap.place === undefined) return;
    const peers = this.#gapsBySize.get(gap.size)!;
    const last = peers.pop()!;
    if (last !== gap) peers[(last.place = gap.place)] = last;
    gap.place = undefined;
    if (peers.length > 0) return;
    this.#gapsBySize.delete(gap.size);
    this.#gapSizes.delete(gap.size);
  }
}

function join(below: Range | undefined, above: Range): void {
  if (below) below.above = above;
  above.below = below;
}
