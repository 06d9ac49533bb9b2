/** Faults that other BLAS libraries have had, each with its right answer. */
import { bandMatrix, createBlas, matrix, packedMatrix, vector } from '@warpline/blas';
import { createCblas } from '@warpline/blas/cblas';
import { describeDevice } from '@warpline/conformance';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';
import { read, upload } from './dtypes.js';

for (const driver of DRIVERS) {
  await describeDevice(driver, (fixture) => {
    const blas = () => createBlas(fixture.device);
    const cblas = () => createCblas(fixture.device);
    const of = (dtype, ...values) => upload(fixture.device, dtype, values);
    const f32 = (...values) => of('f32', ...values);
    const filled = (length, value) => {
      const buffer = fixture.device.alloc('f32', length);
      fixture.device.stream.fill(buffer, value);
      return buffer;
    };

    it('scal by 0 multiplies', async () => {
      const x = f32(NaN, Infinity, 1);
      blas().scal({ alpha: 0, x });
      expect(await read(x)).toEqual([NaN, NaN, 0]);
    });

    it.for([
      ['f32', [3e20, 4e20], 5e20],
      ['f32', [3e-30, 4e-30], 5e-30],
      ['f32', [3e-19, 4e-20, 1e-25], Math.hypot(3e-19, 4e-20)],
      ['f32', [3e14, 4e13, 1], Math.hypot(3e14, 4e13)],
      ['f16', [600, 800], 1000],
      ['c64', [3e30, -4e30], 5e30],
      ['f64', [3e200, 4e200], 5e200],
      ['f64', [3e-200, 4e-200], 5e-200],
    ])('nrm2 of %s %j stays in range', async ([dtype, values, norm], { skip }) => {
      if (dtype === 'f64' && !fixture.device.info.features.some((name) => name.endsWith('f64')))
        skip('the device lacks f64');
      expect((await blas().nrm2({ x: of(dtype, ...values) })) / norm).toBeCloseTo(1, 5);
    });

    it('a negative n counts as 0 in level 1', async () => {
      const y = f32(1, 2);
      cblas().saxpy(-1, 1, y, 1, y, 1);
      expect([await cblas().sdot(-3, y, 1, y, 1), ...(await read(y))]).toEqual([0, 1, 2]);
    });

    it('a complex beta of 1 leaves an infinity in its own part', async () => {
      const one = matrix(of('c64', 1, 0), { rows: 1, cols: 1 });
      const [y, c] = [of('c64', Infinity, 1), of('c64', Infinity, 1)];
      blas().gemv({ a: one, x: one.buffer, y, beta: 1 });
      blas().gemm({ a: one, b: one, c: matrix(c, { rows: 1, cols: 1 }), beta: 1 });
      expect([...(await read(y)), ...(await read(c))]).toEqual([Infinity, 1, Infinity, 1]);
    });

    it('trsm applies an alpha in a buffer before the solve can overflow', async () => {
      const [a, b] = [2 ** -7, 1024].map((value) => matrix(of('f16', value), { rows: 1, cols: 1 }));
      blas().trsm({ a, b, uplo: 'lower', alpha: of('f16', 2 ** -10) });
      expect(await read(b.buffer)).toEqual([128]);
    });

    it('entries that are not stored do not turn an infinity into NaN', async () => {
      const [y, x] = [f32(0, 0, 0), f32(Infinity, 1, 1)];
      cblas().ssymv('row-major', 'lower', 3, 1, f32(1, NaN, NaN, 1, 1, NaN, -1, 1, 1), 3, x, 1, 0, y, 1);
      expect(await read(y)).toEqual([Infinity, Infinity, -Infinity]);
      cblas().stbsv(
        'row-major',
        'lower',
        'no-transpose',
        'unit',
        3,
        1,
        f32(NaN, NaN, 1, NaN, 1, NaN),
        2,
        x,
        1,
      );
      expect(await read(x)).toEqual([Infinity, -Infinity, Infinity]);
    });

    it('a negative increment takes elements last to first', async () => {
      const y = f32(0, 0, 0);
      cblas().saxpy(3, 1, f32(1, 2, 3), -1, y, 1);
      expect(await read(y)).toEqual([3, 2, 1]);
    });

    it('iamax takes the first of equals, |re| + |im|, and the first NaN', async () => {
      expect(await blas().iamax({ x: filled(100_000, 7) })).toBe(0);
      expect(await blas().iamax({ x: of('c64', 5, 0, 3, 3) })).toBe(1);
      expect(await blas().iamax({ x: vector(f32(1, 9, -2, 9, 2), { length: 3, stride: 2 }) })).toBe(1);
      expect(await blas().iamax({ x: f32(0, NaN, 2, NaN) })).toBe(1);
      expect(await blas().imax({ x: f32(-0, 0, -1) })).toBe(0);
    });

    it('treats zero sizes and odd increments as Netlib does', async () => {
      const [x, y] = [f32(1, 2, 3), f32(4, 5, 6)];
      cblas().saxpy(0, 1, x, 1, y, 1);
      cblas().sgemv('row-major', 'no-transpose', 3, 0, 1, x, 1, x, 1, 2, y, 1);
      cblas().sscal(3, 2, y, -1);
      expect(await read(y)).toEqual([4, 5, 6]);
      expect(
        await Promise.all([cblas().sasum(3, x, -1), cblas().isamax(3, x, -1), cblas().sdot(0, x, 1, y, 1)]),
      ).toEqual([0, 0, 0]);
      expect(() => blas().axpy({ x, y: vector(y, { length: 3, stride: 0 }) })).toThrow(/y has a stride of 0/);
      cblas().saxpy(3, 1, x, 0, y, 1);
      expect(await read(y)).toEqual([5, 6, 7]);
    });

    it('a long sum does not stall', async () => {
      const x = filled(2 ** 25, 1);
      expect(await blas().asum({ x })).toBe(2 ** 25);
      x.dispose();
    });

    it('gives the same at offsets that break vector loads', async () => {
      const values = Array.from({ length: 24 }, (_, index) => index % 5);
      for (const offset of [0, 1, 2, 3]) {
        const buffer = f32(...Array(offset).fill(NaN), ...values).subarray(offset);
        const y = f32(0, 0, 0, 0);
        blas().gemv({ a: matrix(buffer, { rows: 4, cols: 4 }), x: buffer.subarray(16, 20), y });
        expect([await blas().sum({ x: buffer }), ...(await read(y))]).toEqual([46, 20, 15, 15, 20]);
      }
    });

    it('takes views of one buffer', async () => {
      const both = f32(1, 2, 3, 4);
      blas().axpy({ alpha: 10, x: both.subarray(0, 2), y: both.subarray(2) });
      expect(await read(both)).toEqual([1, 2, 13, 24]);
      const a = matrix(both, { rows: 2, cols: 2 });
      blas().swap({ x: a.col(0), y: a.col(1) });
      expect(await read(both)).toEqual([2, 1, 24, 13]);
    });

    it('leaves a reduction on the device, for the next routine to scale by', async () => {
      const [x, results, index] = [f32(3, -4), f32(0, 0), fixture.device.alloc('u32', 1)];
      expect(blas().nrm2({ x, out: results })).toBeUndefined();
      blas().dot({ x, y: x, out: results.subarray(1) });
      blas().iamax({ x, out: index });
      blas().scal({ alpha: results.subarray(1), x });
      expect([await read(results), await read(index), await read(x)]).toEqual([
        [expect.closeTo(5, 5), 25],
        [1],
        [75, -100],
      ]);
    });

    it.for([1000, 100_000])('leaves a reduction of %i elements among them', async (length) => {
      const x = filled(length, 1);
      blas().sum({ x, out: x.subarray(700) });
      expect(await read(x.subarray(699, 702))).toEqual([1, length, 1]);
    });

    it('reads and writes through conjugated views', async () => {
      const single = (re, im) => matrix(of('c64', re, im), { rows: 1, cols: 1 });
      const [c, y] = [single(1, 1), single(1, 1)];
      blas().gemm({ a: single(1, 2).H, b: single(3, 4), c: c.H, beta: { re: 0, im: 1 } });
      blas().gemv({ a: single(1, 2).H, x: of('c64', 3, 4), y: y.H.row(0), beta: { re: 0, im: 1 } });
      expect([await read(c.buffer), await read(y.buffer)]).toEqual([
        [12, 1],
        [12, 1],
      ]);
      expect(await blas().sum({ x: of('c64', 1, 2, 3, 4) })).toEqual({ re: 4, im: 6 });
    });

    it('takes band and packed views', async () => {
      const [x, y] = [f32(1, 1, 1), f32(0, 0, 0)];
      blas().gbmv({ a: bandMatrix(f32(NaN, 1, 2, 3, 4, 5), { rows: 3, cols: 3, kl: 1, ku: 0 }).T, x, y });
      blas().tpmv({ a: packedMatrix(f32(1, 2, 3, 4, 5, 6), { n: 3, uplo: 'lower' }), x });
      expect([await read(y), await read(x)]).toEqual([
        [3, 7, 5],
        [1, 5, 15],
      ]);
    });

    it('rotmg zeroes the second component when it must rescale both weights', async () => {
      const [d1, d2, x1, param] = [f32(2 ** -30), f32(2 ** -60), f32(3), f32(0, 0, 0, 0, 0)];
      const [x, y] = [f32(3), f32(4)];
      blas().rotmg({ d1, d2, x1, y1: 4, param });
      blas().rotm({ x, y, param });
      expect((await read(x))[0] / (await read(x1))[0]).toBeCloseTo(1, 5);
      expect((await read(y))[0] * 2 ** 24).toBeCloseTo(0, 5);
    });

    it('keeps scratch memory apart between streams', async () => {
      const streams = [fixture.device.createStream(), fixture.device.createStream()];
      const xs = [filled(50_000, 1), filled(50_000, 2)];
      await fixture.device.sync();
      const sums = Array.from({ length: 20 }, (_, turn) =>
        createBlas(streams[turn % 2]).asum({ x: xs[turn % 2] }),
      );
      expect(await Promise.all(sums)).toEqual(sums.map((_, turn) => 50_000 * (1 + (turn % 2))));
    });

    it('tells how much scratch memory a call borrows, without running it', async () => {
      const [a, b] = [1, 2].map((value) => matrix(filled(64 * 64, value), { rows: 64, cols: 64 }));
      expect(blas().scratchBytes('axpy', { x: a.buffer, y: b.buffer })).toBe(0);
      expect(blas().scratchBytes('trmm', { a, b, uplo: 'lower' })).toBeGreaterThanOrEqual(2 * 64 * 64 * 4);
      expect(new Set(await read(b.buffer))).toEqual(new Set([2]));
    });
  });
}
