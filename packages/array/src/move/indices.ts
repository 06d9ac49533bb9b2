/** Indices of any integer dtype. A kernel turns each into a slot: a place on the axis, or its length if there is none. */
import { formatOf, sizeOf, type BufferView, type Dtype } from '@warpline/core';
import { invalid, precisionOf, template, type Executor } from '@warpline/kit';
import { checkSize } from '../allocate.js';
import { isInteger } from '../dtypes.js';
import { axisOf, countOf, type Shape } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { orderingUpTo } from '../order/ordering.js';
import { sortRows } from '../order/rows.js';
import { withBuffers } from '../scratch.js';
import { placesCode, placesOf, rankOf } from './places.js';

export function checkIndices(subject: string, { dtype, shape }: NdArray): void {
  if (!isInteger(dtype))
    throw invalid(`${subject} must have an integer dtype, but is ${dtype}. Convert it with astype().`);
  checkSize(subject, shape);
}

/** The axes of an array that are chosen along: one, or by default all, in row-major order. */
export interface Choice {
  /** How many axes come before them, and how many after. */
  readonly before: number;
  readonly after: number;
  /** How many elements they have. */
  readonly limit: number;
  /** The array's shape with others in their place. */
  shapeWith(middle: Shape): Shape;
}

export function choiceOf(name: string, shape: Shape, axis: number | undefined): Choice {
  const before = axis === undefined ? 0 : axisOf(name, axis, shape);
  const end = axis === undefined ? shape.length : before + 1;
  const chosen = shape.slice(before, end);
  checkSize(name, chosen);
  return {
    before,
    after: shape.length - end,
    limit: countOf(chosen),
    shapeWith: (middle) => [...shape.slice(0, before), ...middle, ...shape.slice(end)],
  };
}

/** Indices into an axis of `limit` elements. */
export interface Indexing {
  readonly indices: NdArray;
  readonly limit: number;
  /** Whether a negative one counts from the end. */
  readonly wraps: boolean;
}

export const INDEX_PARAMETERS = 'Indexing indexing, global const void *indices';

/** Defines `slot_of`. Needs `placesCode`. */
export function indexCode(dtype: Dtype): string {
  const wide = sizeOf(dtype) === 8 ? 'ulong' : 'uint';
  const { typeName, category } = formatOf(dtype);
  return `
  typedef struct { Places places; uint limit, wrap; } Indexing;
  uint slot_of(Indexing indexing, global const ${typeName} *indices, uint number) {
    ${typeName} index = indices[place_of(indexing.places, number)];
    ${wide} slot = (${wide})index${category === 'signed' ? ' + (index < 0 ? indexing.wrap : 0)' : ''};
    return min(slot, (${wide})indexing.limit);
  }`;
}

export function indexArguments({ indices, limit, wraps }: Indexing, rank: number): unknown[] {
  return [{ places: placesOf(indices, rank), limit, wrap: wraps ? limit : 0 }, indices.buffer];
}

const slotsKernel = template<{ dtype: Dtype; rank: number }>(
  'find_slots',
  (_, { dtype, rank }) => `${placesCode(rank)}
  ${indexCode(dtype)}
  kernel void find_slots(${INDEX_PARAMETERS}, global uint *slots) {
    slots[get_global_id(0)] = slot_of(indexing, indices, get_global_id(0));
  }`,
);

/** Lends `use` the slots in order, and the number of the index that each came from. Those ascend among equal slots. */
export function withSortedSlots(
  executor: Executor,
  indexing: Indexing,
  use: (slots: BufferView, numbers: BufferView) => void,
): void {
  const { indices, limit } = indexing;
  const length = indices.size;
  const each = ['u32', length] as const;
  withBuffers(executor, [each, each], (sortedKeys, sortedLabels) => {
    executor.withScratch(...each, (keys) => {
      const rank = rankOf([indices]);
      const kernel = slotsKernel(precisionOf('u32'), { dtype: indices.dtype, rank });
      executor.launch(kernel, { global: length }, [...indexArguments(indexing, rank), keys]);
      sortRows(executor, {
        rows: 1,
        length,
        keep: length,
        ordering: orderingUpTo(limit),
        keys,
        sortedKeys,
        sortedLabels,
      });
    });
    use(sortedKeys, sortedLabels);
  });
}
