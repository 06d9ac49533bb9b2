/**
 * A GPU's radix pass. A group counts a span of several tiles, but moves only one tile: a digit's keys from neighbouring
 * tiles share cache lines, which must be written at about the same time to reach memory whole.
 *
 * The counts are running sums, in two tables. [row][span][digit] runs over a row's spans, once it is scanned, and
 * [row][tile][digit], which follows it, over a span's tiles.
 */
import type { DeviceInfo } from '@warpline/core';
import { precisionOf, template, type Executor } from '@warpline/kit';
import type { Sorting } from './ordering.js';
import {
  DIGIT_BITS,
  DIGITS,
  PASS_PARAMETERS,
  passCode,
  targetParameters,
  type RadixSchedule,
} from './radix-pass.js';
import { capacityOf, TILE_MEMORY, tileCode, tilesWithin, type Tile } from './tile.js';

// prettier-ignore
const SHAPES = [[384, 15], [384, 13], [256, 15], [256, 13], [128, 15], [128, 11], [64, 15], [32, 15]] as const;

/** Labels double the scattered writes, whose runs grow with the tile. Through WebGPU, small groups measure best. */
function tileFor(info: DeviceInfo, { ordering, sortedLabels }: Sorting): Tile {
  const largest = info.driver === 'webgpu' ? 128 : sortedLabels ? 384 : 256;
  return tilesWithin(info, SHAPES, ordering.size, 4 * DIGITS).find(({ groupSize }) => groupSize <= largest)!;
}

/** More would even out the last wave of counting groups, but leave more to scan. */
const MOST_SPANS = 4096;
const MOST_EMULATED_SPANS = 32;
const SCAN_GROUP_SIZE = 128;
/** Of the work-items that share a digit's column in the scan. */
const MOST_SCAN_TEAM = 64;
const SCAN_LOADS = 8;

/** A span has 2 to the power of `span_bits` tiles. */
const COUNT_PARAMETERS = 'uint spans, uint tiles, uint span_bits, uint tile_counts_at';

const countKernel = template<{ size: number; tile: Tile }>(
  'radix_count',
  (_, { size, tile }) => `${passCode(size)}
  ${tileCode(tile)}
  kernel void radix_count(${PASS_PARAMETERS}, ${COUNT_PARAMETERS}, global uint *counts) {
    local uint seen[DIGITS];
    uint id = get_local_id(0), group = get_group_id(0), row = group / spans;
    uint first = group % spans << span_bits, end = min(first + (1u << span_bits), tiles);
    for (uint digit = id; digit < DIGITS; digit += GROUP_SIZE) seen[digit] = 0;
    for (uint tile = first; tile < end; tile++) {
      // Padding counts as the last digit, after which nothing comes.
      rank loaded[ITEMS];
      load_keys(loaded, from + (row * length + tile * TILE), length - tile * TILE, order);
      barrier(CLK_LOCAL_MEM_FENCE);
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) atomic_inc(&seen[digit_of(order, loaded[item], shift)]);
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint digit = id; digit < DIGITS; digit += GROUP_SIZE)
        counts[tile_counts_at + (row * tiles + tile) * DIGITS + digit] = seen[digit];
    }
    for (uint digit = id; digit < DIGITS; digit += GROUP_SIZE) counts[group * DIGITS + digit] = seen[digit];
  }`,
);

/** It takes one launch at any length, since the spans are few and no sum crosses from one digit to the next. */
const scanKernel = template<undefined>(
  'radix_scan',
  () => `
  enum { DIGITS = ${DIGITS}, GROUP_SIZE = ${SCAN_GROUP_SIZE}, LOADS = ${SCAN_LOADS} };

  kernel void radix_scan(uint spans, uint width, uint share, global uint *counts) {
    local uint sums[GROUP_SIZE];
    uint id = get_local_id(0), column = (uint)get_group_id(0) * width + id % width, sum = 0;
    uint begin = id / width * share, end = min(begin + share, spans);
    counts += column / DIGITS * spans * DIGITS + column % DIGITS;
    for (uint first = begin; first < end; first += LOADS) {
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++) sum += counts[min(first + turn, end - 1) * DIGITS] * (first + turn < end);
    }
    sums[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    #pragma unroll 8
    for (uint other = id % width; other < id; other += width) sum += sums[other];
    for (uint first = begin; first < end; first += LOADS) {
      uint loaded[LOADS];
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++) loaded[turn] = counts[min(first + turn, end - 1) * DIGITS];
      #pragma unroll
      for (uint turn = 0; turn < LOADS; turn++) if (first + turn < end) counts[(first + turn) * DIGITS] = sum += loaded[turn];
    }
  }`,
);

