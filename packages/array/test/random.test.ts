import { createRandom } from '@warpline/array';
import { formatOf, sizeOf } from '@warpline/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CHECKED, draws, DRIVERS, onEach } from './drivers.js';
import { runsOn } from './elements.js';
import { countOf, layouts, shapes, upload, valuesOf, widthOf } from './host.js';

function philox(counter, key) {
  let [a, b, c, d] = counter.map(BigInt);
  for (let turn = 0n; turn < 10n; turn++) {
    const [left, right] = [a * 0xd2511f53n, c * 0xcd9e8d57n];
    const [x, y] = [BigInt(key[0]) + turn * 0x9e3779b9n, BigInt(key[1]) + turn * 0xbb67ae85n];
    [a, b, c, d] = [(right >> 32n) ^ b ^ x, right, (left >> 32n) ^ d ^ y, left].map((w) =>
      BigInt.asUintN(32, w),
    );
  }
  return [a, b, c, d];
}

/** The `words` words of an element, as one number. */
function bitsOf(seed, call, index, words) {
  const first = (index % 4) * words;
  const block = philox([index >> 2, first >> 2, call, 0], [BigInt.asUintN(32, seed), seed >> 32n]);
  return block.slice(first % 4, (first % 4) + words).reduce((bits, word) => (bits << 32n) | word);
}

