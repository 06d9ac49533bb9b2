/** Orders and merges the axes of a reduction, so that memory is read in order and few kernels serve all shapes. */
import { sizeOf, WarplineError } from '@warpline/core';
import { startOf } from '@warpline/kit';
import {
  broadcastStrides,
  countOf,
  mergeAxes,
  MOST_ELEMENTS,
  rowMajorStrides,
  showShape,
  type Layout,
  type LoopAxis,
  type Shape,
  type Strided,
} from '../layout.js';

/**
 * The loops of a reduction. An axis has a stride for each array, then one in the output, and then one in the index
 * that `argmax` gives. Lists of axes begin with the innermost.
 */
export interface Walk {
  /** Where each array starts in its buffer, and where that buffer starts in its memory. */
  readonly origins: readonly number[];
  readonly skews: readonly number[];
  /** The array that takes most reading, which decides the order. */
  readonly lead: number;
  /** There is at least one. */
  readonly kept: readonly LoopAxis[];
  /** The reduced axis that work-items share. */
  readonly run: LoopAxis;
  /** The other reduced axes. Each of their places is a sheet, with one run for each result. */
  readonly sheets: readonly LoopAxis[];
  /** Whether the elements of a run lie closer together than neighbouring runs do. */
  readonly alongRows: boolean;
}

interface Demands {
  /** The terms must be met in row-major order. */
  readonly ordered: boolean;
  readonly indexed: boolean;
}

/** An innermost axis with fewer elements gives way to a longer one as the run. */
const SHORT_RUN = 16;

export function placesIn(axes: readonly LoopAxis[]): number {
  let count = 1;
  for (const { length } of axes) count *= length;
  return count;
}

function bytesIn({ buffer, shape, strides }: Strided): number {
  return shape.reduce(
    (bytes, length, axis) => (strides[axis] ? bytes * length : bytes),
    sizeOf(buffer.dtype),
  );
}

/** Innermost first. Broadcast axes could merge into one that is too long to count. */
function loopsOver(
  axes: readonly number[],
  shape: Shape,
  strides: readonly (readonly number[])[],
): LoopAxis[] {
  const pick = (list: readonly number[]): number[] => axes.map((axis) => list[axis]!);
  const merged = mergeAxes(pick(shape), strides.map(pick));
  if (merged.every(({ length }) => length <= MOST_ELEMENTS)) return merged.reverse();
  return axes
    .map((axis) => ({ length: shape[axis]!, strides: strides.map((each) => each[axis]!) }))
    .reverse();
}

/** Strides over a whole shape, from those of some of its axes. */
function spread(axes: readonly number[], strides: readonly number[], shape: Shape): number[] {
  return shape.map((_, axis) => strides[axes.indexOf(axis)] ?? 0);
}

/** `reduced` is in rising order. `out` may have the reduced axes, with one element each. */
export function walkOf(
  subject: string,
  arrays: readonly Strided[],
  shape: Shape,
  reduced: readonly number[],
  out: Layout,
  { ordered, indexed }: Demands,
): Walk {
  const others = [...shape.keys()].filter((axis) => !reduced.includes(axis));
  const strides = [
    ...arrays.map((array) => broadcastStrides(array, shape)),
    spread(
      others,
      out.shape.length === shape.length ? others.map((axis) => out.strides[axis]!) : out.strides,
      shape,
    ),
    spread(reduced, indexed ? rowMajorStrides(reduced.map((axis) => shape[axis]!)) : [], shape),
  ];
  const bySize = [...arrays.keys()].sort((a, b) => bytesIn(arrays[b]!) - bytesIn(arrays[a]!));
  /** How far a step moves in the largest array that it moves in at all. */
  const reachOf = (strideIn: (array: number) => number): number =>
    Math.abs(bySize.map(strideIn).find((stride) => stride !== 0) ?? Number.MAX_VALUE);
  const reach = (axis: LoopAxis): number => reachOf((array) => axis.strides[array]!);
  const reaches = shape.map((_, axis) => reachOf((array) => strides[array]![axis]!));
  const inMemoryOrder = (axes: readonly number[]): number[] =>
    axes.toSorted((a, b) => reaches[b]! - reaches[a]!);

  const single = { length: 1, strides: strides.map(() => 0) };
  const kept = loopsOver(inMemoryOrder(others), shape, strides);
  const sheets = loopsOver(ordered ? reduced : inMemoryOrder(reduced), shape, strides);
  const longest = Math.max(...sheets.map(({ length }) => length));
  const givesWay = !ordered && sheets.length > 1 && sheets[0]!.length < SHORT_RUN;
  const [run = single] = sheets.splice(
    givesWay ? sheets.findIndex(({ length }) => length === longest) : 0,
    1,
  );
  if (Math.max(longest, placesIn(sheets)) > MOST_ELEMENTS) {
    const problem = `${subject}: the axes ${showShape(reduced)} of ${showShape(shape)} hold too many terms`;
    const count = countOf(reduced.map((axis) => shape[axis]!));
    throw new WarplineError('limit', `${problem}, ${count}. Reduce fewer axes at a time.`);
  }
  if (kept.length === 0) kept.push(single);
  const origins = arrays.map(({ offset }) => offset);
  const skews = arrays.map(({ buffer }) => startOf(buffer));
  return { origins, skews, lead: bySize[0]!, kept, run, sheets, alongRows: reach(run) <= reach(kept[0]!) };
}
