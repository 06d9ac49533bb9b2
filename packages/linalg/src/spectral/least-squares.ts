/** Least squares and the pseudo-inverse, from the singular values that stand out from rounding. */
import type { NdArray, ResultOptions } from '@warpline/array';
import { broadcastShapes, Call, countOf } from '@warpline/array/unstable';
import type { BufferView } from '@warpline/core';
import { invalid, precisionOf, show, template } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import { rightSidesOf, shapeOfMatrices, type FloatDtype } from '../frame/operands.js';
import { OPTIONS, perform, type LinalgOptions } from '../frame/perform.js';
import type { Task } from '../frame/task.js';
import { load, store } from '../frame/transfer.js';
import {
  countIn,
  matrixArguments,
  matrixParameters,
  memberOf,
  membersOf,
  part,
  type Matrices,
} from '../frame/views.js';
import { factorQr } from '../qr/factor.js';
import { digitsOf } from './arithmetic.js';
import { decomposeSingular, isTall, triangleOf } from './decompose.js';
import { realOf } from './targets.js';

/** What `lstsq` and `pinv` take. */
export interface RankOptions extends LinalgOptions {
  /** Singular values up to this times the largest count as zero. By default it is ε·min(m, n). */
  readonly rtol?: number | undefined;
}

/** What `lstsq` gives. */
export interface LeastSquares<T extends FloatDtype = FloatDtype> {
  readonly x: NdArray<T>;
  /** How many singular values counted, in the shape of the batch. */
  readonly rank: NdArray<'u32'>;
}

const RANK_OPTIONS = [...OPTIONS, 'rtol'];

function toleranceOf({ name }: Call, { dtype, shape }: NdArray, options: RankOptions | undefined): number {
  const { rtol = 2 ** (1 - digitsOf(precisionOf(dtype))) * Math.min(...shape.slice(-2)) } = options ?? {};
  if (Number.isFinite(rtol) && rtol >= 0) return Math.min(rtol, 1);
  throw invalid(`${name}: rtol must be a finite number that is not negative, but is ${show(rtol)}.`);
}

const divideKernel = template<null>(
  'divide_rows',
  (precision) => `${kernelCode(precision)}
  kernel void divide_rows(${matrixParameters('c')}, uint rows, uint cols, global const real *s, int4 s_at, real rtol, global uint *rank) {
    uint i = get_global_id(0) % rows, j = get_global_id(0) / rows, member = get_global_id(1);
    real least = rtol * AT(s, member, 0, 0), own = AT(s, member, i, 0);
    if (j < cols) AT(c, member, i, j) = own > least ? AT(c, member, i, j) / own : from_real(0);
    if (j == 0 && own > least && (i + 1 == rows || AT(s, member, i + 1, 0) <= least)) rank[member] = i + 1;
  }`,
);

/** a = left·diag(values)·rightᵀ. One matrix serves every member of a batch. */
function decomposed(task: Task, a: Matrices): Record<'left' | 'values' | 'right', Matrices> {
  const [count, least] = [countIn(a), Math.min(a.rows, a.cols)];
  const values = task.matrices(least, 1, count, realOf(task.dtype));
  const [left, right] = [task.matrices(a.rows, least, count), task.matrices(a.cols, least, count)];
  decomposeSingular(task, a, { values, left, right });
  const shared = (each: Matrices): Matrices => (count === 1 ? memberOf(each, 0) : each);
  return { left: shared(left), values: shared(values), right: shared(right) };
}

/** Divides each row by its singular value, or clears it if that does not count. A rank of 0 is not written. */
function divideRows(task: Task, c: Matrices, values: Matrices, rtol: number, rank: BufferView): void {
  task.executor.launch(
    divideKernel(task.precision, null),
    { global: [c.rows * Math.max(c.cols, 1), countIn(c)] },
    [...[...matrixArguments(c), c.rows, c.cols], ...[...matrixArguments(values), rtol, rank]],
  );
}

function product(task: Task, a: Matrices, b: Matrices): Matrices {
  const c = task.matrices(a.rows, b.cols);
  task.blas.gemm({ a, b, c });
  return c;
}

/** With fewer rows, QR costs more than it saves. */
const LEAST_TO_SHORTEN = 13;

/** A square problem with the same solution, so that a tall matrix's singular vectors are never formed. */
function shortened(task: Task, a: Matrices, b: Matrices): [Matrices, Matrices] {
  const pays = isTall(a) && a.rows >= LEAST_TO_SHORTEN;
  if (!pays || a.cols * b.cols * countIn(a) === 0 || countIn(a) !== countIn(b)) return [a, b];
  factorQr(task, a).apply(b, 'adjoint');
  return [triangleOf(task, a), part(b, 0, 0, a.cols, b.cols)];
}

/**
 * The `x` of least norm among those that minimise ‖a·x − b‖, for any shape and rank. `b` is one vector, or has a column for
 * each problem. Batches broadcast.
 *
 * @example
 * const { x: coefficients } = await lstsq(powers, observed);
 */
export function lstsq<T extends FloatDtype>(
  a: NdArray<T>,
  b: NdArray<NoInfer<T>>,
  options?: RankOptions,
): Promise<LeastSquares<T>> {
  const call = Call.on('lstsq', { a, b }, options, RANK_OPTIONS);
  const { batch: own, cols } = shapeOfMatrices(call, 'a', a);
  const sides = rightSidesOf(call, 'a', a, b);
  const batch = broadcastShapes('lstsq: the batches', [own, sides.shape.slice(0, -2)]);
  const rtol = toleranceOf(call, a, options);
  return perform<undefined, LeastSquares<T>>(call, a.dtype, batch, options, (task) => {
    const x = call.empty(a.dtype, [...batch, cols, ...b.shape.slice(1).slice(-1)]);
    const rank = call.empty('u32', batch);
    if (task.count === 0) return { x, rank };
    const given = load(task, membersOf(call, a, countOf(own) === 1 ? own : batch), { scaling: 'unit' });
    const wanted = load(task, membersOf(call, sides, batch), { scaling: 'columns' });
    const [matrix, columns] = shortened(task, given.matrix, wanted.matrix);
    const { left, values, right } = decomposed(task, matrix);
    const along = product(task, left.H, columns);
    call.executor.clear(rank.buffer);
    divideRows(task, along, values, rtol, rank.buffer);
    const over = { ...given.scale!, memberStride: countOf(own) === 1 ? 0 : 1 };
    const to = membersOf(call, x.reshape([...batch, cols, columns.cols]));
    store(task, product(task, right.T.H, along), to, { times: wanted.scale, over });
    return { x, rank };
  });
}

/** The Moore–Penrose pseudo-inverse, for any shape and rank. */
export function pinv<T extends FloatDtype>(
  a: NdArray<T>,
  options?: RankOptions & ResultOptions<NoInfer<T>>,
): Promise<NdArray<T>> {
  const call = Call.on('pinv', { a }, options, [...RANK_OPTIONS, 'out']);
  const { batch, rows, cols } = shapeOfMatrices(call, 'a', a);
  const rtol = toleranceOf(call, a, options);
  return perform<undefined, NdArray<T>>(call, a.dtype, batch, options, (task) =>
    call.result(a.dtype, [...batch, cols, rows], (inverse) => {
      const { matrix, scale } = load(task, membersOf(call, a), { scaling: 'unit' });
      const { left, values, right } = decomposed(task, matrix);
      divideRows(task, left.T, values, rtol, task.alloc('u32', task.count));
      store(task, product(task, right.T.H, left.H), membersOf(call, inverse), { over: scale });
    }),
  );
}
