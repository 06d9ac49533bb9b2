/** The functions that factor matrices by direct methods. Leading axes are a batch. */
import type { NdArray } from '@warpline/array';
import { Call, copyElements } from '@warpline/array/unstable';
import { formatOf, type BufferView } from '@warpline/core';
import { factorCholesky } from './cholesky/factor.js';
import { checkFlag, shapeOfMatrices, squareShapeOf, type FloatDtype, type RealOf } from './frame/operands.js';
import {
  FACTOR_OPTIONS,
  perform,
  type FactorOptions,
  type MaybeInfo,
  type Outcome,
} from './frame/perform.js';
import { columnsIn, replaying } from './frame/replay.js';
import type { Task } from './frame/task.js';
import { load, padded, setIdentity, store } from './frame/transfer.js';
import { arrayOf, membersOf, type Members } from './frame/views.js';
import { storeDeterminants, type Determinants } from './lu/determinant.js';
import { factorLu } from './lu/factor.js';
import { factorQr } from './qr/factor.js';
import { smallCholesky, smallDeterminants, smallLu, smallQr } from './small/factors.js';
import { reportZeroPivot } from './solve/pivots.js';
import type { SolutionOptions } from './solvers.js';

/** P·A = L·U. */
export interface LuFactors<T extends FloatDtype = FloatDtype> {
  /** U, with L below it. L's diagonal of ones is left out. */
  readonly lu: NdArray<T>;
  /** P, as in LAPACK but from 0: each row `i` in turn was swapped with row `pivots[i]`. */
  readonly pivots: NdArray<'u32'>;
}

/** A = Q·R. */
export interface QrFactors<T extends FloatDtype = FloatDtype> {
  /** Its columns are orthonormal. */
  readonly q: NdArray<T>;
  /** Upper triangular, with a real diagonal of either sign. */
  readonly r: NdArray<T>;
}

/** What `qr` takes. */
export interface QrOptions<Info extends MaybeInfo = MaybeInfo> extends FactorOptions<Info> {
  /** Makes `q` square. By default it has as many columns as the shorter side of `a`. */
  readonly fullMatrices?: boolean | undefined;
}

/** A determinant, as `sign * exp(logabsdet)`. */
export interface LogDeterminant<T extends FloatDtype = FloatDtype, Real extends FloatDtype = RealOf<T>> {
  /** Of modulus 1, or 0 for a singular matrix. */
  readonly sign: NdArray<T>;
  /** -∞ for a singular matrix. */
  readonly logabsdet: NdArray<Real>;
}

const CHOLESKY_OPTIONS = [...FACTOR_OPTIONS, 'out'];
const QR_OPTIONS = [...FACTOR_OPTIONS, 'fullMatrices'];

export function choleskyInto(task: Task, a: Members, l: Members): void {
  if (smallCholesky(task, a, l)) return;
  replaying(task, 'cholesky', { a }, { l }, (task, { a, l }) => {
    const { matrix, scale } = load(task, a, { part: 'lower', scaling: 'range', pad: 'identity' });
    store(task, factorCholesky(task, matrix), l, { part: 'lower', times: scale, root: true });
  });
}

/** The lower triangular `l` with `l·lᴴ = a`, for a positive definite `a` of which only the lower triangle is read. */
export function cholesky<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  options?: SolutionOptions<NoInfer<T>, Info>,
): Outcome<Info, NdArray<T>> {
  const call = Call.on('cholesky', { a }, options, CHOLESKY_OPTIONS);
  const { batch } = squareShapeOf(call, 'a', a);
  const work = (task: Task): NdArray<T> =>
    call.result(a.dtype, a.shape, (l) => choleskyInto(task, membersOf(call, a), membersOf(call, l)));
  return perform(call, a.dtype, batch, options, work, 'indefinite');
}

export function luInto(task: Task, a: Members, lu: Members, pivots: BufferView, reportsZero: boolean): void {
  if (smallLu(task, a, lu, pivots, reportsZero)) return;
  const steps = Math.min(a.rows, a.cols);
  const outputs = { lu, swaps: columnsIn(pivots, task.count) };
  replaying(task, `lu ${reportsZero}`, { a }, outputs, (task, { a, lu, swaps }) => {
    const { matrix, scale } = load(task, a, { scaling: 'range', pad: 'zeros' });
    copyElements(task.executor, arrayOf({ ...factorLu(task, matrix), rows: steps }), arrayOf(swaps));
    store(task, matrix, lu, { times: scale, scalesUpper: true });
    if (reportsZero) reportZeroPivot(task, matrix, steps);
  });
}

