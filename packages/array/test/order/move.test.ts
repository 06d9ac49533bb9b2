import { bincount, compress, concat, put, scatterAdd, take } from '@warpline/array';
import { DTYPE_NAMES, formatOf, sizeOf } from '@warpline/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { expectSame } from '../elements.js';
import {
  countOf,
  decode,
  encode,
  layouts,
  lengths,
  placesOf,
  randomFrom,
  shapes,
  upload,
  valuesOf,
  widthOf,
} from '../host.js';
import {
  drawBits,
  INTEGERS,
  oneOf,
  onEveryDevice,
  ORDERED,
  seeds,
  uploadBits,
  valuesOfBits,
} from './cases.js';

const isFloat = (dtype) => formatOf(dtype).category === 'float';
const stored = (dtype, values) => decode(dtype, encode(dtype, values));

/** Integers of every magnitude, or fractions whose sum depends on their order. */
function drawValues(dtype, count, seed) {
  if (!isFloat(dtype)) return valuesOfBits(dtype, drawBits(dtype, count, seed));
  const random = randomFrom(seed);
  return stored(
    dtype,
    Array.from({ length: count * widthOf(dtype) }, () => 2 * random() - 1),
  );
}

/** Some are negative or out of range, also by their high word alone, and some may repeat heavily. */
function drawIndices(dtype, count, limit, seed) {
  const random = randomFrom(seed);
  const skew = 1 + 30 * random() ** 2;
  const strays = [-1, -limit, -limit - 1, limit, limit + 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32, -(2 ** 32)];
  const draw = () =>
    random() < 0.05 ? strays[Math.floor(random() * strays.length)] : Math.floor(limit * random() ** skew);
  return stored(dtype, Array.from({ length: count }, draw));
}

/** An array's shape, an axis or none, and a shape of indices that together choose up to `most` elements. */
const choices = (most) =>
  fc.tuple(shapes({ most: 3000, mostRank: 3 }), seeds).map(([drawn, seed]) => {
    const random = randomFrom(seed);
    // Runs of 16 elements are moved in wide words.
    const shape = drawn.length > 1 && random() < 0.3 ? drawn.with(-1, 16) : drawn;
    const axis = shape.length === 0 || random() < 0.25 ? undefined : Math.floor(random() * shape.length);
    const [before, after] = axis === undefined ? [[], []] : [shape.slice(0, axis), shape.slice(axis + 1)];
    const [outer, inner] = [countOf(before), countOf(after)];
    const count = Math.floor((most / (outer * inner || 1) + 1) ** (random() ** 0.6));
    const indexShape = [[count], [count], [count], [2, count >> 1], [2, count >> 1], []][
      Math.floor(6 * random())
    ];
    const limit = axis === undefined ? countOf(shape) : shape[axis];
    return {
      shape,
      axis,
      indexShape,
      outer,
      limit,
      inner,
      shapeWith: (middle) => [...before, ...middle, ...after],
    };
  });

/** In row-major order of what the indices choose, each number's place in the array, or -1. */
function chosenPlaces({ outer, limit, inner }, indices, width) {
  const slots = indices.map(Number).map((index) => (index < 0 ? index + limit : index));
  const run = inner * width;
  return Array.from({ length: outer * slots.length * run }, (_, at) => {
    const line = Math.floor(at / run);
    const slot = slots[line % slots.length];
    return slot >= 0 && slot < limit
      ? (Math.floor(line / slots.length) * limit + slot) * run + (at % run)
      : -1;
  });
}

