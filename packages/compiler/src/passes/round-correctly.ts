/**
 * Makes division and `sqrt` of `float` correctly rounded, on a target whose own are only close.
 *
 * Assumes that `native_divide` and the library are yet to bring in divisions of their own. Guarantees that each is a
 * call of the library.
 */
import type { Block } from '../ir/statements.js';
import { rewrite } from '../ir/traverse.js';
import { elementOf, F32 } from '../ir/types.js';
import { libraryFunction } from './library-functions.js';
import { callByLane } from './lower-intrinsics.js';

export function roundCorrectly(block: Block): Block {
  return rewrite(block, {
    expression(node, before) {
      if (node.kind === 'binary' && node.operator === '/' && elementOf(node.type) === F32) {
        const callee = libraryFunction('rounded_quotient', F32)!;
        return callByLane(callee, 'quotient', node.type, [node.left, node.right], before);
      }
      if (node.kind !== 'intrinsic' || node.name !== 'sqrt' || elementOf(node.type) !== F32) return node;
      return callByLane(libraryFunction('rounded_root', F32)!, 'root', node.type, node.operands, before);
    },
  });
}
