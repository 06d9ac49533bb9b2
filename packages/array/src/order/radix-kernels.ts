/**
 * The kernels of one pass of the radix sort, over eight bits. A row is cut into spans, with a group for each. One kernel
 * counts a span's digits into `counts`, which is [row][digit][span]. Once that is scanned it holds where each span's
 * keys of each digit go, and the other kernel moves them there.
 */
import { template } from '@warpline/kit';
import { orderCode } from './ordering.js';
import { TILE_MEMORY, tileCode, type Tile } from './tile.js';

export const DIGIT_BITS = 8;
export const DIGITS = 2 ** DIGIT_BITS;

/** The local memory that the scatter takes beside its tile. */
export const SCATTER_BYTES = (2 * DIGITS + 1) * 4;

interface Pass {
  readonly size: number;
  /** Without one, a group is a single work-item, as suits a CPU. */
  readonly tile: Tile | undefined;
}

function passCode(size: number): string {
  return `${orderCode(size)}
  enum { DIGITS = ${DIGITS} };
  uint digit_of(Order order, rank bits, uint shift) { return (uint)(rank_of(order, bits) >> shift) % DIGITS; }`;
}

const SPAN_PARAMETERS =
  'Order order, uint shift, uint length, uint spans, uint span_length, global const void *from';

const FIND_SPAN = `
    uint id = get_local_id(0), row = get_group_id(0) / spans, span = get_group_id(0) % spans;
    uint begin = span * span_length, end = min(begin + span_length, length);
    uint first_count = row * DIGITS * spans + span;
    global const key *source = (global const key *)from + row * length;`;

const COUNT_ALONE = `
    uint seen[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) seen[digit] = 0;
    for (uint at = begin; at < end; at++) seen[digit_of(order, source[at], shift)]++;
    for (uint digit = 0; digit < DIGITS; digit++) counts[first_count + digit * spans] = seen[digit];`;

const countTogether = ({ groupSize, items }: Tile): string => `
    enum { GROUP_SIZE = ${groupSize}, ITEMS = ${items} };
    local uint seen[DIGITS];
    for (uint digit = id; digit < DIGITS; digit += GROUP_SIZE) seen[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint at = begin + id;
    for (; at + (ITEMS - 1) * GROUP_SIZE < end; at += ITEMS * GROUP_SIZE) {
      global const key *next = source + at;
      rank loaded[ITEMS];
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) loaded[item] = next[item * GROUP_SIZE];
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) atomic_inc(&seen[digit_of(order, loaded[item], shift)]);
    }
    for (; at < end; at += GROUP_SIZE) atomic_inc(&seen[digit_of(order, source[at], shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint digit = id; digit < DIGITS; digit += GROUP_SIZE) counts[first_count + digit * spans] = seen[digit];`;

export const countKernel = template<Pass>(
  'radix_count',
  (_, { size, tile }) => `${passCode(size)}
  kernel void radix_count(${SPAN_PARAMETERS}, global uint *counts) {
    ${FIND_SPAN}
    ${tile ? countTogether(tile) : COUNT_ALONE}
  }`,
);

const scatterAlone = (labelled: boolean): string => `
    uint next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) next[digit] = counts[first_count + digit * spans];
    for (uint at = begin; at < end; at++) {
      key bits = source[at];
      uint place = next[digit_of(order, bits, shift)]++;
      if (writes_keys) ((global key *)to)[place] = bits;
      ${labelled ? 'to_labels[place] = reads_labels ? from_labels[row * length + at] : at;' : ''}
    }`;

/** Writes what `keys` holds to the places of the sorted tags. Only a row's last tile needs a test for each. */
const storeTile = (to: string): string => `
      if (count == TILE) {
        #pragma unroll
        for (uint item = 0; item < ITEMS; item++) ${to}[places[item]] = keys[tags[item] & 0xffff];
      } else {
        for (uint at = id; at < count; at += GROUP_SIZE) ${to}[distances[table[at] >> 16] + at] = keys[table[at] & 0xffff];
      }`;

