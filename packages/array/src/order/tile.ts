/**
 * A group sorts a tile in local memory, four bits at a time. What it sorts are tags: up to 16 bits of a key's rank,
 * above the key's place in the tile. Each work-item counts its own run of tags in registers, so the time does not depend on
 * the data, and no subgroups are needed.
 */
import type { DeviceInfo } from '@warpline/core';

export interface Tile {
  /** A multiple of 32. */
  readonly groupSize: number;
  /** Keys for each work-item. It is odd, so that their runs start in different banks, and a count of them fits four bits. */
  readonly items: number;
  /** The size of the subgroups that scan, or 0 to scan in local memory. */
  readonly subgroupSize: number;
}

export const capacityOf = ({ groupSize, items }: Tile): number => groupSize * items;

/** Some compilers take a little local memory for themselves. */
const SPARE_BYTES = 64;

/** SwiftShader takes minutes to compile a large tile. */
const EMULATED_SHAPES = [[64, 3]] as const;

/** Those of the shapes that a device has room for, with keys of `size` bytes and `otherBytes` of local memory beside them. */
export function tilesWithin(
  { kind, limits, memory, features, subgroupSize = 0 }: DeviceInfo,
  shapes: readonly (readonly [groupSize: number, items: number])[],
  size: number,
  otherBytes = 0,
): Tile[] {
  const scans = features.includes('hardware-subgroups') && subgroupSize >= 32;
  return (kind === 'emulated-gpu' ? EMULATED_SHAPES : shapes)
    .filter(([groupSize, items]) => {
      const bytes = groupSize * (items * Math.max(4, size) + 16 * 4) + (groupSize + groupSize / 32) * 4;
      return groupSize <= limits.maxWorkGroupSize && bytes + otherBytes + SPARE_BYTES <= memory.local;
    })
    .map(([groupSize, items]) => ({
      groupSize,
      items,
      subgroupSize: scans && groupSize % subgroupSize === 0 ? subgroupSize : 0,
    }));
}

const SCAN_BY_SUBGROUPS = `
    uint before = sub_group_scan_inclusive_add(own);
    if (id % TEAM == TEAM - 1) sums[id / TEAM * (TEAM + 1) + TEAM] = before;
    barrier(CLK_LOCAL_MEM_FENCE);
    before -= own;`;

const SCAN_IN_MEMORY = `
    sums[id + id / TEAM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < GROUP_SIZE / TEAM) {
      uint sum = 0;
      for (uint first = id * (TEAM + 1); first < id * (TEAM + 1) + TEAM; first += 8) {
        uint members[8];
        #pragma unroll
        for (uint member = 0; member < 8; member++) members[member] = sums[first + member];
        #pragma unroll
        for (uint member = 0; member < 8; member++) {
          sums[first + member] = sum;
          sum += members[member];
        }
      }
      sums[id * (TEAM + 1) + TEAM] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = sums[id + id / TEAM];`;

/** Past `count` it pads with keys that stay last. No load has a test of its own, which would keep the next waiting. */
const loadCode = (name: string, type: string): string => `
  void ${name}(rank *loaded, global const ${type} *from, uint count, Order order) {
    uint id = get_local_id(0);
    if (count >= TILE) {
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) loaded[item] = (from + id)[item * GROUP_SIZE];
    } else {
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) loaded[item] = from[min(item * GROUP_SIZE + id, count - 1)];
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) loaded[item] = item * GROUP_SIZE + id < count ? loaded[item] : order.padding;
    }
  }`;

/** The arrays that the functions of `tileCode` work in. */
export const TILE_MEMORY = `
    local rank keys[TILE];
    local uint table[16 * GROUP_SIZE], sums[GROUP_SIZE + GROUP_SIZE / TEAM];`;

/** Needs `orderCode`. Unrolling `sort_tags` saves registers, where its `bits` are a constant. */
export function tileCode({ groupSize, items, subgroupSize }: Tile, unrolls = false): string {
  return `
  enum { GROUP_SIZE = ${groupSize}, ITEMS = ${items}, TILE = GROUP_SIZE * ITEMS, TEAM = ${subgroupSize || 32} };

  ${loadCode('load_keys', 'key')}
  ${loadCode('load_labels', 'uint')}

  void stage(local rank *keys, const rank *loaded) {
    #pragma unroll
    for (uint item = 0; item < ITEMS; item++) keys[item * GROUP_SIZE + get_local_id(0)] = loaded[item];
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // Gives the sum over earlier work-items, and the sum over all.
  uint2 scan_group(uint own, local uint *sums) {
    uint id = get_local_id(0), total = 0;
    ${subgroupSize ? SCAN_BY_SUBGROUPS : SCAN_IN_MEMORY}
    #pragma unroll
    for (uint team = 0; team < GROUP_SIZE / TEAM; team++) {
      if (team == id / TEAM) before += total;
      total += sums[team * (TEAM + 1) + TEAM];
    }
    return (uint2)(before, total);
  }

  // The table has a column for each work-item. Its first eight rows come in with the counts of digits d and d + 8 in
  // the halves of a word. All sixteen go out with the place of the work-item's first tag that has that digit.
  void scan_table(local uint *table, local uint *sums) {
    // With a ninth row of zeros, the work-items' runs start in different banks.
    uint first = 9 * get_local_id(0), counts[9], own = 0;
    #pragma unroll
    for (uint step = 0; step < 9; step++) {
      counts[step] = table[first + step];
      own += counts[step];
    }
    uint2 scanned = scan_group(own, sums);
    uint places = scanned.x + (scanned.y << 16);
    #pragma unroll
    for (uint step = 0; step < 9; step++) {
      if (first + step < 8 * GROUP_SIZE) {
        table[first + step] = places & 0xffff;
        table[8 * GROUP_SIZE + first + step] = places >> 16;
      }
      places += counts[step];
    }
  }

  // Takes ITEMS consecutive tags from each work-item, and leaves all in the table, sorted by so many bits of rank.
  void sort_tags(uint *tags, uint bits, local uint *table, local uint *sums) {
    uint id = get_local_id(0);
    #pragma unroll ${unrolls ? '' : 1}
    for (uint shift = 16; shift < 16 + bits; shift += 4) {
      if (shift > 16) {
        #pragma unroll
        for (uint item = 0; item < ITEMS; item++) tags[item] = table[id * ITEMS + item];
      }
      // Four bits count digits d and d + 8 together, and four more the second alone.
      uint both = 0, high = 0, fields[ITEMS], places[ITEMS];
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) {
        uint field = fields[item] = tags[item] >> (shift - 2) & 60, one = 1u << field;
        both += one;
        high += one * (field / 32);
      }
      uint low = both - high;
      uint first_rows = (low & 0xffff) | high << 16, last_rows = low >> 16 | (high & 0xffff0000);
      barrier(CLK_LOCAL_MEM_FENCE);
      #pragma unroll
      for (uint row = 0; row < 8; row++)
        table[row * GROUP_SIZE + id] = (row < 4 ? first_rows : last_rows) >> row % 4 * 4 & 0x000f000f;
      table[8 * GROUP_SIZE + id] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      scan_table(table, sums);
      barrier(CLK_LOCAL_MEM_FENCE);
      // No other work-item touches this column. Atomics just need not wait for one another, as loads and stores would.
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) places[item] = atomic_inc(&table[fields[item] * (GROUP_SIZE / 4) + id]);
      barrier(CLK_LOCAL_MEM_FENCE);
      #pragma unroll
      for (uint item = 0; item < ITEMS; item++) table[places[item]] = tags[item];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }`;
}
