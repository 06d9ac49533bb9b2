// Checked, never run: errors.test.ts compiles it against the built declarations.
import { localMemory, type Device, type Kernel } from '@warpline/core';
import {
  c64,
  defineFunction,
  defineKernel,
  f32,
  inout,
  input,
  local,
  privateArray,
  u32,
  u8Clamped,
  vec4f,
} from '@warpline/core/kernel';

const weigh = defineFunction(
  [vec4f, f32],
  f32,
  (v, scale, t) => t.dot(v.xyz, v.xyz) * scale * t.constants.G,
  { constants: { G: 2 } },
);

const kernel = defineKernel(
  { n: u32, x: input(vec4f), y: inout(f32), scratch: local(f32) },
  ({ n, x, y, scratch }, t) => {
    const tile = t.localArray('vec2f', [t.constants.SIDE, 4]);
    tile[0][1] = t.mul(x[0].xy, 2);
    y[t.globalId.x] += t.helpers.weigh(x[n], scratch[0]) + t.mad(1, 2, tile[0][1].y);
    // @ts-expect-error An input is read-only.
    x[0] = x[1];
    // @ts-expect-error A helper has its parameters' types.
    t.helpers.weigh(1, 2);
    // @ts-expect-error There is no such constant.
    y[0] = t.constants.OTHER;
    // @ts-expect-error The lanes differ.
    tile[0][0] = x[0];
  },
  { constants: { SIDE: 4 }, helpers: { weigh } },
);

export function use(device: Device): Kernel {
  const args = { n: 1, x: device.alloc('f32', 4), y: device.alloc('f32', 4), scratch: localMemory(4) };
  device.stream.launch(kernel, { global: 1 }, args);
  // @ts-expect-error The dtype is wrong.
  device.stream.launch(kernel, { global: 1 }, { ...args, y: device.alloc('f64', 4) });
  // @ts-expect-error There is no such name.
  device.stream.launch(kernel, { global: 1 }, { ...args, m: 1 });
  // @ts-expect-error The arguments are missing.
  device.stream.launch(kernel, { global: 1 });
  // @ts-expect-error A name is missing.
  void device.prepare(kernel, { global: 1 }, { n: 1 });
  return kernel;
}

const swap = defineFunction([privateArray(f32, 2)], privateArray(f32, 2), ([a, b]) => [b, a]);
const first = defineFunction([input(f32)], f32, (values) => values[0] / values.length);

const other = defineKernel(
  { seed: u32, z: input(c64), x: input(f32), bytes: inout(u8Clamped) },
  ({ z, x, bytes }, t) => {
    const { swap, first } = t.helpers;
    const [a, b] = swap([t.random(), first(x) + first([1, 2]) + first(t.privateArray('f32', 2))]);
    for (const each of z) bytes[0] = t.groupSum(each).x + t.subgroupScan(a, 'exclusive') + b;
  },
  { local: [8, 8], helpers: { swap, first } },
);

export function useOther(device: Device): string {
  const args = {
    seed: 1,
    z: device.alloc('c64', 1),
    x: device.alloc('f32', 1),
    bytes: device.alloc('u8', 1),
  };
  device.stream.launch(other, { global: [8, 8] }, args);
  // @ts-expect-error A number is not complex.
  device.stream.launch(other, { global: [8, 8] }, { ...args, x: args.z });
  return other.buildLog;
}
