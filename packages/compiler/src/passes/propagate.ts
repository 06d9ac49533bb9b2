/**
 * One forward sweep that folds expressions, propagates constants and copies, drops branches that cannot be taken and
 * unrolls loops. These feed each other, so a nest of loops and its indices resolve in a single sweep. It leaves unused
 * variables behind for `removeDeadCode`.
 *
 * Assumes a target whose signed arithmetic wraps. Guarantees the same effects in the same order, and the same float
 * results.
 */
import { branch, constant, declare, read, unary } from '../ir/build.js';
import type { Expression, Variable } from '../ir/expressions.js';
import { hasJump } from '../ir/jumps.js';
import type { Assign, Block, Declare, If, Loop, Statement } from '../ir/statements.js';
import { mapOperands, operandsOf, someExpression, walkStatements } from '../ir/traverse.js';
import { BOOL, type ScalarType } from '../ir/types.js';
import { fold, isLiteral, joinSum, splitSum } from './fold.js';
import type { Budget } from './trip-count.js';
import { unroll } from './unroll.js';

const MAX_POINTER_STEPS = 16;

/** Whether a value is worth repeating at each use: a literal, or a variable or address moved by constants. */
function isCheap(value: Expression): boolean {
  if (value.type.kind !== 'pointer') return isLiteral(value) || splitSum(value)[0]?.kind === 'read';
  for (let steps = 0; steps < MAX_POINTER_STEPS; steps++) {
    const { kind } = value;
    if (kind !== 'bitcast' && kind !== 'member' && (kind !== 'offset' || value.index.kind !== 'constant')) {
      return operandsOf(value).length === 0;
    }
    value = operandsOf(value)[0]!;
  }
  return false;
}

/** A block in the making. */
interface Output {
  readonly statements: Statement[];
  /** The variables defined in it, about which nothing is known once it ends. */
  readonly defined: Variable[];
  /** Whether a jump has made the rest of it unreachable. */
  ended: boolean;
}

export function propagate(block: Block, budget: Budget): Block {
  /** A fact holds until a variable that it reads is assigned after `time`. */
  const facts = new Map<Variable, { readonly value: Expression; readonly time: number }>();
  const assignedAt = new Map<Variable, number>();
  let clock = 0;
  /** Assignments that nothing has read or jumped away from yet. */
  const unread = new Map<Variable, { readonly statement: Statement; readonly output: Output }>();
  const overwritten = new Set<Statement>();

  function known(variable: Variable): Expression | undefined {
    const fact = facts.get(variable);
    const isStale = (node: Expression): boolean =>
      node.kind === 'read' && (assignedAt.get(node.variable) ?? 0) > fact!.time;
    return fact && !someExpression(fact.value, isStale) ? fact.value : undefined;
  }

  function forget(variable: Variable): void {
    facts.delete(variable);
    assignedAt.set(variable, ++clock);
  }

  function simplify(node: Expression): Expression {
    if (node.kind !== 'read') return fold(mapOperands(node, simplify));
    const value = known(node.variable);
    if (!value) unread.delete(node.variable);
    return value ?? node;
  }

  function define(original: Declare | Assign, output: Output, isUnrolled: boolean): void {
    const { kind, variable, span } = original;
    let value = original.value && simplify(original.value);
    const hoist = (part: Expression): Expression => {
      const copy = { ...variable };
      output.statements.push(declare(copy, part, span));
      return read(copy);
    };
    if (value?.kind === 'read' && value.variable === variable) return;
    if (value && !isCheap(value)) {
      // Naming the variable part lets the constant term travel on, to the addresses that it ends up in.
      const [rest, term] = splitSum(value);
      if (kind === 'declare' && term !== 0n) value = joinSum(value.type as ScalarType, hoist(rest!), term);
    } else if (value && isUnrolled) {
      // Counting from a copy makes the steps of an unrolled loop `start + 1`, `start + 2`, and not a chain.
      const rebase = (node: Expression): Expression =>
        node.kind === 'read' && node.variable === variable ? hoist(node) : mapOperands(node, rebase);
      value = rebase(value);
    }

    const statement = { ...original, value } as Declare | Assign;
    const previous = unread.get(variable);
    if (previous?.output === output) overwritten.add(previous.statement);
    if (kind === 'assign') unread.set(variable, { statement, output });
    output.statements.push(statement);
    output.defined.push(variable);
    const time = clock;
    forget(variable);
    if (value && isCheap(value)) facts.set(variable, { value, time });
  }

  function visitIf(statement: If, output: Output, isUnrolled: boolean): void {
    const condition = simplify(statement.condition);
    if (condition.kind === 'constant') {
      return visit(condition.value ? statement.then : statement.otherwise, output, isUnrolled);
    }
    const then = nested(statement.then);
    const otherwise = nested(statement.otherwise);
    if (then.length > 0) output.statements.push({ ...statement, condition, then, otherwise });
    else output.statements.push(branch(fold(unary('not', condition)), otherwise, [], statement.span));
  }

  function visitLoop(loop: Loop, output: Output): void {
    const unrolled = unroll(loop, known, budget);
    if (unrolled) return visit(unrolled, output, true);
    const runsOnce = (body: Block): boolean => body.at(-1)?.kind === 'break' && !hasJump(body, 'continue');
    if (!runsOnce(loop.body)) {
      walkStatements([loop], (each) => each.kind === 'assign' && forget(each.variable));
    }
    const body = nested(loop.body, loop.unroll === 1 && loop.continuing.length === 0);
    if (runsOnce(body) && !hasJump(body.slice(0, -1), 'break')) {
      for (const statement of body.slice(0, -1)) output.statements.push(statement);
      return;
    }
    const continuing = nested(runsOnce(body) ? [] : loop.continuing).map((each) =>
      each.kind === 'break' ? branch(constant(BOOL, 1), [each], [], each.span) : each,
    );
    output.statements.push({ ...loop, body, continuing });
  }

  function visit(statements: Block, output: Output, isUnrolled: boolean): void {
    for (const statement of statements) {
      const { kind } = statement;
      if (output.ended) return;
      if (kind === 'declare' || kind === 'assign') define(statement, output, isUnrolled);
      else if (kind === 'if') visitIf(statement, output, isUnrolled);
      else if (kind === 'loop') visitLoop(statement, output);
      else output.statements.push(mapOperands(statement, simplify));
      if (kind === 'break' || kind === 'continue' || kind === 'return') {
        output.ended = true;
        unread.clear();
      }
    }
  }

  function nested(statements: Block, isUnrolled = false): Block {
    const output: Output = { statements: [], defined: [], ended: false };
    visit(statements, output, isUnrolled);
    for (const variable of output.defined) facts.delete(variable);
    return output.statements.filter((statement) => !overwritten.has(statement));
  }

  return nested(block);
}
