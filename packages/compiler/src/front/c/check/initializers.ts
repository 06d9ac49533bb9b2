/** Matches an initialiser to its type, through designators and elided braces, then stores it or writes its bytes. */
import { constant } from '../../../ir/build.js';
import type { Span } from '../../../ir/span.js';
import { BOOL, I32, sizeOf } from '../../../ir/types.js';
import { fail, refuse } from '../errors.js';
import type * as Syntax from '../syntax/tree.js';
import { clear, MAX_UNROLLED_ELEMENTS, transfer, zeroOf } from './aggregates.js';
import { writeConstant } from './constants.js';
import type { Context } from './context.js';
import { coerce } from './conversions.js';
import { integerConstant, lowerOperand, lowerValues } from './expressions.js';
import { stringBytes } from './literals.js';
import { numeric, typed, type MemoryPlace, type Operand, type Value } from './operands.js';
import { elementPlace, memberPlace, valueOf } from './places.js';
import { memberPath } from './selectors.js';
import { arrayType, completeSize, isValueType, memoryType, spell } from './types.js';
import type { CArray, CRecord, CType, CValueType } from './types.js';
import { vectorLiteral } from './vectors.js';

/** The elements or members that were given, by index. The others are zero. */
type Parts = Map<number, Contents>;
/** A value has been converted already. Any other operand is a struct to copy. */
export type Contents = Operand | Parts;

/** An array or struct that is being filled, and the part that is next. */
interface Level {
  readonly type: CArray | CRecord;
  readonly parts: Parts;
  index: number;
}

function partCount({ type }: Level): number {
  return type.kind === 'array' ? (type.length ?? Infinity) : type.members!.length;
}

function partType({ type, index }: Level): CType {
  return type.kind === 'array' ? type.element : type.members![index]!.type;
}

function isUnion(type: CType): boolean {
  return type.kind === 'struct' && type.ir.union;
}

function takesString(type: CType): boolean {
  return (
    type.kind === 'array' &&
    type.element.kind === 'scalar' &&
    type.element.size === 1 &&
    type.element !== BOOL
  );
}

function converted(context: Context, type: CType, operand: Operand): Operand {
  if (isValueType(type)) return typed(type, coerce(context, type, valueOf(context, operand)), operand.span);
  if (type.kind === 'array') fail('an array is initialised with a list in braces', operand.span);
  return operand.type === type
    ? operand
    : fail(`cannot convert '${spell(operand.type)}' to '${spell(type)}'`, operand.span);
}

function stringContents(
  context: Context,
  type: CArray,
  { tokens, span }: Syntax.ExpressionOf<'string'>,
): Parts {
  const bytes = stringBytes(tokens);
  const { element, length = bytes.length } = type;
  if (bytes.length - 1 > length) context.unit.warn(`this string is too long for '${spell(type)}'`, span);
  return new Map(
    bytes
      .slice(0, length)
      .map((byte, index) => [index, converted(context, element, numeric(constant(I32, byte), span))]),
  );
}

function bracedValue(context: Context, type: CValueType, { items, span }: Syntax.InitializerList): Value {
  if (items.length === 0) return typed(type, zeroOf(type), span);
  const values = items.map(({ designators, value }) => {
    if (designators[0]) fail(`'${spell(type)}' has no members or elements to designate`, designators[0].span);
    return value;
  });
  if (type.kind === 'vector' && values.every((value) => value.kind !== 'list')) {
    return numeric(vectorLiteral(context, type, lowerValues(context, values), span), span);
  }
  if (values[1]) fail(`too many initialisers for '${spell(type)}'`, values[1].span);
  return readInitializer(context, type, values[0]!) as Value;
}

/** C's "current object": the path from the braces being read to the part that the next item fills. */
class Position {
  readonly #levels: Level[];

  constructor(type: CArray | CRecord, parts: Parts) {
    this.#levels = [{ type, parts, index: 0 }];
  }

