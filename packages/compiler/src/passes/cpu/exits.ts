import type { Jump, Return, Statement } from '../../ir/statements.js';
import { blocksOf } from '../../ir/traverse.js';

/** The jumps inside a statement that leave it. */
export function exitsOf(statement: Statement): (Jump | Return)[] {
  if (statement.kind === 'break' || statement.kind === 'continue' || statement.kind === 'return') {
    return [statement];
  }
  const exits = blocksOf(statement).flat().flatMap(exitsOf);
  return statement.kind === 'loop' ? exits.filter(({ kind }) => kind === 'return') : exits;
}
