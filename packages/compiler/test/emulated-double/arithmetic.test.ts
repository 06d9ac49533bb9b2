/** The emulation against the JavaScript engine and BigInt. `WARPLINE_DOUBLE_ROWS=2000000` is the long form. */
import { describeDevice } from '@warpline/conformance';
import { webgpu } from '@warpline/driver-webgpu';
import { expect, it } from 'vitest';
import { add, multiply, toFloat } from '../builtins/big-float.js';
import { times } from '../differential/random.js';
import { Operands } from './operands.js';

const ROWS = Number(process.env.WARPLINE_DOUBLE_ROWS ?? 40_000);
const BATCH = 40_000;

function fma({ x, y, z }) {
  if (!Number.isFinite(x) || !Number.isFinite(y) || x === 0 || y === 0) return x * y + z;
  if (!Number.isFinite(z)) return z;
  const sum = add(multiply(x, y, Infinity), z);
  return sum.m === 0n ? 0 : toFloat(sum);
}

function rint({ x }) {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

/** The double's integer part in `bits` bits, split so that a double holds each half. */
function truncated(bits, signed, shift) {
  const least = signed ? -(1n << BigInt(bits - 1)) : 0n;
  const most = least + (1n << BigInt(bits)) - 1n;
  return ({ x }) => {
    const whole = x <= least ? least : x >= most ? most : BigInt(Math.trunc(x) || 0);
    return Number(BigInt.asUintN(32, whole >> shift));
  };
}

const OPERATIONS = {
  'x + y': ({ x, y }) => x + y,
  'x - y': ({ x, y }) => x - y,
  'x * y': ({ x, y }) => x * y,
  'x * y + z': ({ x, y, z }) => x * y + z,
  'x / y': ({ x, y }) => x / y,
  'fma(x, y, z)': fma,
  'sqrt(x)': ({ x }) => Math.sqrt(x),
  'sqrt(fabs(x))': ({ x }) => Math.sqrt(Math.abs(x)),
  'fmod(x, y)': ({ x, y }) => x % y,
  '(x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * (x > -y) + 32 * (x >= -y)': ({ x, y }) =>
    (x < y) + 2 * (x <= y) + 4 * (x === y) + 8 * (x !== y) + 16 * (x > -y) + 32 * (x >= -y),
  'floor(x)': ({ x }) => Math.floor(x),
  'ceil(x)': ({ x }) => Math.ceil(x),
  'trunc(x)': ({ x }) => Math.trunc(x),
  'rint(x)': rint,
  '(float)x': ({ x }) => Math.fround(x),
  '(uint)(int)x': truncated(32, true, 0n),
  '(uint)x': truncated(32, false, 0n),
  '(uint)(long)x': truncated(64, true, 0n),
  '(uint)((long)x >> 32)': truncated(64, true, 32n),
  '(uint)(ulong)x': truncated(64, false, 0n),
  '(uint)((ulong)x >> 32)': truncated(64, false, 32n),
  n: ({ n }) => Number(n),
  '(ulong)n': ({ n }) => Number(BigInt.asUintN(64, n)),
  '(int)n': ({ n }) => Number(BigInt.asIntN(32, n)),
  '(uint)n': ({ n }) => Number(BigInt.asUintN(32, n)),
  'as_float((uint)n)': ({ n }) => new Float32Array(BigInt64Array.of(n).buffer)[0],
};

const SOURCE = `kernel void run(global double *out, global const double *xyz, global const long *ns) {
  size_t i = get_global_id(0);
  double x = xyz[3 * i], y = xyz[3 * i + 1], z = xyz[3 * i + 2];
  long n = ns[i];
  ${Object.keys(OPERATIONS)
    .map((text, index) => `out[${index * BATCH} + i] = ${text};`)
    .join('\n')}
}`;

await describeDevice(webgpu(), (fixture) => {
  it.for(times(Math.ceil(ROWS / BATCH), (index) => index + 1))('rounds correctly, seed %i', async (seed) => {
    const { device } = fixture;
    const operands = new Operands(seed);
    const rows = times(BATCH, () => operands.row());
    const buffers = [
      device.alloc('f64', BATCH * Object.keys(OPERATIONS).length),
      device.upload(Float64Array.from(rows.flatMap(({ x, y, z }) => [x, y, z]))),
      device.upload(BigInt64Array.from(rows, ({ n }) => n)),
    ];
    device.stream.launch(device.createProgram(SOURCE).createKernel('run'), { global: BATCH }, buffers);
    const out = await buffers[0].read();
    for (const buffer of buffers) buffer.dispose();
    const misses = Object.entries(OPERATIONS).flatMap(([text, reference], index) =>
      rows
        .map((row, at) => ({ text, row, actual: out[index * BATCH + at], expected: reference(row) }))
        .filter(({ actual, expected }) => !Object.is(actual, expected))
        .slice(0, 2),
    );
    expect(misses).toEqual([]);
  });
});
