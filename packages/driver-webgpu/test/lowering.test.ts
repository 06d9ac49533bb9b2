/** What WGSL cannot say directly, run on the device. */
import { describeDevice } from '@warpline/conformance';
import { openDevice, type Device } from '@warpline/core';
import { webgpu } from '@warpline/driver-webgpu';
import { expect, it } from 'vitest';
import { adopt, requestNativeDevice } from './native-device.js';

/** Runs one group over the integers `x`, and returns them. */
async function run(device: Device, body: string, input: number[], { items = 1, before = '' } = {}) {
  const source = `${before}\nkernel void test(global int *x) {\nint id = get_local_id(0);\n${body}\n}`;
  const x = device.upload(new Int32Array(input));
  device.stream.launch(device.createProgram(source).createKernel('test'), { groups: 1, local: items }, [x]);
  return [...(await x.read())];
}

const bitsOf = (...values: number[]) => [...new Int32Array(new Float32Array(values).buffer)];

const CASES: [name: string, body: string, input: number[], output: number[], before?: string][] = [
  [
    'constants that WGSL rejects',
    `x[0] = as_int(-INFINITY); x[1] = as_int(3e38f * 2); x[2] = as_int(FLT_MAX); x[3] = INT_MIN;
     x[4] = x[4] << 33; x[5] = ((int2)(x[5]) >> (int2)(1, 34)).y; x[6] = as_int(-0.0f);
     if (x[7]) x[7] = x[7] / 0 + x[7] % 0 + (int)1e20f;`,
    [0, 0, 0, 0, 3, 16, 0, 0],
    [...bitsOf(-Infinity, Infinity, 3.4028234663852886e38), -(2 ** 31), 6, 4, ...bitsOf(-0), 0],
  ],
  [
    'an index out of range in code that does not run',
    'local int t[2]; t[x[0]] = 5; if (x[0]) { t[2] = 1; x[1] = t[-1]; } x[0] = t[0];',
    [0, 0],
    [5, 0],
  ],
  [
    'a loop with no way out, in code that does not run',
    'if (x[0]) for (;;) x[1]++; x[0] = 1;',
    [0, 0],
    [1, 0],
  ],
  [
    'comparisons with NaN',
    'float a = as_float(x[0]), b = as_float(x[1]); x[0] = a != a; x[1] = a != b; x[2] = b != b;',
    [...bitsOf(NaN, 1), 9],
    [1, 1, 0],
  ],
  [
    'a table with an infinity',
    'x[0] = as_int(table[x[0]]); x[1] = as_int(vload2(x[1], table).y);',
    [1, 1],
    bitsOf(Infinity, 4),
    'constant float table[] = {1, INFINITY, 3, 4};',
  ],
  [
    'comparisons that look like a template list',
    'int a = x[0], b = x[1]; x[0] = a < b >> 1; x[1] = a ? a < b : a > b; x[2] = (a < b) == (b > a);',
    [1, 8, 0],
    [1, 1, 1],
  ],
  [
    'names of WGSL built-ins',
    'int i32 = x[0], vec4f = x[1], args = x[2], bitcast = i32 * vec4f; x[0] = bitcast + args; x[1] = as_float(i32) > 0 || bitcast;',
    [2, 3, 4],
    [10, 1, 4],
  ],
  ['a sum of 200 terms', `x[0] = ${'x[1] + '.repeat(200)}0;`, [0, 2], [400, 2]],
  [
    'a chain of 300 branches with lazy conditions',
    `${Array.from({ length: 300 }, (_, i) => `if (x[0] == ${i} && x[1]++) x[2] = ${2 * i};`).join(' else ')}`,
    [287, 1, 0],
    [287, 2, 574],
  ],
  [
    'a vector store that overwrites its own index',
    'vstore4((int4)(5, 6, 7, 8), 0, x + x[0]);',
    [0, 0, 0, 0, 0],
    [5, 6, 7, 8, 0],
  ],
  [
    'vectors of every length in one buffer',
    `global int4 *v = (global int4 *)x; v[1] = v[0].wzyx; *(global int3 *)x = (int3)(x[x[0] + 3]);
     ((global float2 *)x)[3] = as_float2(((global int2 *)x)[1]);`,
    [1, 2, 3, 4, 0, 0, 0, 0],
    [4, 4, 4, 4, 4, 3, 4, 4],
  ],
  [
    'signed and unsigned atomics in one buffer',
    `x[2] = atomic_min(x, -5); atomic_max((global uint *)x + 1, 0xfffffffeu);
     x[3] = atomic_cmpxchg(x + 4, 7, 8) + atomic_cmpxchg(x + 4, 7, 9);`,
    [3, 1, 0, 0, 7],
    [-5, -2, 3, 15, 8],
  ],
  [
    'pointers that swap, compare and subtract',
    `int a[3] = {1, 2, 3}, b[3] = {0}; int *from = a, *to = b, *none = 0;
     for (int round = 0; round < x[0]; round++) {
       for (int *p = from + 2; p >= from; p--) to[p - from] = 2 * *p;
       int *old = from; from = to; to = old;
     }
     if (x[0] > 5) none = a;
     x[0] = from[2]; x[1] = from == b; x[2] = from == to; x[3] = !none;`,
    [3, 0, 9, 0],
    [24, 1, 0, 1],
  ],
  [
    'a vector pointer that starts before its buffer',
    'global int4 *v = (global int4 *)(x - x[0]); for (int i = 0; i < x[1]; i++) v++; *v = v->wzyx;',
    [4, 1, 2, 3],
    [3, 2, 1, 4],
  ],
];

await describeDevice(webgpu(), (fixture) => {
  it.each(CASES)('%s', async (_, body, input, output, before) => {
    expect(await run(fixture.device, body, input, { before })).toEqual(output);
  });

  it('work-items store to neighbouring lanes of a tile on a device of unknown kind', async () => {
    const native = await requestNativeDevice();
    const device = await openDevice([webgpu({ device: native })], { select: 'webgpu' });
    const body = `local int4 tile[3]; ((local int *)tile)[id] = x[id]; if (id == 0) tile[2] = (int4)(1, 2, 3, 4);
      barrier(CLK_LOCAL_MEM_FENCE); int4 v = tile[id % 3]; x[id] = v.x * v.y + v.z * v.w;`;
    expect(await run(device, body, [1, 1, 2, 2, 3, 3, 4, 4], { items: 8 })).toEqual([
      5, 25, 14, 5, 25, 14, 5, 25,
    ]);
    await device.close();
    native.destroy();
  });

  it('subgroups and halves work on a device that has no optional feature', async () => {
    const { device } = await adopt();
    expect(device.info.features).not.toContain('hardware-subgroups');
    const body = `if (get_sub_group_id() == 0) x[id] = sub_group_scan_inclusive_add(x[id]);
      else x[id] = (half)2048 + sub_group_reduce_add((half)x[id]);`;
    const before = '#pragma OPENCL EXTENSION cl_khr_fp16 : enable';
    const ones = new Array<number>(35).fill(1);
    expect(await run(device, body, ones, { items: 35, before })).toEqual(
      ones.map((_, id) => (id < 32 ? id + 1 : 2052)),
    );
  });

  it('a counter keeps the value with which its work-item left a loop of barriers', async () => {
    const body = 'int i = 0; do barrier(CLK_LOCAL_MEM_FENCE); while (++i < id); x[id] = i;';
    expect(await run(fixture.device, body, [0, 0, 0, 0], { items: 4 })).toEqual([1, 1, 2, 3]);
  });
});
