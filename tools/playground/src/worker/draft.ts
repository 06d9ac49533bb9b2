/** The editor's text as kernels or a script, and whatever goes wrong with it in that text's own lines. */
import { defineProgram, WarplineError, type Device, type Kernel } from '@warpline/core';
import { defineKernel } from '@warpline/core/kernel';
import { format } from 'node-inspect-extracted';
import type { Fault, Place, Source } from '../protocol.js';
import { KERNEL_LIBRARIES, KERNEL_LIBRARY, loadLibraries, type Libraries } from './libraries.js';
import { PlacedError, TypeScriptFile } from './typescript-file.js';

const C_FILE = 'kernel.cl';
/** As the compiler writes one: a place and a message, the line, and a caret. */
const DIAGNOSTIC = /^(.*):(\d+):(\d+): (?:error: )?(.*)\n {2}(.*)\n\s*\^$/gm;
const EXCERPT_REACH = 100;

// eslint-disable-next-line @typescript-eslint/unbound-method -- It is only ever called with `call`.
const textOfFunction = Function.prototype.toString;

export class Draft {
  readonly #source: Source;
  #file: TypeScriptFile | undefined;
  #libraries: Libraries = {};
  #lingers = false;

  constructor(source: Source) {
    this.#source = source;
  }

  /** Whether some of it may still be running, or waiting to. */
  get lingers(): boolean {
    return this.#lingers;
  }

  /** Its kernels by name, or nothing for a script, of which only the syntax and the imports are checked. */
  async compile(): Promise<Map<string, Kernel> | undefined> {
    const { text, language } = this.#source;
    if (language === 'c') {
      const program = defineProgram(text, { name: C_FILE });
      if (program.kernelNames.length === 0)
        throw new Error('There is no kernel. Start one with: kernel void name(…)');
      return new Map(program.kernelNames.map((name) => [name, program.createKernel(name)]));
    }
    this.#file = new TypeScriptFile(text);
    if (this.#file.isScript) return void this.#file.link(await loadLibraries());
    const kernels = await this.run();
    if (kernels.size === 0)
      throw new Error("There is no kernel. Call defineKernel(…), or for a script import from 'playground'.");
    return kernels;
  }

  /** Runs the top level of a TypeScript file, and gives the kernels that it defined. */
  async run(device?: Device): Promise<Map<string, Kernel>> {
    const file = this.#file!;
    const kernels = new Map<string, Kernel>();
    this.#lingers = file.isScript || file.usesTimers;
    // The compiler counts lines within the text that a function gives, whichever library hands it the function.
    Function.prototype.toString = function (this: unknown): string {
      return file.inPlace(textOfFunction.call(this));
    };
    const define: typeof defineKernel = (schema, body, options) => {
      const name = options?.name ?? (body?.name || file.variableFor(String(body)) || 'anonymous');
      const kernel = defineKernel(schema, body, { ...options, name });
      kernels.set(kernels.has(name) ? `${name} (${kernels.size + 1})` : name, kernel);
      return kernel;
    };
    const libraries = file.isScript ? await loadLibraries(device) : KERNEL_LIBRARIES;
    this.#libraries = {
      ...libraries,
      [KERNEL_LIBRARY]: { ...libraries[KERNEL_LIBRARY], defineKernel: define },
    };
    await file.run(this.#libraries);
    return kernels;
  }

  faultOf(error: unknown): Fault {
    if (!(error instanceof Error)) return { message: format('This was thrown:', error) };
    const diagnosed = this.#reword(error.message);
    if (diagnosed.place) return diagnosed;
    const place = error instanceof PlacedError ? error.place : this.#file?.placeOfThrow(error);
    const missing = error instanceof ReferenceError && /^([\w$]+) is not defined$/.exec(error.message);
    const cure = missing ? `.${this.#file!.cureFor(missing[1], this.#libraries)}` : '';
    const kind = error instanceof WarplineError || error.name === 'Error' || missing ? '' : `${error.name}: `;
    const message = kind + error.message + cure;
    return place ? { message: this.#quote(message, place), place } : { message };
  }

  /** The compiler's messages with the editor's lines, and the place of the first. */
  #reword(messages: string): Fault {
    let first: Place | undefined;
    const message = messages.replace(DIAGNOSTIC, (whole, ...[name, line, column, said, quoted]: string[]) => {
      const given = { line: Number(line), column: Number(column) };
      const place = this.#file ? this.#file.placeOfDiagnostic(given, quoted) : name === C_FILE && given;
      if (!place) return whole;
      first ??= place;
      return this.#quote(said, place);
    });
    return { message, place: first };
  }

  #quote(message: string, { line, column }: Place): string {
    const text = this.#source.text.split('\n')[line - 1] ?? '';
    const from = Math.max(0, column - 1 - EXCERPT_REACH, text.search(/\S/));
    const indent = text.slice(from, column - 1).replace(/[^\t]/g, ' ');
    return `Line ${line}: ${message}\n  ${text.slice(from, column + EXCERPT_REACH)}\n  ${indent}^`;
  }
}
