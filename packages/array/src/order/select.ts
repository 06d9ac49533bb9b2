/**
 * Finds the first k of each row in about one read, whatever the data. A row is cut into chunks, each led by its first
 * element in the order. The k chunks with the first leaders hold the whole answer, since k leaders go before every
 * element of any other. Picking those chunks, and picking from them, are the same problem on far shorter rows.
 */
import type { BufferView } from '@warpline/core';
import { precisionOf, template, type Executor } from '@warpline/kit';
import { unsignedOf } from '../dtypes.js';
import { withBuffers } from '../scratch.js';
import { orderCode, orderingOf, orderingUpTo, type Sorting } from './ordering.js';
import { scheduleFor, sortRows } from './rows.js';

/** With shorter chunks, the two smaller problems would be most of the whole. */
const LEAST_CHUNK_LENGTH = 4;
/** Up to this many keys a GPU's time goes on launches, so it selects only where that takes fewer. */
const MOST_WORTH_SORTING = 2 ** 21;
const LOADS = 8;
const GROUP_SIZE = 128;
const LARGEST_TEAM = 32;

/** A team of work-items reads each chunk. */
const leadersKernel = template<{ size: number; groupSize: number }>(
  'select_leaders',
  (_, { size, groupSize }) => `${orderCode(size)}
  enum { GROUP_SIZE = ${groupSize}, LOADS = ${LOADS} };

  kernel void select_leaders(
      Order order, uint length, uint chunk_length, uint chunks, uint all_chunks, uint team_bits,
      global const void *from, global void *leaders) {
    local rank bests[GROUP_SIZE + GROUP_SIZE / 32];
    uint id = get_local_id(0), team = ${groupSize > 1 ? '1u << team_bits' : 1}, teams = GROUP_SIZE >> team_bits;
    uint first_chunk = get_group_id(0) * teams, chunk = min(first_chunk + (id >> team_bits), all_chunks - 1);
    uint begin = chunk % chunks * chunk_length, last = min(begin + chunk_length, length) - 1;
    global const key *source = (global const key *)from + chunk / chunks * length;
    rank best = (key)-1;
    for (uint at = begin + (id & (team - 1)); at <= last; at += LOADS * team) {
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++) best = min(best, rank_of(order, source[min(at + turn * team, last)]));
    }
    bests[id + id / 32] = best;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < teams && first_chunk + id < all_chunks) {
      best = (key)-1;
      for (uint member = id * team; member < (id + 1) * team; member++) best = min(best, bests[member + member / 32]);
      ((global key *)leaders)[first_chunk + id] = best;
    }
  }`,
);

/** A short last chunk is padded with keys that lose every tie, since it comes last among those chosen. */
const gatherKernel = template<{ size: number; readsLabels: boolean }>(
  'select_gather',
  (_, { size, readsLabels }) => `${orderCode(size)}
  kernel void select_gather(
      Order order, uint length, uint keep, uint chunk_bits, global const uint *chosen, global const void *from,
      global void *to, global uint *to_labels ${readsLabels ? ', global const uint *from_labels' : ''}) {
    uint id = get_global_id(0), choice = id >> chunk_bits;
    uint position = (chosen[choice] << chunk_bits) + (id - (choice << chunk_bits));
    uint at = choice / keep * length + min(position, length - 1);
    key bits = ((global const key *)from)[at];
    ((global key *)to)[id] = position < length ? bits : (key)order.padding;
    to_labels[id] = ${readsLabels ? 'from_labels[at]' : 'position'};
  }`,
);

/** Writes the numbers of each row's `keep` best chunks to `chosen`, ascending, so that ties stay in order. */
function chooseChunks(executor: Executor, sorting: Sorting, chunkLength: number, chosen: BufferView): void {
  const { rows, length, keep, ordering } = sorting;
  const chunks = Math.ceil(length / chunkLength);
  const unsigned = unsignedOf(ordering.size);
  const wanted = [
    [unsigned, rows * chunks],
    ['u32', rows * keep],
  ] as const;
  withBuffers(executor, wanted, (leaders, best) => {
    const groupSize = executor.info.kind === 'cpu' ? 1 : GROUP_SIZE;
    const team = Math.min(groupSize, LARGEST_TEAM, Math.max(2, chunkLength / LOADS));
    executor.launch(
      leadersKernel(precisionOf('u32'), { size: ordering.size, groupSize }),
      { groups: Math.ceil((leaders.length * team) / groupSize), local: groupSize },
      [
        ordering.argument,
        length,
        chunkLength,
        chunks,
        leaders.length,
        Math.log2(team),
        sorting.keys,
        leaders,
      ],
    );
    selectRows(executor, {
      rows,
      length: chunks,
      keep,
      ordering: orderingOf(unsigned),
      keys: leaders,
      sortedLabels: best,
    });
    sortRows(executor, {
      rows,
      length: keep,
      keep,
      ordering: orderingUpTo(chunks - 1),
      keys: best,
      sortedKeys: chosen,
    });
  });
}

function isWorthSorting(
  { info }: Executor,
  { rows, length, keep, ordering }: Sorting,
  chunkLength: number,
): boolean {
  if (length < keep * LEAST_CHUNK_LENGTH ** 2) return true;
  if (info.kind === 'cpu' || rows * length > MOST_WORTH_SORTING) return false;
  const isShort = (each: number): boolean => !!scheduleFor(info, each, ordering.size);
  return isShort(length) || !isShort(Math.max(length / chunkLength, keep * chunkLength));
}

/** Gives what `sortRows` does. */
export function selectRows(executor: Executor, sorting: Sorting): void {
  const { rows, length, keep, ordering, keys, labels } = sorting;
  // This makes the two problems about as large as each other.
  const chunkBits = Math.round(Math.log2(length / keep) / 2);
  if (isWorthSorting(executor, sorting, 2 ** chunkBits)) return sortRows(executor, sorting);
  const candidates = keep * 2 ** chunkBits;
  const wanted = [
    ['u32', rows * keep],
    [keys.dtype, rows * candidates],
    ['u32', rows * candidates],
  ] as const;
  withBuffers(executor, wanted, (chosen, gathered, gatheredLabels) => {
    chooseChunks(executor, sorting, 2 ** chunkBits, chosen);
    const args = [ordering.argument, length, keep, chunkBits, chosen, keys, gathered, gatheredLabels];
    executor.launch(
      gatherKernel(precisionOf('u32'), { size: ordering.size, readsLabels: !!labels }),
      { global: gathered.length },
      labels ? [...args, labels] : args,
    );
    selectRows(executor, { ...sorting, length: candidates, keys: gathered, labels: gatheredLabels });
  });
}
