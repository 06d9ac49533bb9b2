import type { BufferView, Dtype } from '@warpline/core';
import { checkCount, checkInteger, namesOf } from '@warpline/kit';
import { checkBuffer, checkNames, checkSpan } from '../checks.js';
import type { ViewNames } from './matrix.js';

/** A view of evenly spaced elements: element `i` is `buffer[offset + i * stride]`. */
export class Vector<T extends Dtype = Dtype> {
  readonly buffer: BufferView<T>;
  readonly offset: number;
  readonly length: number;
  readonly stride: number;
  /** Whether the elements read as their complex conjugates. */
  readonly conjugate: boolean;

  /** @internal */
  constructor(buffer: BufferView<T>, offset: number, length: number, stride: number, conjugate: boolean) {
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    this.stride = stride;
    this.conjugate = conjugate;
  }
}

/** A whole buffer is a vector too. */
export type VectorLike<T extends Dtype = Dtype> = BufferView<T> | Vector<T>;

export function namedVector<T extends Dtype>(
  names: ViewNames,
  buffer: BufferView<T>,
  length: number,
  stride: number,
): Vector<T> {
  checkBuffer(names.buffer, buffer);
  checkInteger(names.step, stride);
  const last = Math.max(length - 1, 0) * Math.abs(stride);
  checkSpan(names.buffer, buffer, length && last + 1, () => `a length of ${length} with stride ${stride}`);
  return new Vector(buffer, stride < 0 ? last : 0, length, stride, false);
}

const OPTIONS = namesOf<Parameters<typeof vector>[1]>({ length: true, stride: true });

/** Views every `stride`th element of a buffer. As in Netlib BLAS, a negative stride takes them last to first. */
export function vector<T extends Dtype>(
  buffer: BufferView<T>,
  options: { length: number; stride?: number },
): Vector<T> {
  const { length, stride = 1 } = options ?? {};
  checkNames('vector', options, OPTIONS);
  checkCount('vector: length', length);
  return namedVector({ buffer: 'vector: buffer', step: 'vector: stride' }, buffer, length, stride);
}
