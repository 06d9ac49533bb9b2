/** What a group of the tiled kernel takes. */
import { sizeOf } from '@warpline/core';
import type { Call } from '../../call.js';
import { bytesOf } from './estimate.js';
import { workGroupSize, type GpuParameters } from './gpu-parameters.js';
import { runsOf, type Product } from './product.js';
import { ratesOf, residentGroups } from './rates.js';
import { overlapped, type Cost } from './schedule.js';

/** Most are cycles of a unit. */
export interface TiledCosts {
  /** Over the arithmetic's own time. */
  readonly multiplyAdd: number;
  /** For 32 work-items to read a quad each from local memory: to issue that, and to serve it. */
  readonly read: number;
  readonly served: number;
  /** For an element to reach local memory: by how its operand lies, and in the cache. */
  readonly lines: number;
  readonly depth: number;
  readonly none: number;
  /** More, for an element of a run of depth that is far from the last. */
  readonly strided: number;
  readonly cached: number;
  /** For 32 work-items to turn to the next tile of depth, and for that to arrive. */
  readonly turn: number;
  readonly latency: number;
  /** How much longer a group takes whose work-items only just fill a unit. */
  readonly alone: number;
  /** For a byte of C whose rows are aligned, and for an element of any other. */
  readonly stored: number;
  readonly scattered: number;
  readonly start: number;
  readonly ends: number;
  /** For each of a work-item's sums to leave. */
  readonly leaving: number;
  /** The contiguous bytes at which memory gives half its speed. */
  readonly burst: number;
  /** How much longer an unaligned C takes to write, and what the edges of a tile add, in columns. */
  readonly straddling: number;
  readonly edges: number;
  readonly slowness: number;
}

/** A unit runs this many sets of 32 work-items side by side. */
const SCHEDULERS = 4;

/** Gives the cost of each set for a product. */
export function tiledCostsOf(call: Call, { a, b, c, batchCount }: Product): (set: GpuParameters) => Cost {
  const rates = ratesOf(call);
  const costs = rates.costs.tiled;
  const words = sizeOf(call.precision.valueDtype) / 4;
  const aStashed = costs[runsOf(a)];
  const bStashed = costs[runsOf(b)];
  const isAligned = runsOf(c) === 'depth';
  const stored = isAligned ? costs.stored * sizeOf(c.storage.dtype) : costs.scattered;
  const read = bytesOf(a, batchCount) + bytesOf(b, batchCount);
  const written = bytesOf(c, batchCount);
  const larger = a.rows > b.rows ? a : b;
  const largerSize = sizeOf(larger.storage.dtype);

  return (parameters) => {
    const { tileRows, tileCols, tileDepth, itemRows, itemCols } = parameters;
    const items = workGroupSize(parameters);
    const warps = items / 32;
    const reads = (warps * words * (itemRows + itemCols)) / 4;
    const stashing = words * (tileRows * aStashed + tileCols * bStashed);
    const strided = (a.colStride === 1 ? tileRows : 0) + (b.colStride === 1 ? tileCols : 0);
    const multiplying = (costs.multiplyAdd * tileRows * tileCols) / rates.multiplyAdds;
    const issuing = multiplying + costs.read * reads + stashing + (costs.turn * warps) / tileDepth;
    const serving =
      costs.served * reads + words * (costs.cached * (tileRows + tileCols) + costs.strided * strided);

    const results = Math.min(tileRows, c.rows) * Math.min(tileCols, c.cols);
    const held = ((tileRows + tileCols) * tileDepth) / items;
    const run = larger.colStride === 1 ? tileDepth : a.rows > b.rows ? tileRows : tileCols;
    const reading = 1 + costs.burst / (run * largerSize);
    const writing = isAligned ? 1 : costs.straddling + costs.edges / tileCols;
    return {
      busy: overlapped(issuing, serving),
      waiting:
        costs.latency / tileDepth +
        issuing * (Math.max(0, SCHEDULERS / warps - 1) + (costs.alone * SCHEDULERS) / warps),
      busyAtEnds: warps * (costs.start + itemRows * itemCols) + results * stored,
      waitingAtEnds: costs.ends + costs.leaving * itemRows * itemCols * (isAligned ? 1 : 4),
      resident: residentGroups(
        items,
        24 + words * (itemRows * itemCols + 2 * (itemRows + itemCols) + held),
        8 * words * tileDepth * (tileRows + tileCols + 8),
      ),
      slowness: (costs.slowness * (read * reading + written * writing)) / (read + written),
    };
  };
}
