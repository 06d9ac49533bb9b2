import { sequence } from '../sequence.js';
import type { KernelCase } from './kernel-case.js';

const EXCHANGE = `shared[id] = value; barrier(CLK_LOCAL_MEM_FENCE); value = shared[15 - id]; barrier(CLK_LOCAL_MEM_FENCE);`;
const SCATTER = `if (id % 3 == 1) for (int i = 0; i < n; i++) if (i < id % 4) out[4 * get_global_id(0) + i] = value;`;

/** In each, group 1 stores nothing, and the others exchange their values an odd number of times before they do. */
const BYPASSES = {
  'an early return': `if (group == 1) return; ${EXCHANGE} ${SCATTER}`,
  'a branch': `if (group != 1) { ${EXCHANGE} ${SCATTER} }`,
  'a return between barriers': `${EXCHANGE} ${EXCHANGE} if (group == 1) return; ${EXCHANGE} ${SCATTER}`,
  'a return in a loop': `for (int j = 0; j < n; j++) { ${EXCHANGE} if (group == 1) return; } ${SCATTER}`,
  'a break': `for (int j = 0; j < n; j++) { if (group == 1) break; ${EXCHANGE} ${SCATTER} }`,
  'an inner branch': `if (n > 0) { if (group == 1) return; ${EXCHANGE} } else { ${EXCHANGE} ${EXCHANGE} } ${SCATTER}`,
};

function scattered(index: number): number {
  const [group, id, i] = [index >> 6, (index >> 2) % 16, index % 4];
  return group !== 1 && id % 3 === 1 && i < id % 4 ? 16 * group + 16 - id : 0;
}

export const BARRIER_CASES: readonly KernelCase[] = [
  {
    name: 'a tree reduction has a barrier in its loop',
    source: `kernel void test(global int *out) {
      local int partial[64];
      uint id = get_local_id(0);
      partial[id] = get_global_id(0);
      for (uint stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < stride) partial[id] += partial[id + stride];
      }
      if (id == 0) out[get_group_id(0)] = partial[0];
    }`,
    dims: { global: 64 * 9, local: 64 },
    expected: Int32Array.from(sequence(9, (group) => 4096 * group + 2016)),
  },
  {
    name: 'private values and arrays survive barriers',
    source: `kernel void test(global int *out) {
      local int ring[6];
      int id = get_local_id(0), seen[3], value = id;
      for (int step = 0; step < 3; step++) {
        ring[id] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        seen[step] = value = ring[(id + 1) % 6];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      out[id] = 10 * seen[id % 3] + value;
    }`,
    dims: { global: 6, local: 6 },
    expected: Int32Array.of(13, 34, 55, 40, 1, 22),
  },
  ...[0, 1, 2, 3].map((guards) => ({
    name: `barriers under conditions in nested loops, guards ${guards >> 1} and ${guards & 1}`,
    source: `kernel void test(global int *out, int first, int second) {
      for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
          if (first) barrier(CLK_LOCAL_MEM_FENCE);
          if (second) barrier(CLK_LOCAL_MEM_FENCE);
          out[get_global_id(0)]++;
        }
      }
    }`,
    dims: { global: 16, local: 8 },
    inputs: [guards >> 1, guards & 1],
    expected: new Int32Array(16).fill(4),
  })),
  ...Object.entries(BYPASSES).map(([bypass, code]) => ({
    name: `work-items go their own ways after a barrier that is bypassed by ${bypass}`,
    source: `kernel void test(global int *out, int n) {
      local int shared[16];
      int id = get_local_id(0), group = get_group_id(0), value = get_global_id(0) + 1;
      ${code}
    }`,
    dims: { global: 48, local: 16 },
    inputs: [3],
    expected: Int32Array.from(sequence(192, scattered)),
  })),
  {
    name: 'a barrier works inside a helper, in two dimensions',
    source: `int exchange(local int (*tile)[4], int value) {
      int x = get_local_id(0), y = get_local_id(1);
      tile[y][x] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      return tile[x][y];
    }
    kernel void test(global int *out) {
      local int tile[4][4];
      int id = get_local_id(1) * 4 + get_local_id(0);
      out[id] = exchange(tile, id);
    }`,
    dims: { global: [4, 4], local: [4, 4] },
    expected: Int32Array.from(sequence(16, (id) => (id % 4) * 4 + (id >> 2))),
  },
  {
    name: 'work-items that returned do not hold up a barrier',
    source: `kernel void test(global int *out, int n) {
      local int shared[8];
      int id = get_local_id(0);
      if (id >= n) return;
      shared[id] = id + 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = shared[n - 1 - id];
    }`,
    dims: { global: 8, local: 8 },
    inputs: [5],
    expected: Int32Array.of(5, 4, 3, 2, 1, 0, 0, 0),
  },
  {
    name: 'a loop with barriers ends on a flag in local memory',
    source: `kernel void test(global int *out) {
      local int remaining;
      int id = get_local_id(0), rounds = 0;
      if (id == 0) remaining = 3 + get_group_id(0);
      while (true) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (remaining == 0) break;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id == rounds % 4) remaining--;
        rounds++;
      }
      out[get_global_id(0)] = rounds;
    }`,
    dims: { global: 8, local: 4 },
    expected: Int32Array.of(3, 3, 3, 3, 4, 4, 4, 4),
  },
  {
    name: 'a barrier orders global memory within a group',
    source: `kernel void test(global int *out, global int *scratch) {
      int id = get_local_id(0);
      scratch[id] = id;
      barrier(CLK_GLOBAL_MEM_FENCE);
      out[id] = scratch[127 - id];
    }`,
    dims: { global: 128, local: 128 },
    inputs: [new Int32Array(128)],
    expected: Int32Array.from(sequence(128).reverse()),
  },
  {
    name: 'local and global atomics lose no update',
    source: `kernel void test(global int *out) {
      local int bins[4];
      int id = get_local_id(0);
      if (id < 4) bins[id] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&bins[id % 4]);
      atomic_max(&out[4], (int)get_global_id(0));
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < 4) atomic_add(&out[id], bins[id]);
      if (atomic_cmpxchg(&out[5], 0, 7) == 0) atomic_sub(&out[6], 1);
    }`,
    dims: { global: 64_000, local: 64 },
    expected: Int32Array.of(16_000, 16_000, 16_000, 16_000, 63_999, 7, -1),
  },
];
