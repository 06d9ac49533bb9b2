/** Inputs too long for a reference sort, whose results are checked in one pass. */
import {
  argsort,
  array,
  bincount,
  compress,
  createRandom,
  put,
  scatterAdd,
  scope,
  sort,
  take,
  topK,
} from '@warpline/array';
import { expect, it } from 'vitest';
import { DRIVERS, isRealGpu, onEach, skipSlowDraws } from '../drivers.js';
import { expectSame } from '../elements.js';

/** Where the rows of `indices` first fail to be a stable order of those of `data`, or -1. */
function firstFault(data, indices, length) {
  return indices.findIndex((index, at) => {
    const row = at - (at % length);
    if (index >= length || at === row) return index >= length;
    const [before, own] = [data[row + indices[at - 1]], data[row + index]];
    return !(before < own || (before === own && indices[at - 1] < index));
  });
}

await onEach(DRIVERS, (fixture) => {
  /** SwiftShader is slow at barriers. */
  const lengthUpTo = (most) => (fixture.device.info.kind === 'emulated-gpu' ? most / 50 : most);
  const compilesSlowly = () => fixture.device.info.driver !== 'cpu' && !isRealGpu(fixture.device);
  const filled = (dtype, value, length) => array(fixture.device, new dtype([value])).broadcastTo([length]);

  it('keeps a million equal values in order', async () => {
    const x = filled(Float32Array, 3, lengthUpTo(1e6));
    for (const indices of [argsort(x), argsort(x, { descending: true }), topK(x, 100).indices])
      expect((await indices.read()).findIndex((index, at) => index !== at)).toBe(-1);
  });

  it('sorts many tiles to a group, and more than 65,535 groups', async () => {
    skipSlowDraws(fixture.device);
    const { device } = fixture;
    // prettier-ignore
    const shapes = isRealGpu(device)
      ? [[1, 2 ** 25 + 12345], [70_001, 67], [300, 20_011]]
      : [[3, lengthUpTo(100_000) + 1], [device.info.kind === 'cpu' ? 70_001 : 9, 49]];
    for (const [rows, length] of shapes) {
      const [data, indices, sorted] = await Promise.all(
        scope(() => {
          const x = createRandom(device, rows).integers(-(2 ** 24), 2 ** 24, [rows, length]);
          return [x, argsort(x), sort(x)].map((each) => each.read());
        }),
      );
      expect(firstFault(data, indices, length)).toBe(-1);
      expect(sorted.findIndex((value, at) => value !== data[at - (at % length) + indices[at]])).toBe(-1);
    }
  });

  it('adds many rows into few, in order', async ({ skip }) => {
    if (compilesSlowly()) skip('its kernels take seconds to compile');
    const [rows, bins, columns] = [100_000, 4, 9];
    const random = createRandom(fixture.device, 1);
    const [labels, points] = [random.integers(0, bins, [rows]), random.uniform([rows, columns])];
    const [indices, values] = [await labels.read(), await points.read()];
    const sums = new Float32Array(bins * columns);
    const x = array(fixture.device, sums, [bins, columns]);
    values.forEach(
      (value, at) => (sums[indices[Math.floor(at / columns)] * columns + (at % columns)] += value),
    );
    expectSame(await scatterAdd(x, labels, points, { axis: 0 }).read(), sums);
  });

  it('scatterAdd loses no tail of a long sum', async () => {
    const length = isRealGpu(fixture.device) ? 2 ** 25 : 2 ** 16 + 256;
    // Each of these terms is too small to change the sum alone.
    const x = array(fixture.device, Float32Array.of(2 ** 24));
    expect(await scatterAdd(x, filled(Int32Array, 0, length), 1).item()).toBe(2 ** 24 + length);
  });

  it('adds each term once, on both sides of the longest sum that is taken as by a loop', async ({ skip }) => {
    if (compilesSlowly()) skip('its kernels take seconds to compile');
    const counts = [2 ** 16, 256, 2 ** 16 + 1, 257, 0, 200_003];
    const labels = Int32Array.from(counts.flatMap((count, bin) => Array(count).fill(bin))).reverse();
    const x = array(fixture.device, new Float32Array(counts.length));
    expectSame(await scatterAdd(x, array(fixture.device, labels), 1).read(), counts);
  });

  it('loses no tail of a long sum of weights', async ({ skip }) => {
    if (compilesSlowly()) skip('its kernels take seconds to compile');
    const length = 1e6;
    const weights = filled(Float32Array, 0.1, length);
    const sum = await bincount(filled(Int32Array, 0, length), { length: 1, weights }).item();
    expect(Math.abs(sum / (0.1 * length) - 1)).toBeLessThan(1e-5);
  });

  it('touches nothing for an index past the end', async () => {
    const memory = array(fixture.device, Float32Array.of(9, 1, 2, 9));
    const x = memory.slice([1, 3]);
    const indices = array(fixture.device, Int32Array.of(2, -3, 2 ** 31 - 1, -(2 ** 31), -1));
    expect([...(await take(x, indices).read())]).toEqual([0, 0, 0, 0, 2]);
    scatterAdd(put(x, indices, 5), indices, 1);
    expect([...(await memory.read())]).toEqual([9, 1, 6, 9]);
  });

  it('moves more than 65,535 groups of elements on a GPU', async ({ skip }) => {
    if (!isRealGpu(fixture.device)) skip('it would take seconds');
    const length = 2 ** 26 + 2 ** 20 + 1;
    const bytes = new Uint8Array(length).map((_, at) => at % 251);
    const x = array(fixture.device, bytes);
    const kept = await (await compress(x, x)).read();
    expect(kept.length).toBe(length - Math.ceil(length / 251));
    expect(kept.findIndex((value, at) => value !== 1 + (at % 250))).toBe(-1);
    const taken = await take(x.slice([250, null, -1]), x).read();
    expect(taken.findIndex((value, at) => value !== 250 - bytes[at])).toBe(-1);
  });
});
