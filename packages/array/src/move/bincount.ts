import type { BufferView, Dtype } from '@warpline/core';
import { checkCount, invalid, precisionOf, template, type Executor } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import { sumDtype, type InexactDtype, type IntegerDtype, type SumDtype } from '../dtypes.js';
import { runOf } from '../host-access.js';
import { sameShape, showShape } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { checkIndices, INDEX_PARAMETERS, indexArguments, indexCode, type Indexing } from './indices.js';
import { blockOf, placesCode, rankOf } from './places.js';
import { addBySegments } from './segments.js';

/** What `bincount` takes. */
interface BincountOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** The number of bins. */
  readonly length: number;
}

const BINCOUNT_OPTIONS = ['length', 'weights', ...RESULT_OPTIONS];

/** For each kind of device: a group's work-items, the bins that it may keep in local memory, and the most groups. */
const SCHEDULES = {
  cpu: { groupSize: 1, bins: 65536, groups: 16 },
  gpu: { groupSize: 128, bins: 4096, groups: 4096 },
};
const LOADS = 8;
const LEAST_STRETCH = 4096;

/** A group counts a stretch in local memory first, unless `bins` is 0. */
const countKernel = template<{ dtype: Dtype; rank: number; groupSize: number; bins: number }>(
  'count_bins',
  (_, { dtype, rank, groupSize, bins }) => {
    const count = (into: string): string => `
    for (uint first = begin + id; first < end; first += LOADS * GROUP_SIZE) {
      uint slots[LOADS];
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++) slots[turn] = slot_of(indexing, indices, min(first + turn * GROUP_SIZE, end - 1));
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++)
        if (first + turn * GROUP_SIZE < end && slots[turn] < indexing.limit) atomic_inc(&${into}[slots[turn]]);
    }`;
    const locally = `
    local uint seen[${bins}];
    for (uint bin = id; bin < indexing.limit; bin += GROUP_SIZE) seen[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ${count('seen')}
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin < indexing.limit; bin += GROUP_SIZE) if (seen[bin]) atomic_add(&counts[bin], seen[bin]);`;
    return `${placesCode(rank)}
  ${indexCode(dtype)}
  enum { GROUP_SIZE = ${groupSize}, LOADS = ${LOADS} };

  kernel void count_bins(uint length, uint stretch, ${INDEX_PARAMETERS}, global uint *counts) {
    uint id = get_local_id(0), begin = get_group_id(0) * stretch, end = min(begin + stretch, length);
    ${bins ? locally : count('counts')}
  }`;
  },
);

function countInto(executor: Executor, indexing: Indexing, counts: BufferView): void {
  const { indices, limit } = indexing;
  const { kind, memory } = executor.info;
  const { groupSize, groups, bins: most } = SCHEDULES[kind === 'cpu' ? 'cpu' : 'gpu'];
  const room = Math.min(most, Math.floor(memory.local / 4));
  const bins = limit <= room ? room : 0;
  // A stretch must be worth clearing the bins and adding them up.
  const least = Math.max(indices.size / groups, bins && 8 * limit);
  const stretch = Math.ceil(least / LEAST_STRETCH) * LEAST_STRETCH;
  const rank = rankOf([indices]);
  executor.launch(
    countKernel(precisionOf('u32'), { dtype: indices.dtype, rank, groupSize, bins }),
    { groups: Math.ceil(indices.size / stretch), local: groupSize },
    [indices.size, stretch, ...indexArguments(indexing, rank), counts],
  );
}

/**
 * How often each number from 0 to `length - 1` occurs in `x`, or the sum of its `weights`, which have the shape of `x`.
 * Other numbers are not counted.
 */
export function bincount(x: NdArray<IntegerDtype>, options: BincountOptions<'u32'>): NdArray<'u32'>;
export function bincount<T extends InexactDtype>(
  x: NdArray<IntegerDtype>,
  options: BincountOptions<NoInfer<T>> & { readonly weights: NdArray<T> },
): NdArray<T>;
export function bincount<T extends Dtype>(
  x: NdArray<IntegerDtype>,
  options: BincountOptions<NoInfer<SumDtype<T>>> & { readonly weights: NdArray<T> },
): NdArray<SumDtype<T>>;
export function bincount(x: NdArray, options: BincountOptions & { readonly weights?: NdArray }): NdArray {
  const weights = options?.weights;
  const call = Call.on('bincount', weights === undefined ? { x } : { x, weights }, options, BINCOUNT_OPTIONS);
  checkIndices('bincount: x', x);
  checkCount('bincount: length, the number of bins,', options?.length);
  if (weights && !sameShape(weights.shape, x.shape))
    throw invalid(`bincount: weights is ${showShape(weights.shape)}, but x is ${showShape(x.shape)}.`);
  const indexing = { indices: x, limit: options.length + 0, wraps: false };
  const dtype = weights ? sumDtype(weights.dtype) : 'u32';
  return call.result(dtype, [indexing.limit], (to) => {
    call.executor.clear(runOf(to));
    if (x.size === 0) return;
    if (weights) addBySegments(call.executor, indexing, blockOf(weights, 0, 0), blockOf(to, 0, 0));
    else countInto(call.executor, indexing, runOf(to));
  });
}
