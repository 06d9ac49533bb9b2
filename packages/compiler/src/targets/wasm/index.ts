import type { KernelVariant } from '../../kernel-interface.js';
import { compileKernel, type WasmKernel } from './compile.js';
import type { WasmOptions } from './write-module.js';

export type { WasmKernel, WasmOptions };

/**
 * Compiles a kernel with 32-bit addresses to a WebAssembly module that uses SIMD.
 *
 * The module imports `env.memory` (1 to 65,536 pages), whose first page must hold none of the kernel's data. It
 * exports `run(launch, scratch, x, y, z, count)`, which runs `count` groups from group (x, y, z) on, x fastest.
 *
 * - `scratch` is the 64-aligned address of `scratchBytes` that belong to the calling thread.
 * - `launch` is the 16-aligned address of a record: the three `u32` group counts, the `u32` address of
 *   `constants`, the argument block, and then a `u32` address for each binding.
 */
export function compileWasm(variant: KernelVariant, options: WasmOptions): WasmKernel {
  return compileKernel(variant.ir, options, 'whenCheaper');
}
