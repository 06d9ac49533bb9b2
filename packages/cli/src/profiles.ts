/** A source can test for a device's features, so its kernels and their parameters may differ between devices. */
import { compile, CompileError, type CompiledProgram, type LanguageProfile } from '@warpline/compiler';
import { FEATURE_MACROS } from '@warpline/compiler/unstable';
import { WarplineError } from '@warpline/core';
import type { ProgramSource } from '@warpline/core/node';
import { FULL_PROFILE } from '@warpline/core/unstable';

const FEATURES = FULL_PROFILE.features;

/** Those with more features come first. */
const EVERY_PROFILE: readonly LanguageProfile[] = FEATURES.reduce<string[][]>(
  (sets, feature) => sets.flatMap((set) => [[...set, feature], set]),
  [[]],
)
  .sort((a, b) => b.length - a.length)
  .flatMap((features) => ([64, 32] as const).map((addressBits) => ({ addressBits, features })));

function missingFeatures({ features }: LanguageProfile): string[] {
  return FEATURES.filter((feature) => !features.includes(feature));
}

/** The source as it reads on a device without these features. */
export function hideFeatures({ source, options }: ProgramSource, features: readonly string[]): ProgramSource {
  const removals = features.flatMap((feature) => FEATURE_MACROS[feature]!).map((macro) => `-U${macro}`);
  return { source, options: { ...options, flags: [...removals, ...[options.flags ?? []].flat()] } };
}

/** The result of `work`, or the error with which core or the compiler refuses it. */
export function attempt<Result>(work: () => Result): Result | WarplineError {
  try {
    return work();
  } catch (error) {
    if (error instanceof WarplineError) return error;
    if (!(error instanceof CompileError)) throw error;
    return new WarplineError(error.code, error.message, { cause: error, location: error.location });
  }
}

export function tryCompile(
  { source, options }: ProgramSource,
  profile: LanguageProfile,
): CompiledProgram | WarplineError {
  return attempt(() => compile(source, { ...options, profile }));
}

/** A source as one kind of device reads it. */
export interface Reading {
  readonly profile: LanguageProfile;
  /** The features that the profile lacks. */
  readonly without: readonly string[];
  readonly program: CompiledProgram;
}

interface Readings {
  /** Those with more features come first, and the very first has them all. */
  readonly readings: readonly Reading[];
  /** Each distinct error, with the most capable devices that meet it, such as `without f64`. */
  readonly failures: readonly { readonly devices: string; readonly message: string }[];
}

/** Throws only if a device with every feature finds an error, since a source may rightly demand a feature. */
export function compileForEveryDevice(source: ProgramSource): Readings {
  const readings: Reading[] = [];
  const failures: Readings['failures'][number][] = [];
  for (const profile of EVERY_PROFILE) {
    const without = missingFeatures(profile);
    const result = tryCompile(source, profile);
    if (!(result instanceof WarplineError)) {
      readings.push({ profile, without, program: result });
    } else if (readings.length === 0) {
      throw result;
    } else if (!failures.some(({ message }) => message === result.message)) {
      const devices = without.length > 0 ? `without ${without.join(', ')}` : 'with 32-bit addresses';
      failures.push({ devices, message: result.message });
    }
  }
  return { readings, failures };
}