/** The labels take the keys' place in local memory, and then follow them. */
const MOVE_LABELS = `
      uint labels[ITEMS];
      int left = reads_labels ? count - id : 0;
      global const uint *own_labels = from_labels + (reads_labels ? row * length + first + id : 0);
      #pragma unroll
      for (int item = 0; item < ITEMS; item++)
        labels[item] = item * GROUP_SIZE < left ? own_labels[item * GROUP_SIZE] : first + item * GROUP_SIZE + id;
      barrier(CLK_LOCAL_MEM_FENCE);
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) keys[item * GROUP_SIZE + id] = labels[item];
      barrier(CLK_LOCAL_MEM_FENCE);
      ${storeTile('to_labels')}`;

/** Each tile is sorted in local memory first, so that neighbours write to neighbouring places. */
const scatterTogether = (labelled: boolean): string => `
    ${TILE_MEMORY}
    // Where each digit starts in the sorted tile, and how far its keys are from their places in the result.
    local uint starts[DIGITS + 1], distances[DIGITS];
    enum { SHARES = (DIGITS + GROUP_SIZE - 1) / GROUP_SIZE };
    uint next[SHARES];
    #pragma unroll
    for (uint share = 0; share < SHARES; share++)
      next[share] = counts[first_count + (share * GROUP_SIZE + id) % DIGITS * spans];
    if (id == 0) starts[DIGITS] = TILE;

    for (uint first = begin; first < end; first += TILE) {
      uint count = min(end - first, (uint)TILE), tags[ITEMS], places[ITEMS];
      load_tile(keys, source + first, count, order);
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++)
        tags[item] = digit_of(order, keys[id * ITEMS + item], shift) << 16 | (id * ITEMS + item);
      sort_tags(tags, ${DIGIT_BITS}, table, sums);

      #pragma unroll
      for (uint share = 0; share < SHARES; share++) {
        uint digit = share * GROUP_SIZE + id;
        if (digit < DIGITS) {
          uint start = tags_below(table, digit << 16);
          starts[digit] = start;
          distances[digit] = next[share] - start;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      #pragma unroll
      for (uint share = 0; share < SHARES; share++) {
        uint digit = (share * GROUP_SIZE + id) % DIGITS;
        next[share] = distances[digit] + starts[digit + 1];
      }

      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) {
        tags[item] = table[item * GROUP_SIZE + id];
        places[item] = distances[tags[item] >> 16] + item * GROUP_SIZE + id;
      }
      if (writes_keys) { ${storeTile('((global key *)to)')}
      }
      ${labelled ? MOVE_LABELS : ''}
    }`;

/** A binary search whose first step leaves a power of two. */
function searchCode({ groupSize, items }: Tile): string {
  const steps = Math.floor(Math.log2(groupSize * items));
  return `
  uint tags_below(local const uint *table, uint tag) {
    enum { STEPS = ${steps}, REST = TILE + 1 - (1 << STEPS) };
    uint below = table[REST - 1] < tag ? REST : 0;
    #pragma unroll
    for (uint step = 1; step <= STEPS; step++)
      if (table[below + (1 << (STEPS - step)) - 1] < tag) below += 1 << (STEPS - step);
    return below;
  }`;
}

export const scatterKernel = template<Pass & { readonly labelled: boolean }>(
  'radix_scatter',
  (_, { size, tile, labelled }) => `${passCode(size)}
  ${tile ? tileCode(tile) + searchCode(tile) : ''}
  kernel void radix_scatter(
      ${SPAN_PARAMETERS}, global const uint *counts, global void *to
      ${labelled ? ', uint writes_keys, uint reads_labels, global const uint *from_labels, global uint *to_labels' : ''}) {
    ${labelled ? '' : 'const bool writes_keys = true;'}
    ${FIND_SPAN}
    ${(tile ? scatterTogether : scatterAlone)(labelled)}
  }`,
);
