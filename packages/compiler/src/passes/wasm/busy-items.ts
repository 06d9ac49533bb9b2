/** Spots a region that is all under `if (id < n)`, as each step of a tree reduction is, so that its loop can stop early. */
import { compare } from '../../ir/build.js';
import type { Axis, CompareOperator, Expression, Variable } from '../../ir/expressions.js';
import type { Block } from '../../ir/statements.js';
import { mapOperands, someExpression } from '../../ir/traverse.js';
import { I32, U32 } from '../../ir/types.js';

const MAX_DEPTH = 8;
const MIRRORED: Partial<Record<CompareOperator, CompareOperator>> = { '>': '<', '>=': '<=', '==': '==' };

function isLocalId(node: Expression, axis: Axis): boolean {
  if (node.type !== I32 && node.type !== U32) return false;
  if (node.kind === 'convert' || node.kind === 'bitcast') return isLocalId(node.operand, axis);
  return node.kind === 'workItem' && node.query === 'localId' && node.axis === axis;
}

/**
 * A test of the local id along `axis` against the group's values. From the first id that fails it, no work-item
 * has anything to do.
 */
export function mayBeBusy(region: Block, axis: Axis): Expression | undefined {
  const guard = region.at(-1);
  if (guard?.kind !== 'if' || guard.otherwise.length > 0) return undefined;
  const values = new Map<Variable, Expression | undefined>();
  for (const statement of region.slice(0, -1)) {
    if (statement.kind !== 'declare') return undefined;
    values.set(statement.variable, statement.value);
  }
  const expand = (node: Expression, depth: number): Expression => {
    if (depth > MAX_DEPTH) return node;
    const value = node.kind === 'read' && values.get(node.variable);
    return value ? expand(value, depth + 1) : mapOperands(node, (operand) => expand(operand, depth + 1));
  };
  const belongsToItem = (node: Expression): boolean =>
    node.kind === 'load' ||
    node.kind === 'address' ||
    (node.kind === 'workItem' && node.query !== 'groupId') ||
    (node.kind === 'read' && values.has(node.variable));
  const upperBound = (
    operator: CompareOperator | undefined,
    id: Expression,
    limit: Expression,
  ): Expression | undefined => {
    if (operator !== '<' && operator !== '<=' && operator !== '==') return undefined;
    if (!isLocalId(id, axis) || someExpression(limit, belongsToItem)) return undefined;
    return compare(operator === '<' ? '<' : '<=', id, limit);
  };
  const search = (node: Expression): Expression | undefined => {
    if (node.kind === 'binary' && node.operator === '&') return search(node.left) ?? search(node.right);
    if (node.kind !== 'compare') return undefined;
    return (
      upperBound(node.operator, node.left, node.right) ??
      upperBound(MIRRORED[node.operator], node.right, node.left)
    );
  };
  return search(expand(guard.condition, 0));
}
