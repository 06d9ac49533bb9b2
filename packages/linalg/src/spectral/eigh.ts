import type { NdArray, ResultOptions } from '@warpline/array';
import { Call } from '@warpline/array/unstable';
import { squareShapeOf, type FloatDtype, type RealOf } from '../frame/operands.js';
import { OPTIONS, perform, type LinalgOptions } from '../frame/perform.js';
import { membersOf } from '../frame/views.js';
import { decomposeHermitian } from './decompose.js';
import { columnsOf, realOf } from './targets.js';

/** What `eigh` gives. */
export interface Eigenpairs<T extends FloatDtype = FloatDtype, Real extends FloatDtype = RealOf<T>> {
  /** Ascending. */
  readonly eigenvalues: NdArray<Real>;
  /** Orthonormal columns, in the order of the values. */
  readonly eigenvectors: NdArray<T>;
}

/**
 * The eigenvalues and eigenvectors of symmetric or Hermitian matrices, of which the lower triangle is read.
 *
 * @example
 * const { eigenvalues, eigenvectors } = await eigh(covariance);
 */
export function eigh<T extends 'f32' | 'f64'>(
  a: NdArray<T>,
  options?: LinalgOptions,
): Promise<Eigenpairs<T, T>>;
export function eigh<T extends FloatDtype>(a: NdArray<T>, options?: LinalgOptions): Promise<Eigenpairs<T>>;
export function eigh<T extends FloatDtype>(a: NdArray<T>, options?: LinalgOptions): Promise<Eigenpairs<T>> {
  const call = Call.on('eigh', { a }, options, OPTIONS);
  const { batch, rows } = squareShapeOf(call, 'a', a);
  return perform<undefined, Eigenpairs<T>>(call, a.dtype, batch, options, (task) => {
    const eigenvalues = call.empty(realOf(a.dtype), [...batch, rows]);
    const eigenvectors = call.empty(a.dtype, a.shape);
    decomposeHermitian(task, membersOf(call, a), {
      values: columnsOf(call, eigenvalues),
      right: membersOf(call, eigenvectors),
    });
    return { eigenvalues, eigenvectors };
  });
}

/** The eigenvalues of `eigh` alone, which take less time and memory. */
export function eigvalsh<T extends 'f32' | 'f64'>(
  a: NdArray<T>,
  options?: LinalgOptions & ResultOptions<NoInfer<T>>,
): Promise<NdArray<T>>;
export function eigvalsh<T extends FloatDtype>(
  a: NdArray<T>,
  options?: LinalgOptions & ResultOptions<RealOf<NoInfer<T>>>,
): Promise<NdArray<RealOf<T>>>;
export function eigvalsh<T extends FloatDtype>(
  a: NdArray<T>,
  options?: LinalgOptions & ResultOptions<RealOf<NoInfer<T>>>,
): Promise<NdArray<RealOf<T>>> {
  const call = Call.on('eigvalsh', { a }, options, [...OPTIONS, 'out']);
  const { batch, rows } = squareShapeOf(call, 'a', a);
  return perform<undefined, NdArray<RealOf<T>>>(call, a.dtype, batch, options, (task) =>
    call.result(realOf(a.dtype), [...batch, rows], (values) =>
      decomposeHermitian(task, membersOf(call, a), { values: columnsOf(call, values) }),
    ),
  );
}
