import { checkOptions, type Driver } from '@warpline/core/driver';
import { discoverAdapters, type CudaOptions } from './discover.js';

export type { CudaOptions } from './discover.js';
export type { CudaHandles } from './interop.js';

/**
 * The driver for NVIDIA GPUs. It needs NVIDIA's display driver and the NVRTC library, which it looks for on the
 * library path, in CUDA toolkits and in pip and conda environments. Nothing is loaded until the devices are
 * asked for.
 *
 * @example
 * const device = await openDevice([cuda()]);
 */
export function cuda(options: CudaOptions = {}): Driver {
  checkOptions('cuda', options, ['nvrtc', 'architecture']);
  return {
    name: 'cuda',
    apiVersion: 1,
    discover: () => Promise.resolve().then(() => discoverAdapters(options)),
  };
}
