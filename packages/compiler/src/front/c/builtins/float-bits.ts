/** Floats as integers. Tests made this way hold even where a compiler assumes that no value is NaN or infinite. */
import type { Expression } from '../../../ir/expressions.js';
import type { ScalarType } from '../../../ir/types.js';
import { apply, bitsOf, elementType, test } from '../check/arithmetic.js';

export interface FloatFormat {
  readonly fractionBits: number;
  readonly bias: number;
  /** The bit patterns of the sign, of infinity and of the smallest normal number. */
  readonly sign: bigint;
  readonly infinity: bigint;
  readonly normal: bigint;
}

export function formatOf({ size }: ScalarType): FloatFormat {
  const fractionBits = size === 2 ? 10 : size === 4 ? 23 : 52;
  const sign = 1n << BigInt(size * 8 - 1);
  const normal = 1n << BigInt(fractionBits);
  return { fractionBits, bias: Number(sign / normal / 2n) - 1, sign, infinity: sign - normal, normal };
}

/** The bits of the absolute value, which are ordered as the values are, with NaN above infinity. */
export function magnitudeBits(x: Expression): Expression {
  return apply('&', bitsOf(x), formatOf(elementType(x)).sign - 1n);
}

function againstInfinity(operator: '<' | '==' | '>'): (x: Expression) => Expression {
  return (x) => test(operator, magnitudeBits(x), formatOf(elementType(x)).infinity);
}

export const isFinite = againstInfinity('<');
export const isInfinite = againstInfinity('==');
export const isNotANumber = againstInfinity('>');
