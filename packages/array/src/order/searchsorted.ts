import type { Scalar } from '@warpline/core';
import { checkChoice, invalid, precisionOf, template } from '@warpline/kit';
import { checkSize } from '../allocate.js';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import { isInteger, type RealDtype } from '../dtypes.js';
import { runOf } from '../host-access.js';
import { showShape } from '../layout.js';
import { placesCode, placesOf, rankOf } from '../move/places.js';
import { checkValues, isScalar, withValues } from '../move/values.js';
import type { NdArray } from '../nd-array.js';
import { checkOrdered, orderCode, orderingOf } from './ordering.js';

/** What `searchsorted` takes. */
interface SearchOptions extends ResultOptions<'u32'> {
  /** Whether a value goes before the elements that equal it, as by default, or after them. */
  readonly side?: 'left' | 'right' | undefined;
}

const SEARCH_OPTIONS = ['side', ...RESULT_OPTIONS];

const searchKernel = template<{ size: number; isFloat: boolean; rank: number }>(
  'search_sorted',
  (_, { size, isFloat, rank }) => `${orderCode(size)}
  ${placesCode(rank)}
  // The two zeros are equal here, so that it does not matter how they were sorted.
  rank rank_at(Order order, global const key *from, uint at) {
    rank bits = from[at];
    return rank_of(order, ${isFloat ? 'bits == order.sign ? 0 : bits' : 'bits'});
  }

  kernel void search_sorted(
      Order order, uint is_right, uint length, uint offset, uint stride, Places places,
      global const void *sorted, global const void *values, global uint *to) {
    rank wanted = rank_at(order, values, place_of(places, get_global_id(0)));
    uint below = 0;
    // Every work-item takes the same number of steps.
    for (uint left = length; left > 0; left /= 2) {
      uint step = left - left / 2;
      rank found = rank_at(order, sorted, offset + (below + step - 1) * stride);
      below += (found < wanted) | (is_right & (found == wanted)) ? step : 0;
    }
    to[get_global_id(0)] = below;
  }`,
);

/** Where each value would go in an ascending array of one axis. NaN is last, and -0 equals 0. */
export function searchsorted<T extends RealDtype>(
  sorted: NdArray<T>,
  values: NdArray<NoInfer<T>> | Scalar<NoInfer<T>>,
  options?: SearchOptions,
): NdArray<'u32'> {
  const call = Call.on(
    'searchsorted',
    isScalar(values) ? { sorted } : { sorted, values },
    options,
    SEARCH_OPTIONS,
  );
  const { dtype, shape, strides, offset } = sorted;
  const { side = 'left' } = options ?? {};
  checkOrdered('searchsorted: sorted', dtype);
  checkChoice('searchsorted: side', side, ['left', 'right']);
  if (shape.length !== 1)
    throw invalid(`searchsorted: sorted must have one axis, but its shape is ${showShape(shape)}.`);
  checkSize('searchsorted', shape);
  checkValues('searchsorted', 'sorted', dtype, values);
  return withValues(call, dtype, values, (wanted) =>
    call.result('u32', wanted.shape, (to) => {
      if (sorted.size === 0) return call.executor.clear(runOf(to));
      const { size, argument } = orderingOf(dtype);
      const rank = rankOf([wanted]);
      const kernel = searchKernel(precisionOf('u32'), {
        size,
        isFloat: !isInteger(dtype),
        rank,
      });
      const args = [
        argument,
        Number(side === 'right'),
        shape[0],
        offset,
        strides[0]! >>> 0,
        placesOf(wanted, rank),
      ];
      call.executor.launch(kernel, { global: to.size }, [...args, sorted.buffer, wanted.buffer, runOf(to)]);
    }),
  );
}
