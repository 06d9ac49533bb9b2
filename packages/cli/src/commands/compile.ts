import { Option, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { defineProgram, WarplineError } from '@warpline/core';
import { TARGET_PROFILES } from '@warpline/core/unstable';
import { positiveInteger } from '../device-options.js';
import { report, save } from '../output.js';
import { tryCompile } from '../profiles.js';
import { DEFINE, INCLUDE, readSource } from '../source-options.js';
import { blameOptions, UsageError } from '../usage-error.js';

export function compileCommand(program: CommandUnknownOpts): void {
  program
    .command('compile')
    .description('translate OpenCL C to the code that a driver runs; each kernel is a module of its own')
    .argument('<file.cl>')
    .addOption(
      new Option('-t, --target <language>')
        .choices(['wgsl', 'cuda', 'opencl', 'js', 'wasm'] as const)
        .makeOptionMandatory(),
    )
    .option('-k, --kernel <name>', 'only this kernel')
    .option('--local <x[,y[,z]]>', "the size of a group (default: the kernel's own, or 64)", (text) =>
      text.split(',').map(positiveInteger),
    )
    .option('--local-memory <bytes>', 'behind each local parameter (default: 1024)', positiveInteger)
    .option('-o, --output <file>', 'write here, not to standard output')
    .addOption(DEFINE)
    .addOption(INCLUDE)
    .action(async (file, { target, kernel, output, local, localMemory, ...flags }) => {
      const input = readSource(file, flags);
      const outline = tryCompile(input, TARGET_PROFILES[target]);
      if (outline instanceof WarplineError) throw outline;
      const { kernelNames } = outline;
      if (kernelNames.length === 0)
        throw new WarplineError('invalid-argument', `${file} has no kernels for ${target}.`);
      const names = kernel === undefined ? kernelNames : [kernel];
      const { translate } = await import('@warpline/core/translate');
      const compiled = defineProgram(input.source, input.options);
      const codes = await blameOptions(() =>
        names.map((name) => translate(compiled.createKernel(name), target, { local, localMemory })),
      );
      const kernels = codes.map((code, index) => ({
        name: names[index],
        ...(typeof code === 'string' ? { source: code } : { base64: Buffer.from(code).toString('base64') }),
      }));
      const whole = (): string | Uint8Array => {
        if (codes.length === 1) return codes[0]!;
        if (target !== 'wasm')
          return codes.map((code, index) => `// ${names[index]}\n${code as string}`).join('\n');
        throw new UsageError(
          `A WebAssembly module holds one kernel. Add --kernel with one of ${names.join(', ')}.`,
        );
      };

      if (output !== undefined) save(output, whole(), input);
      if (output !== undefined || program.opts().json) return report({ target, output, kernels }, '');
      if (target === 'wasm' && process.stdout.isTTY)
        throw new UsageError('WebAssembly is binary. Add --output with a file for it.');
      process.stdout.write(whole());
    });
}
