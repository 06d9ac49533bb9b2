/**
 * Makes it plain to the WGSL compiler that a loop which steps by one will end.
 *
 * Tint adds a 64-bit countdown to every loop but a `for` that declares its counter, steps it by one and compares it
 * with a value fixed beforehand. That costs as much as a short body does. This gives such a counter to the loops that C
 * spells otherwise: with the counter declared earlier, a computed bound, several steps or several conditions.
 *
 * Assumes resolved pointers. Guarantees the same trips, and no dead code.
 */
import * as build from '../../ir/build.js';
import type { Expression, Storage, Variable } from '../../ir/expressions.js';
import { breakCondition, hasJump, negate } from '../../ir/jumps.js';
import type { Assign, Block, Loop, Statement } from '../../ir/statements.js';
import { mapBlocks, rewrite, someExpression, walkStatements } from '../../ir/traverse.js';
import { removeDeadCode } from '../dead-code.js';
import { splitSum } from '../fold.js';
import { locate } from '../resolve-pointers.js';

function conjunctsOf(node: Expression): Expression[] {
  return node.kind === 'binary' && node.operator === '&'
    ? [node.left, node.right].flatMap(conjunctsOf)
    : [node];
}

function stepsByOne({ variable, value }: Assign): boolean {
  const [rest, term] = splitSum(value);
  return rest?.kind === 'read' && rest.variable === variable && (term === 1n || term === -1n);
}

/** What `variable` was given just before a loop. Only a constant is sure to be the same after other declarations. */
function startOf(variable: Variable, before: Block): Expression | undefined {
  const isOwn = (each: Statement): boolean => 'variable' in each && each.variable === variable;
  const last = before.findLast((each) => isOwn(each) || each.kind !== 'declare');
  if (!last || !isOwn(last) || !('variable' in last)) return undefined;
  return last === before.at(-1) || last.value?.kind === 'constant' ? last.value : undefined;
}

function withCounter(loop: Loop, before: Block, readOnly: ReadonlySet<Storage>): Block {
  const { body, continuing, span } = loop;
  const exit = breakCondition(body[0]);
  const first = body[0];
  if ((!exit && first?.kind !== 'declare') || hasJump(continuing, 'break')) return [loop];
  const assignments = new Map<Variable, Assign[]>();
  walkStatements([loop], (each) => {
    if (each.kind === 'assign' && !assignments.get(each.variable)?.push(each))
      assignments.set(each.variable, [each]);
  });
  const varies = (node: Expression): boolean =>
    node.kind === 'read'
      ? assignments.has(node.variable)
      : node.kind === 'load' && (node.volatile || !readOnly.has(locate(node.pointer).storage));
  // A bound may be worked out in statements of its own, which the first trip would run in any case.
  if (
    first?.kind === 'declare' &&
    first.value &&
    !assignments.has(first.variable) &&
    !someExpression(first.value, varies)
  )
    return [first, ...withCounter({ ...loop, body: body.slice(1) }, before, readOnly)];
  if (!exit) return [loop];
  const skips = hasJump(body, 'continue');
  const everyTrip = skips ? continuing : [...body, ...continuing];
  const conditions = conjunctsOf(negate(exit));

  for (const test of conditions) {
    if (test.kind !== 'compare' || !/[<>]/.test(test.operator)) continue;
    if (test.left.kind !== 'read' || someExpression(test.right, varies)) continue;
    const { variable } = test.left;
    const [step, another] = assignments.get(variable) ?? [];
    if (!step || another || !everyTrip.includes(step) || !stepsByOne(step)) continue;

    // The variable keeps following the counter, for as long as anything reads it.
    const counter = { ...variable };
    const bound = { name: `${variable.name}_end`, type: variable.type };
    const onCounter = (block: Block): Block =>
      rewrite(block, {
        expression: (node) =>
          node.kind === 'read' && node.variable === variable ? build.read(counter) : node,
      });
    const stopUnless = (condition: Expression): Statement =>
      build.branch(condition, [], [{ kind: 'break', span }], span);
    const isNamed = test.right.kind === 'constant' || test.right.kind === 'read';
    const others = conditions.filter((each) => each !== test).map(stopUnless);
    const trip = [...others, ...body.slice(1), ...continuing];
    const end = trip.indexOf(step) + 1;
    const counted = [...onCounter(trip.slice(0, end)), ...trip.slice(end)];
    const tail = skips ? counted.splice(-continuing.length) : [];
    const given = startOf(variable, before);
    return [
      build.declare(bound, test.right, span),
      build.declare(counter, given && !someExpression(given, varies) ? given : test.left, span),
      {
        ...loop,
        body: [
          stopUnless({ ...test, left: build.read(counter), right: isNamed ? test.right : build.read(bound) }),
          ...counted,
        ],
        continuing: [...tail, ...onCounter([{ ...step, variable: counter }])],
      },
    ];
  }
  return [loop];
}

export function countLoops(block: Block, readOnly: ReadonlySet<Storage>): Block {
  const visit = (statements: Block): Block =>
    statements.flatMap((statement, index) => {
      const visited = mapBlocks(statement, visit);
      return visited.kind === 'loop' ? withCounter(visited, statements.slice(0, index), readOnly) : visited;
    });
  return removeDeadCode(visit(block));
}
