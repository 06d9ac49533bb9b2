import type { CompiledKernel, CompiledProgram } from '@warpline/compiler';
import type { Context } from '../context.js';
import type { Compilation } from '../driver/compilation.js';
import type { NativeKernel, NativeSource } from '../driver/native-programs.js';
import { describe, handled, invalidArgument } from '../errors.js';
import { Launcher } from '../launch/launcher.js';
import { VariantTable } from '../launch/variant-table.js';
import { Variant, type Releasable } from '../launch/variant.js';
import { Allocation } from '../memory/allocation.js';
import type { Block } from '../memory/pool.js';
import { roundUp } from '../memory/rounding.js';
import type { BuildRecord } from '../programs/build-record.js';
import { Build } from '../programs/build.js';
import type { Lane } from '../schedule/lane.js';
import { Usage } from '../schedule/usage.js';
import { NativeConvention } from './native-convention.js';

/** What the driver loaded. It is unloaded after all that depends on it. */
class Module implements Releasable {
  readonly handle: Promise<unknown>;
  readonly dependents: Releasable[] = [];
  readonly #context: Context;

  constructor(context: Context, source: NativeSource, compilation: Compilation) {
    this.#context = context;
    context.variants.add(this);
    this.handle = handled(this.#load(source, compilation));
  }

  kernel(entry: NativeKernel, record: BuildRecord): Variant {
    const { driver } = this.#context;
    const variant = new Variant(this.#context, entry, record, async () =>
      driver.nativePrograms!.kernel(await this.handle, entry),
    );
    this.dependents.push(variant);
    return variant;
  }

  async release(): Promise<void> {
    const context = this.#context;
    const [loaded] = await Promise.allSettled([this.handle, ...this.dependents.map((one) => one.release())]);
    if (context.variants.delete(this) && loaded.status === 'fulfilled') {
      context.cleanUp(() => context.driver.nativePrograms!.unload(loaded.value));
    }
  }

  async #load(source: NativeSource, compilation: Compilation): Promise<unknown> {
    try {
      return await this.#context.driver.nativePrograms!.load(source, compilation);
    } catch (cause) {
      throw this.#context.driverError(cause);
    }
  }
}

function foreignBlock(memory: unknown, byteLength: number, usage: Usage): Block {
  return { kind: 'foreign', shelf: undefined, memory, size: roundUp(Math.max(byteLength, 1), 16), usage };
}

/**
 * Stands in a launch for all of a program's variables. Its symbols share its uses and what they spoil, so one
 * that is asked for late knows of the launches before.
 */
class Variables extends Allocation {
  /** Those that the host has asked for so far. */
  readonly symbols = new Map<string, Allocation>();

  constructor(context: Context) {
    super(context, foreignBlock(undefined, 0, new Usage()), Number.MAX_SAFE_INTEGER);
  }

  add(name: string, memory: unknown, byteLength: number): Allocation {
    const block = foreignBlock(memory, byteLength, this.block.usage);
    const symbol = new Allocation(this.context, block, byteLength, this.spoils!.fork());
    this.symbols.set(name, symbol);
    return symbol;
  }

  override admit(lane: Lane): void {
    for (const symbol of this.symbols.values()) symbol.admit(lane);
  }

  override note(lane: Lane): void {
    this.block.usage.note(lane);
    for (const symbol of this.symbols.values()) symbol.version++;
  }
}

/** Keeps a build from being collected, and so its module from being unloaded, while a symbol is in reach. */
const owners = new WeakMap<Allocation, NativeBuild>();

/** A native program on its device. Its symbols are its own, so two programs never share one. */
export class NativeBuild extends Build {
  readonly #module: Module;
  readonly #variables = new Variables(this.context);

  constructor(context: Context, signatures: CompiledProgram, source: NativeSource) {
    super(context, signatures);
    this.#module = new Module(context, source, this.record.compilation());
    this.held.push(this.#module);
  }

  /** The driver's module. */
  get loaded(): Promise<unknown> {
    return this.#module.handle;
  }

  /** One allocation for each symbol, so that all views of it are ordered with one another. */
  symbol(module: unknown, name: string): Allocation {
    const known = this.#variables.symbols.get(name);
    if (known) return known;
    const found = this.context.driver.nativePrograms!.symbol!(module, name);
    if (!found) {
      throw invalidArgument(
        `The program has no symbol named ${describe(name)}. Give the name as the vendor's compiler exports it.`,
      );
    }
    const allocation = this.#variables.add(name, found.memory, found.byteLength);
    owners.set(allocation, this);
    return allocation;
  }

  createLauncher(kernel: CompiledKernel): Launcher {
    const compile = (entry: NativeKernel): Variant => this.#module.kernel(entry, this.record);
    const convention = new NativeConvention(this.context, kernel, this.#variables, compile);
    return new Launcher(this, convention, new VariantTable());
  }

  protected retire(): void {
    for (const allocation of this.#variables.symbols.values()) {
      allocation.dispose();
      if (this.context.closing) continue;
      // A read or a write may still be waiting on the host for its turn.
      const drained = allocation.defer(() => Promise.resolve(undefined)).then(() => {});
      this.#module.dependents.push({ release: () => drained });
    }
  }
}
