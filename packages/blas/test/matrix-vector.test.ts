/** Bands and triangles whose edges fall anywhere in a group's columns, its splits and its runs of four. */
import { overrideParameters } from '@warpline/blas';
import { createCblas } from '@warpline/blas/cblas';
import { describeDevice } from '@warpline/conformance';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';

const SETS = [
  { itemsDown: 1, itemsAcross: 1, unroll: 2, groups: 8192 },
  { itemsDown: 2, itemsAcross: 4, unroll: 4, groups: 8192 },
];

const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const PROBLEM = fc.record({
  layout: fc.constantFrom('row-major', 'column-major'),
  aligned: fc.boolean(),
  sizes: fc.tuple(between(1, 200), between(1, 200)),
  reaches: fc.tuple(between(0, 140), between(0, 140)),
  uplo: fc.constantFrom('upper', 'lower'),
});

const entry = (i, j) => ((7 * i + 3 * j + i * j) % 5) - 2;
const counting = (length) => Float32Array.from({ length }, (_, index) => (index % 7) - 3);
const product = (rows, cols, at) =>
  Array.from({ length: rows }, (_, i) => counting(cols).reduce((sum, x, j) => sum + at(i, j) * x, 0));

/** NaN wherever `place` puts no entry. */
function stored(length, rows, cols, place) {
  const values = new Float32Array(length).fill(NaN);
  for (let i = 0; i < rows; i++)
    for (let j = 0; j < cols; j++) if (place(i, j) !== false) values[place(i, j)] = entry(i, j);
  return values;
}

async function check(device, { layout, aligned, sizes, reaches, uplo }) {
  const round = (size) => (aligned ? 4 * Math.ceil(size / 4) : size);
  const [m, n, kl, ku] = [...sizes, ...reaches].map(round);
  const [cblas, rowMajor] = [createCblas(device), layout === 'row-major'];
  const read = async (buffer) => [...(await buffer.read())].map((value) => value + 0);

  const ld = kl + ku + 1;
  const inBand = (i, j) => j - i <= ku && i - j <= kl;
  const inBandAt = (i, j) => inBand(i, j) && (rowMajor ? i * ld + kl + j - i : j * ld + ku + i - j);
  const band = device.upload(stored((rowMajor ? m : n) * ld, m, n, inBandAt));
  const [x, y, z] = [device.upload(counting(n)), device.alloc('f32', m), device.alloc('f32', n)];
  cblas.sgbmv(layout, 'no-transpose', m, n, kl, ku, 1, band, ld, x, 1, 0, y, 1);
  expect(await read(y)).toEqual(product(m, n, (i, j) => (inBand(i, j) ? entry(i, j) : 0)));

  const inTriangle = (i, j) => i === j || i < j === (uplo === 'upper');
  const square = device.upload(
    stored(n * n, n, n, (i, j) => inTriangle(i, j) && (rowMajor ? i * n + j : j * n + i)),
  );
  cblas.ssymv(layout, uplo, n, 1, square, n, x, 1, 0, z, 1);
  expect(await read(z)).toEqual(product(n, n, (i, j) => (inTriangle(i, j) ? entry(i, j) : entry(j, i))));
  cblas.strmv(layout, uplo, 'no-transpose', 'unit', n, square, n, x, 1);
  expect(await read(x)).toEqual(product(n, n, (i, j) => (i === j ? 1 : inTriangle(i, j) ? entry(i, j) : 0)));
}

// The other drivers take most of a minute to compile these.
const FULL = process.env.WARPLINE_SWEEP === 'full';

for (const driver of FULL ? DRIVERS : DRIVERS.slice(0, 1)) {
  await describeDevice(driver, (fixture) => {
    it.for(SETS)('gbmv, symv and trmv are exact with groups of $itemsDown by $itemsAcross', async (set) => {
      const { device } = fixture;
      for (const kernel of ['gemv-rows', 'gemv-columns'])
        overrideParameters(device, { kernel, dtype: 'f32' }, set);
      await fc.assert(
        fc.asyncProperty(PROBLEM, (problem) => check(device, problem)),
        { seed: 1, numRuns: 40, endOnFailure: true },
      );
    });
  });
}
