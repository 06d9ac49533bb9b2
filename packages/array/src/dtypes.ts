/** The classes of dtypes, for the compiler and at run time. */
import { formatOf, type Dtype } from '@warpline/core';

type SignedDtype = 'i8' | 'i16' | 'i32' | 'i64';
type UnsignedDtype = 'u8' | 'u16' | 'u32' | 'u64';

export type ComplexDtype = 'c64' | 'c128';
export type IntegerDtype = SignedDtype | UnsignedDtype;
export type FloatDtype = 'f16' | 'bf16' | 'f32' | 'f64';
/** The dtypes that are not complex. */
export type RealDtype = Exclude<Dtype, ComplexDtype>;
export type InexactDtype = FloatDtype | ComplexDtype;

/** The dtypes of a complex number's parts. */
export type PartDtype = 'f32' | 'f64';

type Single = 'f16' | 'bf16' | 'f32' | 'c64';
type Complexes = { [T in RealDtype]: T extends Single ? 'c64' : 'c128' };
type Parts = { [T in Dtype]: T extends Single ? 'f32' : 'f64' };
type IfNever<T, Then, Otherwise> = [T] extends [never] ? Then : Otherwise;

// In code that is generic in a dtype, TypeScript leaves a conditional type unresolved, but reduces an intersection by
// the constraint and infers an index from a look-up. So these two undo each other there, with no overloads.

/** The complex dtype that goes with a dtype. As in NumPy, that of integers is `c128`. */
export type ComplexOf<T extends Dtype> = (T & ComplexDtype) | Complexes[T & RealDtype];

/** The dtype of that one's parts. */
export type RealOf<T extends Dtype> = { of: T } extends { of: Complexes[infer From extends RealDtype] }
  ? IfNever<From & Exclude<RealDtype, PartDtype>, From & PartDtype, Parts[T]>
  : Parts[T];

export function isInteger(dtype: Dtype): boolean {
  return formatOf(dtype).category !== 'float';
}

export function isComplex(dtype: Dtype): dtype is ComplexDtype {
  return dtype === 'c64' || dtype === 'c128';
}

const UNSIGNED: Readonly<Record<number, Dtype>> = { 1: 'u8', 2: 'u16', 4: 'u32', 8: 'u64' };

/** The one of `size` bytes. */
export function unsignedOf(size: number): Dtype {
  return UNSIGNED[size]!;
}

/** Integers are summed into 64 bits. */
export type SumDtype<T extends Dtype> = T extends SignedDtype ? 'i64' : T extends UnsignedDtype ? 'u64' : T;

export function sumDtype(term: Dtype): Dtype {
  return { signed: 'i64' as const, unsigned: 'u64' as const, float: term }[formatOf(term).category];
}
