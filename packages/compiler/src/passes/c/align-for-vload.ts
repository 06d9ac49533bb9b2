/**
 * Splits the accesses that OpenCL C has no way to make.
 *
 * Assumes true alignments. Guarantees that each access is aligned to its type, or is one that `vloadn` or `vstoren` makes.
 */
import type { Access, Expression } from '../../ir/expressions.js';
import type { Block } from '../../ir/statements.js';
import { rewrite, rewriteFunctions } from '../../ir/traverse.js';
import { splitUnalignedAccesses } from '../split-unaligned.js';
import { analyzePunning, pointeeOf } from './aliasing.js';

export function alignForVload(original: Block): Block {
  // A plain store of three lanes may write a fourth, which `vstore3` does not.
  const block = rewriteFunctions(original, (body) =>
    rewrite(body, {
      statement(statement) {
        if (statement.kind !== 'store') return statement;
        const { type } = statement.value;
        if (type.kind !== 'vector' || type.length !== 3) return statement;
        return { ...statement, alignment: Math.min(statement.alignment, type.element.size) };
      },
    }),
  );
  let isPunned: ((pointer: Expression) => boolean) | undefined;
  return splitUnalignedAccesses(block, ({ pointer, alignment, volatile }: Access) => {
    const type = pointeeOf(pointer);
    return (
      type.kind === 'vector' &&
      alignment >= type.element.size &&
      !volatile &&
      !(isPunned ??= analyzePunning(block) ?? (() => false))(pointer)
    );
  });
}
