/** Netlib's LAPACK and its matrix generator, always in double precision. */
import { existsSync } from 'node:fs';
import koffi from 'koffi';
import { netlib } from '../../../blas/test/sweep/netlib.js';
import { transposed, zerosLike } from './host-matrix.js';

// Debian's own path comes first, since liblapack.so.3 may be a link to OpenBLAS.
const debian = ['x86_64', 'aarch64']
  .map((cpu) => `/usr/lib/${cpu}-linux-gnu/lapack/liblapack.so.3`)
  .find(existsSync);

function load() {
  try {
    return (
      netlib && { solvers: koffi.load(debian ?? 'liblapack.so.3'), generator: koffi.load('libtmglib.so.3') }
    );
  } catch (error) {
    if (process.env.WARPLINE_REQUIRE?.split(',').includes('netlib')) throw error;
    process.stderr.write('Skipping the comparisons with LAPACK: install liblapack3 and libtmglib3.\n');
    return undefined;
  }
}

/** Absent where the libraries are. */
export const lapack = load();

const functions = new Map();

/**
 * Calls a routine such as `dgetrf` with every argument but the last, `INFO`, which it returns. A number is an integer, a
 * string is one character, and anything else is a typed array. Matrices are column-major.
 */
export function callLapack(name, ...args) {
  const info = new Int32Array(1);
  const pointers = args.map((arg) =>
    typeof arg === 'number' ? Int32Array.of(arg) : typeof arg === 'string' ? Buffer.from(arg) : arg,
  );
  // Fortran takes the length of each string after all else.
  const lengths = args.filter((arg) => typeof arg === 'string').map(() => 1);
  if (!functions.has(name)) {
    const types = [...[...pointers, info].map(() => 'void *'), ...lengths.map(() => 'size_t')];
    const library = /^.latm/.test(name) ? lapack.generator : lapack.solvers;
    functions.set(name, library.func(`${name}_`, 'void', types));
  }
  functions.get(name)(...pointers, info, ...lengths);
  return info[0];
}

function succeed(name, ...args) {
  const info = callLapack(name, ...args);
  if (info !== 0) throw new Error(`${name} gave the status ${info}`);
}

/** `WORK`, `LWORK` and, for a complex routine, `RWORK`. */
function workspace({ rows, cols, complex }, more = 0) {
  const length = 70 * (rows + cols + more);
  return [new Float64Array(2 * length), length, ...(complex ? [new Float64Array(length)] : [])];
}

/** Ascending. */
export function eigenvaluesOf(a) {
  const values = new Float64Array(a.rows);
  if (a.rows > 0)
    succeed(a.complex ? 'zheev' : 'dsyev', 'N', 'U', a.rows, a.data.slice(), a.rows, values, ...workspace(a));
  return values;
}

/** Descending. */
export function singularValuesOf(a) {
  const values = new Float64Array(Math.min(a.rows, a.cols));
  const unused = [new Float64Array(2), 1];
  const operands = [a.cols, a.rows, a.data.slice(), a.cols, values, ...unused, ...unused];
  if (values.length > 0) succeed(a.complex ? 'zgesvd' : 'dgesvd', 'N', 'N', ...operands, ...workspace(a));
  return values;
}

/** The least-squares solution of least norm, without the singular values up to `rtol` times the largest. */
export function leastSquaresOf(a, b, rtol) {
  const x = zerosLike(a, a.cols, b.cols);
  if (a.data.length === 0) return { x, rank: 0 };
  const sides = zerosLike(a, Math.max(a.rows, a.cols), Math.max(b.cols, 1));
  sides.data.set(b.data);
  const [columns, rank] = [transposed(sides), new Int32Array(1)];
  const operands = [a.rows, a.cols, sides.cols, transposed(a).data, a.rows, columns.data, sides.rows];
  const results = [new Float64Array(sides.rows), Float64Array.of(rtol), rank];
  succeed(a.complex ? 'zgelss' : 'dgelss', ...operands, ...results, ...workspace(a, b.cols));
  x.data.set(transposed(columns).data.subarray(0, x.data.length));
  return { x, rank: rank[0] };
}
