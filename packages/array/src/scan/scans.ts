/** The scans: what each makes of its options. */
import type { Dtype } from '@warpline/core';
import { invalid, show } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import { sumDtype, type InexactDtype, type RealDtype, type SumDtype } from '../dtypes.js';
import { conversion } from '../elementwise/conversions.js';
import { restated } from '../elementwise/element-function.js';
import { axisOf, countOf, showShape } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { convertedDtype, identityIn } from '../reduce/dtypes.js';
import type { Job } from '../reduce/job.js';
import { monoidOf } from '../reduce/monoids.js';
import type { IdentityOptions } from '../reduce/reductions.js';
import { runScan } from './run.js';

/** What both scans take. */
interface ScanOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** It may be left out for an array with one axis. */
  readonly axis?: number | undefined;
  /** Leaves each element out of its own result, so that the first is the identity. */
  readonly exclusive?: boolean | undefined;
}

const OPTIONS = [...RESULT_OPTIONS, 'axis', 'exclusive', 'dtype'];
const CUSTOM_OPTIONS = [...OPTIONS, 'identity'];

function scanWith(
  call: Call,
  x: NdArray,
  { axis: given, exclusive = false }: ScanOptions,
  { fn, monoid, constants }: Pick<Job, 'fn' | 'monoid' | 'constants'>,
): never {
  const { name, info, executor } = call;
  const { shape } = x;
  if (given === undefined && shape.length !== 1)
    throw invalid(
      `${name}: the shape is ${showShape(shape)}, so give an axis, or reshape(-1) to scan it all.`,
    );
  if (typeof exclusive !== 'boolean')
    throw invalid(`${name}: exclusive must be true or false, but is ${show(exclusive)}.`);
  const axis = axisOf(name, given === undefined ? 0 : given, shape);
  const [runs, length, inner] = [countOf(shape.slice(0, axis)), shape[axis]!, countOf(shape.slice(axis + 1))];
  const write = (to: NdArray): void =>
    call.withContiguous(x, ({ buffer, offset, dtype }) => {
      const job = { info, monoid, inputs: [dtype], executor, constants, fn, operands: [buffer] };
      const target = { buffer: to.buffer, offset: to.offset, takesStates: false };
      runScan({ job, origin: offset, target, exclusive, runs, length, inner });
    });
  return call.result(monoid.result, shape, write, { inPlace: true }) as never;
}

/** The running sum along an axis. Integers are summed in 64 bits, unless there is a `dtype`. */
export function cumulativeSum<T extends InexactDtype>(
  x: NdArray<T>,
  options?: ScanOptions<NoInfer<T>> & { readonly dtype?: undefined },
): NdArray<T>;
export function cumulativeSum<T extends Dtype, D extends Dtype = SumDtype<T>>(
  x: NdArray<T>,
  options?: ScanOptions<NoInfer<D>> & { readonly dtype?: D },
): NdArray<NoInfer<D>>;
export function cumulativeSum(
  x: NdArray,
  options?: ScanOptions & { readonly dtype?: Dtype | undefined },
): NdArray {
  const call = Call.on('cumulativeSum', { x }, options, OPTIONS);
  const term = convertedDtype(call.name, x.dtype, options?.dtype);
  const monoid = monoidOf(call.info, 'sum', term, options?.dtype ?? sumDtype(term));
  return scanWith(call, x, options ?? {}, { fn: conversion(x.dtype, term), monoid, constants: [] });
}

/**
 * The running result of `fn` along an axis. It must be associative, but need not commute.
 *
 * @example
 * const peaks = scan((a, b) => Math.max(a, b), prices, { identity: -Infinity });
 */
export function scan<T extends RealDtype, D extends RealDtype = T>(
  fn: (a: number, b: number) => number | boolean,
  x: NdArray<T>,
  options: ScanOptions<NoInfer<D>> & IdentityOptions<D>,
): NdArray<NoInfer<D>> {
  const call = Call.on('scan', { x }, options, CUSTOM_OPTIONS);
  const dtype = convertedDtype('scan', x.dtype, options?.dtype);
  return scanWith(call, x, options, {
    fn: restated('scan', fn, [dtype, dtype], dtype),
    monoid: monoidOf(call.info, 'custom', dtype, dtype),
    constants: [identityIn('scan', dtype, options?.identity)],
  });
}
