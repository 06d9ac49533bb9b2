/** What each reduction and scan gives for each dtype, and the faults that such libraries are known for. */
import * as arrays from '@warpline/array';
import { argmax, array, cumulativeSum, max, mean, min, reduce, scan, sum, variance } from '@warpline/array';
import { DTYPE_NAMES, formatOf } from '@warpline/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { draws, DRIVERS, isRealGpu, onEach, skipSlowDraws } from '../drivers.js';
import { decode, encode, lengths, upload, valuesOf, widthOf } from '../host.js';
import { drawn, firstDifference, indexOfFirst, runsOf, smallGpu } from './reference.js';

const isWhole = (dtype) => formatOf(dtype).category !== 'float';
const epsilonOf = (dtype) => (isWhole(dtype) ? 0 : 2 ** -formatOf(dtype).fractionBits);
const total = (run) => run.reduce((a, b) => a + b);
const average = (run) => Number(total(run)) / run.length;
const spread = (run, centre = average(run)) => average(run.map((value) => (Number(value) - centre) ** 2));
const partsOf = (run) => run[0].map((_, part) => run.map((value) => value[part]));
const times = ([a, b], [c, d]) => (b === undefined ? [a * c] : [a * c - b * d, a * d + b * c]);
const summed = (dtype) => (isWhole(dtype) ? `${dtype[0]}64` : dtype);
const fraction = (dtype) => (isWhole(dtype) ? 'f32' : dtype);
const isTrue = (value) => value.some(Number);
const least = (run) => indexOfFirst(run.flat(), (a, b) => a < b);
const greatest = (run) => indexOfFirst(run.flat(), (a, b) => a > b);
const running = (run) => run.flatMap((_, at) => partsOf(run.slice(0, at + 1)).map(total));

/** Each one's dtype, and its result for a run of elements, each of which is a list of parts. */
const FUNCTIONS = {
  sum: [summed, (run) => partsOf(run).map(total)],
  prod: [summed, (run) => run.reduce(times)],
  mean: [fraction, (run) => partsOf(run).map(average)],
  variance: [
    (dtype) => formatOf(fraction(dtype)).component,
    (run) => total(partsOf(run).map((part) => spread(part))),
  ],
  any: [() => 'u8', (run) => +run.some(isTrue)],
  all: [() => 'u8', (run) => +run.every(isTrue)],
  cumulativeSum: [summed, running],
  min: [(dtype) => dtype, (run) => run[least(run)]],
  max: [(dtype) => dtype, (run) => run[greatest(run)]],
  argmin: [() => 'u32', least],
  argmax: [() => 'u32', greatest],
};

/** Five rows: zeros, one with a zero, and three of which integers fill their range and floats lie about the unit circle. */
function elementsOf(dtype, length, seed) {
  const width = widthOf(dtype);
  const bits = 8 * encode(dtype, [0]).BYTES_PER_ELEMENT;
  const whole = (random) =>
    BigInt.asIntN(bits, (BigInt(random() * 2 ** 32) << 32n) | BigInt(random() * 2 ** 32) | 1n);
  const float = (random) => ((random() < 0.3 ? -1 : 1) * (0.9 + 0.2 * random())) / Math.sqrt(width);
  const values = drawn(5 * length * width, seed, isWhole(dtype) ? whole : float).fill(
    0,
    0,
    (length + 1) * width,
  );
  const stored = decode(dtype, encode(dtype, values));
  return isWhole(dtype) ? stored.map(BigInt) : stored;
}

