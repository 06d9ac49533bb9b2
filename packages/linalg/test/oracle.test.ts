import { describe, expect, it } from 'vitest';
import { generate, KINDS, REGULAR_KINDS, SINGULAR_KINDS } from './oracle/generate.js';
import { adjoint, DTYPES, identityLike, roundoffOf } from './oracle/host-matrix.js';
import { eigenvaluesOf, lapack, leastSquaresOf, singularValuesOf } from './oracle/lapack.js';
import { orthogonalityRatio, residualRatio, solutionRatio, THRESHOLD } from './oracle/ratios.js';

describe.runIf(lapack).each(DTYPES)('the oracle in %s', (dtype) => {
  it('generates matrices that are what their kinds say', () => {
    for (const kind of KINDS) {
      const values = singularValuesOf(generate({ dtype, rows: 9, cols: 6, kind }));
      if (REGULAR_KINDS.includes(kind))
        expect(values[5] / values[0], kind).toBeGreaterThan(1e3 * roundoffOf(dtype));
      else
        expect(values[5], kind).toBeLessThanOrEqual(
          SINGULAR_KINDS.includes(kind) ? 1e-15 : 20 * roundoffOf(dtype),
        );
      const a = generate({ dtype, rows: 7, kind, symmetry: 'hermitian' });
      expect(residualRatio(dtype, a, adjoint(a)), kind).toBeLessThan(1);
    }
    for (const kind of REGULAR_KINDS)
      expect(
        eigenvaluesOf(generate({ dtype, rows: 7, kind, symmetry: 'positive-definite' }))[0],
        kind,
      ).toBeGreaterThan(0);
  });

  it('passes the solutions of LAPACK', () => {
    const [a, b] = [8, 3].map((cols) => generate({ dtype, rows: 5, cols, kind: 'uniform', seed: cols }));
    const { x, rank } = leastSquaresOf(a, b, 1e-10);
    expect(rank).toBe(5);
    expect(solutionRatio(dtype, a, x, b)).toBeLessThan(THRESHOLD);
  });

  it.each([10, 320])('fails one wrong entry at a side of %i', (rows) => {
    const a = generate({ dtype, rows, kind: 'uniform' });
    const q = identityLike(a, rows);
    expect([residualRatio(dtype, a, a, q), orthogonalityRatio(dtype, q)]).toEqual([0, 0]);
    q.data[4] = 1000 * rows * roundoffOf(dtype);
    expect(residualRatio(dtype, a, a, q)).toBeGreaterThan(THRESHOLD);
    expect(orthogonalityRatio(dtype, q)).toBeGreaterThan(THRESHOLD);
    q.data[4] = NaN;
    expect(residualRatio(dtype, a, a, q)).toBeNaN();
  });
});
