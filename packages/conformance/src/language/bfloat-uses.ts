import { fromBfloat16, localMemory, toBfloat16 } from '@warpline/core';
import { bf16, defineKernel, inout, input } from '@warpline/core/kernel';
import { expect, it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectElements, expectThrows } from '../expectations.js';
import { sequence } from '../sequence.js';
import { round, valueOf } from './bfloat-oracle.js';
import { declareCases, type KernelCase } from './kernel-case.js';

const rounded = (value: number | bigint): number => valueOf(round(value));

const CASES: readonly KernelCase[] = [
  {
    name: 'constants, and mixing with other types, follow the rules of C',
    source: `constant bf16 table[] = { 0.1f, -3, 16842753, 0x4040000000000001L, 1e-30f };
      constant struct { char tag; bf16x3 lanes; } record = { 1, (bf16x3)(1, 2.5f, 257) };
      kernel void test(global float *out, int zero) {
        for (int i = 0; i < 5; i++) out[i] = table[i + zero];
        bf16 x = 256 + zero, grid[2][2] = { { 1, 2 }, { 3, 4 } };
        bf16 (*row)[2] = grid + 1 + zero;
        out[5] = x + 1;
        out[6] = x + 1.0f;
        x += 3;
        out[7] = x++;
        out[8] = x + (half)1.25f;
        out[9] = record.lanes.z + (*row)[1];
        out[10] = sizeof(bf16x3) + 100 * sizeof(x * x) + 1000 * vec_step(bf16x16);
        out[11] = !x + 2 * (bool)x + 4 * (x > 3) + (int)(bf16)-2.75f;
        out[12] = as_bf16((ushort)(0x4049 + zero));
      }`,
    inputs: [0],
    expected: Float32Array.of(
      ...[0.1, -3, 16842753, 0x4040000000000001n, 1e-30].map(rounded),
      256,
      257,
      260,
      261.25,
      260,
      16208,
      4,
      3.140625,
    ),
  },
  {
    name: 'vectors take the geometric, common and relational functions, and those with two results',
    source: `kernel void test(global float4 *out, int one) {
      bf16x4 v = (bf16x4)(3, -4, 0, 12) * one, whole;
      int4 extra;
      out[0] = (float4)(dot(v, v), length(v.xy), distance(v.x, v.y), normalize(v.zw).y);
      out[1] = convert_float4(clamp(v, 0, 4) + mix(v, -v, 0.25f) + step(1, v).wzyx);
      out[2] = convert_float4(select(v, -v, isless(v, 0))) + convert_float4(v == 0);
      out[3] = convert_float4(fract(v / 8, &whole) + whole * 2);
      out[4] = convert_float4(frexp(v, &extra)) + convert_float4(extra);
      out[5] = convert_float4(remquo((bf16x4)(255, 251, 382, 1000) * one, (bf16x4)(2.015625f, 3, 3, 7), &extra));
      out[6] = convert_float4(extra);
      out[7] = convert_float4(shuffle(v, (ushort4)(3, 0, 0, 1))) + convert_float4(isnan(v) | signbit(v));
    }`,
    inputs: [1],
    expected: Float32Array.from(
      [
        [169, 5, 7, 1],
        [5.5, -2, 0, 11],
        [3, 4, -1, 12],
        [0.375, -1.5, 0, 2.5],
        [2.75, 2.5, 0, 4.75],
        [-0.984375, -1, 1, -1],
        [127, 84, 127, 15],
        [12, 2, 3, -4],
      ].flat(),
    ),
  },
  {
    name: 'subgroups exchange and sum it',
    source: `kernel void test(global float *out) {
      bf16 own = get_local_id(0) + 1;
      out[get_local_id(0)] = 100.0f * sub_group_shuffle_xor(own, 1) + sub_group_scan_inclusive_add(own);
    }`,
    dims: { global: 4, local: 4 },
    expected: Float32Array.of(201, 103, 406, 310),
    features: ['subgroups'],
  },
  {
    name: "a program's own bf16 types and conversions come first",
    source: `typedef ushort bf16;
      typedef struct { bf16 bf16, other; } bf16x2;
      __attribute__((overloadable)) bf16 convert_bf16(float x) { return 7; }
      float as_bf16(bf16 (bits)) { return bits + 0.5f; }
      kernel void test(global float *out) {
        bf16x2 pair = { 0x3f81, convert_bf16(1) };
        out[0] = as_bf16(pair.bf16 >> 1);
        out[1] = pair.other;
      }`,
    expected: Float32Array.of(0x1fc0 + 0.5, 7),
  },
  {
    name: "so do a program's own variables, functions and constants of those names",
    source: `enum { bf16x2 = 2 };
      int early(int x) { return (bf16x8(x)); }
      int bf16x4(global float *bf16) { bf16[0] += 1; return (bf16)[0]; }
      int bf16x8(int x) { const bf16x16 = 16; return x + bf16x16; }
      int bf16x3(float x) { return x; }
      kernel void test(global float *out, int bf16) {
        bf16 *= (bf16x2) + 1;
        bf16x4(out);
        out[1] = (bf16) - early(1) + (bf16x3(*out));
      }`,
    inputs: [10],
    expected: Float32Array.of(1, 14),
  },
];

