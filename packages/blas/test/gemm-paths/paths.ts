/** Every way that a product may be dispatched, on small integers, whose sums are exact. */
import { createBlas, matrix, vector } from '@warpline/blas';
import { describeDevice } from '@warpline/conformance';
import { expect, it } from 'vitest';
import { read, readTyped, upload } from '../dtypes.js';
import { firstDifference, integers, productOf } from '../exact-product.js';

const GUARD = 77;
const ROWS = 'row-major';
const COLS = 'column-major';

/** Each has the sizes, the layouts of a, b and c, and more arguments. Heavy ones wait for a real GPU. */
const CASES = {
  'whole tiles': [
    [128, 256, 192],
    [ROWS, ROWS, ROWS],
  ],
  'aligned edges, both transposed': [[136, 72, 88], [COLS, COLS, ROWS], { alpha: -2, beta: 3 }],
  'a deep, small output': [[24, 40, 4168], [ROWS, COLS, ROWS], { beta: 1 }],
  'a deep, ragged output with a bias': [
    [21, 38, 2056],
    [ROWS, COLS, COLS],
    { bias: true, activation: 'relu' },
  ],
  'few rows': [
    [3, 520, 1024],
    [ROWS, ROWS, ROWS],
  ],
  'few rows against a wide, ragged B': [[19, 8195, 70], [ROWS, ROWS, ROWS], { beta: 1 }],
  'few rows against a transposed B': [[5, 522, 1028], [ROWS, COLS, ROWS], { bias: true }],
  'many rows against a transposed B': [[531, 70, 324], [ROWS, COLS, ROWS], { alpha: 2 }],
  'a batch': [[40, 24, 32], [ROWS, ROWS, ROWS], { count: 37, bias: true }],
  'scalars on the device': [[72, 64, 80], [COLS, ROWS, COLS], { alpha: 2, beta: -1, onDevice: true }],
  'odd sizes that are repacked': [
    [1025, 1027, 65],
    [ROWS, ROWS, ROWS],
  ],
  'more tiles than a GPU has units': [[1160, 4104, 72], [ROWS, ROWS, ROWS], { heavy: true }],
  'many tiles of a transposed product': [
    [2056, 2048, 72],
    [COLS, COLS, ROWS],
    { heavy: true, beta: 1, bias: true },
  ],
  'a transposed B that is repacked': [[2048, 2044, 132], [ROWS, COLS, ROWS], { heavy: true, beta: 1 }],
  'a square': [[1024, 1024, 128], [ROWS, COLS, ROWS], { heavy: true, activation: 'relu' }],
  'odd, transposed sizes': [[1031, 1153, 131], [COLS, COLS, COLS], { heavy: true, beta: 2 }],
};

export const TYPES = {
  f32: { input: 'f32', result: 'f32' },
  tf32: { input: 'f32', result: 'f32', tf32: true },
  f16: { input: 'f16', result: 'f16' },
  'f16 to f32': { input: 'f16', result: 'f32' },
  f64: { input: 'f64', result: 'f64' },
};

/** A case has the same sums in every type and on every device. */
const products = new Map();

async function check(device, { input, result, tf32 }, name) {
  const [[m, n, k], layouts, options = {}] = CASES[name];
  const { alpha = 1, beta = 0, count = 1, activation, onDevice } = options;
  const signs = (length, seed) => integers(length, seed).map((value) => Math.sign(value % 4));
  const [as, bs, biases] = [signs(count * m * k, 1), signs(k * n, 5000), integers(n, 9)];
  const ld = (layouts[2] === ROWS ? n : m) + 8;
  const size = ld * (layouts[2] === ROWS ? m : n);
  const cs = new Float32Array(count * size).fill(GUARD);
  const batch = (stride) => (count > 1 ? { count, stride } : undefined);
  const a = matrix(upload(device, input, as), { rows: m, cols: k, layout: layouts[0], batch: batch(m * k) });
  const b = matrix(upload(device, input, bs), { rows: k, cols: n, layout: layouts[1] });
  const [rowStride, colStride] = layouts[2] === ROWS ? [ld, 1] : [1, ld];

  const expected = cs.slice();
  for (let member = 0; member < count; member++) {
    const key = [name, member].join();
    if (!products.has(key)) products.set(key, productOf(a, as.subarray(member * m * k), b, bs));
    products.get(key).forEach((sum, index) => {
      const at = member * size + Math.floor(index / n) * rowStride + (index % n) * colStride;
      cs[at] = beta ? index % 5 : NaN;
      const value = alpha * sum + beta * (index % 5) + (options.bias ? biases[n - 1 - (index % n)] : 0);
      expected[at] = activation ? Math.max(value, 0) : value;
    });
  }
  const c = matrix(upload(device, result, cs), {
    rows: m,
    cols: n,
    layout: layouts[2],
    ld,
    batch: batch(size),
  });
  const scalar = (value) => (onDevice ? upload(device, input, [value]) : value);
  const bias = options.bias && vector(upload(device, result, biases), { length: n, stride: -1 });
  createBlas(device).gemm({ a, b, c, alpha: scalar(alpha), beta: scalar(beta), bias, activation, tf32 });
  expect(firstDifference(await readTyped(c.buffer), expected)).toBeUndefined();
}

