import type { BufferView, Dtype, StridedView } from '@warpline/core';
import { checkCount, checkInteger, namesOf } from '@warpline/kit';
import { checkBatchOption, checkBuffer, checkNames, checkSpan } from '../checks.js';
import type { MatrixOptions, ViewNames } from './matrix.js';

/** A view of evenly spaced elements: element `i` is `buffer[offset + i * stride]`. */
export class Vector<T extends Dtype = Dtype> {
  readonly buffer: BufferView<T>;
  readonly offset: number;
  readonly length: number;
  readonly stride: number;
  /** Whether the elements read as their complex conjugates. */
  readonly conjugate: boolean;
  /** `count` vectors, each `stride` elements after the one before. */
  readonly batch: MatrixOptions['batch'];

  /** @internal */
  constructor(
    buffer: BufferView<T>,
    offset: number,
    length: number,
    stride: number,
    conjugate: boolean,
    batch?: MatrixOptions['batch'],
  ) {
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    this.stride = stride;
    this.conjugate = conjugate;
    this.batch = batch;
  }
}

/** A whole buffer is a vector too, and so is an array whose elements are evenly spaced. */
export type VectorLike<T extends Dtype = Dtype> = BufferView<T> | Vector<T> | StridedView<T>;

export function namedVector<T extends Dtype>(
  names: ViewNames,
  buffer: BufferView<T>,
  length: number,
  stride: number,
  batch?: MatrixOptions['batch'],
): Vector<T> {
  checkBuffer(names.buffer, buffer);
  checkInteger(names.step, stride);
  const last = Math.max(length - 1, 0) * Math.abs(stride);
  const span = batch ? batch.count && last + 1 + (batch.count - 1) * batch.stride : last + 1;
  checkSpan(names.buffer, buffer, length && span, () => {
    const shape = `a length of ${length} with stride ${stride}`;
    return batch ? `a batch of ${batch.count}, each of ${shape},` : shape;
  });
  return new Vector(buffer, stride < 0 ? last : 0, length, stride, false, batch);
}

const OPTIONS = namesOf<Parameters<typeof vector>[1]>({ length: true, stride: true, batch: true });

/** Views every `stride`th element of a buffer. As in Netlib BLAS, a negative stride takes them last to first. */
export function vector<T extends Dtype>(
  buffer: BufferView<T>,
  options: { length: number; stride?: number; batch?: MatrixOptions['batch'] },
): Vector<T> {
  const { length, stride = 1, batch } = options ?? {};
  checkNames('vector', options, OPTIONS);
  checkCount('vector: length', length);
  const names = { buffer: 'vector: buffer', step: 'vector: stride' };
  return namedVector(names, buffer, length, stride, checkBatchOption('vector', batch));
}
