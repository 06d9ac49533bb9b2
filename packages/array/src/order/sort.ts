import type { Dtype } from '@warpline/core';
import { invalid, show } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import type { RealDtype } from '../dtypes.js';
import { copyElements } from '../elementwise/copy.js';
import { runOf } from '../host-access.js';
import { axisOf, isContiguous } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { checkOrdered, orderingOf } from './ordering.js';
import { sortRows } from './rows.js';

/** What `sort` and `argsort` take. */
interface SortOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** By default the last. */
  readonly axis?: number | undefined;
  /** The reverse order, in which NaN is first. Equal elements still keep theirs. */
  readonly descending?: boolean | undefined;
}

const SORT_OPTIONS = ['axis', 'descending', ...RESULT_OPTIONS];

function sortAlong(name: 'sort' | 'argsort', x: NdArray, options: SortOptions | undefined): NdArray {
  const call = Call.on(name, { x }, options, SORT_OPTIONS);
  checkOrdered(`${name}: x`, x.dtype);
  const { axis: given = -1, descending = false } = options ?? {};
  if (typeof descending !== 'boolean')
    throw invalid(`${name}: descending must be true or false, but is ${show(descending)}.`);
  const axis = axisOf(name, given, x.shape);
  const length = x.shape[axis]!;
  const axes = [...[...x.shape.keys()].filter((each) => each !== axis), axis];

  const sortInto = (rows: NdArray): void =>
    call.withContiguous(x.transpose(axes), (keys) =>
      sortRows(call.executor, {
        rows: x.size / length,
        length,
        keep: length,
        ordering: orderingOf(x.dtype, descending),
        keys: runOf(keys),
        [name === 'sort' ? 'sortedKeys' : 'sortedLabels']: runOf(rows),
      }),
    );
  const write = (to: NdArray): void => {
    const rows = to.transpose(axes);
    if (isContiguous(rows)) return sortInto(rows);
    call.withScratch(to.dtype, rows.shape, (packed) => {
      sortInto(packed);
      copyElements(call.executor, packed, rows);
    });
  };
  return call.result(name === 'sort' ? x.dtype : 'u32', x.shape, write, { strided: true });
}

/** The elements along an axis, in the order of a typed array's `sort`: -0 before 0, and NaN last. It is stable. */
export function sort<T extends RealDtype>(x: NdArray<T>, options?: SortOptions<NoInfer<T>>): NdArray<T> {
  return sortAlong('sort', x, options) as NdArray<T>;
}

/** The indices along an axis that `sort` takes its elements from. Those of equal elements ascend. */
export function argsort(x: NdArray<RealDtype>, options?: SortOptions<'u32'>): NdArray<'u32'> {
  return sortAlong('argsort', x, options) as NdArray<'u32'>;
}
