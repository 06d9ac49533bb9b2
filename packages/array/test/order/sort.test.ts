import { argsort, array, searchsorted, sort, topK } from '@warpline/array';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { expectSame } from '../elements.js';
import { countOf, layouts, lengths, randomFrom, shapes, upload, valuesOf } from '../host.js';
import {
  compare,
  drawBits,
  forEachLine,
  oneOf,
  onEveryDevice,
  ORDERED,
  readBits,
  seeds,
  uploadBits,
  valuesOfBits,
  WHOLE_TILES,
} from './cases.js';

/** A line of any length, in few rows or many, along an axis that may be any. */
const lines = (most) =>
  fc.tuple(fc.oneof(lengths(0, most), lengths(500, most)), seeds).map(([length, seed]) => {
    const random = randomFrom(seed);
    const rows = (most / (length + 1)) ** random();
    const first = rows ** random();
    const others = [[], [rows], [first, rows / first]][Math.floor(3 * random())].map((each) =>
      Math.ceil(each),
    );
    return { others, length, axis: Math.floor(random() * (others.length + 1)) };
  });

/** The first `keep` of each line in a stable order: their bits, and their places in the line. */
function sortedOnHost(dtype, bits, shape, axis, descending, keep = Infinity) {
  const values = valuesOfBits(dtype, bits);
  const [sorted, indices] = [[], []];
  forEachLine(shape, axis, (line) => {
    const order = [...line.keys()].sort(
      (a, b) => (descending ? -1 : 1) * compare(values[line[a]], values[line[b]]),
    );
    order.slice(0, keep).forEach((index, place) => {
      const at = keep === Infinity ? line[place] : sorted.length;
      [sorted[at], indices[at]] = [bits[line[index]], index];
    });
  });
  return { sorted, indices };
}

await onEveryDevice((fixture, check) => {
  it('sort and argsort are stable along any axis of any view, and keep every bit', () =>
    check(
      14,
      (most) => [oneOf(ORDERED), lines(most), oneOf([false, true]), seeds, layouts, layouts],
      async (dtype, { others, length, axis }, descending, seed, layout, outLayout) => {
        const shape = others.toSpliced(axis, 0, length);
        const bits = drawBits(dtype, countOf(shape), seed);
        const { sorted, indices } = sortedOnHost(dtype, bits, shape, axis, descending);
        const x = uploadBits(fixture.device, dtype, shape, bits, layout);
        const out = upload(fixture.device, 'u32', shape, Array(bits.length).fill(7), outLayout);
        expectSame(await argsort(x, { axis, descending, out }).read(), indices);
        expectSame(await readBits(sort(x, { axis, descending, ...(seed % 4 === 0 && { out: x }) })), sorted);
      },
    ));

  it('topK gives the start of a descending sort, for any k', () =>
    check(
      12,
      (most) => [oneOf(ORDERED), lines(most), seeds, layouts],
      async (dtype, { others, length }, seed, layout) => {
        const shape = [...others, length];
        const k =
          seed % 8 === 0 ? length : Math.min(length, Math.floor(length ** (randomFrom(~seed)() ** 1.5)));
        const bits = drawBits(dtype, countOf(shape), seed);
        const { sorted, indices } = sortedOnHost(dtype, bits, shape, -1, true, k);
        const top = topK(uploadBits(fixture.device, dtype, shape, bits, layout), k);
        expect([top.values.shape, top.indices.shape]).toEqual(Array(2).fill([...others, k]));
        expectSame(await top.indices.read(), indices);
        expectSame(await readBits(top.values), sorted);
      },
    ));

  it('searchsorted counts the elements that go before each value', () =>
    check(
      10,
      () => [
        oneOf(ORDERED),
        lengths(0, 2000),
        shapes({ most: 200 }),
        oneOf(['left', 'right']),
        seeds,
        layouts,
      ],
      async (dtype, length, shape, side, seed, layout) => {
        const bits = drawBits(dtype, length + countOf(shape), seed);
        const [own, wanted] = [bits.slice(0, length), bits.slice(length)];
        const { sorted } = sortedOnHost(dtype, own, [length], 0, false);
        const elements = valuesOfBits(dtype, own);
        const goesBefore = (a, b) => (a === b ? 0 : compare(a, b)) < (side === 'left' ? 0 : 1);
        const found = searchsorted(
          uploadBits(fixture.device, dtype, [length], sorted, layout),
          uploadBits(fixture.device, dtype, shape, wanted, layout),
          { side },
        );
        expect(found.shape).toEqual(shape);
        const counts = valuesOfBits(dtype, wanted).map(
          (value) => elements.filter((each) => goesBefore(each, value)).length,
        );
        expectSame(await found.read(), counts);
      },
    ));

  it('orders NaNs of either sign and zeros as a typed array does', async () => {
    const data = Float32Array.of(NaN, 1, -0, 0, -Infinity, NaN, 0, -0);
    new Uint32Array(data.buffer)[0] = 0xffc00001;
    const x = array(fixture.device, data);
    expect(await valuesOf(sort(x))).toEqual([...data.toSorted()]);
    expect(await valuesOf(argsort(x))).toEqual([4, 2, 7, 3, 6, 1, 0, 5]);
    expect(await valuesOf(sort(x.slice([0, 0])))).toEqual([]);
  });
}, WHOLE_TILES);
