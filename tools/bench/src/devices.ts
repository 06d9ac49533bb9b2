import { openDevice, WarplineError, type Device } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';

export const DRIVERS = { cuda, opencl, webgpu, cpu };

/**
 * The best device of each driver, open until the next is asked for. A driver that was named must be there;
 * with none named, missing drivers and software GPUs are passed over with a note.
 */
export async function* openDevices(
  named?: readonly (keyof typeof DRIVERS)[],
  threads?: number,
): AsyncGenerator<Device> {
  for (const driver of named?.map((name) => DRIVERS[name]) ?? Object.values(DRIVERS)) {
    let device: Device;
    try {
      device = await openDevice([driver === cpu ? cpu({ threads }) : driver()]);
    } catch (error) {
      if (named || !(error instanceof WarplineError) || error.code !== 'unavailable') throw error;
      console.error(error.message);
      continue;
    }
    if (named || device.info.kind !== 'emulated-gpu') yield device;
    else console.error(`Passing over ${device.info.name}, a software GPU. Name its driver to time it.`);
    await device.close();
  }
}
