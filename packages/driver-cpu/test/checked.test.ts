import { localMemory, openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { afterAll, describe, expect, it } from 'vitest';

const device = await openDevice([cpu({ mode: 'checked' })]);
afterAll(() => device.close());

const PRELUDE = `
  constant int table[3] = { 1, 2, 3 };
  typedef struct { global int *data; int step; } Cursor;
  typedef struct { char tag; float value; } Padded;
  int pick(int index) { int own[2] = { 1, 2 }; return own[index]; }
  void put(global int *to, int value) { *to = value; }
  #define LOCAL barrier(CLK_LOCAL_MEM_FENCE)
  #define GLOBAL barrier(CLK_GLOBAL_MEM_FENCE)`;

/** Gives the fault, if any. `x` and `y` have 8 elements and `dynamic` 4, and there are two groups of 4. */
async function faultOf(body, dims = { global: 8, local: 4 }, views = () => ({})) {
  const source = `${PRELUDE}
    kernel void test(global int *x, global int *y, constant int *c, local int *dynamic) {
      local int tile[4];
      int i = get_global_id(0), id = get_local_id(0);
      ${body}
    }`;
  const buffer = () => device.alloc('i32', 8);
  const args = { x: buffer(), y: buffer(), c: buffer(), dynamic: localMemory(16), ...views() };
  const stream = device.createStream();
  stream.launch(device.createProgram(source).createKernel('test'), dims, args);
  const fault = await stream.sync().catch((error) => error);
  await stream.recover();
  if (fault) expect(fault.code).toBe('kernel-fault');
  return fault?.message.split('\n')[0].replace(/^.*?test: /, '');
}

function reports(cases) {
  it.each(cases)('%s', async (body, message, dims) => expect(await faultOf(body, dims)).toMatch(message));
}

it('shows both lines of a race, and leaves the device usable', async () => {
  const source = [
    'kernel void reverse(global int *x) {',
    '  local int tile[4];',
    '  tile[get_local_id(0)] = x[get_global_id(0)];',
    '  x[get_global_id(0)] = tile[3 - get_local_id(0)];',
    '}',
  ];
  const launch = (lines) => {
    const kernel = device.createProgram(lines.join('\n'), { name: 'reverse.cl' }).createKernel('reverse');
    const x = device.upload(Int32Array.of(1, 2, 3, 4));
    return device.stream.launch(kernel, { global: 4, local: 4 }, [x]).read(x);
  };
  const fault = await launch(source).catch((error) => error);
  expect(fault).toMatchObject({ code: 'kernel-fault', location: { file: 'reverse.cl', line: 3, column: 7 } });
  expect(fault.message.split('\n')).toEqual([
    'reverse.cl:3:7: error: reverse: data race on the local array tile: work-item 2 (local 2 in group 0) writes tile[2], and work-item 1 (local 1 in group 0) reads it. Put a barrier between the two, or use atomics.',
    `  ${source[2]}`,
    `${' '.repeat(8)}^`,
    'reverse.cl:4:29: note: work-item 1 (local 1 in group 0) reads it here',
    `  ${source[3]}`,
    `${' '.repeat(30)}^`,
  ]);
  await device.stream.recover();
  expect(await launch(source.toSpliced(3, 0, 'barrier(CLK_LOCAL_MEM_FENCE);'))).toEqual(
    Int32Array.of(4, 3, 2, 1),
  );
});

describe('out of bounds', () => {
  reports([
    ['x[i + 1] = 1;', 'work-item 7 (local 3 in group 1) writes x[8], but the buffer x has 8 elements.'],
    ['x[i] = y[i - 1];', 'work-item 0 (local 0 in group 0) reads y[-1], but the buffer y has 8 elements.'],
    ['x[i] = y[get_global_id(0) - 1];', 'reads y[-1]'],
    ['int unused = y[8];', 'reads y[8]'],
    ['x[i] = y[1 << 30];', 'reads y[1073741824]'],
    ['x[i] = y[(1L << 32) + i];', 'reads y[4294967296]'],
    ['x[i] = (long)y[x[0] + 99] >> 1; LOCAL;', 'reads y[99]'],
    ['x[i] = c[2 * i];', 'reads c[8], but the buffer c has 8 elements'],
    ['x[i] = table[i];', 'reads table[3], but the constant array table has 3 elements'],
    ['tile[id + 1] = 1;', 'writes tile[4], but the local array tile has 4 elements'],
    [
      'dynamic[i] = 1;',
      'work-item 4 (local 0 in group 1) writes dynamic[4], but the local array dynamic has 4',
    ],
    [
      'local int grid[2][3]; grid[id][1] = 1;',
      'writes grid[2][1], but the local array grid has 2 × 3 elements',
    ],
    [
      'int own[4]; for (int k = 0; k <= 4; k++) own[k] = k;',
      'writes own[4], but the private array own has 4',
    ],
    ['x[i] = pick(i);', /work-item 2 .* reads own\[2\]/],
    ['int one; (&one)[id] = 1;', 'writes byte 4 of one, but the private variable one has 4 bytes'],
    ['put(x + 2 * i, 1);', /work-item 4 .* writes x\[8\]/],
    ['global int *p = i < 7 ? x : y + 1; p[i] = 1;', 'writes y[8]'],
    ['global int *p = x; while (*p == 0) p++;', 'reads x[8]'],
    ['Cursor cursor = { y, 3 }; x[i] = cursor.data[i * cursor.step];', 'reads y[9]'],
    ['global int *rows[2] = { x, y + 1 }; LOCAL; rows[i & 1][i] = 1;', 'writes y[8]'],
    ['x[i] = vload4(0, y + 6).w + 1;', 'reads y[9]'],
    ['vstore4((int4)(1), 0, y + 6);', 'writes y[8]'],
    ['atomic_inc(&x[8]);', 'atomically updates x[8]'],
    ['global int *p = i ? x : 0; p[i] = 1;', 'work-item 0 (local 0 in group 0) writes through a null'],
    [
      'x[get_global_id(1) + i] = 1;',
      'work-item [3, 5] (local [1, 0] in group [1, 2]) writes x[8]',
      { global: [4, 6], local: [2, 2], offset: [0, 1] },
    ],
  ]);

  it('keeps each view to its own part of an allocation', async () => {
    const whole = device.alloc('i32', 16);
    const views = () => ({ x: whole.subarray(1, 9), y: whole.subarray(9) });
    expect(await faultOf('x[i + 1] = 1;', undefined, views)).toMatch('x[8], but the buffer x has 8 elements');
    expect(await faultOf('x[i] = y[i - 1];', undefined, views)).toMatch('reads y[-1]');
    expect(await faultOf('if (x + 8 == y) x[i] = 1; else x[99] = 1;', undefined, views)).toBeUndefined();
  });
});

describe('data races', () => {
  reports([
    ['x[0] = i;', /buffer x: work-item 1 .* writes x\[0\], and work-item 0 .* writes it/],
    ['x[0] += y[i];', /work-item 1 .* reads x\[0\], and work-item 0 .* writes it/],
    ['if (i < 7) x[i] = x[i + 1];', /work-item 1 .* writes x\[1\], and work-item 0 .* reads it/],
    ['if (id == 0) x[0] = i;', /work-item 4 .* work-item 0 .* No barrier orders different groups/],
    [
      'x[i] = 1; GLOBAL; y[i] = x[7 - i];',
      /work-item 4 .* writes x\[4\], and work-item 3 .* reads it\. No barrier/,
    ],
    ['y[i] = x[0]; GLOBAL; if (i == 7) x[0] = 1;', /work-item 7 .* writes x\[0\], and .* group 0\) reads it/],
    [
      'y[i] = x[i / 4]; if (id == 3) x[i / 4] = 1;',
      /work-item 3 .* writes x\[0\], and work-item 0 .* reads it/,
    ],
    ['x[i] = 1; LOCAL; y[i] = x[i ^ 1];', 'lacks CLK_GLOBAL_MEM_FENCE'],
    ['tile[id] = 1; GLOBAL; y[i] = tile[id ^ 1];', 'lacks CLK_LOCAL_MEM_FENCE'],
    ['tile[id] = 1; LOCAL; tile[id ^ 1] = tile[id] + 1;', /local array tile: work-item 1 .* reads tile\[1\]/],
    [
      'for (int k = 0; k < 2; k++) { tile[id] = k; LOCAL; y[i] += tile[0]; }',
      /work-item 0 .* writes tile\[0\], and .* reads it/,
    ],
    [
      'if (i == 0) x[0] = 0; atomic_inc(x);',
      /work-item 1 .* atomically updates x\[0\], and work-item 0 .* writes/,
    ],
    ['atomic_inc(x); y[i] = x[0];', /atomically updates x\[0\], and work-item 0 .* reads it/],
    ['atomic_inc(x); if (i == 7) x[0] = 8;', /writes x\[0\], and work-item 0 .* atomically updates it/],
    ['if (i == 0) x[0] = 1; if (i == 1) ((global char *)x)[3] = 1;', /work-item 1 .* writes x\[0\]/],
    ['if (i < 2) vstore2((int2)(0, i), 0, x);', /work-item 1 .* writes x\[0\]/],
    ['x[i] = 1; if (atomic_inc(y) == 7) y[1] = x[0];', /work-item 7 .* reads x\[0\]/],
    ['x[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_inc(y); if (i == 7) y[1] = x[0];', /reads x\[0\]/],
    [
      'local int wide[64]; wide[id] = 1; sub_group_barrier(CLK_LOCAL_MEM_FENCE); if (id == 32) x[0] = wide[31];',
      /work-item 32 .* reads wide\[31\]/,
      { global: 64, local: 64 },
    ],
  ]);

  it('sees through arguments that overlap', async () => {
    const whole = device.alloc('i32', 9);
    const shifted = () => ({ x: whole.subarray(0, 8), y: whole.subarray(1) });
    expect(await faultOf('x[i] = y[i];', undefined, shifted)).toMatch(
      /work-item 1 .* writes x\[1\], and work-item 0/,
    );
    expect(await faultOf('x[i] = y[i];', undefined, () => ({ x: whole, y: whole }))).toBeUndefined();
  });
});

