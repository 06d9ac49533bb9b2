/**
 * Rewrites a function's body so that it runs off its end, having declared and set `result`. What follows an
 * early return moves into the other arm of its `if` where that is enough, and under a flag where it is not.
 */
import { assign, branch, constant, declare, read, unary } from '../ir/build.js';
import type { Variable } from '../ir/expressions.js';
import type { Block, FunctionDefinition, Return, Statement } from '../ir/statements.js';
import { blocksOf, mapBlocks, rewrite } from '../ir/traverse.js';
import { BOOL } from '../ir/types.js';

/** Each return may nest the rest of the body one deeper. With more, they break out of a one-trip loop. */
const MAX_NESTED_RETURNS = 16;

export function removeReturns(
  { body, span }: Pick<FunctionDefinition, 'body' | 'span'>,
  result: Variable | undefined,
): Block {
  const returned: Variable = { name: 'returned', type: BOOL };
  const mayReturn = new Set<Statement>();
  const alwaysReturns = new Set<Statement | Block>();
  let returnCount = 0;
  let isFlagRead = false;

  function classify(block: Block): boolean {
    for (const statement of block) {
      const inner = blocksOf(statement);
      const isReturn = statement.kind === 'return';
      if (isReturn) returnCount++;
      if (isReturn || inner.map(classify).includes(true)) mayReturn.add(statement);
      if (isReturn || (statement.kind === 'if' && inner.every((arm) => alwaysReturns.has(arm)))) {
        alwaysReturns.add(statement).add(block);
      }
    }
    return block.some((statement) => mayReturn.has(statement));
  }

  function leave({ value, span }: Return): Statement[] {
    return [
      ...(result && value ? [assign(result, value, span)] : []),
      assign(returned, constant(BOOL, 1), span),
    ];
  }

  function insideLoop(block: Block): Block {
    return block.flatMap((statement): Block => {
      if (!mayReturn.has(statement)) return [statement];
      const exit: Statement = { kind: 'break', span: statement.span };
      if (statement.kind === 'return') return [...leave(statement), exit];
      if (statement.kind === 'if') return [mapBlocks(statement, insideLoop)];
      isFlagRead = true;
      return [mapBlocks(statement, insideLoop), branch(read(returned), [exit], [], statement.span)];
    });
  }

  function outsideLoops(block: Block): Block {
    const index = block.findIndex((statement) => mayReturn.has(statement));
    const statement = block[index];
    if (!statement) return block;
    const head = block.slice(0, index);
    if (statement.kind === 'return') return [...head, ...leave(statement)];
    const rest = alwaysReturns.has(statement) ? [] : block.slice(index + 1);
    if (statement.kind === 'if' && blocksOf(statement).some((arm) => alwaysReturns.has(arm))) {
      return [
        ...head,
        mapBlocks(statement, (arm) => outsideLoops(alwaysReturns.has(arm) ? arm : [...arm, ...rest])),
      ];
    }
    head.push(mapBlocks(statement, statement.kind === 'if' ? outsideLoops : insideLoop));
    if (rest.length === 0) return head;
    isFlagRead = true;
    return [...head, branch(unary('not', read(returned)), outsideLoops(rest), [], statement.span)];
  }

  classify(body);
  const last = body.at(-1);
  if (returnCount === 1 && last?.kind === 'return') {
    return [...body.slice(0, -1), ...(result ? [declare(result, last.value, last.span)] : [])];
  }
  const flagged: Block = [
    ...(result ? [declare(result, undefined, span)] : []),
    declare(returned, constant(BOOL, 0), span),
    ...(returnCount > MAX_NESTED_RETURNS
      ? [
          {
            kind: 'loop',
            body: [...insideLoop(body), { kind: 'break', span }],
            continuing: [],
            span,
          } as const,
        ]
      : outsideLoops(body)),
  ];
  if (isFlagRead) return flagged;
  return rewrite(flagged, {
    statement: (each) => ('variable' in each && each.variable === returned ? [] : each),
  });
}
