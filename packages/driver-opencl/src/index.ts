import { checkOptions, type Driver } from '@warpline/core/driver';
import { adoptContext, discoverAdapters } from './discover.js';

export type { OpenClHandles } from './interop.js';

/** Settings of the OpenCL driver. */
export interface OpenClOptions {
  /**
   * The address of a `cl_context` of your own. The driver then lists only its devices and opens them in it, so
   * that your buffers and queues can be wrapped. You still release it.
   */
  readonly context?: bigint;
}

/**
 * The driver for every OpenCL 1.2 or later device that the system's ICD loader lists. Nothing is loaded until
 * its devices are asked for.
 *
 * @example
 * const device = await openDevice([opencl()]);
 */
export function opencl(options: OpenClOptions = {}): Driver {
  checkOptions('opencl', options, ['context']);
  const { context } = options;
  return {
    name: 'opencl',
    apiVersion: 1,
    discover: async () => (context === undefined ? discoverAdapters() : adoptContext(context)),
  };
}
