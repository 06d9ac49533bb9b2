/** Faults that libraries of this kind are known for. Each is tried on a small matrix, and on one past the switch of methods. */
import { array } from '@warpline/array';
import { eigh, eigvalsh, lstsq, pinv, svd, svdvals } from '@warpline/linalg';
import { expect, it } from 'vitest';
import { valuesOf, widthOf } from '../../../array/test/host.js';
import { generate } from '../oracle/generate.js';
import { identityLike, isSingle, matrixOf, roundoffOf, toDevice } from '../oracle/host-matrix.js';
import { acceptEigh, acceptSvd, failuresIn } from './accept.js';

export function definePitfalls(fixture, dtype) {
  const [like, u] = [{ complex: widthOf(dtype) === 2 }, roundoffOf(dtype)];
  const upload = (...members) =>
    toDevice(fixture.device, dtype, members, members.length > 1 ? [members.length] : []);
  /** In the corner of a matrix of zeros. */
  const within = (side, rows) => matrixOf(like, side, side, (i, j) => rows[i]?.[j] ?? 0);

  function expectNear(found, wanted, tolerance) {
    expect(found.length).toBe(wanted.length);
    expect(Math.max(...found.map((x, at) => Math.abs(x - wanted[at])))).toBeLessThanOrEqual(tolerance);
  }

  for (const side of [2, 34]) {
    const zeros = Array(side - 2).fill(0);

    it(`finds a singular value of 1e-5 beside 1, at a side of ${side}`, async () => {
      const a = within(side, [
        [0.6 * 0.28 - 0.8 * 0.96e-5, 0.6 * 0.96 + 0.8 * 0.28e-5],
        [0.8 * 0.28 + 0.6 * 0.96e-5, 0.8 * 0.96 - 0.6 * 0.28e-5],
      ]);
      expectNear(await valuesOf(await svdvals(upload(a))), [1, 1e-5, ...zeros], 8 * u);
    });

    it(`completes the vectors of a matrix of low rank, at a side of ${side}`, async () => {
      const members = [
        [
          [1, 2],
          [2, 4],
        ],
        [
          [1, 2],
          [-1, -2],
        ],
        [],
      ].map((rows) => within(side, rows));
      expect(failuresIn(await acceptSvd(fixture.device, dtype, members, { batch: [3] }))).toEqual([]);
      const values = await valuesOf(await svdvals(upload(...members)));
      expectNear(values.slice(0, side), [5, 0, ...zeros], 40 * u);
      expect(values.slice(2 * side)).toEqual([0, 0, ...zeros]);
    });

    it(`gives orthogonal vectors for the identity, at a side of ${side}`, async () => {
      const members = Array(3).fill(identityLike(like, side));
      expect(failuresIn(await acceptEigh(fixture.device, dtype, members, { batch: [3] }))).toEqual([]);
    });

    it(`gives the same values, scaled, for a scaled matrix of side ${side}`, async () => {
      const a = generate({ dtype, rows: side, kind: 'well conditioned', symmetry: 'hermitian' });
      const factors = isSingle(dtype) ? [1, 1e-25, 1e25] : [1, 1e-200, 1e200];
      const all = upload(...factors.map((factor) => ({ ...a, data: a.data.map((x) => x * factor) })));
      for (const valuesIn of [eigvalsh, svdvals]) {
        const values = (await valuesOf(await valuesIn(all))).map(
          (x, at) => x / factors[Math.floor(at / side)],
        );
        expectNear(
          values,
          factors.flatMap(() => values.slice(0, side)),
          8 * side * u,
        );
      }
    });

    it(`names the member that holds NaN or infinity, and goes on, at a side of ${side}`, async () => {
      const good = identityLike(like, side);
      for (const [run, bad] of [
        [eigh, Infinity],
        [svd, NaN],
      ]) {
        await expect(run(upload(good, good, within(side, [[1], [bad]])))).rejects.toMatchObject({
          code: 'numerical',
          message: expect.stringMatching(/member 2 .*NaN/),
        });
      }
      expectNear(await valuesOf(await eigvalsh(upload(good))), Array(side).fill(1), 0);
    });

    it(`refuses a value that overflows, at a side of ${side}`, async () => {
      const most = isSingle(dtype) ? 3e38 : 1.5e308;
      for (const run of [eigvalsh, svdvals])
        await expect(run(upload(matrixOf(like, side, side, () => most)))).rejects.toThrow(/too large/);
    });
  }

  it.for([44, 54, 64])(
    'settles on %i rows in blocks of equal ones, whose sums all round one way',
    async (rows) => {
      const members = Array.from({ length: 99 }, (_, at) => {
        const other = isSingle(dtype) ? Math.fround((at + 1) / 100) : (at + 1) / 100;
        return matrixOf(like, rows, 2, (i, j) => (Math.floor((2 * i) / rows) === j ? 1 : other));
      });
      expect(failuresIn(await acceptSvd(fixture.device, dtype, members, { batch: [99] }))).toEqual([]);
    },
  );

  it('gives the solution of least norm, by the default tolerance', async () => {
    const a = upload(
      within(2, [
        [1, 2],
        [2, 4],
      ]),
    );
    const { x, rank } = await lstsq(a, a.slice(null, 0));
    const realParts = async (found) => (await valuesOf(found)).filter((_, at) => at % widthOf(dtype) === 0);
    expect([x.shape, await rank.item()]).toEqual([[2], 1]);
    expectNear(await realParts(x), [0.2, 0.4], 8 * u);
    expectNear(await realParts(await pinv(a)), [0.04, 0.08, 0.08, 0.16], 4 * u);
  });

  it('keeps imaginary parts', async () => {
    const a = array(fixture.device, Float32Array.of(2, 0, 0, 1, 0, -1, 2, 0), [2, 2], 'c64');
    expectNear(await valuesOf((await eigh(a)).eigenvalues), [1, 3], 2 ** -22);
  });
}
