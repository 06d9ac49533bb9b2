import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';

/** Those that are compared with PoCL. */
export const DRIVERS = {
  simd: cpu({ mode: 'simd' }),
  basic: cpu({ mode: 'basic' }),
  opencl: opencl(),
  webgpu: webgpu(),
  cuda: cuda(),
};
