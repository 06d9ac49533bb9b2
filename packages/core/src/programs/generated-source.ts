import type { Device } from '../device.js';
import { invalidArgument, WarplineError } from '../errors.js';
import type { KernelArguments } from '../launch/arguments.js';
import type { Dims } from '../launch/grid.js';
import type { Kernel } from '../program.js';
import type { GeneratedSource } from './build-record.js';
import { contextOf } from './device-context.js';
import { launcherOf } from './foreign-kernel.js';

/**
 * What the driver makes of a kernel for a launch like this one. It is compiled, and nothing runs. The source is
 * given even if the vendor's compiler refused it.
 *
 * @example
 * const { language, source } = await generatedSource(device, saxpy, { global: n }, { n, a, x, y });
 */
export async function generatedSource(
  device: Device,
  kernel: Kernel,
  dims: Dims,
  args: KernelArguments = [],
): Promise<GeneratedSource> {
  const variant = launcherOf(kernel, contextOf(device, 'generatedSource'), dims, args).variantFor(dims, args);
  if (!variant)
    throw invalidArgument(`${kernel.name}: an empty grid has no code. Give at least one work-item.`);
  const failure = await variant.compiled;
  if (variant.generated) return variant.generated;
  const problem = `${kernel.name}: the ${device.info.driver} driver shows no generated source for this kernel.`;
  throw failure ?? new WarplineError('unsupported', problem);
}
