import type { Device, Dtype } from '@warpline/core';
import { checkOptions } from '@warpline/core/driver';
import { checkChoice, checkDevice, invalid, namesOf, requireDtype } from '../checks.js';
import { parametersOf, setOverride, type Slot } from '../parameters/lookup.js';
import { objectionTo, type Parameters } from '../parameters/tunable.js';
import { precisionOf } from '../precision.js';
import { workloadsOf, type Library } from './library.js';

/** A kernel that has parameters, and the values that they may take. */
export interface TunableKernel {
  readonly name: string;
  /** From the smallest problems to the largest. */
  readonly buckets: readonly string[];
  /** The values that each parameter may take. */
  readonly choices: Readonly<Record<string, readonly number[]>>;
}

/** Names one set of parameters. */
export interface KernelSelector<T extends Dtype = Dtype> {
  readonly kernel: string;
  readonly dtype: T;
  /** Without it, `getParameters` means the largest, and `overrideParameters` means all. */
  readonly bucket?: string;
}

/** The kernels with parameters that routines use on a device. */
export function tunableKernels(library: Library, device: Device): TunableKernel[] {
  checkDevice('tunableKernels', device);
  return workloadsOf([library], device.info).map(({ tunable: { name, buckets, choices } }) => ({
    name,
    buckets: Object.keys(buckets),
    choices: structuredClone(choices),
  }));
}

const SELECTOR = namesOf<KernelSelector>({ kernel: true, dtype: true, bucket: true });

function slotsOf(subject: string, library: Library, device: Device, selector: KernelSelector): Slot[] {
  const { kernel, dtype, bucket } = selector ?? {};
  checkDevice(subject, device);
  checkOptions(subject, selector, SELECTOR);
  checkChoice(`${subject}: dtype`, dtype, library.dtypes);
  const tunables = new Map(
    workloadsOf([library], device.info, [dtype]).map(({ tunable }) => [tunable.name, tunable]),
  );
  checkChoice(`${subject}: kernel`, kernel, [...tunables.keys()]);
  requireDtype(subject, device.info, dtype);
  const tunable = tunables.get(kernel)!;
  const buckets = Object.keys(tunable.buckets);
  if (bucket !== undefined) checkChoice(`${subject}: bucket`, bucket, buckets);
  return (bucket === undefined ? buckets : [bucket]).map((bucket) => ({
    tunable,
    precision: precisionOf(dtype),
    bucket,
  }));
}

/** The parameters that routines now use. */
export function getParameters(
  library: Library,
  device: Device,
  selector: KernelSelector,
): Record<string, number> {
  const slot = slotsOf('getParameters', library, device, selector).at(-1)!;
  return { ...parametersOf(device.info, slot) };
}

/** Makes later calls on this device use a whole set of parameters. `null` ends the override. */
export function overrideParameters(
  library: Library,
  device: Device,
  selector: KernelSelector,
  parameters: Parameters | null,
): void {
  for (const slot of slotsOf('overrideParameters', library, device, selector)) {
    const objection =
      parameters === null ? undefined : objectionTo(slot.tunable, parameters, device.info, slot.precision);
    if (objection)
      throw invalid(`overrideParameters: for ${slot.tunable.name} in ${slot.precision.dtype}, ${objection}.`);
    setOverride(device.info, slot, parameters ?? undefined);
  }
}
