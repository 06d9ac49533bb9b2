/** The integer functions. None lets a signed value overflow, and none needs a type wider than its arguments'. */
import type { Expression } from '../../../ir/expressions.js';
import { INTEGER_INTRINSICS } from '../../../ir/intrinsics.js';
import { intrinsic } from '../../../ir/build.js';
import { elementOf, integerOf, lanesOf, type ScalarType } from '../../../ir/types.js';
import { apply, bitsOf, cast, choose, elementType, not, test } from '../check/arithmetic.js';
import { promoted } from '../check/conversions.js';
import { isFloat } from '../check/types.js';
import { builtin, family, generic, repeating, type BuiltinCall, type Builtins } from './call.js';
import { filledLike } from './common.js';
import { math } from './math.js';

export function rangeOf({ size, category }: ScalarType): { readonly min: bigint; readonly max: bigint } {
  const count = 1n << BigInt(size * 8);
  return category === 'signed' ? { min: -count / 2n, max: count / 2n - 1n } : { min: 0n, max: count - 1n };
}

function isSigned(x: Expression): boolean {
  return elementType(x).category === 'signed';
}

function widthOf(x: Expression): number {
  return elementType(x).size * 8;
}

function wrapping(operator: '+' | '-' | '*', x: Expression, y: Expression): Expression {
  return cast(elementType(x), apply(operator, bitsOf(x), bitsOf(y)));
}

/** For a built-in that has no narrow overloads, so that C promotes its scalar arguments. */
function widened(x: Expression): Expression {
  return x.type.kind === 'scalar' ? cast(promoted(x.type), x) : x;
}

/** The end of a signed range that has the sign of `x`. */
function limitToward(x: Expression): Expression {
  return apply('^', apply('>>', x, widthOf(x) - 1), rangeOf(elementType(x)).max);
}

function saturating(call: BuiltinCall, operator: '+' | '-', x: Expression, y: Expression): Expression {
  if (!isSigned(x))
    return operator === '+' ? apply('+', x, math('min', y, not(x))) : apply('-', x, math('min', x, y));
  const result = call.share(wrapping(operator, x, y));
  const signsDiffer = apply('^', x, y);
  const overflow = apply('&', apply('^', x, result), operator === '+' ? not(signsDiffer) : signsDiffer);
  return choose(test('<', overflow, 0), limitToward(x), result);
}

/** Forms the exact result in two words, and saturates unless the high word only extends the low one. */
function saturatingMultiplyAdd(call: BuiltinCall, x: Expression, y: Expression, z: Expression): Expression {
  const type = elementType(x);
  const top = widthOf(x) - 1;
  const low = call.share(apply('+', apply('*', bitsOf(x), bitsOf(y)), bitsOf(z)), 'low');
  const carry = choose(test('<', low, bitsOf(z)), 1, filledLike(x, 0));
  const carried = apply('+', math('mul_hi', x, y), carry);
  if (!isSigned(x)) return choose(test('==', carried, 0), low, rangeOf(type).max);
  const high = call.share(apply('+', carried, apply('>>', z, top)), 'high');
  return choose(test('==', high, apply('>>', cast(type, low), top)), cast(type, low), limitToward(high));
}

function upsample(call: BuiltinCall): Expression {
  const [high, low] = [call.typeOf(0), call.typeOf(1)];
  const { size, category } = elementOf(high);
  if (isFloat(high) || isFloat(low) || size === 8 || lanesOf(high) !== lanesOf(low)) {
    call.mismatch('it takes integers of up to 32 bits with the same number of lanes');
  }
  const wide = integerOf(size * 2, false);
  const lowBits = cast(wide, cast(integerOf(size, false), call.argument(1)));
  return cast(
    integerOf(size * 2, category === 'signed'),
    apply('|', apply('<<', cast(wide, call.argument(0)), size * 8), lowBits),
  );
}

export const integerBuiltins = (): Builtins => ({
  ...family(INTEGER_INTRINSICS, (name) =>
    builtin(name === 'mul_hi' ? 2 : 1, (call) => intrinsic(name, call.unified('integer'))),
  ),
  abs: builtin(1, (call) => {
    if (isFloat(call.typeOf(0))) call.mismatch('it takes integers; use fabs');
    if (!isSigned(call.argument(0))) return call.argument(0);
    const x = call.share(call.argument(0));
    // NVIDIA's assembler knows the usual form, and converts its result for the least `int` to a negative float.
    return math('min', bitsOf(x), apply('-', 0, bitsOf(x)));
  }),
  abs_diff: repeating('integer', 2, (_, x, y) =>
    apply('-', bitsOf(math('max', x, y)), bitsOf(math('min', x, y))),
  ),
  add_sat: repeating('integer', 2, (call, x, y) => saturating(call, '+', x, y)),
  sub_sat: repeating('integer', 2, (call, x, y) => saturating(call, '-', x, y)),
  mad_sat: repeating('integer', 3, saturatingMultiplyAdd),
  hadd: repeating('integer', 2, (_, x, y) => apply('+', apply('&', x, y), apply('>>', apply('^', x, y), 1))),
  rhadd: repeating('integer', 2, (_, x, y) => apply('-', apply('|', x, y), apply('>>', apply('^', x, y), 1))),
  mad_hi: generic('integer', 3, (_, x, y, z) => wrapping('+', math('mul_hi', x, y), z)),
  mul24: generic('integer', 2, (_, x, y) => wrapping('*', widened(x), widened(y))),
  mad24: generic('integer', 3, (_, x, y, z) =>
    wrapping('+', wrapping('*', widened(x), widened(y)), widened(z)),
  ),
  // Shift counts are taken modulo the width, so the negated count is the width less the count.
  rotate: repeating('integer', 2, (_, x, count) =>
    cast(
      elementType(x),
      apply('|', apply('<<', bitsOf(x), bitsOf(count)), apply('>>', bitsOf(x), apply('-', 0, bitsOf(count)))),
    ),
  ),
  upsample: builtin(2, upsample),
});
