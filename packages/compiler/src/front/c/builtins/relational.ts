/** The relational functions. As with the operators, true is 1 for a scalar and -1 in a lane. */
import type { CompareOperator, Expression } from '../../../ir/expressions.js';
import { elementOf, I32, lanesOf, type NumericType } from '../../../ir/types.js';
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
import { truthOf } from '../check/conversions.js';
import { truthValue } from '../check/operators.js';
import { isFloat } from '../check/types.js';
import { lanesOfValue } from '../check/vectors.js';
import { builtin, generic, repeating, type Builtin, type BuiltinCall, type Builtins } from './call.js';
import { encodingOf, isFinite, isInfinite, isNotANumber, magnitudeBits } from './float-bits.js';

function predicate(
  arity: number,
  holds: (x: Expression, y: Expression) => Expression,
  define = generic,
): Builtin {
  return define('float', arity, ({ span }, x, y) => truthValue(holds(x, y), span).expression);
}

function comparison(operator: CompareOperator): Builtin {
  return predicate(2, (x, y) => test(operator, x, y));
}

function isUnordered(x: Expression, y: Expression): Expression {
  return apply('|', isNotANumber(x), isNotANumber(y));
}

function isNormal(x: Expression): Expression {
  const { normal, infinity } = encodingOf(elementType(x));
  return test('<', apply('-', magnitudeBits(x), normal), infinity - normal);
}

function acrossLanes(operator: '&' | '|'): Builtin {
  return generic('integer', 1, ({ context }, x) =>
    cast(I32, topBit(lanesOfValue(context, x).reduce((a, b) => apply(operator, a, b)))),
  );
}

function select(call: BuiltinCall): Expression {
  const [whenFalse, whenTrue] = call.unified('any', 2) as [Expression, Expression];
  const condition = call.typeOf(2);
  if (isFloat(condition) || (condition.kind === 'vector' && condition.length !== lanesOf(whenTrue.type))) {
    call.mismatch('the condition must be an integer with the lanes of the choices');
  }
  return choose(
    condition.kind === 'vector' ? topBit(call.argument(2)) : truthOf(call.operands[2]!),
    whenTrue,
    whenFalse,
  );
}

function bitselect(call: BuiltinCall, x: Expression, y: Expression, mask: Expression): Expression {
  const type = x.type as NumericType;
  const base = call.share(bitsOf(x));
  const bits = apply('^', base, apply('&', apply('^', base, bitsOf(y)), bitsOf(mask)));
  return isFloat(type) ? reinterpret(type, bits) : cast(elementOf(type), bits);
}

export const relationalBuiltins = (): Builtins => ({
  isequal: comparison('=='),
  isnotequal: comparison('!='),
  isgreater: comparison('>'),
  isgreaterequal: comparison('>='),
  isless: comparison('<'),
  islessequal: comparison('<='),
  islessgreater: predicate(2, (x, y) => apply('|', test('<', x, y), test('>', x, y)), repeating),
  isfinite: predicate(1, isFinite),
  isinf: predicate(1, isInfinite),
  isnan: predicate(1, isNotANumber),
  isnormal: predicate(1, isNormal),
  isordered: predicate(2, (x, y) => not(isUnordered(x, y))),
  isunordered: predicate(2, isUnordered),
  signbit: predicate(1, topBit),
  any: acrossLanes('|'),
  all: acrossLanes('&'),
  select: builtin(3, select),
  bitselect: generic('any', 3, bitselect),
});
