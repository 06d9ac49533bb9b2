import type { CompiledKernel, CompiledProgram } from '@warpline/compiler';
import type { Context } from '../context.js';
import { describe, invalidArgument } from '../errors.js';
import type { Launcher } from '../launch/launcher.js';
import { callCompiler, type Releasable } from '../launch/variant.js';
import type { PrintOptions } from '../print/print-buffer.js';
import { BuildRecord } from './build-record.js';

export function findKernel(program: CompiledProgram, name: string): CompiledKernel {
  const kernel = callCompiler(() => program.kernel(name));
  if (kernel) return kernel;
  const known = program.kernelNames.join(', ') || 'none';
  throw invalidArgument(`The program has no kernel named ${describe(name)}. Its kernels are: ${known}.`);
}

/** Releases code once the launches enqueued so far have finished. It must not capture the build. */
function releaser(context: Context, held: Releasable[]): () => void {
  return () => {
    if (held.length === 0 || context.closing) return;
    const ends = [...context.lanes].map((lane) => lane.reached(lane.enqueued));
    void Promise.all(ends).then(() => Promise.all(held.splice(0).map((code) => code.release())));
  };
}

/** A program on one device. Programs with the same source and options share one. */
export abstract class Build {
  readonly context: Context;
  readonly compiled: CompiledProgram;
  readonly record: BuildRecord;
  /** All that it holds from the driver. */
  readonly held: Releasable[] = [];
  readonly #releaseHeld: () => void;
  #programs = 0;

  constructor(context: Context, compiled: CompiledProgram) {
    this.context = context;
    this.compiled = compiled;
    this.record = new BuildRecord(context.info);
    this.#releaseHeld = releaser(context, this.held);
    context.finalizers.register(this, this.#releaseHeld);
  }

  acquire(): void {
    this.#programs++;
  }

  release(): void {
    if (--this.#programs > 0) return;
    this.retire();
    this.#releaseHeld();
  }

  abstract createLauncher(kernel: CompiledKernel, print?: PrintOptions): Launcher;

  /** Called when the last of its programs has been disposed. */
  protected abstract retire(): void;
}