const ACTIVATED = {
  relu: [0, 0, 0.5, 3],
  gelu: [-0.04550026, 0, 0.34573123, 2.99595031],
  silu: [-0.23840584, 0, 0.31122967, 2.85772238],
  sigmoid: [0.11920292, 0.5, 0.62245933, 0.95257413],
  tanh: [-0.96402758, 0, 0.46211716, 0.99505475],
};

/** `light` names the types that a device which is no real GPU is tested in. */
export function describePaths(driver, light) {
  return describeDevice(driver, (fixture) => {
    const pairs = Object.keys(TYPES).flatMap((type) => Object.keys(CASES).map((name) => [type, name]));
    it.for(pairs)('%s: %s', async ([type, name], { skip }) => {
      const { device } = fixture;
      const isReal = device.info.kind === 'gpu' && driver.name !== 'cpu';
      const { features, kind } = device.info;
      if (
        type === 'f64' &&
        !features.includes('f64') &&
        !(kind === 'gpu' && features.includes('emulated-f64'))
      )
        skip('the device lacks f64, or emulates it too slowly');
      if (!isReal && (CASES[name][2]?.heavy || !light.includes(type)))
        skip('only a real GPU runs every case');
      await check(device, TYPES[type], name);
    });

    it.for(Object.entries(ACTIVATED))('applies %s', async ([activation, values]) => {
      const { device } = fixture;
      const view = (dtype, numbers, rows) => matrix(upload(device, dtype, numbers), { rows, cols: 8 });
      const a = view('f16', [1, 0, 0, 0, 0, 0, 0, 0], 1);
      const b = view('f16', [-2, 0, 0.5, 3, ...Array(60).fill(0)], 8);
      const c = view('f32', Array(8).fill(NaN), 1);
      createBlas(device).gemm({ a, b, c, activation });
      expect((await read(c.buffer)).slice(0, 4)).toEqual(values.map((value) => expect.closeTo(value, 5)));
    });

    it.for(['relu', 'gelu', 'silu'])('keeps the largest sums finite through %s', async (activation) => {
      const { device } = fixture;
      const view = (numbers) => matrix(upload(device, 'f32', numbers), { rows: 1, cols: numbers.length });
      const c = view([NaN, NaN]);
      createBlas(device).gemm({ a: view([1]), b: view([3e38, 2e38]), c, activation });
      const [first, second] = await read(c.buffer);
      expect([first / 3e38, second / 2e38]).toEqual([expect.closeTo(1, 5), expect.closeTo(1, 5)]);
    });

    it('convolves one image with filters so deep that their sums are split', async () => {
      const { device } = fixture;
      const [channels, filterCount, places] = [2048, 8, 16];
      const [pixels, weights] = [integers(channels * places, 1), integers(filterCount * channels, 2)];
      const [image, filters] = [pixels, weights].map((values) => upload(device, 'f32', values));
      const result = device.alloc('f32', filterCount * places);
      createBlas(device).convgemm({
        image,
        channels,
        height: 4,
        width: 4,
        kernelSize: 1,
        filters,
        filterCount,
        result,
      });
      const [a, b] = [
        matrix(filters, { rows: filterCount, cols: channels }),
        matrix(image, { rows: channels, cols: places }),
      ];
      expect(firstDifference(await read(result), productOf(a, weights, b, pixels))).toBeUndefined();
    });

    it('applies the bias when there is nothing to multiply', async () => {
      const { device } = fixture;
      const c = matrix(upload(device, 'f32', [1, 2, 3, 4]), { rows: 2, cols: 2 });
      const a = c.block({ row: 0, col: 0, rows: 2, cols: 0 });
      createBlas(device).gemm({ a, b: a.T, c, beta: 1, bias: upload(device, 'f32', [10, 20]) });
      expect(await read(c.buffer)).toEqual([11, 22, 13, 24]);
    });
  });
}
