/** `&&`, `||` and `?:`. They stay expressions when it is harmless to evaluate the operand that C would skip. */
import { branch, declare, read } from '../../../ir/build.js';
import type { Span } from '../../../ir/span.js';
import type { Statement } from '../../../ir/statements.js';
import { BOOL, integerOf, vectorOf, type VectorType } from '../../../ir/types.js';
import { fail } from '../errors.js';
import type * as Syntax from '../syntax/tree.js';
import { transfer } from './aggregates.js';
import { apply, choose, not, test, topBit } from './arithmetic.js';
import type { Context } from './context.js';
import { coerce, commonType, truthOf } from './conversions.js';
import { lowerEffects, lowerOperand, lowerValue, lowerValues } from './expressions.js';
import { nothing, numeric, typed, type Operand, type Value } from './operands.js';
import { invalidOperands, meetingType, truthValue } from './operators.js';
import { reserve, valueOf } from './places.js';
import { isArithmetic, isFloat, spell, valueType } from './types.js';

export function lowerLogical(context: Context, left: Value, { operator, operand, span }: Syntax.Link): Value {
  const bitwise = operator === '&&' ? '&' : '|';
  const statements: Statement[] = [];
  const right = context.into(statements, () => lowerValue(context, operand));
  if (left.type.kind === 'vector' || right.type.kind === 'vector') {
    context.emitAll(statements);
    const type = meetingType(context, left, right) ?? invalidOperands(operator, left, right, span);
    const [a, b] = [left, right].map((side) => test('!=', coerce(context, type, side), 0));
    return numeric(apply(bitwise, a!, b!), span);
  }
  const [first, second] = [truthOf(left), truthOf(right)];
  if (first.kind === 'constant') {
    if (Boolean(first.value) === (operator === '||')) return truthValue(first, span);
    context.emitAll(statements);
    return truthValue(second, span);
  }
  if (statements.length === 0 && !context.loads(second))
    return truthValue(apply(bitwise, first, second), span);
  const result = context.isTemporary(first) ? first : context.snapshot(first, 'condition');
  context.into(statements, () => context.assign(result.variable, second));
  context.emit(branch(operator === '&&' ? result : not(result), statements, [], span));
  return truthValue(result, span);
}

/** With a vector for a condition, both choices are evaluated and each lane chooses for itself. */
function chooseLanes(context: Context, condition: Value, node: Syntax.ExpressionOf<'conditional'>): Value {
  const { element, length } = condition.type as VectorType;
  const [a, b] = lowerValues(context, [node.whenTrue, node.whenFalse]) as [Value, Value];
  const common =
    isArithmetic(a.type) && isArithmetic(b.type) && (a.type === b.type ? a.type : commonType(a.type, b.type));
  if (!common) invalidOperands('?:', a, b, node.span);
  const type =
    common.kind === 'vector'
      ? common
      : vectorOf(common === BOOL ? integerOf(element.size, true) : common, length);
  if (isFloat(element) || type.length !== length) {
    fail(
      `a '${spell(condition.type)}' cannot choose between values of type '${spell(type)}'`,
      condition.span,
    );
  }
  return numeric(
    choose(topBit(condition.expression), coerce(context, type, a), coerce(context, type, b)),
    node.span,
  );
}

interface Choice {
  readonly statements: Statement[];
  readonly operand: Operand;
}

function lowerChoice(context: Context, node: Syntax.Expression, used: boolean): Choice {
  const statements: Statement[] = [];
  const operand = context.into(statements, () => {
    if (!used) return lowerEffects(context, node);
    const operand = lowerOperand(context, node);
    return operand.type.kind === 'struct' || operand.type.kind === 'void'
      ? operand
      : valueOf(context, operand);
  });
  return { statements, operand };
}

function mismatch([a, b]: readonly Choice[], span: Span): never {
  fail(
    `the choices of '?:' have incompatible types '${spell(a!.operand.type)}' and '${spell(b!.operand.type)}'`,
    span,
  );
}

export function lowerConditional(
  context: Context,
  node: Syntax.ExpressionOf<'conditional'>,
  used: boolean,
): Operand {
  const { span } = node;
  const tested = lowerValue(context, node.condition);
  if (tested.type.kind === 'vector') return chooseLanes(context, tested, node);
  const condition = truthOf(tested);
  const choices = [
    lowerChoice(context, node.whenTrue, used),
    lowerChoice(context, node.whenFalse, used),
  ] as const;
  const [{ operand: a, statements: then }, { operand: b, statements: otherwise }] = choices;

  let result: Operand = nothing(span);
  if (a.kind === 'value' && b.kind === 'value') {
    const type = meetingType(context, a, b) ?? mismatch(choices, span);
    const [whenTrue, whenFalse] = [coerce(context, type, a), coerce(context, type, b)];
    const harmless =
      then.length + otherwise.length === 0 && !context.loads(whenTrue) && !context.loads(whenFalse);
    if (condition.kind === 'constant') context.emitAll(condition.value ? then : otherwise);
    if (harmless || condition.kind === 'constant')
      return typed(type, choose(condition, whenTrue, whenFalse), span);
    const variable = context.fresh('choice', valueType(type));
    context.emit(declare(variable, undefined, span));
    context.into(then, () => context.assign(variable, whenTrue));
    context.into(otherwise, () => context.assign(variable, whenFalse));
    result = typed(type, read(variable), span);
  } else if (a.type.kind !== 'void' && b.type.kind !== 'void') {
    if (a.type !== b.type) mismatch(choices, span);
    const place = reserve(context, 'choice', { type: a.type }, span);
    for (const { statements, operand } of choices)
      context.into(statements, () => transfer(context, place, operand));
    result = { ...place, const: true };
  }
  context.emit(branch(condition, then, otherwise, span));
  return result;
}
