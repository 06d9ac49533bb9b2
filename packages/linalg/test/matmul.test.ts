import { array, scope } from '@warpline/array';
import { matmul } from '@warpline/linalg';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DRIVERS, draws, onEach } from '../../array/test/drivers.js';
import {
  countOf,
  layouts,
  lengths,
  placesOf,
  randomFrom,
  upload,
  valuesOf,
  widthOf,
} from '../../array/test/host.js';

const MIXES = [
  ...['f32', 'f64', 'c64', 'c128', 'f16', 'bf16'].map((dtype) => [dtype, dtype, dtype]),
  ['f16', 'f32', 'f32'],
  ['f32', 'bf16', 'f32'],
  ['bf16', 'bf16', 'f32'],
  ['i8', 'i8', 'i32'],
];

/** Where each member of `batch` is among those of `own`, which broadcasts to it. */
function membersIn(own, batch) {
  const strides = batch.map((_, axis) => {
    const at = axis - batch.length + own.length;
    return at < 0 || own[at] === 1 ? 0 : countOf(own.slice(at + 1));
  });
  return placesOf({ shape: batch, strides, offset: 0 });
}

function productOnHost({ batch, batches, m, n, k }, [a, b], width) {
  const [ofA, ofB] = batches.map((own) => membersIn(own, batch));
  const c = Array(countOf(batch) * m * n * width).fill(0);
  for (let at = 0; at < c.length / width; at++) {
    const [member, i, j] = [Math.floor(at / (m * n)), Math.floor(at / n) % m, at % n];
    for (let p = 0; p < k; p++) {
      const [x, y] = [((ofA[member] * m + i) * k + p) * width, ((ofB[member] * k + p) * n + j) * width];
      c[at * width] += a[x] * b[y] - (width === 2 ? a[x + 1] * b[y + 1] : 0);
      if (width === 2) c[at * 2 + 1] += a[x] * b[y + 1] + a[x + 1] * b[y];
    }
  }
  return c;
}

const problems = (mixes) =>
  fc.record({
    mix: fc.constantFrom(...mixes),
    sides: fc.tuple(lengths(0, 20), lengths(0, 20), lengths(0, 40)),
    axes: fc.array(fc.tuple(lengths(1, 6), fc.constantFrom('a', 'b', 'ab')), { maxLength: 3 }),
    vectors: fc.constantFrom('', '', '', 'a', 'b', 'ab'),
    lie: fc.tuple(layouts, layouts, fc.option(layouts)),
    seed: fc.nat(),
  });

async function checkProduct(device, { mix, sides, axes, vectors, lie, seed }) {
  const random = randomFrom(seed);
  const [m, n, k] = [vectors.includes('a') ? 1 : sides[0], vectors.includes('b') ? 1 : sides[1], sides[2]];
  const batches = ['a', 'b'].map((name) =>
    vectors.includes(name) ? [] : axes.map(([length, of]) => (of.includes(name) ? length : 1)),
  );
  if (batches[1][0] === 1) batches[1].shift();
  const rank = Math.max(...batches.map(({ length }) => length));
  const batch = Array.from({ length: rank }, (_, axis) =>
    Math.max(...batches.map((own) => own[axis - rank + own.length] ?? 1)),
  );
  const [rows, cols] = [vectors.includes('a') ? [] : [m], vectors.includes('b') ? [] : [n]];
  const shapes = [
    [...batches[0], ...rows, k],
    [...batches[1], k, ...cols],
    [...batch, ...rows, ...cols],
  ];
  const width = widthOf(mix[0]);
  // Small whole numbers, whose sums are exact in every dtype.
  const values = shapes.map((shape) =>
    Array.from({ length: countOf(shape) * width }, () => Math.floor(5 * random()) - 2),
  );
  const [a, b, out] = shapes.map((shape, at) => upload(device, mix[at], shape, values[at], lie[at] ?? 0));
  const takesOut = lie[2] !== null || mix.join() === 'bf16,bf16,f32';
  const c = matmul(a, b, takesOut ? { out } : {});
  expect([c.dtype, c.shape, c === out]).toEqual([mix[2], shapes[2], takesOut]);
  const found = (await valuesOf(c)).map((value) => value + 0);
  expect(found).toEqual(productOnHost({ batch, batches, m, n, k }, values, width));
}

await onEach(DRIVERS, (fixture) => {
  it('multiplies drawn vectors, matrices and broadcast batches as NumPy does', async () => {
    const { device } = fixture;
    const isQuick = device.info.driver === 'cpu';
    const property = fc.asyncProperty(problems(isQuick ? MIXES : MIXES.slice(0, 1)), (problem) =>
      checkProduct(device, problem),
    );
    await fc.assert(property, draws(isQuick ? 150 : device.info.kind === 'gpu' ? 30 : 3));
  });
});

await onEach(DRIVERS.slice(0, 1), (fixture) => {
  const ones = (...shape) => array(fixture.device, new Float32Array(countOf(shape)).fill(1), shape);

  it('reads operands that are broadcast, and writes over one', async () => {
    const x = array(fixture.device, Float32Array.of(1, 2, 3, 4), [2, 2]);
    const repeated = x.slice(0).broadcastTo([3, 2, 2]);
    expect(await valuesOf(matmul(repeated, x))).toEqual(Array(6).fill([7, 10]).flat());
    expect(await valuesOf(matmul(x, x, { out: x }))).toEqual([7, 10, 15, 22]);
  });

  it('can be captured, and frees its copies', async () => {
    const { device } = fixture;
    const [a, b] = [ones(4, 1, 3, 6).slice(null, null, null, [null, null, -2]), ones(5, 3, 2)];
    await device.sync();
    const before = device.memoryUsage().inUse;
    const graph = device.stream.capture(() => matmul(a, b));
    device.stream.replay(graph);
    expect(new Set(await graph.result.read())).toEqual(new Set([3]));
    graph.result.dispose();
    graph.dispose();
    scope(() => void matmul(a, b));
    await device.sync();
    expect(device.memoryUsage().inUse).toBe(before);
  });

  it('names what is wrong with its operands', () => {
    const integers = array(fixture.device, new Int32Array(4), [2, 2]);
    expect(() => matmul(ones(2, 3), ones(2, 3))).toThrow(/3 columns of a do not match the 2 rows of b/);
    expect(() => matmul(ones(), ones(1))).toThrow(/each needs an axis/);
    expect(() => matmul(ones(2, 1, 1), ones(3, 1, 1))).toThrow(/do not broadcast/);
    expect(() => matmul(integers, integers)).toThrow(/a is i32 and b is i32/);
    expect(() => matmul(ones(2, 2), ones(2, 2), { out: ones(2) })).toThrow(/out is f32 \[2\]/);
    expect(() => matmul(ones(2, 2), ones(2, 2), { out: { shape: [2, 2] } })).toThrow(/must be an array/);
    expect(() => matmul(ones(2), ones(2), { splitF32: 1 })).toThrow(/true or false/);
  });
});
