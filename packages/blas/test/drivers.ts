import { nvidiaMatrixShapes } from '@warpline/compiler/cuda';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';

export const DRIVERS = [cpu(), cpu({ mode: 'basic' }), opencl(), webgpu(), cuda()];

/** The CPU driver, which compiles quickly, under a description that makes BLAS take it for another device. */
export function cpuPosingAs(facts, change = (device) => device, driver = cpu()) {
  const pose = (adapter) => ({
    info: { ...adapter.info, ...facts },
    open: async (...args) => change(await adapter.open(...args)),
  });
  return { ...driver, discover: async () => (await driver.discover()).map(pose) };
}

export const cpuAsGpu = (driver) =>
  cpuPosingAs(
    { kind: 'gpu', computeUnits: 132, name: 'the CPU, with the schedules of a GPU' },
    undefined,
    driver,
  );

/** Its fragments are emulated, whatever it lists. */
export const cpuWithMatrixUnits = () =>
  cpuPosingAs({
    kind: 'emulated-gpu',
    computeUnits: 132,
    matrixShapes: nvidiaMatrixShapes(90),
    name: 'the CPU, with the schedule for matrix units',
  });