async function checkFunction(device, name, dtype, length, seed) {
  const label = `${name} of ${length} ${dtype}`;
  const [dtypeOf, reference] = FUNCTIONS[name];
  const [values, width] = [elementsOf(dtype, length, seed), widthOf(dtype)];
  const elements = Array.from({ length: 5 * length }, (_, at) => values.slice(at * width, (at + 1) * width));
  const result = arrays[name](upload(device, dtype, [5, length], values), { axis: 1 });
  expect(result.dtype, label).toBe(dtypeOf(dtype));
  const exact = runsOf(elements, [5, length], [1]).flatMap(reference);
  if (isWhole(result.dtype))
    return void expect(await result.read(), label).toEqual(encode(result.dtype, exact));
  const rounding = length * epsilonOf(formatOf(result.dtype).compute) + epsilonOf(result.dtype);
  const isClose = (a, b) => Math.abs(a - b) <= rounding * Math.max(Math.abs(b), 1);
  expect(firstDifference(await valuesOf(result), exact, isClose), label).toBeUndefined();
}

const PAIRS = Object.keys(FUNCTIONS).flatMap((name) =>
  DTYPE_NAMES.filter((dtype) => widthOf(dtype) === 1 || !/min|max/.test(name)).map((dtype) => [name, dtype]),
);

await onEach([...DRIVERS, smallGpu('basic')], (fixture) => {
  it('each function gives its dtype and its value', async () => {
    skipSlowDraws(fixture.device);
    const { device } = fixture;
    // Each is a kernel of its own. They are taken at a step, so that every function and every dtype comes.
    const usualStep = isRealGpu(device) ? 7 : device.info.driver === 'cpu' ? 11 : 71;
    const step = Math.ceil(usualStep / draws(1).numRuns);
    const pairs = PAIRS.filter((_, at) => (at + draws(1).seed + device.info.name.length) % step === 0);
    const counts = fc.sample(lengths(1, 150), { seed: draws(1).seed, numRuns: pairs.length });
    for (const [at, [name, dtype]] of pairs.entries())
      await checkFunction(device, name, dtype, counts[at], at);
  });
});

