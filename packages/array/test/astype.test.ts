import { array, astype } from '@warpline/array';
import { DTYPE_NAMES, formatOf, sizeOf } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { expect, it } from 'vitest';
import { cpuAsGpu } from '../../blas/test/drivers.js';
import { draws, DRIVERS, onEach, skipSlowDraws } from './drivers.js';
import { expectSame, memoryOf, runsOn, stored } from './elements.js';
import { encode, randomFrom, widthOf } from './host.js';

const isFloat = (dtype) => formatOf(dtype).category === 'float';
const PAIRS = DTYPE_NAMES.flatMap((from) =>
  DTYPE_NAMES.filter((to) => to !== from && widthOf(to) >= widthOf(from)).map((to) => [from, to]),
);
/** Those that are known for rounding twice, or that C leaves undefined. */
const HARD = [
  ['f64', 'f16'],
  ['i64', 'f32'],
  ['u32', 'bf16'],
  ['f32', 'i32'],
];

/** A double that rounds to any narrower float as the integer does. */
function roundedToOdd(whole) {
  const size = whole < 0n ? -whole : whole;
  const dropped = BigInt(Math.max(0, size.toString(2).length - 50));
  const kept = (size >> dropped) | BigInt((size >> dropped) << dropped !== size);
  return Number(kept << dropped) * (whole < 0n ? -1 : 1);
}

function converted(to, value) {
  if (typeof value !== 'bigint' || !isFloat(to)) return stored(to, value);
  return to === 'f64' ? Number(value) : stored(to, roundedToOdd(value));
}

/** Of every size, and mostly at or beside a tie of some narrower float. */
function valuesFor(dtype, count, random) {
  const below = (limit) => Math.floor(random() * limit);
  const whole = (bits) => {
    const [top, precision] = [BigInt(below(bits)), BigInt([8, 11, 24, 53][below(4)])];
    const noise = (BigInt(below(2 ** 32)) << 32n) | BigInt(below(2 ** 32));
    const value = (1n << top) | (noise & ((1n << top) - 1n));
    const last = top - precision;
    const tie = last < 0n ? value : ((value >> last) | 1n) << last;
    return (random() < 0.2 ? value : tie + BigInt(below(3) - 1)) * (random() < 0.5 ? 1n : -1n);
  };
  if (!isFloat(dtype)) return Array.from({ length: count }, () => stored(dtype, whole(8 * sizeOf(dtype))));
  const special = [
    0,
    -0,
    NaN,
    Infinity,
    -Infinity,
    65520,
    2 ** 31,
    -(2 ** 31),
    2 ** 63,
    2 ** 64,
    1e300,
    -0.9,
  ];
  const scaled = () => Number(whole(53)) * 2 ** (below(90) - 60);
  return Array.from({ length: count }, (_, at) => special[at] ?? scaled());
}

async function expectConversion(device, [from, to], count, random) {
  const drawn = valuesFor(formatOf(from).component, 401, random);
  const values = Array.from({ length: count * widthOf(from) }, (_, at) => drawn[at % drawn.length]);
  const x = array(device, encode(from, values), [count], from);
  const y = astype(x, to);
  const first = (await memoryOf(x)).subarray(0, drawn.length);
  const results = Array.from(first, (value) => converted(formatOf(to).component, value));
  const parts = values.map((_, at) => results[at % drawn.length]);
  expect(y.dtype).toBe(to);
  const expected = widthOf(to) > widthOf(from) ? parts.flatMap((part) => [part, 0]) : parts;
  expectSame(await memoryOf(y), expected, `${from} to ${to}`);
}

function drawnPairs(count, random) {
  const keys = new Map(PAIRS.map((pair) => [pair, random()]));
  return PAIRS.toSorted((a, b) => keys.get(a) - keys.get(b)).slice(0, draws(count).numRuns);
}

await onEach([cpu({ mode: 'basic' })], (fixture) => {
  it('converts between every pair of dtypes, and rounds once', async () => {
    const random = randomFrom(draws(1).seed);
    for (const pair of PAIRS) await expectConversion(fixture.device, pair, 400, random);
  });
});

await onEach([...DRIVERS, cpuAsGpu(cpu({ mode: 'basic' }))], (fixture) => {
  it('converts long arrays between drawn pairs', async () => {
    skipSlowDraws(fixture.device);
    const random = randomFrom(draws(1).seed);
    const count = runsOn(fixture.device, { cpu: 4, gpu: 8, software: 0 });
    for (const pair of [...HARD, ...drawnPairs(count, random)])
      await expectConversion(fixture.device, pair, 2 ** 15 + 77, random);
  });
});
