import type { KernelVariant } from '../../kernel-interface.js';
import { emulateSubgroups } from '../../passes/subgroups/emulate.js';
import { instrument } from '../../passes/checked/instrument.js';
import { Monitor } from './checked/monitor.js';
import type { Fault } from './checked/reports.js';
import type { JsKernel, JsLaunch } from './launch.js';
import { lowerForJs } from './lower.js';
import { printKernel } from './kernel.js';

export type { Fault, JsKernel, JsLaunch };

/**
 * Prints a kernel as the body of a JavaScript function that takes nothing and returns a `JsKernel`.
 *
 * @example
 * const run: JsKernel = new Function(printJs(variant))();
 */
export function printJs(variant: KernelVariant): string {
  const { ir } = variant;
  return printKernel(ir, lowerForJs(emulateSubgroups(ir)));
}

/** A kernel that looks for its own faults. */
export interface CheckedJs {
  /** As from `printJs`, but the `JsKernel` runs only through `watch`. */
  readonly source: string;
  /**
   * Starts a dispatch. The result runs `count` groups from (x, y, z), which must come in order, and throws what
   * `toError` makes of the first fault.
   */
  watch(
    kernel: JsKernel,
    launch: JsLaunch,
    toError: (fault: Fault) => Error,
  ): (x: number, y: number, z: number, count: number) => void;
}

/** Prints a kernel that finds out-of-bounds accesses, data races, reads of unset local memory and divergent barriers. */
export function printCheckedJs(variant: KernelVariant): CheckedJs {
  const { kernel: ir, watchList } = instrument(variant.ir);
  return {
    source: printJs({ ...variant, ir }),
    watch(kernel, launch, toError) {
      const monitor = new Monitor(watchList, launch, toError);
      return (x, y, z, count) => monitor.runGroups(kernel, x, y, z, count);
    },
  };
}
