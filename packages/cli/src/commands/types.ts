import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import type { CompiledKernel } from '@warpline/compiler';
import { WarplineError } from '@warpline/core';
import type { ProgramSource } from '@warpline/core/node';
import { printTypes } from '../kernel-types.js';
import { report, save } from '../output.js';
import { attempt, compileForEveryDevice } from '../profiles.js';
import { DEFINE, INCLUDE, readSource } from '../source-options.js';

/** Each kernel in every form that some device can run. What is left out is explained on standard error. */
function formsOfKernels(input: ProgramSource): Map<string, CompiledKernel[]> {
  const forms = new Map<string, CompiledKernel[]>();
  const refusals = new Map<string, WarplineError>();
  const { readings, failures } = compileForEveryDevice(input);
  for (const { devices, message } of failures) console.error(`Devices ${devices} are left out. ${message}`);
  for (const { program } of readings) {
    for (const name of program.kernelNames) {
      const kernel = attempt(() => program.kernel(name)!);
      if (kernel instanceof WarplineError) refusals.set(name, refusals.get(name) ?? kernel);
      else forms.set(name, [...(forms.get(name) ?? []), kernel]);
    }
  }
  for (const [name, { message }] of refusals)
    if (!forms.has(name)) console.error(`${name} is left out. ${message}`);
  return forms;
}

export function typesCommand(program: CommandUnknownOpts): void {
  program
    .command('types')
    .description(
      'write TypeScript types for the kernels in OpenCL C, so that their launches are type-checked',
    )
    .argument('<file.cl>')
    .option('-o, --output <file>', 'write here, not to standard output')
    .option('--core <module>', 'where the types import core from', '@warpline/core')
    .addOption(DEFINE)
    .addOption(INCLUDE)
    .action((file, { output, core, ...flags }) => {
      const input = readSource(file, flags);
      const kernels = formsOfKernels(input);
      const types = printTypes(kernels, core);
      if (output !== undefined) save(output, types, input);
      report({ kernels: [...kernels.keys()], output, types }, output === undefined ? types : '');
    });
}
