/** Arrays whose elements follow a rule. Each is made by commands, so a replay makes it again. */
import { formatOf, sizeOf, type Device, type Dtype, type Scalar } from '@warpline/core';
import { checkCount, checkInteger, hasDtype, invalid, show, templateRound } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import { isComplex, isInteger, type RealDtype } from '../dtypes.js';
import { shapeOf, type Shape } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { conversionCode } from './conversions.js';
import { fillElements } from './copy.js';
import { builtIn, checkDtype, elementCode, valueTypeOf, type ElementFunction } from './elements.js';

function callFor(name: string, device: Device, dtype: Dtype, options: ResultOptions | undefined): Call {
  const call = new Call(name, device, [], options, RESULT_OPTIONS);
  checkDtype(name, dtype);
  return call;
}

/** Refuses a value that a dtype cannot hold. A float holds any number, rounded. */
function checkValue(subject: string, dtype: Dtype, value: unknown): void {
  const { category } = formatOf(dtype);
  const refuse = (wanted: string): never => {
    throw invalid(`${subject} must be ${wanted} for ${dtype}, but is ${show(value)}.`);
  };
  if (category === 'float') {
    const { re, im } = (isComplex(dtype) ? (value ?? {}) : {}) as { re?: unknown; im?: unknown };
    if (typeof value === 'number' || (typeof re === 'number' && typeof im === 'number')) return;
    refuse(isComplex(dtype) ? 'a number or { re, im }' : 'a number');
  }
  const bits = 8 * sizeOf(dtype);
  const least = category === 'signed' ? -(2n ** BigInt(bits - 1)) : 0n;
  const most = least + 2n ** BigInt(bits) - 1n;
  const isWhole = Number.isSafeInteger(value) || (bits === 64 && typeof value === 'bigint');
  if (isWhole && (value as number) >= least && (value as number) <= most) return;
  refuse(`${bits === 64 ? 'a safe integer or a bigint' : 'a whole number'} from ${least} to ${most}`);
}

function filled<T extends Dtype>(call: Call, dtype: T, shape: Shape | number, value: Scalar): NdArray<T> {
  const fill = (to: NdArray): void => fillElements(call.executor, to, value);
  return call.result(dtype, shapeOf(call.name, shape), fill, { strided: true });
}

/** An array of zeros. */
export function zeros<T extends Dtype>(
  device: Device,
  dtype: T,
  shape: readonly number[] | number,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T> {
  return filled(callFor('zeros', device, dtype, options), dtype, shape, 0);
}

/** An array with `value` throughout. With `out`, it fills any view. */
export function full<T extends Dtype>(
  device: Device,
  dtype: T,
  shape: readonly number[] | number,
  value: Scalar<NoInfer<T>>,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T> {
  const call = callFor('full', device, dtype, options);
  checkValue('full: the value', dtype, value);
  return filled(call, dtype, shape, value);
}

/** Parts a call's last arguments, of which some numbers may be left out, from its options. */
function numbersAndOptions(
  rest: readonly unknown[],
  most: number,
): [(number | undefined)[], ResultOptions | undefined] {
  const at = rest.slice(0, most).findIndex((each) => typeof each === 'object');
  const count = at < 0 ? most : at;
  return [rest.slice(0, count) as number[], rest[count] as ResultOptions | undefined];
}

/** A matrix with ones on its diagonal and zeros elsewhere. By default it is square. */
export function eye<T extends Dtype>(
  device: Device,
  dtype: T,
  rows: number,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T>;
export function eye<T extends Dtype>(
  device: Device,
  dtype: T,
  rows: number,
  cols?: number,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T>;
export function eye(device: Device, dtype: Dtype, rows: number, ...rest: unknown[]): NdArray {
  const [[cols = rows], options] = numbersAndOptions(rest, 1);
  const call = callFor('eye', device, dtype, options);
  checkCount('eye: rows', rows);
  checkCount('eye: cols', cols);
  const fill = (to: NdArray): void => {
    fillElements(call.executor, to, 0);
    fillElements(call.executor, to.diagonal(), 1);
  };
  return call.result(dtype, [rows + 0, cols + 0], fill, { strided: true });
}

/** The product is rounded before the sum, as in JavaScript. */
const stepped = /* @__PURE__ */ builtIn(([working], dtype) => {
  const type = valueTypeOf(working!);
  return `#pragma OPENCL FP_CONTRACT OFF
  ${conversionCode('apply_dtype', working!, dtype)}
  ${valueTypeOf(dtype)} apply(uint i, ${type} start, ${type} step) { return apply_dtype(start + i * step); }`;
});

const ELEMENTS_PER_ITEM = 4;

const rangeKernel = /* @__PURE__ */ templateRound<ElementFunction, null>(
  'arange',
  ({ code, dtype, parameters: [working] }) => `
  ${code}
  ${elementCode('y', dtype)}
  kernel void arange(global y_element *y, uint origin, uint count, ${valueTypeOf(working!)} start, ${valueTypeOf(working!)} step) {
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) y_store(y + (origin + i), apply(i, start, step));
  }`,
);

/**
 * The numbers from `start`, by default 0, up to but not `stop`. Element `i` is `start + i * step`, and there are
 * `Math.ceil((stop - start) / step)` of them.
 */
export function arange<T extends RealDtype>(
  device: Device,
  dtype: T,
  stop: number,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T>;
export function arange<T extends RealDtype>(
  device: Device,
  dtype: T,
  start: number,
  stop: number,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T>;
export function arange<T extends RealDtype>(
  device: Device,
  dtype: T,
  start: number,
  stop: number,
  step?: number,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T>;
export function arange(device: Device, dtype: Dtype, ...rest: unknown[]): NdArray {
  const [[first, second, step = 1], options] = numbersAndOptions(rest, 3);
  const [start, stop] = (second === undefined ? [0, first] : [first, second]) as [number, number];
  const call = callFor('arange', device, dtype, options);
  if (isComplex(dtype)) throw invalid(`arange: ${dtype} has no order. Make a real array, and use astype().`);
  for (const [name, value] of Object.entries({ start, stop, step }))
    if (!Number.isFinite(value))
      throw invalid(`arange: the ${name} must be a finite number, but is ${show(value)}.`);
  if (step === 0) throw invalid('arange: the step is 0.');
  const count = Math.max(0, Math.ceil((stop - start) / step));
  const isWhole = isInteger(dtype);
  if (isWhole) checkInteger('arange: the step', step);
  if (isWhole && count > 0) {
    checkValue('arange: the start', dtype, start);
    checkValue('arange: the last element', dtype, start + (count - 1) * step);
  }
  const working = isWhole ? 'i64' : hasDtype(call.info, 'f64') ? 'f64' : 'f32';
  return call.result(dtype, [count], ({ buffer, offset }) =>
    call.executor.launch(
      rangeKernel(stepped([working], dtype), null),
      { global: Math.ceil(count / ELEMENTS_PER_ITEM) },
      [buffer, offset, count, start, step],
    ),
  );
}