  get #level(): Level {
    return this.#levels.at(-1)!;
  }

  get type(): CType {
    return partType(this.#level);
  }

  /** Steps into the current part, keeping what earlier items put there. */
  enter(span: Span): void {
    const { type } = this;
    if (type.kind !== 'array' && type.kind !== 'struct')
      fail(`'${spell(type)}' has no parts to designate`, span);
    const earlier = this.#level.parts.get(this.#level.index);
    const parts = earlier instanceof Map ? earlier : new Map<number, Contents>();
    this.#set(parts);
    this.#levels.push({ type, parts, index: 0 });
  }

  fill(contents: Contents): void {
    this.#set(contents);
    this.#advance();
  }

  /** Leaves the parts that are full. Returns false when the whole is. */
  findRoom(): boolean {
    while (this.#level.index >= partCount(this.#level)) {
      if (this.#levels.length === 1) return false;
      this.#levels.pop();
      this.#advance();
    }
    return true;
  }

  designate(context: Context, designators: readonly Syntax.Designator[]): void {
    this.#levels.length = 1;
    for (const [step, designator] of designators.entries()) {
      const { span } = designator;
      if (step > 0) this.enter(span);
      const level = this.#level;
      if ('name' in designator && level.type.kind === 'struct') {
        for (const [depth, index] of memberPath(level.type, designator.name, span).entries()) {
          if (depth > 0) this.enter(span);
          this.#level.index = index;
        }
      } else if ('index' in designator && level.type.kind === 'array') {
        level.index = Number(integerConstant(context, designator.index, 'a designator'));
        if (level.index < 0 || level.index >= partCount(level))
          fail(`'${spell(level.type)}' has no element ${level.index}`, span);
      } else fail(`this designator does not suit '${spell(level.type)}'`, span);
    }
  }

  #set(contents: Contents): void {
    const { type, parts, index } = this.#level;
    if (isUnion(type)) parts.clear();
    parts.set(index, contents);
  }

  #advance(): void {
    this.#level.index += isUnion(this.#level.type) ? Infinity : 1;
  }
}

function fillFromExpression(context: Context, position: Position, node: Syntax.Expression): void {
  const isAggregate = (): boolean => !isValueType(position.type);
  if (node.kind === 'string') {
    while (isAggregate() && !takesString(position.type)) position.enter(node.span);
    return position.fill(readInitializer(context, position.type, node));
  }
  const before = context.mark().position;
  const operand = lowerOperand(context, node);
  while (isAggregate() && (position.type.kind === 'array' || position.type !== operand.type))
    position.enter(node.span);
  const part = converted(context, position.type, operand);
  // The stores come after all the items, and by then a later one may have undone this one's effect.
  const hadEffects =
    part.kind === 'value' && context.mark().position > before && !context.isTemporary(part.expression);
  position.fill(hadEffects ? { ...part, expression: context.snapshot(part.expression) } : part);
}

export function readInitializer(context: Context, type: CType, node: Syntax.Initializer): Contents {
  if (type.kind !== 'array') completeSize(type, node.span);
  const only = node.kind === 'list' && node.items.length === 1 ? node.items[0]!.value : node;
  if (only.kind === 'string' && takesString(type)) return stringContents(context, type as CArray, only);
  if (node.kind !== 'list') return converted(context, type, lowerOperand(context, node));
  if (isValueType(type)) return bracedValue(context, type, node);

  const parts: Parts = new Map();
  const position = new Position(type as CArray | CRecord, parts);
  for (const { designators, value } of node.items) {
    if (designators.length > 0) position.designate(context, designators);
    if (!position.findRoom()) context.unit.warn(`too many initialisers for '${spell(type)}'`, value.span);
    else if (value.kind === 'list') position.fill(readInitializer(context, position.type, value));
    else fillFromExpression(context, position, value);
  }
  return parts;
}

/** The type, with the length that its initialiser gives an array that has none. */
export function completed(type: CType, contents: Contents, span: Span): CType {
  if (type.kind !== 'array' || type.length || !(contents instanceof Map)) return type;
  let length = 0;
  for (const index of contents.keys()) length = Math.max(length, index + 1);
  return arrayType(type.element, length, span);
}

export function storeContents(context: Context, place: MemoryPlace, contents: Contents | undefined): void {
  if (!contents) return clear(context, place);
  if (!(contents instanceof Map)) return transfer(context, place, contents);
  const type = place.type as CArray | CRecord;
  const count = type.kind === 'array' ? type.length! : type.members!.length;
  const clearsFirst = isUnion(type) || count - contents.size > MAX_UNROLLED_ELEMENTS;
  if (clearsFirst) clear(context, place);
  for (const index of clearsFirst ? contents.keys() : Array(count).keys()) {
    const part =
      type.kind === 'array'
        ? elementPlace(place, type.element, index)
        : memberPlace(place, type.members![index]!);
    storeContents(context, part, contents.get(index));
  }
}

export function writeContents(bytes: Uint8Array, offset: number, type: CType, contents: Contents): void {
  if (contents instanceof Map) {
    for (const [index, part] of contents) {
      if (type.kind === 'array')
        writeContents(bytes, offset + index * sizeOf(memoryType(type.element)), type.element, part);
      else {
        const member = (type as CRecord).members![index]!;
        writeContents(bytes, offset + member.field.offset, member.type, part);
      }
    }
  } else if (
    contents.kind === 'memory' &&
    contents.pointer.kind === 'address' &&
    contents.pointer.storage.contents
  ) {
    bytes.set(contents.pointer.storage.contents, offset);
  } else if (contents.kind !== 'value' || !writeConstant(bytes, offset, contents.expression)) {
    if (type.kind === 'pointer')
      refuse('addresses in constant data are not supported; store indices', contents.span);
    fail('constant data must be initialised with values known at compile time', contents.span);
  }
}
