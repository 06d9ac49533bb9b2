/**
 * Leaves only the atomics that are needed and that WebAssembly has.
 *
 * Assumes a split kernel: one thread runs a whole group, so only global memory that threads share needs any.
 * Guarantees that those left are on integers, and not `min` or `max`.
 */
import type { Atomic, Block, Statement } from '../../ir/statements.js';
import { Emitter, mapOperands, rewrite } from '../../ir/traverse.js';
import type { PointerType, ScalarType } from '../../ir/types.js';
import { retried, unshared } from '../atomics.js';

export function lowerAtomics(block: Block, sharedMemory: boolean): Block {
  const lower = (statement: Statement, before: Emitter): Statement | Block => {
    if (statement.kind === 'fence' && !(sharedMemory && statement.global)) return [];
    if (statement.kind !== 'atomic') return statement;
    const { operator, operands } = statement;
    const evaluated = (): Atomic => mapOperands(statement, (operand) => before.share(operand));
    if (!sharedMemory || (operands[0]!.type as PointerType).space !== 'global') return unshared(evaluated());
    const isFloat = (operands[1]!.type as ScalarType).category === 'float';
    return isFloat || operator === 'min' || operator === 'max' ? retried(evaluated()) : statement;
  };
  return rewrite(block, { statement: lower });
}
