import { branch, constant } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import type { Span } from '../../../ir/span.js';
import type { Block } from '../../../ir/statements.js';
import { BOOL } from '../../../ir/types.js';
import type { Context } from './context.js';

/** Each `else if` nests one deeper in the IR, so a longer chain is cut into several. */
export const MAX_CHAIN_LENGTH = 32;

export interface Arm {
  readonly condition: () => Expression;
  readonly body: () => void;
  readonly span: Span;
}

/** Runs the first arm whose condition holds, or else `otherwise`. */
export function emitChain(context: Context, arms: readonly Arm[], otherwise: () => void): void {
  const link = (index: number, end: number, last: () => void): void => {
    if (index === end) return last();
    const { condition, body, span } = arms[index]!;
    context.span = span;
    context.emit(
      branch(
        condition(),
        context.block(body),
        context.block(() => link(index + 1, end, last)),
        span,
      ),
    );
  };
  if (arms.length <= MAX_CHAIN_LENGTH) return link(0, arms.length, otherwise);
  const unmatched = context.snapshot(constant(BOOL, 1), 'unmatched');
  const setUnmatched = (value: number): void => context.assign(unmatched.variable, constant(BOOL, value));
  for (let start = 0; start < arms.length; start += MAX_CHAIN_LENGTH) {
    const end = Math.min(start + MAX_CHAIN_LENGTH, arms.length);
    context.when(unmatched, () => {
      setUnmatched(0);
      link(start, end, end === arms.length ? otherwise : () => setUnmatched(1));
    });
  }
}

/** Whether control never reaches the end of the block, judging by its last statement. */
export function endsInJump(block: Block): boolean {
  const last = block.at(-1);
  if (last?.kind === 'if') return endsInJump(last.then) && endsInJump(last.otherwise);
  return last?.kind === 'break' || last?.kind === 'continue' || last?.kind === 'return';
}
