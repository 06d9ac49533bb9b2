/**
 * The front end for kernels that are JavaScript functions. It gives every value a type and states JavaScript's
 * meaning in OpenCL C tokens, which the C front end lowers to the IR. Each token points into the function's text.
 */
import { describeProgram } from '../../compile.js';
import { Unit as CheckedUnit } from '../c/check/context.js';
import { checkProgram, declareAll } from '../c/check/program.js';
import { parseTranslationUnit } from '../c/syntax/statements.js';
import type { CompiledProgram } from '../../kernel-interface.js';
import { withDoubles, type LanguageProfile } from '../../options.js';
import type { KernelText } from './definition.js';
import { translateKernel } from './functions.js';
import { Unit } from './unit.js';

export type { ArrayType, DataType, HelperText, KernelText, ParameterType } from './definition.js';

const SETTINGS = {
  singlePrecisionConstants: false,
  fastMath: false,
  correctlyRounded: false,
  warningsAsErrors: false,
};

/** Like `compile`, for a program of one kernel. */
export function compileFunction(kernel: KernelText, device: LanguageProfile): CompiledProgram {
  const profile = withDoubles(device);
  const unit = new Unit();
  const tokens = unit.tokens(translateKernel(unit, kernel));
  const defined = declareAll(
    new CheckedUnit({ ...SETTINGS, profile }, tokens[0]!.span),
    parseTranslationUnit(tokens),
  );
  const program = describeProgram({ ...checkProgram(defined), warnings: [] }, profile);

  // C does not take every name that the user may choose.
  const names = Object.keys(kernel.parameters);
  let renamed: ReturnType<CompiledProgram['kernel']>;
  return {
    kernelNames: [kernel.name],
    warnings: [],
    kernel() {
      const compiled = program.kernel(program.kernelNames[0]!)!;
      const parameters = compiled.parameters.map((parameter, index) => ({
        ...parameter,
        name: names[index]!,
      }));
      return (renamed ??= { ...compiled, parameters });
    },
  };
}

/** The same kernel as OpenCL C text, whose faults are not located in the function. */
export function printFunction(kernel: KernelText): string {
  const unit = new Unit();
  const tokens = unit.tokens(translateKernel(unit, kernel));
  // The user's names may be those of predefined macros.
  const names = new Set(
    tokens.filter(({ kind, text }) => kind === 'identifier' && /^[A-Z]/.test(text)).map(({ text }) => text),
  );
  const undefine = [...names].filter((name) => !name.startsWith('CLK_')).map((name) => `#undef ${name}\n`);
  return (
    undefine.join('') + tokens.map(({ text }) => (/^[;{}]$/.test(text) ? `${text}\n` : `${text} `)).join('')
  );
}
