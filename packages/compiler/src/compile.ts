import { CompileError } from './compile-error.js';
import { describeKernel } from './describe-kernel.js';
import { parseProgram, type ParsedProgram } from './front/c/index.js';
import type { CompiledKernel, CompiledProgram } from './kernel-interface.js';
import { withDoubles, type CompileOptions, type LanguageProfile } from './options.js';
import { checkFeatures } from './passes/check-features.js';

/**
 * Checks OpenCL C source for a device profile, and throws a located `CompileError` if it is wrong. A kernel
 * that needs what the profile lacks is refused only when it is asked for.
 */
export function compile(source: string, options: CompileOptions): CompiledProgram {
  return readProgram((profile) => parseProgram(source, { ...options, profile }), options.profile);
}

function orElse<Result>(
  code: CompileError['code'],
  first: () => Result,
  second: (error: CompileError) => Result,
): Result {
  try {
    return first();
  } catch (error) {
    if (error instanceof CompileError && error.code === code) return second(error);
    throw error;
  }
}

/**
 * @internal Where `double` is emulated, a source is read as for a device without it, so that a stray `0.5` costs
 * nothing. A kernel that this refuses comes from a second reading, in which the literals of its helpers, macros and
 * constant data are doubles too.
 */
export function readProgram(
  parse: (profile: LanguageProfile) => ParsedProgram,
  profile: LanguageProfile,
): CompiledProgram {
  const read = (each: LanguageProfile): CompiledProgram => describeProgram(parse(each), each);
  const wider = withDoubles(profile);
  if (wider === profile) return read(profile);
  let second: CompiledProgram | undefined;
  const readAgain = (): CompiledProgram => (second ??= read(wider));
  // Some sources are valid only with doubles. One that is wrong either way gets the first reading's error.
  const first = orElse(
    'compile',
    () => read(profile),
    (error) =>
      orElse('compile', readAgain, () => {
        throw error;
      }),
  );
  return {
    ...first,
    kernel: (name) =>
      orElse(
        'unsupported',
        () => first.kernel(name),
        () => readAgain().kernel(name) ?? first.kernel(name),
      ),
  };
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
