/**
 * Adds values to the slots that indices name, with no atomics, so that sums repeat. The indices are sorted into a segment
 * for each slot. A work-item sums a column of a short segment, and a group some columns of a long one.
 */
import { sizeOf, type Dtype } from '@warpline/core';
import { precisionOf, RUN_TURNS, template, type Executor, type Precision } from '@warpline/kit';
import { isInteger } from '../dtypes.js';
import { withSortedSlots, type Indexing } from './indices.js';
import { blockArgument, extentsOf, layoutsOf, placesCode, rankOf, type Block } from './places.js';

const LONGEST_SHORT = 256;
const GROUP_SIZE = 128;
const TILE_BYTES = 8192;
/** The columns that a group takes, unless there are few. */
const WIDTH = 8;

/** For sums of one dtype's values into another's. Integers are added without a sign, so that they wrap. */
export function sumPrecision(input: Dtype, output: Dtype): Precision {
  if (!isInteger(input)) return precisionOf(input);
  return precisionOf(input, { accumulator: sizeOf(output) === 8 ? 'u64' : 'u32', output });
}

const PARAMETERS = `
      Extents extents, uint limit, Block from_block, Block to_block, global const uint *slots,
      global const uint *numbers, global const element *from, global result_element *to`;

function segmentCode(rank: number): string {
  return `${placesCode(rank)}
  enum { LONGEST_SHORT = ${LONGEST_SHORT} };
  bool holds(global const uint *slots, uint count, uint at, uint slot) { return at < count && slots[at] == slot; }`;
}

const shortKernel = template<{ rank: number }>(
  'add_short_segments',
  (_, { rank }) => `${segmentCode(rank)}
  enum { LOADS = 4 };

  kernel void add_short_segments(${PARAMETERS}) {
    Extents at = split(extents, get_global_id(0));
    uint count = extents.middle, next = at.middle, slot = slots[next];
    if (slot == limit || holds(slots, count, next - 1, slot) || holds(slots, count, next + LONGEST_SHORT, slot)) return;
    global result_element *sum = to + place_in(to_block, at.outer, slot, at.inner);
    value total = load_result(sum);
    do {
      value terms[LOADS];
      bool are_terms[LOADS];
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++) {
        are_terms[turn] = holds(slots, count, next + turn, slot);
        uint number = numbers[are_terms[turn] ? next + turn : next];
        terms[turn] = load(from + place_in(from_block, at.outer, number, at.inner));
      }
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++) if (are_terms[turn]) total += terms[turn];
      next += LOADS;
    } while (holds(slots, count, next, slot));
    store_result(sum, total);
  }`,
);

/** The group brings the terms to local memory, where one work-item adds those of each column. */
const IN_ORDER = `
    for (uint first = begin; first < end; first += LOADS * ROWS) {
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++) tile[turn * GROUP_SIZE + id] = TERM(min(first + turn * ROWS + row, end - 1));
      barrier(CLK_LOCAL_MEM_FENCE);
      uint terms = row == 0 ? min(end - first, (uint)(LOADS * ROWS)) : 0;
      #pragma unroll 16
      for (uint term = 0; term < terms; term++) total += tile[term * WIDTH + id];
      barrier(CLK_LOCAL_MEM_FENCE);
    }`;

/** Each work-item sums its own share, in runs, so that small terms never meet a large sum. */
const IN_SHARES = `
    value own = 0;
    for (uint run = begin + row; run < end; run += ${RUN_TURNS} * ROWS) {
      value part = 0;
      uint run_end = min(run + ${RUN_TURNS} * ROWS, end);
      for (uint first = run; first < run_end; first += LOADS * ROWS) {
        #pragma unroll
        for (uint turn = 0; turn < LOADS; turn++) {
          value term = TERM(min(first + turn * ROWS, end - 1));
          if (first + turn * ROWS < end) part += term;
        }
      }
      own += part;
    }
    tile[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_writer) for (uint share = 0; share < ROWS; share++) total += tile[share * WIDTH + id];`;

