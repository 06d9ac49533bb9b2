/** A user's function of each element, and the conversion of each to another dtype. */
import type { Dtype } from '@warpline/core';
import { invalid } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions, type StreamOption, type Tolerance } from '../call.js';
import { isComplex, type FloatDtype, type RealDtype } from '../dtypes.js';
import type { Shape } from '../layout.js';
import { NdArray } from '../nd-array.js';
import { applyFunction } from './apply.js';
import { conversion } from './conversions.js';
import { copyElements } from './copy.js';
import { functionOver } from './element-function.js';
import { checkDtype, type ElementFunction } from './elements.js';
import type { Source } from './loop.js';
import { operandsOf } from './operands.js';
import type { Alike, FirstDtype, FunctionOf, MappedDtype, OperandList, UntypedResult } from './types.js';

const MAP_OPTIONS = [...RESULT_OPTIONS, 'dtype'];
const ANY_VIEW: Tolerance = { strided: true, inPlace: true };

/** The call's result, with `fn` of each element of the sources. */
export function mapped(call: Call, fn: ElementFunction, shape: Shape, sources: readonly Source[]): NdArray {
  return call.result(fn.dtype, shape, (to) => applyFunction(call.executor, fn, to, sources), ANY_VIEW);
}

export function copied(call: Call, x: NdArray): NdArray {
  return call.result(x.dtype, x.shape, (to) => copyElements(call.executor, x, to), ANY_VIEW);
}

/**
 * Applies a function to the elements of some arrays and numbers, which broadcast, in one kernel. It is compiled from
 * its text, and sees nothing outside itself. The result has `dtype`, or that of `out`. Otherwise it is `u8` for a
 * boolean, or has the widest float array's dtype.
 *
 * @example
 * const z = map((value, m, scale) => (value - m) * scale, [x, mean(x, { axis: 0 }), 2]);
 */
export function map<const Given extends OperandList, T extends RealDtype>(
  fn: FunctionOf<Given, number | boolean>,
  operands: Given,
  options: ResultOptions<NoInfer<T>> & { readonly dtype: T },
): NdArray<T>;
export function map<const Given extends OperandList, T extends RealDtype>(
  fn: FunctionOf<Given, number | boolean>,
  operands: Given,
  options: ResultOptions<T> & { readonly out: NdArray<T>; readonly dtype?: undefined },
): NdArray<T>;
export function map<const Given extends OperandList>(
  fn: FunctionOf<Given, number>,
  operands: Given & NoInfer<Alike<Given, FloatDtype>>,
  options?: StreamOption,
): NdArray<FirstDtype<Given>>;
export function map<const Given extends OperandList, Result extends UntypedResult<Given>>(
  fn: FunctionOf<Given, Result>,
  operands: Given,
  options?: StreamOption,
): NdArray<MappedDtype<Given, Result>>;
export function map(
  fn: unknown,
  given: unknown,
  options?: ResultOptions & { readonly dtype?: Dtype },
): NdArray {
  const operands = operandsOf('map', given);
  const call = new Call('map', operands.device, operands.arrays, options, MAP_OPTIONS);
  const dtype = options?.dtype ?? (options?.out instanceof NdArray ? options.out.dtype : undefined);
  return mapped(call, functionOver('map', fn, operands, dtype), operands.shape, operands.list);
}

/**
 * A copy with another dtype. A float is rounded once, to the nearest. An integer is truncated and wrapped, as in a typed
 * array, and NaN and the infinities give 0. A complex array becomes real only through `real`, `imag` or `abs`.
 */
export function astype<
  From extends Dtype,
  T extends ([From] extends ['c64' | 'c128'] ? 'c64' | 'c128' : Dtype),
>(x: NdArray<From>, dtype: T, options?: ResultOptions<NoInfer<T>>): NdArray<T>;
export function astype(x: NdArray, dtype: Dtype, options?: ResultOptions): NdArray {
  const call = Call.on('astype', { x }, options, RESULT_OPTIONS);
  checkDtype('astype', dtype);
  if (isComplex(x.dtype) && !isComplex(dtype))
    throw invalid(
      `astype: ${x.dtype} to ${dtype} would drop the imaginary parts. Take real(), imag() or abs().`,
    );
  return dtype === x.dtype ? copied(call, x) : mapped(call, conversion(x.dtype, dtype), x.shape, [x]);
}
