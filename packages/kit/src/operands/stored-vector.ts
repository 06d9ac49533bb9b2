import { sizeOf, type BufferView } from '@warpline/core';

/** A checked vector: element `i` is `storage[origin + i * stride]`. */
export interface StoredVector {
  readonly storage: BufferView;
  readonly length: number;
  readonly origin: number;
  readonly stride: number;
  readonly conjugate: boolean;
}

/** `length` elements from `first`. */
export function slice(vector: StoredVector, first: number, length: number): StoredVector {
  const { storage, origin, stride, conjugate } = vector;
  return { storage, length, origin: origin + first * stride, stride, conjugate };
}

/** Last to first. */
export function backwards(vector: StoredVector): StoredVector {
  return { ...slice(vector, vector.length - 1, vector.length), stride: -vector.stride };
}

/** Read and written as its complex conjugate. */
export function conjugated(vector: StoredVector): StoredVector {
  return { ...vector, conjugate: !vector.conjugate };
}

/** Where a view starts in its buffer, in elements. */
export function startOf({ byteOffset, dtype }: BufferView): number {
  return byteOffset && byteOffset / sizeOf(dtype);
}

/** Whether a run of four elements from `index` is aligned to its own size. */
export function startsQuad(storage: BufferView, index: number): boolean {
  return (startOf(storage) + index) % 4 === 0;
}

/** Whether `get_quad` and `put_quad` serve. */
export function dividesIntoQuads({ storage, origin, stride }: StoredVector): boolean {
  return stride === 1 && startsQuad(storage, origin);
}

/** What a kernel takes as a vector's `Steps`. A negative stride wraps, as the kernel's arithmetic does. */
export function stepsOf({ origin, stride, conjugate }: StoredVector): object {
  return { origin, stride: stride >>> 0, conjugate: conjugate ? 1 : 0 };
}

/** The arguments for `vectorParameters`. */
export function vectorArguments(vector: StoredVector): unknown[] {
  return [vector.storage, stepsOf(vector)];
}

/** OpenCL C for the kernel parameters that carry a vector. */
export function vectorParameters(name: string): string {
  return `global element *${name}, Steps ${name}_steps`;
}

/** OpenCL C that reads and writes the elements of vectors. */
export const VECTOR_CODE = `
  typedef struct { uint origin, stride, conjugate; } Steps;

  value get(global const element *x, Steps steps, uint i) {
    return conjugate_if(steps.conjugate, load(x + (steps.origin + i * steps.stride)));
  }

  void put(global result_element *x, Steps steps, uint i, value result) {
    store_result(x + (steps.origin + i * steps.stride), conjugate_if(steps.conjugate, result));
  }

  // These two need a stride of 1, and element i to be aligned.
  quad get_quad(global const element *x, Steps steps, uint i) {
    return conjugate_quad_if(steps.conjugate, load_quad(x + (steps.origin + i)));
  }

  void put_quad(global result_element *x, Steps steps, uint i, quad result) {
    store_results(x + (steps.origin + i), conjugate_quad_if(steps.conjugate, result));
  }`;
