/**
 * Decides whether and how to unroll a loop. It follows `#pragma unroll`, and unrolls a short loop unasked when
 * its counter indexes a private array, which can then live in registers. The copies are not yet simplified.
 */
import type { Expression, Variable } from '../ir/expressions.js';
import { hasJump } from '../ir/jumps.js';
import type { Block, Loop, Statement } from '../ir/statements.js';
import { blocksOf, operandsOf, someExpression, someStatement, walkStatements } from '../ir/traverse.js';
import type { AddressSpace } from '../ir/types.js';
import { cloneBlock } from './clone.js';
import { codeSize } from './code-size.js';
import { countTrips, type Budget, type Knowledge } from './trip-count.js';

/** How much unrolling may add to a kernel. The loops that would pass it stay loops. */
export const UNROLL_BUDGET = 250_000;
const MAX_COUNTED_TRIPS = 4096;
const MAX_AUTOMATIC_TRIPS = 32;
const MAX_AUTOMATIC_SIZE = 8192;
/** Constant offsets into local memory save less than registers do. */
const MAX_LOCAL_SIZE = 2048;
/** What a loop inside one is taken to grow by, when it is unrolled in its turn. */
const NESTED_GROWTH = 4;

/** Turns `if (skip) continue; rest` into `if (skip) {} else rest`. */
function withoutContinue(body: Block): Block {
  const index = body.findIndex((each) => each.kind === 'if' && each.then.at(-1)?.kind === 'continue');
  const skip = body[index];
  if (skip?.kind !== 'if') return body;
  const otherwise = withoutContinue([...skip.otherwise, ...body.slice(index + 1)]);
  return [...body.slice(0, index), { ...skip, then: skip.then.slice(0, -1), otherwise }];
}

function loopDepth(block: Block): number {
  let depth = 0;
  for (const statement of block) {
    for (const inner of blocksOf(statement))
      depth = Math.max(depth, loopDepth(inner) + Number(statement.kind === 'loop'));
  }
  return depth;
}

function indexes(space: AddressSpace, block: Block, counters: Iterable<Variable>): boolean {
  const derived = new Set(counters);
  const varies = (value: Expression): boolean =>
    someExpression(value, (node) => node.kind === 'read' && derived.has(node.variable));
  const isIndexing = (node: Expression): boolean =>
    node.kind === 'offset' && node.type.space === space && varies(node.index);
  walkStatements(
    block,
    (each) => 'variable' in each && each.value && varies(each.value) && derived.add(each.variable),
  );
  return someStatement(block, (each) =>
    operandsOf(each).some((operand) => someExpression(operand, isIndexing)),
  );
}

function copies(block: Block, count: number): Statement[] {
  return Array.from({ length: count }, () => cloneBlock(block)).flat();
}

/** What takes the place of `loop`, if it is to be unrolled. That is paid for from `budget`. */
export function unroll(loop: Loop, known: Knowledge, budget: Budget): Block | undefined {
  const { span, unroll: hint } = loop;
  const body = withoutContinue(loop.body);
  if (Number(hint) <= 1 || body.at(-1)?.kind === 'break' || hasJump(body, 'continue')) return undefined;
  const count = countTrips({ ...loop, body }, known, hint ? MAX_COUNTED_TRIPS : MAX_AUTOMATIC_TRIPS, budget);
  if (!count && typeof hint !== 'number') return undefined;

  const trip = [...body, ...loop.continuing];
  const wanted = Math.min(count?.trips ?? Infinity, typeof hint === 'number' ? hint : Infinity);
  if (wanted > 1 && budget.mayCopy?.(trip, wanted * NESTED_GROWTH ** loopDepth(trip)) === false)
    return undefined;
  const size = codeSize(trip);
  const afford = (times: number): boolean => {
    if (size * times > budget.remaining) return false;
    budget.remaining -= size * times;
    return true;
  };
  const loopOf = (block: Block): Loop => ({ kind: 'loop', body: block, continuing: [], unroll: 1, span });
  if (!count) return afford(Number(hint) - 1) ? [loopOf(copies(trip, Number(hint)))] : undefined;

  const { test, trips, counters } = count;
  const untested = trip.filter((each) => each !== test);
  let unrolled: Block;
  if (typeof hint === 'number' && hint < trips) {
    // With the odd trips peeled off, only the first copy in the loop can be the one that leaves it.
    if (!afford((trips % hint) + hint - 1)) return undefined;
    unrolled = [
      ...copies(untested, trips % hint),
      loopOf([...copies(trip, 1), ...copies(untested, hint - 1)]),
    ];
  } else {
    const lastTrip = trip.slice(0, trip.indexOf(test));
    const extraCopies = trips - Number(lastTrip.length === 0);
    const grown = size * trips * NESTED_GROWTH ** loopDepth(trip);
    const isWanted =
      hint !== undefined ||
      extraCopies <= 0 ||
      (grown <= MAX_AUTOMATIC_SIZE && indexes('private', trip, counters)) ||
      (budget.forLocalMemory && grown <= MAX_LOCAL_SIZE && indexes('local', trip, counters));
    if (!isWanted || !afford(extraCopies)) return undefined;
    unrolled = [...copies(untested, trips), ...copies(lastTrip, 1)];
  }
  return hasJump(unrolled, 'break') ? [loopOf([...unrolled, { kind: 'break', span }])] : unrolled;
}
