/** Chooses the method for a batch of matrices, and joins its stages. */
import type { Task } from '../frame/task.js';
import { copyMatrices, load, setIdentity, store } from '../frame/transfer.js';
import { countIn, part, type Matrices, type Members } from '../frame/views.js';
import { factorQr } from '../qr/factor.js';
import { Reflectors } from '../qr/reflectors.js';
import { divideAndConquer } from './conquer/conquer.js';
import { jacobi, suitsJacobi } from './jacobi/jacobi.js';
import { reduce, type StoredReflectors } from './reduction/reduce.js';
import { realOf, type Targets } from './targets.js';

/** From this many rows for each column, QR saves the reduction more than it costs. */
const TALL = 1.6;

export const isTall = ({ rows, cols }: Members): boolean => rows >= TALL * cols;

const transposeOf = (a: Members): Members => ({
  ...a,
  rows: a.cols,
  cols: a.rows,
  rowStride: a.colStride,
  colStride: a.rowStride,
});

/** Real vectors in the corner of an identity matrix of the task's dtype, shaped like `to`. */
function embedded(task: Task, vectors: Matrices, to: Members): Matrices {
  if (vectors.dtype === task.dtype && vectors.rows === to.rows) return vectors;
  const whole = task.matrices(to.rows, to.cols, countIn(to));
  setIdentity(task, whole);
  const parts = task.precision.complex ? 2 : 1;
  copyMatrices(task, vectors, {
    ...vectors,
    buffer: whole.buffer.reinterpret(vectors.dtype),
    colStride: parts * whole.colStride,
    rowStride: parts,
    batch: { count: countIn(to), stride: parts * whole.batch!.stride },
  });
  return whole;
}

function transformBack(task: Task, { vectors, tau }: StoredReflectors, ofBand: Matrices, to: Members): void {
  task.borrowing(() => {
    const result = embedded(task, ofBand, to);
    new Reflectors(task, vectors, tau).apply(result);
    store(task, result, to);
  });
}

function throughBand(task: Task, a: Members, hermitian: boolean, to: Targets): void {
  const { matrix, scale } = load(task, a, {
    part: hermitian ? 'hermitian' : 'all',
    scaling: 'unit',
    pad: 'rows',
  });
  const form = hermitian ? 'tridiagonal' : 'bidiagonal';
  const { band, left, right } = reduce(task, part(matrix, 0, 0, a.rows, a.cols), form, !!to.right);
  task.free(matrix.buffer);
  const banded = { band, side: a.cols, count: countIn(a), bidiagonal: !hermitian };
  const { values, vectors } = divideAndConquer(task, banded, !!to.right);
  store(task, values, to.values, { times: scale });
  if (to.right) transformBack(task, right, vectors[0]!, to.right);
  if (to.left) transformBack(task, left, vectors[1]!, to.left);
}

/** The triangle of a matrix that `factorQr` has overwritten. */
export function triangleOf(task: Task, factored: Matrices): Matrices {
  const triangle = task.matrices(factored.cols, factored.cols, countIn(factored));
  copyMatrices(task, factored, triangle, 'upper');
  return triangle;
}

function throughQr(task: Task, a: Members, to: Targets): void {
  const { matrix, scale } = load(task, a, { scaling: 'unit' });
  const qr = factorQr(task, matrix);
  const values = task.matrices(a.cols, 1, countIn(a), realOf(task.dtype));
  const left = to.left && task.matrices(a.rows, to.left.cols, countIn(a));
  if (left) setIdentity(task, left);
  decomposeSingular(task, triangleOf(task, matrix), {
    values,
    left: left && part(left, 0, 0, a.cols, a.cols),
    right: to.right,
  });
  store(task, values, to.values, { times: scale });
  if (!left) return;
  qr.apply(left);
  store(task, left, to.left);
}

/** Reads the lower triangle. */
export function decomposeHermitian(task: Task, a: Members, to: Targets): void {
  if (a.rows * countIn(a) === 0) return;
  if (suitsJacobi(task, a.rows, a.cols, to)) jacobi(task, a, true, to);
  else throughBand(task, a, true, to);
}

export function decomposeSingular(task: Task, a: Members, to: Targets): void {
  if (a.rows < a.cols)
    return decomposeSingular(task, transposeOf(a), { ...to, left: to.right, right: to.left });
  task.borrowing(() => {
    if (a.cols * countIn(a) === 0) return to.left && setIdentity(task, to.left);
    if (suitsJacobi(task, a.rows, a.cols, to)) jacobi(task, a, false, to);
    else if (isTall(a)) throughQr(task, a, to);
    else throughBand(task, a, false, to);
  });
}
