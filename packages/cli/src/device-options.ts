/** What the commands that use a device share. */
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { DTYPE_NAMES, openDevice, type Device, type Driver, type Dtype } from '@warpline/core';

/** They load late, like BLAS and the printers, so that a command which needs none starts sooner. */
const DRIVERS = {
  cuda: async () => (await import('@warpline/driver-cuda')).cuda(),
  webgpu: async () => (await import('@warpline/driver-webgpu')).webgpu(),
  cpu: async () => (await import('@warpline/driver-cpu')).cpu(),
  opencl: async () => (await import('@warpline/driver-opencl')).opencl(),
};

export const DRIVER_NAMES = Object.keys(DRIVERS);

export function loadDrivers(): Promise<Driver[]> {
  return Promise.all(Object.values(DRIVERS).map((load) => load()));
}

export function deviceSelection(text: string): string {
  if (DRIVER_NAMES.includes(text.replace(/:\d+$/, ''))) return text;
  throw new InvalidArgumentError(
    `It must be one of ${DRIVER_NAMES.join(', ')}, alone or with an index, as in cpu:0.`,
  );
}

export const DEVICE = new Option(
  '-d, --device <driver[:index]>',
  'as `devices` lists it (default: WARPLINE_DEVICE, or the best)',
).argParser(deviceSelection);
export const DTYPES = new Option('--dtype <names...>', 'precisions')
  .choices(DTYPE_NAMES)
  .default<Dtype[]>(['f32']);

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a positive whole number.');
  return Number(text);
}

export async function withDevice(
  select: string | undefined,
  use: (device: Device) => Promise<void>,
): Promise<void> {
  const device = await openDevice(await loadDrivers(), { select });
  try {
    await use(device);
  } finally {
    await device.close();
  }
}
