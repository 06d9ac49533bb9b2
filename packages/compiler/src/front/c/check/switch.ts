/**
 * Lowers `switch` to a chain of `if`s. Cases that fall through share one arm, and a `break` that is not the
 * last thing its arm does becomes the `break` of a loop that runs once.
 */
import { assign, constant, declare } from '../../../ir/build.js';
import type { Expression, Variable } from '../../../ir/expressions.js';
import { hasJump } from '../../../ir/jumps.js';
import type { Span } from '../../../ir/span.js';
import type { Block, Statement } from '../../../ir/statements.js';
import { mapBlocks } from '../../../ir/traverse.js';
import { BOOL, I32, type ScalarType } from '../../../ir/types.js';
import { fail } from '../errors.js';
import type * as Syntax from '../syntax/tree.js';
import { apply, cast, choose, not, test } from './arithmetic.js';
import type { Context } from './context.js';
import { emitChain, endsInJump, MAX_CHAIN_LENGTH } from './control-flow.js';
import { promoted } from './conversions.js';
import { integerConstant, lowerValue } from './expressions.js';
import { hasNestedLabel, LabelSeeker } from './nested-labels.js';
import { lowerStatement } from './statements.js';
import { isIntegerScalar, spell } from './types.js';

type Label = number | bigint | 'default';

/** Labels, and the statements up to the next label. */
interface Section {
  readonly labels: Label[];
  readonly body: Statement[];
  readonly span: Span;
}

function isDefault({ labels }: Section): boolean {
  return labels.includes('default');
}

function readLabel(
  context: Context,
  type: ScalarType,
  { value, span }: Syntax.StatementOf<'case'>,
  seen: Set<Label>,
): Label {
  const label = value ? constant(type, integerConstant(context, value, 'a case')).value : 'default';
  if (seen.has(label)) fail(`this switch already has a case for ${label}`, span);
  seen.add(label);
  return label;
}

function lowerSections(context: Context, type: ScalarType, body: readonly Syntax.Statement[]): Section[] {
  const sections: Section[] = [];
  const seen = new Set<Label>();
  const levels = Math.min(body.filter(({ kind }) => kind === 'case').length, MAX_CHAIN_LENGTH) + 2;
  for (const [index, node] of body.entries()) {
    if (node.kind !== 'case') {
      // What comes before the first label is checked and declared, but never runs.
      context.into(sections.at(-1)?.body ?? [], () => lowerStatement(context, node), levels);
      continue;
    }
    const label = readLabel(context, type, node, seen);
    if (body[index - 1]?.kind !== 'case') sections.push({ labels: [], body: [], span: node.span });
    sections.at(-1)!.labels.push(label);
  }
  return sections;
}

function withoutFinalBreak(block: Block): Block {
  const last = block.at(-1);
  if (last?.kind === 'break') return block.slice(0, -1);
  return last?.kind === 'if' ? block.with(-1, mapBlocks(last, withoutFinalBreak)) : block;
}

function continueByFlag(block: Block, flag: Variable): Block {
  return block.flatMap((statement): Block => {
    const { kind, span } = statement;
    if (kind === 'continue') return [assign(flag, constant(BOOL, 1), span), { kind: 'break', span }];
    return [kind === 'if' ? mapBlocks(statement, (inner) => continueByFlag(inner, flag)) : statement];
  });
}

/** Emits an arm, so that its `break`s leave it and its `continue`s still reach the loop around the switch. */
function emitBreakable(context: Context, arm: Block, span: Span): void {
  if (!hasJump(arm, 'break')) return context.emitAll(arm);
  const continues = hasJump(arm, 'continue') && context.snapshot(constant(BOOL, 0), 'continues');
  const body = context.block(() => {
    context.emitAll(continues ? continueByFlag(arm, continues.variable) : arm);
    context.emit({ kind: 'break', span });
  });
  context.emit({ kind: 'loop', body, continuing: [], span });
  if (continues) context.when(continues, () => context.emit({ kind: 'continue', span }));
}

