/** Cuts a product into tiles of C, and those into steps of depth, so that each device's share fits its budget. */
import { sizeOf, WarplineError, type Device } from '@warpline/core';
import type { Precision } from '@warpline/kit';

export interface Sizes {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly members: number;
}

/** A part of one member of C. */
export interface Tile {
  readonly member: number;
  readonly row: number;
  readonly col: number;
  readonly rows: number;
  readonly cols: number;
}

export interface Tiling {
  /** Of a whole tile, and of a step. Each is a multiple of 16. */
  readonly rows: number;
  readonly cols: number;
  readonly depth: number;
  /** Steps that are summed apart before they join the rest, which keeps a deep sum accurate. */
  readonly runSteps: number;
  /** Blocks of A and B that a device may hold, and the elements of each. */
  readonly slots: number;
  readonly slotLength: number;
  /** The rows of a band. A device keeps a band's blocks of A while those of B pass by. */
  readonly bandRows: number;
  /** Band by band, and in each down one column after another. */
  readonly tiles: readonly Tile[];
}

/** One tile is computed while the one before it is read back. */
export const RESULTS = 2;

/** Past this a GPU gains no speed, and a slow device takes too long over one step. */
const MAX_SIDE = 2048;
const MIN_SIDE = 16;
/** To share work evenly, tiles shrink until each device has this many, or they are this small. */
const TILES_PER_DEVICE = 4;
const BALANCED_SIDE = 256;
const MIN_SLOTS = 4;
const RUN_STEPS = 256;
/** GEMM's own scratch memory, in blocks. */
const SCRATCH_BLOCKS = 4;
/** The pool rounds a size up by at most an eighth, and to at least this many bytes. */
const LEAST_BYTES = 256;
/** For a device that does not tell how much memory it has. */
const ASSUMED_MEMORY = 2 ** 31;

function charged(bytes: number): number {
  return Number.isInteger(Math.log2(bytes)) ? bytes : bytes * 1.125 + LEAST_BYTES;
}

function tilesOf({ m, n, members }: Sizes, rows: number, cols: number, bandRows: number): Tile[] {
  const tiles: Tile[] = [];
  for (let member = 0; member < members; member++) {
    for (let top = 0; top < m; top += bandRows) {
      for (let col = 0; col < n; col += cols) {
        for (let row = top; row < Math.min(m, top + bandRows); row += rows)
          tiles.push({ member, row, col, rows: Math.min(rows, m - row), cols: Math.min(cols, n - col) });
      }
    }
  }
  return tiles;
}

export function planTiles(
  devices: readonly Device[],
  precision: Precision,
  sizes: Sizes,
  memoryBudget?: number,
): Tiling {
  const infos = devices.map(({ info }) => info);
  const budget =
    memoryBudget ?? Math.min(...infos.map(({ memory }) => (memory.global ?? ASSUMED_MEMORY) / 2));
  const largest = Math.min(
    ...infos.map(({ limits }) => Math.min(limits.maxAllocation, limits.maxBindingSize)),
  );
  const [elementBytes, valueBytes] = [sizeOf(precision.dtype), sizeOf(precision.valueDtype)];
  let needed = 0;
  for (let side = MAX_SIDE; side >= MIN_SIDE; side /= 2) {
    const cut = (size: number): number => Math.min(side, Math.ceil(Math.max(size, 1) / MIN_SIDE) * MIN_SIDE);
    const [rows, cols, depth] = [cut(sizes.m), cut(sizes.n), cut(sizes.k)];
    const slotLength = Math.max(rows, cols) * depth;
    const resultBytes =
      charged(rows * cols * elementBytes) +
      (valueBytes > elementBytes ? charged(rows * cols * valueBytes) : 0);
    const steps = Math.ceil(Math.max(sizes.k, 1) / depth);
    const runSteps = Math.max(RUN_STEPS, Math.ceil(Math.sqrt(steps)));
    const runBytes = steps > runSteps ? charged(rows * cols * valueBytes) : 0;
    const fixed = RESULTS * resultBytes + runBytes + SCRATCH_BLOCKS * charged(slotLength * valueBytes);
    const slotBytes = charged(slotLength * elementBytes);
    needed = fixed + MIN_SLOTS * slotBytes;
    const count = sizes.members * Math.ceil(sizes.m / rows) * Math.ceil(sizes.n / cols);
    const isUneven = devices.length > 1 && side > BALANCED_SIDE && count < TILES_PER_DEVICE * devices.length;
    if (needed > budget || isUneven || 2 * Math.max(slotLength, rows * cols) * valueBytes > largest) continue;

    const slots = Math.floor((budget - fixed) / slotBytes);
    const panels = Math.floor(slots / steps);
    const bandRows = rows * Math.max(1, Math.min(panels - 1, Math.ceil(sizes.m / rows)));
    return {
      rows,
      cols,
      depth,
      runSteps,
      slots,
      slotLength,
      bandRows,
      tiles: tilesOf(sizes, rows, cols, bandRows),
    };
  }
  throw new WarplineError(
    'limit',
    `gemmAcross: memoryBudget is ${budget} bytes, and the smallest tiles need ${Math.ceil(needed)}.`,
  );
}
