/** How the direct kernel's work-items are laid over a product, and what that costs. */
import { sizeOf } from '@warpline/core';
import { groupFlaw, powersOfTwo, type Tunable } from '@warpline/kit';
import type { Call } from '../../../call.js';
import { SHIPPED } from '../../shipped.js';
import { leastWorking, movingCycles } from '../estimate.js';
import { frameOf, precisionFor, productArguments, triangularOf } from '../frame.js';
import type { Product } from '../product.js';
import { ratesOf, type Rates } from '../rates.js';
import { roomBeside, type Schedule, type Tiler, type Tiling } from '../schedule.js';
import { DirectEstimate } from './cost.js';
import { footprintOf, type Division, type Footprint, type Side } from './footprint.js';
import { directKernel, passOf, type Access, type Axis, type DirectParameters } from './kernel.js';

/** As with tiles, a product takes the set that is estimated to be fastest for it. */
export const DIRECT_BUCKETS = { plain: 0, deep: 0, rows: 0, cols: 0, shallow: 0 };

export const GEMM_DIRECT: Tunable<DirectParameters> = {
  name: 'gemm-direct',
  shipped: SHIPPED,
  choices: {
    itemRows: powersOfTwo(4, 16),
    itemCols: powersOfTwo(4, 16),
    groupSize: powersOfTwo(64, 512),
    unroll: [1, 2, 4],
  },
  buckets: DIRECT_BUCKETS,
  // Every use of an emulated double would be inlined.
  serves: ({ kind, features }, { realDtype }) =>
    kind !== 'cpu' && (realDtype !== 'f64' || features.includes('f64')),
  flaw: ({ itemRows, itemCols, groupSize }, info, precision) =>
    itemRows * itemCols * sizeOf(precision.valueDtype) > 512
      ? 'a work-item must hold at most 512 bytes of sums'
      : groupFlaw(info, precision, groupSize, passOf(precision) * (groupSize + 1)),
};

interface DirectTiling extends Tiling<DirectParameters> {
  readonly access: Access;
  /** The bits of a work-item's id that these leave count members. */
  readonly spread: Readonly<Record<Axis, Division>>;
}

/** The fewest bits that count `length` elements, `each` at a time. */
const bitsFor = (length: number, each: number): number => 32 - Math.clz32(Math.ceil(length / each) - 1);

const divisionOf = ({ bits, shift }: Side): Division => ({ bits, shift });

class DirectTiler implements Tiler<DirectParameters, DirectTiling> {
  readonly #rates: Rates;
  readonly #footprint: Footprint;
  readonly #batchCount: number;
  readonly #valueBytes: number;
  readonly #isTrial: boolean;

  constructor(call: Call, product: Product) {
    this.#rates = ratesOf(call);
    this.#footprint = footprintOf(product);
    this.#batchCount = product.batchCount;
    this.#valueBytes = sizeOf(call.precision.valueDtype);
    this.#isTrial = call.executor.trial !== undefined;
  }

  tilings(parameters: DirectParameters, budget: number): DirectTiling[] {
    const { itemRows, itemCols, groupSize } = parameters;
    const rates = this.#rates;
    const { rows, cols, depth, a, b, c } = this.#footprint;
    const isWasteful =
      itemRows >= 2 * Math.max(rows.extent, 4) ||
      itemCols >= 2 * Math.max(cols.extent, 4) ||
      (itemRows !== itemCols && itemRows > itemCols !== rows.extent <= cols.extent);
    if (isWasteful && !this.#isTrial) return [];

    rows.held = itemRows;
    cols.held = itemCols;
    const estimate = new DirectEstimate(rates, this.#footprint, parameters, this.#valueBytes);
    const least = estimate.least();
    const items = this.#batchCount * Math.ceil(rows.extent / itemRows) * Math.ceil(cols.extent / itemCols);
    const working = leastWorking(rates, least, items / groupSize, depth.extent);
    const mostSlowness =
      roomBeside(working, budget - rates.costs.launch.launch) /
      movingCycles(rates, a.bytes + b.bytes + c.bytes);
    return least.slowness > mostSlowness ? [] : this.#spreads(parameters, estimate, mostSlowness);
  }

  /** Neighbouring work-items follow the memory of the largest matrix. */
  #spreads(parameters: DirectParameters, estimate: DirectEstimate, mostSlowness: number): DirectTiling[] {
    const { rows, cols, depth, largest } = this.#footprint;
    const { fast, slow } = largest;
    const other = fast !== rows && slow !== rows ? rows : fast !== cols && slow !== cols ? cols : depth;
    const mostFast = this.#mostBits(fast);
    const mostSlow = this.#mostBits(slow);
    const mostOther = this.#mostBits(other);
    const all = bitsFor(parameters.groupSize, 1);
    const filled = 1 << Math.min(all, mostFast + mostSlow + mostOther);

    const tilings: DirectTiling[] = [];
    for (let first = Math.min(mostFast, 1); first <= Math.min(mostFast, all); first++) {
      fast.divide(first, 0);
      for (let third = 0; third <= Math.min(mostOther, all - first, other === depth ? 0 : 2); third++) {
        const greatest = Math.min(mostSlow, all - first - third);
        for (let second = greatest; second >= Math.max(0, greatest - 4); second -= 2) {
          // Members fill what is left of a group.
          if (this.#batchCount * (1 << (first + second + third)) < filled / 1.5) break;
          slow.divide(second, first);
          other.divide(third, first + second);
          const slowness = estimate.slowness();
          if (slowness <= mostSlowness) tilings.push(this.#tilingOf(parameters, estimate, slowness));
        }
      }
    }
    return tilings;
  }

  /** A slice of the depth is worth having if it has two steps. */
  #mostBits(side: Side): number {
    return bitsFor(side.extent, side === this.#footprint.depth ? 2 * side.held : side.held);
  }

  #tilingOf(parameters: DirectParameters, estimate: DirectEstimate, slowness: number): DirectTiling {
    const { rows, cols, depth, access } = this.#footprint;
    const members = parameters.groupSize >> (rows.bits + cols.bits + depth.bits);
    return {
      parameters,
      access,
      spread: { rows: divisionOf(rows), cols: divisionOf(cols), depth: divisionOf(depth) },
      rows: rows.held << rows.bits,
      cols: cols.held << cols.bits,
      members,
      groups: 1,
      step: depth.held << depth.bits,
      termsAtOnce: 1 << depth.bits,
      takesParts: true,
      takesShares: false,
      cost: estimate.cost(members, slowness),
    };
  }
}

export const DIRECT: Schedule<DirectParameters, DirectTiling> = {
  tunable: GEMM_DIRECT,
  roundsF32: false,
  repacked: () => undefined,
  tiler: (call, product) =>
    product.gate || triangularOf(product) ? undefined : new DirectTiler(call, product),
  launch(
    call,
    product,
    { parameters, access, spread: { rows: down, cols: across, depth }, rows, cols, members },
  ) {
    const { c, batchCount } = product;
    const kernel = directKernel(precisionFor(call, product), {
      parameters,
      access,
      sliced: depth.bits > 0,
      frame: frameOf(product),
    });
    const args = productArguments(call, product);
    args.push(batchCount, down.bits, down.shift, across.bits, across.shift, depth.bits, depth.shift);
    const groups = [Math.ceil(c.cols / cols), Math.ceil(c.rows / rows), Math.ceil(batchCount / members)];
    call.executor.launch(kernel, { groups, local: [parameters.groupSize, 1, 1] }, args);
  },
};
