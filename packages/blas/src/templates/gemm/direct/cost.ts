/** What a group of the direct kernel takes. */
import { missesOf } from '../estimate.js';
import { residentGroups, type Rates } from '../rates.js';
import { overlapped, type Cost } from '../schedule.js';
import { LANES, LINE_BYTES, type Footprint, type Traffic } from './footprint.js';
import { HANDED_BYTES, type DirectParameters } from './kernel.js';

/** Most are cycles of a unit for one instruction of 32 work-items. */
export interface DirectCosts {
  readonly multiplyAdd: number;
  readonly load: number;
  readonly single: number;
  readonly line: number;
  /** For each of those whose bytes lie in the banks of another. */
  readonly conflict: number;
  readonly word: number;
  readonly cacheByte: number;
  readonly storedSector: number;
  readonly start: number;
  /** For each sum, and for each that leaves alone. */
  readonly sum: number;
  readonly lone: number;
  readonly handOver: number;
  /** For a step's loads to arrive: from the cache, and besides from memory. */
  readonly latency: number;
  readonly missed: number;
  /** The power of `unroll` by which those shrink. */
  readonly ahead: number;
  readonly alone: number;
  /** How much longer a work-item waits whose sums and runs of depth alone fill the registers that a compiler likes to give. */
  readonly crowded: number;
  readonly ends: number;
  readonly pass: number;
  readonly slice: number;
  /** The contiguous bytes at which memory gives half its speed: if the next step goes on from them, if not, and if they are written. */
  readonly followed: number;
  readonly burst: number;
  readonly written: number;
  /** How much longer an unaligned element takes to write. */
  readonly scattered: number;
  readonly slowness: number;
}

const SECTOR_BYTES = 32;
const ROOMY_REGISTERS = 128;

/** The costs of one set, in whichever way the footprint's sides are divided when it is asked. */
export class DirectEstimate {
  readonly #costs: DirectCosts;
  readonly #footprint: Footprint;
  readonly #groupSize: number;
  /** Of a work-item: its sums, those that it hands over at once, and its registers. */
  readonly #sums: number;
  readonly #pass: number;
  readonly #registers: number;
  /** A warp's cycles for one step: to issue it, and to wait for it. */
  readonly #issuing: number;
  readonly #waiting: number;
  /** For one of its sums to leave. */
  readonly #finishing: number;

  constructor(rates: Rates, footprint: Footprint, parameters: DirectParameters, valueBytes: number) {
    const { itemRows, itemCols, groupSize, unroll } = parameters;
    const { a, b, c, access } = footprint;
    const costs = (this.#costs = rates.costs.direct);
    const sums = (this.#sums = itemRows * itemCols);
    this.#footprint = footprint;
    this.#groupSize = groupSize;
    this.#pass = HANDED_BYTES / valueBytes;
    this.#registers = 32 + (valueBytes / 4) * (sums + 3 * unroll * (itemRows + itemCols));
    this.#issuing =
      (costs.multiplyAdd * LANES * 4 * sums) / rates.multiplyAdds +
      a.instructions * (a.width > 1 ? costs.load : costs.single) +
      b.instructions * (b.width > 1 ? costs.load : costs.single);
    const arriving = costs.latency + costs.missed * missesOf(rates, a.bytes + b.bytes + c.bytes);
    // All of a run of depth must be held before its first element is used.
    const held = (access.a === 'depth' ? 4 * itemRows : 0) + (access.b === 'depth' ? 4 * itemCols : 0);
    const crowding = (valueBytes / 4) * (sums + held) < ROOMY_REGISTERS ? 1 : costs.crowded;
    this.#waiting = crowding * (arriving / unroll ** costs.ahead + costs.alone * this.#issuing);
    this.#finishing = c.width > 1 ? costs.sum : costs.lone;
  }

  /** No division does a work-item's sums for less. */
  least(): Cost {
    const warps = this.#groupSize / LANES;
    return {
      busy: (warps * this.#issuing) / 4,
      waiting: this.#waiting / 4,
      busyAtEnds: warps * (this.#costs.start + this.#sums * this.#finishing),
      waitingAtEnds: this.#costs.ends,
      resident: residentGroups(this.#groupSize, this.#registers, 0),
      slowness: this.#costs.slowness,
    };
  }

  slowness(): number {
    const { a, b, c } = this.#footprint;
    const weight = this.#weightOf(a) + this.#weightOf(b) + this.#weightOf(c);
    return (this.#costs.slowness * weight) / (a.bytes + b.bytes + c.bytes);
  }

  /** For a group that holds so many `members`, and has that `slowness`. */
  cost(members: number, slowness: number): Cost {
    const costs = this.#costs;
    const { rows, cols, depth, a, b, c } = this.#footprint;
    const sums = this.#sums;
    const pass = this.#pass;
    const warps = this.#groupSize / LANES;
    const membersInWarp = Math.max(1, members / warps);
    const slices = 1 << depth.bits;
    const step = overlapped(
      warps * overlapped(this.#issuing, this.#serving(a, membersInWarp) + this.#serving(b, membersInWarp)),
      this.#fetching(a, members) + this.#fetching(b, members),
    );

    const used = (rows.covered * cols.covered) / (sums << (rows.bits + cols.bits));
    const sectors =
      slices > 1 ? (sums * LANES) / slices / 2 : c.instructions * membersInWarp * c.touched(SECTOR_BYTES);
    const finishing = this.#finishing + (slices > 1 ? costs.handOver : 0);
    const adding = costs.pass * Math.ceil(pass / slices) + costs.slice * Math.max(pass, slices);
    return {
      busy: step / (4 * slices),
      waiting: this.#waiting / (4 * slices),
      busyAtEnds: warps * (costs.start + sums * finishing + costs.storedSector * sectors * used),
      waitingAtEnds: costs.ends + (slices > 1 ? (sums / pass) * adding : 0),
      resident: residentGroups(
        this.#groupSize,
        this.#registers,
        slices > 1 ? HANDED_BYTES * this.#groupSize : 0,
      ),
      slowness,
    };
  }

  /** A warp's cycles to have one step of an operand served. */
  #serving(operand: Traffic, members: number): number {
    const costs = this.#costs;
    const line = costs.line + (operand.hasConflicts ? costs.conflict : 0);
    const words = Math.ceil((operand.width * operand.size) / 4);
    return (
      operand.instructions * Math.max(line * (members * operand.touched(LINE_BYTES)), costs.word * words)
    );
  }

  /** The group's cycles to fetch it. */
  #fetching({ size, fast, slow, isGapless }: Traffic, members: number): number {
    const run = fast.covered * size;
    const fetched = isGapless || fast === this.#footprint.depth ? run : Math.max(run, SECTOR_BYTES);
    return this.#costs.cacheByte * members * slow.covered * fetched;
  }

  /** The bytes that a copy would move in the time that memory takes over a matrix. */
  #weightOf(matrix: Traffic): number {
    const costs = this.#costs;
    const { bytes, size, fast, slow, aligned } = matrix;
    const run = fast.covered * size * (matrix.isGapless ? slow.covered : 1);
    if (matrix === this.#footprint.c)
      return bytes * (1 + costs.written / run + (aligned ? 0 : costs.scattered / size));
    return bytes * (1 + (fast === this.#footprint.depth ? costs.followed : costs.burst) / run);
  }
}