/** LU with row pivoting, of any shape. A singular matrix has factors too: only `info` tells of its zero pivot. */
export function lu<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  options?: FactorOptions<Info>,
): Outcome<Info, LuFactors<T>> {
  const call = Call.on('lu', { a }, options, FACTOR_OPTIONS);
  const { batch, rows, cols } = shapeOfMatrices(call, 'a', a);
  const [steps, reportsZero] = [Math.min(rows, cols), options?.info !== undefined];
  return perform(call, a.dtype, batch, options, (task) => {
    const factors = { lu: call.empty(a.dtype, a.shape), pivots: call.empty('u32', [...batch, steps]) };
    if (a.size > 0)
      luInto(task, membersOf(call, a), membersOf(call, factors.lu), factors.pivots.buffer, reportsZero);
    return factors;
  });
}

export function qrInto(task: Task, a: Members, q: Members, r: Members): void {
  if (smallQr(task, a, q, r)) return;
  replaying(task, 'qr', { a }, { q, r }, (task, { a, q, r }) => {
    const { matrix, scale } = load(task, a, { scaling: 'columns', pad: 'zeros' });
    const unitary = factorQr(task, matrix);
    store(task, { ...matrix, cols: a.cols }, r, { part: 'upper', times: scale });
    task.free(matrix.buffer);
    store(task, unitary.form(padded(q.cols)), q);
  });
}

/** QR by Householder reflections, of any shape and rank. */
export function qr<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  options?: QrOptions<Info>,
): Outcome<Info, QrFactors<T>> {
  const call = Call.on('qr', { a }, options, QR_OPTIONS);
  const { batch, rows, cols } = shapeOfMatrices(call, 'a', a);
  checkFlag(call, 'fullMatrices', options?.fullMatrices);
  const inner = options?.fullMatrices ? rows : Math.min(rows, cols);
  return perform(call, a.dtype, batch, options, (task) => {
    const q = call.empty(a.dtype, [...batch, rows, inner]);
    const r = call.empty(a.dtype, [...batch, inner, cols]);
    if (a.size === 0) setIdentity(task, membersOf(call, q));
    else qrInto(task, membersOf(call, a), membersOf(call, q), membersOf(call, r));
    return { q, r };
  });
}

function determinantsInto(task: Task, a: Members, to: Determinants): void {
  if (smallDeterminants(task, a, to)) return;
  const outputs = {
    signs: columnsIn(to.signs, task.count),
    logarithms: columnsIn(to.logarithms, task.count),
  };
  replaying(task, 'slogdet', { a }, outputs, (task, { a, signs, logarithms }) => {
    const { matrix, scale } = load(task, a, { scaling: 'range', pad: 'zeros' });
    const factors = { lu: matrix, pivots: factorLu(task, matrix), scale: scale! };
    storeDeterminants(task, a.rows, factors, { signs: signs.buffer, logarithms: logarithms.buffer });
  });
}

/** The sign of the determinant and the logarithm of its modulus, neither of which can overflow. */
export function slogdet<T extends 'f32' | 'f64', Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  options?: FactorOptions<Info>,
): Outcome<Info, LogDeterminant<T, T>>;
export function slogdet<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  options?: FactorOptions<Info>,
): Outcome<Info, LogDeterminant<T>>;
export function slogdet<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  options?: FactorOptions<Info>,
): Outcome<Info, LogDeterminant<T>> {
  const call = Call.on('slogdet', { a }, options, FACTOR_OPTIONS);
  const { batch } = squareShapeOf(call, 'a', a);
  return perform(call, a.dtype, batch, options, (task) => {
    const sign = call.empty(a.dtype, batch);
    const logabsdet = call.empty(formatOf(a.dtype).component as RealOf<T>, batch);
    const [from, to] = [membersOf(call, a), { signs: sign.buffer, logarithms: logabsdet.buffer }];
    if (a.size === 0) {
      setIdentity(task, membersOf(call, sign.reshape(task.count, 1, 1)));
      call.executor.clear(logabsdet.buffer);
    } else determinantsInto(task, from, to);
    return { sign, logabsdet };
  });
}
