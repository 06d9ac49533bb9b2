/** The math functions that give a second result through their last argument. */
import { filled, intrinsic } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import { BF16, F32, I32, typeName, withElement } from '../../../ir/types.js';
import { apply, bitsOf, cast, choose, elementType, negate, test, topBit } from '../check/arithmetic.js';
import { write } from '../check/places.js';
import { builtin, type Builtin, type BuiltinCall, type Builtins } from './call.js';
import { filledLike } from './common.js';
import { encodingOf, isFinite, isInfinite, isNotANumber, magnitudeBits } from './float-bits.js';
import { math } from './math.js';

/** Takes shared arguments, and gives the value to return and the value to store. */
type Formula = (call: BuiltinCall, x: Expression, y: Expression) => readonly [Expression, Expression];

function withSecondResult(inputs: number, formula: Formula): Builtin {
  return builtin(inputs + 1, (call) => {
    const place = call.pointee(inputs, 'write');
    const [x, y] = call.unified('float', inputs).map((operand) => call.share(operand));
    const [returned, stored] = formula(call, x!, y!);
    if (place.type !== stored.type) call.mismatch(`the last argument must point to ${typeName(stored.type)}`);
    write(call.context, place, stored);
    return returned;
  });
}

function integersLike(x: Expression, value: number): Expression {
  return filled(withElement(x.type, I32), value);
}

const fract: Formula = (call, x) => {
  const whole = call.share(math('floor', x), 'whole');
  const belowOne = filledLike(x, 1 - 2 ** -(encodingOf(elementType(x)).fractionBits + 1));
  const fraction = choose(
    isInfinite(x),
    math('copysign', filledLike(x, 0), x),
    math('fmin', apply('-', x, whole), belowOne),
  );
  return [choose(apply('|', isNotANumber(x), test('==', x, 0)), x, fraction), whole];
};

const modf: Formula = (call, x) => {
  const whole = call.share(math('trunc', x), 'whole');
  return [math('copysign', choose(isInfinite(x), 0, apply('-', x, whole)), x), whole];
};

const frexp: Formula = (call, x) => {
  const scales = call.share(apply('&', isFinite(x), test('!=', magnitudeBits(x), 0)), 'scales');
  const logarithm = intrinsic('ilogb', [x], withElement(x.type, I32));
  const exponent = call.share(apply('+', choose(scales, logarithm, -1), 1), 'exponent');
  return [math('ldexp', x, negate(exponent)), exponent];
};

/** Gamma changes sign at each pole, and has none there. */
const lgammaWithSign: Formula = (call, x) => {
  const whole = call.share(math('floor', x), 'whole');
  const even = test('==', apply('*', math('floor', apply('*', whole, 0.5)), 2), whole);
  const sign = choose(test('==', whole, x), 0, choose(even, 1, integersLike(x, -1)));
  return [math('lgamma', x), choose(test('<=', x, 0), sign, 1)];
};

/** The quotient's low seven bits survive taking `x` modulo 128 `y`, after which it is small enough to be exact. */
const remquo: Formula = (call, x, y) => {
  const remainder = call.share(math('remainder', x, y), 'remainder');
  // A bf16 has too few bits to tell such a quotient from its neighbours.
  const wide = (value: Expression): Expression => (elementType(value) === BF16 ? cast(F32, value) : value);
  const divisor = call.share(math('fabs', wide(y)), 'divisor');
  const reduced = math('fmod', math('fabs', wide(x)), apply('*', divisor, 128));
  const excess = wide(choose(topBit(x), negate(remainder), remainder));
  const count = math('rint', apply('-', apply('/', reduced, divisor), apply('/', excess, divisor)));
  const low = call.share(apply('&', cast(I32, choose(isNotANumber(remainder), 0, count)), 127), 'quotient');
  return [remainder, choose(topBit(apply('^', bitsOf(x), bitsOf(y))), negate(low), low)];
};

export const mathPointerBuiltins = (): Builtins => ({
  sincos: withSecondResult(1, (_, x) => [math('sin', x), math('cos', x)]),
  fract: withSecondResult(1, fract),
  modf: withSecondResult(1, modf),
  frexp: withSecondResult(1, frexp),
  lgamma_r: withSecondResult(1, lgammaWithSign),
  remquo: withSecondResult(2, remquo),
});