export function declareBfloatUses(fixture: DeviceFixture): void {
  declareCases(fixture, CASES);

  it('is filled, and passed alone, in vectors and in structs, rounded once', async () => {
    const { device } = fixture;
    const source = `typedef struct Node { char tag; bf16 weights[3]; bf16x2 pair; } Node;
      bf16 second(Node node) { return node.weights[1]; }
      kernel void test(global bf16 *out, bf16 a, bf16x3 v, Node node, global Node *nodes) {
        struct Link { struct Link *next; bf16 value; } last = { 0, a }, head = { &last, 0 };
        nodes[1] = node;
        out[1] = head.next->value;
        vstore3(v.zyx, 0, out + 2);
        vstore2((bf16x2)(second(nodes[1]), nodes[1].pair.y), 0, out + 5);
      }`;
    const aboveTie = 1 + 2 ** -8 + 2 ** -40;
    const out = device.alloc('bf16', 9);
    const node = { tag: 1, weights: [4, 0.3, 6], pair: [7, -1e38] };
    device.stream.fill(out.subarray(0, 8), -aboveTie);
    const kernel = device.createProgram(source).createKernel('test');
    device.stream.launch(kernel, { global: 1 }, [
      out,
      aboveTie,
      [1e-40, 1e39, 0.1],
      node,
      device.alloc('u8', 24),
    ]);
    expectElements(
      await out.read(),
      [-aboveTie, aboveTie, 0.1, 1e39, 1e-40, 0.3, -1e38, -aboveTie, 0].map((value) => round(value)),
    );
  });

  it('moves through local memory, and views that start at an odd element', async () => {
    const { device } = fixture;
    const source = `kernel void test(global bf16 *out, constant bf16 *x, local bf16 *given) {
      local bf16x4 tile[16];
      uint i = get_local_id(0);
      tile[i] = vload4(i, x);
      given[i] = x[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      vstore4(tile[15 - i].wzyx + given[i ^ 1], i, out);
    }`;
    const x = device.upload(toBfloat16(sequence(65)), 'bf16').subarray(1);
    const out = device.alloc('bf16', 68);
    const kernel = device.createProgram(source).createKernel('test');
    device.stream.launch(kernel, { global: 16, local: 16 }, [out.subarray(3, 67), x, localMemory(32)]);
    expectElements(fromBfloat16(await out.read()), [
      0,
      0,
      0,
      ...sequence(64, (i) => 65 - i + ((i >> 2) ^ 1)),
      0,
    ]);
  });

  it('is not taken for half, nor half for it', () => {
    const { device } = fixture;
    const kernel = device
      .createProgram('kernel void test(global bf16 *x, global half *y) {}')
      .createKernel('test');
    const [x, y] = [device.alloc('bf16', 2), device.alloc('f16', 2)];
    const launch = (args: (typeof x | typeof y)[]) => () => device.stream.launch(kernel, { global: 1 }, args);
    expectThrows(launch([y, y]), 'invalid-argument', /an f16 buffer.*bf16 \*.*toBfloat16/);
    expectThrows(launch([x, x]), 'invalid-argument', /a bf16 buffer.*half \*.*toHalf/);
  });

  it('is printed', async () => {
    const { device } = fixture;
    let text = '';
    const source = 'kernel void test(bf16 x) { printf("%g %v2hg", x, (bf16x2)(-x, 1e30f)); }';
    const program = device.createProgram(source, { onPrint: (part) => void (text += part) });
    await device.stream.launch(program.createKernel('test'), { global: 1 }, [3.14]).sync();
    expect(text).toBe('3.14062 -3.14062,1.00026e+30');
  });

  it('is computed with as f32 in TypeScript, and rounded when stored', async () => {
    const { device } = fixture;
    const axpy = defineKernel({ a: bf16, x: input(bf16), y: inout(bf16) }, ({ a, x, y }, t) => {
      y[t.globalId.x]! += a * x[t.globalId.x]!;
    });
    const [xs, ys] = [sequence(999, (i) => rounded(Math.sin(i))), sequence(999, (i) => rounded(i / 7))];
    const [x, y] = [device.upload(toBfloat16(xs), 'bf16'), device.upload(toBfloat16(ys), 'bf16')];
    device.stream.launch(axpy, { global: 999 }, { a: 0.3, x, y });
    expectElements(
      await y.read(),
      xs.map((each, i) => round(Math.fround(ys[i]! + rounded(0.3) * each))),
    );
  });
}
