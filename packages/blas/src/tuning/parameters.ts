import type { Device } from '@warpline/core';
import { checkOptions } from '@warpline/core/driver';
import { requireDtype } from '../call.js';
import { checkChoice, checkDevice, invalid } from '../checks.js';
import { DTYPES, PRECISIONS, type BlasDtype } from '../precision.js';
import { parametersOf, setOverride, type Slot } from './lookup.js';
import { objectionTo, type Parameters } from './tunable.js';
import { workloadsFor } from './workloads.js';

/** A kernel that has parameters, and the values that they may take. */
export interface TunableKernel {
  readonly name: string;
  /** From the smallest problems to the largest. */
  readonly buckets: readonly string[];
  /** The values that each parameter may take. */
  readonly choices: Readonly<Record<string, readonly number[]>>;
}

/** Names one set of parameters. */
export interface KernelSelector {
  readonly kernel: string;
  readonly dtype: BlasDtype;
  /** Without it, `getParameters` means the largest, and `overrideParameters` means all. */
  readonly bucket?: string;
}

/** The kernels with parameters that routines use on a device. */
export function tunableKernels(device: Device): TunableKernel[] {
  checkDevice('tunableKernels', device);
  return workloadsFor(device.info).map(({ tunable: { name, buckets, choices } }) => ({
    name,
    buckets: Object.keys(buckets),
    choices: structuredClone(choices),
  }));
}

function slotsOf(subject: string, device: Device, selector: KernelSelector): Slot[] {
  const { kernel, dtype, bucket } = selector ?? {};
  checkDevice(subject, device);
  checkOptions(subject, selector, ['kernel', 'dtype', 'bucket']);
  checkChoice(`${subject}: dtype`, dtype, DTYPES);
  const tunables = new Map(workloadsFor(device.info, [dtype]).map(({ tunable }) => [tunable.name, tunable]));
  checkChoice(`${subject}: kernel`, kernel, [...tunables.keys()]);
  requireDtype(subject, device.info, dtype);
  const tunable = tunables.get(kernel)!;
  const buckets = Object.keys(tunable.buckets);
  if (bucket !== undefined) checkChoice(`${subject}: bucket`, bucket, buckets);
  return (bucket === undefined ? buckets : [bucket]).map((bucket) => ({
    tunable,
    precision: PRECISIONS[dtype],
    bucket,
  }));
}

/** The parameters that routines now use. */
export function getParameters(device: Device, selector: KernelSelector): Record<string, number> {
  const slot = slotsOf('getParameters', device, selector).at(-1)!;
  return { ...parametersOf(device.info, slot) };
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
  for (const slot of slotsOf('overrideParameters', device, selector)) {
    const objection =
      parameters === null ? undefined : objectionTo(slot.tunable, parameters, device.info, slot.precision);
    if (objection)
      throw invalid(`overrideParameters: for ${slot.tunable.name} in ${slot.precision.dtype}, ${objection}.`);
    setOverride(device.info, slot, parameters ?? undefined);
  }
}
