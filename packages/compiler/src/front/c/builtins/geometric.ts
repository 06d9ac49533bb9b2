import { construct, constant } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import { lanesOf, type NumericType } from '../../../ir/types.js';
import { apply, choose, elementType, spread, test } from '../check/arithmetic.js';
import { lanesOfValue, pick } from '../check/vectors.js';
import { generic, repeating, type BuiltinCall, type Builtins } from './call.js';
import { filledLike } from './common.js';
import { encodingOf, isInfinite, magnitudeBits } from './float-bits.js';
import { math } from './math.js';

function dot(call: BuiltinCall, x: Expression, y: Expression): Expression {
  const right = lanesOfValue(call.context, y);
  return lanesOfValue(call.context, x)
    .map((lane, index) => apply('*', lane, right[index]!))
    .reduce((sum, product) => apply('+', sum, product));
}

function squaredLength(call: BuiltinCall, x: Expression): Expression {
  const shared = call.share(x);
  return dot(call, shared, shared);
}

function scaled(x: Expression, factor: Expression): Expression {
  return apply('*', x, spread(x.type as NumericType, factor));
}

/** A power of two that keeps the squares of a shared vector from overflowing or vanishing, and its reciprocal. */
function safeScale(call: BuiltinCall, x: Expression): { scale: Expression; inverse: Expression } {
  const type = elementType(x);
  const { bias, normal } = encodingOf(type);
  const magnitudes = lanesOfValue(call.context, magnitudeBits(x));
  const largest = call.share(
    magnitudes.reduce((a, b) => math('max', a, b)),
    'largest',
  );
  const reach = Math.floor(bias / 2) - 3;
  const huge = call.share(test('>', largest, BigInt(bias + reach) * normal), 'huge');
  const tiny = call.share(test('<', largest, BigInt(bias - reach) * normal), 'tiny');
  const shift = Math.floor(bias * 0.75);
  const power = (exponent: number): Expression =>
    choose(huge, 2 ** -exponent, choose(tiny, 2 ** exponent, constant(type, 1)));
  return { scale: power(shift), inverse: power(-shift) };
}

function fastLength(call: BuiltinCall, x: Expression): Expression {
  return math('sqrt', squaredLength(call, x));
}

function length(call: BuiltinCall, vector: Expression): Expression {
  if (vector.type.kind === 'scalar') return math('fabs', vector);
  if (call.context.unit.settings.fastMath) return fastLength(call, vector);
  const x = call.share(vector);
  const { scale, inverse } = safeScale(call, x);
  return apply('*', fastLength(call, scaled(x, scale)), inverse);
}

/** A shared vector at length 1, or as it is when all its lanes are zero. */
function fastNormalize(call: BuiltinCall, x: Expression): Expression {
  const squared = call.share(squaredLength(call, x), 'squared');
  return choose(test('==', squared, 0), x, scaled(x, math('rsqrt', squared)));
}

function normalize(call: BuiltinCall, x: Expression): Expression {
  if (call.context.unit.settings.fastMath) return fastNormalize(call, x);
  // Infinite lanes count as ones, and the rest then as zeros.
  const infinite = call.share(isInfinite(x), 'infinite');
  const anyInfinite = lanesOfValue(call.context, infinite).reduce((a, b) => apply('|', a, b));
  const directions = choose(infinite, math('copysign', filledLike(x, 1), x), apply('*', x, 0));
  const finite = scaled(x, safeScale(call, x).scale);
  return fastNormalize(call, call.share(choose(test('!=', anyInfinite, 0), directions, finite)));
}

function cross(call: BuiltinCall, x: Expression, y: Expression): Expression {
  const lanes = lanesOf(x.type);
  if (lanes !== 3 && lanes !== 4) call.mismatch('it takes vectors of 3 or 4 lanes');
  const product = (i: number, j: number): Expression => apply('*', pick(x, [i % 3]), pick(y, [j % 3]));
  const parts = [0, 1, 2].map((lane) => apply('-', product(lane + 1, lane + 2), product(lane + 2, lane + 1)));
  return construct(lanes === 3 ? parts : [...parts, constant(elementType(x), 0)]);
}

export const geometricBuiltins = (): Builtins => ({
  dot: generic('float', 2, dot),
  cross: repeating('float', 2, cross),
  length: generic('float', 1, length),
  distance: generic('float', 2, (call, x, y) => length(call, apply('-', x, y))),
  normalize: repeating('float', 1, normalize),
  fast_length: generic('float', 1, fastLength),
  fast_distance: generic('float', 2, (call, x, y) => fastLength(call, apply('-', x, y))),
  fast_normalize: repeating('float', 1, fastNormalize),
});