/** How far each digit's keys in the sorted tile are from their places: its earlier keys, and lower ones in other tiles. */
const FIND_DISTANCES = `
    enum { SHARES = (DIGITS + GROUP_SIZE - 1) / GROUP_SIZE };
    uint span = tile >> span_bits, earlier[SHARES], elsewhere[SHARES], own = 0;
    uint has_span_before = span > 0, has_tile_before = tile > span << span_bits;
    #pragma unroll
    for (uint share = 0; share < SHARES; share++) {
      uint digit = min(id * SHARES + share, DIGITS - 1u);
      uint of_row = row * spans * DIGITS + digit, of_tile = tile_counts_at + group * DIGITS + digit;
      uint in_span = has_tile_before * counts[of_tile - has_tile_before * DIGITS];
      earlier[share] = has_span_before * counts[of_row + (span - has_span_before) * DIGITS] + in_span;
      own += elsewhere[share] = counts[of_row + (spans - 1) * DIGITS] - (counts[of_tile] - in_span);
    }
    uint lower = row * length + scan_group(own, sums).x;
    #pragma unroll
    for (uint share = 0; share < SHARES; share++) {
      if (id * SHARES + share < DIGITS) distances[id * SHARES + share] = lower + earlier[share];
      lower += elsewhere[share];
    }`;

/** Writes what `keys` holds to the places of the sorted tags. Only a row's last tile needs a test for each. */
const storeTile = (to: string): string => `
    if (count >= TILE) {
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) ${to}[places[item]] = keys[tags[item] & 0xffff];
    } else {
      for (uint at = id; at < count; at += GROUP_SIZE) ${to}[distances[table[at] >> 16] + at] = keys[table[at] & 0xffff];
    }`;

/** The labels take the keys' place in local memory, and then follow them. */
const MOVE_LABELS = `
    #pragma unroll
    for (uint item = 0; item < ITEMS; item++) loaded[item] = tile * TILE + item * GROUP_SIZE + id;
    if (reads_labels) load_labels(loaded, from_labels + first, count, order);
    if (writes_keys) { ${storeTile('to')}
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    stage(keys, loaded);
    ${storeTile('to_labels')}`;

/** The tile is sorted in local memory first, so that neighbours write to neighbouring places. */
const scatterKernel = template<{ size: number; tile: Tile; labelled: boolean }>(
  'radix_scatter',
  (_, { size, tile, labelled }) => `${passCode(size)}
  ${tileCode(tile, true)}
  kernel void radix_scatter(
      ${PASS_PARAMETERS}, ${COUNT_PARAMETERS}, global const uint *counts, ${targetParameters(labelled)}) {
    ${TILE_MEMORY}
    local uint distances[DIGITS];
    uint id = get_local_id(0), group = get_group_id(0), row = group / tiles, tile = group % tiles;
    uint first = row * length + tile * TILE, count = length - tile * TILE, tags[ITEMS], places[ITEMS];
    rank loaded[ITEMS];
    load_keys(loaded, from + first, count, order);
    ${FIND_DISTANCES}
    stage(keys, loaded);
    #pragma unroll
    for (uint item = 0; item < ITEMS; item++)
      tags[item] = digit_of(order, keys[id * ITEMS + item], shift) * 0x10000 + id * ITEMS + item;
    sort_tags(tags, ${DIGIT_BITS}, table, sums);
    #pragma unroll
    for (uint item = 0; item < ITEMS; item++) {
      tags[item] = table[item * GROUP_SIZE + id];
      places[item] = distances[tags[item] >> 16] + item * GROUP_SIZE + id;
    }
    ${labelled ? MOVE_LABELS : storeTile('to')}
  }`,
);

const bitsFor = (count: number): number => Math.max(0, Math.ceil(Math.log2(count)));

export function gpuSchedule(executor: Executor, sorting: Sorting): RadixSchedule {
  const { rows, length, ordering, sortedLabels } = sorting;
  const { size } = ordering;
  const tile = tileFor(executor.info, sorting);
  const mostSpans = executor.info.kind === 'emulated-gpu' ? MOST_EMULATED_SPANS : MOST_SPANS;
  const tiles = Math.ceil(length / capacityOf(tile));
  const spanBits = bitsFor(Math.min(tiles, (rows * tiles) / mostSpans));
  const spans = Math.ceil(tiles / 2 ** spanBits);
  const team = Math.min(MOST_SCAN_TEAM, 2 ** bitsFor(spans / SCAN_LOADS));
  const width = SCAN_GROUP_SIZE / team;
  const local = tile.groupSize;
  const count = countKernel(precisionOf('u32'), { size, tile });
  const scatter = scatterKernel(precisionOf('u32'), { size, tile, labelled: !!sortedLabels });
  return {
    counts: rows * (spans + tiles) * DIGITS,
    run({ source, target }, counts) {
      const args = [...source, spans, tiles, spanBits, rows * spans * DIGITS, counts];
      executor.launch(count, { groups: rows * spans, local }, args);
      if (spans > 1) {
        const grid = { groups: (rows * DIGITS) / width, local: SCAN_GROUP_SIZE };
        executor.launch(scanKernel(precisionOf('u32'), undefined), grid, [
          spans,
          width,
          Math.ceil(spans / team),
          counts,
        ]);
      }
      executor.launch(scatter, { groups: rows * tiles, local }, [...args, ...target]);
    },
  };
}
