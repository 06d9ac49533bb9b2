/** Lists the ways in which a schedule can do a product, with the time that each is estimated to take. */
import { sizeOf } from '@warpline/core';
import { everySetFor } from '@warpline/kit';
import type { Call } from '../../call.js';
import { fewestPartsOf, mostPartsOf, partDepthOf, roomForShares } from './deep-sums.js';
import {
  addingCycles,
  budgetOf,
  bytesOf,
  launchCycles,
  leastWorking,
  missesOf,
  movingCycles,
  repackingCycles,
  withHost,
} from './estimate.js';
import type { Sharing } from './even-shares.js';
import { triangularOf, type Frame } from './frame.js';
import type { Operand, Product } from './product.js';
import { ratesOf, type Rates } from './rates.js';
import { mayRepack, repackedLike, type Packing } from './repack.js';
import { overlapped, type Schedule, type Tiler, type Tiling } from './schedule.js';

export interface Plan {
  readonly schedule: Schedule;
  readonly packings: readonly [a: Packing, b: Packing];
  readonly tiling: Tiling;
  /** At most one of these divides the depth. */
  readonly partDepth: number;
  readonly sharing: Sharing | undefined;
  /** On the device. */
  readonly cycles: number;
  readonly launches: number;
}

/** With more waves of tiles than this, the last is too small a part to be worth sharing out. */
const MOST_WAVES = 12;

/** For each unit. A kernel that held fewer groups than was guessed would take two waves over more. */
const MOST_SHARES = 2;

/** A smaller gain than this is not worth the time to look for it. */
const WORTHWHILE = 0.98;

/** Is offered each plan that is faster than `limit`, the host's time included. It may lower that as it goes. */
export interface Judge {
  limit: number;
  consider(plan: Plan): void;
}

/** The copies that come before a product. */
type Start = Pick<Plan, 'schedule' | 'packings' | 'cycles' | 'launches'>;

/** Whether so many more launches could beat `limit`, if they took only the cycles of `moving` the operands. */
function hasHope(rates: Rates, start: Start, launches: number, moving: number, limit: number): boolean {
  const least = launches * rates.costs.launch.launch + moving;
  return withHost(rates, start.cycles + least, start.launches + launches) < WORTHWHILE * limit;
}

/** One schedule's search over a product whose operands lie in one way. */
class Search {
  readonly #call: Call;
  readonly #product: Product;
  readonly #judge: Judge;
  readonly #rates: Rates;
  readonly #start: Start;
  readonly #triangular: Frame['triangular'];
  readonly #operandBytes: number;
  readonly #resultBytes: number;
  /** The elements of C, and the bytes of one and of a sum for it. */
  readonly #elements: number;
  readonly #elementBytes: number;
  readonly #valueBytes: number;
  readonly #mostParts: number;

  constructor(call: Call, product: Product, judge: Judge, start: Start) {
    const { a, b, c, batchCount } = product;
    this.#call = call;
    this.#product = product;
    this.#judge = judge;
    this.#rates = ratesOf(call);
    this.#start = start;
    this.#triangular = triangularOf(product);
    this.#operandBytes = bytesOf(a, batchCount) + bytesOf(b, batchCount);
    this.#resultBytes = bytesOf(c, batchCount);
    this.#elements = batchCount * c.rows * c.cols;
    this.#elementBytes = sizeOf(c.storage.dtype);
    this.#valueBytes = sizeOf(call.precision.valueDtype);
    this.#mostParts = mostPartsOf(call, product);
  }

