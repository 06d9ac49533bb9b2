import { array, asArray, copy, map } from '@warpline/array';
import { DTYPE_NAMES, sizeOf } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cpuAsGpu, cpuPosingAs } from '../../blas/test/drivers.js';
import { draws, DRIVERS, onEach, skipSlowDraws } from './drivers.js';
import { drawnView, expectSame, forEachPlace, memoryOf, runsOn, stored } from './elements.js';
import { lengths, randomFrom } from './host.js';

const REAL = DTYPE_NAMES.filter((dtype) => !dtype.startsWith('c'));

/** Whole numbers this small give the same in every dtype and precision. */
const FUNCTIONS = [
  [1, (a) => 3 * a + 1],
  [2, (a, b) => a * 7 - b],
  [2, (a, b) => a < b],
  [3, (a, b, c) => (a > 20 ? b : c * 2 - a)],
  [2, (a) => [2, 3, 5, 7][a & 3]],
];

/** Of about `count` elements. Lengths are odd as often as they are multiples of a run. */
function shapeFrom(random, count) {
  const shares = Array.from({ length: 1 + Math.floor(4 * random() ** 1.3) }, () => random() ** 1.5 + 0.03);
  const whole = shares.reduce((sum, share) => sum + share);
  const unit = [1, 1, 4, 16][Math.floor(4 * random())];
  return shares.map((share) => {
    const length = Math.ceil(count ** (share / whole));
    return length < unit ? length : Math.round(length / unit) * unit;
  });
}

function operandShape(random, shape) {
  if (random() < 0.6) return shape;
  return shape.map((length) => (random() < 0.5 ? 1 : length)).slice(Math.floor(random() * 1.3));
}

/** Most are past the size from which a GPU takes runs and tiles. */
const countsOn = ({ kind }, most) =>
  fc.oneof(
    { arbitrary: lengths(0, 2 ** 15), weight: 1 },
    { arbitrary: lengths(2 ** 15, most), weight: kind === 'cpu' ? 1 : 5 },
  );

async function expectMapped(fn, operands, out) {
  const all = [out, ...operands.filter((each) => typeof each !== 'number')];
  const [expected, ...memories] = await Promise.all(all.map(memoryOf));
  const values = [...operands];
  const positions = operands.flatMap((each, at) => (typeof each === 'number' ? [] : at));
  forEachPlace(out.shape, all, (places) => {
    for (let at = 0; at < positions.length; at++)
      values[positions[at]] = Number(memories[at][places[at + 1]]);
    expected[places[0]] = stored(out.dtype, fn(...values));
  });
  expect(map(fn, operands, { out })).toBe(out);
  expectSame(await memoryOf(out), expected);
  for (const { buffer } of all) buffer.dispose();
}

function defineDraws(fixture, runs, most) {
  const seeds = fc.noBias(fc.nat());

  it('map gives what JavaScript does over any views, and touches nothing else', async () => {
    skipSlowDraws(fixture.device);
    const { device } = fixture;
    const property = fc.asyncProperty(countsOn(device.info, most), seeds, async (count, seed) => {
      const random = randomFrom(seed);
      const pick = (list) => list[Math.floor(random() * list.length)];
      const shape = shapeFrom(random, count);
      const [arity, fn] = pick(FUNCTIONS);
      const usual = pick(REAL);
      const viewOf = (own) => drawnView(device, random() < 0.6 ? usual : pick(REAL), own, random);
      const first = viewOf(shape);
      const others = Array.from({ length: arity - 1 }, () =>
        random() < 0.2 ? 9 : viewOf(operandShape(random, shape)),
      );
      const operands = random() < 0.5 ? [first, ...others] : [...others, first];
      const out = random() < 0.15 ? first : viewOf(shape);

      await expectMapped(fn, operands, out);
    });
    await fc.assert(property, draws(runsOn(device, runs)));
  });

  it('transposes planes of any aspect ratio, beside an operand that is not transposed', async () => {
    skipSlowDraws(fixture.device);
    const { device } = fixture;
    const property = fc.asyncProperty(lengths(2 ** 15, most), seeds, async (count, seed) => {
      const random = randomFrom(seed);
      const dtype = ['u8', 'f16', 'f32', 'i64'][Math.floor(4 * random())];
      const unit = random() < 0.6 ? 1 : 4;
      const planes = random() < 0.7 ? 1 : Math.ceil(30 * random());
      const rows = Math.ceil((count / planes) ** (0.1 + 0.8 * random()) / unit) * unit;
      const shape = [planes, rows, Math.ceil(count / planes / rows / unit) * unit];
      const [out, y] = [0, 1].map(() => drawnView(device, dtype, shape, random, true));
      const x = drawnView(device, dtype, [planes, shape[2], rows], random, true).mT;
      await expectMapped((a, b) => 2 * a + b, [x, y], out);
    });
    await fc.assert(property, draws(Math.ceil(runsOn(device, runs) / 2)));
  });

  it('copy moves any bits between any views', async () => {
    skipSlowDraws(fixture.device);
    const { device } = fixture;
    const property = fc.asyncProperty(countsOn(device.info, most), seeds, async (count, seed) => {
      const random = randomFrom(seed);
      const dtype = DTYPE_NAMES[Math.floor(random() * DTYPE_NAMES.length)];
      const shape = shapeFrom(random, count);
      const views = [0, 1].map(() => drawnView(device, dtype, shape, random));
      const [expected, bytes] = views.map(({ buffer }) => {
        const words = new Uint32Array(Math.ceil(buffer.byteLength / 4)).map(() => random() * 2 ** 32);
        const noise = new Uint8Array(words.buffer, 0, buffer.byteLength);
        buffer.reinterpret('u8').write(noise);
        return noise;
      });
      const size = sizeOf(dtype);
      forEachPlace(shape, views, ([to, from]) => {
        for (let byte = 0; byte < size; byte++) expected[to * size + byte] = bytes[from * size + byte];
      });
      copy(views[1], { out: views[0] });
      expectSame(await views[0].buffer.reinterpret('u8').read(), expected);
      for (const { buffer } of views) buffer.dispose();
    });
    await fc.assert(property, draws(runsOn(device, runs)));
  });
}

