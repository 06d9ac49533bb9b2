/** A dense, aligned copy of an operand, for a schedule that reads that faster. */
import { sizeOf, type BufferView } from '@warpline/core';
import { ONE, startOf } from '@warpline/kit';
import type { Call } from '../../call.js';
import { bufferBytes } from './deep-sums.js';
import type { OperandDtype } from '../../dtypes.js';
import { denseMatrix, transposed } from '../../operands/stored-matrix.js';
import { copyMatrix } from '../copy-matrix.js';
import type { Operand, Runs } from './product.js';

/** The direction that is contiguous in the copy, if one is made. */
export type Packing = Exclude<Runs, 'none'> | undefined;

/** Rows start on cache lines, unless that would add much to their length. */
const LINE_BYTES = 128;

function strideFor({ storage }: Operand, length: number): number {
  const bytes = sizeOf(storage.dtype);
  const unit = length * bytes >= 8 * LINE_BYTES ? LINE_BYTES / bytes : Math.max(8, 16 / bytes);
  return Math.ceil(length / unit) * unit;
}

function packedIn(storage: BufferView, operand: Operand, packing: Packing, origin = 0): Operand {
  const { rows, cols, lowest, highest } = operand;
  const [rowStride, colStride] =
    packing === 'lines' ? [1, strideFor(operand, rows)] : [strideFor(operand, cols), 1];
  return Object.assign(denseMatrix(storage, rows, cols, rowStride, colStride), {
    origin,
    lowest,
    highest,
    padded: true,
  });
}

/** The copy takes four work-items for each element of a line, and a launch has fewer than 2³² along an axis. */
const LONGEST_LINE = 2 ** 29;

/** Padding may make a copy too large for a device that holds the operand. */
export function mayRepack(call: Call, operand: Operand, packing: NonNullable<Packing>): boolean {
  const { storage, rows, cols } = operand;
  const [lines, length] = packing === 'lines' ? [cols, rows] : [rows, cols];
  const bytes = lines * strideFor(operand, length) * sizeOf(storage.dtype);
  return bytes > 0 && bytes <= bufferBytes(call, storage.dtype) && length <= LONGEST_LINE;
}

/** How the copy would lie. It is only for planning. */
export function repackedLike(operand: Operand, packing: Packing): Operand {
  return packing ? packedIn(operand.storage, operand, packing, -startOf(operand.storage)) : operand;
}

export function withRepacked(
  call: Call,
  operand: Operand,
  packing: Packing,
  use: (operand: Operand) => void,
): void {
  if (!packing) return use(operand);
  const source = packing === 'lines' ? transposed(operand) : operand;
  const [dtype, stride] = [operand.storage.dtype as OperandDtype, strideFor(operand, source.cols)];
  call.executor.withScratch(dtype, source.rows * stride, (storage) => {
    copyMatrix(call.in(dtype), [source], denseMatrix(storage, source.rows, stride), ONE);
    use(packedIn(storage, operand, packing));
  });
}
