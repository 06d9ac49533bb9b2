/**
 * Integer operations that keep the value of each operand. Where a signed one meets an unsigned one that may be 2³¹ or
 * more, they work on signs and magnitudes, so that nothing divides in 64 bits.
 */
import type { Node } from 'acorn';
import { commonType, convert, share, typeOf, withBits } from './conversions.js';
import type { Routine } from './routine.js';
import {
  BOOL,
  computed,
  I32,
  isFloat,
  reachOf,
  SMALL,
  spell,
  U32,
  unsigned,
  type Computed,
  type NumberType,
  type Operand,
} from './values.js';

/** Toward minus infinity, zero or infinity. */
export type Direction = -1 | 0 | 1;

function isNegative(routine: Routine, operand: Operand, site: Node): string {
  const type = typeOf(routine, operand, site);
  return type.dtype === 'u32' ? '0' : `(${convert(routine, operand, type, site)} < 0)`;
}

export function magnitude(routine: Routine, operand: Operand, site: Node): Computed {
  const type = typeOf(routine, operand, site);
  const code = convert(routine, operand, type, site);
  if (type.dtype === 'u32') return computed(type, code);
  return type.dtype === 'i32'
    ? computed(U32, `abs(${code})`)
    : computed(unsigned(reachOf(type)), `((uint)abs(${code}))`);
}

/** The `uint` code `size` with a sign, as an `i32` or a `mixed`. */
function signed(routine: Routine, type: NumberType, negative: string, size: string, site: Node): Computed {
  const name = routine.freshName('size');
  const code = (as: string): string => `({ ${as} ${name} = ${size}; ${negative} ? -${name} : ${name}; })`;
  const bits = `((int)${code('uint')})`;
  return type.dtype === 'i32'
    ? computed(I32, bits)
    : withBits(routine, computed(type, code('long')), bits, site);
}

/** A sum, difference or product of type `mixed`. It is exact until its magnitude wraps at 2³². */
export function mixedArithmetic(
  routine: Routine,
  operator: string,
  operands: readonly Operand[],
  type: NumberType,
  site: Node,
): Computed {
  const sides = operands.map((operand) => `(ulong)${convert(routine, operand, type, site)}`);
  return share(routine, [computed(type, `((long)(${sides.join(` ${operator} `)}))`)], (whole) =>
    signed(routine, type, isNegative(routine, whole, site), magnitude(routine, whole, site).code, site),
  );
}

export function remainder(routine: Routine, operands: readonly Operand[], site: Node): Computed {
  const type = commonType(routine, operands, site, 'u32');
  const [dividend, divisor] = operands.map((operand) => typeOf(routine, operand, site));
  const reach = Math.min(reachOf(dividend!), reachOf(divisor!));
  if (type.dtype !== 'mixed')
    return computed(
      { ...type, reach },
      `(${operands.map((side) => convert(routine, side, type, site)).join(' % ')})`,
    );
  const size = (sides: readonly Operand[]): string =>
    `(${sides.map((side) => magnitude(routine, side, site).code).join(' % ')})`;
  if (dividend!.dtype === 'u32') return computed(unsigned(reach), size(operands));
  const result = reach === SMALL ? I32 : { ...type, reach };
  return share(routine, operands, (...held) =>
    signed(routine, result, isNegative(routine, held[0]!, site), size(held), site),
  );
}

function divideMixed(
  routine: Routine,
  operands: readonly Operand[],
  direction: Direction,
  site: Node,
): Computed {
  const [dividend, divisor] = operands.map((operand) => typeOf(routine, operand, site));
  const fits = reachOf(dividend!) === SMALL && divisor!.dtype === 'u32';
  return share(routine, operands, (...held) => {
    const [a, b] = held.map((side) => magnitude(routine, side, site).code);
    const negative = `(${held.map((side) => isNegative(routine, side, site)).join(' != ')})`;
    const step = direction ? ` + (${direction > 0 ? '!' : ''}${negative} & (${a} % ${b} != 0))` : '';
    const type = fits ? I32 : commonType(routine, operands, site);
    return signed(routine, type, negative, `${a} / ${b}${step}`, site);
  });
}

/** The quotient is truncated, and then stepped if there is a remainder on the side of `direction`. */
export function divideExactly(
  routine: Routine,
  operands: readonly Operand[],
  direction: Direction,
  site: Node,
): Computed {
  const type = commonType(routine, operands, site, 'u32');
  if (type.dtype === 'mixed') return divideMixed(routine, operands, direction, site);
  const codes = (sides: readonly Operand[]): string[] =>
    sides.map((side) => convert(routine, side, type, site));
  if (direction === 0) return computed(type, `(${codes(operands).join(' / ')})`);
  return share(routine, operands, (...held) => {
    const [a, b] = codes(held);
    const isOnThatSide =
      type.dtype === 'u32' ? Number(direction > 0) : `((${a} ^ ${b}) ${direction > 0 ? '>=' : '<'} 0)`;
    return computed(type, `((${a} / ${b}) + ${direction} * (${isOnThatSide} & (${a} % ${b} != 0)))`);
  });
}

/** A quotient as the integer type `to`. JavaScript makes zero of the infinity or NaN that a zero divisor gives. */
export function truncatedQuotient(
  routine: Routine,
  operands: readonly [Operand, Operand],
  to: NumberType,
  site: Node,
): string {
  const whole = (sides: readonly Operand[]): string =>
    convert(routine, divideExactly(routine, sides, 0, site), to, site);
  if (operands[1].kind === 'literal' && operands[1].value !== 0) return whole(operands);
  return share(routine, operands, (...held) =>
    computed(to, `(${convert(routine, held[1]!, BOOL, site)} ? ${whole(held)} : (${spell(to)})0)`),
  ).code;
}

/** Of floats too. */
export function extreme(
  routine: Routine,
  name: 'min' | 'max',
  operands: readonly Operand[],
  site: Node,
): Operand {
  const type = commonType(routine, operands, site, 'u32');
  const call = (as: NumberType, codes: string[]): Computed =>
    computed(
      as,
      codes.reduce((best, next) => `${isFloat(as) ? 'f' : ''}${name}(${best}, ${next})`),
    );
  if (type.dtype === 'mixed' && operands.length > 2)
    return operands.reduce((best, next) => extreme(routine, name, [best, next], site));
  const types = operands.map((operand) => typeOf(routine, operand, site));
  if (type.dtype !== 'mixed' || types.some(({ dtype }) => dtype === 'mixed'))
    return call(
      type,
      operands.map((operand) => convert(routine, operand, type, site)),
    );
  // The least fits the signed type and the greatest the unsigned, so the other operand may saturate.
  const result = name === 'min' ? I32 : unsigned(reachOf(type));
  const codes = operands.map((operand, index) => {
    const code = convert(routine, operand, types[index]!, site);
    if (types[index]!.dtype === result.dtype) return code;
    return name === 'min' ? `((int)min(${code}, 2147483647u))` : `((uint)max(${code}, 0))`;
  });
  return call(result, codes);
}