await onEach(DRIVERS, (fixture) => {
  defineDraws(fixture, { cpu: 8, gpu: 12, software: 1 }, 2 ** 17);

  it('transposes more than 65,535 planes', async ({ skip }) => {
    const { device } = fixture;
    if (!runsOn(device, { gpu: 1 })) skip('only a GPU limits its grid so');
    const [count, rows, cols] = [66_000, 31, 35];
    const data = new Uint16Array(count * rows * cols);
    for (let at = 0; at < data.length; at++) data[at] = at % 65_521;
    const x = array(device, data, [count, rows, cols]);
    const packed = copy(x.mT);
    const got = await packed.read();
    let wrong = 0;
    for (let plane = 0, at = 0; plane < count; plane++)
      for (let col = 0; col < cols; col++)
        for (let row = 0; row < rows; row++) wrong += got[at++] !== data[(plane * rows + row) * cols + col];
    expect(wrong).toBe(0);
    for (const each of [x, packed]) each.dispose();
  });

  it('takes a buffer that starts at any element', async () => {
    const { device } = fixture;
    const data = Uint16Array.from({ length: 40_003 }, (_, index) => index);
    const x = asArray(device.upload(data).subarray(3), [200, 200]);
    const expected = data.subarray(3).map((value) => value + 1);
    expectSame(await map((value) => value + 1, [x], { out: x }).read(), expected);
  });
});
/** These have schedules of their own: WebGPU for narrow dtypes, and NVIDIA for tiles. */
const posing = (mode) =>
  [{ driver: 'webgpu' }, { vendor: 'nvidia' }].map((facts) => {
    const name = `the CPU (${mode}), with the schedules of ${Object.values(facts)}`;
    return cpuPosingAs({ ...facts, kind: 'gpu', name }, undefined, cpu({ mode }));
  });
await onEach(posing('basic'), (fixture) => defineDraws(fixture, { cpu: 10, gpu: 10 }, 2 ** 16));
await onEach([cpu({ mode: 'checked' }), ...posing('checked')], (fixture) =>
  defineDraws(fixture, { cpu: 4, gpu: 4 }, 40_000),
);

await onEach([cpuAsGpu()], (fixture) => {
  it('reaches every element where a long row repeats', async () => {
    const length = 2 ** 19 + 1001;
    const data = new Int32Array(3 * length).map((_, index) => index);
    const x = array(fixture.device, data, [3, length]);
    const got = await map((a, b) => a + b, [x, x.slice(0)], { dtype: 'i32' }).read();
    expectSame(
      got,
      data.map((value) => value + (value % length)),
    );
  });
});

/** A grid past these is split, as one past 65,535 groups is on a GPU. */
const withFewGroups = async (kind) => {
  const [{ info }] = await cpu({ mode: 'basic' }).discover();
  const limits = { ...info.limits, maxGroupCount: [3, 2, 2] };
  return cpuPosingAs({ kind, limits, name: `a ${kind} with small grids` }, undefined, cpu({ mode: 'basic' }));
};
await onEach([await withFewGroups('cpu'), await withFewGroups('gpu')], (fixture) => {
  it('reaches every group of a grid that is split', async () => {
    const shape = [3, 300, 200];
    const data = Int32Array.from({ length: 3 * 300 * 200 }, (_, index) => index);
    const x = array(fixture.device, data, shape);
    const expected = new Int32Array(data.length);
    const twice = map((value) => 2 * value, [x], { dtype: 'i32' });
    const packed = copy(twice.mT);
    forEachPlace(packed.shape, [packed, x.mT], ([to, from]) => (expected[to] = 2 * from));
    expectSame(await packed.read(), expected);
  });
});
