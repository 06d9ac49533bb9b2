/** Finds, reads and writes the places that hold scalars, vectors and pointers. */
import * as build from '../../../ir/build.js';
import type { Expression, Storage } from '../../../ir/expressions.js';
import type { Span } from '../../../ir/span.js';
import { alignmentOf, BOOL, I32, sizeOf, U8, type PointerType, type VectorType } from '../../../ir/types.js';
import { fail } from '../errors.js';
import { checkBytes, MAX_VARIABLE_BYTES } from '../limits.js';
import { cast, choose, reinterpret, test } from './arithmetic.js';
import type { Context } from './context.js';
import { numeric, typed } from './operands.js';
import type { LanesPlace, MemoryPlace, Operand, Place, Value, VariablePlace } from './operands.js';
import { completeSize, isValueType, memoryType, pointerType, spell } from './types.js';
import type { CPointer, CType, Member, Qualified } from './types.js';
import { laneAt, lanesOfValue, pick } from './vectors.js';

function inMemory(
  qualified: Qualified,
  type: CType,
  pointer: Expression,
  alignment: number,
  span: Span,
): MemoryPlace {
  const { space } = pointer.type as PointerType;
  return {
    kind: 'memory',
    type,
    const: qualified.const,
    volatile: qualified.volatile,
    space,
    pointer,
    alignment,
    span,
  };
}

/** What is known of an address that lies a multiple of `bytes` past an aligned one. */
function alignmentAfter(alignment: number, bytes: number): number {
  return bytes === 0 ? alignment : Math.min(alignment, bytes & -bytes);
}

export function createStorage(name: string, qualified: Qualified, span: Span): Storage {
  checkBytes(`'${name}'`, completeSize(qualified.type, span), MAX_VARIABLE_BYTES, span);
  const type = memoryType(qualified.type);
  const alignment = Math.max(alignmentOf(type), qualified.alignment ?? 1);
  return { name, type, space: qualified.space ?? 'private', alignment };
}

export function storagePlace(
  context: Context,
  storage: Storage,
  qualified: Qualified,
  span: Span,
): MemoryPlace {
  const pointer = build.address(storage, context.unit.addressBytes);
  return inMemory(qualified, qualified.type, pointer, storage.alignment, span);
}

/** New private memory, in scope from here. */
export function reserve(context: Context, name: string, qualified: Qualified, span: Span): MemoryPlace {
  const storage = createStorage(name, qualified, span);
  context.emit({ kind: 'reserve', storage, span });
  return storagePlace(context, storage, qualified, span);
}

export function dereference({ target }: CPointer, pointer: Expression, span: Span): MemoryPlace {
  // An `aligned` attribute on a typedef may promise less than the type's own alignment.
  const alignment = Math.min(alignmentOf(memoryType(target.type)), target.alignment ?? Infinity);
  return inMemory(target, target.type, pointer, alignment, span);
}

export function retarget(pointer: Expression, type: CType): Expression {
  return reinterpret({ ...(pointer.type as PointerType), pointee: memoryType(type) }, pointer);
}

export function advance(pointer: Expression, index: Expression): Expression {
  if (index.kind === 'constant' && !index.value) return pointer;
  return build.offset(pointer, sizeOf(index.type) < 4 ? cast(I32, index) : index);
}

/** One of the `element`s that fill a place: an array's, a vector's, or the words of anything. */
export function elementPlace(
  whole: MemoryPlace,
  element: CType,
  at: Expression | number,
  span = whole.span,
): MemoryPlace {
  const index = typeof at === 'number' ? build.constant(I32, at) : at;
  const stride = sizeOf(memoryType(element));
  const alignment = alignmentAfter(whole.alignment, stride * (typeof at === 'number' ? at : 1));
  return inMemory(whole, element, advance(retarget(whole.pointer, element), index), alignment, span);
}

export function memberPlace(whole: MemoryPlace, member: Member, span = whole.span): MemoryPlace {
  const { type, field } = member;
  const qualified = { type, const: whole.const || member.const, volatile: whole.volatile || member.volatile };
  const alignment = alignmentAfter(whole.alignment, field.offset);
  return inMemory(qualified, type, build.member(whole.pointer, field), alignment, span);
}

export function addressOf(context: Context, place: MemoryPlace, type: CType, span: Span): Value {
  const target = { type, const: place.const, volatile: place.volatile, space: place.space };
  return typed(pointerType(target, context.unit.addressBytes, span), retarget(place.pointer, type), span);
}

