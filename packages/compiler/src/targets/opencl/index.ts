import type { Access } from '../../ir/expressions.js';
import type { IntrinsicName } from '../../ir/intrinsics.js';
import type { Block } from '../../ir/statements.js';
import { rewrite, rewriteFunctions } from '../../ir/traverse.js';
import { F16 } from '../../ir/types.js';
import type { KernelVariant } from '../../kernel-interface.js';
import { bypassCaches, orderHandOvers } from '../../passes/hand-overs/order.js';
import { lowerIntrinsics } from '../../passes/lower-intrinsics.js';
import { proveAlignment } from '../../passes/prove-alignment.js';
import { roundCorrectly } from '../../passes/round-correctly.js';
import { splitUnalignedAccesses } from '../../passes/split-unaligned.js';
import { emulateSubgroups } from '../../passes/subgroups/emulate.js';
import { lowerFragments } from '../../passes/subgroups/fragments.js';
import { lowerToShuffles } from '../../passes/subgroups/to-shuffles.js';
import { analyzePunning, pointeeOf } from '../../passes/c/aliasing.js';
import { WARP_SIZE, type PrintedKernel } from '../c/dialect.js';
import { printKernel } from '../c/print-kernel.js';
import { widenHalf } from '../../passes/c/widen-half.js';
import { openClDialect, type OpenClOptions } from './dialect.js';
import { keepGroupTogether } from '../../passes/c/keep-group-together.js';

export { nvidiaMatrixShapes } from '../c/mma.js';
export type { OpenClOptions, PrintedKernel };

/**
 * What `ilogb` gives for 0 and NaN is up to the vendor, but the kernel was compiled with fixed values. Vendors give
 * the zeros of the others the wrong sign.
 */
const FROM_LIBRARY: readonly IntrinsicName[] = ['ilogb', 'atanpi', 'cospi', 'sinpi', 'tanpi', 'tgamma'];

/** Leaves only aligned accesses, and those that `vloadn` and `vstoren` make. */
function alignAccesses(original: Block): Block {
  // A plain store of three lanes may write a fourth, which `vstore3` does not.
  const block = rewriteFunctions(original, (body) =>
    rewrite(body, {
      statement(statement) {
        if (statement.kind !== 'store') return statement;
        const { type } = statement.value;
        if (type.kind !== 'vector' || type.length !== 3) return statement;
        return { ...statement, alignment: Math.min(statement.alignment, type.element.size) };
      },
    }),
  );
  let isPunned: ReturnType<typeof analyzePunning> | undefined;
  return splitUnalignedAccesses(block, ({ pointer, alignment, volatile }: Access) => {
    const type = pointeeOf(pointer);
    return (
      type.kind === 'vector' &&
      alignment >= type.element.size &&
      !volatile &&
      !(isPunned ??= analyzePunning(block))(pointer)
    );
  });
}

/** OpenCL C 1.2, and how to build it. */
export interface OpenClKernel extends PrintedKernel {
  /** Whether its groups hand data over. It is then best built as OpenCL C 2.0 or later, which has a fence for that. */
  readonly wantsDeviceFence: boolean;
}

/** Prints a kernel as OpenCL C 1.2. */
export function printOpenCl(variant: KernelVariant, options: OpenClOptions = {}): OpenClKernel {
  const { kernel: ir, shared } = orderHandOvers(variant.ir);
  let body = options.nvidia
    ? lowerToShuffles(lowerFragments(ir, WARP_SIZE, options.matrixShapes), WARP_SIZE).body
    : keepGroupTogether(bypassCaches({ kernel: emulateSubgroups(ir, options.subgroupSize), shared }));
  if (variant.correctlyRounded && !options.roundsCorrectly) body = roundCorrectly(body);
  body = lowerIntrinsics(
    body,
    (name, element) => !FROM_LIBRARY.includes(name) && (element !== F16 || (options.halfArithmetic ?? false)),
  );
  if (!options.halfArithmetic) body = widenHalf(body);
  const printed = printKernel({ ...ir, body: alignAccesses(proveAlignment(body)) }, openClDialect(options));
  return { ...printed, wantsDeviceFence: shared.size > 0 && !options.nvidia };
}
