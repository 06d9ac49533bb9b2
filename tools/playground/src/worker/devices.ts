import { openDevice, type Device } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { webgpu } from '@warpline/driver-webgpu';
import type { DeviceName } from '../protocol.js';
import { report } from './reports.js';

const PATIENCE_MILLISECONDS = 10_000;
const NO_ANSWER = 'Waiting for WebGPU, which an endless kernel may be holding. The CPU devices still work.';

export function open(name: DeviceName): Promise<Device> {
  if (name !== 'webgpu') return openDevice([cpu({ mode: name })]);
  const warning = setTimeout(() => report({ kind: 'status', text: NO_ANSWER }), PATIENCE_MILLISECONDS);
  return openDevice([webgpu()]).finally(() => clearTimeout(warning));
}

export async function whileOpen(name: DeviceName, use: (device: Device) => Promise<void>): Promise<void> {
  const device = await open(name);
  await use(device).finally(() => device.close({ abort: true }));
}

export function nameOf({ info: { name, kind, computeUnits = 1 } }: Device): string {
  return kind === 'cpu' && computeUnits > 1 ? `${name} with ${computeUnits} threads` : name;
}
