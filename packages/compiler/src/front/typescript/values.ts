/** What an expression stands for. Only numbers and arrays exist at run time; `code` is OpenCL C. */
import { FORMATS } from '../../ir/formats.js';
import type { Node } from 'acorn';
import type { ArrayType, DataType, ParameterType } from './definition.js';

/**
 * From the narrowest to the widest: two of them meet in the later. `mixed` is where an `i32` meets a `u32` that it
 * may not hold. It is a sign and a magnitude of 32 bits, kept in a `long`.
 */
export const SCALARS = ['bool', 'u32', 'i32', 'mixed', 'f32', 'f64'] as const;
export type Scalar = (typeof SCALARS)[number];

/** Below 2³¹, so that an `i32` holds it: an id, a counter, a byte. */
export const SMALL = 0;
/** An argument, an element, a sum or a product. It keeps its value, but subtracting from it gives an `i32`. */
export const UNKNOWN = 1;
/** Meant to fill 32 bits: it comes of `>>> 0`, or of a constant that does. */
export const LARGE = 2;

export interface NumberType {
  readonly dtype: Scalar;
  readonly lanes: number;
  /** How large a `u32` or a `mixed` may be: `SMALL`, `LARGE`, or by default `UNKNOWN`. */
  readonly reach?: number;
}

/** A number that is known. It takes its type from its value and its neighbours. */
export interface Literal {
  readonly kind: 'literal';
  readonly value: number;
}

export interface Computed {
  readonly kind: 'computed';
  readonly type: NumberType;
  readonly code: string;
  /** It may be evaluated any number of times, anywhere. */
  readonly stable?: boolean;
  /** The integers that it is the quotient of, so that rounding it can be exact. */
  readonly quotient?: readonly [Operand, Operand];
  /** Its code as another scalar type, where that is more exact or cheaper than converting `code`. */
  readonly directly?: (to: NumberType) => string | undefined;
}

export type Operand = Literal | Computed;

export interface PointerType extends ArrayType {
  /** The array literal that it may point to, which takes its element type from what is stored in it. */
  readonly inferred?: Node;
  /** How many scopes enclose the shortest-lived private array that it may point to. */
  readonly depth?: number;
}

export interface ArrayValue extends PointerType {
  readonly kind: 'array';
  readonly code: string;
  readonly stable?: boolean;
  /** Those applied so far to an array of several dimensions. */
  readonly indices: readonly Computed[];
  /** Of the dimensions that are left. A pointer has one, of unknown length. */
  readonly lengths: readonly (number | undefined)[];
}

export interface Callable {
  readonly kind: 'function';
  call(args: readonly Value[], site: Node): Value;
}

export interface RecordValue {
  readonly kind: 'record';
  readonly name: string;
  readonly members: ReadonlyMap<string, Value>;
}

/** An array literal or a `t.privateArray(…)`, before it has been given a place in memory. */
export type NewArray =
  | { readonly kind: 'list'; readonly node: Node; readonly items: readonly Operand[] }
  | { readonly kind: 'storage'; readonly element: DataType; readonly lengths: readonly number[] };

export type Value =
  | Operand
  | ArrayValue
  | Callable
  | RecordValue
  | { readonly kind: 'text'; readonly value: string }
  | NewArray
  | { readonly kind: 'void'; readonly code: string };

export const scalar = <Name extends Scalar>(dtype: Name): { dtype: Name; lanes: 1 } => ({ dtype, lanes: 1 });
export const [BOOL, U32, I32] = [scalar('bool'), scalar('u32'), scalar('i32')];
export const unsigned = (reach: number): NumberType => ({ ...U32, reach });

export const literal = (value: number): Literal => ({ kind: 'literal', value });
export const computed = (type: NumberType, code: string): Computed => ({ kind: 'computed', type, code });
export const truthValue = (value: boolean): Computed => ({
  ...computed(BOOL, `((bool)${Number(value)})`),
  stable: true,
});

export function record(name: string, members: Readonly<Record<string, Value>>): RecordValue {
  return { kind: 'record', name, members: new Map(Object.entries(members)) };
}

export function pointer(
  { element, space, writable, inferred, depth }: PointerType,
  code: string,
): ArrayValue {
  return {
    kind: 'array',
    element,
    space,
    writable,
    inferred,
    depth,
    code,
    indices: [],
    lengths: [undefined],
  };
}

/** The same value, with other code around each form of its own. */
export function enclose({ type, code, directly }: Computed, around: (code: string) => string): Computed {
  return {
    ...computed(type, around(code)),
    directly(to) {
      const inner = directly?.(to);
      return inner && around(inner);
    },
  };
}

export function isNewArray(value: Value): value is NewArray {
  return value.kind === 'list' || value.kind === 'storage';
}

export function isOperand(value: Value): value is Operand {
  return value.kind === 'literal' || value.kind === 'computed';
}

export function isFloat({ dtype }: NumberType): boolean {
  return dtype === 'f32' || dtype === 'f64';
}

export function reachOf({ dtype, reach = UNKNOWN }: NumberType | (DataType & { reach?: number })): number {
  return dtype === 'u32' || dtype === 'mixed' ? reach : SMALL;
}

/** The type that arithmetic on a stored value has. */
export function loadedType(type: DataType): NumberType {
  const dtype = type.dtype as DataType['dtype'] | 'mixed';
  return {
    dtype: dtype === 'mixed' ? dtype : (FORMATS[dtype].compute as Scalar),
    lanes: type.lanes,
    reach: reachOf(type),
  };
}

export function spell(type: ParameterType | NumberType): string {
  if ('element' in type) return `${type.space} ${type.writable ? '' : 'const '}${spell(type.element)} *`;
  const { dtype } = type;
  return (
    (dtype === 'bool' ? dtype : FORMATS[dtype === 'mixed' ? 'i64' : dtype].c) +
    (type.lanes > 1 ? type.lanes : '')
  );
}

/** The name that TypeScript kernels know a type by. */
export function nameOf({ dtype, lanes }: DataType | NumberType): string {
  if (dtype === 'mixed') return 'i32 or u32';
  return lanes > 1 ? `vec${lanes}${dtype[0]}` : dtype;
}

export function describe(value: Value): string {
  switch (value.kind) {
    case 'literal':
      return `the number ${value.value}`;
    case 'computed':
      return `a value of type ${nameOf(value.type)}`;
    case 'array':
    case 'storage':
      return `an array of ${nameOf(value.element)}`;
    case 'list':
      return 'an array literal';
    case 'record':
      return value.name;
    case 'function':
      return 'a function';
    case 'text':
      return 'a string';
    case 'void':
      return 'nothing';
  }
}
