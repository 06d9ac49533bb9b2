import { DTYPE_NAMES, formatOf, sizeOf, type Device, type DeviceBuffer, type Dtype } from '@warpline/core';
import { checkChoice, checkDevice, invalid, precisionOf, show } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import { isComplex, isInteger, type InexactDtype, type IntegerDtype } from '../dtypes.js';
import { runOf } from '../host-access.js';
import { shapeOf, type Shape } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { countKernel, drawKernel, type Distribution } from './kernels.js';

interface DrawOptions<T extends Dtype> extends ResultOptions<T> {
  /** By default that of `out`, or else f32, or i32 for integers. */
  readonly dtype?: T;
}

const OPTIONS = ['dtype', ...RESULT_OPTIONS];

function wholeNumber(subject: string, value: number | bigint): bigint {
  if (typeof value === 'bigint' || Number.isInteger(value)) return BigInt(value);
  throw invalid(`${subject} must be a whole number or a bigint, but is ${show(value)}.`);
}

/** A source of random arrays, from `createRandom`. Each call, and each replay of one, draws new numbers. */
export class Random implements Disposable {
  readonly #key: readonly number[];
  /** How many calls have run, as two words. */
  readonly #calls: DeviceBuffer<'u32'>;

  /** @internal */
  constructor(device: Device, seed: bigint) {
    this.#key = [seed, seed >> 32n].map((part) => Number(BigInt.asUintN(32, part)));
    this.#calls = device.alloc('u32', 2);
  }

  /** Draws from [0, 1), for both parts of a complex number. They are the same on every driver. */
  uniform<T extends InexactDtype = 'f32'>(shape: readonly number[], options?: DrawOptions<T>): NdArray<T> {
    return this.#draw('uniform', shape, options, () => []);
  }

  /** Draws with a mean of 0 and a variance of 1, of which each part of a complex number has half. */
  normal<T extends InexactDtype = 'f32'>(shape: readonly number[], options?: DrawOptions<T>): NdArray<T> {
    return this.#draw('normal', shape, options, (dtype) => [isComplex(dtype) ? 0.5 : 1]);
  }

  /** Draws whole numbers from `low` up to, but without, `high`. They are the same on every driver. */
  integers<T extends IntegerDtype = 'i32'>(
    low: number | bigint,
    high: number | bigint,
    shape: readonly number[],
    options?: DrawOptions<T>,
  ): NdArray<T> {
    const [first, end] = [wholeNumber('integers: low', low), wholeNumber('integers: high', high)];
    if (first >= end) throw invalid(`integers: low is ${low}, so high must be above it, but is ${high}.`);
    return this.#draw('integers', shape, options, (dtype) => {
      const bits = 8 * sizeOf(dtype);
      const wrap = formatOf(dtype).category === 'signed' ? 'asIntN' : 'asUintN';
      if ([first, end - 1n].some((bound) => BigInt[wrap](bits, bound) !== bound))
        throw invalid(`integers: ${low} to ${end - 1n} do not all fit in ${dtype}. Pass another dtype.`);
      return [first, end - 1n - first].map((value) =>
        bits === 64 ? BigInt.asUintN(64, value) : Number(BigInt.asUintN(32, value)),
      );
    });
  }

  /** Frees its counter. */
  dispose(): void {
    this.#calls.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #draw<T extends Dtype>(
    distribution: Distribution,
    shape: Shape,
    options: DrawOptions<T> | undefined,
    parametersFor: (dtype: Dtype) => readonly unknown[],
  ): NdArray<T> {
    const call = new Call(distribution, this.#calls.device, [], options, OPTIONS);
    const isWhole = distribution === 'integers';
    const dtype = options?.dtype ?? options?.out?.dtype ?? ((isWhole ? 'i32' : 'f32') as T);
    const dtypes = DTYPE_NAMES.filter((each) => isInteger(each) === isWhole);
    checkChoice(`${distribution}: dtype`, dtype, dtypes);
    const parameters = parametersFor(dtype);
    return call.result(dtype, shapeOf(distribution, shape), (result) => {
      const { component } = formatOf(dtype);
      const to = runOf(result).reinterpret(component);
      const whole = to.length % 4 === 0 && to.byteOffset % (4 * sizeOf(component)) === 0;
      const fromHalves = call.info.driver === 'webgpu';
      const kernel = drawKernel(precisionOf(component), { distribution, whole, fromHalves });
      const args = [to, to.length, this.#calls, this.#key, ...parameters];
      call.executor.launch(kernel, { global: Math.ceil(to.length / 4) }, args);
      call.executor.launch(countKernel(precisionOf('u32'), undefined), { global: 1 }, [this.#calls]);
    });
  }
}

/**
 * A source of random arrays, whose counter lives on the device. The seed is a whole number of up to 64 bits.
 *
 * @example
 * const noise = createRandom(device, 42).normal([1000, 3]);
 */
export function createRandom(device: Device, seed: number | bigint): Random {
  checkDevice('createRandom', device);
  const bits = wholeNumber('createRandom: the seed', seed);
  if (bits < -(2n ** 63n) || bits >= 2n ** 64n)
    throw invalid(`createRandom: the seed must fit in 64 bits, but is ${seed}.`);
  return new Random(device, bits);
}