await onEveryDevice((fixture, check) => {
  function draw(dtype, shape, seed, layout) {
    const values = drawValues(dtype, countOf(shape), seed);
    return [values, upload(fixture.device, dtype, shape, values, layout)];
  }

  function drawChoice(choice, dtype, indexDtype, seed, layout) {
    const indices = drawIndices(indexDtype, countOf(choice.indexShape), choice.limit, seed);
    const places = chosenPlaces(choice, indices, widthOf(dtype));
    return [places, upload(fixture.device, indexDtype, choice.indexShape, indices, layout)];
  }

  const indexed = (most) => [oneOf(DTYPE_NAMES), oneOf(INTEGERS), choices(most / 2), seeds, layouts, layouts];

  it('take reads what each index names, and 0 for a bad one', () =>
    check(14, indexed, async (dtype, indexDtype, choice, seed, layout, indexLayout) => {
      const [values, x] = draw(dtype, choice.shape, seed, layout);
      const [places, indices] = drawChoice(choice, dtype, indexDtype, seed, indexLayout);
      const taken = take(x, indices, { axis: choice.axis });
      expect(taken.shape).toEqual(choice.shapeWith(choice.indexShape));
      const [zero] = stored(dtype, [0]);
      expectSame(
        await valuesOf(taken),
        places.map((place) => values[place] ?? zero),
      );
    }));

  it.each([
    ['put', put, () => (_, value) => value],
    [
      'scatterAdd',
      scatterAdd,
      (dtype) => (a, b) => (formatOf(dtype).compute === 'f32' ? Math.fround(a + b) : a + b),
    ],
  ])('%s gives what a loop over the indices does, and touches nothing else', (_, scatter, combination) =>
    check(14, indexed, async (dtype, indexDtype, choice, seed, layout, otherLayout) => {
      const [own, x] = draw(dtype, choice.shape, seed, layout);
      const [places, indices] = drawChoice(choice, dtype, indexDtype, seed, otherLayout);
      const shape = choice.shapeWith(choice.indexShape);
      const random = randomFrom(~seed);
      const narrowed = shape.slice(random() < 0.2 ? 1 : 0).map((length) => (random() < 0.15 ? 1 : length));
      const given = draw(dtype, narrowed, seed + 1, otherLayout)[1];
      const values = await valuesOf(given.broadcastTo(shape));
      const memory = await x.buffer.read();

      // Integers are added exactly, and wrap as they are stored.
      const exact = isFloat(dtype) ? Number : (value) => BigInt.asIntN(8 * sizeOf(dtype), BigInt(value));
      const [combine, expected] = [combination(dtype), own.map(exact)];
      places.forEach(
        (place, at) => place >= 0 && (expected[place] = exact(combine(expected[place], exact(values[at])))),
      );
      const [encoded, width] = [encode(dtype, expected), widthOf(dtype)];
      placesOf(x).forEach((place, at) =>
        memory.set(encoded.subarray(at * width, (at + 1) * width), place * width),
      );
      expect(scatter(x, indices, given, { axis: choice.axis })).toBe(x);
      expectSame(await x.buffer.read(), memory);
    }),
  );

  it('bincount counts, or sums weights, and passes over numbers with no bin', () =>
    check(
      8,
      (most) => [oneOf(INTEGERS), oneOf(DTYPE_NAMES), shapes({ most }), lengths(0, 200_000), seeds, layouts],
      async (indexDtype, dtype, shape, length, seed, layout) => {
        const numbers = drawIndices(indexDtype, countOf(shape), length, seed);
        const x = upload(fixture.device, indexDtype, shape, numbers, layout);
        // Small whole floats have one sum in any order.
        const drawn = drawValues(dtype, numbers.length, seed);
        const values = isFloat(dtype) ? drawn.map((value) => Math.round(3 * value)) : drawn.map(BigInt);
        const width = widthOf(dtype);
        const [counts, sums] = [Array(length).fill(0), Array(length * width).fill(isFloat(dtype) ? 0 : 0n)];
        numbers.map(Number).forEach((bin, at) => {
          if (bin < 0 || bin >= length) return;
          counts[bin]++;
          for (let part = 0; part < width; part++) sums[bin * width + part] += values[at * width + part];
        });
        expectSame(await bincount(x, { length }).read(), counts);
        const weighed = bincount(x, {
          length,
          weights: upload(fixture.device, dtype, shape, values, layout),
        });
        expect(weighed.dtype).toBe(isFloat(dtype) ? dtype : `${dtype[0]}64`);
        expectSame(await weighed.read(), encode(weighed.dtype, sums));
      },
    ));

  it('compress keeps the elements whose mask is not zero', () =>
    check(
      8,
      (most) => [oneOf(DTYPE_NAMES), oneOf(ORDERED), shapes({ most, leastRank: 1 }), seeds, layouts],
      async (dtype, maskDtype, shape, seed, layout) => {
        const axis = seed % 3 === 0 ? undefined : seed % shape.length;
        const maskShape = axis === undefined ? shape : [shape[axis]];
        const random = randomFrom(~seed);
        const [share, [zero]] = [random(), stored(maskDtype === 'f64' ? 'u64' : maskDtype, [0])];
        const bits = drawBits(maskDtype, countOf(maskShape), seed).map((each) =>
          random() < share ? each : zero,
        );
        const kept = valuesOfBits(maskDtype, bits).flatMap((flag, index) =>
          Number(flag) === 0 ? [] : [index],
        );
        const [values, x] = draw(dtype, shape, seed, layout);
        const result = await compress(uploadBits(fixture.device, maskDtype, maskShape, bits, layout), x, {
          axis,
        });
        expect(result.shape).toEqual(axis === undefined ? [kept.length] : shape.with(axis, kept.length));
        const [outer, inner] =
          axis === undefined ? [1, 1] : [shape.slice(0, axis), shape.slice(axis + 1)].map(countOf);
        const places = chosenPlaces({ outer, limit: bits.length, inner }, kept, widthOf(dtype));
        expectSame(
          await valuesOf(result),
          places.map((place) => values[place]),
        );
      },
    ));

  it('concat joins any views, into any view', () =>
    check(
      8,
      () => [
        oneOf(DTYPE_NAMES),
        shapes({ most: 300, leastRank: 1 }),
        fc.array(lengths(0, 20), { minLength: 1, maxLength: 4 }),
        seeds,
        layouts,
      ],
      async (dtype, shape, sizes, seed, layout) => {
        const along = seed % shape.length;
        const axis = seed % 5 === 0 ? null : along;
        const parts = sizes.map((size, index) =>
          draw(dtype, shape.with(along, size), seed + index, layout * index),
        );
        const outer = axis === null ? 1 : countOf(shape.slice(0, axis));
        const expected = Array.from({ length: outer }, (_, line) =>
          parts.flatMap(([values]) =>
            values.slice((line * values.length) / outer, ((line + 1) * values.length) / outer),
          ),
        ).flat();
        const whole = shape.with(
          along,
          sizes.reduce((sum, size) => sum + size),
        );
        const out = draw(dtype, axis === null ? [countOf(whole)] : whole, seed, layout)[1];
        expectSame(
          await valuesOf(
            concat(
              parts.map(([, x]) => x),
              { axis, out },
            ),
          ),
          expected,
        );
      },
    ));
});
