/**
 * Names the parts of deep expressions. Clang refuses more than 256 open brackets, WGSL's parsers 128 levels, and
 * JavaScript engines parse by recursion.
 *
 * Assumes that no later pass puts the parts back. Guarantees that only what `mayName` refuses nests past the limit.
 */
import type { Expression } from '../ir/expressions.js';
import type { Block } from '../ir/statements.js';
import { operandsOf, rewrite } from '../ir/traverse.js';

/** A node may open a few brackets, and the statements around it some more. */
const MAX_DEPTH = 32;

/** For code with resolved pointers, where an `insert` may be an update in place. */
export function isPlainValue({ kind, type }: Expression): boolean {
  return type.kind !== 'pointer' && kind !== 'insert';
}

export function limitExpressionDepth(
  block: Block,
  mayName: (node: Expression) => boolean = () => true,
): Block {
  const depths: number[] = [];
  return rewrite(block, {
    expression(node, before) {
      // Operands come just before their node, so theirs are the last depths noted.
      let depth = 1;
      for (let count = operandsOf(node).length; count > 0; count--)
        depth = Math.max(depth, 1 + depths.pop()!);
      const isNamed = depth >= MAX_DEPTH && mayName(node);
      depths.push(isNamed ? 1 : depth);
      return isNamed ? before.share(node, 'part') : node;
    },
  });
}