function uniformOf(dtype, seed, call, index) {
  const digits = formatOf(dtype).fractionBits + 1;
  if (digits < 32) return Number(bitsOf(seed, call, index, 1) >> BigInt(32 - digits)) / 2 ** digits;
  const bits = bitsOf(seed, call, index, 2);
  return Number(((bits >> 37n) << 26n) | (BigInt.asUintN(32, bits) >> 6n)) / 2 ** 53;
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const seeds = fc.bigInt(0n, 2n ** 64n - 1n);

it("the model gives Random123's known answers", () => {
  const ones = 0xffffffff;
  expect(philox([0, 0, 0, 0], [0, 0])).toEqual([0x6627e8d5n, 0xe169c58dn, 0xbc57ac4cn, 0x9b00dbd8n]);
  expect(philox([ones, ones, ones, ones], [ones, ones])).toEqual([
    0x408f276dn,
    0x41c83b0en,
    0xa20bc7c6n,
    0x6d5451fdn,
  ]);
  expect(philox([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0])).toEqual([
    0xd16cfe09n,
    0x94fdccebn,
    0x5001e420n,
    0x24126ea1n,
  ]);
});

await onEach([...DRIVERS, CHECKED[0]], (fixture) => {
  const runs = () => draws(runsOn(fixture.device, { cpu: 25, gpu: 25, software: 1 }));

  it('uniform draws are those of Philox', async () => {
    const dtypes = fc.constantFrom('f32', 'f64', 'f16', 'bf16', 'c64', 'c128');
    const property = fc.asyncProperty(
      dtypes,
      seeds,
      shapes({ most: 600 }),
      layouts,
      async (dtype, seed, shape, layout) => {
        const random = createRandom(fixture.device, seed);
        const zeros = Array(countOf(shape) * widthOf(dtype)).fill(0);
        const out = upload(fixture.device, dtype, shape, zeros, layout);
        for (const [call, options] of [{ dtype }, { out }].entries()) {
          const expected = zeros.map((_, index) => uniformOf(dtype, seed, call, index));
          expect(await valuesOf(random.uniform(shape, options))).toEqual(expected);
        }
      },
    );
    await fc.assert(property, runs());
  });

  it('integers are those of Philox, over any range of any dtype', async () => {
    const ranges = fc.constantFrom('i32', 'u64', 'i8', 'u8', 'i16', 'u16', 'u32', 'i64').chain((dtype) => {
      const count = 2n ** BigInt(8 * sizeOf(dtype));
      const least = dtype[0] === 'i' ? -count / 2n : 0n;
      const bound = fc.bigInt(least, least + count - 1n);
      return fc.tuple(
        fc.constant(dtype),
        fc.oneof(fc.tuple(bound, bound), fc.constant([least, least + count - 1n])),
      );
    });
    const property = fc.asyncProperty(ranges, seeds, fc.nat(200), async ([dtype, [p, q]], seed, length) => {
      const [low, high] = p < q ? [p, q + 1n] : [q, p + 1n];
      const words = sizeOf(dtype) === 8 ? 4 : 2;
      const drawn = await valuesOf(
        createRandom(fixture.device, seed).integers(low, high, [length], { dtype }),
      );
      const scaled = (index) => (bitsOf(seed, 0, index, words) * (high - low)) >> BigInt(32 * words);
      expect(drawn.map(BigInt)).toEqual(Array.from({ length }, (_, index) => low + scaled(index)));
    });
    await fc.assert(property, runs());
  });

  it.for(['f32', 'f64', 'c64'])(
    'normal draws of %s have the moments and tails of the bell',
    async (dtype, { skip }) => {
      skip(
        dtype === 'f64' && fixture.device.info.kind === 'emulated-gpu' && !process.env.WARPLINE_DRAWS,
        'it runs with WARPLINE_DRAWS',
      );
      const drawn = await valuesOf(createRandom(fixture.device, 3).normal([20_000], { dtype }));
      const values = drawn.map((value) => value * Math.sqrt(widthOf(dtype)));
      // Each is a function's mean, what that should be, and the function's variance.
      for (const [of, expected, variance] of [
        [(x) => x, 0, 1],
        [(x) => x ** 2, 1, 2],
        [(x) => x ** 3, 0, 15],
        [(x) => x ** 4, 3, 96],
        [(x) => Number(Math.abs(x) > 2), 0.0455, 0.0434],
        [(x, index) => x * values.at(index - 1), 0, 1],
      ])
        expect(Math.abs(mean(values.map(of)) - expected)).toBeLessThan(
          4 * Math.sqrt(variance / values.length),
        );
    },
  );

  it('the least and the greatest word give a uniform draw below 1, and a finite normal one', async () => {
    for (const [seed, word] of [
      [1836991927n, 0n],
      [1352247272n, 0xffffffffn],
    ]) {
      expect(bitsOf(seed, 0, 0, 1)).toBe(word);
      const first = (name, dtype) => createRandom(fixture.device, seed)[name]([4], { dtype }).slice(0).item();
      for (const dtype of ['f32', 'f16']) expect(await first('uniform', dtype)).toBeLessThan(1);
      expect(Math.abs(await first('normal', 'f32'))).toBeLessThan(6.8);
    }
  });

  it('neighbouring seeds, two calls in a row and two replays are uncorrelated', async () => {
    const { device } = fixture;
    const [one, two] = [1, 2].map((seed) => createRandom(device, seed));
    const graph = device.stream.capture(() => one.normal([4096]));
    const replayed = () => (device.stream.replay(graph), graph.result);
    const makers = [
      () => one.normal([4096]),
      () => one.normal([4096]),
      () => two.normal([4096]),
      replayed,
      replayed,
    ];
    const all = await Promise.all(makers.map((make) => valuesOf(make())));
    for (const [index, a] of all.entries()) {
      for (const b of all.slice(0, index))
        expect(Math.abs(mean(a.map((x, at) => x * b[at])))).toBeLessThan(4 / 64);
    }
  });

  it('refuses bad input', () => {
    const random = createRandom(fixture.device, 0);
    expect(() => createRandom(fixture.device, 0.5)).toThrow('the seed must be a whole number');
    expect(() => createRandom(fixture.device, 2n ** 64n)).toThrow('must fit in 64 bits');
    expect(() => random.integers(3, 3, [1])).toThrow('high must be above it');
    expect(() => random.integers(0, 257, [1], { dtype: 'u8' })).toThrow('0 to 256 do not all fit in u8');
    expect(() => random.normal([1], { dtype: 'i32' })).toThrow("normal: dtype must be 'f16'");
  });
});
