import { describeDevice } from '@warpline/conformance';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';
import { cpuAsGpu } from '../../blas/test/drivers.js';

/** `checked` mode finds races and stray accesses, in the CPU's schedules and in a GPU's. */
export const CHECKED = [cpu({ mode: 'checked' }), cpuAsGpu(cpu({ mode: 'checked' }))];
export const DRIVERS = [cpu(), opencl(), webgpu(), cuda()];

export const isRealGpu = ({ info }) => info.kind === 'gpu' && info.driver !== 'cpu';

export async function onEach(drivers, define) {
  for (const driver of drivers) await describeDevice(driver, define);
}

/** For `fc.assert`. `WARPLINE_DRAWS` multiplies the number of draws, and `WARPLINE_FUZZ_SEED` changes them. */
export const draws = (count) => ({
  numRuns: Math.ceil(count * Number(process.env.WARPLINE_DRAWS ?? 1)),
  seed: Number(process.env.WARPLINE_FUZZ_SEED ?? 1),
  endOnFailure: true,
});
