/** Chooses a tile and a split of the depth for a product's shape, by estimating the time of each. */
import { sizeOf } from '@warpline/core';
import { everySetFor } from '@warpline/kit';
import type { Call } from '../../call.js';
import { fewestPartsOf, mostPartsOf, partDepthOf } from './deep-sums.js';
import { triangularOf } from './frame.js';
import type { Product } from './product.js';
import type { Schedule, Tile } from './schedule.js';

export interface Plan {
  readonly parameters: Tile;
  /** 0 when the depth is not split. */
  readonly partDepth: number;
}

/** WebGPU does not tell. On a smaller GPU this costs small products a little. */
const ASSUMED_UNITS = 128;

/** In clock cycles: a group's start and end, a second launch, and each byte of a part's sums. */
const GROUP_CYCLES = 1500;
const SPLIT_CYCLES = 9000;
const CYCLES_PER_PARTIAL_BYTE = 1 / 600;

function estimate(call: Call, schedule: Schedule, sets: readonly Tile[], product: Product): Plan {
  const { a, c, batchCount, offsets } = product;
  const units = call.info.computeUnits ?? ASSUMED_UNITS;
  const triangular = triangularOf(product);
  const partialBytes = c.rows * c.cols * sizeOf(call.precision.valueDtype);
  const fewestParts = fewestPartsOf(call, product, schedule.termsAtOnce);
  const maySplit = fewestParts > 1 || (batchCount === 1 && !offsets && !triangular);
  const mostParts = maySplit ? mostPartsOf(call, product) : 1;

  let [best, least]: [Plan | undefined, number] = [undefined, Infinity];
  for (const set of sets) {
    const parameters = schedule.adapt?.(product, set) ?? set;
    const { tileRows, tileCols } = parameters;
    const { multiplyAdds, elements, saturation } = schedule.speed(call, parameters);
    const [down, across] = [Math.ceil(c.rows / tileRows), Math.ceil(c.cols / tileCols)];
    const tiles =
      batchCount * (triangular === 'c' ? (down * across + Math.max(down, across)) / 2 : down * across);
    const depth =
      triangular === 'a' || triangular === 'b' ? (a.cols + Math.max(tileRows, tileCols)) / 2 : a.cols;
    const step = (tileRows * tileCols) / multiplyAdds + (tileRows + tileCols) / elements;

    // Beside the fewest parts, the splits that give each unit one group, two, four or eight.
    for (let share = 0; share <= 8; share = 2 * share || 1) {
      const wanted = share ? Math.floor(Math.min((share * units) / tiles, mostParts)) : fewestParts;
      if (share > 0 && wanted <= fewestParts) continue;
      const partDepth = wanted > 1 ? partDepthOf(product, wanted) : 0;
      const parts = partDepth ? Math.ceil(depth / partDepth) : 1;
      const rounds = Math.ceil((tiles * parts) / units);
      // Too few groups on a unit leave it waiting for memory part of the time.
      const busy = Math.min(1, 0.4 + 0.6 * rounds * saturation);
      const summing = partDepth && SPLIT_CYCLES + batchCount * parts * partialBytes * CYCLES_PER_PARTIAL_BYTE;
      const cycles =
        (rounds * (partDepth || depth) * step) / busy +
        GROUP_CYCLES * Math.ceil(rounds * Math.min(1, saturation)) +
        summing;
      if (cycles <= least) [best, least] = [{ parameters, partDepth }, cycles];
    }
  }
  return best!;
}

/** Programs repeat a few shapes, and planning takes as long as a launch. */
const REMEMBERED = 8;
const recent = new WeakMap<readonly Tile[], { readonly key: readonly unknown[]; readonly plan: Plan }[]>();

export function planProduct(call: Call, schedule: Schedule, product: Product): Plan {
  const sets = everySetFor(call, schedule.tunable);
  const { a, c, batchCount, offsets } = product;
  const key = [c.rows, c.cols, a.cols, batchCount, !offsets, triangularOf(product), product.rounded];
  const known = recent.get(sets) ?? [];
  for (const entry of known) if (entry.key.every((part, index) => part === key[index])) return entry.plan;
  const plan = estimate(call, schedule, sets, product);
  recent.set(sets, [{ key, plan }, ...known.slice(0, REMEMBERED - 1)]);
  return plan;
}
