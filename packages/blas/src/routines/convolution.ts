/** Convolution as a matrix product. Images are dense, in the order batch, channel, row, column. */
import { sizeOf } from '@warpline/core';
import { checkChoice, checkCount, ONE, show, ZERO } from '@warpline/kit';
import { routine, type Call, type Routine } from '../call.js';
import { checkApart } from '../operands/overlap.js';
import { denseMatrix } from '../operands/stored-matrix.js';
import { DTYPES, PRODUCT_DTYPES, type BlasDtype, type ProductDtype } from '../dtypes.js';
import { multiply } from '../templates/gemm/gemm.js';
import { movePatches, type Pair, type Window } from '../templates/patches.js';
import type { BufferLike } from '../views/strided.js';

/** `convolution` flips the window, and `cross-correlation`, which neural networks use, does not. */
export type KernelMode = 'cross-correlation' | 'convolution';

/** A number stands for the same in both directions. */
export interface WindowArguments<T extends ProductDtype = BlasDtype> {
  readonly image: BufferLike<T>;
  readonly channels: number;
  readonly height: number;
  readonly width: number;
  readonly kernelSize: number | Pair;
  /** 0 by default. */
  readonly padding?: number | Pair;
  /** 1 by default. */
  readonly stride?: number | Pair;
  /** 1 by default. */
  readonly dilation?: number | Pair;
  /** `cross-correlation` by default. */
  readonly mode?: KernelMode;
}

export interface PatchArguments<T extends BlasDtype = BlasDtype> extends WindowArguments<T> {
  /** Row-major, with a row for each channel and tap of the window, and a column for each place that it takes. */
  readonly columns: BufferLike<NoInfer<T>>;
}

export interface ConvgemmArguments<T extends ProductDtype = BlasDtype> extends WindowArguments<T> {
  /** In the order filter, channel, row, column. */
  readonly filters: BufferLike<NoInfer<T>>;
  readonly filterCount: number;
  /** The number of images. 1 by default. */
  readonly batchCount?: number;
  /** An image with a channel for each filter, for each image. */
  readonly result: BufferLike<NoInfer<T>>;
}

/** A batch is unfolded a few images at a time, and a large image a few rows at a time, in about this much scratch memory. */
const PATCH_BYTES = 2 ** 27;

/** Kernels find a tap's place with 32 bits. */
const MAX_EXTENT = 2 ** 30;

function pairOf(call: Call, name: string, given: number | Pair, least: number): Pair {
  const pair: Pair = typeof given === 'number' ? [given, given] : given;
  if (pair?.length !== 2)
    throw call.invalid(`${name} must be a number or [down, across], but is ${show(given)}.`);
  for (const value of pair) checkCount(`${call.routine}: ${name}`, value, least);
  return pair;
}

function windowOf(call: Call, args: WindowArguments): Window {
  const { channels, height, width, mode = 'cross-correlation' } = args;
  for (const [name, count] of Object.entries({ channels, height, width }))
    checkCount(`${call.routine}: ${name}`, count);
  checkChoice(`${call.routine}: mode`, mode, ['cross-correlation', 'convolution']);
  const image: Pair = [height, width];
  const size = pairOf(call, 'kernelSize', args.kernelSize, 1);
  const padding = pairOf(call, 'padding', args.padding ?? 0, 0);
  const stride = pairOf(call, 'stride', args.stride ?? 1, 1);
  const dilation = pairOf(call, 'dilation', args.dilation ?? 1, 1);
  const placesAlong = (axis: 0 | 1): number => {
    const [room, span] = [image[axis] + 2 * padding[axis], dilation[axis] * (size[axis] - 1) + 1];
    if (span > room)
      throw call.invalid(
        `kernelSize spans ${span} with its dilation, but the padded image has only ${room}.`,
      );
    if (room > MAX_EXTENT)
      throw call.invalid(`padding makes the image ${room} long, and the limit is ${MAX_EXTENT}.`);
    return Math.floor((room - span) / stride[axis]) + 1;
  };
  return {
    image,
    size,
    padding,
    stride,
    dilation,
    places: [placesAlong(0), placesAlong(1)],
    flipped: mode === 'convolution',
  };
}

function area([down, across]: Pair): number {
  return down * across;
}

function patchRoutine(direction: 'gather' | 'add'): Routine<PatchArguments, void> {
  return routine(DTYPES, 'image', (call, args) => {
    const window = windowOf(call, args);
    const image = call.buffer('image', args.image, args.channels * area(window.image));
    const columns = call.buffer(
      'columns',
      args.columns,
      args.channels * area(window.size) * area(window.places),
    );
    if (direction === 'add') checkApart(call, 'image', { storage: image }, { columns: { storage: columns } });
    else checkApart(call, 'columns', { storage: columns }, { image: { storage: image } });
    movePatches(call, direction, window, args.channels, image, columns);
  });
}

export const im2col = patchRoutine('gather');
export const col2im = patchRoutine('add');

/** The window that takes only `rows` of the rows of places, from `first`. */
function stripOf(window: Window, first: number, rows: number): Window {
  const { padding, stride, places } = window;
  return { ...window, padding: [padding[0] - first * stride[0], padding[1]], places: [rows, places[1]] };
}

export const convgemm = routine(PRODUCT_DTYPES, 'image', (call, args: ConvgemmArguments) => {
  const { channels, filterCount, batchCount = 1 } = args;
  const window = windowOf(call, args);
  for (const [name, count] of Object.entries({ filterCount, batchCount }))
    checkCount(`${call.routine}: ${name}`, count);
  const [pixels, depth, places] = [
    channels * area(window.image),
    channels * area(window.size),
    area(window.places),
  ];
  const image = call.buffer('image', args.image, batchCount * pixels);
  const a = denseMatrix(call.buffer('filters', args.filters, filterCount * depth), filterCount, depth);
  const result = call.buffer('result', args.result, batchCount * filterCount * places);
  checkApart(call, 'result', { storage: result }, { image: { storage: image }, filters: a });

  const { dtype } = call.precision;
  const [down, across] = window.places;
  const rowsAtOnce = Math.max(1, Math.floor(PATCH_BYTES / (depth * across * sizeOf(dtype))));
  const [rowStep, step] = [
    Math.min(down, rowsAtOnce),
    Math.min(batchCount, Math.max(1, Math.floor(rowsAtOnce / down))),
  ];
  call.executor.withScratch(dtype, step * depth * rowStep * across, (patches) => {
    for (let first = 0; first < batchCount; first += step) {
      const count = Math.min(step, batchCount - first);
      for (let row = 0; row < down; row += rowStep) {
        const strip = stripOf(window, row, Math.min(rowStep, down - row));
        const cols = area(strip.places);
        const b = { ...denseMatrix(patches, depth, cols), batchStride: depth * cols };
        const c = {
          ...denseMatrix(
            result.subarray(first * filterCount * places + row * across),
            filterCount,
            cols,
            places,
          ),
          batchStride: filterCount * places,
        };
        movePatches(call, 'gather', strip, count * channels, image.subarray(first * pixels), patches);
        multiply(call, { a, b, c, alpha: ONE, beta: ZERO, batchCount: count });
      }
    }
  });
});
