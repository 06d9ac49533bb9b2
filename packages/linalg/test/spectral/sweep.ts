/** Problems of every kind through LAPACK's acceptance tests: some on each path, and then drawn ones. */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { draws } from '../../../array/test/drivers.js';
import { layouts, lengths } from '../../../array/test/host.js';
import { generate } from '../oracle/generate.js';
import { roundoffOf } from '../oracle/host-matrix.js';
import { singularValuesOf } from '../oracle/lapack.js';
import { acceptEigh, acceptLeastSquares, acceptSvd, failuresIn } from './accept.js';
import { ALL_KINDS, generateAny } from './hard-matrices.js';

const batchOf = (members) => (members.length === 1 ? [] : [members.length]);

export function defineSweep(fixture, dtype, { most, isGpu, isChecked }) {
  const membersOf = ({ kinds, seed = 1, ...request }) =>
    kinds.map((kind, index) => generateAny({ dtype, kind, seed: seed + index, ...request }));

  async function checkEigh({ rows, kinds, seed, layout }) {
    const members = membersOf({ rows, kinds, seed, symmetry: 'hermitian' });
    expect(
      failuresIn(await acceptEigh(fixture.device, dtype, members, { batch: batchOf(members), layout })),
    ).toEqual([]);
  }

  async function checkSvd({ rows, cols, kinds, seed, ...options }) {
    const members = membersOf({ rows, cols, kinds, seed });
    expect(
      failuresIn(await acceptSvd(fixture.device, dtype, members, { batch: batchOf(members), ...options })),
    ).toEqual([]);
  }

  async function checkLeastSquares({ rows, cols, kinds, seed, sides, layout }) {
    const rtol = Math.sqrt(roundoffOf(dtype));
    const hasClearRank = (a) =>
      singularValuesOf(a).every((value, _, [largest]) => !(Math.abs(Math.log2(value / largest / rtol)) < 2));
    const members = membersOf({ rows, cols, kinds, seed }).map((a) =>
      hasClearRank(a) ? a : generate({ dtype, rows, cols, kind: 'half the columns zero', seed }),
    );
    const b = membersOf({ rows, cols: sides, kinds: kinds.map(() => 'uniform'), seed });
    const options = { batch: batchOf(members), layout, rtol };
    expect(failuresIn(await acceptLeastSquares(fixture.device, dtype, members, b, options))).toEqual([]);
  }

  const fewKinds = isChecked ? ['uniform'] : ['glued Wilkinson', 'half the columns zero', 'uniform'];
  const kinds = most ? ALL_KINDS : fewKinds;
  it.for(most ? [0, 1, 2, 3, 7, 32, 33, 81] : [5, 34])('eigh of side %i', (rows) =>
    checkEigh({ rows, kinds }),
  );

  const fewShapes = [
    [6, 3, true],
    [34, 34, false],
  ];
  const moreShapes = [
    [0, 3, true],
    [3, 0, false],
    [1, 1, false],
    [2, 2, false],
    [32, 32, false],
    [33, 40, true],
    [70, 5, true],
    [40, 90, false],
  ];
  it.for(most ? [...fewShapes, ...moreShapes] : fewShapes)(
    'svd of %i×%i, full: %s',
    ([rows, cols, fullMatrices]) => checkSvd({ rows, cols, kinds, fullMatrices }),
  );

  it.for(
    most
      ? [
          [0, 2],
          [2, 0],
          [4, 7],
          [12, 3],
          [50, 3],
          [41, 35],
        ]
      : [[4, 7]],
  )('least squares of %i×%i', ([rows, cols]) =>
    checkLeastSquares({ rows, cols, kinds: [...kinds, 'uniform'], sides: 2 }),
  );
  if (!most) return;

  const drawn = (more) =>
    fc.record({
      rows: lengths(1, most),
      kinds: fc.noBias(fc.array(fc.constantFrom(...ALL_KINDS), { minLength: 1, maxLength: 3 })),
      seed: fc.nat(),
      layout: layouts,
      ...more,
    });
  const cols = lengths(1, most);
  it('eigh of drawn matrices', () =>
    fc.assert(fc.asyncProperty(drawn({ rows: lengths(12, most) }), checkEigh), draws(10)));
  it('svd of drawn matrices', () =>
    fc.assert(
      fc.asyncProperty(
        drawn({ rows: lengths(12, most), cols: lengths(12, most), fullMatrices: fc.boolean() }),
        checkSvd,
      ),
      draws(10),
    ));
  it('least squares of drawn matrices', () =>
    fc.assert(fc.asyncProperty(drawn({ cols, sides: lengths(0, 9) }), checkLeastSquares), draws(6)));

  const sides = isGpu ? [1301] : dtype === 'f32' ? [330] : [];
  for (const rows of sides) {
    it.for(['uniform', 'glued Wilkinson'])(`eigh of side ${rows}: %s`, (kind) =>
      checkEigh({ rows, kinds: [kind] }),
    );
    it(`svd of ${rows} rows`, () => checkSvd({ rows, cols: rows - 60, kinds: ['uniform'] }));
  }
  if (isGpu)
    it('eigh of a batch that fills the device', () =>
      checkEigh({ rows: 35, kinds: Array(1000).fill('uniform') }));
  if (isGpu && dtype === 'f32') it('eigh of side 3100', () => checkEigh({ rows: 3100, kinds: ['uniform'] }));
}
