/** How a group of the direct kernel lies over a product, and so how it meets memory. */
import { sizeOf } from '@warpline/core';
import { bytesOf } from '../estimate.js';
import { runsOf, type Operand, type Product, type Runs } from '../product.js';
import type { Access } from './kernel.js';

export const LANES = 32;
export const LINE_BYTES = 128;
const LANE_BITS = 5;

/** 2 to the power `bits` work-items divide an axis, and their ids differ from the bit `shift` up. */
export interface Division {
  readonly bits: number;
  readonly shift: number;
}

/** The rows, the columns or the depth. A search weighs hundreds of divisions, so it changes these in place. */
export class Side implements Division {
  readonly extent: number;
  /** Whether a work-item takes four neighbours, or else every so-manyth element. */
  inRuns = true;
  /** The elements that a work-item takes in one step, and those that the group does. */
  held = 4;
  covered = 0;
  bits = 0;
  shift = 0;
  /** The work-items of a warp that lie along it. */
  lanes = 1;

  constructor(extent: number) {
    this.extent = extent;
  }

  divide(bits: number, shift: number): void {
    this.bits = bits;
    this.shift = shift;
    this.covered = Math.min(this.extent, this.held << bits);
    this.lanes = 1 << Math.max(0, Math.min(bits, LANE_BITS - shift));
  }
}

/** How A, B or C meets the sides. */
export class Traffic {
  readonly bytes: number;
  readonly size: number;
  /** Its contiguous side, and its other one with the stride of that. */
  readonly fast: Side;
  readonly slow: Side;
  readonly stride: number;
  readonly aligned: boolean;

  constructor(operand: Operand, batchCount: number, down: Side, across: Side) {
    const { storage, rows, cols, rowStride, colStride } = operand;
    const runs = runsOf(operand);
    const alongRows = runs === 'none' ? colStride === 1 && (cols > 1 || rowStride !== 1) : runs === 'depth';
    this.bytes = bytesOf(operand, batchCount);
    this.size = sizeOf(storage.dtype);
    this.fast = alongRows ? across : down;
    this.slow = alongRows ? down : across;
    this.stride = Math.abs(alongRows ? rowStride : colStride) || (alongRows ? cols : rows);
    this.aligned = runs !== 'none';
  }

  /** The elements that one instruction moves for a work-item. */
  get width(): number {
    return this.aligned && this.fast.inRuns ? 4 : 1;
  }

  /** Those of a work-item for one step. */
  get instructions(): number {
    return (this.fast.held * this.slow.held) / this.width;
  }

  /** Whether the runs that a group takes follow each other with no gap. */
  get isGapless(): boolean {
    return this.fast.covered === this.fast.extent && this.stride === this.fast.extent;
  }

  get hasConflicts(): boolean {
    return this.fast.lanes * 4 * this.size < LINE_BYTES && this.#pitch() % LINE_BYTES === 0;
  }

  /** The blocks of `bytes` that one instruction of a warp touches in each member. */
  touched(bytes: number): number {
    const { fast, slow } = this;
    const span = Math.min(fast.extent, fast.lanes * (fast.inRuns ? 4 : 1)) * this.size;
    const each = Math.ceil(span / bytes) + (this.aligned ? 0 : Math.min(1, span / bytes));
    const runs = Math.min(slow.extent, slow.lanes);
    return Math.min(runs * each, each + ((runs - 1) * this.#pitch()) / bytes);
  }

  /** The bytes between the runs of neighbouring lanes. */
  #pitch(): number {
    return this.stride * this.size * (this.slow.inRuns ? 4 : 1);
  }
}

export interface Footprint {
  readonly rows: Side;
  readonly cols: Side;
  readonly depth: Side;
  readonly a: Traffic;
  readonly b: Traffic;
  readonly c: Traffic;
  readonly largest: Traffic;
  readonly access: Access;
}

const larger = (one: Traffic, other: Traffic): Traffic => (other.bytes > one.bytes ? other : one);

/** A side goes the way of the larger matrix that is contiguous along it. */
function isInRuns(side: Side, one: Traffic, other: Traffic): boolean {
  if (one.fast !== side) return other.fast !== side || other.aligned;
  return (other.fast === side ? larger(one, other) : one).aligned;
}

export function footprintOf(product: Product): Footprint {
  const rows = new Side(product.c.rows);
  const cols = new Side(product.c.cols);
  const depth = new Side(product.a.cols);
  const a = new Traffic(product.a, product.batchCount, rows, depth);
  const b = new Traffic(product.b, product.batchCount, cols, depth);
  const c = new Traffic(product.c, product.batchCount, rows, cols);
  rows.inRuns = isInRuns(rows, a, c);
  cols.inRuns = isInRuns(cols, b, c);
  depth.inRuns = isInRuns(depth, a, b);
  const runs = ({ width, fast }: Traffic): Runs =>
    width === 1 ? 'none' : fast === depth ? 'depth' : 'lines';
  const inRuns = { rows: rows.inRuns, cols: cols.inRuns, depth: depth.inRuns };
  const access = { inRuns, a: runs(a), b: runs(b) };
  return { rows, cols, depth, a, b, c, largest: larger(larger(a, b), c), access };
}
