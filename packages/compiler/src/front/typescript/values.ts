/** What an expression stands for. Only numbers and pointers exist at run time: a vector is its lanes. */
import type { Node } from 'acorn';
import { FORMATS } from '../../ir/formats.js';
import type { Span } from '../../ir/span.js';
import { fail } from '../c/errors.js';
import type { DataType } from './definition.js';
import { redirect, rootOf, type Memory, type Term, type TermOf } from './graph.js';

export interface Vector {
  readonly is: 'vector';
  readonly lanes: readonly Term[];
}

export interface ArrayValue {
  readonly is: 'array';
  readonly memory: Memory;
  readonly pointer: Term;
  /** In elements. It is not zero for a row of an array of several dimensions. */
  readonly offset: Term;
  readonly length: Term;
  /** The lengths of the dimensions after the first. */
  readonly inner: readonly number[];
}

export interface Callable {
  readonly is: 'function';
  call(args: readonly Value[], site: Node): Value;
}

/** Members are made when they are read, so that a kernel has only those that it uses. */
export interface RecordValue {
  readonly is: 'record';
  readonly name: string;
  readonly members: Readonly<Record<string, (site: Node) => Value>>;
  /** The parameter that it is, if it is an image or a sampler. */
  readonly parameter?: string;
}

export type Value =
  | Term
  | Vector
  | ArrayValue
  | Callable
  | RecordValue
  /** An array literal, before it has been given a place in memory. */
  | { readonly is: 'list'; readonly items: readonly Value[] }
  | { readonly is: 'text'; readonly value: string }
  /** Text with numbers in it, for `console.log`. */
  | { readonly is: 'template'; readonly parts: readonly Value[] }
  | { readonly is: 'nothing' | 'unset' };

export const NOTHING: Value = { is: 'nothing' };
/** What a variable holds before it is assigned. */
export const UNSET: Value = { is: 'unset' };

export const text = (value: string): Value => ({ is: 'text', value });
export const record = (name: string, members: RecordValue['members']): RecordValue => ({
  is: 'record',
  name,
  members,
});

export function fromLanes(lanes: readonly Term[]): Term | Vector {
  return lanes.length === 1 ? lanes[0]! : { is: 'vector', lanes };
}

export function mapTable<Each, Result>(
  table: Readonly<Record<string, Each>>,
  map: (each: Each, name: string) => Result,
): Record<string, Result> {
  return Object.fromEntries(Object.entries(table).map(([name, each]) => [name, map(each, name)]));
}

/** The terms that a value is held in. */
export function termsOf(value: Value): readonly Term[] {
  if (value.is === 'array') return [value.pointer, value.offset, value.length];
  return value.is === 'vector' ? value.lanes : value.is === 'number' ? [value] : [];
}

export function mapTerms(value: Value, map: (term: Term, index: number) => Term): Value {
  if (value.is === 'number') return map(value, 0);
  if (value.is === 'vector') return fromLanes(value.lanes.map(map));
  if (value.is !== 'array') return value;
  const [pointer, offset, length] = termsOf(value).map(map) as [Term, Term, Term];
  return { ...value, pointer, offset, length };
}

/** Private arrays that one pointer may point at hold their elements in the same way. */
export function commonMemory(a: Memory, b: Memory, span: Span): Memory {
  const differ = a.element && b.element && nameOf(a.element) !== nameOf(b.element);
  const writable = a.writable && b.writable;
  const storesDiffer = writable && a.element?.clamped !== b.element?.clamped;
  if (a.space !== b.space || a.lanes !== b.lanes || differ || storesDiffer)
    fail('these arrays differ in their element type, or in where they are stored', span);
  if (a.cell && b.cell && rootOf(a.cell) !== rootOf(b.cell)) {
    const cells = [a.cell, b.cell].map(rootOf).sort((x, y) => x.id - y.id);
    const [first, second] = cells as [TermOf<'cell'>, TermOf<'cell'>];
    first.inputs = first.inputs.concat(second.inputs);
    for (const edge of second.edges) first.edges.push(edge);
    redirect(second, first);
  }
  return { ...a, element: a.element ?? b.element, writable };
}

/** A value with the shape that all of `values` fit. A number fills the lanes of a vector. */
export function commonShape(values: readonly Value[], span: Span): Value {
  return values.reduce((a, b) => {
    if (a === b || b.is === 'unset') return a;
    if (a.is === 'unset' || (a.is === 'number' && (b.is === 'number' || b.is === 'vector'))) return b;
    if (a.is === 'vector' && (b.is === 'number' || (b.is === 'vector' && a.lanes.length === b.lanes.length)))
      return a;
    if (a.is === 'array' && b.is === 'number' && b.isUnset) return a;
    if (b.is === 'array' && a.is === 'number' && a.isUnset) return b;
    if (a.is === 'array' && b.is === 'array' && a.inner.join() === b.inner.join())
      return { ...a, memory: commonMemory(a.memory, b.memory, span) };
    return fail(`${describe(a)} and ${describe(b)} do not go together`, span);
  });
}

export function spell({ dtype, lanes }: DataType): string {
  return FORMATS[dtype].c + (lanes > 1 ? lanes : '');
}

/** The name that TypeScript kernels know a type by. */
export function nameOf({ dtype, lanes }: DataType): string {
  return lanes > 1 ? `vec${lanes}${dtype[0]}` : dtype;
}

export function describe(value: Value): string {
  switch (value.is) {
    case 'number':
      return value.op === 'constant' ? `the number ${value.value}` : 'a number';
    case 'vector':
      return `a vector of ${value.lanes.length} lanes`;
    case 'array':
      return value.memory.element ? `an array of ${nameOf(value.memory.element)}` : 'an array';
    case 'list':
      return 'an array literal';
    case 'record':
      return value.name;
    case 'function':
      return 'a function';
    case 'text':
    case 'template':
      return 'a string';
    case 'nothing':
    case 'unset':
      return 'nothing';
  }
}
