/** `as_type` and `convert_type`, with saturation and rounding modes. */
import * as build from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import { holdsExactly } from '../../../ir/formats.js';
import {
  elementOf,
  F16,
  F32,
  formatOf,
  lanesOf,
  maskOf,
  sizeOf,
  type NumericType,
  type ScalarType,
} from '../../../ir/types.js';
import {
  apply,
  bitsOf,
  cast,
  choose,
  elementType,
  not,
  reinterpret,
  test,
  topBit,
} from '../check/arithmetic.js';
import { isFloat } from '../check/types.js';
import { NUMERIC_TYPES } from '../type-names.js';
import { builtin, type Builtin, type BuiltinCall } from './call.js';
import { filledLike } from './common.js';
import { encodingOf, isInfinite, isNotANumber } from './float-bits.js';
import { rangeOf } from './integer.js';
import { math } from './math.js';

export type Rounding = 'rte' | 'rtz' | 'rtp' | 'rtn';

const TO_WHOLE = { rte: 'rint', rtp: 'ceil', rtn: 'floor' } as const;

function saturateInteger(x: Expression, to: ScalarType): Expression {
  const [source, target] = [rangeOf(elementType(x)), rangeOf(to)];
  const raised = source.min < target.min ? math('max', x, filledLike(x, target.min)) : x;
  return cast(to, source.max > target.max ? math('min', raised, filledLike(x, target.max)) : raised);
}

/** Whether a float is at or past `bound`, a power of two or its negative that its type may be too narrow for. */
function reaches(x: Expression, bound: bigint): Expression {
  const { bias } = encodingOf(elementType(x));
  if (Math.abs(Number(bound)) <= 2 ** bias) return test(bound > 0n ? '>=' : '<=', x, Number(bound));
  return apply('&', isInfinite(x), test(bound > 0n ? '>' : '<', x, 0));
}

/** `x` is shared. */
function saturateFloat(x: Expression, to: ScalarType): Expression {
  const { min, max } = rangeOf(to);
  return choose(
    isNotANumber(x),
    0,
    choose(reaches(x, max + 1n), max, choose(reaches(x, min), min, cast(to, x))),
  );
}

/** Rounds to nearest, then steps to the neighbouring float where that went the wrong way. */
function roundDirected(call: BuiltinCall, value: Expression, to: ScalarType, rounding: Rounding): Expression {
  // A half can be converted on any device, but not compared.
  const x = call.share(elementType(value) === F16 ? cast(F32, value) : value);
  const from = elementType(x);
  const nearest = call.share(cast(to, x), 'nearest');
  const back = call.share(isFloat(from) ? cast(from, nearest) : saturateFloat(nearest, from));
  const toMask = (condition: Expression): Expression => build.convert(maskOf(nearest.type), condition);
  let above = toMask(test('>', back, x));
  let below = toMask(test('<', back, x));
  if (!isFloat(from)) {
    // Converting back hides that rounding left the range of the integer type.
    above = apply('|', above, reaches(nearest, rangeOf(from).max + 1n));
    below = apply('|', below, apply('&', isInfinite(nearest), topBit(nearest)));
  }
  const negative = call.share(topBit(nearest), 'negative');
  const bits = bitsOf(nearest, true);
  const towardZero = apply('-', bits, 1);
  const away = apply('+', bits, 1);
  const stepped =
    rounding === 'rtz'
      ? choose(apply('|', apply('&', negative, below), apply('&', not(negative), above)), towardZero, bits)
      : rounding === 'rtp'
        ? choose(below, choose(negative, towardZero, away), bits)
        : choose(above, choose(negative, away, towardZero), bits);
  return reinterpret(nearest.type, stepped);
}

function convert(
  call: BuiltinCall,
  type: NumericType,
  saturates: boolean,
  rounding: Rounding | undefined,
): Expression {
  const x = call.argument(0);
  if (lanesOf(x.type) !== lanesOf(type)) call.mismatch('a conversion keeps the number of lanes');
  const [from, to] = [elementType(x), elementOf(type)];
  if (isFloat(to)) {
    if (saturates) call.mismatch('only a conversion to an integer can saturate');
    const exact = holdsExactly(formatOf(to), formatOf(from));
    return exact || !rounding || rounding === 'rte' ? cast(to, x) : roundDirected(call, x, to, rounding);
  }
  if (!isFloat(from)) return saturates ? saturateInteger(x, to) : cast(to, x);
  const whole = rounding && rounding !== 'rtz' ? math(TO_WHOLE[rounding], x) : x;
  return saturates ? saturateFloat(call.share(whole), to) : cast(to, whole);
}

export function conversionBuiltin(name: string): Builtin | undefined {
  const [, verb, target = '', saturates, rounding] =
    /^(as|convert)_([a-z\d]+)(_sat)?(?:_(rt[ezpn]))?$/.exec(name) ?? [];
  const type = NUMERIC_TYPES.get(target);
  if (!type) return undefined;
  if (verb === 'convert')
    return builtin(1, (call) => convert(call, type, Boolean(saturates), rounding as Rounding | undefined));
  if (saturates || rounding) return undefined;
  return builtin(1, (call) => {
    const [from, to] = [sizeOf(call.typeOf(0)), sizeOf(type)];
    return from === to
      ? reinterpret(type, call.argument(0))
      : call.mismatch(`it takes ${to} bytes, not ${from}`);
  });
}
