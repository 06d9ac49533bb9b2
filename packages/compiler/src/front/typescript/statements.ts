import type { AnyNode, ForOfStatement, Node, Statement, SwitchStatement } from 'acorn';
import { inMemory } from './arrays.js';
import { declare, declareAll } from './declarations.js';
import { assignTo, condition, evaluate, perform, refuseConstruct } from './expressions.js';
import type { Region } from './flow.js';
import type { Term } from './graph.js';
import { choose, MAX_NESTED_ARMS } from './ladder.js';
import { repeat } from './loops.js';
import { binary } from './operators.js';
import { elementAt } from './places.js';
import type { Routine } from './routine.js';
import { describe } from './values.js';

/** Whatever follows a statement that may `return` nests in a test, so a long run of `if` counts as one step. */
function run(routine: Routine, body: readonly Statement[], site: Node): void {
  const runs: Statement[][] = [];
  for (const each of body) {
    if (each.type === 'IfStatement' && runs.at(-1)?.[0]!.type === each.type) runs.at(-1)!.push(each);
    else runs.push([each]);
  }
  const steps = runs.flatMap((each) => (each.length > MAX_NESTED_ARMS ? [each] : each.map((one) => [one])));
  const [{ flow }, span] = [routine, routine.span(site)];
  flow.sequence(steps, span, (step) => {
    for (const each of step) flow.sequence([each], span, () => translate(routine, each));
  });
}

function selection(routine: Routine, node: SwitchStatement): void {
  const [{ flow }, span] = [routine, routine.span(node)];
  const selector = routine.number(evaluate(routine, node.discriminant), node.discriminant);
  const either = (a: Term, b: Term): Term =>
    flow.branch(
      a,
      span,
      () => flow.constant(true),
      () => b,
    ) as Term;
  const seen = new Set<number>();
  const matches = node.cases.map(({ test }) => {
    if (!test) return undefined;
    const value = evaluate(routine, test);
    if (value.is !== 'number' || value.op !== 'constant')
      return routine.fail(test, 'a case must be a constant');
    if (seen.has(value.value)) routine.fail(test, `this switch already has a case for ${value.value}`);
    seen.add(value.value);
    return binary(flow, '===', selector, value, routine.span(test));
  });
  const otherwise = flow.not(
    matches.filter((match) => match !== undefined).reduce(either, flow.constant(false)),
    span,
  );

  const cases = ({ active }: Region): void => {
    flow.write(active, flow.constant(false));
    for (const [index, { consequent }] of node.cases.entries()) {
      const isEntered = either(flow.read(active) as Term, matches[index] ?? otherwise);
      const enter = (): void => (flow.resume(), run(routine, consequent, node));
      if (flow.isReachable)
        flow.branch(isEntered, span, enter, () => flow.write(active, flow.constant(false)));
    }
  };
  routine.inScope(() => flow.region('switch', cases));
}

function eachOf(routine: Routine, node: ForOfStatement): void {
  const [{ flow }, span] = [routine, routine.span(node)];
  const array = inMemory(routine, evaluate(routine, node.right), node.right);
  if (array.is !== 'array') routine.fail(node.right, `for…of takes an array, but this is ${describe(array)}`);
  const counter = { name: 'index' };
  const index = (): Term => flow.known(flow.read(counter)) as Term;
  const turn = (): void => {
    const found = elementAt(routine, array, index(), node.right);
    const item = found.is === 'place' ? found.load() : found;
    const { left } = node;
    if (left.type === 'VariableDeclaration')
      declare(routine, left.declarations[0]!.id, item, left.kind === 'var');
    else assignTo(routine, left, item, left);
    translate(routine, node.body);
  };
  // The loop holds the array too, under a name that no code can spell.
  routine.scopes.at(-1)!.set('', { node, name: '', value: array });
  flow.write(counter, flow.constant(0));
  repeat(routine, node, {
    counter,
    test: () => binary(flow, '<', index(), array.length, span),
    body: () => routine.inScope(turn),
    next: () => flow.write(counter, binary(flow, '+', index(), flow.constant(1), span)),
  });
  flow.forget(counter);
}

/** What a kernel, or a helper with no result, returns is ignored: minifiers return the last expression. */
export function giveBack(routine: Routine, value: AnyNode | null | undefined, site: Node): void {
  const [{ flow }, span] = [routine, routine.span(site)];
  if (value && routine.giveBack) routine.giveBack(evaluate(routine, value), value);
  else if (value) perform(routine, value);
  const helper = flow.targets.findLast((target): target is Region => target.role === 'helper');
  if (helper) flow.leave(helper, span);
  else flow.endKernel(span);
}

export function translate(routine: Routine, node: Statement): void {
  const [{ flow }, span] = [routine, routine.span(node)];
  const tested = (test: AnyNode | null | undefined) => (): Term | void =>
    test ? condition(routine, test) : undefined;
  switch (node.type) {
    case 'EmptyStatement':
      return;
    case 'ExpressionStatement':
      return perform(routine, node.expression);
    case 'VariableDeclaration':
      return declareAll(routine, node);
    case 'BlockStatement':
      return routine.inScope(() => run(routine, node.body, node));
    case 'IfStatement':
      return void choose(
        flow,
        node,
        span,
        (test) => condition(routine, test),
        (side: Statement) => translate(routine, side),
      );
    case 'SwitchStatement':
      return selection(routine, node);
    case 'ReturnStatement':
      return giveBack(routine, node.argument, node);
    case 'BreakStatement': {
      const target = flow.targets.findLast(({ role }) => role === 'loop' || role === 'switch')!;
      return target.role === 'loop' ? flow.breakLoop(span) : flow.leave(target, span);
    }
    case 'ContinueStatement':
      return flow.leave(
        flow.targets.findLast((target): target is Region => target.role === 'turn')!,
        span,
      );
    case 'WhileStatement':
      return repeat(routine, node, { test: tested(node.test), body: () => translate(routine, node.body) });
    case 'DoWhileStatement':
      return repeat(routine, node, { body: () => translate(routine, node.body), next: tested(node.test) });
    case 'ForOfStatement':
      return routine.inScope(() => eachOf(routine, node));
    case 'ForStatement':
      return routine.inScope(() => {
        const { init, test, update, body } = node;
        if (init?.type === 'VariableDeclaration') declareAll(routine, init);
        else if (init) perform(routine, init);
        repeat(
          routine,
          { ...node, start: init?.end ?? node.start },
          {
            test: tested(test),
            body: () => translate(routine, body),
            next: () => void (update && perform(routine, update)),
          },
        );
      });
    default:
      return refuseConstruct(routine, node);
  }
}
