/**
 * Brings a kernel down to what JavaScript has.
 *
 * Guarantees scalars only, aligned accesses through resolved pointers, no intrinsic without a JavaScript form, and
 * no barrier or `collective`.
 */
import type { BoundKernel } from '../../ir/kernel.js';
import { rewriteFunctions } from '../../ir/traverse.js';
import { lowerIntrinsics } from '../../passes/lower-intrinsics.js';
import { optimize } from '../../passes/optimize.js';
import { resolvePointers } from '../../passes/resolve-pointers.js';
import { scalarize } from '../../passes/scalarize.js';
import { splitUnalignedAccesses } from '../../passes/split-unaligned.js';
import type { SplitKernel } from '../../ir/split-kernel.js';
import { splitAtBarriers } from '../../passes/cpu/split.js';
import { hasJsForm } from './intrinsics.js';

export function lowerForJs(kernel: BoundKernel): SplitKernel {
  const scalar = scalarize(splitUnalignedAccesses(lowerIntrinsics(kernel.body, hasJsForm)), () => false);
  return splitAtBarriers({ ...kernel, body: rewriteFunctions(optimize(scalar), resolvePointers) });
}