function accessAlignment(place: MemoryPlace): number {
  return Math.min(place.alignment, alignmentOf(memoryType(place.type)));
}

/** Reads a place. An array gives the address of its first element. */
export function valueOf(context: Context, operand: Operand): Value {
  if (operand.kind === 'value') return operand;
  const { type, span } = operand;
  if (operand.kind === 'memory' && type.kind === 'array')
    return addressOf(context, operand, type.element, span);
  if (operand.kind === 'nothing' || !isValueType(type)) {
    fail(`expected a number, a vector or a pointer, but this has type '${spell(type)}'`, span);
  }
  if (operand.known) return typed(type, operand.known, span);
  switch (operand.kind) {
    case 'variable':
      return typed(type, build.read(operand.variable), span);
    case 'lanes':
      return numeric(pick(valueOf(context, operand.vector).expression, operand.lanes), span);
    case 'indexedLane':
      return numeric(laneAt(context, valueOf(context, operand.vector).expression, operand.index), span);
    case 'memory': {
      const plain = build.load(operand.pointer, span, accessAlignment(operand));
      const loaded = operand.volatile ? { ...plain, volatile: true } : plain;
      return typed(type, type === BOOL ? cast(BOOL, loaded) : loaded, span);
    }
  }
}

export function modifiable(operand: Operand, span: Span): Place {
  if (operand.kind === 'value' || operand.kind === 'nothing')
    fail('this expression cannot be assigned to', span);
  if (operand.type.kind === 'array') fail('an array cannot be assigned to; copy its elements', span);
  const whole = 'vector' in operand ? operand.vector : operand;
  if (whole.const || whole.space === 'constant') {
    fail(`cannot assign to a read-only '${spell(whole.type, whole)}'`, span);
  }
  if (operand.kind === 'lanes' && new Set(operand.lanes).size < operand.lanes.length) {
    fail('cannot assign to a swizzle that names a lane twice', span);
  }
  return operand;
}

/** The same place, found once, so that it can be used several times. */
export function stabilize<Kind extends Place>(context: Context, place: Kind): Kind {
  switch (place.kind) {
    case 'variable':
      return place;
    case 'memory':
      return { ...place, pointer: context.share(place.pointer, 'pointer') };
    case 'lanes':
      return { ...place, vector: stabilize(context, place.vector) };
    case 'indexedLane':
      return { ...place, index: context.share(place.index, 'lane') };
  }
}

/** `value` already has the type of the place. */
export function write(context: Context, place: Place, value: Expression): void {
  const { span } = place;
  switch (place.kind) {
    case 'variable':
      return context.emit(build.assign(place.variable, value, span));
    case 'memory': {
      const store = build.store(
        place.pointer,
        place.type === BOOL ? cast(U8, value) : value,
        span,
        accessAlignment(place),
      );
      return context.emit(place.volatile ? { ...store, volatile: true } : store);
    }
    case 'lanes':
      return writeLanes(context, place, value);
    case 'indexedLane': {
      const old = build.read(place.vector.variable);
      const { length } = old.type as VectorType;
      const numbers = build.construct(Array.from({ length }, (_, index) => build.constant(I32, index)));
      const chosen = test('==', numbers, build.splat(place.index, length));
      return write(context, place.vector, choose(chosen, build.splat(value, length), old));
    }
  }
}

function writeLanes(context: Context, { vector, lanes, span }: LanesPlace, value: Expression): void {
  const { element, length } = vector.type as VectorType;
  if (vector.kind === 'variable')
    return write(context, { ...vector, span }, merged(context, vector, lanes, value));
  // One store a lane, since another work-item may own the rest. All that they need is read before the first.
  const several = lanes.length > 1;
  const whole = several ? stabilize(context, vector) : vector;
  const parts = lanesOfValue(context, several && context.loads(value) ? context.snapshot(value) : value);
  for (const [index, lane] of lanes.entries()) {
    if (lane < length) write(context, elementPlace(whole, element, lane, span), parts[index]!);
  }
}

function merged(
  context: Context,
  { variable }: VariablePlace,
  lanes: readonly number[],
  value: Expression,
): Expression {
  const old = build.read(variable);
  const { length } = variable.type as VectorType;
  if (lanes.length === 1) return lanes[0]! < length ? build.insert(old, lanes[0]!, value) : old;
  const parts = lanesOfValue(context, value);
  return build.construct(
    Array.from({ length }, (_, lane) => parts[lanes.indexOf(lane)] ?? build.lane(old, lane)),
  );
}
