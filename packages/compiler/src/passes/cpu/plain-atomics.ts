/**
 * Removes atomics, for a target that runs one work-item at a time.
 *
 * Assumes a split kernel, since a plain load would pass for uniform. Guarantees that each is a load and a store.
 */
import type { Block } from '../../ir/statements.js';
import { rewrite } from '../../ir/traverse.js';
import { unshared } from '../atomics.js';

export function makeAtomicsPlain(block: Block): Block {
  return rewrite(block, { statement: (node) => (node.kind === 'atomic' ? unshared(node) : node) });
}
