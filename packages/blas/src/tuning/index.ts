/** The tuner's functions, for BLAS's kernels. */
import type { Device } from '@warpline/core';
import type {
  FillCacheOptions as AnyFillCacheOptions,
  KernelSelector as AnyKernelSelector,
  Parameters,
  TunableKernel,
  TuneOptions as AnyTuneOptions,
  TuneProgress as AnyTuneProgress,
  TuneResult as AnyTuneResult,
} from '@warpline/kit';
import * as kit from '@warpline/kit';
import type { RoutineName } from '../blas.js';
import type { BlasDtype } from '../dtypes.js';
import { checkTunedNames } from '../templates/shipped.js';
import BLAS from './library.js';

/** What `tune` searches, and for how long. */
export type TuneOptions = AnyTuneOptions<BlasDtype>;
/** The winner for one kernel, dtype and bucket. */
export type TuneResult = AnyTuneResult<BlasDtype>;
/** The best so far for the kernel that is being tuned. */
export type TuneProgress = AnyTuneProgress<BlasDtype>;
/** Names one set of parameters. */
export type KernelSelector = AnyKernelSelector<BlasDtype>;
/** Which kernels `fillCache` compiles. */
export type FillCacheOptions = AnyFillCacheOptions<RoutineName, BlasDtype>;

/**
 * Searches for faster parameters on a device that is otherwise idle. Each candidate must be exact on ragged
 * sizes before it is timed. Winners are used from then on, and by later processes.
 *
 * @example
 * await tune(device, { kernels: ['gemm-gpu'], seconds: 120 });
 */
export function tune(device: Device, options?: TuneOptions): Promise<TuneResult[]> {
  checkTunedNames();
  return kit.tune([BLAS], device, options as AnyTuneOptions) as Promise<TuneResult[]>;
}

/** The kernels with parameters that routines use on a device. */
export function tunableKernels(device: Device): TunableKernel[] {
  return kit.tunableKernels(BLAS, device);
}

/** The parameters that routines now use. */
export function getParameters(device: Device, selector: KernelSelector): Record<string, number> {
  checkTunedNames();
  return kit.getParameters(BLAS, device, selector);
}

/**
 * Makes later calls on this device use a whole set of parameters. `null` ends the override.
 *
 * @example
 * const which = { kernel: 'reduce', dtype: 'f32' } as const;
 * overrideParameters(device, which, { ...getParameters(device, which), unroll: 8 });
 */
export function overrideParameters(
  device: Device,
  selector: KernelSelector,
  parameters: Parameters | null,
): void {
  kit.overrideParameters(BLAS, device, selector, parameters);
}

/** Adds exported results to this process's. With `save`, Node also keeps them for later processes. */
export function importTuning(text: string, options?: { readonly save?: boolean }): void {
  kit.importTuning(BLAS, text, options);
}

/**
 * Compiles ahead of time what routines use on aligned, contiguous operands with scalars from the host, in every
 * size bucket. Other forms are still compiled when first called. Nothing is run.
 */
export function fillCache(device: Device, options?: FillCacheOptions): Promise<void> {
  checkTunedNames();
  return kit.fillCache([BLAS], device, options);
}
