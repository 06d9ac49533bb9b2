/** What the commands that read OpenCL C share. */
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { WarplineError } from '@warpline/core';
import { readProgram, type ProgramSource } from '@warpline/core/node';
import { FULL_PROFILE } from '@warpline/core/unstable';
import { tryCompile } from './profiles.js';

/** Each value is tried on an empty source, so that a bad one is not taken for an error in the file. */
const collect =
  (flag: string) =>
  (value: string, earlier: string[] = []): string[] => {
    const result = tryCompile({ source: '', options: { flags: [flag, value] } }, FULL_PROFILE);
    if (result instanceof WarplineError) throw new InvalidArgumentError(result.message);
    return [...earlier, value];
  };

export const DEFINE = new Option('-D, --define <name[=value]>', 'define a macro; may be repeated').argParser(
  collect('-D'),
);
export const INCLUDE = new Option(
  '-I, --include <folder>',
  'search a folder for includes; may be repeated',
).argParser(collect('-I'));

export function readSource(
  file: string,
  { define = [], include = [] }: { define?: string[]; include?: string[] },
): ProgramSource {
  return readProgram(file, {
    flags: [...define.flatMap((macro) => ['-D', macro]), ...include.flatMap((folder) => ['-I', folder])],
  });
}
