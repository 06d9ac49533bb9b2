/** Arrays from the host's data, and from memory that is already on a device. */
import {
  BufferView,
  type Device,
  type DeviceBuffer,
  type Dtype,
  type DtypeOf,
  type HostData,
} from '@warpline/core';
import { checkDevice, invalid, show } from '@warpline/kit';
import { checkSize } from './allocate.js';
import { Call, RESULT_OPTIONS, type ResultOptions } from './call.js';
import { isComplex } from './dtypes.js';
import { copyElements } from './elementwise/copy.js';
import { countOf, shapeOf, showShape, type Layout, type Shape } from './layout.js';
import { NdArray } from './nd-array.js';
import { ownerOf } from './scope.js';

/** A matrix from `@warpline/blas`. */
interface MatrixView<T extends Dtype> {
  readonly buffer: BufferView<T>;
  readonly offset: number;
  readonly rows: number;
  readonly cols: number;
  readonly rowStride: number;
  readonly colStride: number;
  readonly conjugate: boolean;
  readonly batch: { readonly count: number; readonly stride: number } | undefined;
}

/**
 * An array with a copy of `data`, in row-major order. By default it has one axis. Give `dtype` for complex values,
 * which are interleaved, or for the bits of 16-bit floats.
 *
 * @example
 * const x = array(device, Float32Array.of(1, 2, 3, 4, 5, 6), [2, 3]);
 */
export function array<A extends HostData>(
  device: Device,
  data: A,
  shape?: readonly number[],
): NdArray<DtypeOf<A>>;
export function array<T extends Dtype>(
  device: Device,
  data: HostData<NoInfer<T>>,
  shape: readonly number[] | undefined,
  dtype: T,
): NdArray<T>;
export function array(device: Device, data: HostData, shape?: Shape, dtype?: Dtype): NdArray {
  checkDevice('array', device);
  if (!ArrayBuffer.isView(data))
    throw invalid(`array: the data must be a typed array, such as a Float32Array, but is ${show(data)}.`);
  if ((dtype === 'f16' || dtype === 'bf16') && (data instanceof Float32Array || data instanceof Float64Array))
    throw invalid(`array: the dtype converts nothing. Leave it out, and call astype(x, '${dtype}').`);
  const lengths = shape === undefined ? undefined : shapeOf('array', shape);
  const buffer: DeviceBuffer = device.upload(data, dtype!);
  try {
    checkSize('array', [buffer.length]);
    if (!lengths || countOf(lengths) === buffer.length) return ownerOf(buffer, lengths ?? [buffer.length]);
    const has = `the data has ${buffer.length} ${buffer.dtype} elements`;
    throw invalid(`array: ${has}, but the shape ${showShape(lengths)} has ${countOf(lengths)}.`);
  } catch (error) {
    buffer.dispose();
    throw error;
  }
}

function layoutOf({ rows, cols, rowStride, colStride, batch, offset }: MatrixView<Dtype>): Layout {
  return batch
    ? { shape: [batch.count, rows, cols], strides: [batch.stride, rowStride, colStride], offset }
    : { shape: [rows, cols], strides: [rowStride, colStride], offset };
}

/** Views a buffer, or a matrix from `@warpline/blas`, as an array. Nothing is copied, and the buffer keeps its owner. */
export function asArray<T extends Dtype>(
  source: BufferView<T> | MatrixView<T>,
  shape?: readonly number[],
): NdArray<T> {
  const matrix = source instanceof BufferView ? undefined : source;
  const buffer = matrix ? matrix.buffer : (source as BufferView<T>);
  if (!(buffer instanceof BufferView) || (matrix && matrix.rowStride === undefined))
    throw invalid(`asArray takes a buffer, or a matrix that views one, but got ${show(source)}.`);
  if (matrix?.conjugate && isComplex(buffer.dtype))
    throw invalid('asArray: the matrix is conjugated, which an array cannot be. Use its T, and conj().');
  checkSize('asArray', [buffer.length]);
  const view = new NdArray(
    buffer,
    matrix ? layoutOf(matrix) : { shape: [buffer.length], strides: [1], offset: 0 },
  );
  return shape === undefined ? view : view.reshape(shape);
}

/** A contiguous row-major array with the same elements. With `out`, it assigns to any view. */
export function copy<T extends Dtype>(x: NdArray<T>, options?: ResultOptions<NoInfer<T>>): NdArray<T> {
  const call = Call.on('copy', { x }, options, RESULT_OPTIONS);
  return call.result(x.dtype, x.shape, (to) => copyElements(call.executor, x, to), { strided: true });
}
