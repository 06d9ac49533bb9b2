import { precisionOf, type Precision } from '@warpline/kit';

/** The dtypes of real numbers. */
export type RealDtype = 'f16' | 'f32' | 'f64';
/** Pairs of f32 or f64, interleaved. */
export type ComplexDtype = 'c64' | 'c128';
/** The dtypes that routines work in. `f16` is computed in `f32`. */
export type BlasDtype = RealDtype | ComplexDtype;
/** The dtype of a norm of `T`. */
export type RealOf<T extends BlasDtype> = T extends 'c64' ? 'f32' : T extends 'c128' ? 'f64' : T;

export const REAL_DTYPES: readonly RealDtype[] = ['f16', 'f32', 'f64'];
export const COMPLEX_DTYPES: readonly ComplexDtype[] = ['c64', 'c128'];
export const DTYPES: readonly BlasDtype[] = [...REAL_DTYPES, ...COMPLEX_DTYPES];

/** A precision of one of those. */
export interface BlasPrecision extends Precision {
  readonly dtype: BlasDtype;
  readonly realElementDtype: RealDtype;
  readonly valueDtype: BlasDtype;
  readonly realDtype: 'f32' | 'f64';
}

export function blasPrecisionOf(dtype: BlasDtype): BlasPrecision {
  return precisionOf(dtype) as BlasPrecision;
}
