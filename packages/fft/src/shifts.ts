/** Moves frequency 0 to the middle of a spectrum, and back. */
import type { NdArray, ResultOptions } from '@warpline/array';
import { axesOf, Call, copyElements, RESULT_OPTIONS, type Strided } from '@warpline/array/unstable';
import type { Dtype } from '@warpline/core';
import { partOf } from './along-axis.js';

/** Of `fftshift` and `ifftshift`. */
export interface ShiftOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** By default all. */
  readonly axes?: number | readonly number[] | undefined;
}

const OPTIONS = [...RESULT_OPTIONS, 'axes'];

/** An even axis as its two halves, in their order or swapped. The halves become a new first axis. */
function halved(view: Strided, axis: number, swapped: boolean): Strided {
  const half = view.shape[axis]! / 2;
  const { buffer, shape, strides, offset } = partOf(view, axis, swapped ? half : 0, half);
  return {
    buffer,
    shape: [2, ...shape],
    strides: [(swapped ? -half : half) * strides[axis]!, ...strides],
    offset,
  };
}

function shift<T extends Dtype>(
  name: string,
  distanceOf: (length: number) => number,
  x: NdArray<T>,
  options: ShiftOptions<T> | undefined,
): NdArray<T> {
  const call = Call.on(name, { x }, options, OPTIONS);
  const axes = options?.axes === undefined ? [...x.shape.keys()] : axesOf(name, options.axes, x.shape);
  /** Axes are counted from the end here, so that new ones do not move them. */
  const roll = (from: Strided, to: Strided, [last, ...others]: readonly number[]): void => {
    if (last === undefined) return copyElements(call.executor, from, to);
    const axis = from.shape.length + last;
    const length = from.shape[axis]!;
    if (length % 2 === 0) return roll(halved(from, axis, true), halved(to, axis, false), others);
    const [moved, kept] = [distanceOf(length), length - distanceOf(length)];
    roll(partOf(from, axis, 0, kept), partOf(to, axis, moved, kept), others);
    roll(partOf(from, axis, kept, moved), partOf(to, axis, 0, moved), others);
  };
  const rolled = axes.filter((axis) => x.shape[axis]! > 1).map((axis) => axis - x.shape.length);
  return call.result(x.dtype, x.shape, (to) => roll(x, to, rolled), { strided: true });
}

/** Rolls each of `axes` so that frequency 0 is in the middle. It takes any dtype. */
export function fftshift<T extends Dtype>(x: NdArray<T>, options?: ShiftOptions<NoInfer<T>>): NdArray<T> {
  return shift('fftshift', (length) => Math.floor(length / 2), x, options);
}

/** The inverse of `fftshift`, from which it differs at odd lengths. */
export function ifftshift<T extends Dtype>(x: NdArray<T>, options?: ShiftOptions<NoInfer<T>>): NdArray<T> {
  return shift('ifftshift', (length) => Math.ceil(length / 2), x, options);
}
