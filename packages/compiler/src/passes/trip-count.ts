/** Counts the trips of a loop by running, on constants, only the statements that its exit test depends on. */
import type { Expression, Variable } from '../ir/expressions.js';
import { isExitTest } from '../ir/jumps.js';
import type { Assign, Block, Declare, If, Loop, Statement } from '../ir/statements.js';
import { blocksOf, mapOperands, walkExpression, walkStatements } from '../ir/traverse.js';
import { fold, isLiteral } from './fold.js';

/** What a variable is known to hold just before the loop. */
export type Knowledge = (variable: Variable) => Expression | undefined;

/** What unrolling may still spend. Counting a trip costs one, which bounds the work on loops that stay. */
export interface Budget {
  remaining: number;
  /** Whether it is also spent on loops that index local memory. */
  readonly forLocalMemory?: boolean;
  /** Refuses to copy what the target will make much larger than it looks, whatever `#pragma unroll` says. */
  readonly mayCopy?: (trip: Block, copies: number) => boolean;
}

export interface TripCount {
  readonly test: If;
  /** How many times the test lets the loop go on. */
  readonly trips: number;
  /** The variables that the test depends on and the loop changes. */
  readonly counters: ReadonlySet<Variable>;
}

const isDefinition = (statement: Statement): statement is Assign | Declare =>
  statement.kind === 'assign' || statement.kind === 'declare';

/** Assumes that the loop has no `continue`. Its other `break`s may leave it sooner. */
export function countTrips(
  loop: Loop,
  known: Knowledge,
  maxTrips: number,
  budget: Budget,
): TripCount | undefined {
  const statements = [...loop.body, ...loop.continuing];
  const test = loop.continuing.find(isExitTest) ?? loop.body.find(isExitTest);
  if (!test) return undefined;

  const definitions = new Map<Variable, (Assign | Declare)[]>();
  const conditional = new Set<Variable>();
  for (const statement of statements) {
    if (isDefinition(statement)) {
      if (!definitions.get(statement.variable)?.push(statement))
        definitions.set(statement.variable, [statement]);
    }
    for (const inner of blocksOf(statement)) {
      walkStatements(inner, (each) => each.kind === 'assign' && conditional.add(each.variable));
    }
  }
  const inputs = new Set<Variable>();
  const addInputs = (value: Expression | undefined): void =>
    value && walkExpression(value, (node) => node.kind === 'read' && inputs.add(node.variable));
  addInputs(test.condition);
  for (const input of inputs) {
    if (conditional.has(input)) return undefined;
    for (const { value } of definitions.get(input) ?? []) addInputs(value);
  }

  const values = new Map<Variable, Expression | undefined>();
  const define = (variable: Variable, value: Expression | undefined): unknown =>
    values.set(variable, value && isLiteral(value) ? value : undefined);
  const run = (node: Expression): Expression =>
    node.kind === 'read' ? (values.get(node.variable) ?? node) : fold(mapOperands(node, run));
  for (const input of inputs) define(input, known(input));
  const slice = statements.filter(
    (each) => each === test || (isDefinition(each) && inputs.has(each.variable)),
  );
  for (let trips = 0; trips <= maxTrips && budget.remaining > 0; trips++, budget.remaining--) {
    for (const statement of slice) {
      if (isDefinition(statement)) {
        define(statement.variable, statement.value && run(statement.value));
        continue;
      }
      const condition = run(test.condition);
      if (condition.kind !== 'constant') return undefined;
      if ((condition.value ? test.then : test.otherwise).length === 0) continue;
      return { test, trips, counters: new Set([...inputs].filter((input) => definitions.has(input))) };
    }
  }
  return undefined;
}
