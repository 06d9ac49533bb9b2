/** Checks the `defines` and `includes` that come with a source, and finds included files among them. */
import { CompileError } from '../../../compile-error.js';
import type { SourceOptions } from '../../../options.js';
import type { BuildFlags } from './flags.js';

function refuse(problem: string): never {
  throw new CompileError('invalid-argument', problem);
}

function entriesOf(option: string, record: unknown = {}): [string, unknown][] {
  if (typeof record !== 'object' || record === null || Symbol.iterator in record) {
    refuse(`${option} must be a plain object, keyed by name.`);
  }
  return Object.entries(record);
}

function spellValue(name: string, value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return value ? '1' : '0';
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number') return String(value).replace(/Infinity|NaN/, (word) => word.toUpperCase());
  return refuse(`defines: ${name} is ${typeof value}. Give a string, number, bigint or boolean.`);
}

/** The macros from `flags` and then from `defines`, each with a well-formed name. */
export function givenMacros(options: SourceOptions, flags: BuildFlags): BuildFlags['defines'] {
  const macros = [
    ...flags.defines,
    ...entriesOf('defines', options.defines).map(([name, value]) => ({
      name,
      value: spellValue(name, value),
    })),
  ];
  for (const { name } of macros) {
    if (!/^[A-Za-z_]\w*(\([\w ,.]*\))?$/.test(name) || name === 'defined') {
      refuse(`Cannot define ${JSON.stringify(name)}: a macro is named like NAME or NAME(a, b).`);
    }
  }
  return macros;
}

/** The path with forward slashes and no needless `.` or `..`. */
export function normalizePath(path: string): string {
  const segments: string[] = [];
  for (const segment of path.split(/[\\/]/)) {
    if (segment === '..' && segments.length > 0 && segments.at(-1) !== '..') segments.pop();
    else if (segment !== '.' && (segment !== '' || segments.length === 0)) segments.push(segment);
  }
  return segments.join('/');
}

/** The text of a file, or nothing if there is none. */
export type ReadFile = (path: string) => string | undefined;

export class IncludeFiles {
  readonly #readFile: ReadFile | undefined;
  readonly #texts = new Map<string, string>();
  readonly #folders: readonly string[];

  constructor(options: SourceOptions, flags: BuildFlags, readFile?: ReadFile) {
    this.#readFile = readFile;
    this.#folders = flags.includeFolders;
    for (const [name, text] of entriesOf('includes', options.includes)) {
      if (typeof text !== 'string') refuse(`includes: '${name}' must be the text of the file, as a string.`);
      this.#texts.set(normalizePath(name), text);
    }
  }

  /** Looks beside the including file, then in the `-I` folders, then for the name as written. */
  find(path: string, includer: string): { readonly name: string; readonly text: string } | undefined {
    const folders = [`${includer}/..`, ...this.#folders, '.'];
    const candidates = /^[\\/]/.test(path) ? [path] : folders.map((folder) => `${folder}/${path}`);
    for (const [index, name] of candidates.map(normalizePath).entries()) {
      // The name as written is never read, or the result would depend on the working directory.
      const text = this.#texts.get(name) ?? (index < folders.length - 1 ? this.#readFile?.(name) : undefined);
      if (text !== undefined) return { name, text };
    }
    return undefined;
  }
}
