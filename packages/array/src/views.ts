/** The layouts of an array's views. Each function checks a user's arguments. */
import { checkInteger, invalid, show } from '@warpline/kit';
import {
  axesOf,
  broadcastsTo,
  broadcastStrides,
  countOf,
  mergeAxes,
  rowMajorStrides,
  shapeOf,
  showShape,
  type Layout,
  type Shape,
} from './layout.js';

type Bound = number | null | undefined;

/** What `slice` takes of an axis: one index, which drops the axis; all of it; or a range, as in Python. */
export type Slice = number | null | readonly [start: Bound, stop?: Bound, step?: number];

export function permuted({ shape, strides, offset }: Layout, order: readonly number[]): Layout {
  return { shape: order.map((axis) => shape[axis]!), strides: order.map((axis) => strides[axis]!), offset };
}

export function transposed(layout: Layout, axes: readonly number[] | undefined): Layout {
  const { shape } = layout;
  if (axes === undefined) return permuted(layout, [...shape.keys()].reverse());
  const order = axesOf('transpose', axes, shape);
  if (order.length === shape.length) return permuted(layout, order);
  throw invalid(`transpose: ${showShape(order)} must list every axis of the shape ${showShape(shape)}.`);
}

function checkMatrices(subject: string, shape: Shape): void {
  if (shape.length < 2)
    throw invalid(`${subject} needs two axes or more, but the shape is ${showShape(shape)}.`);
}

export function lastTwoSwapped(layout: Layout): Layout {
  checkMatrices('mT', layout.shape);
  const order = [...layout.shape.keys()];
  return permuted(layout, [...order.slice(0, -2), order.length - 1, order.length - 2]);
}

export function diagonalOf({ shape, strides, offset }: Layout, above: number): Layout {
  checkMatrices('diagonal', shape);
  checkInteger('diagonal: the offset', above);
  const [rows, cols] = shape.slice(-2) as [number, number];
  const [down, across] = strides.slice(-2) as [number, number];
  const [row, col] = [Math.max(0, -above), Math.max(0, above)];
  return {
    shape: [...shape.slice(0, -2), Math.max(0, Math.min(rows - row, cols - col))],
    strides: [...strides.slice(0, -2), down + across],
    offset: offset + row * down + col * across,
  };
}

export function broadcast(layout: Layout, wanted: Shape): Layout {
  const shape = shapeOf('broadcastTo', wanted);
  if (!broadcastsTo(layout.shape, shape))
    throw invalid(`broadcastTo: ${showShape(layout.shape)} does not broadcast to ${showShape(shape)}.`);
  if (!Number.isSafeInteger(countOf(shape)))
    throw invalid(`broadcastTo: ${showShape(shape)} has more than 2⁵³ elements.`);
  return { shape, strides: broadcastStrides(layout, shape), offset: layout.offset };
}

export function reshaped(layout: Layout, wanted: Shape | number): Layout {
  const count = countOf(layout.shape);
  const given = shapeOf('reshape', wanted, true);
  const known = given.filter((length) => length !== -1);
  const shape = given.map((length) => (length === -1 ? count / countOf(known) : length));
  const subject = `reshape: ${showShape(layout.shape)} cannot become ${showShape(given)}`;
  if (known.length < given.length - 1) throw invalid(`${subject}. Only one length may be -1.`);
  if (!shape.every(Number.isInteger) || countOf(shape) !== count)
    throw invalid(`${subject}, since it has ${count} elements.`);

  const strides = rowMajorStrides(shape);
  const runs = count === 0 ? [] : mergeAxes(layout.shape, [layout.strides]);
  // From the innermost, the new axes must divide each run of evenly spaced elements among them.
  for (let axis = shape.length - 1, taken = 1; runs.length > 0; axis--) {
    const run = runs.at(-1)!;
    strides[axis] = run.strides[0]! * taken;
    taken *= shape[axis]!;
    if (run.length % taken !== 0)
      throw invalid(`${subject} in place, with the strides ${showShape(layout.strides)}. Reshape a copy().`);
    if (taken < run.length) continue;
    runs.pop();
    taken = 1;
  }
  return { shape, strides, offset: layout.offset };
}

function rangeOf(
  subject: string,
  range: Slice,
  length: number,
): { start: number; count: number; step: number } {
  if (!Array.isArray(range) || range.length > 3)
    throw invalid(`${subject} must be an index, null or [start, stop, step?], but is ${show(range)}.`);
  const [first, last, step = 1] = range as [Bound, Bound, number?];
  checkInteger(`${subject}: the step`, step);
  if (step === 0) throw invalid(`${subject}: the step is 0.`);
  const [least, most] = step > 0 ? [0, length] : [-1, length - 1];
  const place = (name: string, bound: Bound, otherwise: number): number => {
    if (bound === null || bound === undefined) return otherwise;
    if (bound !== Infinity && bound !== -Infinity) checkInteger(`${subject}: the ${name}`, bound);
    return Math.min(most, Math.max(least, bound < 0 ? bound + length : bound));
  };
  const start = place('start', first, step > 0 ? least : most);
  const stop = place('stop', last, step > 0 ? most : least);
  return { start, count: Math.max(0, Math.ceil((stop - start) / step)), step };
}

export function sliced(layout: Layout, slices: readonly Slice[]): Layout {
  if (slices.length > layout.shape.length)
    throw invalid(`slice: got ${slices.length} axes, but the shape is ${showShape(layout.shape)}.`);
  const shape: number[] = [];
  const strides: number[] = [];
  let { offset } = layout;
  layout.shape.forEach((length, axis) => {
    const [slice, stride] = [slices[axis] ?? ([null] as const), layout.strides[axis]!];
    if (typeof slice === 'number') {
      if (!Number.isInteger(slice) || slice < -length || slice >= length)
        throw invalid(`slice: the index ${slice} is not on axis ${axis}, which has ${length} elements.`);
      offset += (slice < 0 ? slice + length : slice) * stride;
    } else {
      const { start, count, step } = rangeOf(`slice: axis ${axis}`, slice, length);
      offset += start * stride;
      shape.push(count);
      strides.push(count > 1 ? stride * step + 0 : stride);
    }
  });
  return { shape, strides, offset };
}
