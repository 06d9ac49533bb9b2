/** An operand that is an array of another's dtype, or one element given on the host. */
import { WarplineError, type Dtype, type Scalar } from '@warpline/core';
import { invalid } from '@warpline/kit';
import type { Call } from '../call.js';
import type { NdArray } from '../nd-array.js';

export function isScalar(value: unknown): value is Scalar {
  return typeof value === 'number' || typeof value === 'bigint' || (value instanceof Object && 're' in value);
}

/** `owner` names the operand that has `dtype`. */
export function checkValues(name: string, owner: string, dtype: Dtype, values: NdArray | Scalar): void {
  if (!isScalar(values) && values.dtype !== dtype)
    throw invalid(`${name}: values is ${values.dtype}, but ${owner} is ${dtype}. Convert it with astype().`);
}

/** Lends `use` the array, or one of shape `[]` that holds the element. */
export function withValues<Result>(
  call: Call,
  dtype: Dtype,
  values: NdArray | Scalar,
  use: (values: NdArray) => Result,
): Result {
  if (!isScalar(values)) return use(values);
  return call.withScratch(dtype, [], (one) => {
    try {
      call.stream.fill(one.buffer, values);
    } catch (error) {
      if (!(error instanceof WarplineError) || error.code !== 'invalid-argument') throw error;
      throw invalid(error.message.replace(/^fill/, call.name));
    }
    return use(one);
  });
}
