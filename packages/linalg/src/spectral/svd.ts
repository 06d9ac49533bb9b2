import type { NdArray, ResultOptions } from '@warpline/array';
import { Call } from '@warpline/array/unstable';
import { checkFlag, shapeOfMatrices, type FloatDtype, type RealOf } from '../frame/operands.js';
import { OPTIONS, perform, type LinalgOptions } from '../frame/perform.js';
import { membersOf } from '../frame/views.js';
import { decomposeSingular } from './decompose.js';
import { columnsOf, realOf } from './targets.js';

/** What `svd` takes. */
export interface SvdOptions extends LinalgOptions {
  /** Makes `u` and `vh` square. By default they have as many vectors as there are values. */
  readonly fullMatrices?: boolean | undefined;
}

/** What `svd` gives: the matrix is u·diag(s)·vh. */
export interface SingularTriplets<T extends FloatDtype = FloatDtype, Real extends FloatDtype = RealOf<T>> {
  /** Orthonormal columns. */
  readonly u: NdArray<T>;
  /** Descending. */
  readonly s: NdArray<Real>;
  /** Orthonormal rows. */
  readonly vh: NdArray<T>;
}

const SVD_OPTIONS = [...OPTIONS, 'fullMatrices'];

/**
 * The singular value decomposition of matrices of any shape and rank.
 *
 * @example
 * const { s, vh } = await svd(centred); // the rows of vh are the principal axes
 */
export function svd<T extends 'f32' | 'f64'>(
  a: NdArray<T>,
  options?: SvdOptions,
): Promise<SingularTriplets<T, T>>;
export function svd<T extends FloatDtype>(a: NdArray<T>, options?: SvdOptions): Promise<SingularTriplets<T>>;
export function svd<T extends FloatDtype>(a: NdArray<T>, options?: SvdOptions): Promise<SingularTriplets<T>> {
  const call = Call.on('svd', { a }, options, SVD_OPTIONS);
  const { batch, rows, cols } = shapeOfMatrices(call, 'a', a);
  const full = options?.fullMatrices;
  checkFlag(call, 'fullMatrices', full);
  const least = Math.min(rows, cols);
  return perform<undefined, SingularTriplets<T>>(call, a.dtype, batch, options, (task) => {
    const s = call.empty(realOf(a.dtype), [...batch, least]);
    const u = call.empty(a.dtype, [...batch, rows, full ? rows : least]);
    const vh = call.empty(a.dtype, [...batch, full ? cols : least, cols]);
    decomposeSingular(task, membersOf(call, a), {
      values: columnsOf(call, s),
      left: membersOf(call, u),
      right: membersOf(call, vh.mT),
    });
    return { u, s, vh };
  });
}

/** The singular values of `svd` alone, which take less time and memory. */
export function svdvals<T extends 'f32' | 'f64'>(
  a: NdArray<T>,
  options?: LinalgOptions & ResultOptions<NoInfer<T>>,
): Promise<NdArray<T>>;
export function svdvals<T extends FloatDtype>(
  a: NdArray<T>,
  options?: LinalgOptions & ResultOptions<RealOf<NoInfer<T>>>,
): Promise<NdArray<RealOf<T>>>;
export function svdvals<T extends FloatDtype>(
  a: NdArray<T>,
  options?: LinalgOptions & ResultOptions<RealOf<NoInfer<T>>>,
): Promise<NdArray<RealOf<T>>> {
  const call = Call.on('svdvals', { a }, options, [...OPTIONS, 'out']);
  const { batch, rows, cols } = shapeOfMatrices(call, 'a', a);
  return perform<undefined, NdArray<RealOf<T>>>(call, a.dtype, batch, options, (task) =>
    call.result(realOf(a.dtype), [...batch, Math.min(rows, cols)], (s) =>
      decomposeSingular(task, membersOf(call, a), { values: columnsOf(call, s) }),
    ),
  );
}
