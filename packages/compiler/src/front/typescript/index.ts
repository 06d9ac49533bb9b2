/**
 * The front end for kernels that are JavaScript functions. It builds a graph of what the function means, finds the
 * kind and the range of every number in it, and states each in the cheapest exact form as OpenCL C tokens, which the
 * C front end lowers to the IR. Each token points into the function's text.
 */
import { formatDiagnostic, locationOf } from '../../compile-error.js';
import { describeProgram } from '../../compile.js';
import type { CompiledProgram } from '../../kernel-interface.js';
import { withDoubles, type LanguageProfile } from '../../options.js';
import { Unit as CheckedUnit } from '../c/check/context.js';
import { checkProgram, declareAll } from '../c/check/program.js';
import { parseTranslationUnit } from '../c/syntax/statements.js';
import type { Token } from '../c/token.js';
import type { GridLimits, KernelText } from './definition.js';
import { translateKernel } from './functions.js';
import { lower } from './lower.js';
import type { Lowering } from './lowering.js';
import { printKernel } from './print.js';
import type { Translation } from './routine.js';
import { textOf, Unit } from './unit.js';

export type { ArrayType, DataType, GridLimits, HelperText, KernelText, ParameterType } from './definition.js';
export { respell } from './natives.js';
export { restate } from './restate.js';

/** Nearly every launch is within these. They leave room to scale and shift an id within 32 bits. */
export const USUAL_GRID: GridLimits = { global: 2 ** 30, groups: 2 ** 20, local: 1024, length: 2 ** 31 };
export const ANY_GRID: GridLimits = {
  global: 2 ** 32,
  groups: 2 ** 32 - 1,
  local: 2 ** 16,
  length: Infinity,
};

const SETTINGS = {
  singlePrecisionConstants: false,
  fastMath: false,
  correctlyRounded: false,
  warningsAsErrors: false,
};

const SLOW_FORMS = {
  long: 'a whole number here may need more than 32 bits, so it is computed in 64-bit integers',
  double: "only a double gives JavaScript's value here, and that is slow on many devices",
};
const CURES =
  'If it fits 32 bits or may wrap, write `| 0` or `>>> 0` after it. If a fraction will do, start it from t.f32()';

/** A function as OpenCL C, for launches within some limits. It is the same for every device. */
export interface TranslatedFunction {
  readonly kernel: KernelText;
  readonly tokens: readonly Token[];
  readonly warnings: readonly string[];
  /** Whether it has local memory that groups of some sizes would overrun or leave unused. */
  readonly needsLocalSize: boolean;
}

/** One for each line. */
function warningsOf({ slowSpans }: Lowering): string[] {
  const spans = [...slowSpans].sort(
    ([a], [b]) => a.file.name.localeCompare(b.file.name) || a.start - b.start,
  );
  const byLine = new Map<string, string>();
  for (const [span, form] of spans) {
    const { file, line } = locationOf(span);
    const key = `${form} ${line} ${file}`;
    if (!byLine.has(key)) byLine.set(key, formatDiagnostic('warning', `${SLOW_FORMS[form]}. ${CURES}`, span));
  }
  return [...byLine.values()];
}

function needsLocalSize({ localAccesses, shared }: Translation): boolean {
  const reads = (query: string): boolean => ['X', 'Y', 'Z'].some((axis) => shared.has(query + axis));
  const staysWithin = localAccesses.every(
    ({ index, count = 0 }) => index.range.min >= 0 && index.range.max < count,
  );
  return localAccesses.length > 0 && !(staysWithin && (reads('localSize') || !reads('localId')));
}

export function translateFunction(kernel: KernelText, limits: GridLimits): TranslatedFunction {
  const translation = translateKernel(kernel, limits);
  const { graph } = translation.flow;
  const groupSize = kernel.localSize?.reduce((items, size) => items * size) ?? limits.local;
  const lowering = lower(translation.flow, groupSize, limits.length <= 2 ** 31);
  const unit = new Unit();
  const { file, node } = translation.parsed.get(kernel)!;
  const head = unit.mark({ file, start: node.start, end: node.end });
  const tokens = unit.tokens(printKernel(unit, lowering, graph, kernel, head));
  return { kernel, tokens, warnings: warningsOf(lowering), needsLocalSize: needsLocalSize(translation) };
}

/** Like `compile`, for a program of one kernel. */
export function compileFunction(
  { kernel, tokens, warnings }: TranslatedFunction,
  device: LanguageProfile,
): CompiledProgram {
  const profile = withDoubles(device);
  const defined = declareAll(
    new CheckedUnit({ ...SETTINGS, profile, unchecked: kernel.unchecked }, tokens[0]!.span),
    parseTranslationUnit(tokens),
  );
  const program = describeProgram({ ...checkProgram(defined), warnings: [] }, profile);

  // C does not take every name that the user may choose.
  const names = Object.keys(kernel.parameters);
  let renamed: ReturnType<CompiledProgram['kernel']>;
  return {
    warnings,
    kernelNames: [kernel.name],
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
export function printFunction({ tokens }: TranslatedFunction): string {
  // The user's names may be those of predefined macros.
  const names = new Set(
    tokens.filter(({ kind, text }) => kind === 'identifier' && /^[A-Z]/.test(text)).map(({ text }) => text),
  );
  const undefine = [...names].filter((name) => !name.startsWith('CLK_')).map((name) => `#undef ${name}\n`);
  return undefine.join('') + textOf(tokens);
}
