/** What does not depend on the device: checks, batches, streams and memory. */
import { array } from '@warpline/array';
import { Bench, getParameters, precisionOf } from '@warpline/kit';
import { eigh, eigvalsh, lstsq, pinv, svd, svdvals } from '@warpline/linalg';
import library from '@warpline/linalg/unstable/library';
import { expect, it } from 'vitest';
import { countOf, randomFrom, valuesOf } from '../../../array/test/host.js';
import { matrixOf, toDevice } from '../oracle/host-matrix.js';

const ON_ONE_MATRIX = [eigh, eigvalsh, svd, svdvals, pinv, (a, options) => lstsq(a, a, options)];

const arraysIn = (result) => (result.shape ? [result] : Object.values(result));

export function defineCalls(fixture) {
  const drawn = (...shape) =>
    array(fixture.device, new Float32Array(countOf(shape)).map(randomFrom(countOf(shape))), shape);

  it('throws at the call for a wrong operand or option', () => {
    const a = drawn(3, 3);
    for (const run of ON_ONE_MATRIX) {
      expect(() => run(drawn(3))).toThrow(/two axes/);
      expect(() => run(array(fixture.device, new Int32Array(4), [2, 2]))).toThrow(/is i32/);
      expect(() => run(a, { stram: 1 })).toThrow(/stram/);
      expect(() => fixture.device.stream.capture(() => void run(a))).toThrow(/cannot be part of a graph/);
    }
    expect(() => eigh(drawn(3, 4))).toThrow(/must be square/);
    expect(() => svd(a, { fullMatrices: 1 })).toThrow(/true or false/);
    expect(() => lstsq(a, drawn(4))).toThrow(/b must be \[3\]/);
    expect(() => lstsq(drawn(2, 3, 3), drawn(3, 3, 1))).toThrow(/lstsq: the batches/);
    for (const rtol of [-1, NaN, '0', null]) expect(() => pinv(a, { rtol })).toThrow(/rtol must be/);
  });

  it('rejects NaN in either operand of a least-squares problem', async () => {
    const [good, bad] = [drawn(2, 2), array(fixture.device, Float32Array.of(1, NaN, 0, 1), [2, 2])];
    for (const run of [() => lstsq(bad, good), () => lstsq(good, bad), () => pinv(bad)])
      await expect(run()).rejects.toMatchObject({ code: 'numerical' });
  });

  it.for([
    ['f32', 4000, 2],
    ['c128', 1500, 3],
    ['f32', 9000, 2],
    ['f32', 4000, 80],
  ])('finds the shortest fit by two constant columns, in %s at %i by %i', async ([dtype, rows, cols]) => {
    const random = randomFrom(rows);
    const like = { complex: dtype === 'c128' };
    for (const level of [0.7, 0.9, 1.1]) {
      const entry = (_, j) => (j === 0 ? 1 : j === cols - 1 ? level : (random() - 0.5) / 4);
      const a = toDevice(fixture.device, dtype, [matrixOf(like, rows, cols, entry)]);
      const { x, rank } = await lstsq(a, a.slice(null, 0));
      expect(await rank.item()).toBe(cols - 1);
      expect((await valuesOf(x))[0]).toBeCloseTo(1 / (1 + level ** 2), 4);
    }
  });

  it('writes one result to out, which may be part of the input', async () => {
    for (const [run, placeIn] of [
      [eigvalsh, (a) => a.diagonal()],
      [svdvals, (a) => a.slice(0)],
      [pinv, (a) => a.T],
    ]) {
      const a = drawn(5, 5);
      const [wanted, out] = [await valuesOf(await run(a)), placeIn(a)];
      expect(await run(a, { out })).toBe(out);
      expect(await valuesOf(out)).toEqual(wanted);
    }
  });

  it("passes the tuner's checks of the reductions, which can fail", async () => {
    const { tunable, checks } = library.workloads.find((each) => each.tunable.name === 'linalg/reduction');
    const parameters = getParameters(library, fixture.device, { kernel: tunable.name, dtype: 'f32' });
    const bench = new Bench(fixture.device, tunable, precisionOf('f32'));
    for (const check of checks(parameters)) {
      expect(await bench.passes(parameters, check)).toBe(true);
      expect(await check(bench.workspace).isRight()).toBe(false);
    }
    bench.dispose();
  });

  it('takes an empty batch', async () => {
    for (const run of ON_ONE_MATRIX)
      for (const each of arraysIn(await run(drawn(2, 0, 40, 40))))
        expect(each.shape.slice(0, 2)).toEqual([2, 0]);
  });

  it.for([
    [[], [2, 3]],
    [[2, 1], [3]],
    [[2, 3], []],
  ])('broadcasts batches of %j and %j in lstsq', async ([ofA, ofB]) => {
    const [a, b] = [drawn(...ofA, 9, 4), drawn(...ofB, 9, 2)];
    const { x, rank } = await lstsq(a, b);
    expect([x.shape, await valuesOf(rank)]).toEqual([[2, 3, 4, 2], Array(6).fill(4)]);
    const last = (each) => each.broadcastTo([2, 3, ...each.shape.slice(-2)]).slice(1, 2);
    const alone = await valuesOf((await lstsq(last(a), last(b))).x);
    expect(await valuesOf(last(x))).toEqual(alone.map((value) => expect.closeTo(value, 4)));
  });

  it.for([5, 34])(
    'repeats its bits on another stream, changes no input and keeps no memory, at a side of %i',
    async (side) => {
      const { device } = fixture;
      const [a, stream] = [drawn(side, side), device.createStream()];
      const [given, { inUse }] = [await valuesOf(a), device.memoryUsage()];
      for (const run of ON_ONE_MATRIX) {
        const [first, second] = [arraysIn(await run(a)), arraysIn(await run(a, { stream }))];
        expect(await Promise.all(second.map(valuesOf))).toEqual(await Promise.all(first.map(valuesOf)));
        for (const each of [...first, ...second]) each.dispose();
      }
      await device.sync();
      expect(device.memoryUsage().inUse).toBeLessThanOrEqual(inUse);
      expect(await valuesOf(a)).toEqual(given);
    },
  );
}
