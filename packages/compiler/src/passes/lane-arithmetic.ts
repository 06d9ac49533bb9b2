/** Short forms for the passes that take floats apart. Each works on a scalar or on every lane of a vector. */
import { binary, bitcast, compare, convert, filled, intrinsic, select } from '../ir/build.js';
import type { BinaryOperator, Expression } from '../ir/expressions.js';
import type { Emitter } from '../ir/traverse.js';
import { F32, F64, maskOf, U32, withElement, type NumericType, type ScalarType } from '../ir/types.js';

export function like(value: Expression, number: number): Expression {
  return filled(value.type as NumericType, number);
}

export function apply(operator: BinaryOperator, value: Expression, number: number): Expression {
  return binary(operator, value, like(value, number));
}

export function as(element: ScalarType, value: Expression): Expression {
  return bitcast(withElement(value.type, element), value);
}

export function to(element: ScalarType, value: Expression): Expression {
  return convert(withElement(value.type, element), value);
}

/** Rounds to odd, after which rounding to a shorter float gives what rounding once would have. */
export function doubleToFloat(value: Expression, before: Emitter): Expression {
  const double = before.share(value, 'double');
  const nearest = before.share(to(F32, double), 'nearest');
  const test = (operator: '>' | '<'): Expression =>
    convert(
      maskOf(nearest.type),
      compare(operator, intrinsic('fabs', [to(F64, nearest)]), intrinsic('fabs', [double])),
    );
  const bits = as(U32, nearest);
  const odd = (neighbour: Expression): Expression => apply('|', neighbour, 1);
  return as(F32, select(test('>'), odd(apply('-', bits, 1)), select(test('<'), odd(bits), bits)));
}
