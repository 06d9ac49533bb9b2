/** C's implicit conversions and casts, with OpenCL's rules for vectors and address spaces. None emits a statement. */
import { compare, convert } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import { holdsExactly } from '../../../ir/formats.js';
import type { Span } from '../../../ir/span.js';
import {
  BOOL,
  elementOf,
  F32,
  formatOf,
  I32,
  type NumericType,
  type PointerType,
  type ScalarType,
} from '../../../ir/types.js';
import { fail } from '../errors.js';
import { cast, negate, reinterpret, spread } from './arithmetic.js';
import type { Context } from './context.js';
import { fold } from './constants.js';
import type { Value } from './operands.js';
import { isFloat, isIntegerScalar, sameCType, spell, type CPointer, type CValueType } from './types.js';

export function promoted(type: ScalarType): ScalarType {
  return type.category !== 'float' && type.size < 4 ? I32 : type;
}

/** The usual arithmetic conversions. A scalar joins a vector, unless that would drop its fraction. */
export function commonType(a: NumericType, b: NumericType): NumericType | undefined {
  if (a.kind === 'vector') return (b.kind === 'vector' ? a === b : isFloat(a) || !isFloat(b)) ? a : undefined;
  if (b.kind === 'vector') return commonType(b, a);
  if (isFloat(a) !== isFloat(b)) return isFloat(a) ? a : b;
  if (isFloat(a))
    return [a, b, F32].find((type) => [a, b].every((each) => holdsExactly(formatOf(type), formatOf(each))));
  const [left, right] = [promoted(a), promoted(b)];
  if (left.size !== right.size) return left.size > right.size ? left : right;
  return left.category === 'unsigned' ? left : right;
}

export function nullPointer(type: PointerType): Expression {
  return { kind: 'constant', type, value: 0 };
}

/** `0` or `(void *)0`, which suit a pointer into any address space. */
export function isNull({ type, expression }: Value): boolean {
  const suits = type.kind === 'pointer' ? type.target.type.kind === 'void' : isIntegerScalar(type);
  return suits && expression.kind === 'constant' && !expression.value;
}

/** Whether a scalar or a pointer is not zero. */
export function truthOf({ type, expression, span }: Value): Expression {
  if (type.kind === 'vector') fail(`a '${spell(type)}' cannot be a condition; use any() or all()`, span);
  return type.kind === 'pointer'
    ? fold(compare('!=', expression, nullPointer(type.ir)))
    : cast(BOOL, expression);
}

/** Converts the lanes of a number, and spreads a scalar over a vector. */
export function toNumeric(type: NumericType, value: Expression): Expression {
  return spread(type, cast(elementOf(type), value));
}

function cannotConvert(value: Value, type: CValueType, advice: string, span: Span): never {
  fail(`cannot convert '${spell(value.type)}' to '${spell(type)}'${advice && `; ${advice}`}`, span);
}

function toPointer(type: CPointer, value: Value, span: Span): Expression {
  if (isNull(value)) return nullPointer(type.ir);
  if (value.type.kind !== 'pointer') cannotConvert(value, type, '', span);
  if (value.type.ir.space !== type.ir.space) {
    cannotConvert(
      value,
      type,
      `a pointer cannot move from ${value.type.ir.space} to ${type.ir.space} memory`,
      span,
    );
  }
  return value.expression.kind === 'constant' ? nullPointer(type.ir) : reinterpret(type.ir, value.expression);
}

/** Converts as assignment does. */
export function coerce(context: Context, type: CValueType, value: Value): Expression {
  const { type: from, span } = value;
  if (from === type) return value.expression;
  if (type.kind === 'pointer') {
    const pointer = toPointer(type, value, span);
    if (from.kind !== 'pointer' || isNull(value)) return pointer;
    const [source, target] = [from.target, type.target];
    const warn = (problem: string): void =>
      context.unit.warn(`converting '${spell(from)}' to '${spell(type)}' ${problem}`, span);
    const generic = source.type.kind === 'void' || target.type.kind === 'void';
    if (!generic && !sameCType(source.type, target.type)) warn('changes the type pointed at');
    else if (source.const && !target.const && type.ir.space !== 'constant') warn("discards 'const'");
    return pointer;
  }
  if (from.kind === 'pointer') return type === BOOL ? truthOf(value) : cannotConvert(value, type, '', span);
  if (from.kind === 'scalar') return toNumeric(type, value.expression);
  const sameLength = type.kind === 'vector' && type.length === from.length;
  return cannotConvert(
    value,
    type,
    sameLength ? `use convert_${spell(type)}() or as_${spell(type)}()` : '',
    span,
  );
}

/** Converts as a cast does. */
export function explicitCast(context: Context, type: CValueType, value: Value, span: Span): Expression {
  const { type: from, expression } = value;
  const { sizeType } = context.unit;
  if (type.kind === 'pointer') {
    const fromAddress = isIntegerScalar(from) && !isNull(value);
    return fromAddress ? convert(type.ir, cast(sizeType, expression)) : toPointer(type, value, span);
  }
  if (from.kind === 'pointer' && isIntegerScalar(type) && type !== BOOL) {
    return cast(type, fold(convert(sizeType, expression)));
  }
  // True sets every bit of an integer vector.
  if (from === BOOL && type.kind === 'vector' && !isFloat(type))
    return toNumeric(type, negate(cast(I32, expression)));
  return coerce(context, type, { ...value, span });
}
