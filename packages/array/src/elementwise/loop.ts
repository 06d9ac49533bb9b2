/** A map as a nest of loops, in the order that suits its result, and the OpenCL C that finds an element in one. */
import type { BufferView, Dtype } from '@warpline/core';
import { repeat } from '@warpline/kit';
import { countOf, type Strided } from '../layout.js';
import { elementCode, valueTypeOf, type ElementFunction } from './elements.js';

/** The same for every element. A complex one is a pair. */
type Value = number | readonly [number, number];

/** A view broadcasts to the result's shape. */
export type Source = Strided | Value;

/** How a loop moves through a view. */
export interface Walk {
  readonly buffer: BufferView;
  readonly offset: number;
  /** For each axis of the loop. */
  readonly strides: readonly number[];
}

/** One of a loop's operands. */
export type Term = Walk | Value;

export interface Loop {
  /** From the axis on which the result moves least. There is at least one. */
  readonly lengths: readonly number[];
  readonly count: number;
  /** The result, and then the sources. */
  readonly terms: readonly Term[];
}

export function isView<Each extends Source | Term>(source: Each): source is Exclude<Each, Value> {
  return typeof source !== 'number' && !Array.isArray(source);
}

/** The axes of more than one element, from that on which a view moves least. It is mostly in order already. */
function axesByStride({ shape, strides }: Strided): number[] {
  const axes: number[] = [];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] === 1) continue;
    let at = axes.length;
    for (; at > 0 && Math.abs(strides[axes[at - 1]!]!) > Math.abs(strides[axis]!); at--)
      axes[at] = axes[at - 1]!;
    axes[at] = axis;
  }
  return axes;
}

/**
 * Goes forwards through `to`, which is not empty and whose elements are distinct, and joins the axes that every view
 * crosses evenly. Every call of a map comes here, so it makes no list that it need not.
 */
export function loopOver(to: Strided, sources: readonly Source[]): Loop {
  const views = [to];
  const walks = [{ buffer: to.buffer, offset: to.offset, strides: [] as number[] }];
  const terms: Term[] = [walks[0]!];
  for (const source of sources) {
    if (!isView(source)) terms.push(source);
    else {
      views.push(source);
      walks.push({ buffer: source.buffer, offset: source.offset, strides: [] });
      terms.push(walks[walks.length - 1]!);
    }
  }
  const lengths: number[] = [];
  for (const axis of axesByStride(to)) {
    const [length, last] = [to.shape[axis]!, lengths.length - 1];
    const isReversed = to.strides[axis]! < 0;
    let joins = last >= 0;
    for (let at = 0; at < views.length; at++) {
      const { shape, strides } = views[at]!;
      const walk = walks[at]!;
      const own = axis + shape.length - to.shape.length;
      let stride = own >= 0 && shape[own] !== 1 ? strides[own]! : 0;
      if (isReversed) {
        walk.offset += (length - 1) * stride;
        stride = 0 - stride;
      }
      joins &&= stride === walk.strides[last]! * lengths[last]!;
      walk.strides.push(stride);
    }
    if (!joins) lengths.push(length);
    else {
      lengths[last]! *= length;
      for (const { strides } of walks) strides.pop();
    }
  }
  if (lengths.length === 0) for (const { strides } of [{ strides: lengths }, ...walks]) strides.push(1);
  return { lengths, count: countOf(lengths), terms };
}

/** The same loop with another of its axes second. */
export function withSecond({ lengths, count, terms }: Loop, axis: number): Loop {
  const moved = (list: readonly number[]): number[] => list.toSpliced(axis, 1).toSpliced(1, 0, list[axis]!);
  return {
    lengths: moved(lengths),
    count,
    terms: terms.map((term) => (isView(term) ? { ...term, strides: moved(term.strides) } : term)),
  };
}

/** Whether each run of `width` elements along `axis` is one aligned access, given that it starts at a multiple. */
export function isAlignedAlong({ offset, strides }: Walk, axis: number, width: number): boolean {
  return (
    offset % width === 0 && strides.every((stride, at) => (at === axis ? stride === 1 : stride % width === 0))
  );
}

