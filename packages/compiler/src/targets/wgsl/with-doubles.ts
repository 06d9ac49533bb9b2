/** The whole target. A page loads the rest of it first, and this only for a kernel that uses `double`. */
import type { KernelVariant } from '../../kernel-interface.js';
import { doubleEmulation } from '../../passes/emulate-doubles.js';
import { printShader, usesDoubles, type WgslOptions, type WgslShader } from './index.js';

export type { WgslShader, WgslOptions };

/**
 * Translates a kernel that was compiled without the feature `atomics64`. It emulates `double`. Throws a located
 * `unsupported` error if the kernel makes a pointer that cannot be traced to an array.
 */
export function printWgsl(variant: KernelVariant, options: WgslOptions = {}): WgslShader {
  return printShader(variant, options, usesDoubles(variant) ? doubleEmulation : undefined);
}
