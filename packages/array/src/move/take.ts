import type { Dtype } from '@warpline/core';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import type { IntegerDtype } from '../dtypes.js';
import { runOf } from '../host-access.js';
import { shapeOf } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { checkIndices, choiceOf, INDEX_PARAMETERS, indexArguments, indexCode } from './indices.js';
import { blockOf } from './places.js';
import { transfer, type Route } from './transfer.js';

/** What `take` and `compress` take. */
export interface TakeOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** Without it, the array counts as flat, in row-major order. */
  readonly axis?: number | undefined;
}

export const TAKE_OPTIONS = ['axis', ...RESULT_OPTIONS];

const routes: Partial<Record<Dtype, Route>> = {};

function routeFor(dtype: Dtype): Route {
  return (routes[dtype] ??= {
    definitions: indexCode(dtype),
    parameters: INDEX_PARAMETERS,
    statements: `uint source = slot_of(indexing, indices, at.middle), target = at.middle;
      bool is_routed = source < indexing.limit;`,
    covers: 'to',
  });
}

/**
 * The elements at these indices along an axis, which gives way to the axes of `indices`. A negative index counts from
 * the end, and one that is out of range gives 0.
 *
 * @example
 * take(embeddings, tokens, { axis: 0 }); // NumPy's embeddings[tokens]
 */
export function take<T extends Dtype>(
  x: NdArray<T>,
  indices: NdArray<IntegerDtype>,
  options?: TakeOptions<NoInfer<T>>,
): NdArray<T> {
  const call = Call.on('take', { x, indices }, options, TAKE_OPTIONS);
  checkIndices('take: indices', indices);
  const choice = choiceOf('take', x.shape, options?.axis);
  const { before, after, limit } = choice;
  return call.result(x.dtype, shapeOf('take', choice.shapeWith(indices.shape)), (to) => {
    if (limit === 0) return call.executor.clear(runOf(to));
    const blocks = { from: blockOf(x, before, after), to: blockOf(to, before, after) };
    transfer(call.executor, routeFor(indices.dtype), blocks, [indices], (rank) =>
      indexArguments({ indices, limit, wraps: true }, rank),
    );
  });
}
