/**
 * Leaves it to the vendor's compiler to fuse `mad`, where that is faster.
 *
 * Assumes that the library has brought in all its own. Guarantees that each is `a * b + c`.
 */
import { binary } from '../ir/build.js';
import type { Expression } from '../ir/expressions.js';
import type { Block } from '../ir/statements.js';
import { rewrite } from '../ir/traverse.js';

export function expandMad(node: Expression): Expression {
  if (node.kind !== 'intrinsic' || node.name !== 'mad') return node;
  const [a, b, c] = node.operands as [Expression, Expression, Expression];
  return binary('+', binary('*', a, b), c);
}

export function expandMads(block: Block): Block {
  return rewrite(block, { expression: expandMad });
}
