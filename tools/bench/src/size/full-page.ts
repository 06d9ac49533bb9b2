import { createBlas, matrix, vector } from '@warpline/blas';
import { openDevice } from '@warpline/core';
import * as kernels from '@warpline/core/kernel';
import { cpu } from '@warpline/driver-cpu';
import { webgpu } from '@warpline/driver-webgpu';

Object.assign(globalThis, {
  device: await openDevice([webgpu(), cpu()]),
  createBlas,
  matrix,
  vector,
  kernels,
});
