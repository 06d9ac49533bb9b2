/** Matrices that divide and conquer and Jacobi's methods are known to find hard, beside LAPACK's kinds. */
import { randomFrom, widthOf } from '../../../array/test/host.js';
import { generate, KINDS } from '../oracle/generate.js';
import { isSingle, matrixOf, roundoffOf } from '../oracle/host-matrix.js';

/** Each gives the entry (i, j), for j ≥ i in a Hermitian matrix, from the side, the roundoff and a source of draws. */
const banded = (diagonal, above) => (i, j) => (j === i ? diagonal(i) : j === i + 1 ? above(i) : 0);
const RECIPES = {
  wilkinson: (n) =>
    banded(
      (i) => Math.abs(i - (n - 1) / 2),
      () => 1,
    ),
  'glued Wilkinson': (n, u, random) => {
    const [side, glue] = [5 + 2 * Math.floor(9 * random()), u ** (1.2 * random())];
    return banded(
      (i) => Math.abs((i % side) - (side - 1) / 2),
      (i) => ((i + 1) % side ? 1 : glue),
    );
  },
  toeplitz: () =>
    banded(
      () => 2,
      () => -1,
    ),
  clement: (n) =>
    banded(
      () => 0,
      (i) => Math.sqrt((i + 1) * Math.max(n - 1 - i, 0)),
    ),
  'nearly the identity': (n, u, random) => {
    const size = u ** (0.5 + 0.6 * random());
    return banded(
      () => 1 + size * random(),
      () => size * random(),
    );
  },
  'wildly scaled band': (n, u, random) =>
    banded(
      () => u ** (4 * random() - 2),
      () => -(u ** (4 * random() - 2)),
    ),
  'band with zeros': (n, u, random) =>
    banded(
      () => Math.round(random()),
      () => Math.round(random()),
    ),
  graded: (n, u, random) => (i, j) => (random() - 0.5) * u ** ((2 * (i + j)) / n),
  'graded upwards': (n, u, random) => (i, j) => (random() - 0.5) * u ** (2 - (i + j) / n),
  ones: () => () => 1,
  'repeated rows': () => (i, j) => (-1) ** (i + j) * (1 + (((i % 3) * (j % 3)) % 3)),
  'constant blocks': (n, u, random) => {
    const [blocks, other] = [2 + Math.floor(5 * random()), random()];
    return (i, j) => (Math.floor((i * blocks) / n) === j % blocks ? 1 : other);
  },
  hilbert: () => (i, j) => 1 / (i + j + 1),
  reversal: (n) => (i, j) => Number(i + j === n - 1),
};

export const ALL_KINDS = [...KINDS, ...Object.keys(RECIPES)];

/** As `generate`, for any of `ALL_KINDS`. */
export function generateAny(request) {
  const { dtype, rows, cols = rows, kind, symmetry, seed = 1 } = request;
  if (!RECIPES[kind]) return generate(request);
  const random = randomFrom(seed);
  const entry = RECIPES[kind](Math.max(rows, cols), roundoffOf(dtype), random);
  const drawn = matrixOf({ complex: false }, rows, cols, entry).data;
  const [complex, hermitian] = [widthOf(dtype) === 2, symmetry === 'hermitian'];
  const phases = Array.from({ length: rows + cols }, () => (complex ? 7 * random() : 0));
  const round = isSingle(dtype) ? Math.fround : Number;
  return matrixOf({ complex }, rows, cols, (i, j) => {
    const [size, angle] = [drawn[hermitian && j < i ? j * cols + i : i * cols + j], phases[i] - phases[j]];
    return [round(size * Math.cos(angle)), round(size * Math.sin(angle))];
  });
}