function matches(context: Context, selector: Expression, sections: readonly Section[]): Expression {
  const tests = sections.flatMap(({ labels }) =>
    labels.flatMap((label) => (label === 'default' ? [] : test('==', selector, label))),
  );
  return tests.length === 0
    ? constant(BOOL, 0)
    : tests.reduce((any, next) => context.shallow(apply('|', any, next)));
}

/** Emits sections that fall into one another, given that control enters at one of them. */
function emitRun(context: Context, selector: Expression, run: readonly Section[]): void {
  const arm = context.block(() => {
    let entered: Expression | undefined;
    for (const [index, section] of run.slice(0, -1).entries()) {
      const reached = isDefault(section) ? not(matches(context, selector, run.slice(index + 1))) : undefined;
      const here = reached ?? matches(context, selector, [section]);
      entered = context.snapshot(entered && !reached ? apply('|', entered, here) : here, 'entered');
      context.when(entered, () => context.emitAll(section.body));
    }
    context.emitAll(withoutFinalBreak(run.at(-1)!.body));
  });
  emitBreakable(context, arm, run[0]!.span);
}

function lowerNested(
  context: Context,
  value: Expression,
  { body, span }: Syntax.StatementOf<'switch'>,
): void {
  const seeker = new LabelSeeker();
  const labels = new Set<Label>();
  const outer = { jumps: context.jumps, switch: context.switch, keepsUnreachable: context.keepsUnreachable };
  context.jumps = { ...outer.jumps, break: true };
  context.keepsUnreachable = true;
  context.switch = {
    kind: 'nested',
    addLabel(node) {
      readLabel(context, value.type as ScalarType, node, labels);
      context.emit(seeker.label(node));
    },
  };
  const block = context.block(() => lowerStatement(context, { kind: 'block', body, span }));
  Object.assign(context, outer);

  const selector = context.share(value, 'selector');
  let sought: Expression = constant(I32, [...labels].indexOf('default') + 1 || labels.size + 1);
  for (const [index, label] of [...labels].entries()) {
    if (label !== 'default') sought = context.shallow(choose(test('==', selector, label), index + 1, sought));
  }
  context.emit(declare(seeker.sought, sought, span));
  emitBreakable(context, seeker.guard(block), span);
}

export function lowerSwitch(context: Context, node: Syntax.StatementOf<'switch'>): void {
  const { type, expression, span } = lowerValue(context, node.selector);
  if (!isIntegerScalar(type)) fail(`a switch needs an integer, not '${spell(type)}'`, span);

  const value = cast(promoted(type), expression);
  if (hasNestedLabel(node)) return lowerNested(context, value, node);
  const outer = { jumps: context.jumps, switch: context.switch };
  const declarations: Statement[] = [];
  const runs: Section[][] = [];
  context.scoped(() => {
    context.jumps = { ...outer.jumps, break: true };
    context.switch = { kind: 'flat', scope: context.scope, declarations };
    for (const section of lowerSections(context, promoted(type), node.body)) {
      const open = runs.at(-1);
      if (open && !endsInJump(open.at(-1)!.body)) open.push(section);
      else runs.push([section]);
    }
  });
  Object.assign(context, outer);

  // A run tests the selector again after a case may have assigned to it.
  const selector = runs.some((run) => run.length > 1)
    ? context.snapshot(value, 'selector')
    : context.share(value, 'selector');
  context.emitAll(declarations);
  const fallback = runs.find((run) => run.some(isDefault));
  const arms = runs
    .filter((run) => run !== fallback)
    .map((run) => ({
      condition: () => matches(context, selector, run),
      body: () => emitRun(context, selector, run),
      span: run[0]!.span,
    }));
  emitChain(context, arms, () => fallback && emitRun(context, selector, fallback));
}
