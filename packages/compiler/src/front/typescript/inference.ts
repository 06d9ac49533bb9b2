/** The types of variables and of array literals, which widen to hold all that is stored in them. */
import type { Node } from 'acorn';
import { commonType, convert, operandOf, pointerOf, withBits } from './conversions.js';
import type { DataType } from './definition.js';
import type { Routine, VariableType } from './routine.js';
import {
  BOOL,
  computed,
  I32,
  isNewArray,
  LARGE,
  loadedType,
  pointer,
  reachOf,
  spell,
  type ArrayValue,
  type Computed,
  type NewArray,
  type NumberType,
  type Operand,
  type PointerType,
  type Value,
} from './values.js';

function numberTypeAt(routine: Routine, node: Node): NumberType {
  return (routine.typeAt(node) as NumberType | undefined) ?? BOOL;
}

/** Widens the variable or array literal at `node` so that it holds `operand`. */
export function widen(routine: Routine, node: Node, operand: Operand, site: Node): void {
  const type = commonType(routine, [operand, computed(numberTypeAt(routine, node), '')], site);
  // Counting reads the variable as an i32 in any case, and loops are fastest with a plain one.
  const isPlain = type.dtype === 'mixed' && type.reach !== LARGE && routine.isCounter(node);
  routine.setType(node, isPlain ? I32 : type);
}

/** How what is declared at `node` is stored. A `mixed` whose sign is never read, as in most hashes, needs only its bits. */
export function storedType(routine: Routine, node: Node): VariableType {
  const type = routine.typeAt(node) ?? BOOL;
  if ('element' in type)
    return type.inferred ? { ...type, element: storedType(routine, type.inferred) as DataType } : type;
  return type.dtype === 'mixed' && !routine.isSignRead(node) ? I32 : type;
}

/** The value of `code`, which is the variable at `node` or an element of the array literal there. */
export function readStored(routine: Routine, node: Node, code: string): Computed {
  const type = numberTypeAt(routine, node);
  if (type.dtype !== 'mixed') return computed(type, code);
  const bits = routine.isSignRead(node) ? `((int)${code})` : code;
  return withBits(routine, computed(type, routine.markSignRead(node) + code), bits, node);
}

/** Array literals that meet take one element type. */
export function commonPointer(routine: Routine, arrays: readonly PointerType[], site: Node): PointerType {
  const message = 'these arrays differ in their element type, or in where they are stored';
  const { space } = arrays[0]!;
  if (arrays.some((array) => array.space !== space)) routine.fail(site, message);
  const inferred = arrays.findLast((array) => array.inferred)?.inferred;
  const fixed = arrays.filter((array) => !array.inferred).map((array) => array.element);
  if (inferred) {
    for (const each of fixed) widen(routine, inferred, computed(loadedType(each), ''), site);
    for (const array of arrays) routine.shareType(inferred, array.inferred ?? inferred);
  }
  const element = inferred
    ? (storedType(routine, inferred) as DataType)
    : fixed.reduce((widest, next) => (reachOf(next) > reachOf(widest) ? next : widest));
  if (fixed.some((each) => spell(each) !== spell(element))) {
    if (inferred) routine.failIfSettled(site, message);
    else routine.fail(site, message);
  }
  const depth = Math.max(...arrays.map((array) => array.depth ?? 0));
  return { element, space, writable: arrays.every(({ writable }) => writable), inferred, depth };
}

/** Widens the variable at `node` so that it holds `value`, and gives the type that it is stored as. */
export function accommodate(routine: Routine, node: Node, value: Value, site: Node): VariableType {
  const known = routine.typeAt(node);
  if (known ? 'element' in known : value.kind === 'array') {
    const arrays = [pointerOf(routine, value, site), ...(known ? [known as PointerType] : [])];
    routine.setType(node, commonPointer(routine, arrays, site));
  } else widen(routine, node, operandOf(routine, value, site), site);
  return storedType(routine, node);
}

/** The private array `name` that `value` becomes, and the code of the items that it starts with, if not zeros. */
export function layOut(routine: Routine, value: NewArray, name: string): [ArrayValue, items?: string[]] {
  const array = (element: DataType, lengths: readonly number[], inferred?: Node): ArrayValue => ({
    ...pointer({ element, space: 'private', writable: true, inferred, depth: routine.scopes.length }, name),
    lengths,
    stable: true,
  });
  if (value.kind === 'storage') return [array(value.element, value.lengths)];
  const { node, items } = value;
  widen(routine, node, computed(commonType(routine, items, node, 'u32'), ''), node);
  const type = storedType(routine, node) as NumberType;
  return [
    array(type as DataType, [items.length], node),
    items.map((item) => convert(routine, item, type, node)),
  ];
}

/** Gives memory to a new array that has no name of its own. Any other value stays as it is. */
export function inMemory(routine: Routine, value: Value, site: Node): Value {
  if (!isNewArray(value)) return value;
  const name = routine.freshName('items');
  const [array, items] = layOut(routine, value, name);
  const [length] = pointerOf(routine, array, site).lengths;
  const index = routine.freshName('index');
  routine.hoisted.push(`${routine.mark(site)}${spell(array.element)} ${name}[${length}];`);
  const filling =
    items?.map((item, at) => `${name}[${at}] = ${item};`).join('') ??
    `for (int ${index} = 0; ${index} < ${length}; ${index} = ${index} + 1) ${name}[${index}] = 0;`;
  return pointer(array, `({ ${filling} &${name}[0]; })`);
}
