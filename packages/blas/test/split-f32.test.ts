/** `splitF32` against sums in double precision. Here it is taken to pay at any size, so that small products reach it. */
import { describeDevice } from '@warpline/conformance';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';
import fc from 'fast-check';
import { beforeEach, expect, it, vi } from 'vitest';
import { createBlas, matrix } from '../src/index.js';
import { cpuWithMatrixUnits } from './drivers.js';

vi.mock('../src/templates/gemm/split-f32/pays.js', () => ({ splitPays: () => true }));

const U = 2 ** -24;

function generator(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state / 2 ** 31;
  };
}

/** Each gives an element from a source of numbers in [-1, 1), its depth, and which operand it is of. */
const DATA = {
  even: (next) => next(),
  positive: (next) => Math.abs(next()),
  sparse: (next) => (next() > 0.9 ? next() * 2 ** (20 * next()) : 0),
  spread: (next) => next() * 2 ** (14 * next()),
  'balanced by depth': (next, depth, side) => next() * 2 ** (side * (((depth * 37) % 81) - 40)),
  tiny: (next) => next() * 2 ** -55,
  'huge by tiny': (next, _, side) => next() * 2 ** (100 * side),
  'with a few that are not finite': (next) => (next() > 0.9995 ? [NaN, Infinity][+(next() > 0)] : next()),
};

/** A matrix of `[re, im]` pairs, stored with a gap after each line, and perhaps conjugated. */
function stored(device, dtype, [rows, cols], { transposed, conjugated, gap }, element) {
  const parts = dtype === 'c64' ? 2 : 1;
  const ld = (transposed ? rows : cols) + gap;
  const place = (i, j) => parts * (transposed ? j * ld + i : i * ld + j);
  const data = new Float32Array(parts * ld * (transposed ? cols : rows)).fill(NaN);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < cols; j++)
      for (let part = 0; part < parts; part++) data[place(i, j) + part] = element(i, j);
  }
  const buffer = device.upload(data, dtype);
  const plain = matrix(buffer, { rows, cols, ld, layout: transposed ? 'column-major' : 'row-major' });
  const sign = conjugated && parts === 2 ? -1 : 1;
  const at = (values) => (i, j) => [values[place(i, j)], parts === 2 ? sign * values[place(i, j) + 1] : 0];
  return {
    view: sign < 0 ? plain.H.T : plain,
    at: at(data),
    read: async () => at(await buffer.read()),
    buffer,
  };
}

/** An element of A·B, and the sum of its terms' sizes. */
function dot(a, b, k, i, j) {
  let [re, im, size] = [0, 0, 0];
  for (let p = 0; p < k; p++) {
    const [[x, y], [z, w]] = [a(i, p), b(p, j)];
    re += x * z - y * w;
    im += x * w + y * z;
    size += Math.hypot(x, y) * Math.hypot(z, w);
  }
  return { re, im, size };
}

const layout = fc.record({
  transposed: fc.boolean(),
  conjugated: fc.boolean(),
  gap: fc.constantFrom(0, 0, 3),
});
const PLAIN = { transposed: false, conjugated: false, gap: 0 };

