/**
 * Takes out of a region the declarations that give every work-item the same value, without touching memory.
 *
 * Assumes the body of a region. Guarantees that the rest does the same once those have run.
 */
import type { Expression, Variable } from '../../ir/expressions.js';
import type { Block, Declare, Statement } from '../../ir/statements.js';
import { declaredBy, someExpression } from '../../ir/traverse.js';
import { assignedIn } from '../mentions.js';

export function hoistGroupValues(region: Block): { hoisted: Declare[]; rest: Block } {
  const assigned = assignedIn(region);
  const own = new Set<Variable | undefined>(assigned);
  const varies = (node: Expression): boolean =>
    node.kind === 'load' ||
    (node.kind === 'address' && node.storage.space === 'private') ||
    (node.kind === 'workItem' && node.query !== 'groupId') ||
    (node.kind === 'read' && own.has(node.variable));
  const hoisted: Declare[] = [];
  const rest: Statement[] = [];
  for (const statement of region) {
    const isFixed = statement.kind === 'declare' && !assigned.has(statement.variable);
    if (isFixed && statement.value && !someExpression(statement.value, varies)) {
      hoisted.push(statement);
    } else {
      own.add(declaredBy(statement));
      rest.push(statement);
    }
  }
  return { hoisted, rest };
}
