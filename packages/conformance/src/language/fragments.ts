import { toBfloat16, toHalf, type DeviceBuffer, type DeviceInfo } from '@warpline/core';
import { it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectElements } from '../expectations.js';
import { missingFeature } from './features.js';

type Shape = NonNullable<DeviceInfo['matrixShapes']>[number];

/** Between them, every shape that a known device has a matrix unit for. */
const SHAPES: readonly Shape[] = [
  { input: 'f16', m: 16, n: 8, k: 16 },
  { input: 'f16', m: 16, n: 8, k: 8 },
  { input: 'f16', m: 16, n: 16, k: 16 },
  { input: 'f16', m: 8, n: 8, k: 8 },
  { input: 'bf16', m: 16, n: 8, k: 16 },
  { input: 'i8', m: 16, n: 16, k: 32 },
  { input: 'i8', m: 16, n: 8, k: 32 },
  { input: 'i8', m: 8, n: 8, k: 16 },
  { input: 'i8', m: 8, n: 8, k: 8 },
  { input: 'f32', m: 8, n: 8, k: 8 },
  { input: 'tf32', m: 16, n: 8, k: 8 },
  { input: 'f64', m: 16, n: 8, k: 8 },
  { input: 'f64', m: 8, n: 8, k: 4 },
];

const SIDE = 32;
const NAMES = { i8: 'char', f16: 'half', bf16: 'bf16', tf32: 'tf32', f32: 'float', f64: 'double' };

/** Two subgroups share the tiles of `out = 1 + a * b` and of its transpose plus `aᵀ * bᵀ`. b goes through local memory. */
function sourceOf({ input, m, n, k }: Shape): string {
  const [name, sum] = [NAMES[input], input === 'f64' ? 'double' : input === 'i8' ? 'int' : 'float'];
  const element = input === 'tf32' ? 'float' : name;
  return `
    enum { SIDE = ${SIDE}, M = ${m}, N = ${n}, K = ${k} };
    typedef fragment_c_${sum}_${m}x${n} Sums;

    void add_product(Sums *sums, global const ${element} *a, local const ${element} *b, uint row, uint col, bool turned) {
      fragment_a_${name}_${m}x${k} left;
      fragment_b_${name}_${k}x${n} right;
      for (uint depth = 0; depth < SIDE; depth += K) {
        if (turned) {
          fragment_load_transposed(&left, a + depth * SIDE + row, SIDE);
          fragment_load_transposed(&right, b + col * SIDE + depth, SIDE);
        } else {
          fragment_load(&left, a + row * SIDE + depth, SIDE);
          fragment_load(&right, b + depth * SIDE + col, SIDE);
        }
        fragment_multiply_add(sums, &left, &right);
      }
    }

    kernel void test(global ${sum} *out, global const ${element} *a, global const uint4 *b) {
      local uint4 copy[SIDE * SIDE * sizeof(${element}) / 16];
      for (uint i = get_local_id(0); i < sizeof copy / 16; i += get_local_size(0)) copy[i] = b[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint row = get_sub_group_id() * M; row < SIDE; row += 2 * M) {
        Sums sums[SIDE / N];
        for (uint j = 0; j < SIDE / N; j++) {
          fragment_fill(&sums[j], 1);
          add_product(&sums[j], a, (local ${element} *)copy, row, j * N, false);
          fragment_store(&sums[j], out + row * SIDE + j * N, SIDE);
          sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
          fragment_load(&sums[0], out + row * SIDE + j * N, SIDE);
          add_product(&sums[0], a, (local ${element} *)copy, row, j * N, true);
          fragment_store_transposed(&sums[0], out + (SIDE + j * N) * SIDE + row, SIDE);
        }
      }
    }`;
}

export function declareFragmentCases(fixture: DeviceFixture): void {
  const integers = (seed: number): number[] =>
    Array.from({ length: SIDE ** 2 }, (_, index) => (Math.imul(index + seed, 2654435761) >>> 29) - 3);
  const [a, b] = [integers(1), integers(7777)];
  const expected = new Float64Array(2 * SIDE ** 2);
  for (let i = 0; i < SIDE; i++) {
    for (let j = 0; j < SIDE; j++) {
      let [plain, turned] = [1, 0];
      for (let p = 0; p < SIDE; p++) {
        plain += a[i * SIDE + p]! * b[p * SIDE + j]!;
        turned += a[p * SIDE + i]! * b[j * SIDE + p]!;
      }
      expected[i * SIDE + j] = plain;
      expected[(SIDE + j) * SIDE + i] = plain + turned;
    }
  }

  it.for(SHAPES)('$input products of $m×$n×$k, in both layouts', async (shape, { skip }) => {
    const { device } = fixture;
    const { subgroupSize = 32 } = device.info;
    const missing = missingFeature(device, ['subgroups', ...(shape.input === 'f64' ? ['f64'] : [])]);
    if (missing) skip(`the device lacks ${missing}`);
    // TF32 keeps ten bits, so this much is rounded away.
    const blur = shape.input === 'tf32' ? 1 - 2 ** -13 : 1;
    const Sums = shape.input === 'f64' ? Float64Array : shape.input === 'i8' ? Int32Array : Float32Array;
    const upload = (values: number[]): DeviceBuffer => {
      if (shape.input === 'f16') return device.upload(toHalf(values), 'f16');
      if (shape.input === 'bf16') return device.upload(toBfloat16(values), 'bf16');
      return device.upload(
        shape.input === 'i8' ? Int8Array.from(values) : new Sums(values.map((value) => value * blur)),
      );
    };
    const out = device.upload(new Sums(expected.length));
    const kernel = device.createProgram(sourceOf(shape)).createKernel('test');
    device.stream.launch(kernel, { groups: 1, local: 2 * subgroupSize }, [
      out,
      upload(a),
      upload(b).reinterpret('u32'),
    ]);
    expectElements(await out.read(), new Sums(expected));
  });
}
