import type { Dtype } from '@warpline/core';
import { invalid, show } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import { copyElements } from '../elementwise/copy.js';
import { axisOf, rowMajorStrides, sameShape, showShape } from '../layout.js';
import type { NdArray } from '../nd-array.js';

/** What `concat` takes. */
interface ConcatOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** By default the first. With `null`, each array counts as flat, in row-major order. */
  readonly axis?: number | null | undefined;
}

const CONCAT_OPTIONS = ['axis', ...RESULT_OPTIONS];

/** Joins arrays of one dtype along an axis. Their other axes must be alike. */
export function concat<const List extends readonly NdArray[]>(
  arrays: List & readonly NdArray<NoInfer<List[0]['dtype']>>[],
  options?: ConcatOptions<NoInfer<List[0]['dtype']>>,
): NdArray<List[0]['dtype']>;
export function concat(arrays: readonly NdArray[], options?: ConcatOptions): NdArray {
  const given: unknown = arrays;
  if (!Array.isArray(given)) throw invalid(`concat takes a list of arrays, but got ${show(arrays)}.`);
  if (arrays.length === 0)
    throw invalid('concat: the list is empty, so the result would have no dtype or device.');
  const named = Object.fromEntries(Array.from(arrays, (each, index) => [`array ${index}`, each]));
  const call = Call.on('concat', named, options, CONCAT_OPTIONS);
  const { dtype, shape } = arrays[0]!;
  const axis = options?.axis === null ? undefined : axisOf('concat', options?.axis ?? 0, shape);
  const lengths = arrays.map((each, index) => {
    if (each.dtype !== dtype)
      throw invalid(
        `concat: array ${index} is ${each.dtype}, but array 0 is ${dtype}. Convert it with astype().`,
      );
    if (axis === undefined) return each.size;
    if (sameShape(each.shape, shape.with(axis, each.shape[axis]!))) return each.shape[axis]!;
    const problem = `array ${index} is ${showShape(each.shape)} and array 0 is ${showShape(shape)}`;
    throw invalid(`concat: ${problem}, but they may differ only along axis ${axis}.`);
  });
  const total = lengths.reduce((sum, length) => sum + length);

  const write = ({ buffer, strides, offset }: NdArray): void => {
    const step = strides[axis ?? 0]!;
    arrays.forEach((each, index) => {
      const its = axis === undefined ? rowMajorStrides(each.shape).map((stride) => stride * step) : strides;
      copyElements(call.executor, each, { buffer, shape: each.shape, strides: its, offset });
      offset += lengths[index]! * step;
    });
  };
  return call.result(dtype, axis === undefined ? [total] : shape.with(axis, total), write, { strided: true });
}
