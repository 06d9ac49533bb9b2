/** The operators that evaluate all their operands: their typing rules, and the IR for each. */
import { convert } from '../../../ir/build.js';
import type { BinaryOperator, CompareOperator, Expression } from '../../../ir/expressions.js';
import type { Span } from '../../../ir/span.js';
import { BOOL, I32, lanesOf } from '../../../ir/types.js';
import { fail } from '../errors.js';
import { apply, cast, negate, not, test, underlyingBool } from './arithmetic.js';
import type { Context } from './context.js';
import { coerce, commonType, isNull, promoted, toNumeric, truthOf } from './conversions.js';
import { numeric, typed, type Value } from './operands.js';
import { advance } from './places.js';
import {
  completeSize,
  isArithmetic,
  isFloat,
  isIntegerScalar,
  pointerType,
  sameCType,
  spell,
} from './types.js';
import type { CPointer, CValueType } from './types.js';

const COMPARISONS: ReadonlySet<string> = new Set(['==', '!=', '<', '<=', '>', '>=']);

function isComparison(operator: string): operator is CompareOperator {
  return COMPARISONS.has(operator);
}

/** What C makes of a comparison: an `int` for a `bool`, which `truthOf` sees through, and a mask as it is. */
export function truthValue(condition: Expression, span: Span): Value {
  return numeric(condition.type === BOOL ? cast(I32, condition) : condition, span);
}

export function invalidOperands(operator: string, left: Value, right: Value, span: Span): never {
  fail(`invalid operands to '${operator}': '${spell(left.type)}' and '${spell(right.type)}'`, span);
}

/** The type that both sides of a comparison, or both choices of `?:`, are converted to. */
export function meetingType(context: Context, left: Value, right: Value): CValueType | undefined {
  const [a, b] = [left.type, right.type];
  if (isArithmetic(a) && isArithmetic(b)) return commonType(a, b);
  if (a.kind === 'pointer' && isNull(right)) return a;
  if (b.kind === 'pointer' && isNull(left)) return b;
  if (a.kind !== 'pointer' || b.kind !== 'pointer' || a.ir.space !== b.ir.space) return undefined;
  const { target } = b.target.type.kind === 'void' ? b : a;
  const qualifiers = {
    const: a.target.const || b.target.const,
    volatile: a.target.volatile || b.target.volatile,
  };
  return pointerType({ ...target, ...qualifiers }, context.unit.addressBytes, left.span);
}

/** As in GNU C, a `void *` steps by bytes. */
function strideOf({ target }: CPointer, span: Span): number {
  return target.type.kind === 'void' ? 1 : completeSize(target.type, span);
}

function pointerArithmetic(
  context: Context,
  operator: BinaryOperator,
  left: Value,
  right: Value,
  span: Span,
): Value {
  const [pointer, other] = left.type.kind !== 'pointer' && operator === '+' ? [right, left] : [left, right];
  const { type } = pointer;
  const { differenceType } = context.unit;
  if (type.kind === 'pointer' && (operator === '+' || operator === '-')) {
    const stride = strideOf(type, span);
    if (isIntegerScalar(other.type)) {
      if (operator === '+') return typed(type, advance(pointer.expression, other.expression), span);
      const signed = promoted(other.type).category === 'signed' ? promoted(other.type) : differenceType;
      return typed(type, advance(pointer.expression, negate(cast(signed, other.expression))), span);
    }
    if (operator === '-' && sameCType(type, other.type)) {
      const bytes = apply(
        '-',
        convert(differenceType, left.expression),
        convert(differenceType, right.expression),
      );
      return numeric(stride === 1 ? bytes : apply('/', bytes, stride), span);
    }
  }
  return invalidOperands(operator, left, right, span);
}

export function binaryOperation(
  context: Context,
  operator: BinaryOperator | CompareOperator,
  left: Value,
  right: Value,
  span: Span,
): Value {
  if (isComparison(operator)) {
    const type = meetingType(context, left, right) ?? invalidOperands(operator, left, right, span);
    const [a, b] = [coerce(context, type, left), coerce(context, type, right)];
    const tested = (operator === '==' || operator === '!=') && isNull(right) && underlyingBool(a);
    return truthValue(tested ? (operator === '==' ? not(tested) : tested) : test(operator, a, b), span);
  }
  const [a, b] = [left.type, right.type];
  if (a.kind === 'pointer' || b.kind === 'pointer')
    return pointerArithmetic(context, operator, left, right, span);
  if (!'+-*/'.includes(operator) && (isFloat(a) || isFloat(b))) invalidOperands(operator, left, right, span);

  // The count of a shift has no say in the type of the result.
  const shifts = (operator === '<<' || operator === '>>') && (b.kind === 'scalar' || lanesOf(a) === b.length);
  const type = commonType(a, shifts ? a : b) ?? invalidOperands(operator, left, right, span);
  const [x, y] = [toNumeric(type, left.expression), toNumeric(type, right.expression)];
  const [p, q] = [underlyingBool(x), underlyingBool(y)];
  if (p && q && '&|^'.includes(operator)) return numeric(toNumeric(type, apply(operator, p, q)), span);
  return numeric(apply(operator, x, y), span);
}

export function unaryOperation(operator: '+' | '-' | '!' | '~', operand: Value, span: Span): Value {
  const { type, expression } = operand;
  if (operator === '!') {
    return truthValue(type.kind === 'vector' ? test('==', expression, 0) : not(truthOf(operand)), span);
  }
  if (type.kind === 'pointer' || (operator === '~' && isFloat(type))) {
    fail(`invalid operand to '${operator}': '${spell(type)}'`, span);
  }
  const value = type.kind === 'scalar' ? cast(promoted(type), expression) : expression;
  return numeric(operator === '+' ? value : operator === '-' ? negate(value) : not(value), span);
}
