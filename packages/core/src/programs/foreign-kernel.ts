/** Kernels that were defined through another copy of this package. Each copy compiles with its own compiler. */
import type { CompiledProgram, SourceOptions } from '@warpline/compiler';
import type { Context } from '../context.js';
import { describe, invalidArgument } from '../errors.js';
import type { KernelArguments } from '../launch/arguments.js';
import type { Dims } from '../launch/grid.js';
import type { Launcher } from '../launch/launcher.js';
import { compileSource } from '../launch/variant.js';
import type { PrintOptions } from '../print/print-buffer.js';
import { Kernel, PORTABLE, Program } from '../program.js';
import { SourceRecipe } from './source-program.js';

/** A program as plain data. Copies of different releases exchange this, so it only ever gains optional fields. */
export interface PortableProgram extends SourceOptions {
  readonly source: string;
  readonly print: PrintOptions;
  /** For a program of one kernel, whose names C would not take. */
  readonly parameterNames?: readonly string[];
}

const adopted = new WeakMap<PortableProgram, Map<string, Kernel>>();

function renamed(program: CompiledProgram, names: readonly string[]): CompiledProgram {
  const compiled = program.kernel(program.kernelNames[0]!)!;
  const kernel = {
    ...compiled,
    parameters: compiled.parameters.map((each, index) => ({ ...each, name: names[index]! })),
  };
  return { ...program, kernel: () => kernel };
}

function adopt(portable: PortableProgram, name: string): Kernel {
  const { print, ...unit } = portable;
  const { source, parameterNames } = unit;
  const recipe = new SourceRecipe(
    [unit],
    (profile) => {
      const program = compileSource(source, unit, profile);
      return parameterNames ? renamed(program, parameterNames) : program;
    },
    print,
  );
  return new Program(recipe).createKernel(name);
}

export function launcherOf(given: Kernel, context: Context, dims: Dims, args: KernelArguments): Launcher {
  const kernel = given?.editionFor?.(dims, args) ?? given;
  if (kernel instanceof Kernel) return kernel.launcherFor(context);
  const foreign = kernel as Kernel | undefined;
  const portable = foreign?.[PORTABLE];
  if (!foreign || !portable)
    throw invalidArgument(`The kernel is ${describe(kernel)}. Pass one from program.createKernel(name).`);
  if (portable === 'native') return foreign.launcherFor(context);
  const kernels = adopted.get(portable) ?? new Map<string, Kernel>();
  adopted.set(portable, kernels);
  if (!kernels.has(foreign.name)) kernels.set(foreign.name, adopt(portable, foreign.name));
  return kernels.get(foreign.name)!.launcherFor(context);
}
