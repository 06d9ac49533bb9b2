/** Reads the ways out of a block. */
import * as build from './build.js';
import type { Expression } from './expressions.js';
import type { GroupStatement } from './split-kernel.js';
import type { Block, If, Jump, Return, Statement } from './statements.js';
import { blocksOf } from './traverse.js';
import { BOOL, type ScalarType } from './types.js';

export type Exit = Jump | Return;

const OPPOSITES = { '==': '!=', '!=': '==', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;

/** Whether `block` has such a jump for the loop around it. */
export function hasJump(block: readonly (Statement | GroupStatement)[], kind: Jump['kind']): boolean {
  return block.some((each) =>
    each.kind === 'if' ? hasJump(each.then, kind) || hasJump(each.otherwise, kind) : each.kind === kind,
  );
}

/** The jumps that leave `block`. */
export function exitsOf(block: Block): Exit[] {
  return block.flatMap((statement) => {
    if (statement.kind === 'break' || statement.kind === 'continue' || statement.kind === 'return')
      return [statement];
    const inner = blocksOf(statement).flatMap(exitsOf);
    return statement.kind === 'loop' ? inner.filter(({ kind }) => kind === 'return') : inner;
  });
}

/** A comparison of floats has no opposite, since both are false for a NaN. */
export function negate(condition: Expression): Expression {
  if (condition.kind === 'unary') return condition.operand;
  if (condition.kind === 'compare' && (condition.left.type as ScalarType).category !== 'float')
    return { ...condition, operator: OPPOSITES[condition.operator] };
  return build.unary('not', condition);
}

/** Whether a statement is a branch that does nothing but break. */
export function isExitTest(statement: Statement | undefined): statement is If {
  if (statement?.kind !== 'if' || statement.then.length + statement.otherwise.length !== 1) return false;
  return (statement.then[0] ?? statement.otherwise[0])!.kind === 'break';
}

/** The condition under which a statement breaks, if that is all that it does. */
export function breakCondition(statement: Statement | undefined): Expression | undefined {
  if (statement?.kind === 'break') return build.constant(BOOL, 1);
  if (!isExitTest(statement)) return undefined;
  return statement.then.length > 0 ? statement.condition : negate(statement.condition);
}
