/** Which variables a block uses. */
import type { Variable } from '../ir/expressions.js';
import type { Block, Loop } from '../ir/statements.js';
import { walkExpressions, walkStatements } from '../ir/traverse.js';

export function readIn(block: Block, found = new Set<Variable>()): Set<Variable> {
  walkExpressions(block, (node) => node.kind === 'read' && found.add(node.variable));
  return found;
}

export function assignedIn(block: Block, found = new Set<Variable>()): Set<Variable> {
  walkStatements(block, (statement) => statement.kind === 'assign' && found.add(statement.variable));
  return found;
}

function countMentions(block: Block): Map<Variable, number> {
  const counts = new Map<Variable, number>();
  const count = (variable: Variable): unknown => counts.set(variable, (counts.get(variable) ?? 0) + 1);
  walkExpressions(block, (node) => node.kind === 'read' && count(node.variable));
  walkStatements(block, (statement) => statement.kind === 'assign' && count(statement.variable));
  return counts;
}

/** Returns whether `body` reads and assigns a variable nowhere but in one of its loops. */
export function analyzeLoopVariables(body: Block): (variable: Variable, loop: Loop) => boolean {
  const mentions = countMentions(body);
  return (variable, loop) => countMentions([loop]).get(variable) === mentions.get(variable);
}
