/** Builds IR on numbers, lane by lane, folding scalar constants on the way. A plain number fills every lane. */
import * as build from '../../../ir/build.js';
import type { BinaryOperator, CompareOperator, Expression } from '../../../ir/expressions.js';
import { BOOL, elementOf, integerOf, isInteger, maskOf, withElement } from '../../../ir/types.js';
import type { NumericType, ScalarType, ValueType } from '../../../ir/types.js';
import { fold } from './constants.js';

type Term = Expression | number | bigint;

function like(model: Expression, term: Term): Expression {
  return typeof term === 'object' ? term : build.filled(model.type as NumericType, term);
}

export function elementType(value: Expression): ScalarType {
  return elementOf(value.type as NumericType);
}

export function apply(operator: BinaryOperator, left: Term, right: Term): Expression {
  const model = typeof left === 'object' ? left : (right as Expression);
  return fold(build.binary(operator, like(model, left), like(model, right)));
}

export function test(operator: CompareOperator, left: Expression, right: Term): Expression {
  return fold(build.compare(operator, left, like(left, right)));
}

export function negate(operand: Expression): Expression {
  return fold(build.unary('negate', operand));
}

export function not(operand: Expression): Expression {
  return operand.kind === 'unary' && operand.operator === 'not'
    ? operand.operand
    : fold(build.unary('not', operand));
}

/** `condition` is a `bool`, or a mask of any width. One of the choices must be an expression. */
export function choose(condition: Expression, whenTrue: Term, whenFalse: Term): Expression {
  const model = typeof whenTrue === 'object' ? whenTrue : (whenFalse as Expression);
  const mask = condition.type === BOOL ? condition : build.convert(maskOf(model.type), condition);
  return fold(build.select(mask, like(model, whenTrue), like(model, whenFalse)));
}

/** The `bool` that a 0 or 1 was made from. */
export function underlyingBool(value: Expression): Expression | undefined {
  return value.kind === 'convert' && value.operand.type === BOOL ? value.operand : undefined;
}

/** C's conversion of each lane. */
export function cast(element: ScalarType, value: Expression): Expression {
  const from = elementType(value);
  if (from === element) return value;
  if (value.kind === 'splat') return build.splat(cast(element, value.operand), value.type.length);
  if (value.kind === 'convert' && value.operand.type.kind !== 'pointer') {
    const origin = elementType(value.operand);
    const narrowsAgain = [origin, from, element].every(isInteger) && element.size <= from.size;
    if (origin === BOOL || narrowsAgain) return cast(element, value.operand);
  }
  return element === BOOL
    ? test('!=', value, 0)
    : fold(build.convert(withElement(value.type, element), value));
}

export function reinterpret(type: ValueType, value: Expression): Expression {
  // A three-lane vector in the middle would lose the fourth lane, which is unspecified in any case.
  return fold(build.bitcast(type, value.kind === 'bitcast' ? value.operand : value));
}

/** Each lane's bits as an integer of the same width. */
export function bitsOf(value: Expression, signed = false): Expression {
  const from = elementType(value);
  const element = integerOf(from.size, signed);
  return from.category === 'float'
    ? reinterpret(withElement(value.type, element), value)
    : cast(element, value);
}

function isMask(value: Expression): boolean {
  if (value.kind === 'unary') return value.operator === 'not' && isMask(value.operand);
  if (value.kind === 'binary')
    return '&|^'.includes(value.operator) && isMask(value.left) && isMask(value.right);
  return value.kind === 'compare';
}

/** Whether the top bit of each lane is set, which is how OpenCL reads a vector as a condition. */
export function topBit(value: Expression): Expression {
  return value.type.kind === 'vector' && isMask(value) ? value : test('<', bitsOf(value, true), 0);
}

/** A scalar in every lane of `type`, or a vector as it is. */
export function spread(type: NumericType, value: Expression): Expression {
  return type.kind === 'vector' && value.type.kind === 'scalar' ? build.splat(value, type.length) : value;
}
