/** Drawn shapes, views and axes, with arithmetic that is exact, so that any term that is lost, repeated or moved shows. */
import { argmax, array, cumulativeSum, reduce, scan, sum } from '@warpline/array';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CHECKED, draws, DRIVERS, isRealGpu, onEach, skipSlowDraws } from '../drivers.js';
import { countOf, layouts, lengths, placesOf, randomFrom, shapes, upload, valuesOf } from '../host.js';
import {
  affineMap,
  axesIn,
  budgetOf,
  compose,
  drawn,
  firstDifference,
  indexOfFirst,
  smallGpu,
  runsOf,
  scanned,
  UNCHANGED,
} from './reference.js';

const seeds = fc.noBias(fc.nat());
const add = (a, b) => a + b;
const small = (random) => Math.floor(random() * 100);

/** The few draws of each test and device are its own, so that together they cover more. */
function drawsOf(count) {
  const settings = draws(count);
  const name = expect.getState().currentTestName.replace(/ on .*? > /, '');
  return {
    ...settings,
    seed: [...name].reduce((seed, letter) => (31 * seed + letter.charCodeAt(0)) | 0, settings.seed + count),
  };
}

await onEach([...DRIVERS, smallGpu('simd'), ...CHECKED], (fixture) => {
  /** Most draws are large, since most thresholds are. */
  async function forDrawn(check) {
    skipSlowDraws(fixture.device);
    const { runs, most } = budgetOf(fixture.device, { quick: 3, checked: 1, slow: 1 });
    const sizes = [1, most / 20, most / 20].map((least) => shapes({ most, least, leastRank: 1 }));
    const property = fc.asyncProperty(fc.noBias(fc.oneof(...sizes)), layouts, seeds, (shape, layout, seed) =>
      check({ shape, layout, seed, axes: axesIn(1 + (seed % (2 ** shape.length - 1)), shape) }),
    );
    await fc.assert(property, drawsOf(runs));
  }

  async function expectValues(x, expected) {
    expect(firstDifference(await valuesOf(x), expected)).toBeUndefined();
  }

  it('large row-major arrays of every aspect', async () => {
    skipSlowDraws(fixture.device);
    const { device } = fixture;
    const budget = budgetOf(device, { quick: 4, checked: 2, slow: 1 });
    const [runs, most] = isRealGpu(device) ? [8, 2 ** 25] : [budget.runs, 2 * budget.most];
    const random = randomFrom(1);
    const data = new Float32Array(most + 3).map(() => Math.floor(random() * 5) - 2);
    const memory = array(device, data);
    const sizes = [
      lengths(most / 16, most),
      lengths(1, most),
      fc.oneof(fc.constant(1), lengths(1, 3000)),
      seeds,
    ];
    const property = fc.asyncProperty(...sizes, async (count, wantedLength, wantedInner, seed) => {
      const length = Math.min(wantedLength, count);
      const room = Math.floor(count / length);
      const inner = seed & 4 ? room : Math.min(wantedInner, room);
      const shape = [Math.floor(room / inner), length, inner];
      const [start, size] = [seed & 8 ? seed & 3 : 0, countOf(shape)];
      const running = data.slice(start, start + size);
      const [sums, places] = [new Float32Array(size / length), new Uint32Array(size / length)];
      const peaks = new Float32Array(size / length).fill(-Infinity);
      for (let at = 0, first = 0; at < size; first += inner) {
        for (let row = 0; row < length; row++) {
          for (let result = first; result < first + inner; result++, at++) {
            running[at] = sums[result] += running[at];
            if (running[at] > peaks[result]) [peaks[result], places[result]] = [running[at], row];
          }
        }
      }
      const x = memory.slice([start, start + size]).reshape(shape);
      const walk = cumulativeSum(x, { axis: 1 });
      const results = [
        [walk, running],
        [sum(x, { axis: 1 }), sums],
        [argmax(walk, { axis: 1 }), places],
      ];
      for (const [result, expected] of results) {
        expect(firstDifference(await result.read(), expected)).toBeUndefined();
        result.dispose();
      }
    });
    await fc.assert(property, drawsOf(runs));
  });

  it('sum, into any view', () =>
    forDrawn(async ({ shape, layout, seed, axes }) => {
      const dtype = ['f32', 'u8', 'f16', 'f64'][(seed >> 8) % 4];
      const values = drawn(countOf(shape), seed, (random) => small(random) >> 1);
      const x = upload(fixture.device, dtype, shape, values, layout);
      const expected = runsOf(values, shape, axes).map((run) => run.reduce(add, 0));
      const kept = shape.map((length, axis) => (axes.includes(axis) ? 1 : length));
      const out = upload(fixture.device, 'f32', kept, Array(expected.length).fill(-1), seed);
      const memory = await out.buffer.read();
      placesOf(out).forEach((place, index) => (memory[place] = expected[index]));
      sum(x, { axis: axes, keepDims: true, dtype: 'f32', out });
      expect(firstDifference(await out.buffer.read(), memory)).toBeUndefined();
    }));

  it('argmax, with ties, infinities and NaN', () =>
    forDrawn(async ({ shape, layout, seed, axes }) => {
      const rarity = 2 / countOf(axes.map((axis) => shape[axis]));
      const peak = [NaN, Infinity, 100][seed % 3];
      const values = drawn(countOf(shape), seed, (random) => (random() < rarity ? peak : -Infinity));
      const x = upload(fixture.device, 'f32', shape, values, layout);
      const expected = runsOf(values, shape, axes).map((run) => indexOfFirst(run, (a, b) => a > b));
      await expectValues(argmax(x, { axis: axes }), expected);
    }));

  it('a sum of a function of operands that broadcast', () =>
    forDrawn(async ({ shape, layout, seed, axes }) => {
      const random = randomFrom(seed);
      const [a, b] = ['i32', 'i16'].map((dtype, operand) => {
        const own = shape.map((length) => (random() < 0.3 ? 1 : length));
        const values = drawn(countOf(own), seed + operand, small);
        const view = upload(fixture.device, dtype, own, values, operand ? layout : 0);
        return operand ? view : view.broadcastTo(shape);
      });
      const [left, right] = [await valuesOf(a), await valuesOf(b.broadcastTo(shape))];
      const terms = left.map((value, index) => (value > 40 ? value : -right[index]));
      const of = (p, limit, q) => (p > limit ? p : -q);
      const expected = runsOf(terms, shape, axes).map((run) => run.reduce(add, 0));
      await expectValues(sum([a, 40, b], { axis: axes, of, dtype: 'i32' }), expected);
    }));

  it('reduce keeps the order', () =>
    forDrawn(async ({ shape, layout, seed, axes }) => {
      const values = drawn(countOf(shape), seed, affineMap);
      const x = upload(fixture.device, 'u32', shape, values, layout);
      const expected = runsOf(values, shape, axes).map((run) => run.reduce(compose, UNCHANGED));
      await expectValues(reduce(compose, x, { axis: axes.toReversed(), identity: UNCHANGED }), expected);
    }));

  it('scan keeps the order, also in place', () =>
    forDrawn(async ({ shape, layout, seed }) => {
      const [axis, exclusive] = [seed % shape.length, (seed & 64) > 0];
      const values = drawn(countOf(shape), seed, affineMap);
      const x = upload(fixture.device, 'u32', shape, values, layout);
      const result = scan(compose, x, {
        axis,
        exclusive,
        identity: UNCHANGED,
        out: seed & 128 ? x : undefined,
      });
      await expectValues(result, scanned(values, shape, axis, compose, UNCHANGED, exclusive));
    }));

  it('cumulativeSum of bytes, along the longest axis', () =>
    forDrawn(async ({ shape, seed }) => {
      const axis = shape.indexOf(Math.max(...shape));
      const values = drawn(countOf(shape), seed, small);
      const x = upload(fixture.device, 'u8', shape, values);
      await expectValues(cumulativeSum(x, { axis }), scanned(values, shape, axis, add, 0, false).map(BigInt));
    }));
});
