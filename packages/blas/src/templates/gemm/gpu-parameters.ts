import { groupFlaw, powersOfTwo, type Tunable } from '@warpline/kit';
import { SHIPPED } from '../shipped.js';
import { TILE_BUCKETS } from './schedule.js';

export type GpuParameters = {
  /** The part of C that a group computes. */
  readonly tileRows: number;
  readonly tileCols: number;
  /** How much of the inner dimension is in local memory at once. */
  readonly tileDepth: number;
  /** The part of C that a work-item holds in registers. */
  readonly itemRows: number;
  readonly itemCols: number;
  /** How many of 32 consecutive work-items lie side by side. A compact patch reads less local memory. */
  readonly itemsAbreast: number;
  /** In which a work-item takes its products. It sways how a vendor's compiler spreads registers over their banks. */
  readonly order: number;
};

export function workGroupSize({ tileRows, tileCols, itemRows, itemCols }: GpuParameters): number {
  return (tileRows / itemRows) * (tileCols / itemCols);
}

export const GEMM_GPU: Tunable<GpuParameters> = {
  name: 'gemm-gpu',
  shipped: SHIPPED,
  choices: {
    tileRows: powersOfTwo(16, 256),
    tileCols: powersOfTwo(16, 256),
    tileDepth: powersOfTwo(8, 64),
    itemRows: powersOfTwo(4, 16),
    itemCols: powersOfTwo(4, 16),
    itemsAbreast: powersOfTwo(4, 16),
    order: [0, 1, 2, 3, 4],
  },
  buckets: TILE_BUCKETS,
  serves: (info) => info.kind !== 'cpu',
  flaw(parameters, info, precision) {
    const { tileRows, tileCols, tileDepth, itemRows, itemCols, itemsAbreast } = parameters;
    const items = workGroupSize(parameters);
    if (tileCols / itemCols < itemsAbreast) return 'tileCols / itemCols must be at least itemsAbreast';
    if (tileRows / itemRows < 32 / itemsAbreast)
      return 'tileRows / itemRows must be at least 32 / itemsAbreast';
    if (Math.min(tileRows, tileCols) * tileDepth < 4 * items) {
      return `tileDepth times the tile's shorter side must give each of ${items} work-items four elements`;
    }
    // Two stages of each operand, with a quad of padding at each depth.
    return groupFlaw(info, precision, items, 2 * tileDepth * (tileRows + 4 + tileCols + 4));
  },
};
