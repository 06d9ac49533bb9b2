import type { MatrixShape } from '../../ir/fragments.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { Block } from '../../ir/statements.js';
import { calleesOf, rewriteFunctions } from '../../ir/traverse.js';
import { F16 } from '../../ir/types.js';
import type { KernelVariant } from '../../kernel-interface.js';
import { bypassCaches, orderHandOvers } from '../../passes/hand-overs/order.js';
import { roundCorrectly } from '../../passes/round-correctly.js';
import { hasFragments, lowerFragments } from '../../passes/subgroups/fragments.js';
import { chooseLayouts } from '../../passes/wgsl/array-layout.js';
import { awaitAccesses } from '../../passes/wgsl/await-accesses.js';
import { convergeBarriers } from '../../passes/converge-barriers.js';
import { countLoops } from '../../passes/wgsl/count-loops.js';
import { fitAccesses } from '../../passes/wgsl/fit-accesses.js';
import { flattenBranches } from '../../passes/wgsl/flatten-branches.js';
import { legalize } from '../../passes/wgsl/legalize.js';
import { lowerValues, someValue } from './lower-values.js';
import { printModule, type WgslShader } from './print-module.js';
import { scaleDivisors } from '../../passes/wgsl/scale-divisors.js';
import { showBounds } from '../../passes/wgsl/show-bounds.js';
import { MATRIX_DIRECTIVES, suitsLayouts, suitsSubgroupMatrices } from './subgroup-matrices.js';
import { hasCollective, lowerSubgroups } from '../../passes/wgsl/subgroups.js';

export type { WgslShader };

/** What the WebGPU device can do beyond the standard's least. */
export interface WgslOptions {
  /**
   * Whether the device lets work-items store to different lanes of one vector at once. Vulkan does; Metal and
   * Direct3D do not, and WGSL does not promise it. With it, memory that is also stored to by scalars stays vectors.
   */
  readonly independentLanes?: boolean;
  /** Whether the device has `shader-f16`. Without it, each operation on `half` is done in `float` and rounded. */
  readonly shaderF16?: boolean;
  /** The size of all subgroups, on a device with `subgroups` where it is fixed. Without it they are emulated. */
  readonly subgroupSize?: number;
  /** The subgroup matrices of a device whose subgroups have a fixed size. Other fragments are emulated. */
  readonly matrixShapes?: readonly MatrixShape[];
}

function lowerControl(body: Block, { bindings }: BoundKernel): Block {
  const readOnly = new Set(bindings.filter(({ writable }) => !writable).map(({ storage }) => storage));
  const counted = rewriteFunctions(body, (each) => flattenBranches(countLoops(each, readOnly)));
  return convergeBarriers(counted, readOnly);
}

function lowerDivisions(body: Block, { correctlyRounded, fastMath }: KernelVariant): Block {
  if (correctlyRounded) return roundCorrectly(body);
  return fastMath ? body : rewriteFunctions(body, scaleDivisors);
}

function bodiesOf(body: Block): Block[] {
  return [body, ...[...calleesOf(body)].map((callee) => callee.body)];
}

function directivesFor(kernel: BoundKernel, shaderF16: boolean): string[] {
  const hasHalves = hasFragments(kernel) || someValue(kernel.body, (element) => element === F16);
  const directives = shaderF16 && hasHalves ? ['enable f16;'] : [];
  // WGSL asks that the whole group reach a shuffle, where OpenCL and the hardware ask it of the subgroup.
  if (hasCollective(kernel)) directives.push('enable subgroups;\ndiagnostic(off, subgroup_uniformity);');
  if (hasFragments(kernel)) directives.push(MATRIX_DIRECTIVES);
  return directives;
}

/**
 * Translates a kernel that was compiled without the features `f64` and `atomics64`. Throws a located `unsupported`
 * error if it makes a pointer that cannot be traced to an array.
 */
export function printWgsl(variant: KernelVariant, options: WgslOptions = {}): WgslShader {
  const ordered = orderHandOvers(variant.ir);
  const { shared } = ordered;
  const { independentLanes = false, shaderF16 = false, subgroupSize, matrixShapes = [] } = options;
  const ir = ordered.kernel;
  // A subgroup matrix is not loaded or stored atomically.
  const keepsFragments =
    !subgroupSize || suitsSubgroupMatrices(ir, shared.size > 0 ? [] : matrixShapes, subgroupSize);
  const lowered = lowerSubgroups(keepsFragments ? ir : lowerFragments(ir, subgroupSize), subgroupSize);
  const kernel = bypassCaches({ kernel: lowered, shared });
  const body = lowerDivisions(kernel.body, variant);
  const converged = showBounds(
    lowerControl(lowerValues(body, shaderF16, variant.fastMath), kernel),
    kernel.localSize,
  );
  const layouts = chooseLayouts(bodiesOf(converged), independentLanes);
  if (!suitsLayouts(converged, layouts)) return printWgsl(variant, { ...options, matrixShapes: [] });
  const fitted = rewriteFunctions(converged, (each) => fitAccesses(each, layouts));
  const legal = { ...kernel, body: rewriteFunctions(awaitAccesses(fitted, shared, layouts), legalize) };
  return printModule(legal, layouts, directivesFor(legal, shaderF16));
}
