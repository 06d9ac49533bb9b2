/** Floats as integers. Tests made this way hold even where a compiler assumes that no value is NaN or infinite. */
import type { Expression } from '../../../ir/expressions.js';
import { biasOf, patternsOf } from '../../../ir/formats.js';
import { formatOf, type ScalarType } from '../../../ir/types.js';
import { apply, bitsOf, elementType, test } from '../check/arithmetic.js';

export function encodingOf(
  type: ScalarType,
): ReturnType<typeof patternsOf> & { fractionBits: number; bias: number } {
  const format = formatOf(type);
  return { ...patternsOf(format), fractionBits: format.fractionBits, bias: biasOf(format) };
}

/** The bits of the absolute value, which are ordered as the values are, with NaN above infinity. */
export function magnitudeBits(x: Expression): Expression {
  return apply('&', bitsOf(x), encodingOf(elementType(x)).sign - 1n);
}

function againstInfinity(operator: '<' | '==' | '>'): (x: Expression) => Expression {
  return (x) => test(operator, magnitudeBits(x), encodingOf(elementType(x)).infinity);
}

export const isFinite = againstInfinity('<');
export const isInfinite = againstInfinity('==');
export const isNotANumber = againstInfinity('>');