  run(tiler: Tiler): void {
    const bytes = this.#operandBytes + this.#resultBytes;
    const moving = movingCycles(this.#rates, bytes);
    for (const set of everySetFor(this.#call, this.#start.schedule.tunable)) {
      if (!hasHope(this.#rates, this.#start, 1, moving, this.#judge.limit)) return;
      for (const tiling of tiler.tilings(set, this.#budget(1))) this.#weigh(tiling, bytes, moving);
    }
  }

  #weigh(tiling: Tiling, bytes: number, moving: number): void {
    const rates = this.#rates;
    const { batchCount, offsets, gate } = this.#product;
    const { launch, fromCache } = rates.costs.launch;
    const tiles = this.#tilesOf(tiling);
    const depth = this.#depthOf(tiling);
    const fewestParts = fewestPartsOf(this.#call, this.#product, tiling.termsAtOnce);
    if (fewestParts === 1) {
      const all = tiles * Math.ceil(batchCount / tiling.members);
      this.#offer(tiling, 0, undefined, launchCycles(rates, tiling, all, depth, bytes), 1);
    }
    if (!hasHope(rates, this.#start, 2, moving, this.#judge.limit)) return;

    const { cost, groups, members } = tiling;
    const working = leastWorking(rates, cost, (tiles * groups * batchCount) / members, depth);
    if (tiling.takesParts && (!this.#triangular || fewestParts > 1))
      this.#tryParts(tiling, fewestParts, launch + overlapped(working, cost.slowness * moving));
    if (!tiling.takesShares || this.#triangular || offsets || gate) return;
    // What comes in two launches may fit the cache.
    const least =
      2 * launch + overlapped(working, (cost.slowness * Math.min(fromCache, 1) * bytes) / rates.bytes);
    if (least < this.#budget(2)) this.#tryShares(tiling, fewestParts);
  }

  /** The cycles that so many more launches may take. */
  #budget(launches: number): number {
    return budgetOf(this.#rates, this.#judge.limit, this.#start.launches + launches) - this.#start.cycles;
  }

  #offer(tiling: Tiling, partDepth: number, sharing: Sharing | undefined, more: number, added: number): void {
    const { schedule, packings } = this.#start;
    const cycles = this.#start.cycles + more;
    const launches = this.#start.launches + added;
    if (withHost(this.#rates, cycles, launches) < this.#judge.limit)
      this.#judge.consider({ schedule, packings, tiling, partDepth, sharing, cycles, launches });
  }

  /** Of one member. */
  #tilesOf({ rows, cols }: Tiling): number {
    const { c } = this.#product;
    const down = Math.ceil(c.rows / rows);
    const across = Math.ceil(c.cols / cols);
    return this.#triangular === 'c' ? (down * across + Math.max(down, across)) / 2 : down * across;
  }

  /** Of an average tile. */
  #depthOf({ rows, cols }: Tiling): number {
    const whole = this.#product.a.cols;
    return this.#triangular === 'a' || this.#triangular === 'b' ? (whole + Math.max(rows, cols)) / 2 : whole;
  }

  #addingCycles(parts: number, share: number): number {
    const bytes = parts * this.#valueBytes + this.#elementBytes;
    return addingCycles(this.#rates, parts, share * this.#elements, bytes);
  }

  /**
   * Beside the fewest parts, those that give each unit one group, two, three, and so on past what it holds. The first
   * launch of each takes at `least` so long.
   */
  #tryParts(tiling: Tiling, fewestParts: number, least: number): void {
    const rates = this.#rates;
    const product = this.#product;
    const room = this.#budget(2) - least;
    if (room < rates.costs.launch.launch) return;
    const tiles = this.#tilesOf(tiling);
    const filling = rates.units / tiling.groups / (tiles * Math.ceil(product.batchCount / tiling.members));
    for (let share = 0, last = 1; share <= 2 * tiling.cost.resident; share += Math.max(1, share >> 1)) {
      const wanted = Math.max(Math.floor(Math.min(share * filling, this.#mostParts)), fewestParts);
      if (wanted === last) continue;
      last = wanted;
      const partDepth = partDepthOf(product, wanted);
      const parts = Math.ceil(product.a.cols / partDepth);
      const adding = this.#addingCycles(parts, 1);
      if (adding > room) return;
      const members = product.batchCount * Math.ceil(this.#depthOf(tiling) / partDepth);
      const bytes = this.#operandBytes + parts * this.#elements * this.#valueBytes;
      const cycles = launchCycles(
        rates,
        tiling,
        tiles * Math.ceil(members / tiling.members),
        partDepth,
        bytes,
      );
      this.#offer(tiling, partDepth, undefined, cycles + adding, 2);
    }
  }

  /** All the tiles may be shared out, or only those past the last full wave. */
  #tryShares(tiling: Tiling, fewestParts: number): void {
    const { c, batchCount } = this.#product;
    const down = Math.ceil(c.rows / tiling.rows);
    const across = Math.ceil(c.cols / tiling.cols);
    const tiles = down * across * batchCount;
    const places = Math.floor(this.#rates.units / tiling.groups);
    if (tiles > MOST_WAVES * places || 4 * tiles < places) return;
    const longest = Math.max(down, across, batchCount);
    const axis = longest === down ? 'rows' : longest === across ? 'cols' : 'members';
    const inWaves = Math.floor((Math.floor(tiles / places) * places * longest) / tiles);
    const most = places * Math.min(tiling.cost.resident, MOST_SHARES);
    for (let whole = 0; whole <= inWaves; whole += inWaves || 1) {
      const plain = (whole * tiles) / longest;
      for (let groups = places; groups <= most; groups += places || 1)
        this.#trySharing(tiling, { axis, whole, groups }, plain, tiles - plain, fewestParts);
    }
  }

  /** So many `plain` tiles are done as usual, and the `rest` are shared out. */
  #trySharing(tiling: Tiling, sharing: Sharing, plain: number, rest: number, fewestParts: number): void {
    const rates = this.#rates;
    const { a, c } = this.#product;
    const { groups } = sharing;
    const tiles = plain + rest;
    const depth = (rest * a.cols) / groups;
    const sums = (rest + groups) * tiling.rows * tiling.cols * this.#valueBytes;
    const isAccurate = fewestParts === 1 || (plain === 0 && groups >= fewestParts * rest);
    if (depth < 2 * tiling.step || rest > 2 * groups || !isAccurate) return;
    if (sums > roomForShares(this.#call, this.#product)) return;

    const bytes = this.#operandBytes + this.#resultBytes;
    const before = plain && launchCycles(rates, tiling, plain, a.cols, (bytes * plain) / tiles);
    const lines = Math.min(tiling.rows, c.rows) + Math.min(tiling.cols, c.cols);
    const refetched =
      rates.costs.launch.refetched *
      missesOf(rates, this.#operandBytes) *
      (lines * a.cols * this.#call.precision.elementBytes);
    const read = Math.max((this.#operandBytes * rest) / tiles, refetched * rest);
    const shared = launchCycles(rates, tiling, groups, depth, read + sums, 1 + Math.ceil(rest / groups));
    const adding = this.#addingCycles(1 + groups / rest, rest / tiles);
    this.#offer(tiling, 0, sharing, before + rates.costs.launch.sharing * shared + adding, plain ? 3 : 2);
  }
}

const AS_IT_LIES: readonly Packing[] = [undefined];

/** An operand may stay as it lies, and perhaps be copied. */
function packingsOf(call: Call, schedule: Schedule, product: Product, operand: Operand): readonly Packing[] {
  // A gated product seldom runs, but its copies always would.
  const packing =
    product.offsets || product.gate || operand.batchStride ? undefined : schedule.repacked(call, operand);
  return packing && mayRepack(call, operand, packing) ? [undefined, packing] : AS_IT_LIES;
}

export function searchPlans(call: Call, product: Product, schedule: Schedule, judge: Judge): void {
  const { a, b, c, batchCount } = product;
  const rates = ratesOf(call);
  const moving = movingCycles(
    rates,
    bytesOf(a, batchCount) + bytesOf(b, batchCount) + bytesOf(c, batchCount),
  );
  const packingsOfB = packingsOf(call, schedule, product, b);
  for (const ofA of packingsOf(call, schedule, product, a)) {
    for (const ofB of packingsOfB) {
      const start: Start = {
        schedule,
        packings: [ofA, ofB],
        cycles: (ofA ? repackingCycles(rates, a) : 0) + (ofB ? repackingCycles(rates, b) : 0),
        launches: (ofA ? 1 : 0) + (ofB ? 1 : 0),
      };
      if (!hasHope(rates, start, 1, moving, judge.limit)) continue;
      const packed = ofA || ofB ? { ...product, a: repackedLike(a, ofA), b: repackedLike(b, ofB) } : product;
      const tiler = schedule.tiler(call, packed);
      if (tiler) new Search(call, packed, judge, start).run(tiler);
    }
  }
}
