/** A matrix on the host is `{ rows, cols, complex, data }`: row-major, in a `Float64Array`, with complex parts interleaved. */
import { upload, widthOf } from '../../../array/test/host.js';
import { callNetlib } from '../../../blas/test/sweep/netlib.js';

export const DTYPES = ['f32', 'f64', 'c64', 'c128'];

export const isSingle = (dtype) => dtype === 'f32' || dtype === 'c64';

/** The unit roundoff. */
export const roundoffOf = (dtype) => (isSingle(dtype) ? 2 ** -24 : 2 ** -53);

const partsOf = ({ complex }) => (complex ? 2 : 1);

export function zerosLike({ complex }, rows, cols) {
  return { rows, cols, complex, data: new Float64Array(rows * cols * partsOf({ complex })) };
}

/** `entry(i, j)` gives a number, or `[re, im]`. */
export function matrixOf(like, rows, cols, entry) {
  const a = zerosLike(like, rows, cols);
  const parts = partsOf(a);
  for (let i = 0, at = 0; i < rows; i++) {
    for (let j = 0; j < cols; j++, at += parts) {
      const value = entry(i, j);
      a.data[at] = value[0] ?? value;
      if (a.complex) a.data[at + 1] = value[1] ?? 0;
    }
  }
  return a;
}

/** As `[re, im]`. */
export function entryOf({ cols, complex, data }, i, j) {
  const at = i * cols + j;
  return complex ? [data[2 * at], data[2 * at + 1]] : [data[at], 0];
}

export const identityLike = (like, n) => matrixOf(like, n, n, (i, j) => Number(i === j));

export const transposed = (a) => matrixOf(a, a.cols, a.rows, (i, j) => entryOf(a, j, i));

export function adjoint(a) {
  const result = transposed(a);
  if (a.complex) for (let at = 1; at < result.data.length; at += 2) result.data[at] *= -1;
  return result;
}

export const leadingBlock = (a, rows, cols) => matrixOf(a, rows, cols, (i, j) => entryOf(a, i, j));

/** `a` times the diagonal matrix of real `factors`. */
export function scaledColumns(a, factors) {
  return { ...a, data: a.data.map((x, at) => x * factors[Math.floor(at / partsOf(a)) % a.cols]) };
}

export const difference = (a, b) => ({ ...a, data: a.data.map((x, at) => x - b.data[at]) });

/** By Netlib's GEMM, from right to left. */
export function product(...factors) {
  return factors.reduceRight((b, a) => {
    if (a.cols !== b.rows) throw new Error(`${a.rows}×${a.cols} times ${b.rows}×${b.cols}`);
    const c = zerosLike(a, a.rows, b.cols);
    if (c.data.length === 0 || a.cols === 0) return c;
    const [one, zero] = [1, 0].map((re) => ({ re, im: 0, complex: a.complex }));
    const sizes = ['row-major', 'no-transpose', 'no-transpose', a.rows, b.cols, a.cols];
    const operands = [one, a.data, a.cols, b.data, b.cols, zero, c.data, c.cols];
    callNetlib(a.complex ? 'zgemm' : 'dgemm', Float64Array, [...sizes, ...operands]);
    return c;
  });
}

/** The largest sum of moduli in a column. */
export function norm({ cols, complex, data }) {
  const sums = new Float64Array(cols);
  if (complex)
    for (let at = 0; at < data.length; at += 2) sums[(at / 2) % cols] += Math.hypot(data[at], data[at + 1]);
  else for (let at = 0; at < data.length; at++) sums[at % cols] += Math.abs(data[at]);
  return sums.reduce((most, sum) => Math.max(most, sum), 0);
}

/** Matrices of one shape as an array whose leading axes are `batch`. `layout` is that of `upload`. */
export function toDevice(device, dtype, members, batch = [], layout = 0) {
  const [{ rows, cols, data }] = members;
  const all = new Float64Array(members.length * data.length);
  members.forEach((member, index) => all.set(member.data, index * data.length));
  return upload(device, dtype, [...batch, rows, cols], all, layout);
}

/** Each member of an array of matrices. */
export async function fromDevice(x) {
  const [rows, cols] = x.shape.slice(-2);
  const [all, length] = [Float64Array.from(await x.read()), rows * cols * widthOf(x.dtype)];
  const count = x.shape.slice(0, -2).reduce((total, side) => total * side, 1);
  return Array.from({ length: count }, (_, index) => ({
    rows,
    cols,
    complex: widthOf(x.dtype) === 2,
    data: all.subarray(index * length, (index + 1) * length),
  }));
}
