/** The classes of dtypes, for the compiler and at run time. */
import { formatOf, type Dtype } from '@warpline/core';

type SignedDtype = 'i8' | 'i16' | 'i32' | 'i64';
type UnsignedDtype = 'u8' | 'u16' | 'u32' | 'u64';
type ComplexDtype = 'c64' | 'c128';

export type IntegerDtype = SignedDtype | UnsignedDtype;
export type FloatDtype = 'f16' | 'bf16' | 'f32' | 'f64';
/** The dtypes that are not complex. */
export type RealDtype = Exclude<Dtype, ComplexDtype>;
export type InexactDtype = FloatDtype | ComplexDtype;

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
