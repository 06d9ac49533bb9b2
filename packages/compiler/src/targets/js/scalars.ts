/**
 * C's scalars in JavaScript. A `bool` is a boolean, a 64-bit integer a `bigint`, a `half` its bits, and the rest
 * are numbers. A `uint` is held as the `int` with the same bits, which engines keep in a register or unboxed.
 */
import type { BinaryOperator, CompareOperator } from '../../ir/expressions.js';
import { BOOL, F16, F32, F64, formatOf, I32, I64, U16, U32, type ScalarType } from '../../ir/types.js';
import { atom, call, conditional, infix, prefix, type Code } from './code.js';

export function isLong(type: ScalarType): boolean {
  return type.size === 8 && type !== F64;
}

/** The type whose typed array holds values of `type` as generated code has them. */
export function carrierOf(type: ScalarType): ScalarType {
  return type === U32 ? I32 : type === F16 ? U16 : type;
}

/** The carrier as JavaScript names it, in `Float32Array` and `getFloat32`. */
export function jsNameOf(type: ScalarType): string {
  return formatOf(carrierOf(type)).js;
}

export function literal(type: ScalarType, value: number | bigint): Code {
  if (type === BOOL) return atom(String(Boolean(value)));
  if (isLong(type)) return atom(`${value}n`);
  if (type === U32) return atom(String(Number(value) | 0));
  const number = atom(Object.is(value, -0) ? '-0' : String(value));
  return type === F16 ? fit(type, number) : number;
}

/** The number or `bigint` that a value stands for. */
export function numeric(type: ScalarType, value: Code): Code {
  if (type === F16) return call('$halfOfBits', value);
  return type === U32 && !/^\d+$/.test(value.text) ? infix(value, '>>>', 0) : value;
}

/** Wraps or rounds a number, or for a 64-bit integer a `bigint`, into `type`. */
export function fit(type: ScalarType, value: Code): Code {
  switch (type.name) {
    case 'bool':
    case 'f64':
      return value;
    case 'f32':
      return call('Math.fround', value);
    case 'bf16':
      throw new Error('bf16 is lowered before any target sees it');
    case 'f16':
      return call('$halfBits', value);
    case 'i8':
    case 'i16':
      return infix(infix(value, '<<', 32 - 8 * type.size), '>>', 32 - 8 * type.size);
    case 'u8':
    case 'u16':
      return infix(value, '&', 2 ** (8 * type.size) - 1);
    case 'i32':
    case 'u32':
      return infix(value, '|', 0);
    case 'i64':
      return call('BigInt.asIntN', atom('64'), value);
    case 'u64':
      return call('BigInt.asUintN', atom('64'), value);
  }
}

/** `fit` for the result of an operator that already gives an `int`. */
export function fitInt(type: ScalarType, value: Code): Code {
  return type.size === 4 ? value : fit(type, value);
}

export function unary(type: ScalarType, operator: 'negate' | 'not', value: Code): Code {
  if (operator === 'not') return type === BOOL ? prefix('!', value) : fitInt(type, prefix('~', value));
  if (type === F16) return infix(value, '^', 0x8000);
  return type.category === 'float' ? prefix('-', value) : fit(type, prefix('-', value));
}

const LOGICAL_OPERATORS: Partial<Record<BinaryOperator, string>> = { '&': '&&', '|': '||', '^': '!==' };

export function binary(type: ScalarType, operator: BinaryOperator, left: Code, right: Code): Code {
  if (type === BOOL) return infix(left, LOGICAL_OPERATORS[operator]!, right);
  // A double has over twice the digits of a float, so rounding twice gives the float's correctly rounded result.
  if (type.category === 'float') return fit(type, infix(numeric(type, left), operator, numeric(type, right)));
  switch (operator) {
    case '+':
    case '-':
      return fit(type, infix(left, operator, right));
    case '*':
      return fitInt(type, isLong(type) ? infix(left, '*', right) : call('Math.imul', left, right));
    case '/':
    case '%': {
      const divisor = isLong(type) ? infix(right, '||', atom('1n')) : numeric(type, right);
      return fit(type, infix(numeric(type, left), operator, divisor));
    }
    case '&':
    case '|':
    case '^':
      return infix(left, operator, right);
    case '<<':
    case '>>': {
      const count = type.size === 4 ? right : infix(right, '&', literal(type, 8 * type.size - 1));
      if (operator === '<<') return fitInt(type, infix(left, '<<', count));
      return type === U32 ? fit(type, infix(left, '>>>', count)) : infix(left, '>>', count);
    }
  }
}

export function compare(type: ScalarType, operator: CompareOperator, left: Code, right: Code): Code {
  const isEquality = operator === '==' || operator === '!=';
  const side = (value: Code): Code => (isEquality && type === U32 ? value : numeric(type, value));
  return infix(side(left), isEquality ? `${operator}=` : operator, side(right));
}

export function convert(to: ScalarType, from: ScalarType, value: Code): Code {
  if (from === BOOL) return conditional(value, literal(to, 1), literal(to, 0));
  if (to.category === 'float') {
    if (isLong(from)) return fit(to, call(to === F32 ? '$roundToOdd' : 'Number', value));
    return fit(to, numeric(from, value));
  }
  if (from.category === 'float') {
    return fit(to, isLong(to) ? call('$truncateToLong', numeric(from, value)) : numeric(from, value));
  }
  if (isLong(from) && !isLong(to))
    return fitInt(to, call('Number', call('BigInt.asIntN', atom('32'), value)));
  const keepsValue = to.size > from.size && (to.category === 'signed' || from.category === 'unsigned');
  const widened = isLong(to) && !isLong(from) ? call('BigInt', numeric(from, value)) : value;
  return keepsValue ? widened : fitInt(to, widened);
}

export function bitcast(to: ScalarType, from: ScalarType, value: Code): Code {
  if (from === F32) return call('$floatBits', value);
  if (to === F32) return call('$floatOfBits', value);
  if (from === F64) return bitcast(to, I64, call('$doubleBits', value));
  if (to === F64) return call('$doubleOfBits', value);
  return carrierOf(to) === carrierOf(from) ? value : fit(carrierOf(to), value);
}
