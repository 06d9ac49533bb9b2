/**
 * Replaces calls with their callees' bodies, in a block and in every function that it still calls.
 *
 * Assumes that no function is recursive. Guarantees that no call of a chosen function is left, and that each copy has
 * variables and private storage of its own.
 */
import { CompileError } from '../compile-error.js';
import { declare } from '../ir/build.js';
import type { Variable } from '../ir/expressions.js';
import type { Block, Call, FunctionDefinition } from '../ir/statements.js';
import { calleesOf, rewrite, walkStatements } from '../ir/traverse.js';
import { cloneBlock } from './clone.js';
import { codeSize } from './code-size.js';
import { removeReturns } from './remove-returns.js';

/** How much inlining may add. Calls can double the code at every level, so this is checked before any is made. */
export const MAX_INLINED_SIZE = 1_000_000;

function checkGrowth(block: Block, callees: Set<FunctionDefinition>, inlined: Set<FunctionDefinition>): void {
  const sizes = new Map<FunctionDefinition, number>();
  const growthOf = (body: Block, allowed: number): number => {
    let growth = 0;
    walkStatements(body, (statement) => {
      if (statement.kind !== 'call' || !inlined.has(statement.callee)) return;
      growth += sizes.get(statement.callee)!;
      if (growth <= allowed) return;
      throw new CompileError(
        'limit',
        `inlining '${statement.callee.name}' here takes the kernel past the limit of ${MAX_INLINED_SIZE} inlined operations. Call it from a loop, or from fewer places.`,
        statement.span,
      );
    });
    return growth;
  };
  let allowed = MAX_INLINED_SIZE;
  for (const callee of callees) {
    const growth = growthOf(callee.body, allowed);
    if (inlined.has(callee)) sizes.set(callee, 1 + growth + codeSize(callee.body));
    else allowed -= growth;
  }
  growthOf(block, allowed);
}

function instantiate({ callee, operands, result, span }: Call): Block {
  const renames = callee.parameters.map((parameter): [Variable, Variable] => [parameter, { ...parameter }]);
  return [
    ...renames.map(([, copy], index) => declare(copy, operands[index], span)),
    ...removeReturns({ ...callee, body: cloneBlock(callee.body, renames) }, result),
  ];
}

/** `shouldInline` is asked once about each function. Throws a `limit` error past `MAX_INLINED_SIZE`. */
export function inlineCalls(block: Block, shouldInline: (callee: FunctionDefinition) => boolean): Block {
  const callees = calleesOf(block);
  const inlined = new Set([...callees].filter((callee) => shouldInline(callee)));
  if (inlined.size === 0) return block;
  checkGrowth(block, callees, inlined);

  const kept = new Map<FunctionDefinition, FunctionDefinition>();
  const expand = (body: Block): Block =>
    rewrite(body, {
      statement(statement) {
        if (statement.kind !== 'call') return statement;
        const callee = kept.get(statement.callee);
        return callee ? { ...statement, callee } : expand(instantiate(statement));
      },
    });
  for (const callee of callees) {
    if (!inlined.has(callee)) kept.set(callee, { ...callee, body: expand(callee.body) });
  }
  return expand(block);
}
