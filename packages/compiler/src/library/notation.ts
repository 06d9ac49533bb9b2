/**
 * What the library's definitions are written with. They must hold on the weakest target, WGSL, which has no type
 * wider than 32 bits, does not promise arithmetic on NaN or infinity, may flush denormals, may fuse or
 * reassociate float operations, and divides to 2.5 ulp. So special values are told apart by their bits, and
 * what must be exact is done in integers or behind `FENCE`.
 *
 * A function is written once for `float` and `double`. It calls the format `real`, and the integers of that size
 * `word` and `uword`; a literal without a suffix is a `real`. `float.ts` and `double.ts` hold what differs.
 */
import { biasOf, FORMATS, type FloatName, type IntegerName } from '../ir/formats.js';

/** Each is one `#define` or one function of OpenCL C. `name_type` implements an intrinsic; the rest are helpers. */
export type Definitions = readonly string[];

/** Horner's rule, from the coefficients of 1, `x`, `x * x` and so on. */
export function polynomial(x: string, coefficients: readonly number[]): string {
  return coefficients
    .map((value) => value.toExponential())
    .reduceRight((rest, next) => `mad(${rest}, ${x}, ${next})`);
}

/** A polynomial as a macro. */
export function series(name: string, coefficients: readonly number[]): string {
  return `#define ${name}(x) ${polynomial('x', coefficients)}`;
}

/** Names a format's types and sizes. */
export function format(float: FloatName, integer: IntegerName): Definitions {
  const { c: real, size, fractionBits } = FORMATS[float];
  const word = FORMATS[integer].c;
  const types = Object.entries({ real, word, uword: `u${word}` }).flatMap(([alias, type]) => [
    `#define ${alias} ${type}`,
    `#define ${alias}2 ${type}2`,
    `#define as_${alias} as_${type}`,
  ]);
  return [
    ...types,
    `#define WORD_MAX ${word.toUpperCase()}_MAX`,
    `#define WIDTH ${8 * size}`,
    `#define FRACTION ${fractionBits}`,
    `#define BIAS ${biasOf(FORMATS[float])}`,
    `#define EPSILON 0x1p-${fractionBits}`,
  ];
}

export const NOTATION: Definitions = [
  // The bits of |x|, which are ordered as the magnitudes are, with infinity and then the NaNs on top.
  '#define MAGNITUDE(x) (as_word(x) & WORD_MAX)',
  '#define LEAST_NORMAL ((word)1 << FRACTION)',
  '#define INFINITE (WORD_MAX & -LEAST_NORMAL)',
  '#define TIMES_SIGN(y, x) as_real(as_word((real)(y)) ^ (as_word(x) & ~WORD_MAX))',

  // A magnitude with the exponent field run below zero where it is denormal, so that the leading 1 is implied.
  '#define NORMALIZED(a) ((a) < LEAST_NORMAL ? as_word(FROM_FRACTION(a)) - (BIAS + FRACTION - 1) * LEAST_NORMAL : (a))',
  '#define SIGNIFICAND(a) ((uword)(a) & (LEAST_NORMAL - 1) | LEAST_NORMAL)',
  '#define POWER_OF_TWO(k) as_real(((word)(k) + BIAS) << FRACTION)',

  // A small whole real as a word. A conversion must saturate, which takes many SIMD instructions.
  '#define ROUNDER (1.5 / EPSILON)',
  '#define AS_WHOLE(k) (as_word((k) + ROUNDER) - as_word(ROUNDER))',

  // The leading half of the bits. The product of two heads is exact, whether or not it is fused into a sum.
  '#define HEAD(x) as_real(as_word(x) & -((word)2 << FRACTION / 2))',

  '#define LIMIT(x, low, high) min(max(x, low), high)',
];
