/** Chooses how to sort rows. Those that fit in local memory take one launch, which reads and writes them once. */
import type { DeviceInfo } from '@warpline/core';
import { precisionOf, template, type Executor } from '@warpline/kit';
import { orderCode, type Sorting } from './ordering.js';
import { sortByRadix } from './radix.js';
import { capacityOf, TILE_MEMORY, tileCode, tilesWithin, type Tile } from './tile.js';

type Schedule =
  /** Several rows to a group, and a work-item to each key, which counts the keys that go before it. */
  | { readonly kind: 'counting' }
  /** A group to each row. */
  | { readonly kind: 'tile'; readonly tile: Tile }
  /** A work-item to each row. */
  | { readonly kind: 'serial' };

const COUNTING_GROUP_SIZE = 128;
const LONGEST_COUNTED = { cpu: 48, gpu: 64 };
const LONGEST_SERIAL = 2048;

/** By capacity. Each power of two just fits one, and so does 48 KiB of local memory. */
// prettier-ignore
const SHAPES = [
  [32, 5], [32, 9], [64, 9], [64, 13], [96, 11], [96, 15], [192, 11], [192, 15], [288, 15], [352, 15], [448, 15], [576, 15],
] as const;

const COUNTING = `
    enum { GROUP_SIZE = ${COUNTING_GROUP_SIZE} };
    local rank ranks[GROUP_SIZE];
    uint id = get_local_id(0), rows_each = GROUP_SIZE / length;
    uint row = get_group_id(0) * rows_each + id / length, position = id % length;
    bool is_present = id < rows_each * length && row < rows;
    key own = is_present ? source[row * length + position] : 0;
    rank own_rank = ranks[id] = rank_of(order, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_present) {
      uint place = 0;
      #pragma unroll 4
      for (uint other = 0; other < length; other++) {
        rank its_rank = ranks[id - position + other];
        place += (its_rank < own_rank) | ((its_rank == own_rank) & (other < position));
      }
      if (place < keep) EMIT(place, position, own);
    }`;

const BY_TILE = `
    ${TILE_MEMORY}
    uint id = get_local_id(0), row = get_group_id(0), tags[ITEMS];
    rank loaded[ITEMS];
    load_keys(loaded, source + row * length, length, order);
    stage(keys, loaded);
    for (uint shift = 0; shift < bits; shift += 16) {
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) {
        uint position = shift == 0 ? id * ITEMS + item : table[id * ITEMS + item] & 0xffff;
        tags[item] = (uint)(rank_of(order, keys[position]) >> shift) << 16 | position;
      }
      sort_tags(tags, min(bits - shift, 16u), table, sums);
    }
    #pragma unroll 4
    for (uint place = id; place < keep; place += GROUP_SIZE) {
      uint position = table[place] & 0xffff;
      EMIT(place, position, keys[position]);
    }`;

const SERIAL = `
    enum { LONGEST = ${LONGEST_SERIAL}, DIGITS = 256 };
    rank ranks[LONGEST];
    ushort positions[2 * LONGEST];
    uint row = get_group_id(0), current = 0, next[DIGITS];
    for (uint at = 0; at < length; at++) {
      ranks[at] = rank_of(order, source[row * length + at]);
      positions[at] = at;
    }
    for (uint shift = 0; shift < bits; shift += 8) {
      for (uint digit = 0; digit < DIGITS; digit++) next[digit] = 0;
      for (uint at = 0; at < length; at++) next[(uint)(ranks[at] >> shift) % DIGITS]++;
      for (uint digit = 0, place = current ^ LONGEST; digit < DIGITS; digit++) {
        uint count = next[digit];
        next[digit] = place;
        place += count;
      }
      for (uint at = 0; at < length; at++) {
        uint position = positions[current + at];
        positions[next[(uint)(ranks[position] >> shift) % DIGITS]++] = position;
      }
      current ^= LONGEST;
    }
    for (uint place = 0; place < keep; place++) {
      uint position = positions[current + place];
      EMIT(place, position, source[row * length + position]);
    }`;

const rowKernel = template<{
  size: number;
  schedule: Schedule;
  readsLabels: boolean;
  writesKeys: boolean;
  writesLabels: boolean;
}>('sort_rows', (_, { size, schedule, readsLabels, writesKeys, writesLabels }) => {
  const buffers = [
    'global const void *from',
    readsLabels && 'global const uint *from_labels',
    writesKeys && 'global void *to',
    writesLabels && 'global uint *to_labels',
  ];
  const stores = [
    writesKeys && '((global key *)to)[row * keep + place] = value',
    writesLabels &&
      `to_labels[row * keep + place] = ${readsLabels ? 'from_labels[row * length + position]' : 'position'}`,
  ];
  return `${orderCode(size)}
  ${schedule.kind === 'tile' ? tileCode(schedule.tile) : ''}
  #define EMIT(place, position, value) (${stores.filter(Boolean).join(', ')})

  kernel void sort_rows(
      Order order, uint bits, uint rows, uint length, uint keep, ${buffers.filter(Boolean).join(', ')}) {
    global const key *source = from;
    ${{ counting: COUNTING, tile: BY_TILE, serial: SERIAL }[schedule.kind]}
  }`;
});

/** How to sort rows of keys of `size` bytes in one launch, if they are short enough. */
export function scheduleFor(info: DeviceInfo, length: number, size: number): Schedule | undefined {
  const isCpu = info.kind === 'cpu';
  if (length <= LONGEST_COUNTED[isCpu ? 'cpu' : 'gpu']) return { kind: 'counting' };
  if (isCpu) return length <= LONGEST_SERIAL ? { kind: 'serial' } : undefined;
  const tile = tilesWithin(info, SHAPES, size).find((each) => capacityOf(each) >= length);
  return tile && { kind: 'tile', tile };
}

/** A stable sort of each row, none of which is empty. */
export function sortRows(executor: Executor, sorting: Sorting): void {
  const { rows, length, keep, ordering, keys, labels, sortedKeys, sortedLabels } = sorting;
  const schedule = scheduleFor(executor.info, length, ordering.size);
  if (!schedule) return sortByRadix(executor, sorting);
  const kernel = rowKernel(precisionOf('u32'), {
    size: ordering.size,
    schedule,
    readsLabels: !!labels,
    writesKeys: !!sortedKeys,
    writesLabels: !!sortedLabels,
  });
  const grid =
    schedule.kind === 'counting'
      ? { groups: Math.ceil(rows / Math.floor(COUNTING_GROUP_SIZE / length)), local: COUNTING_GROUP_SIZE }
      : { groups: rows, local: schedule.kind === 'tile' ? schedule.tile.groupSize : 1 };
  const buffers = [keys, labels, sortedKeys, sortedLabels].filter(Boolean);
  executor.launch(kernel, grid, [ordering.argument, ordering.bits, rows, length, keep, ...buffers]);
}
