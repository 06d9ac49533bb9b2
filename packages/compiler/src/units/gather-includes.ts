import { CompileError } from '../compile-error.js';
import { parseFlags } from '../front/c/preprocessor/flags.js';
import { IncludeFiles, type ReadFile } from '../front/c/preprocessor/inputs.js';
import { Preprocessor } from '../front/c/preprocessor/preprocessor.js';
import type { CompileOptions } from '../options.js';

const WRITTEN_INCLUDE = /^[ \t\ufeff]*#[ \t]*include[ \t]*["<]([^">\r\n]+)[">]/gm;

/**
 * The `includes` that make a source independent of its files. Branches that this profile skips are followed
 * too, since another device may take them. Errors in the source are left for `compile` to report.
 */
export function gatherIncludes(
  source: string,
  options: CompileOptions,
  readFile: ReadFile,
): Record<string, string> {
  const flags = parseFlags(options.flags);
  const read = new Map<string, string>();
  const files = new IncludeFiles(options, flags, (path) => {
    const text = read.get(path) ?? readFile(path);
    if (text !== undefined) read.set(path, text);
    return text;
  });

  // Only the preprocessor can tell which file a macro names.
  try {
    new Preprocessor(options, flags, files).run(source);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
  }

  const reached = new Map([[options.name ?? '', source], ...read]);
  for (const [includer, text] of reached) {
    for (const [, path] of text.matchAll(WRITTEN_INCLUDE)) {
      const found = files.find(path!, includer);
      if (found) reached.set(found.name, found.text);
    }
  }
  return { ...options.includes, ...Object.fromEntries(read) };
}
