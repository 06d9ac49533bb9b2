/**
 * Turns a branch that only moves a few integers into selects. Engines leave it a jump, which data makes hard to
 * predict.
 *
 * Assumes the body of a region. Guarantees that no load or division runs that did not before.
 */
import { assign, read, select, unary } from '../../ir/build.js';
import type { Expression } from '../../ir/expressions.js';
import type { Block, Statement } from '../../ir/statements.js';
import { rewrite, someExpression } from '../../ir/traverse.js';
import { isInteger } from '../../ir/types.js';
import { codeSize } from '../code-size.js';
import { scalarOf } from './instructions.js';

const MAX_SIZE = 16;

function isSlowOrUnsafe(node: Expression): boolean {
  return node.kind === 'load' || (node.kind === 'binary' && '/%'.includes(node.operator));
}

function isMove(statement: Statement): boolean {
  if ((statement.kind !== 'declare' && statement.kind !== 'assign') || !statement.value) return false;
  const { type } = statement.variable;
  return (
    type.kind !== 'vector' && isInteger(scalarOf(type)) && !someExpression(statement.value, isSlowOrUnsafe)
  );
}

export function removeShortBranches(block: Block): Block {
  return rewrite(block, {
    statement(node, before) {
      if (node.kind !== 'if') return node;
      const { then, otherwise, span } = node;
      const both = [...then, ...otherwise];
      if (!both.every(isMove) || codeSize(both) > MAX_SIZE) return node;
      const holds = before.share(node.condition, 'holds');
      const under = (condition: Expression, moves: Block): Block =>
        moves.map((move) =>
          move.kind === 'assign'
            ? assign(move.variable, select(condition, move.value, read(move.variable)), span)
            : move,
        );
      return [...under(holds, then), ...under(unary('not', holds), otherwise)];
    },
  });
}
