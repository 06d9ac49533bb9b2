/** Lists of passes. Each `on…` makes a step of a list from a pass and its options, and says what the pass is shown. */
import type { BoundKernel, KernelDefinition } from '../ir/kernel.js';
import type { AnyKernel } from '../ir/split-kernel.js';
import type { Block } from '../ir/statements.js';
import { rewriteFunctions } from '../ir/traverse.js';

export type Step<In = BoundKernel, Out = In> = (kernel: In) => Out;
/** A step that is `false` is left out. */
export type Steps<Kernel = BoundKernel> = readonly (Step<Kernel> | false)[];
export type BlockPass<Options extends unknown[]> = (block: Block, ...options: Options) => Block;
type BodyStep = <Kernel extends KernelDefinition | BoundKernel>(kernel: Kernel) => Kernel;

export type PassWatcher = (pass: string, kernel: AnyKernel) => void;
let watcher: PassWatcher | undefined;

/** Shows `next` the result of every pass from now on, in place of the watcher that it returns. */
export function watchPasses(next: PassWatcher | undefined): PassWatcher | undefined {
  const previous = watcher;
  watcher = next;
  return previous;
}

export function resultOf<Kernel extends AnyKernel>(pass: { readonly name: string }, kernel: Kernel): Kernel {
  watcher?.(pass.name, kernel);
  return kernel;
}

export function onKernel<In, Out extends AnyKernel, Options extends unknown[]>(
  pass: (kernel: In, ...options: Options) => Out,
  ...options: Options
): Step<In, Out> {
  return (kernel) => resultOf(pass, pass(kernel, ...options));
}

/** The kernel's own body, from which a pass may follow the calls. */
export function onBody<Options extends unknown[]>(pass: BlockPass<Options>, ...options: Options): BodyStep {
  return (kernel) => resultOf(pass, { ...kernel, body: pass(kernel.body, ...options) });
}

export function onEachFunction<Options extends unknown[]>(
  pass: BlockPass<Options>,
  ...options: Options
): BodyStep {
  return (kernel) =>
    resultOf(pass, { ...kernel, body: rewriteFunctions(kernel.body, (body) => pass(body, ...options)) });
}

export function runPasses<Kernel>(kernel: Kernel, steps: Steps<Kernel>): Kernel {
  return steps.reduce((current, step) => (step ? step(current) : current), kernel);
}

/** Steps for a kernel that passes `test` when it comes to them. */
export function when(test: (kernel: BoundKernel) => boolean, steps: Steps): Step {
  return (kernel) => (test(kernel) ? runPasses(kernel, steps) : kernel);
}
