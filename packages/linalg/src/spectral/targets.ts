import type { NdArray } from '@warpline/array';
import type { Call } from '@warpline/array/unstable';
import { formatOf } from '@warpline/core';
import type { FloatDtype, RealOf } from '../frame/operands.js';
import { membersOf, type Members } from '../frame/views.js';

/** Where a decomposition goes. Without `right`, only the values are computed. */
export interface Targets {
  /** A real column. */
  readonly values: Members;
  /** Such that the matrix is left·diag(values)·rightᵀ, with a plain transpose. An eigenproblem has only `right`. */
  readonly left?: Members | undefined;
  readonly right?: Members | undefined;
}

/** The dtype of the values of a matrix. */
export const realOf = <T extends FloatDtype>(dtype: T): RealOf<T> => formatOf(dtype).component as RealOf<T>;

/** A contiguous array with a list for each member, as columns. */
export const columnsOf = (call: Call, values: NdArray): Members =>
  membersOf(call, values.reshape([...values.shape, 1]));