await onEach(DRIVERS, (fixture) => {
  const f32 = (values, shape) => array(fixture.device, Float32Array.from(values), shape);
  const filled = (Type, count, value) => array(fixture.device, new Type(count).fill(value));
  /** Software GPUs take long to compile and to run, and share their kernels with devices that do not. */
  const isQuick = () => fixture.device.info.driver === 'cpu' || isRealGpu(fixture.device);

  it('long sums keep their tails along each axis', async () => {
    const count = 2 ** 25;
    const ones = filled(Float32Array, 1, 1);
    for (const [shape, axis] of [
      [[count], 0],
      [[count, 2], 0],
      [[2, count], 1],
    ].slice(0, isQuick() ? 3 : 1)) {
      const x = arrays.copy(ones.broadcastTo(shape));
      const ends = shape.map((_, each) => (each === axis ? -1 : null));
      const results = [
        sum(x, { axis }),
        mean(x, { axis }),
        cumulativeSum(x, { axis, out: x }).slice(...ends),
      ];
      const values = await Promise.all(results.map(valuesOf));
      expect(values).toEqual([count, 1, count].map((value) => Array(shape.length).fill(value)));
      x.dispose();
    }
  });

  it('long sums of drawn terms are accurate, and repeat bit for bit', async () => {
    const data = Float32Array.from(drawn(3 * 2 ** 18, 1, (random) => 0.1 + 0.001 * random()));
    const isClose = (a, b) => Math.abs(a - b) <= 4e-6 * b;
    for (const columns of isQuick() ? [1, 3, 48, 768] : [1]) {
      const x = array(fixture.device, data).reshape(-1, columns);
      const exact = Float64Array.from(data);
      for (let at = columns; at < exact.length; at++) exact[at] += exact[at - columns];
      for (const [fn, expected] of [
        [sum, exact.subarray(-columns)],
        [cumulativeSum, exact],
      ]) {
        const first = await fn(x, { axis: 0 }).read();
        expect(firstDifference(first, expected, isClose)).toBeUndefined();
        expect(firstDifference(await fn(x, { axis: 0 }).read(), first)).toBeUndefined();
      }
    }
  });

  it('a variance keeps its digits far from 0, and after an outlier', async () => {
    expect(await variance(f32([10000.5, 10001.5, 10002.5])).item()).toBeCloseTo(2 / 3, 6);
    expect(await variance(f32([10000.5, 10001.5, 10002.5]), { correction: 1 }).item()).toBeCloseTo(1, 6);
    expect(await variance(f32([1, 2, 3]), { correction: 3 }).item()).toBeNaN();
    expect(await variance(f32([1, Infinity, 3])).item()).toBeNaN();
    for (const first of [1e6, 0]) {
      const data = Float32Array.from(drawn(50_001, 2, (random) => 1e6 + random())).fill(first, 0, 1);
      expect((await variance(array(fixture.device, data)).item()) / spread([...data])).toBeCloseTo(1, 5);
    }
  });

  it('sums of integers do not wrap, and their means are exact', async () => {
    expect(await sum(filled(Uint8Array, 70_000, 255)).item()).toBe(17_850_000n);
    expect(await sum(filled(Uint32Array, 3, 2 ** 31)).item()).toBe(3n * 2n ** 31n);
    expect(await mean(filled(Uint32Array, 3, 2 ** 31)).item()).toBe(2 ** 31);
    expect(await mean(filled(Uint32Array, 41, 16_777_213)).item()).toBe(16_777_213);
  });

  it('NaN spreads, and the first of ties wins', async () => {
    expect(await valuesOf(max(f32([1, NaN, NaN, 1, -Infinity, -Infinity], [3, 2]), { axis: 1 }))).toEqual([
      NaN,
      NaN,
      -Infinity,
    ]);
    expect(await argmax(filled(Float32Array, 1e6, 7)).item()).toBe(0);
  });

  it('the first of ties wins where memory has them in another order', async () => {
    const side = 1000;
    const data = new Float32Array(side * side).fill(1, 5, 6).fill(1, side * (side - 1));
    expect(await argmax(array(fixture.device, data, [side, side]).T).item()).toBe(side - 1);
  });

  it('no terms give the identity', async () => {
    expect(await sum(f32([])).item()).toBe(0);
    expect(await valuesOf(mean(f32([], [2, 0]), { axis: 1 }))).toEqual([NaN, NaN]);
    expect(cumulativeSum(f32([], [2, 0]), { axis: 1 }).shape).toEqual([2, 0]);
    expect(max(f32([], [0, 2]), { axis: 1 }).shape).toEqual([0]);
    expect(() => min(f32([]))).toThrow(expect.objectContaining({ code: 'invalid-argument' }));
  });

  it('more rows than a grid has groups', async () => {
    skipSlowDraws(fixture.device);
    const [rows, length] = [70_000, isRealGpu(fixture.device) ? 4100 : 70];
    const x = array(
      fixture.device,
      Float32Array.from(Array(rows).keys(), (row) => row % 1000),
      [rows, 1],
    );
    const sums = await sum(x.broadcastTo([rows, length]), { axis: 1 }).read();
    expect(
      firstDifference(
        sums,
        (await x.read()).map((value) => value * length),
      ),
    ).toBeUndefined();
  });

  it('more than 2³² terms', async ({ skip }) => {
    skip(!isQuick(), 'it would take minutes');
    const side = 66_000;
    const x = array(fixture.device, Uint32Array.from(Array(side).keys()));
    const of = (a, b) => a + b;
    const expected = BigInt.asUintN(32, BigInt(side) ** 2n * BigInt(side - 1));
    expect(await sum([x.reshape(side, 1), x], { of, dtype: 'u32' }).item()).toBe(Number(expected));
  });

  it('an infinite identity of integers is the end of their range', async () => {
    const x = array(fixture.device, Int32Array.of(-5, -7, -2));
    const larger = (a, b) => Math.max(a, b);
    expect(await valuesOf(scan(larger, x, { identity: -Infinity, exclusive: true }))).toEqual([
      -(2 ** 31),
      -5,
      -5,
    ]);
    if (!isQuick()) return;
    expect(await reduce((a, b) => Math.min(a, b), x, { identity: Infinity, dtype: 'i64' }).item()).toBe(-7n);
  });
});
