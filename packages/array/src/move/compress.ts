import { formatOf, sizeOf, type BufferView, type Dtype } from '@warpline/core';
import { invalid, precisionOf, template, type Executor } from '@warpline/kit';
import { allocate, checkSize } from '../allocate.js';
import { Call } from '../call.js';
import { isComplex, isInteger, unsignedOf, type RealDtype } from '../dtypes.js';
import { copyElements } from '../elementwise/copy.js';
import { rowMajorStrides, sameShape, showShape, type Strided } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { scanCounts } from '../scan/counts.js';
import { withBuffers } from '../scratch.js';
import { choiceOf, type Choice } from './indices.js';
import { blockOf, placesCode, placesOf, rankOf } from './places.js';
import { TAKE_OPTIONS, type TakeOptions } from './take.js';
import { transfer, type Route } from './transfer.js';

/** Packs 32 of the mask's elements into each word, and counts them. A float's sign does not count. */
const packKernel = template<{ size: number; isFloat: boolean; rank: number }>(
  'pack_mask',
  (_, { size, isFloat, rank }) => `${placesCode(rank)}
  typedef ${formatOf(unsignedOf(size)).typeName} flag;

  kernel void pack_mask(uint length, Places places, global const void *mask, global uint *words, global uint *counts) {
    uint id = get_global_id(0), present = min(length - 32 * id, 32u), word = 0;
    #pragma unroll 8
    for (uint bit = 0; bit < 32; bit++) {
      flag bits = ((global const flag *)mask)[place_of(places, 32 * id + min(bit, present - 1))];
      word |= (uint)(${isFloat ? '(flag)(bits << 1)' : 'bits'} != 0) << bit;
    }
    word &= ~0u >> (32 - present);
    words[id] = word;
    counts[id] = popcount(word);
  }`,
);

const TO_THE_FRONT: Route = {
  definitions: '',
  parameters: 'global const uint *mask_words, global const uint *ends',
  statements: `uint source = at.middle, from_here = mask_words[source / 32] >> source % 32;
      uint target = ends[source / 32] - popcount(from_here);
      bool is_routed = from_here & 1;`,
  covers: 'from',
};

/** Moves the chosen elements to the front of `to`'s middle axis, and lends `use` a buffer with their number. */
function gatherChosen(
  executor: Executor,
  mask: NdArray,
  { before, after, limit }: Choice,
  ends: { readonly from: Strided; readonly to: Strided },
  use: (count: BufferView) => void,
): void {
  const length = Math.ceil(limit / 32);
  const each = ['u32', length] as const;
  withBuffers(executor, [each, each], (words, counts) => {
    const rank = rankOf([mask]);
    const isFloat = !isInteger(mask.dtype);
    const kernel = packKernel(precisionOf('u32'), { size: sizeOf(mask.dtype), isFloat, rank });
    executor.launch(kernel, { global: length }, [limit, placesOf(mask, rank), mask.buffer, words, counts]);
    scanCounts(executor, counts);
    if (!ends.from.shape.includes(0)) {
      const blocks = { from: blockOf(ends.from, before, after), to: blockOf(ends.to, before, after) };
      transfer(executor, TO_THE_FRONT, blocks, [], () => [words, counts]);
    }
    use(counts.subarray(length - 1));
  });
}

function checkMask(mask: NdArray, x: NdArray, limit: number, axis: number | undefined): void {
  if (isComplex(mask.dtype)) throw invalid(`compress: mask must be real, but is ${mask.dtype}.`);
  if (sameShape(mask.shape, [limit]) || (axis === undefined && sameShape(mask.shape, x.shape))) return;
  const cure =
    axis === undefined
      ? 'It must have an element for each of x. Give an axis to choose along one'
      : `Along axis ${axis} it must be [${limit}]`;
  throw invalid(`compress: mask is ${showShape(mask.shape)}, but x is ${showShape(x.shape)}. ${cure}.`);
}

/**
 * The elements along an axis where `mask` is not zero, as they are at the call. It is a promise, since only the device knows
 * how many there are.
 *
 * @example
 * const positive = await compress(map((value) => value > 0, [x]), x); // NumPy's x[x > 0]
 */
export function compress<T extends Dtype>(
  mask: NdArray<RealDtype>,
  x: NdArray<T>,
  options?: TakeOptions<NoInfer<T>>,
): Promise<NdArray<T>> {
  const call: Call = Call.on('compress', { mask, x }, options, TAKE_OPTIONS);
  const choice = choiceOf('compress', x.shape, options?.axis);
  checkMask(mask, x, choice.limit, options?.axis);
  checkSize('compress', x.shape);
  if (options?.out !== undefined) call.checkWritable('out', options.out);
  if (call.device.capturing)
    throw invalid(
      "compress cannot be part of a graph, since its result's length is data. Use take(), or a mask in map().",
    );

  // All is gathered at once, so that the operands may change before the count arrives.
  const shape = choice.shapeWith([choice.limit]);
  const buffer = allocate('compress', call.stream, x.dtype, shape);
  const gathered = { buffer, shape, strides: rowMajorStrides(shape), offset: 0 };
  let counted: Promise<ArrayLike<number | bigint>> = Promise.resolve([0]);
  try {
    if (choice.limit > 0)
      gatherChosen(call.executor, mask, choice, { from: x, to: gathered }, (count) => {
        counted = call.stream.read(count);
      });
  } catch (error) {
    buffer.dispose();
    throw error;
  }
  return counted
    .then((count) => {
      const kept = { ...gathered, shape: choice.shapeWith([Number(count[0])]) };
      return call.result(x.dtype, kept.shape, (to) => copyElements(call.executor, kept, to), {
        strided: true,
      });
    })
    .finally(() => buffer.dispose());
}
