/** Checks the matrix arguments of a call, and turns their views into what the templates take. */
import { checkChoice, show } from '@warpline/kit';
import type { Call } from '../call.js';
import type { BlasDtype, OperandDtype } from '../dtypes.js';
import { BandMatrix, bandSpanOf } from '../views/band-matrix.js';
import { Matrix, spanOf } from '../views/matrix.js';
import { PackedMatrix } from '../views/packed-matrix.js';
import { denseMatrix, transposed, triangle, type StoredMatrix, type Uplo } from './stored-matrix.js';
import type { MatrixLike } from '../views/strided.js';

/** With `unit`, the diagonal is taken for ones and never read. */
export type Diag = 'unit' | 'non-unit';
/** The side of the product that `a` stands on. */
export type Side = 'left' | 'right';

export const UPLOS: readonly Uplo[] = ['upper', 'lower'];

/** Checks one kind of view. */
export type MatrixOperand<View> = (call: Call, name: string, view: View) => StoredMatrix;

function notA(call: Call, name: string, view: unknown, maker: string): Error {
  return call.invalid(
    `${name} must be a ${maker}, but is ${show(view)}. Make one with ${maker}(buffer, options).`,
  );
}

/** A stride that is never stepped over may be any size, so it must not reach a kernel's 32 bits. */
function stepped(count: number, stride: number): number {
  return stride === 1 || count > 1 ? stride : 0;
}

/** A dense matrix, or a batch of them. `reach` is how many more elements of its buffer the call uses. */
export function batchOperand(
  call: Call,
  name: string,
  view: MatrixLike<OperandDtype>,
  reach = 0,
): StoredMatrix {
  if (!(view instanceof Matrix)) throw notA(call, name, view, 'matrix');
  const { buffer, offset, rows, cols, batch } = view;
  const own = spanOf(view);
  const span = own && own + reach;
  const storage = call.storage(name, buffer, offset, span);
  const rowStride = stepped(span && rows, view.rowStride);
  const colStride = stepped(span && cols, view.colStride);
  const batchStride = batch && batch.count > 1 ? stepped(span && batch.count, batch.stride) : 0;
  return denseMatrix(storage, rows, cols, rowStride, colStride, view.conjugate, batchStride);
}

export function denseOperand(
  call: Call,
  name: string,
  view: MatrixLike<OperandDtype>,
  reach = 0,
): StoredMatrix {
  if (view instanceof Matrix && view.batch)
    throw call.invalid(`${name} is a batch, which only gemm and gemv take.`);
  return batchOperand(call, name, view, reach);
}

/** An input is a batch of as many as its `output` holds, or is used every time. */
export function checkBatch(call: Call, name: string, view: object, output: string, count: number): void {
  const { batch } = view as Pick<Matrix, 'batch'>;
  if (batch && batch.count !== count)
    throw call.invalid(`${name} is a batch of ${batch.count}, but ${output} holds ${count}.`);
}

export function bandOperand(call: Call, name: string, view: BandMatrix<BlasDtype>): StoredMatrix {
  if (!(view instanceof BandMatrix)) throw notA(call, name, view, 'bandMatrix');
  if (view.layout === 'column-major') return transposed(bandOperand(call, name, view.T));
  const { buffer, rows, cols, kl, ku, ld, conjugate } = view;
  const dense = denseMatrix(call.storage(name, buffer, 0, bandSpanOf(view)), rows, cols, ld - 1);
  return { ...dense, origin: kl, lowest: -Math.min(kl, rows), highest: Math.min(ku, cols), conjugate };
}

export function packedOperand(call: Call, name: string, view: PackedMatrix<BlasDtype>): StoredMatrix {
  if (!(view instanceof PackedMatrix)) throw notA(call, name, view, 'packedMatrix');
  if (view.layout === 'column-major') return transposed(packedOperand(call, name, view.T));
  const { buffer, n, uplo, conjugate } = view;
  const dense = denseMatrix(call.storage(name, buffer, 0, (n * (n + 1)) / 2), n, n, uplo === 'upper' ? n : 0);
  return triangle({ ...dense, rowCurve: uplo === 'upper' ? -1 : 1, conjugate }, uplo, 'stored');
}

export function checkShape(call: Call, name: string, a: StoredMatrix, rows: number, cols: number): void {
  if (a.rows !== rows || a.cols !== cols) {
    throw call.invalid(`${name} is ${a.rows}×${a.cols}, but the other arguments call for ${rows}×${cols}.`);
  }
}

/** Which triangle of the square view `a` a call uses. A packed view knows its own. */
export function triangleOf(
  call: Call,
  name: string,
  view: unknown,
  a: StoredMatrix,
  given: Uplo | undefined,
): Uplo {
  if (a.rows !== a.cols) throw call.invalid(`${name} must be square, but is ${a.rows}×${a.cols}.`);
  const own = view instanceof PackedMatrix ? view.uplo : undefined;
  const uplo = (given ?? own)!;
  checkChoice(`${call.routine}: uplo`, uplo, own ? [own] : UPLOS);
  return uplo;
}

/** The triangular matrix that `uplo` and `diag` make of a view. */
export function triangularOperand<View>(
  call: Call,
  operand: MatrixOperand<View>,
  { a, uplo, diag = 'non-unit' }: { readonly a: View; readonly uplo?: Uplo; readonly diag?: Diag },
): { readonly a: StoredMatrix; readonly uplo: Uplo } {
  const whole = operand(call, 'a', a);
  const part = triangleOf(call, 'a', a, whole, uplo);
  checkChoice(`${call.routine}: diag`, diag, ['unit', 'non-unit']);
  return { a: triangle(whole, part, diag === 'unit' ? 'unit' : 'stored'), uplo: part };
}