describe('unset local memory', () => {
  reports([
    ['x[i] = tile[id];', 'read of unset local memory: work-item 0 (local 0 in group 0) reads tile[0]'],
    [
      'if (id < 3) dynamic[id] = 1; LOCAL; x[i] = dynamic[3 - id];',
      /unset .* work-item 0 .* reads dynamic\[3\]/,
    ],
    ['if (i < 4) tile[id] = 1; LOCAL; x[i] = tile[id];', /unset .* work-item 4 /],
    ['atomic_inc(tile); LOCAL;', /unset .* atomically updates tile\[0\]/],
    ['local int count; x[count - 1] = 1;', /unset .* reads count,/],
  ]);
});

describe('divergent barriers', () => {
  reports([
    [
      'if (id < 3) LOCAL;',
      /work-item 0 .* reaches it, and work-item 3 .* does not\. Only 3 of the group's 4 /,
    ],
    ['if (i != 6) LOCAL; return;', /divergent barrier: work-item 4 .* work-item 6 /],
    ['if (id & 1) LOCAL; else LOCAL;', /divergent barrier: work-item 1 .* work-item 0 /],
    ['for (int k = 0; k <= id; k++) LOCAL;', /divergent barrier: work-item 1 .* work-item 0 /],
    ['tile[id] = 1; if (id) LOCAL; x[i] = tile[9];', /divergent barrier/],
    ['if (id) sub_group_barrier(CLK_LOCAL_MEM_FENCE);', /Only 3 of the subgroup's 4/],
    [
      'if (i > 5) return; x[i] = sub_group_reduce_add(1);',
      /work-item 6 .* does not\. Only 2 of the subgroup's 4/,
    ],
    ['if (id) x[i] = sub_group_reduce_max(id);', /work-item 0 .* does not.* changes nothing/],
  ]);
});

describe('no report', () => {
  it.each([
    ['x[0] = 1;'],
    ['if (i > 3) return; x[i] = sub_group_reduce_add(1);'],
    ['local int count; count = 4; x[i] = count;'],
    ['x[i] = i < 7 ? y[i + 1] : 0; if (i > 0 && y[i - 1]) x[i]++;'],
    ['global int *before = x - 100; before[100 + i] = 1;'],
    ['((global char *)x)[i] = i;'],
    ['local int4 v; ((local int *)&v)[id] = id; if (id == 0) x[i] = v.x;'],
    ['local int3 v[4]; v[id] = (int3)(id); LOCAL; int3 other = v[id ^ 1]; x[i] = other.z;'],
    ['local Padded p[4]; p[id].tag = 1; p[id].value = 2; LOCAL; Padded q = p[id ^ 1]; x[i] = q.tag;'],
    ['if (id < 2) { tile[id] = 1; LOCAL; x[i] = tile[id ^ 1]; } else { x[i] = 0; return; }'],
    ['if (get_group_id(0)) LOCAL;'],
    ['if (id == 0) atomic_xchg(tile, 0); LOCAL; atomic_inc(tile); LOCAL; x[i] = tile[0];'],
    ['int old; do old = x[0]; while (atomic_cmpxchg(x, old, old + 2) != old);'],
    ['if (i > *(volatile global int *)x) atomic_max(x, i);'],
    ['y[atomic_inc(x)] = i;'],
    ['x[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); if (atomic_inc(y) == 7) y[1] = x[0];'],
    ['x[i] = 1; GLOBAL; if (id == 0) tile[0] = atomic_inc(y); LOCAL; if (tile[0] == 1) y[1 + id] = x[id];'],
    ['while (atomic_xchg(y, 1)); x[0]++; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(y, 0);'],
    ['event_t e = async_work_group_copy(tile, y, 4, 0); wait_group_events(1, &e); x[i] = tile[3 - id];'],
    [
      'local int wide[64]; wide[id] = 1; if (id >= 32) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); atomic_add(x, wide[id ^ 1]); }',
      { global: 64, local: 64 },
    ],
    ['x[i] = 1;', { global: 7, offset: 1 }],
  ])('%s', async (body, dims) => expect(await faultOf(body, dims)).toBeUndefined());
});
