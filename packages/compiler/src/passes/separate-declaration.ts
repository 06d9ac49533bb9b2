import { assign, declare, read } from '../ir/build.js';
import type { Block, Statement } from '../ir/statements.js';
import { declaredBy } from '../ir/traverse.js';

/** Parts what a statement declares from what it does, so that the second can move into an inner block. */
export function separateDeclaration(statement: Statement): { declaration: Block; action: Block } {
  if (statement.kind === 'reserve') return { declaration: [statement], action: [] };
  const variable = declaredBy(statement);
  if (!variable) return { declaration: [], action: [statement] };
  const { span } = statement;
  const declaration = [declare(variable, undefined, span)];
  if (statement.kind === 'declare') {
    return { declaration, action: statement.value ? [assign(variable, statement.value, span)] : [] };
  }
  const result = { ...variable };
  return {
    declaration,
    action: [{ ...statement, result } as Statement, assign(variable, read(result), span)],
  };
}
