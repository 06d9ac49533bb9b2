import { describeDevice } from '@warpline/conformance';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';
import { TestRunner } from 'vitest';
import { cpuAsGpu } from '../../blas/test/drivers.js';

/** `checked` mode finds races and stray accesses, in the CPU's schedules and in a GPU's. */
export const CHECKED = [cpu({ mode: 'checked' }), cpuAsGpu(cpu({ mode: 'checked' }))];
export const DRIVERS = [cpu(), opencl(), webgpu(), cuda()];

export const isRealGpu = ({ info }) => info.kind === 'gpu' && info.driver !== 'cpu';

/** PoCL takes about a second over each new kernel, and has the CPU driver's schedules. */
function drawsTooSlowly({ info }) {
  return info.driver === 'opencl' && info.kind === 'cpu' && process.env.WARPLINE_DRAWS === undefined;
}

/** Leaves the running test, whose every draw compiles, to a longer run on such a device. */
export function skipSlowDraws(device) {
  TestRunner.getCurrentTest().context.skip(drawsTooSlowly(device), 'it runs with WARPLINE_DRAWS');
}

export async function onEach(drivers, define) {
  for (const driver of drivers) await describeDevice(driver, define);
}

/** For `fc.assert`. `WARPLINE_DRAWS` multiplies the number of draws, and `WARPLINE_FUZZ_SEED` changes them. */
export const draws = (count) => ({
  numRuns: Math.ceil(count * Number(process.env.WARPLINE_DRAWS ?? 1)),
  seed: Number(process.env.WARPLINE_FUZZ_SEED ?? 1),
  endOnFailure: true,
});
