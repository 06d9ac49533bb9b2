/**
 * Where a loaded scalar is only ever spread over a vector, spreads it as it is loaded: one instruction does both.
 *
 * Assumes that nothing outside the block reads its variables. Guarantees the same loads in the same order.
 */
import { read, splat } from '../../ir/build.js';
import type { Variable } from '../../ir/expressions.js';
import type { Block } from '../../ir/statements.js';
import { rewrite, walkExpressions, walkStatements } from '../../ir/traverse.js';
import type { VectorType } from '../../ir/types.js';

export function fuseLoadSplats(block: Block): Block {
  const otherUses = new Map<Variable, number>();
  const vectors = new Map<Variable, Variable & { readonly type: VectorType }>();
  const count = (variable: Variable, uses: number): void => {
    const known = otherUses.get(variable);
    if (known !== undefined) otherUses.set(variable, known + uses);
  };
  walkStatements(block, (statement) => {
    if (statement.kind === 'declare' && statement.value?.kind === 'load')
      otherUses.set(statement.variable, 0);
    if (statement.kind === 'assign') count(statement.variable, 1);
  });
  walkExpressions(block, (node) => {
    if (node.kind === 'read') count(node.variable, 1);
    if (node.kind !== 'splat' || node.operand.kind !== 'read') return;
    const { variable } = node.operand;
    if (!vectors.has(variable)) vectors.set(variable, { name: variable.name, type: node.type });
    if (vectors.get(variable)!.type === node.type) count(variable, -1);
  });
  for (const variable of vectors.keys()) if (otherUses.get(variable) !== 0) vectors.delete(variable);
  if (vectors.size === 0) return block;
  return rewrite(block, {
    expression(node) {
      const vector =
        node.kind === 'splat' && node.operand.kind === 'read' && vectors.get(node.operand.variable);
      return vector ? read(vector) : node;
    },
    statement(node) {
      if (node.kind !== 'declare') return node;
      const variable = vectors.get(node.variable);
      return variable ? { ...node, variable, value: splat(node.value!, variable.type.length) } : node;
    },
  });
}
