import { readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import type { LanguageProfile, SourceOptions } from '@warpline/compiler';
import { gatherIncludes } from '@warpline/compiler/unstable/units';
import type { Device } from '../device.js';
import { describe, invalidArgument, toWarplineError } from '../errors.js';
import { callCompiler } from '../launch/variant.js';
import { checkOptions } from '../options.js';
import type { Program, ProgramOptions } from '../program.js';
import { contextOf } from '../programs/device-context.js';
import { FULL_PROFILE } from '../programs/profiles.js';
import { PROGRAM_OPTIONS } from '../programs/source-program.js';
import { flagsOn } from '../programs/source-unit.js';

/** The file's path is the program's name. */
export type FileOptions = Omit<ProgramOptions, 'name'>;

/** The arguments of `createProgram`, `defineProgram` or `compileObject`. They need no files. */
export interface ProgramSource {
  readonly source: string;
  readonly options: ProgramOptions;
}

const FILE_OPTIONS = PROGRAM_OPTIONS.filter((option) => option !== 'name');

function pathOf(file: string | URL): string {
  if (typeof file === 'string') return file;
  if (file instanceof URL && file.protocol === 'file:') return fileURLToPath(file);
  throw invalidArgument(`A program's file is ${describe(file)}. Pass a path or a file: URL.`);
}

/** Nothing for a folder, or for a pipe or a device, which might never end. */
function readText(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? decode(readFileSync(path)) : undefined;
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw toWarplineError(cause, `Cannot read ${path}`, 'invalid-argument');
  }
}

function read(
  file: string | URL,
  options: FileOptions,
  flags: SourceOptions['flags'],
  profile: LanguageProfile,
): ProgramSource {
  const name = pathOf(file);
  const source = readText(name);
  if (source === undefined)
    throw invalidArgument(`There is no file at ${name}. Check the path of the program.`);
  const includes = callCompiler(() => gatherIncludes(source, { ...options, name, flags, profile }, readText));
  return { source, options: { ...options, name, includes } };
}

/**
 * Reads a file of OpenCL C and all that it includes: from beside the including file, then from the `-I` folders of
 * `options.flags`, then from `options.includes`.
 *
 * @example
 * const { source, options } = readProgram(new URL('saxpy.cl', import.meta.url));
 * const program = defineProgram(source, options);
 */
export function readProgram(file: string | URL, options: FileOptions = {}): ProgramSource {
  checkOptions('readProgram', options, FILE_OPTIONS);
  return read(file, options, options.flags, FULL_PROFILE);
}

/** `readProgram` and then `device.createProgram`. The device's and the environment's `-I` folders count too. */
export function createProgramFromFile(
  device: Device,
  file: string | URL,
  options: FileOptions = {},
): Program {
  const { info } = contextOf(device, 'createProgramFromFile');
  checkOptions('createProgramFromFile', options, FILE_OPTIONS);
  const found = read(file, options, flagsOn(device, options.flags), info);
  return device.createProgram(found.source, found.options);
}
