/**
 * Tells a work queue from a hand-over. Its loop also has an atomic, barriers and stores, but the counter only deals
 * out tickets, and each ticket picks elements of its own.
 */
import type { Expression, Storage, Variable } from '../../ir/expressions.js';
import type { Block } from '../../ir/statements.js';
import { sameExpression } from '../../ir/same.js';
import { declaredBy, operandsOf, someExpression, walkStatements } from '../../ir/traverse.js';
import { analyzeRoots, type Root } from '../roots.js';
import type { MemoryEvent } from './events.js';

/** Returns whether an expression is sure to be computed from one of the `tickets`. */
function followTickets(body: Block, tickets: ReadonlySet<Variable>): (value: Expression) => boolean {
  const rootsOf = analyzeRoots(body);
  const definitions: [holder: Root, inputs: readonly Expression[]][] = [];
  walkStatements(body, (statement) => {
    const result = declaredBy(statement);
    if (statement.kind === 'declare' || statement.kind === 'assign') {
      if (statement.value) definitions.push([statement.variable, [statement.value]]);
    } else if (statement.kind === 'store') {
      for (const root of rootsOf(statement.pointer)) definitions.push([root, [statement.value]]);
    } else if (result && !tickets.has(result)) {
      definitions.push([result, statement.kind === 'atomic' ? [] : operandsOf(statement)]);
    }
  });

  const holders = new Set<Root>([...tickets, ...definitions.map(([holder]) => holder)]);
  const holds = (root: Root): boolean => holders.has(root) && (root as Storage).space !== 'global';
  const isDerived = (value: Expression): boolean =>
    someExpression(value, (node) =>
      node.kind === 'load'
        ? [...rootsOf(node.pointer)].some(holds)
        : node.kind === 'read' && holds(node.variable),
    );
  for (let size = Infinity; holders.size < size;) {
    size = holders.size;
    for (const [holder, inputs] of definitions) if (!inputs.some(isDerived)) holders.delete(holder);
  }
  return isDerived;
}

/** Returns whether the accesses to some data are dealt out by the `counter`, so that no two meet through it. */
export function analyzeTickets(
  body: Block,
  counter: readonly MemoryEvent[],
): (data: readonly MemoryEvent[]) => boolean {
  const draws = ({ node, pointer, observes }: MemoryEvent): boolean =>
    node.kind === 'atomic' &&
    node.operator === 'add' &&
    observes &&
    sameExpression(pointer, counter[0]!.pointer);
  if (!counter.every(draws)) return () => false;
  const tickets = counter.flatMap(({ node }) => (node.kind === 'atomic' && node.result ? [node.result] : []));
  const isDerived = followTickets(body, new Set(tickets));
  return (data) =>
    data.every(({ pointer }) => isDerived(pointer)) &&
    (data.every(({ node }) => node.kind === 'store') ||
      data.every(({ pointer }) => sameExpression(pointer, data[0]!.pointer)));
}
