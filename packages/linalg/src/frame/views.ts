/** Batches of matrices, as BLAS and this package's kernels take them. */
import type { NdArray } from '@warpline/array';
import {
  broadcastStrides,
  copyElements,
  countOf,
  mergeAxes,
  viewOf,
  type Call,
  type Shape,
} from '@warpline/array/unstable';
import { matrix, type Matrix } from '@warpline/blas';
import type { BufferView, Dtype } from '@warpline/core';
import type { FloatDtype } from './operands.js';

/** Working matrices, which BLAS can take. */
export type Matrices = Matrix<FloatDtype>;

/** Any evenly spaced matrices, such as those of a user's array. Their strides may be 0 or negative. */
export interface Members<T extends Dtype = Dtype> {
  readonly buffer: BufferView<T>;
  readonly offset: number;
  readonly rows: number;
  readonly cols: number;
  readonly rowStride: number;
  readonly colStride: number;
  readonly batch: { readonly count: number; readonly stride: number } | undefined;
}

export const roundUp = (count: number, unit: number): number => Math.ceil(count / unit) * unit;

export const countIn = ({ batch }: Members): number => batch?.count ?? 1;

/** The distance between the members of an array that is broadcast over `batch`, if it is always the same. */
function memberStrideOf(x: NdArray, batch: Shape): number | undefined {
  if (batch.length === 1) return x.shape.length === 3 && x.shape[0]! > 1 ? x.strides[0]! : 0;
  const axes = mergeAxes(batch, [broadcastStrides(x, [...batch, ...x.shape.slice(-2)])]);
  return axes.length > 1 && x.size > 0 && countOf(batch) > 0 ? undefined : (axes[0]?.strides[0] ?? 0);
}

/** The matrices of an array, broadcast over `batch`. It is copied if they are not evenly spaced. */
export function membersOf<T extends Dtype>(
  call: Call,
  x: NdArray<T>,
  batch: Shape = x.shape.slice(0, -2),
): Members<T> {
  const last = x.shape.length - 1;
  const [rows, cols] = [x.shape[last - 1]!, x.shape[last]!];
  const stride = batch.length === 0 ? 0 : memberStrideOf(x, batch);
  if (stride === undefined) {
    const packed = call.empty(x.dtype, [...batch, rows, cols]);
    copyElements(call.executor, x.broadcastTo(packed.shape), packed);
    return membersOf(call, packed);
  }
  const [rowStride, colStride] = [x.strides[last - 1]!, x.strides[last]!];
  return {
    buffer: x.buffer,
    offset: x.offset,
    rows,
    cols,
    rowStride,
    colStride,
    batch: { count: countOf(batch), stride },
  };
}

/** The same elements, as an array of shape [count, rows, cols]. */
export function arrayOf<T extends Dtype>(a: Members<T>): NdArray<T> {
  const strides = [a.batch?.stride ?? 0, a.rowStride, a.colStride];
  return viewOf(a.buffer, { shape: [countIn(a), a.rows, a.cols], strides, offset: a.offset });
}

export function part(a: Matrices, row: number, col: number, rows: number, cols: number): Matrices {
  return a.block({ row, col, rows, cols });
}

/** Column-major matrices in the memory of `a`, which is column-major too. The first is `offset` elements after its own. */
export function recut(
  a: Matrices,
  offset: number,
  rows: number,
  cols: number,
  batch?: Members['batch'],
): Matrices {
  const layout = 'column-major';
  return matrix(a.buffer.subarray(a.offset + offset), { rows, cols, layout, ld: a.colStride, batch });
}

/** One member of column-major matrices, for the routines of BLAS that take no batch. */
export function memberOf(a: Matrices, member: number): Matrices {
  return recut(a, member * (a.batch?.stride ?? 0), a.rows, a.cols);
}

/** A kernel's parameters for matrices, whose elements are then `AT(name, member, row, col)`. */
export function matrixParameters(name: string): string {
  return `global element *${name}, int4 ${name}_at`;
}

/** A stride that is never stepped over may be any size, so only its low bits are passed. */
export function matrixArguments({ buffer, offset, rowStride, colStride, batch }: Members): unknown[] {
  return [buffer, [offset | 0, rowStride | 0, colStride | 0, (batch?.stride ?? 0) | 0]];
}
