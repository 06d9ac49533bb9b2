import { openDevice, type Device } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { webgpu } from '@warpline/driver-webgpu';
import type { DeviceName } from '../protocol.js';

export function open(name: DeviceName): Promise<Device> {
  return openDevice([name === 'webgpu' ? webgpu() : cpu({ mode: name })]);
}

export async function whileOpen(name: DeviceName, use: (device: Device) => Promise<void>): Promise<void> {
  const device = await open(name);
  await use(device).finally(() => device.close({ abort: true }));
}

export function nameOf({ info: { name, kind, computeUnits = 1 } }: Device): string {
  return kind === 'cpu' && computeUnits > 1 ? `${name} with ${computeUnits} threads` : name;
}
