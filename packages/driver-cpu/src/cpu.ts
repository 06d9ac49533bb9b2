import type { Driver } from '@warpline/core/driver';
import { checkCpuOptions, type CpuOptions } from './options.js';

/**
 * The driver that runs kernels on the CPU, with no native code, in Node or a browser.
 *
 * @example
 * const device = await openDevice([cpu({ threads: 4 })]);
 */
export function cpu(options: CpuOptions = {}): Driver {
  checkCpuOptions(options);
  const { mode = 'simd', threads } = options;
  return {
    name: 'cpu',
    apiVersion: 1,
    // Each mode brings a printer, which a program that finds a GPU first has no need to load.
    discover: async () => [
      mode === 'simd'
        ? (await import('./simd/device.js')).simdAdapter(threads)
        : (await import('./basic/device.js')).basicAdapter(mode),
    ],
  };
}
