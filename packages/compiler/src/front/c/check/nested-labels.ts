/**
 * Lowers a `switch` that has a label inside another statement, as Duff's device does. Labels are numbered from 1
 * in source order, and `sought` is the number of the one that control is making for, or 0 once it is there.
 * Until then statements are skipped, and the branches and loops around that label are entered untested.
 */
import { assign, branch, constant, declare, read } from '../../../ir/build.js';
import type { Expression, Variable } from '../../../ir/expressions.js';
import type { Block, Statement } from '../../../ir/statements.js';
import { blocksOf, declaredBy, mapBlocks } from '../../../ir/traverse.js';
import { BOOL, I32 } from '../../../ir/types.js';
import type * as Syntax from '../syntax/tree.js';
import { test } from './arithmetic.js';
import { isJump } from './body.js';

function holdsLabel(node: Syntax.Statement | undefined): boolean {
  switch (node?.kind) {
    case 'block':
      return node.body.some(holdsLabel);
    case 'if':
      return node.arms.some(({ body }) => holdsLabel(body)) || holdsLabel(node.otherwise);
    case 'for':
    case 'do':
      return holdsLabel(node.body);
    default:
      return node?.kind === 'case';
  }
}

export function hasNestedLabel({ body }: Syntax.StatementOf<'switch'>): boolean {
  return body.some((node) => node.kind !== 'case' && holdsLabel(node));
}

function reachable(block: Block): Block {
  const end = block.findIndex(isJump) + 1 || block.length;
  return block.slice(0, end).map((statement) => mapBlocks(statement, reachable));
}

/** Moves a declaration to `declarations`, where the statements after a label see it too. Returns what is left. */
function hoist(statement: Statement, declarations: Statement[]): Block {
  const { span } = statement;
  if (statement.kind === 'reserve') {
    declarations.push(statement);
    return [];
  }
  const variable = declaredBy(statement);
  if (!variable) return [statement];
  // The flags that steer a long chain of branches are read even when control enters in its middle.
  declarations.push(declare(variable, variable.type === BOOL ? constant(BOOL, 0) : undefined, span));
  if (statement.kind === 'declare') return statement.value ? [assign(variable, statement.value, span)] : [];
  const result = { ...variable };
  return [{ ...statement, result } as Statement, assign(variable, read(result), span)];
}

export class LabelSeeker {
  readonly sought: Variable = { name: 'sought', type: I32 };
  readonly #numbers = new Map<Statement, number>();

  /** The statement that stands for the next label. */
  label({ span }: Syntax.Statement): Statement {
    const arrival = assign(this.sought, constant(I32, 0), span);
    this.#numbers.set(arrival, this.#numbers.size + 1);
    return arrival;
  }

  /** `block` still has the statements that follow its jumps. */
  guard(block: Block): Block {
    const declarations: Statement[] = [];
    const guarded: Statement[] = [];
    let run: Statement[] = [];
    const flush = (): void => {
      if (run[0]) guarded.push(branch(this.#seeksUpTo(0), reachable(run), [], run[0].span));
      run = [];
    };
    for (const statement of block) {
      const last = this.#lastLabel([statement]);
      if (last === 0) run.push(...hoist(statement, declarations));
      else {
        flush();
        guarded.push(branch(this.#seeksUpTo(last), this.#enter(statement), [], statement.span));
      }
    }
    flush();
    return declarations.concat(guarded);
  }

  #enter(statement: Statement): Block {
    if (statement.kind === 'loop') return [{ ...statement, body: this.guard(statement.body) }];
    if (statement.kind !== 'if') return [statement];
    const { condition, then, otherwise, span } = statement;
    const taken = { name: 'taken', type: BOOL };
    return [
      declare(taken, this.#seeksUpTo(this.#lastLabel(then)), span),
      branch(this.#seeksUpTo(0), [assign(taken, condition, span)], [], span),
      branch(read(taken), this.guard(then), this.guard(otherwise), span),
    ];
  }

  #seeksUpTo(label: number): Expression {
    return test('<=', read(this.sought), label);
  }

  /** 0 when the block has none. */
  #lastLabel(block: Block): number {
    let last = 0;
    for (const statement of block) {
      const inner = blocksOf(statement).map((each) => this.#lastLabel(each));
      last = Math.max(last, this.#numbers.get(statement) ?? 0, ...inner);
    }
    return last;
  }
}
