/** Arrays as the arguments of kernels and of BLAS. */
import { array, copy } from '@warpline/array';
import { createBlas } from '@warpline/blas';
import { openDevice } from '@warpline/core';
import { defineKernel, f32, inout } from '@warpline/core/kernel';
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { draws } from './drivers.js';
import { countOf, layouts, upload, valuesOf } from './host.js';

const device = await openDevice([cpu()]);
afterAll(() => device.close());
const blas = createBlas(device);
const counting = (shape, from = 0) =>
  Array.from({ length: countOf(shape) }, (_, index) => (from + index) % 11);
const grid = (...shape) => array(device, Float32Array.from(counting(shape)), shape);

it('a kernel takes a contiguous array as a buffer of its elements alone', async () => {
  const measure = defineKernel({ x: inout(f32) }, ({ x }, t) => {
    x[t.globalId.x] = x.length;
  });
  const x = grid(3, 2);
  device.stream.launch(measure, { global: 4 }, { x: x.slice(1) });
  expect(await valuesOf(x)).toEqual([0, 1, 2, 2, 4, 5]);
  expect(() => device.stream.launch(measure, { global: 1 }, { x: x.T })).toThrow(
    'argument 1 (x) has the shape [2, 3] and the strides [1, 2], so it is not contiguous',
  );
});

/** Whether one of its last two axes is contiguous, and no axis runs backwards. */
function isMatrix({ shape, strides }) {
  const moves = (axis) => shape.at(axis) > 1;
  if (shape.includes(0)) return true;
  return (
    strides.every((stride, axis) => !moves(axis) || stride > 0) &&
    [-1, -2].some((axis) => !moves(axis) || strides.at(axis) === 1)
  );
}

it('gemm takes every array that is a batch of matrices, and refuses the rest', async () => {
  const side = fc.nat(5);
  const property = fc.asyncProperty(
    side,
    side,
    side,
    side,
    layouts,
    layouts,
    layouts,
    async (count, m, n, k, ...how) => {
      const sizes = [
        [count, m, k],
        [count, k, n],
        [count, m, n],
      ];
      const values = sizes.map(counting);
      const given = sizes.map((shape, index) => upload(device, 'f32', shape, values[index], how[index]));
      const [a, b, c] = given.map((x) => (isMatrix(x) ? x : copy(x)));
      for (const x of given.filter((x) => !isMatrix(x)))
        expect(() => blas.gemm({ a: x, b, c })).toThrow('Pass a copy()');
      blas.gemm({ a, b, c });
      const expected = values[2].map((_, at) => {
        const [member, row, col] = [Math.floor(at / n / m), Math.floor(at / n), at % n];
        return counting([k]).reduce(
          (sum, p) => sum + values[0][row * k + p] * values[1][(member * k + p) * n + col],
          0,
        );
      });
      expect(await valuesOf(c)).toEqual(expected);
    },
  );
  await fc.assert(property, draws(80));
});

it('vectors, batches of them, scalars and results may be arrays', async () => {
  const [x, y, total] = [grid(2, 3), grid(2, 2), grid()];
  blas.gemv({ a: x, x, y, bias: x.slice(null, 1) });
  expect(await valuesOf(y)).toEqual([6, 18, 15, 54]);
  blas.dot({ x: x.slice(0, [null, null, -1]), y: x.slice(1), out: total });
  blas.scal({ x: y, alpha: total });
  expect(await valuesOf(y)).toEqual([60, 180, 150, 540]);
  expect(() => blas.scal({ x: x.T, alpha: 2 })).toThrow('scal: x is an array with the shape [3, 2]');
});
