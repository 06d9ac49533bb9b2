import { BufferView, sizeOf } from '@warpline/core';
import type { Call } from '../call.js';
import { show } from '../checks.js';
import type { Storage } from '../executor.js';
import { Vector, type VectorLike } from '../views/vector.js';

/** A checked vector: element `i` is `storage[origin + i * stride]`. */
export interface StoredVector {
  readonly storage: Storage;
  readonly length: number;
  readonly origin: number;
  readonly stride: number;
  readonly conjugate: boolean;
}

/** `length`, when given, is what the other arguments demand. `reach` is how many more elements of its buffer the call uses. */
export function vectorOperand(
  call: Call,
  name: string,
  given: VectorLike,
  role: 'input' | 'output',
  length?: number,
  reach = 0,
): StoredVector {
  const view = given instanceof BufferView ? new Vector(given, 0, given.length, 1, false) : given;
  if (!(view instanceof Vector))
    throw call.invalid(`${name} must be a buffer or a vector(), but is ${show(given)}.`);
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

export function slice(vector: StoredVector, first: number, length: number): StoredVector {
  return { ...vector, origin: vector.origin + first * vector.stride, length };
}

export function backwards(vector: StoredVector): StoredVector {
  return { ...slice(vector, vector.length - 1, vector.length), stride: -vector.stride };
}

export function conjugated(vector: StoredVector): StoredVector {
  return { ...vector, conjugate: !vector.conjugate };
}

/** Whether a run of four elements from `index` is aligned to its own size. */
export function startsQuad(storage: Storage, index: number): boolean {
  return (storage.byteOffset / sizeOf(storage.dtype) + index) % 4 === 0;
}

export function dividesIntoQuads({ storage, origin, stride }: StoredVector): boolean {
  return stride === 1 && startsQuad(storage, origin);
}

/** The arguments for `vectorParameters`. A negative stride wraps, as the kernel's arithmetic does. */
export function vectorArguments({ storage, origin, stride, conjugate }: StoredVector): unknown[] {
  return [storage, { origin, stride: stride >>> 0, conjugate: Number(conjugate) }];
}

export function vectorParameters(name: string): string {
  return `global element *${name}, Steps ${name}_steps`;
}

export const VECTOR_CODE = `
  typedef struct { uint origin, stride, conjugate; } Steps;

  value get(global const element *x, Steps steps, uint i) {
    return conjugate_if(steps.conjugate, load(x + (steps.origin + i * steps.stride)));
  }

  void put(global element *x, Steps steps, uint i, value result) {
    store(x + (steps.origin + i * steps.stride), conjugate_if(steps.conjugate, result));
  }

  // These two need a stride of 1, and element i to be aligned.
  quad get_quad(global const element *x, Steps steps, uint i) {
    return conjugate_quad_if(steps.conjugate, load_quad(x + (steps.origin + i)));
  }

  void put_quad(global element *x, Steps steps, uint i, quad result) {
    store_quad(x + (steps.origin + i), conjugate_quad_if(steps.conjugate, result));
  }`;
