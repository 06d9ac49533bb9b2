import type { NdArray } from '@warpline/array';
import type { Call, Shape } from '@warpline/array/unstable';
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

/** A new array for the values of each member, and the same as a target. */
export function emptyValues<T extends FloatDtype>(
  call: Call,
  dtype: T,
  batch: Shape,
  length: number,
): [NdArray<RealOf<T>>, Members] {
  const values = call.empty(formatOf(dtype).component as RealOf<T>, [...batch, length]);
  return [values, membersOf(call, values.reshape([...batch, length, 1]))];
}
