/** The dtypes of reductions and scans, for the compiler and at run time. */
import { formatOf, sizeOf, type Dtype } from '@warpline/core';
import { invalid, show } from '@warpline/kit';
import { isComplex, isInteger, type IntegerDtype } from '../dtypes.js';
import { checkDtype } from '../elementwise/elements.js';

export type MeanDtype<T extends Dtype> = T extends IntegerDtype ? 'f32' : T;

export function meanDtype(term: Dtype): Dtype {
  return isInteger(term) ? 'f32' : term;
}

export type VarianceDtype<T extends Dtype> = T extends 'c64'
  ? 'f32'
  : T extends 'c128'
    ? 'f64'
    : MeanDtype<T>;

export function varianceDtype(term: Dtype): Dtype {
  return formatOf(meanDtype(term)).component;
}

/** The dtype that elements are converted to, which is their own unless one is asked for. */
export function convertedDtype(name: string, from: Dtype, asked: Dtype | undefined): Dtype {
  if (asked === undefined) return from;
  checkDtype(name, asked);
  if (isComplex(asked) || !isComplex(from)) return asked;
  throw invalid(`${name}: the dtype ${asked} would drop the imaginary parts of ${from}. Use real().`);
}

/** A user's identity, as a kernel takes it. For integers, an infinity stands for that end of their range. */
export function identityIn(name: string, dtype: Dtype, identity: unknown): number | bigint {
  if (typeof identity !== 'number' && typeof identity !== 'bigint') {
    const meaning = 'the value that the function leaves any other unchanged with, such as 0 for a sum';
    throw invalid(`${name} needs an identity, ${meaning}, but got ${show(identity)}.`);
  }
  if (!isInteger(dtype)) return Number(identity);
  const { category } = formatOf(dtype);
  const past = 2 ** (8 * sizeOf(dtype) - (category === 'signed' ? 1 : 0));
  const least = category === 'signed' ? -past : 0;
  const fits = Number.isInteger(Number(identity)) && identity >= least && identity < past;
  if (!fits && identity !== Infinity && identity !== -Infinity)
    throw invalid(`${name}: the identity is ${identity}, which ${dtype} does not hold.`);
  // The function sees a double, which must not round up past the range.
  const most = Math.min(past - 1, past * (1 - Number.EPSILON / 2));
  const held = Math.min(Math.max(Number(identity), least), most);
  return past > 2 ** 32 ? BigInt(held) : held;
}
