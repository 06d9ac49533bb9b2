/** Options and errors, which are the same on every device. */
import {
  all,
  any,
  argmax,
  argmin,
  array,
  cumulativeSum,
  max,
  mean,
  prod,
  reduce,
  scan,
  sum,
  variance,
} from '@warpline/array';
import { openDevice } from '@warpline/core';
import { startProfiler } from '@warpline/core/profiler';
import { cpu } from '@warpline/driver-cpu';
import { afterAll, expect, it } from 'vitest';
import { cpuAsGpu } from '../../../blas/test/drivers.js';
import { upload, valuesOf } from '../host.js';

const [device, other] = [await openDevice([cpu()]), await openDevice([cpuAsGpu(cpu())])];
afterAll(() => Promise.all([device.close(), other.close()]));

const make = (dtype, shape, ...values) => upload(device, dtype, shape, values);
const x = make('f32', [2, 3], 1, 5, 3, 4, 2, 6);
const whole = make('i32', [3], 1, -2, 4);
const complex = make('c64', [1], 1, 2);
const add = (a, b) => a + b;
const outcome = async (result) => [result.dtype, result.shape, await valuesOf(result)];

it.for([
  [() => sum(x, { axis: -1, keepDims: true }), ['f32', [2, 1], [9, 12]]],
  [() => sum(x, { axis: [] }), ['f32', [2, 3], [1, 5, 3, 4, 2, 6]]],
  [() => sum(x.slice(0, 1)), ['f32', [], [5]]],
  [() => sum(x, { of: (value) => value > 2 }), ['u64', [], [4n]]],
  [() => sum(make('f32', [2], 1.75, 2.75), { dtype: 'i32' }), ['i32', [], [3]]],
  [() => sum(make('u8', [2], 200, 100), { dtype: 'u8' }), ['u8', [], [44]]],
  [() => sum(make('f16', [2], 300, -300), { of: (value) => value * 1000 + 1 }), ['f16', [], [2]]],
  [() => mean(whole, { of: (value) => value / 2 }), ['f32', [], [0.5]]],
  [() => mean(make('u32', [2], 2 ** 32 - 1, 2 ** 32 - 2), { dtype: 'f64' }), ['f64', [], [2 ** 32 - 1.5]]],
  [() => mean(make('i64', [3], 2n ** 62n, -(2n ** 62n), -3n)), ['f32', [], [-1]]],
  [() => variance(make('i64', [2], 2n ** 62n + 1n, 2n ** 62n - 3n)), ['f32', [], [4]]],
  [() => argmin([x, whole], { axis: 1, of: (a, b) => Math.abs(a - b) }), ['u32', [2], [0, 2]]],
  [() => argmax(x.T), ['u32', [], [5]]],
  [() => any(make('f32', [2], 0, NaN)), ['u8', [], [1]]],
  [() => all([whole, 0], { of: (value, limit) => value > limit }), ['u8', [], [0]]],
  [() => prod(make('i8', [0])), ['i64', [], [1n]]],
  [() => mean(make('u8', [0])), ['f32', [], [NaN]]],
  [() => reduce(add, make('f32', [0]), { identity: -0 }), ['f32', [], [-0]]],
  [() => cumulativeSum(whole, { exclusive: true, dtype: 'i32' }), ['i32', [3], [0, 1, -1]]],
])('gives $1', async ([call, expected]) => expect(await outcome(call())).toEqual(expected));

it.for([
  [() => sum(x, { axis: 2 }), 'sum: the axis is 2, but the shape [2, 3] has the axes -2 to 1'],
  [() => sum(x, { axis: [0, -2] }), 'twice'],
  [() => sum(x, { keepdims: true }), 'keepdims'],
  [() => sum(x, { keepDims: 1 }), 'keepDims must be true or false'],
  [() => sum([x, x]), 'Give `of`'],
  [() => sum([x, x.T], { of: add }), 'do not broadcast'],
  [() => sum([x, array(other, Float32Array.of(1))], { of: add }), 'another device'],
  [() => sum(x, { of: (value) => value * x.size }), /\bx\b/],
  [() => sum(whole, { of: (value) => value / 2 }), 'needs a dtype'],
  [() => sum(x, { dtype: 'float' }), "but is 'float'"],
  [() => sum(complex, { dtype: 'f32' }), 'imaginary'],
  [() => sum(x, { out: whole }), 'out is i32 [3], but the result is f32 []'],
  [() => sum(x.slice(0, 0).broadcastTo([2 ** 32])), 'too many terms'],
  [() => max(complex), 'c64 has no order'],
  [() => argmax(make('f32', [0])), 'hold no elements'],
  [() => argmax(x, { dtype: 'i64' }), 'always u32'],
  [() => argmax(x.broadcastTo([2 ** 30, 2, 3])), '32 bits'],
  [() => mean(x, { dtype: 'i32' }), 'must be a real float'],
  [() => variance(x, { correction: -1 }), 'at least 0'],
  [() => reduce(add, x), 'needs an identity'],
  [() => reduce(add, whole, { identity: 0.5 }), 'i32 does not hold'],
  [() => scan(x, add, { identity: 0 }), 'must be an array'],
  [() => scan(add, complex, { identity: 0 }), 'real numbers'],
  [() => cumulativeSum(x), 'give an axis'],
  [() => cumulativeSum(whole, { exclusive: 'yes' }), 'true or false'],
])('refuses with $1', ([call, message]) => expect(call).toThrow(message));

it('a result may lie in its operand', async () => {
  const y = make('f32', [2, 2], 1, 2, 3, 4);
  sum(y, { axis: 1, out: y.slice(1) });
  cumulativeSum(y.T, { axis: 1, out: y });
  expect(await valuesOf(y)).toEqual([1, 4, 2, 9]);
});

it('a replay reduces and scans what its operand then holds', async () => {
  const count = 100_000;
  const y = array(device, new Float32Array(count));
  const graph = device.stream.capture(() => sum(cumulativeSum(y, { dtype: 'u32' })));
  for (const value of [1, 2]) {
    y.write(new Float32Array(count).fill(value));
    device.stream.replay(graph);
    expect(await graph.result.item()).toBe(BigInt((value * count * (count + 1)) / 2));
  }
});

it.for([device, other])('the rows of a softmax or a layer norm take one launch', async (each) => {
  const rows = (length) => array(each, new Float32Array(8 * length), [8, length]);
  await variance(rows(64), { axis: 1 }).read();
  const inputs = [100, 768, 1001, 4096].map(rows);
  const profiler = await startProfiler(each);
  for (const input of inputs) variance(input, { axis: 1 });
  const { traceEvents } = await profiler.stop();
  expect(traceEvents.filter(({ name }) => name.includes('reduce'))).toHaveLength(inputs.length);
});
