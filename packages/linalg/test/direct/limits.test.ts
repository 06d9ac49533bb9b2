import { asArray } from '@warpline/array';
import { cholesky, inv, lu, qr } from '@warpline/linalg';
import { expect, it } from 'vitest';
import { H100, openStandIn } from '../../../driver-cuda/test/stand-in-gpu.js';
import { DTYPES } from '../oracle/host-matrix.js';
import { IS_FULL } from './sweep.js';

const AT_DEFAULT_LIMITS = {
  ...H100,
  driver: 'webgpu',
  memory: { local: 16_384 },
  limits: { ...H100.limits, maxWorkGroupSize: 256, maxLocalSize: [256, 256, 64], maxBindings: 8 },
  matrixShapes: undefined,
  features: ['subgroups', 'emulated-f64'],
};

// Core refuses a launch that is past a limit, though this device runs nothing.
it.for(IS_FULL ? DTYPES : ['c64'])("%s fits WebGPU's default limits", async (dtype) => {
  const kernels = new Set();
  const device = await openStandIn(AT_DEFAULT_LIMITS, { compile: async ({ name }) => kernels.add(name) });
  const info = asArray(device.alloc('i32', 1));
  for (const n of IS_FULL ? [8, 16, 17, 32, 64, 100, 300, 5000] : [32, 124])
    for (const method of [cholesky, lu, qr, inv])
      method(asArray(device.alloc(dtype, n * n), [n, n]), { info });
  await device.close();
  expect([...kernels]).toEqual(expect.arrayContaining(['small_lu', 'cholesky_tiles', 'substitute_rows']));
});
