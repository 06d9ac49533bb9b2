import { checkCount, invalid } from '@warpline/kit';
import { Call, type StreamOption } from '../call.js';
import type { RealDtype } from '../dtypes.js';
import { runOf } from '../host-access.js';
import { axisOf, showShape } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { scope } from '../scope.js';
import { checkOrdered, orderingOf } from './ordering.js';
import { selectRows } from './select.js';

/**
 * The `k` largest along the last axis, and where they are: the start of a descending `sort` and `argsort`.
 *
 * @example
 * const { values, indices } = topK(scores, 10);
 */
export function topK<T extends RealDtype>(
  x: NdArray<T>,
  k: number,
  options?: StreamOption,
): { values: NdArray<T>; indices: NdArray<'u32'> } {
  const call = Call.on('topK', { x }, options, ['stream']);
  checkOrdered('topK: x', x.dtype);
  checkCount('topK: k', k);
  const length = x.shape[axisOf('topK', -1, x.shape)]!;
  if (k > length)
    throw invalid(`topK: k is ${k}, but the last axis of ${showShape(x.shape)} has only ${length}.`);
  const shape = x.shape.with(-1, k + 0);
  // The scope frees the results if a launch is refused.
  return scope(() => {
    const [values, indices] = [call.empty(x.dtype, shape), call.empty('u32', shape)];
    if (values.size === 0) return { values, indices };
    call.withContiguous(x, (keys) =>
      selectRows(call.executor, {
        rows: x.size / length,
        length,
        keep: k,
        ordering: orderingOf(x.dtype, true),
        keys: runOf(keys),
        sortedKeys: values.buffer,
        sortedLabels: indices.buffer,
      }),
    );
    return { values, indices };
  });
}
