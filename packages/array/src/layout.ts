/** The arithmetic of shapes and strides. Nothing here touches a device. */
import type { BufferView, Dtype } from '@warpline/core';
import { checkCount, invalid, show } from '@warpline/kit';

export type Shape = readonly number[];

/** Element `(i, j, ...)` is at `offset + i * strides[0] + j * strides[1] + ...`. */
export interface Layout {
  readonly shape: Shape;
  /** In elements. They may be 0 or negative. */
  readonly strides: readonly number[];
  readonly offset: number;
}

/** A layout in a buffer. */
export interface Strided<T extends Dtype = Dtype> extends Layout {
  readonly buffer: BufferView<T>;
}

/** Of one array's memory, so that kernels find elements with 32-bit arithmetic. A broadcast view may have more. */
export const MOST_ELEMENTS = 2 ** 31;

export const MOST_AXES = 32;

export function showShape(shape: Shape): string {
  return `[${shape.join(', ')}]`;
}

/** How many elements a shape has. */
export function countOf(shape: Shape): number {
  let count = 1;
  for (const length of shape) count *= length;
  return count;
}

export function sameShape(a: Shape, b: Shape): boolean {
  return a === b || (a.length === b.length && a.every((length, axis) => length === b[axis]));
}

/** A copy of a user's shape, which may be the length of one axis. With `open`, a length may be -1. */
export function shapeOf(subject: string, shape: Shape | number, open = false): Shape {
  const list: unknown = typeof shape === 'number' ? [shape] : shape;
  if (!Array.isArray(list))
    throw invalid(`${subject}: the shape must be a list of lengths, but is ${show(shape)}.`);
  if (list.length > MOST_AXES)
    throw invalid(`${subject}: the shape has ${list.length} axes, and an array has at most ${MOST_AXES}.`);
  return Array.from(list as Shape, (length, axis) => {
    if (!open || length !== -1) checkCount(`${subject}: the length of axis ${axis}`, length);
    return length + 0;
  });
}

/** An axis from 0, given one that may count from the end. */
export function axisOf(subject: string, axis: number, shape: Shape): number {
  const rank = shape.length;
  if (Number.isInteger(axis) && axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis + 0;
  const range = rank === 0 ? 'no axes' : `the axes ${-rank} to ${rank - 1}`;
  throw invalid(`${subject}: the axis is ${show(axis)}, but the shape ${showShape(shape)} has ${range}.`);
}

/** The same for one axis or a list of different ones. */
export function axesOf(subject: string, axes: number | readonly number[], shape: Shape): number[] {
  const list = Array.from(Array.isArray(axes) ? (axes as Shape) : [axes as number], (axis) =>
    axisOf(subject, axis, shape),
  );
  if (new Set(list).size === list.length) return list;
  throw invalid(`${subject}: the axes ${showShape(axes as Shape)} name one of ${showShape(shape)} twice.`);
}

export function rowMajorStrides(shape: Shape): number[] {
  const strides = shape.slice();
  for (let axis = shape.length - 1, stride = 1; axis >= 0; axis--) {
    strides[axis] = stride;
    stride *= shape[axis]! || 1;
  }
  return strides;
}

/** Whether the elements follow one another in row-major order. */
export function isContiguous({ shape, strides }: Layout): boolean {
  for (let axis = shape.length - 1, stride = 1; axis >= 0; stride *= shape[axis--]!)
    if (shape[axis] !== 1 && strides[axis] !== stride) return shape.includes(0);
  return true;
}

/** The shape that all of these broadcast to. */
export function broadcastShapes(subject: string, shapes: readonly Shape[]): Shape {
  if (shapes.length > 0 && shapes.every((shape) => sameShape(shape, shapes[0]!))) return shapes[0]!;
  const result = Array<number>(Math.max(0, ...shapes.map(({ length }) => length))).fill(1);
  for (const shape of shapes) {
    shape.forEach((length, axis) => {
      const at = axis + result.length - shape.length;
      if (length === 1 || length === result[at]) return;
      if (result[at] === 1) return void (result[at] = length);
      const where = `axis ${at - result.length} has both ${result[at]} and ${length} elements`;
      throw invalid(
        `${subject}: the shapes ${shapes.map(showShape).join(' and ')} do not broadcast: ${where}.`,
      );
    });
  }
  return result;
}

/** Whether a shape broadcasts to another, which stays as it is. */
export function broadcastsTo(shape: Shape, to: Shape): boolean {
  const added = to.length - shape.length;
  return added >= 0 && shape.every((length, axis) => length === 1 || length === to[axis + added]);
}

/** The strides of a layout over a shape that it broadcasts to. */
export function broadcastStrides({ shape, strides }: Layout, to: Shape): number[] {
  const added = to.length - shape.length;
  return to.map((length, axis) => (shape[axis - added] === length ? strides[axis - added]! : 0));
}

/** An axis of a loop over several operands, with each one's stride. */
export interface LoopAxis {
  readonly length: number;
  readonly strides: readonly number[];
}

/** Drops axes of one element, and joins neighbours that every operand crosses evenly. The order of visits is kept. */
export function mergeAxes(shape: Shape, strides: readonly (readonly number[])[]): LoopAxis[] {
  const axes: LoopAxis[] = [];
  shape.forEach((length, axis) => {
    if (length === 1) return;
    const inner = strides.map((each) => each[axis]!);
    const outer = axes.at(-1);
    if (outer?.strides.every((stride, operand) => stride === length * inner[operand]!))
      axes[axes.length - 1] = { length: outer.length * length, strides: inner };
    else axes.push({ length, strides: inner });
  });
  return axes;
}

/** Whether two indices may name one element, as after broadcasting. */
export function repeatsElements({ shape, strides }: Layout): boolean {
  if (shape.includes(0)) return false;
  const axes = shape.map((length, axis) => [length, Math.abs(strides[axis]!)] as const);
  let reach = 0;
  for (const [length, stride] of axes.sort((a, b) => a[1] - b[1])) {
    if (length > 1 && stride <= reach) return true;
    reach += (length - 1) * stride;
  }
  return false;
}
