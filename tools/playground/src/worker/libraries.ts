/** What a file may import. */
import type { Device } from '@warpline/core';
import type { Driver } from '@warpline/core/driver';
import * as kernelLibrary from '@warpline/core/kernel';
import { scriptModule } from './script-module.js';

export type Exports = Readonly<Record<string, unknown>>;
export type Libraries = Readonly<Record<string, Exports>>;

export const KERNEL_LIBRARY = '@warpline/core/kernel';

/** The second is here so that a message can say where its names come from. */
export const KERNEL_LIBRARIES: Libraries = { [KERNEL_LIBRARY]: kernelLibrary, playground: scriptModule() };

/** A browser has no such devices, so a script that lists the driver goes on to the next. */
const absent = (name: string): Exports => ({
  [name]: (): Driver => ({ name, apiVersion: 1, discover: () => Promise.resolve([]) }),
});

/** All of them, for a script. With no device the names are there, and nothing can be run. */
export async function loadLibraries(device?: Device): Promise<Libraries> {
  return {
    ...KERNEL_LIBRARIES,
    playground: scriptModule(device),
    '@warpline/array': await import('@warpline/array'),
    '@warpline/linalg': await import('@warpline/linalg'),
    '@warpline/fft': await import('@warpline/fft'),
    '@warpline/blas': await import('@warpline/blas'),
    '@warpline/core': await import('@warpline/core'),
    '@warpline/core/image': await import('@warpline/core/image'),
    '@warpline/core/translate': await import('@warpline/core/translate'),
    '@warpline/driver-cpu': await import('@warpline/driver-cpu'),
    '@warpline/driver-cuda': absent('cuda'),
    '@warpline/driver-opencl': absent('opencl'),
    '@warpline/driver-webgpu': await import('@warpline/driver-webgpu'),
  };
}
