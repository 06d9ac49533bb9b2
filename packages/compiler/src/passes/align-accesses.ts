/**
 * Makes the `alignment` of every access true. A kernel's own storage is aligned as its accesses need, since reading a
 * `float` array as `float4` is common. A view cannot move, so its accesses claim less. They stay whole: targets that
 * need natural alignment call `splitUnalignedAccesses`.
 *
 * Assumes that `views` lists every buffer argument. Guarantees that no access claims more than its memory has.
 */
import type { Expression, Storage, Variable } from '../ir/expressions.js';
import type { Block } from '../ir/statements.js';
import { rewrite, rewriteFunctions } from '../ir/traverse.js';
import { analyzeRoots } from './roots.js';

/** The alignment of a binding, and the most that other storage is raised to. */
export const BASE_ALIGNMENT = 16;

/** `views` has the alignment of each variable that starts at a buffer argument. */
export function alignAccesses(block: Block, views: ReadonlyMap<Variable, number>): Block {
  const rootsOf = analyzeRoots(block, views.keys());
  const raised = new Map<Storage, Storage>();

  function align<Node extends { alignment: number }>(access: Node, pointer: Expression): Node {
    const roots = [...rootsOf(pointer)];
    const alignment = Math.min(
      access.alignment,
      ...roots.map((root) => ('space' in root ? Math.max(root.alignment, BASE_ALIGNMENT) : views.get(root)!)),
    );
    for (const root of roots) {
      if ('space' in root && (raised.get(root) ?? root).alignment < alignment)
        raised.set(root, { ...root, alignment });
    }
    return alignment === access.alignment ? access : { ...access, alignment };
  }

  const aligned = rewriteFunctions(block, (body) =>
    rewrite(body, {
      expression: (node) => (node.kind === 'load' ? align(node, node.pointer) : node),
      statement(node) {
        if (node.kind === 'store') return align(node, node.pointer);
        const movesMatrix = node.kind === 'matrix' && (node.operator === 'load' || node.operator === 'store');
        return movesMatrix ? align(node, node.operands[1]!) : node;
      },
    }),
  );
  if (raised.size === 0) return aligned;
  const replace = <Node extends { storage: Storage }>(node: Node): Node => ({
    ...node,
    storage: raised.get(node.storage) ?? node.storage,
  });
  return rewriteFunctions(aligned, (body) =>
    rewrite(body, {
      expression: (node) => (node.kind === 'address' ? replace(node) : node),
      statement: (node) => (node.kind === 'reserve' ? replace(node) : node),
    }),
  );
}
