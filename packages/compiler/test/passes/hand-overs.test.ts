/** Only a GPU shows a stale value, so these look at what is printed for one. */
import { expect, it } from 'vitest';
import { orderHandOvers } from '../../src/passes/hand-overs/order.js';
import { printCuda } from '../../src/targets/cuda/index.js';
import { printOpenCl } from '../../src/targets/opencl/index.js';
import { printWgsl } from '../../src/targets/wgsl/with-doubles.js';
import { variantOf } from './harness.js';

const variant = (body: string) =>
  variantOf(
    `#define FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
    #define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
    kernel void test(global uint *data, global uint *flags, global uint *others, global const uint *in, uint n) {
      uint id = get_local_id(0), group = get_group_id(0);
      local uint shared, tile[64];
      ${body}
    }`,
    { localSize: [64, 1, 1] },
  );

it.each([
  ['a fence', 'data[group] = 1; FENCE; if (atomic_inc(flags) == n) data[0] += data[1];'],
  ['a barrier', 'data[group] = 1; BARRIER; if (atomic_inc(flags) == n) data[0] += data[1];'],
  [
    'a reader that comes first in the source',
    'if (group) { while (!*(volatile global uint *)flags); *others = *data; } else { *data = n; FENCE; atomic_inc(flags); }',
  ],
  [
    'a relay between two buffers',
    `if (group == 0) { *data = n; FENCE; atomic_inc(flags); }
     else if (group == 1) { if (atomic_or(others, 0)) data[1] = *data; }
     else if (atomic_or(flags, 0)) atomic_inc(others);`,
  ],
  [
    'a ticket lock',
    'uint t = atomic_inc(flags); while (atomic_add(flags + 1, 0) != t); data[t % 4] += 1; FENCE; atomic_inc(flags + 1);',
  ],
])('orders both sides of a hand-over with %s', (_, body) => {
  const kernel = variant(body);
  expect(printCuda(kernel).source.match(/__threadfence\(\)/g)?.length).toBeGreaterThan(1);
  const { source } = printOpenCl(kernel, { nvidia: true });
  expect(source).toContain('membar.gl');
  expect(source.match(/device_fence\(\);/g)?.length).toBeGreaterThan(1);
  expect(printWgsl(kernel).source).toMatch(/atomicExchange\(&data_buffer[^]*arrived &/);
});

it.each([
  ['a fence alone', 'data[id] = 1; FENCE; data[id] += others[id];'],
  ['atomics alone', 'data[group] = 1; if (atomic_inc(flags) == n) data[0] += data[1];'],
  ['a signal that only the host reads', 'data[group] = 1; FENCE; atomic_inc(flags); data[group] += 1;'],
  [
    'a histogram',
    'tile[id] = 0; BARRIER; atomic_inc(tile + in[id] % 64); BARRIER; FENCE; atomic_add(data + id, tile[id]);',
  ],
  [
    'compaction in a loop',
    `for (uint i = id; i < n; i += 64) {
      BARRIER; if (id == 0) shared = atomic_add(flags, 64); BARRIER; data[shared + id] = in[i];
    }`,
  ],
  ['a work queue', 'for (uint t; (t = atomic_inc(flags)) < n;) { data[t] += in[t]; FENCE; }'],
])('leaves %s as it is', (_, body) => {
  const { ir } = variant(body);
  expect(orderHandOvers(ir)).toBe(ir);
});
