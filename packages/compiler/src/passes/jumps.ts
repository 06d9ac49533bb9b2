/** Reads the tests that end loops. */
import * as build from '../ir/build.js';
import type { Expression } from '../ir/expressions.js';
import type { Statement } from '../ir/statements.js';
import { BOOL, elementOf, F32, isNumeric } from '../ir/types.js';

const OPPOSITES = { '==': '!=', '!=': '==', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;

export function negate(condition: Expression): Expression {
  if (condition.kind === 'unary') return condition.operand;
  if (
    condition.kind === 'compare' &&
    isNumeric(condition.left.type) &&
    elementOf(condition.left.type) !== F32
  ) {
    return { ...condition, operator: OPPOSITES[condition.operator] };
  }
  return build.unary('not', condition);
}

/** The condition under which a statement breaks, if that is all that it does. */
export function breakCondition(statement: Statement | undefined): Expression | undefined {
  if (statement?.kind === 'break') return build.constant(BOOL, 1);
  if (statement?.kind !== 'if' || statement.then.length + statement.otherwise.length !== 1) return undefined;
  if (statement.then[0]?.kind === 'break') return statement.condition;
  return statement.otherwise[0]?.kind === 'break' ? negate(statement.condition) : undefined;
}
