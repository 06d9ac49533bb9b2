import { F64, type ScalarType } from '../../ir/types.js';
import { infix, prefix, primary, type Code } from './code.js';

/** The shortest decimal that a compiler reads as exactly this `float`. */
function floatDigits(value: number): string {
  // A compiler rounds the decimal once, where this check rounds it twice, so it must hold on both sides.
  const isExact = (decimal: number): boolean =>
    [1 - Number.EPSILON, 1 + Number.EPSILON].every((nudge) => Math.fround(decimal * nudge) === value);
  let digits = 1;
  while (!isExact(Number(value.toPrecision(digits)))) digits++;
  return String(Number(value.toPrecision(digits)));
}

/** A finite number, as a `float`, a `double` or an integer of at least 32 bits: C has no narrower literals. */
export function literal(type: ScalarType, value: number | bigint, longSuffix: string): Code {
  if (type.category === 'bool') return primary(value ? 'true' : 'false');
  if (value < 0 || Object.is(value, -0)) {
    const magnitude = (of: number | bigint): Code => prefix('-', literal(type, of, longSuffix));
    const isMinimum =
      type.category === 'signed' && type.size >= 4 && BigInt(value) === -1n << BigInt(type.size * 8 - 1);
    return isMinimum ? infix(magnitude(-BigInt(value) - 1n), '-', primary('1')) : magnitude(-value);
  }
  if (type.category === 'float') {
    const digits = type === F64 ? String(value) : floatDigits(Number(value));
    return primary(`${digits}${/[.e]/.test(digits) ? '' : '.0'}${type === F64 ? '' : 'f'}`);
  }
  const unsigned = type.category === 'unsigned' && type.size >= 4 ? 'u' : '';
  return primary(`${value}${unsigned}${type.size === 8 ? longSuffix : ''}`);
}
