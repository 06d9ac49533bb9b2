import { BufferView } from '@warpline/core';
import { show, type StoredVector } from '@warpline/kit';
import type { Call } from '../call.js';
import { Vector, type VectorLike } from '../views/vector.js';

/** `length`, when given, is what the other arguments demand. `reach` is how many more elements of its buffer the call uses. */
export function vectorOperand(
  call: Call,
  name: string,
  given: VectorLike,
  role: 'input' | 'output',
  length?: number,
  reach = 0,
): StoredVector {
  const isVector = given instanceof Vector;
  if (!isVector && !(given instanceof BufferView))
    throw call.invalid(`${name} must be a buffer or a vector(), but is ${show(given)}.`);
  const view = isVector
    ? given
    : { buffer: given, offset: 0, length: given.length, stride: 1, conjugate: false };
  if (length !== undefined && view.length !== length) {
    throw call.invalid(`${name} has ${view.length} elements, but the other arguments call for ${length}.`);
  }
  if (role === 'output' && view.stride === 0 && view.length > 1) {
    throw call.invalid(
      `${name} has a stride of 0, so its ${view.length} results would overwrite each other.`,
    );
  }
  call.checkLimit(name, view.length);
  const stride = view.length > 1 ? view.stride : 1;
  const last = (view.length - 1) * Math.abs(stride);
  const origin = stride < 0 ? last : 0;
  const storage = call.storage(name, view.buffer, view.offset - origin, view.length && last + 1 + reach);
  return {
    storage,
    length: view.length,
    origin,
    stride,
    conjugate: view.conjugate && call.precision.complex,
  };
}
