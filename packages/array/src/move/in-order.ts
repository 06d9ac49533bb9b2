/** Scatters with work-items that each own some columns and go through all the indices, which suits a CPU, or few indices. */
import type { Dtype } from '@warpline/core';
import { precisionOf, template, type Executor, type Precision } from '@warpline/kit';
import { INDEX_PARAMETERS, indexArguments, indexCode, type Indexing } from './indices.js';
import { blockArgument, extentsOf, inWords, layoutsOf, placesCode, rankOf, type Block } from './places.js';

/** Beyond this, a GPU sorts the indices sooner than it goes through them. */
const MOST_GPU_INDICES = 16;
/** So that threads seldom share a cache line. */
const LEAST_CPU_RUN = 16;

export function suitsInOrder({ info }: Executor, { indices }: Indexing): boolean {
  return info.kind === 'cpu' || indices.size <= MOST_GPU_INDICES;
}

const ADD = `global result_element *sum = (global result_element *)to + target;
        store_result(sum, load_result(sum) + load((global const element *)from + source));`;

/** Without a `word` to move, it adds. */
const scatterKernel = template<{ dtype: Dtype; rank: number; word: string | undefined }>(
  'scatter_in_order',
  (_, { dtype, rank, word }) => `${placesCode(rank)}
  ${indexCode(dtype)}
  kernel void scatter_in_order(
      Extents extents, uint runs, uint run_length, Block from_block, Block to_block,
      global const void *from, global void *to, ${INDEX_PARAMETERS}) {
    uint outer = (uint)get_global_id(0) / runs, begin = (uint)get_global_id(0) % runs * run_length;
    uint end = min(begin + run_length, extents.inner);
    for (uint number = 0; number < extents.middle; number++) {
      uint slot = slot_of(indexing, indices, number);
      if (slot == indexing.limit) continue;
      for (uint inner = begin; inner < end; inner++) {
        uint source = place_in(from_block, outer, number, inner), target = place_in(to_block, outer, slot, inner);
        ${word ? `((global ${word} *)to)[target] = ((global const ${word} *)from)[source];` : ADD}
      }
    }
  }`,
);

/** Adds in a precision, or without one replaces. */
export function scatterInOrder(
  executor: Executor,
  indexing: Indexing,
  values: Block,
  x: Block,
  sum?: Precision,
): void {
  const { word, from, to } = sum ? { word: undefined, from: values, to: x } : inWords(values, x);
  const { kind, computeUnits = 1 } = executor.info;
  const rank = rankOf([...layoutsOf(from), ...layoutsOf(to), indexing.indices]);
  const extents = extentsOf(from);
  const runLength = kind === 'cpu' ? Math.max(LEAST_CPU_RUN, Math.ceil(extents.inner / computeUnits)) : 1;
  const runs = Math.ceil(extents.inner / runLength);
  const blocks = [blockArgument(from, rank), blockArgument(to, rank), from.buffer, to.buffer];
  executor.launch(
    scatterKernel(sum ?? precisionOf('u32'), { dtype: indexing.indices.dtype, rank, word }),
    { global: extents.outer * runs, ...(kind === 'cpu' && { local: 1 }) },
    [extents, runs, runLength, ...blocks, ...indexArguments(indexing, rank)],
  );
}