for (const driver of [cpuWithMatrixUnits(), cuda(), opencl(), webgpu()]) {
  await describeDevice(driver, (fixture) => {
    const isReal = () => fixture.device.info.kind === 'gpu';
    beforeEach(({ skip }) => {
      const { kind, matrixShapes } = fixture.device.info;
      skip(
        kind === 'cpu' || !matrixShapes?.some(({ input }) => input === 'f16'),
        'the device has no f16 matrix units',
      );
    });

    it.for(['f32', 'c64'].flatMap((dtype) => Object.keys(DATA).map((kind) => [dtype, kind])))(
      '%s: every element of a product of data that is %s is within its bound',
      async ([dtype, kind]) => {
        const { device } = fixture;
        const side = (most) =>
          fc
            .tuple(fc.integer({ min: 1, max: most }), fc.boolean())
            .map(([length, whole]) => (whole ? 4 * Math.ceil(length / 4) : length));
        const sizes = isReal()
          ? fc.tuple(side(300), side(300), side(3000))
          : fc.tuple(side(24), side(24), side(300));
        const draws = [sizes, layout, layout, layout, fc.constantFrom(0, 0.5), fc.nat()];
        const property = fc.asyncProperty(...draws, async ([m, n, k], ofA, ofB, ofC, beta, seed) => {
          const next = generator(seed);
          const a = stored(device, dtype, [m, k], ofA, (_, depth) => DATA[kind](next, depth, 1));
          const b = stored(device, dtype, [k, n], ofB, (depth) => DATA[kind](next, depth, -1));
          const results = [];
          for (const splitF32 of [true, false]) {
            const c = stored(device, dtype, [m, n], { ...ofC, conjugated: false }, (i) =>
              beta ? i * 2 ** -120 : NaN,
            );
            createBlas(device).gemm({ a: a.view, b: b.view, c: c.view, alpha: 2, beta, splitF32 });
            results.push(await c.read());
          }
          const [split, plain] = results;
          for (let index = 0; index < m * n; index += 1 + (m * n * k > 1e6 ? index % 37 : 0)) {
            const [i, j] = [Math.floor(index / n), index % n];
            const { re, im, size } = dot(a.at, b.at, k, i, j);
            if (!Number.isFinite(size)) expect(split(i, j)).toEqual(plain(i, j));
            else {
              const old = beta * i * 2 ** -120;
              const error = Math.hypot(
                split(i, j)[0] - 2 * re - old,
                split(i, j)[1] - 2 * im - (dtype === 'c64' ? old : 0),
              );
              expect(error, `(${i}, ${j})`).toBeLessThanOrEqual(
                8 * U * (k + 4) * (2 * size + old) + k * 2 ** -126,
              );
            }
          }
        });
        const seed = kind.length + dtype.length;
        await fc.assert(property, { seed, numRuns: isReal() ? 3 : 1, unbiased: true, endOnFailure: true });
      },
    );

    it('ordinary data is split, and the plain kernel takes over only for what the halves would lose', async () => {
      const { device } = fixture;
      const next = generator(1);
      const values = Float32Array.from({ length: 16 * 64 }, () => 1 + next() / 2);
      const identity = stored(device, 'f32', [16, 16], PLAIN, (i, j) => +(i === j)).view;
      const changed = async () => {
        const [b, c] = [device.upload(values), device.alloc('f32', values.length)];
        const [from, to] = [b, c].map((buffer) => matrix(buffer, { rows: 16, cols: 64 }));
        createBlas(device, { splitF32: true }).gemm({ a: identity, b: from, c: to });
        const errors = (await c.read()).map((value, index) => Math.abs(value / values[index] - 1));
        expect(Math.max(...errors)).toBeLessThanOrEqual(4 * U);
        return errors.some((error) => error > 0);
      };
      expect(await changed()).toBe(true);
      values[77] *= 2 ** -35;
      expect(await changed()).toBe(false);
    });

    it.for([
      ['syrk', 'f32', ({ a, c }) => ({ a, c, uplo: 'lower', beta: 2 })],
      ['her2k', 'c64', ({ a, b, c }) => ({ a, b, c, uplo: 'upper', beta: 1, alpha: { re: 1, im: 2 } })],
      ['symm', 'f32', ({ a, b, c }) => ({ a, b, c, uplo: 'upper', side: 'right' })],
      ['trmm', 'f32', ({ a, c }) => ({ a, b: c, uplo: 'lower', diag: 'unit' })],
      ['trsm', 'f32', ({ a, c }) => ({ a, b: c, uplo: 'upper', diag: 'unit' })],
    ])('the option of createBlas reaches %s in %s', async ([routine, dtype, argumentsOf]) => {
      const { device } = fixture;
      const n = routine === 'trsm' ? 140 : 41;
      const results = [];
      for (const splitF32 of [true, false]) {
        const next = generator(2);
        const [a, b, c] = [0.1, 1, 1].map((scale) =>
          stored(device, dtype, [n, n], PLAIN, () => scale * next()),
        );
        createBlas(device, { splitF32 })[routine](argumentsOf({ a: a.view, b: b.view, c: c.view }));
        results.push(await c.buffer.read());
      }
      const most = Math.max(...results[0].map((value, index) => Math.abs(value - results[1][index])));
      expect(most).toSatisfy((difference) => difference > 0 && difference < 1e-5);
    });

    it('splits each member of a batch, and then adds the bias and activates, in a graph too', async () => {
      const { device } = fixture;
      const next = generator(3);
      const upload = (length) => device.upload(Float32Array.from({ length }, next));
      const batch = (rows, cols) =>
        matrix(upload(3 * rows * cols), { rows, cols, batch: { count: 3, stride: rows * cols } });
      const args = {
        a: batch(9, 70),
        b: batch(70, 11),
        bias: upload(11),
        activation: 'tanh',
        alpha: upload(1),
      };
      const [split, plain] = [batch(9, 11), batch(9, 11)];
      const blas = createBlas(device, { splitF32: true });
      const graph = device.stream.capture(() => blas.gemm({ ...args, c: split }));
      device.stream.replay(graph).replay(graph);
      blas.gemm({ ...args, c: plain, splitF32: false });
      const [ours, theirs] = [await split.buffer.read(), await plain.buffer.read()];
      const most = Math.max(...ours.map((value, index) => Math.abs(value - theirs[index])));
      expect(most).toSatisfy((difference) => difference > 0 && difference < 1e-5);
    });
  });
}
