/** How the kernels that move elements find them in any view. */
import { sizeOf } from '@warpline/core';
import { countOf, mergeAxes, type Layout, type Strided } from '../layout.js';

/** A view's axes in three sets: those that indices choose along, those before them and those after. */
export interface Block {
  readonly buffer: Strided['buffer'];
  readonly outer: Layout;
  /** It has the view's offset. */
  readonly middle: Layout;
  readonly inner: Layout;
}

/** Merged, with one axis at least. */
function merged({ shape, strides, offset }: Layout, begin = 0, end = shape.length): Layout {
  const axes = mergeAxes(shape.slice(begin, end), [strides.slice(begin, end)]);
  if (axes.length === 0) return { shape: [1], strides: [0], offset };
  return { shape: axes.map(({ length }) => length), strides: axes.map((axis) => axis.strides[0]!), offset };
}

/** The middle is all but the first `before` axes and the last `after`. */
export function blockOf(view: Strided, before: number, after: number): Block {
  const { shape, strides, buffer } = view;
  const around = { shape, strides, offset: 0 };
  const end = shape.length - after;
  return {
    buffer,
    outer: merged(around, 0, before),
    middle: merged(view, before, end),
    inner: merged(around, end),
  };
}

export const layoutsOf = ({ outer, middle, inner }: Block): Layout[] => [outer, middle, inner];

/** The `RANK` of a kernel that serves all of these. */
export function rankOf(layouts: readonly Layout[]): number {
  return Math.max(...layouts.map((layout) => (layout.shape.length === 1 ? 1 : merged(layout).shape.length)));
}

/** A kernel's `Places`. */
export function placesOf(layout: Layout, rank: number): object {
  const { shape, strides, offset } = layout.shape.length === 1 ? layout : merged(layout);
  const places = { offset, lengths: Array<number>(rank).fill(1), strides: Array<number>(rank).fill(0) };
  for (let axis = 0; axis < shape.length; axis++) {
    places.lengths[axis] = shape.at(-1 - axis)!;
    places.strides[axis] = strides.at(-1 - axis)! >>> 0;
  }
  return places;
}

/** A kernel's `Block`. */
export function blockArgument({ outer, middle, inner }: Block, rank: number): object {
  return { outer: placesOf(outer, rank), middle: placesOf(middle, rank), inner: placesOf(inner, rank) };
}

/** A kernel's `Extents`. */
export function extentsOf({ outer, middle, inner }: Block): { outer: number; middle: number; inner: number } {
  return { outer: countOf(outer.shape), middle: countOf(middle.shape), inner: countOf(inner.shape) };
}

/** Offsets wrap at 2³², which is how a negative stride steps back. */
export function placesCode(rank: number): string {
  return `
  enum { RANK = ${rank} };
  // The innermost axis is first.
  typedef struct { uint offset, lengths[RANK], strides[RANK]; } Places;
  typedef struct { Places outer, middle, inner; } Block;
  typedef struct { uint outer, middle, inner; } Extents;

  // Of the element with this number in row-major order.
  uint place_of(Places places, uint number) {
    uint place = places.offset;
    #pragma unroll
    for (uint axis = 0; axis < RANK - 1; axis++) {
      place += number % places.lengths[axis] * places.strides[axis];
      number /= places.lengths[axis];
    }
    return place + number * places.strides[RANK - 1];
  }

  uint place_in(Block block, uint outer, uint middle, uint inner) {
    return place_of(block.outer, outer) + place_of(block.middle, middle) + place_of(block.inner, inner);
  }

  // The numbers of an element in each set of axes. The tests save divisions.
  Extents split(Extents extents, uint number) {
    Extents at = { 0, number, 0 };
    if (extents.inner > 1) {
      at.middle = number / extents.inner;
      at.inner = number - at.middle * extents.inner;
    }
    if (extents.outer > 1) {
      at.outer = at.middle / extents.middle;
      at.middle -= at.outer * extents.middle;
    }
    return at;
  }`;
}

const WORDS: Readonly<Record<number, string>> = {
  1: 'uchar',
  2: 'ushort',
  4: 'uint',
  8: 'uint2',
  16: 'uint4',
};
const WIDEST_WORD = 16;

/** Whether a block's elements lie in aligned runs of `count` along its last axis. */
function liesInRuns(block: Block, count: number): boolean {
  const { buffer, outer, middle, inner } = block;
  const steps = [
    middle.offset,
    inner.shape.at(-1)!,
    ...outer.strides,
    ...middle.strides,
    ...inner.strides.slice(0, -1),
  ];
  return (
    inner.strides.at(-1) === 1 &&
    buffer.byteOffset % (count * sizeOf(buffer.dtype)) === 0 &&
    steps.every((step) => step % count === 0)
  );
}

/** Two blocks of one dtype, counted in the widest words that both can be moved in, and the type of those. */
export function inWords(from: Block, to: Block): { word: string; from: Block; to: Block } {
  const size = sizeOf(from.buffer.dtype);
  let count = WIDEST_WORD / size;
  while (count > 1 && !(liesInRuns(from, count) && liesInRuns(to, count))) count /= 2;
  const word = WORDS[count * size]!;
  if (count === 1) return { word, from, to };
  const scaled = ({ shape, strides, offset }: Layout): Layout => ({
    shape,
    strides: strides.map((stride) => stride / count),
    offset: offset / count,
  });
  const widened = ({ buffer, outer, middle, inner }: Block): Block => ({
    buffer,
    outer: scaled(outer),
    middle: scaled(middle),
    inner: {
      shape: inner.shape.with(-1, inner.shape.at(-1)! / count),
      strides: scaled(inner).strides.with(-1, 1),
      offset: 0,
    },
  });
  return { word, from: widened(from), to: widened(to) };
}
