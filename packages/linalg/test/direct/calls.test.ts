/** What the direct methods take and give, in the small kernels and in the blocked ones. */
import { array, asArray, scope } from '@warpline/array';
import { cpu } from '@warpline/driver-cpu';
import {
  cholesky,
  choleskySolve,
  inv,
  lu,
  luSolve,
  qr,
  slogdet,
  solve,
  solveTriangular,
} from '@warpline/linalg';
import { beforeEach, describe, expect, it } from 'vitest';
import { onEach } from '../../../array/test/drivers.js';
import { valuesOf } from '../../../array/test/host.js';
import { EXCHANGE, floatsOn, numerical, pitfalls, SPD, square, times } from './pitfalls.js';
import { sweep, useSmallBlocks } from './sweep.js';

await onEach([cpu({ mode: 'basic' })], (fixture) => {
  const of = floatsOn(fixture);
  const integers = (shape, fill = 0) =>
    array(fixture.device, new Int32Array(shape.reduce((a, b) => a * b, 1)).fill(fill), shape);

  describe.for([false, true])('with small blocks: %s', (smallBlocks) => {
    beforeEach(() => useSmallBlocks(fixture.device, smallBlocks));

    pitfalls(fixture, () => true);

    it('broadcasts either operand', async () => {
      const a = of([[times(EXCHANGE, 2)], [times(EXCHANGE, 4)]]);
      const b = of([
        [[4], [8]],
        [[12], [16]],
        [[20], [24]],
      ]);
      const x = await solve(a, b);
      expect([x.shape, await valuesOf(x)]).toEqual([
        [2, 3, 2, 1],
        [4, 2, 8, 6, 12, 10, 2, 1, 4, 3, 6, 5],
      ]);
      expect(await valuesOf(await solve(a.slice(0, 0), b))).toEqual([4, 2, 8, 6, 12, 10]);
      expect(await valuesOf(await luSolve(await lu(a.slice(1)), b))).toEqual([2, 1, 4, 3, 6, 5]);
      const info = integers([3, 2]).slice(null, 1);
      solve(of(square(2, () => 1)), b, { info });
      expect(await valuesOf(info)).toEqual([2, 2, 2]);
      const grid = of([
        [EXCHANGE, EXCHANGE],
        [square(2, () => 0), EXCHANGE],
      ]);
      await expect(inv(grid)).rejects.toMatchObject(numerical(/member \[1, 0\].*pivot 0/));
    });

    it('checks the factors that it is given', async () => {
      const [singular, b] = [of(square(2, (i) => 1 - i)), of([1, 1])];
      await expect(solveTriangular(singular, b, { uplo: 'upper' })).rejects.toMatchObject(
        numerical(/pivot 1/),
      );
      await expect(choleskySolve(singular, b)).rejects.toMatchObject(numerical(/pivot 1/));
      await expect(luSolve(await lu(singular), b)).rejects.toMatchObject(numerical(/pivot 1/));
      const info = integers([]);
      lu(singular, { info });
      expect(await info.item()).toBe(2);
      const stray = { lu: of(SPD), pivots: array(fixture.device, Uint32Array.of(0, 3, 2)) };
      await expect(luSolve(stray, of([1, 2, 3]))).rejects.toMatchObject({ code: 'invalid-argument' });
    });

    it('can be captured with info, and writes over its operand', async () => {
      const { stream } = fixture.device;
      const [a, b, info] = [of(square(2, () => 1)), of([6, 8]), integers([])];
      expect(() => stream.capture(() => void inv(a))).toThrow(/given info/);
      const graph = stream.capture(() => solve(a, b, { info, out: b }));
      stream.replay(graph);
      expect(await info.item()).toBe(2);
      a.write(Float32Array.of(0, 2, 2, 0));
      b.write(Float32Array.of(6, 8));
      stream.replay(graph);
      expect([await info.item(), await valuesOf(graph.result)]).toEqual([0, [4, 3]]);
      graph.dispose();
    });

    it('frees all but its results, which no scope takes from a promise', async () => {
      const { device } = fixture;
      const [good, bad, info] = [of(SPD), of(times(SPD, NaN)), integers([])];
      await device.sync();
      const before = device.memoryUsage().inUse;
      for (const call of [cholesky, lu, qr, inv, slogdet]) {
        await call(bad).catch(() => {});
        scope(() => void call(good, { info }));
        const found = await scope(() => call(good));
        for (const result of found.shape ? [found] : Object.values(found)) {
          await result.read();
          result.dispose();
        }
      }
      await device.sync();
      expect(device.memoryUsage().inUse).toBe(before);
    });
  });

  sweep(fixture, 'small matrices', { count: 12, dtypes: ['f32', 'c128'], most: 32, mostCount: 25 });

  it('takes empty matrices and batches', async () => {
    const empty = (...shape) => array(fixture.device, new Float32Array(0), shape);
    expect(await valuesOf((await qr(empty(2, 0), { fullMatrices: true })).q)).toEqual([1, 0, 0, 1]);
    const { sign, logabsdet } = await slogdet(empty(2, 0, 0));
    expect([await valuesOf(sign), await valuesOf(logabsdet)]).toEqual([
      [1, 1],
      [0, 0],
    ]);
    for (const shape of [
      [0, 0],
      [0, 3, 3],
      [0, 100, 100],
    ]) {
      for (const call of [cholesky, inv, async (a) => (await lu(a)).lu, async (a) => (await qr(a)).r])
        expect((await call(empty(...shape))).shape).toEqual(shape);
      expect((await slogdet(empty(...shape))).sign.shape).toEqual(shape.slice(0, -2));
    }
    expect((await solve(of(SPD), empty(3, 0))).shape).toEqual([3, 0]);
  });

  it('throws at the call for wrong shapes, dtypes and options', () => {
    const a = of(SPD);
    expect(() => cholesky(of([[1, 2]]))).toThrow(/must be square, but its shape is \[1, 2\]/);
    expect(() => lu(of([1, 2]))).toThrow(/two axes/);
    expect(() => qr(integers([2, 2]))).toThrow(/a is i32/);
    expect(() => solve(a, of([1, 2]))).toThrow(/b must be \[3\] or/);
    expect(() => solve(a, array(fixture.device, new Float64Array(3)))).toThrow(/b is f64, but a is f32/);
    expect(() => solve(a, a, { assume: 'symmetric' })).toThrow(/positive-definite/);
    expect(() => solveTriangular(a, a)).toThrow(/uplo must be/);
    expect(() => luSolve(a, a)).toThrow(/lu, pivots/);
    expect(() => luSolve({ lu: a, pivots: integers([3]) }, a)).toThrow(/must be u32 \[3\]/);
    const pivots = array(fixture.device, Uint32Array.of(0, 1, 2));
    expect(() => luSolve({ lu: a, pivots }, a, { info: pivots.slice(1) })).toThrow(/info shares memory/);
    const within = asArray(a.buffer.reinterpret('i32'), [9]).slice(4);
    expect(() => cholesky(a, { info: within })).toThrow(/info shares memory/);
    expect(() => cholesky(of(SPD), { info: within, out: a })).toThrow(/info shares memory/);
    expect(() => inv(a, { info: integers([2]) })).toThrow(/info is i32 \[2\]/);
    expect(() => qr(a, { full: true })).toThrow(/no argument called "full"/);
  });
});
