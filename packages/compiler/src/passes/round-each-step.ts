/**
 * Keeps every target from fusing or regrouping float arithmetic, which few have a switch for.
 *
 * Assumes that calls are still to be inlined, since a function that hides a value is not self-contained. Guarantees
 * that the result of each float `+`, `-`, `*` and `/` is rounded.
 */
import type { Block } from '../ir/statements.js';
import { rewrite } from '../ir/traverse.js';
import { elementOf } from '../ir/types.js';
import { hide } from './hide.js';

export function roundEachStep(block: Block): Block {
  return rewrite(block, {
    expression: (node) =>
      node.kind === 'binary' && elementOf(node.type).category === 'float' ? hide(node) : node,
  });
}
