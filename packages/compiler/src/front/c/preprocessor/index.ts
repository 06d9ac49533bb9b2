import type { CompileOptions } from '../../../options.js';
import type { Token } from '../token.js';
import { parseFlags, type BuildFlags } from './flags.js';
import { Preprocessor } from './preprocessor.js';

export type { BuildFlags };

export interface Preprocessed {
  readonly tokens: readonly Token[];
  /** Formatted. `-w` and `-Werror` have been applied to them. */
  readonly warnings: readonly string[];
  readonly flags: BuildFlags;
}

/** Runs the C99 preprocessor, with OpenCL C's predefined macros for the profile. */
export function preprocess(source: string, options: CompileOptions): Preprocessed {
  const flags = parseFlags(options.flags);
  const preprocessor = new Preprocessor(options, flags);
  const tokens = preprocessor.run(source);
  const roundsEachStep = flags.roundsEachStep || preprocessor.forbidsContraction;
  return { tokens, warnings: preprocessor.warnings, flags: { ...flags, roundsEachStep } };
}
