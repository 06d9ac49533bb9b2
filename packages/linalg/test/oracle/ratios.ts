/** LAPACK's measures of a result, in units of the size times the roundoff. NaN anywhere gives NaN. */
import { randomFrom } from '../../../array/test/host.js';
import { adjoint, difference, identityLike, matrixOf, norm, product, roundoffOf } from './host-matrix.js';

/** A ratio under this passes. */
export const THRESHOLD = 30;

/** Past this many multiply-adds, a product is only probed. */
const MOST_TERMS = 3e7;
const PROBES = 4;

const quotient = (error, unit) => (error === 0 ? 0 : error / unit);

const largestOf = (values) => values.reduce((most, x) => Math.max(most, Math.abs(x)), 0);

/** The norm of `a` less the product of `factors`. */
function distance(a, factors) {
  if (a.rows * a.cols * factors[0].cols <= MOST_TERMS) return norm(difference(a, product(...factors)));
  // A row's product with random signs is about its 2-norm, which bounds its sum.
  const random = randomFrom(a.rows);
  const signs = matrixOf(a, a.cols, PROBES, () => (random() < 0.5 ? -1 : 1));
  return Math.sqrt(a.cols) * largestOf(difference(product(a, signs), product(...factors, signs)).data);
}

/** ‖A − F₁·F₂·…‖ / (max(m, n)·‖A‖·u). */
export function residualRatio(dtype, a, ...factors) {
  return quotient(quotient(distance(a, factors), norm(a)), Math.max(a.rows, a.cols) * roundoffOf(dtype));
}

/** ‖I − QᴴQ‖ / (m·u), for a Q of m rows. */
export function orthogonalityRatio(dtype, q) {
  return quotient(distance(identityLike(q, q.cols), [adjoint(q), q]), q.rows * roundoffOf(dtype));
}

/** ‖B − A·X‖ / (max(m, n)·‖A‖·‖X‖·u). */
export function solutionRatio(dtype, a, x, b) {
  return quotient(
    quotient(distance(b, [a, x]), norm(a) * norm(x)),
    Math.max(a.rows, a.cols) * roundoffOf(dtype),
  );
}

/** The largest difference between two lists of values, over `size` times the largest of `wanted` times u. */
export function valuesRatio(dtype, values, wanted, size = wanted.length) {
  if (values.length !== wanted.length) return Infinity;
  const error = largestOf(wanted.map((x, at) => x - values[at]));
  return quotient(quotient(error, largestOf(wanted)), size * roundoffOf(dtype));
}