/**
 * Takes the segments of over `least` terms, and up to `most`. Groups probe the slots at steps that no long segment fits
 * between, and the first to hit one takes it.
 */
const longKernel = template<{ rank: number; width: number; inOrder: boolean }>(
  'add_long_segments',
  ({ valueDtype }, { rank, width, inOrder }) => `${segmentCode(rank)}
  enum { GROUP_SIZE = ${GROUP_SIZE}, WIDTH = ${width}, ROWS = GROUP_SIZE / WIDTH };
  enum { LOADS = ${TILE_BYTES / GROUP_SIZE / sizeOf(valueDtype)} };
  #define TERM(at) load(from + place_in(from_block, outer, numbers[at], inner))

  uint first_from(global const uint *slots, uint begin, uint end, uint slot) {
    while (begin < end) {
      uint middle = begin + (end - begin) / 2;
      if (slots[middle] < slot) begin = middle + 1;
      else end = middle;
    }
    return begin;
  }

  kernel void add_long_segments(${PARAMETERS}, uint least, uint most) {
    local value tile[${inOrder ? 'LOADS * ' : ''}GROUP_SIZE];
    uint count = extents.middle, columns = extents.outer * extents.inner, bands = (columns + WIDTH - 1) / WIDTH;
    uint probe = (uint)get_group_id(0) / bands * LONGEST_SHORT, slot = slots[probe], begin = 0, end = 0;
    bool may_be_long =
        holds(slots, count, probe - LONGEST_SHORT / 2, slot) | holds(slots, count, probe + LONGEST_SHORT / 2, slot);
    if (may_be_long && slot < limit && !holds(slots, count, probe - LONGEST_SHORT, slot)) {
      end = begin = first_from(slots, probe - min(probe, (uint)LONGEST_SHORT), probe, slot);
      if (holds(slots, count, begin + least, slot) && !holds(slots, count, begin + most, slot))
        end = first_from(slots, probe, count, slot + 1);
    }

    uint id = get_local_id(0), row = id / WIDTH, column = (uint)get_group_id(0) % bands * WIDTH + id % WIDTH;
    bool is_writer = begin < end && row == 0 && column < columns;
    column = min(column, columns - 1);
    uint outer = column / extents.inner, inner = column % extents.inner;
    uint target = place_in(to_block, outer, slot, inner);
    value total = 0;
    if (is_writer) total = load_result(to + target);
    ${inOrder ? IN_ORDER : IN_SHARES}
    if (is_writer) store_result(to + target, total);
  }`,
);

/** Sums of up to `longestLoop` terms are taken as by a loop. Longer ones take a fixed tree, which is faster and more accurate. */
export function addBySegments(
  executor: Executor,
  indexing: Indexing,
  from: Block,
  to: Block,
  longestLoop = 0,
): void {
  const precision = sumPrecision(from.buffer.dtype, to.buffer.dtype);
  const rank = rankOf([...layoutsOf(from), ...layoutsOf(to)]);
  const extents = extentsOf(from);
  const columns = extents.outer * extents.inner;
  withSortedSlots(executor, indexing, (slots, numbers) => {
    const blocks = [blockArgument(from, rank), blockArgument(to, rank)];
    const args = [extents, indexing.limit, ...blocks, slots, numbers, from.buffer, to.buffer];
    executor.launch(shortKernel(precision, { rank }), { global: columns * extents.middle }, args);
    const width = extents.inner < WIDTH / 2 ? 1 : WIDTH;
    const groups = Math.ceil(extents.middle / LONGEST_SHORT) * Math.ceil(columns / width);
    const addLong = (least: number, most: number, inOrder: boolean): void => {
      if (least >= most) return;
      const kernel = longKernel(precision, { rank, width, inOrder });
      executor.launch(kernel, { groups, local: GROUP_SIZE }, [...args, least, most]);
    };
    addLong(LONGEST_SHORT, Math.min(longestLoop, extents.middle), true);
    addLong(Math.max(LONGEST_SHORT, longestLoop), extents.middle, false);
  });
}
