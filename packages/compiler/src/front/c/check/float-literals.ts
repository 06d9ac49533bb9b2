/** Rounds a floating-point literal once, to its own type. */
import { constant } from '../../../ir/build.js';
import type { Constant } from '../../../ir/expressions.js';
import { biasOf } from '../../../ir/formats.js';
import { formatOf, type ScalarType } from '../../../ir/types.js';

/** With the longest run of digits that a number may have, this is still zero or infinity. */
const MAX_EXPONENT = 8000;

/** The nearest value to `digits` × `base` ^ `exponent`, ties to even. */
export function nearestFloat(type: ScalarType, digits: bigint, base: bigint, exponent: number): Constant {
  const format = formatOf(type);
  const precision = format.fractionBits + 1;
  /** The exponent of the last place of a subnormal. */
  const lowest = 1 - biasOf(format) - format.fractionBits;
  const power = base ** BigInt(Math.min(Math.abs(exponent), MAX_EXPONENT));
  const [numerator, denominator] = exponent < 0 ? [digits, power] : [digits * power, 1n];
  /** The value in units of 2 ^ `place`, as a fraction. */
  const scaled = (place: number): [bigint, bigint] =>
    place < 0 ? [numerator << BigInt(-place), denominator] : [numerator, denominator << BigInt(place)];

  const magnitude = numerator.toString(2).length - denominator.toString(2).length;
  const [lead, one] = scaled(magnitude);
  const place = Math.max(magnitude + Number(lead >= one) - precision, lowest);
  const [top, bottom] = scaled(place);
  const [units, twiceRest] = [top / bottom, 2n * (top % bottom)];
  const roundsUp = twiceRest > bottom || (twiceRest === bottom && units % 2n === 1n);
  return constant(type, digits && Number(units + BigInt(roundsUp)) * 2 ** place);
}
