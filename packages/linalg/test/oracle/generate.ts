/** The kinds of matrix on which LAPACK tests itself. */
import { randomFrom, widthOf } from '../../../array/test/host.js';
import { adjoint, entryOf, isSingle, matrixOf, roundoffOf, zerosLike } from './host-matrix.js';
import { callLapack } from './lapack.js';

/** How `xLATMS` spreads the singular values between 1 and 1/cond. */
const [ONE_LARGE, ONE_SMALL, GEOMETRIC, ARITHMETIC] = [1, 2, 3, 4];

function recipes(dtype, side) {
  const eps = roundoffOf(dtype);
  const small = (0.25 * (isSingle(dtype) ? 2 ** -126 : 2 ** -1022)) / eps;
  return {
    identity: { cond: 1, band: [0, 0], sym: 'P' },
    diagonal: { band: [0, 0] },
    tridiagonal: { band: [1, 1] },
    'upper triangular': { band: [0, side] },
    'lower triangular': { band: [side, 0] },
    'well conditioned': {},
    uniform: { dense: true },
    'ill conditioned': { cond: Math.sqrt(0.1 / eps) },
    'near underflow': { largest: small },
    'near overflow': { largest: 1 / small },
    'nearly singular': { cond: 0.1 / eps },
    'evenly spaced': { mode: ARITHMETIC, cond: 0.5 / eps },
    geometric: { cond: 0.5 / eps },
    'graded diagonal': { cond: 0.5 / eps, band: [0, 0] },
    'graded tridiagonal': { cond: 0.5 / eps, band: [1, 1] },
    'one large value': { mode: ONE_LARGE, cond: 0.5 / eps },
    'one small value': { mode: ONE_SMALL, cond: 0.5 / eps },
    'first column zero': { isZero: (j) => j === 0 },
    'last column zero': { isZero: (j) => j === side - 1 },
    'half the columns zero': { isZero: (j) => j >= Math.floor(side / 2) },
    zero: { dense: true, isZero: () => true },
  };
}

export const KINDS = Object.keys(recipes('f32', 0));
/** Those that are far from singular at working precision. */
export const REGULAR_KINDS = KINDS.slice(0, KINDS.indexOf('nearly singular'));
/** Those with a column of zeros. */
export const SINGULAR_KINDS = KINDS.slice(KINDS.indexOf('first column zero'));

function uniform(like, rows, cols, symmetry, seed) {
  const random = randomFrom(seed);
  const a = zerosLike(like, rows, cols);
  for (let at = 0; at < a.data.length; at++) a.data[at] = 2 * random() - 1;
  if (symmetry === 'general') return a;
  const mirror = adjoint(a).data;
  const shift = symmetry === 'positive-definite' ? 2 * Math.sqrt(rows) + 1 : 0;
  a.data.forEach((x, at) => (a.data[at] = (x + mirror[at]) / 2));
  for (let i = 0; i < rows; i++) a.data[i * (cols + 1) * (a.complex ? 2 : 1)] += shift;
  return a;
}

function withSpectrum(like, rows, cols, symmetry, seed, recipe) {
  const { mode = GEOMETRIC, cond = 2, largest = 1, band = [rows, cols] } = recipe;
  const a = zerosLike(like, rows, cols);
  const general = symmetry === 'general' && (!recipe.sym || rows !== cols);
  const sym = general ? 'N' : (recipe.sym ?? (symmetry === 'hermitian' ? 'H' : 'P'));
  const widths = general ? band : [Math.max(...band), Math.max(...band)];
  const [below, above] = [Math.min(widths[0], rows - 1), Math.min(widths[1], cols - 1)];
  const state = Int32Array.of(seed & 4095, (seed >>> 12) & 4095, seed >>> 24, 2 * (seed & 2047) + 1);
  const spectrum = [new Float64Array(Math.max(rows, cols)), mode, Float64Array.of(cond), Float64Array.of(1)];
  // Its column-major result is the transpose of ours.
  const storage = [above, below, 'N', a.data, cols, new Float64Array(6 * (rows + cols))];
  const info = callLapack(
    a.complex ? 'zlatms' : 'dlatms',
    cols,
    rows,
    'S',
    state,
    sym,
    ...spectrum,
    ...storage,
  );
  if (info !== 0) throw new Error(`The generator gave the status ${info}`);
  return { ...a, data: a.data.map((x) => x * largest) };
}

/**
 * A matrix whose entries are exact in `dtype`. `symmetry` is `general`, `hermitian` or `positive-definite`; of the last,
 * the singular kinds are semi-definite. Only `uniform` and `zero` take less than cubic time.
 */
export function generate({ dtype, rows, cols = rows, kind, symmetry = 'general', seed = 1 }) {
  const like = { complex: widthOf(dtype) === 2 };
  if (rows === 0 || cols === 0) return zerosLike(like, rows, cols);
  const recipe = recipes(dtype, Math.min(rows, cols))[kind];
  const { dense, isZero } = recipe;
  const full = (dense ? uniform : withSpectrum)(like, rows, cols, symmetry, seed, recipe);
  const a = isZero
    ? matrixOf(like, rows, cols, (i, j) =>
        isZero(j) || (symmetry !== 'general' && isZero(i)) ? 0 : entryOf(full, i, j),
      )
    : full;
  return isSingle(dtype) ? { ...a, data: a.data.map(Math.fround) } : a;
}
