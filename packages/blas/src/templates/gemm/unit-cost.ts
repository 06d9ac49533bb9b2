/** What a group of the kernel for matrix units takes. */
import { sizeOf } from '@warpline/core';
import type { Call } from '../../call.js';
import { bytesOf } from './estimate.js';
import { runsOf, type Operand, type Product } from './product.js';
import { ratesOf, residentGroups } from './rates.js';
import { overlapped, type Cost } from './schedule.js';
import { piecesOf } from './unit-staging.js';

/** Most are cycles of a unit. */
export interface UnitCosts {
  /** Over the matrix units' own time. */
  readonly multiplyAdd: number;
  /** The same in a mixed product, which also splits its operands. It is not fitted, and errs towards the plain kernel. */
  readonly multiplyAddInPieces: number;
  /** For a byte of A or B, for one of a C whose rows are aligned, and for an element of any other. */
  readonly fetched: number;
  readonly stored: number;
  readonly scattered: number;
  /** Over that, for bytes that are not along the depth. */
  readonly acrossBytes: number;
  /** For a tile of depth to arrive. */
  readonly latency: number;
  readonly start: number;
  readonly ends: number;
  readonly slowness: number;
  /** How much longer an unaligned C takes to write. */
  readonly straddling: number;
}

/** `call` is in the dtype that the fragments take. */
export function unitCostOf(
  call: Call,
  { a, b, c, batchCount }: Product,
  { rows, cols, step, subgroups }: Readonly<Record<'rows' | 'cols' | 'step' | 'subgroups', number>>,
): Cost {
  const { dtype, elementBytes, valueDtype } = call.precision;
  const rates = ratesOf(call);
  const costs = rates.costs.units;
  const [aPieces, bPieces] = [piecesOf(a.storage.dtype, dtype), piecesOf(b.storage.dtype, dtype)];
  const inPieces = aPieces * bPieces > 1;
  // What is read across its runs takes a load for each element, in place of one for each word.
  const loadsOf = (operand: Operand): number =>
    elementBytes === 1 && operand.colStride !== 1 ? costs.acrossBytes : 1;
  const lines = rows * aPieces * loadsOf(a) + cols * bPieces * loadsOf(b);
  const multiplying =
    ((inPieces ? costs.multiplyAddInPieces : costs.multiplyAdd) * rows * cols * aPieces * bPieces) /
    rates.matrixMultiplyAdds;
  const results = Math.min(rows, c.rows) * Math.min(cols, c.cols);
  const [items, stage] = [32 * subgroups, (rows + cols) * step * elementBytes];
  const [read, written] = [bytesOf(a, batchCount) + bytesOf(b, batchCount), bytesOf(c, batchCount)];
  return {
    busy: overlapped(multiplying, costs.fetched * lines * elementBytes),
    waiting: costs.latency / step,
    busyAtEnds:
      subgroups * costs.start +
      results * (runsOf(c) === 'depth' ? costs.stored * sizeOf(c.storage.dtype) : costs.scattered),
    waitingAtEnds: costs.ends,
    resident: residentGroups(
      items,
      56 + ((inPieces ? 2 : 1) * rows * cols * sizeOf(valueDtype) + stage) / 4 / items,
      2.25 * stage,
    ),
    slowness:
      (costs.slowness * (read + written * (runsOf(c) === 'depth' ? 1 : costs.straddling))) / (read + written),
  };
}
