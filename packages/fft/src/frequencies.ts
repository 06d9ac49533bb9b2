/** The frequencies that the elements of a spectrum stand for. */
import type { NdArray, ResultOptions } from '@warpline/array';
import { Call, RESULT_OPTIONS } from '@warpline/array/unstable';
import type { Device } from '@warpline/core';
import { checkChoice, checkCount, invalid, show } from '@warpline/kit';

type Real = 'f32' | 'f64';

/** Of `fftfreq` and `rfftfreq`. */
export interface FrequencyOptions<T extends Real = Real> extends ResultOptions<T> {
  /** The distance between samples, by default 1. */
  readonly d?: number | undefined;
  /** By default that of `out`, or else `f32`. */
  readonly dtype?: T | undefined;
}

const OPTIONS = [...RESULT_OPTIONS, 'd', 'dtype'];

function frequencies(
  name: string,
  isHalf: boolean,
  device: Device,
  n: number,
  options?: FrequencyOptions,
): NdArray<Real> {
  const call = new Call(name, device, [], options, OPTIONS);
  const { d = 1, dtype = options?.out?.dtype ?? 'f32' } = options ?? {};
  checkCount(`${name}: n`, n, 1);
  checkChoice(`${name}: dtype`, dtype, ['f32', 'f64']);
  if (!Number.isFinite(d) || d === 0)
    throw invalid(`${name}: d must be a finite number other than 0, but is ${show(d)}.`);
  const count = isHalf ? Math.floor(n / 2) + 1 : n;
  return call.result(dtype, [count], ({ buffer, offset }) => {
    const values = new (dtype === 'f32' ? Float32Array : Float64Array)(count);
    const spacing = 1 / (n * d);
    for (let k = 0; k < count; k++) values[k] = (isHalf || 2 * k < n ? k : k - n) * spacing;
    call.stream.write(buffer.subarray(offset, offset + count), values);
  });
}

/**
 * The frequencies of the result of `fft` for `n` samples, in cycles for each unit of `d`: 0, the positive ones, then the negative.
 *
 * @example
 * const hertz = fftfreq(device, 1024, { d: 1 / 48_000 });
 */
export function fftfreq<T extends Real = 'f32'>(
  device: Device,
  n: number,
  options?: FrequencyOptions<T>,
): NdArray<T> {
  return frequencies('fftfreq', false, device, n, options) as NdArray<T>;
}

/** The same for `rfft`, from 0 to `n / 2`. */
export function rfftfreq<T extends Real = 'f32'>(
  device: Device,
  n: number,
  options?: FrequencyOptions<T>,
): NdArray<T> {
  return frequencies('rfftfreq', true, device, n, options) as NdArray<T>;
}
