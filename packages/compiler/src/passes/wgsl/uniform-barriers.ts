/**
 * Brings every barrier into control flow that WGSL can prove uniform.
 *
 * Assumes resolved pointers. Guarantees what `convergeBarriers` does, and leaves alone a kernel that needs nothing.
 */
import type { Load, Storage } from '../../ir/expressions.js';
import type { Block } from '../../ir/statements.js';
import { someStatement } from '../../ir/traverse.js';
import { convergeBarriers, headOf } from '../converge-barriers.js';
import { locate } from '../resolve-pointers.js';
import { analyzeUniformity } from '../uniformity.js';

export function makeBarriersUniform(body: Block, readOnly: ReadonlySet<Storage>): Block {
  const head = headOf(body);
  const loadVaries = ({ pointer }: Load): boolean => !readOnly.has(locate(pointer).storage);
  const asWgsl = analyzeUniformity(head, { loadVaries, continueDiverges: true });
  if (!someStatement(head, (each) => each.kind === 'barrier' && !asWgsl.hasUniformControl(each))) return body;
  const uniformity = analyzeUniformity(body, { loadVaries });
  return convergeBarriers(body, { uniformity, addressBytes: 4, hasUniformLoad: true });
}
