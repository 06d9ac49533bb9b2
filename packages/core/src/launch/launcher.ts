/**
 * Launches one kernel on one device. This is the hot path: all that depends only on the kernel is worked out
 * once, and a launch overwrites the same grid, argument block and bindings, and allocates nothing.
 */
import type { Context } from '../context.js';
import type { Launch } from '../driver/contract.js';
import type { Access } from '../memory/allocation.js';
import type { PrintBuffer } from '../print/print-buffer.js';
import type { Build } from '../programs/build.js';
import type { Sink } from '../schedule/command.js';
import type { KernelArguments } from './arguments.js';
import type { Dims, Grid } from './grid.js';
import type { VariantTable } from './variant-table.js';
import type { Variant } from './variant.js';

/** How one kernel takes its arguments. All of it describes the launch that is bound. */
export interface Convention {
  readonly grid: Grid;
  readonly accesses: readonly Access[];
  readonly printBuffer?: PrintBuffer | undefined;
  /** Checks and packs a launch. */
  bind(dims: Dims, args: KernelArguments, sink?: Sink): Launch;
  /** Lets go of the buffers, which could otherwise not be collected until the next launch. */
  unbind(): void;
  /** Writes all that tells the launch's variant from the others. */
  describe(key: number[]): void;
  compile(): Variant;
}

export class Launcher {
  readonly context: Context;
  readonly #build: Build;
  readonly #convention: Convention;
  readonly #variants: VariantTable;
  readonly #compile = (): Variant => this.#convention.compile();

  constructor(build: Build, convention: Convention, variants: VariantTable) {
    this.context = build.context;
    this.#build = build;
    this.#convention = convention;
    this.#variants = variants;
  }

  launch(sink: Sink, dims: Dims, args: KernelArguments): void {
    const convention = this.#convention;
    const { grid, accesses, printBuffer } = convention;
    try {
      const launch = convention.bind(dims, args, sink);
      const variant = this.#variant();
      if (!variant) return;
      printBuffer?.clear(sink);
      if (grid.fits) sink.launch(variant, launch, accesses, this.#build);
      else
        for (const groups of grid.dispatches())
          sink.launch(variant, { ...launch, groups }, accesses, this.#build);
      printBuffer?.flush(sink);
    } finally {
      convention.unbind();
    }
  }

  /** Checks a launch without making it, and gives its variant unless the grid is empty. */
  variantFor(dims: Dims, args: KernelArguments): Variant | undefined {
    try {
      this.#convention.bind(dims, args);
      return this.#variant();
    } finally {
      this.#convention.unbind();
    }
  }

  #variant(): Variant | undefined {
    if (this.#convention.grid.empty) return undefined;
    this.#convention.describe(this.#variants.key);
    return this.#variants.find(this.#compile);
  }
}
