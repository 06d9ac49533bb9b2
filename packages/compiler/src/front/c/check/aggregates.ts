/** Copies and clears arrays and structs, which the IR can only load and store a member at a time. */
import { assign, constant, filled } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import { I32, integerOf, sizeOf } from '../../../ir/types.js';
import { fail } from '../errors.js';
import { apply, test } from './arithmetic.js';
import type { Context } from './context.js';
import { coerce, nullPointer } from './conversions.js';
import type { MemoryPlace, Operand, Place } from './operands.js';
import { elementPlace, memberPlace, stabilize, valueOf, write } from './places.js';
import {
  completeSize,
  innermost,
  isValueType,
  memoryType,
  spell,
  type CType,
  type CValueType,
} from './types.js';

/** An array of more scalars and vectors than this is walked by a loop. */
export const MAX_UNROLLED_ELEMENTS = 16;
/** A struct of more members than this is walked as words, so that nesting cannot multiply the code. */
const MAX_UNROLLED_MEMBERS = 256;

export function zeroOf(type: CValueType): Expression {
  return type.kind === 'pointer' ? nullPointer(type.ir) : filled(type, 0);
}

/** Runs `lower` for `start`, `start + step` and so on, while that is below `end`. */
export function countedLoop(
  context: Context,
  range: {
    readonly start: Expression;
    readonly end: Expression | number;
    readonly step: Expression | number;
  },
  lower: (index: Expression) => void,
): void {
  const { span } = context;
  const index = context.snapshot(range.start, 'index');
  const body = context.block(() => {
    context.breakUnless(test('<', index, range.end), span);
    lower(index);
  });
  context.emit({
    kind: 'loop',
    body,
    continuing: [assign(index.variable, apply('+', index, range.step), span)],
    span,
  });
}

/** Visits the matching scalars, vectors and pointers of places that have one type. */
function eachLeaf(
  context: Context,
  places: readonly MemoryPlace[],
  visit: (leaves: readonly MemoryPlace[]) => void,
): void {
  const { type } = places[0]!;
  if (type.kind !== 'array' && type.kind !== 'struct') return visit(places);
  const wholes = places.map((place) => stabilize(context, place));
  const descend = (part: (whole: MemoryPlace) => MemoryPlace): void =>
    eachLeaf(context, wholes.map(part), visit);
  if (type.kind === 'struct' && !type.ir.union && type.leaves <= MAX_UNROLLED_MEMBERS) {
    for (const member of type.members!) descend((whole) => memberPlace(whole, member));
    return;
  }
  const element: CType =
    type.kind === 'array' ? type.element : integerOf(Math.min(type.ir.alignment, 4), false);
  const size = sizeOf(type.ir);
  const length = size / sizeOf(memoryType(element));
  const visitElement = (index: Expression | number): void =>
    descend((whole) => elementPlace(whole, element, index));
  const leaf = innermost(element);
  if (isValueType(leaf) && size / sizeOf(memoryType(leaf)) <= MAX_UNROLLED_ELEMENTS) {
    for (let index = 0; index < length; index++) visitElement(index);
  } else countedLoop(context, { start: constant(I32, 0), end: length, step: 1 }, visitElement);
}

export function clear(context: Context, place: MemoryPlace): void {
  eachLeaf(context, [place], ([leaf]) => write(context, leaf!, zeroOf(leaf!.type as CValueType)));
}

/** Converts `source` as assignment does, and puts it in `target`. */
export function transfer(context: Context, target: Place, source: Operand): void {
  const { type } = target;
  if (isValueType(type)) return write(context, target, coerce(context, type, valueOf(context, source)));
  completeSize(type, target.span);
  if (source.type !== type || source.kind !== 'memory' || target.kind !== 'memory') {
    fail(`cannot convert '${spell(source.type)}' to '${spell(type)}'`, source.span);
  }
  eachLeaf(context, [target, source], ([to, from]) =>
    write(context, to!, valueOf(context, from!).expression),
  );
}
