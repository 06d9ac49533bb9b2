/** The faults that solvers are known for. Each runs in the small kernels, and again in the blocked ones. */
import { array, scope } from '@warpline/array';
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
import { DRIVERS, onEach } from '../../../array/test/drivers.js';
import { valuesOf } from '../../../array/test/host.js';
import { useSmallBlocks } from './sweep.js';

const numerical = (pattern) => ({ code: 'numerical', message: expect.stringMatching(pattern) });
const near = (values, digits = 5) => values.map((value) => expect.closeTo(value, digits));

function floatsOn(fixture) {
  return (values) => {
    const shape = [];
    for (let level = values; Array.isArray(level); level = level[0]) shape.push(level.length);
    return array(fixture.device, Float32Array.from([values].flat(Infinity)), shape);
  };
}

const square = (n, entry) =>
  Array.from({ length: n }, (_, i) => Array.from({ length: n }, (_, j) => entry(i, j)));
const times = (rows, factor) => rows.map((row) => row.map((x) => x * factor));
const SPD = square(3, (i, j) => (i === j ? 4 + i : 1 / (1 + i + j)));
const EXCHANGE = square(2, (i, j) => Number(i !== j));

function pitfalls(fixture) {
  const of = floatsOn(fixture);

  it('pivots', async () => {
    expect(await valuesOf(await solve(of(EXCHANGE), of([2, 3])))).toEqual([3, 2]);
    const tiny = square(2, (i, j) => (i + j ? 1 : 1e-20));
    expect(await valuesOf(await solve(of(tiny), of([1, 2])))).toEqual(near([1, 1]));
  });

  it('rejects input with no answer, keeps it, and goes on', async () => {
    const rows = square(3, (i, j) => (i === 1 ? [1, 0, 5] : [49, 3, 7])[j]);
    const a = of(rows);
    await expect(solve(a, of([1, 2, 3]))).rejects.toMatchObject(
      numerical(/^solve: the matrix is singular.*pivot 2/),
    );
    const indefinite = square(2, (i, j) => (i === j ? 1 : 2));
    await expect(cholesky(of(indefinite))).rejects.toMatchObject(numerical(/not positive definite.*pivot 1/));
    for (const bad of [NaN, -Infinity]) {
      const spoiled = of(square(3, (i, j) => (i === 2 && j === 1 ? bad : SPD[i][j])));
      for (const call of [
        cholesky,
        lu,
        qr,
        slogdet,
        (x) => solve(x, of([1, 2, 3])),
        (x) => solve(of(SPD), x),
      ])
        await expect(call(spoiled)).rejects.toMatchObject(numerical(/NaN or infinity/));
    }
    await expect(solve(of([[1e-30]]), of([1e30]))).rejects.toMatchObject(numerical(/too large/));
    expect(await valuesOf(a)).toEqual(rows.flat());
  });

  it('names the one bad member of a batch, and with info solves the others', async () => {
    const a = of(
      Array.from({ length: 100 }, (_, member) =>
        square(2, (i, j) => (member === 7 ? 1 : 2 * Number(i === j))),
      ),
    );
    await expect(solve(a, of([2, 4]))).rejects.toMatchObject(numerical(/in member 7 of the batch.*pivot 1/));
    const info = array(fixture.device, new Int32Array(100).fill(9));
    const x = await valuesOf(solve(a, of([2, 4]), { info }));
    expect(await valuesOf(info)).toEqual(Array(100).fill(0).with(7, 2));
    expect(x.toSpliced(14, 2)).toEqual(Array(99).fill([1, 2]).flat());
  });

  it.for([1e-25, 1e25, 5e37, 1e-36])('factors a matrix times %d as it does the matrix', async (factor) => {
    const both = async (call) => [await call(of(SPD)), await call(of(times(SPD, factor)))];
    const expectScaled = async ([plain, scaled], by) =>
      expect((await valuesOf(scaled)).map((x, at) => x / by(at))).toEqual(near(await valuesOf(plain)));
    await expectScaled(await both(cholesky), () => Math.sqrt(factor));
    await expectScaled(await both(async (a) => (await lu(a)).lu), (at) =>
      at % 3 >= Math.floor(at / 3) ? factor : 1,
    );
    await expectScaled(await both(async (a) => (await qr(a)).q), () => 1);
    await expectScaled(await both(async (a) => (await qr(a)).r), () => factor);
    await expectScaled(await both((a) => solve(a, a)), () => 1);
  });

  it('keeps columns of very different sizes', async () => {
    const { r } = await qr(
      of([
        [3e30, 0],
        [4e30, 0],
        [0, 3e-30],
        [0, 4e-30],
      ]),
    );
    const [large, , , small] = await valuesOf(r);
    expect([Math.abs(large) / 1e30, Math.abs(small) * 1e30]).toEqual(near([5, 5]));
    const graded = square(2, (i, j) => (i === j ? [1e30, 1e-30][i] : 0));
    expect(await valuesOf(await solve(of(graded), of([1e30, 1e-30])))).toEqual([1, 1]);
  });

  it('takes determinants that overflow, and those of singular matrices', async () => {
    const items = async (rows) => Promise.all(Object.values(await slogdet(of(rows))).map((x) => x.item()));
    expect(await items(square(500, (i, j) => 100 * Number(i === j)))).toEqual(
      near([1, 500 * Math.log(100)], 2),
    );
    expect(await items(times(EXCHANGE, 1e30))).toEqual(near([-1, 60 * Math.LN10], 3));
    expect(await items(square(2, (i, j) => (i + 1) * (j + 1)))).toEqual([0, -Infinity]);
  });
}

await onEach(DRIVERS, (fixture) => {
  describe('whole', () => pitfalls(fixture));
  describe('in blocks', () => {
    beforeEach(({ skip }) => {
      const { driver, kind } = fixture.device.info;
      skip(driver !== 'cpu' && kind !== 'gpu', 'a software device takes too long to compile these');
      useSmallBlocks(fixture.device);
      return () => useSmallBlocks(fixture.device, false);
    });
    pitfalls(fixture);
  });
});

await onEach([cpu({ mode: 'basic' })], (fixture) => {
  const of = floatsOn(fixture);
  const integers = (shape, fill = 0) =>
    array(fixture.device, new Int32Array(shape.reduce((a, b) => a * b, 1)).fill(fill), shape);

  describe.for([false, true])('with small blocks: %s', (smallBlocks) => {
    beforeEach(() => useSmallBlocks(fixture.device, smallBlocks));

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
    expect(() => inv(a, { info: integers([2]) })).toThrow(/info is i32 \[2\]/);
    expect(() => qr(a, { full: true })).toThrow(/no argument called "full"/);
  });
});
