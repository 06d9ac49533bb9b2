/** The faults that solvers are known for. */
import { array } from '@warpline/array';
import { cholesky, lu, qr, slogdet, solve } from '@warpline/linalg';
import { expect, it } from 'vitest';
import { valuesOf } from '../../../array/test/host.js';

export const numerical = (pattern) => ({ code: 'numerical', message: expect.stringMatching(pattern) });
const near = (values, digits = 5) => values.map((value) => expect.closeTo(value, digits));

export function floatsOn(fixture) {
  return (values) => {
    const shape = [];
    for (let level = values; Array.isArray(level); level = level[0]) shape.push(level.length);
    return array(fixture.device, Float32Array.from([values].flat(Infinity)), shape);
  };
}

export const square = (n, entry) =>
  Array.from({ length: n }, (_, i) => Array.from({ length: n }, (_, j) => entry(i, j)));
export const times = (rows, factor) => rows.map((row) => row.map((x) => x * factor));
export const SPD = square(3, (i, j) => (i === j ? 4 + i : 1 / (1 + i + j)));
export const EXCHANGE = square(2, (i, j) => Number(i !== j));

/** Where `compilesSlowly` says so of the device, all matrices are small. */
export function pitfalls(fixture, compilesSlowly) {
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
    const largest = compilesSlowly(fixture.device) ? 20 : 500;
    const items = async (rows) => Promise.all(Object.values(await slogdet(of(rows))).map((x) => x.item()));
    expect(await items(square(largest, (i, j) => 100 * Number(i === j)))).toEqual(
      near([1, largest * Math.log(100)], 2),
    );
    expect(await items(times(EXCHANGE, 1e30))).toEqual(near([-1, 60 * Math.LN10], 3));
    expect(await items(square(2, (i, j) => (i + 1) * (j + 1)))).toEqual([0, -Infinity]);
  });
}