/**
 * Adds what `splitCode` needs for the axes from `first` on. A quotient of less than 2³¹ is a product and a shift, from
 * Granlund and Montgomery, "Division by invariant integers using multiplication".
 */
export function pushDivisors(args: unknown[], lengths: readonly number[], first = 0): void {
  for (let axis = first; axis < lengths.length - 1; axis++) {
    const length = lengths[axis]!;
    const shift = 32 - Math.clz32(length - 1);
    // In two steps, since the dividend may have more than 53 bits.
    const high = (((1 << shift) >>> 0) - length) * 2 ** 16;
    const low = (high % length) * 2 ** 16;
    args.push(Math.floor(high / length) * 2 ** 16 + Math.floor(low / length) + 1, shift);
  }
}

/** Adds what `placeCode` needs. Each step undoes the whole turns of the axis before it, so that no remainder is taken. */
export function pushSteps(args: unknown[], { strides }: Walk, lengths: readonly number[], first = 0): void {
  for (let axis = first; axis < lengths.length; axis++)
    args.push(
      (strides[axis]! - (axis > first ? Math.imul(lengths[axis - 1]!, strides[axis - 1]!) : 0)) >>> 0,
    );
}

export function divisorParameters(rank: number): string[] {
  return Array.from({ length: rank - 1 }, (_, axis) => `uint magic${axis}, uint shift${axis}`);
}

export function stepParameters(name: string, rank: number): string[] {
  return Array.from({ length: rank }, (_, axis) => `uint ${name}_step${axis}`);
}

/** Declares `index0`, which is `value`, and for each later axis how many steps along it that makes. */
export function splitCode(index: string, value: string, rank: number): string {
  const quotient = (axis: number): string =>
    `, ${index}${axis + 1} = (mul_hi(${index}${axis}, magic${axis}) + ${index}${axis}) >> shift${axis}`;
  return `uint ${index}0 = ${value}${repeat(rank - 1, quotient, '')};`;
}

/** Where in its buffer a view has the element at a split index. */
export function placeCode(name: string, index: string, rank: number): string {
  return `(${name}_origin${repeat(rank, (axis) => ` + ${index}${axis} * ${name}_step${axis}`, '')})`;
}

/** A term as a kernel sees it. Each schedule has letters of its own for `access`, and `v` is a value in all. */
export interface Named {
  readonly name: string;
  readonly dtype: Dtype;
  readonly access: string;
}

/** The result is `y`, and the sources are `x0` and so on. */
export function namedTerms({ dtype, parameters }: ElementFunction, accesses: string): [Named, ...Named[]] {
  const sources = parameters.map((each, at) => ({ name: `x${at}`, dtype: each, access: accesses[at + 1]! }));
  return [{ name: 'y', dtype, access: accesses[0]! }, ...sources];
}

/** The text for each term with one of these accesses. */
export function forEach(terms: readonly Named[], accesses: string, text: (name: string) => string): string {
  return terms.flatMap(({ name, access }) => (accesses.includes(access) ? text(name) : [])).join('\n');
}

/**
 * Everything up to a kernel's first statement. After its `own` parameters, each term has a value, or else its bytes, its
 * origin and `more`. Bytes take a buffer of any dtype, so a copy can move floats as integers.
 */
export function openKernel(
  kernel: string,
  fn: ElementFunction,
  terms: readonly Named[],
  own: readonly string[],
  describe: (term: Named) => { readonly width?: number; readonly more: readonly string[] },
): string {
  const views = terms.filter(({ access }) => access !== 'v');
  const space = (name: string): string => (name === 'y' ? 'global' : 'global const');
  const parameters = terms.flatMap((term) => {
    const { name, dtype, access } = term;
    if (access === 'v') return `${valueTypeOf(dtype)} ${name}`;
    return [`${space(name)} uchar *${name}_bytes, uint ${name}_origin`, ...describe(term).more];
  });
  const pointer = ({ name }: Named): string =>
    `${space(name)} ${name}_element *${name}_data = (${space(name)} ${name}_element *)${name}_bytes;`;
  return `${views.map((term) => elementCode(term.name, term.dtype, describe(term).width)).join('')}
  ${fn.code}
  kernel void ${kernel}(${[...own, ...parameters].join(', ')}) {
    ${views.map(pointer).join('\n')}`;
}
