import { describeKernel } from './describe-kernel.js';
import { parseProgram, type ParsedProgram } from './front/c/index.js';
import type { CompiledKernel, CompiledProgram } from './kernel-interface.js';
import type { CompileOptions, LanguageProfile } from './options.js';
import { checkFeatures } from './passes/check-features.js';

/**
 * Checks OpenCL C source for a device profile, and throws a located `CompileError` if it is wrong. A kernel
 * that needs what the profile lacks is refused only when it is asked for.
 */
export function compile(source: string, options: CompileOptions): CompiledProgram {
  return describeProgram(parseProgram(source, options), options.profile);
}

/** @internal */
export function describeProgram(program: ParsedProgram, profile: LanguageProfile): CompiledProgram {
  const { kernelNames, kernels, refusals, warnings } = program;
  const described = new Map<string, CompiledKernel>();
  return {
    kernelNames,
    warnings,
    kernel(name) {
      const refusal = refusals.get(name);
      if (refusal) throw refusal;
      const definition = kernels.get(name);
      if (definition && !described.has(name)) {
        checkFeatures(definition, profile.features);
        described.set(name, describeKernel(definition));
      }
      return described.get(name);
    },
  };
}
