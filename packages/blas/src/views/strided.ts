/** Arrays as arguments. Each becomes the view that its place in the call takes. */
import { BufferView, type Dtype, type StridedView } from '@warpline/core';
import { invalid } from '@warpline/kit';
import { Matrix } from './matrix.js';
import { Vector } from './vector.js';

/** An array that is contiguous and row-major is a buffer too. */
export type BufferLike<T extends Dtype = Dtype> = BufferView<T> | StridedView<T>;

/** An array with two axes is a matrix too, and one with three a batch. */
export type MatrixLike<T extends Dtype = Dtype> = Matrix<T> | StridedView<T>;

function refuse(subject: string, { shape, strides }: StridedView, wanted: string): Error {
  const found = `the shape [${shape.join(', ')}] and the strides [${strides.join(', ')}]`;
  return invalid(`${subject} is an array with ${found}, but must be ${wanted}.`);
}

function batchOf(subject: string, view: StridedView): Matrix['batch'] {
  const count = view.shape[0]!;
  const stride = count > 1 && !view.shape.includes(0) ? view.strides[0]! : 0;
  if (stride < 0) throw refuse(subject, view, 'a batch that runs forwards. Pass a copy()');
  return { count, stride };
}

function matrixOf(subject: string, view: StridedView): Matrix {
  const { buffer, shape, strides, offset } = view;
  if (shape.length !== 2 && shape.length !== 3) throw refuse(subject, view, 'a matrix, or a batch of them');
  const [rows, cols] = shape.slice(-2) as [number, number];
  const [down, across] = strides.slice(-2) as [number, number];
  /** The leading dimension, if the elements of each line are contiguous and the lines are apart. */
  const leading = (lines: number, ld: number, length: number, step: number): number | undefined => {
    if (shape.includes(0) || (lines === 1 && (length === 1 || step === 1))) return Math.max(1, length);
    return (length === 1 || step === 1) && ld >= length ? ld : undefined;
  };
  const byRows = leading(rows, down, cols, across);
  const byColumns = leading(cols, across, rows, down);
  if (!byRows && !byColumns)
    throw refuse(subject, view, 'a matrix whose rows or columns are contiguous. Pass a copy()');
  return new Matrix({
    buffer,
    dtype: buffer.dtype,
    offset,
    rows,
    cols,
    rowStride: byRows ?? 1,
    colStride: byRows ? 1 : byColumns!,
    conjugate: false,
    batch: shape.length === 3 ? batchOf(subject, view) : undefined,
  });
}

/** Of all its elements, in row-major order. */
function vectorOf(subject: string, view: StridedView): Vector {
  const { buffer, shape, strides, offset } = view;
  let [length, stride] = [1, 1];
  for (let axis = shape.length - 1; axis >= 0; length *= shape[axis--]!) {
    if (shape[axis] === 1 || shape.includes(0)) continue;
    if (length === 1) stride = strides[axis]!;
    else if (strides[axis] !== length * stride) throw refuse(subject, view, 'evenly spaced. Pass a copy()');
  }
  return new Vector(buffer, offset, length, stride, false);
}

function converted(routine: string, name: string, view: StridedView): unknown {
  const subject = `${routine}: ${name}`;
  const { buffer, shape, strides, offset } = view;
  if (['a', 'b', 'c'].includes(name) && !routine.startsWith('rot')) return matrixOf(subject, view);
  if (routine === 'gemv' && (name === 'x' || name === 'y') && shape.length === 2)
    return new Vector(buffer, offset, shape[1]!, strides[1]!, false, batchOf(subject, view));
  const vector = vectorOf(subject, view);
  if (['x', 'y', 'z', 'bias'].includes(name)) return vector;
  if (vector.stride !== 1) throw refuse(subject, view, 'contiguous. Pass a copy()');
  return buffer.subarray(offset, offset + vector.length);
}

/** A routine's arguments, with a matrix, a vector or a buffer in place of each array. */
export function withoutArrays(routine: string, args: unknown): unknown {
  let result = args as Record<string, StridedView | undefined>;
  for (const name in result) {
    const view = result[name];
    if (typeof view === 'object' && view?.strides && view.buffer instanceof BufferView)
      result = { ...result, [name]: converted(routine, name, view) as never };
  }
  return result;
}
