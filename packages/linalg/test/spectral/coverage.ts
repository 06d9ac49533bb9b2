/** How much each device is given. A software device takes seconds to compile each dtype, and `checked` mode to run a matrix. */
import { describeDevice } from '@warpline/conformance';
import { getPlatforms } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';
import { cpuPosingAs } from '../../../blas/test/drivers.js';
import { DTYPES, isSingle } from '../oracle/host-matrix.js';

/** Its parameters take a small matrix through every schedule. */
const SMALL_GPU = { kind: 'emulated-gpu', name: 'the CPU, with the schedules of a GPU' };

/** The dtypes, and for those that take drawn shapes the longest side. */
const IN_SOFTWARE = [
  [cpu(), { dtypes: ['f32', 'c128'], most: 140 }],
  [cpu({ mode: 'checked' }), { dtypes: ['f32'], isChecked: true }],
  [cpuPosingAs(SMALL_GPU, undefined, cpu({ mode: 'checked' })), { dtypes: ['c64'], isChecked: true }],
  [opencl(), { dtypes: ['f64'] }],
  [webgpu(), { dtypes: ['f32'] }],
  [cuda(), { dtypes: DTYPES }],
];

/** `WARPLINE_SWEEP=full` gives every device every dtype. */
export async function onEachDevice(define) {
  for (const [driver, coverage] of IN_SOFTWARE) {
    const devices = (await getPlatforms([driver])).flatMap((platform) => platform.devices);
    const gpu = devices.find((info) => info.kind === 'gpu' && info.driver !== 'cpu');
    const dtypes = DTYPES.filter((dtype) => isSingle(dtype) || gpu?.features.includes('f64'));
    const chosen = gpu ? { dtypes, most: 300, isGpu: true } : coverage;
    await describeDevice(driver, (fixture) =>
      define(fixture, process.env.WARPLINE_SWEEP === 'full' ? { ...chosen, dtypes: DTYPES } : chosen),
    );
  }
}
