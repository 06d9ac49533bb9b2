/** Guarantees that no expression nests deeply, by naming its parts: Clang refuses more than 256 open brackets. */
import type { Block } from '../ir/statements.js';
import { operandsOf, rewrite, rewriteFunctions } from '../ir/traverse.js';

/** A node may open a few brackets, and the statements around it some more. */
const MAX_DEPTH = 32;

export function limitExpressionDepth(block: Block): Block {
  const depths: number[] = [];
  return rewriteFunctions(block, (body) =>
    rewrite(body, {
      expression(node, before) {
        // Operands come just before their node, so theirs are the last depths noted.
        let depth = 1;
        for (let count = operandsOf(node).length; count > 0; count--)
          depth = Math.max(depth, 1 + depths.pop()!);
        depths.push(depth < MAX_DEPTH ? depth : 1);
        if (depth >= MAX_DEPTH) return before.share(node, 'part');
        return node;
      },
    }),
  );
}
