/** Rounds to the bits of a half in any mode, with integer operations. */
import type { Expression } from '../../../ir/expressions.js';
import { F16, U16 } from '../../../ir/types.js';
import { apply, cast, choose, elementType, not, test, topBit } from '../check/arithmetic.js';
import type { BuiltinCall } from './call.js';
import { filledLike } from './common.js';
import type { Rounding } from './conversions.js';
import { encodingOf, magnitudeBits } from './float-bits.js';
import { math } from './math.js';

const {
  sign: SIGN,
  infinity: INFINITY,
  nan: QUIET_NAN,
  fractionBits: FRACTION_BITS,
  bias: BIAS,
} = encodingOf(F16);

/** Takes floats or doubles, and rounds once. */
export function encodeHalf(call: BuiltinCall, value: Expression, rounding: Rounding): Expression {
  const x = call.share(value);
  const { fractionBits, bias, normal, infinity } = encodingOf(elementType(x));
  const magnitude = call.share(magnitudeBits(x), 'magnitude');
  const number = (value: number | bigint): Expression => filledLike(magnitude, value);
  const negative = call.share(topBit(x), 'negative');

  // Below the smallest normal half, each step down in the exponent drops one more bit of the significand.
  const leastExponent = bias - BIAS + 1;
  const exponent = call.share(apply('>>', magnitude, fractionBits), 'exponent');
  const shortfall = call.share(
    apply('-', leastExponent, math('min', exponent, number(leastExponent))),
    'shortfall',
  );
  const dropped = call.share(
    apply('+', math('min', shortfall, number(FRACTION_BITS + 2)), fractionBits - FRACTION_BITS),
    'dropped',
  );
  const subnormal = apply(
    '|',
    apply('&', magnitude, normal - 1n),
    choose(test('==', exponent, 0), 0, number(normal)),
  );
  const rebiased = apply('-', magnitude, BigInt(bias - BIAS) * normal);
  const significand = call.share(choose(test('==', shortfall, 0), rebiased, subnormal), 'significand');

  const droppedBits = apply('-', apply('<<', 1, dropped), 1);
  const outward =
    rounding === 'rtp' ? call.share(not(negative), 'positive') : rounding === 'rtn' ? negative : undefined;
  let increment = outward ? choose(outward, droppedBits, 0) : number(0);
  let ceiling = outward ? choose(outward, INFINITY, number(INFINITY - 1n)) : number(INFINITY - 1n);
  if (rounding === 'rte') {
    increment = apply('+', apply('>>', droppedBits, 1), apply('&', apply('>>', significand, dropped), 1));
    ceiling = number(INFINITY);
  }
  const finite = math('min', apply('>>', apply('+', significand, increment), dropped), ceiling);
  const special = choose(test('>', magnitude, infinity), QUIET_NAN, number(INFINITY));
  const unsigned = choose(test('<', magnitude, infinity), finite, special);
  return cast(U16, apply('|', unsigned, choose(negative, SIGN, number(0))));
}
