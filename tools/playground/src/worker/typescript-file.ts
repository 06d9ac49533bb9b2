/**
 * A file of TypeScript, made to run as a function. Its imports become parameters and its `export`s are blanked, so every
 * name stays as the user wrote it, and one source map, that of taking the types out, leads back to the editor.
 */
import { originalPositionFor, TraceMap, type EncodedSourceMap } from '@jridgewell/trace-mapping';
import { parse, type AnyNode, type ImportDeclaration, type Position, type Program } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import leven from 'leven';
import { transform } from 'sucrase';
import type { Place } from '../protocol.js';
import { KERNEL_LIBRARY, type Libraries } from './libraries.js';

const STACK_NAME = 'playground-file';

export class PlacedError extends Error {
  readonly place: Place | undefined;

  constructor(message: string, place: Place | undefined) {
    super(message);
    this.place = place;
  }
}

/** A function that is written in the file. */
interface Written {
  readonly start: Position;
  /** The variable that takes the result of the call that it is passed to. */
  readonly variable?: string;
}

type ParseError = SyntaxError & { loc: Position };

const reasonOf = ({ message }: ParseError): string =>
  message.replace(/^Error transforming \S+: | \(\d+:\d+\)$/g, '');

function suggest(name: string, names: readonly string[]): string {
  const [nearest] = names.toSorted((a, b) => leven(name, a) - leven(name, b));
  // Two letters that have changed places are two edits apart, and so are many other short names.
  const swapped = names.find((each) => [...each].sort().join() === [...name].sort().join());
  const meant = swapped ?? (nearest && leven(name, nearest) <= Math.min(2, name.length - 1) && nearest);
  return meant ? ` Did you mean ${meant}?` : '';
}

export class TypeScriptFile {
  /** The text without its types. */
  readonly #code: string;
  readonly #map: TraceMap;
  readonly #tree: Program;
  readonly #imports: readonly ImportDeclaration[];
  readonly #usedNames = new Set<string>();
  readonly #functions = new Map<string, Written>();
  readonly #properties: { readonly name: string; readonly start: Position }[] = [];

  constructor(text: string) {
    try {
      const { code, sourceMap } = transform(text, {
        transforms: ['typescript'],
        disableESTransforms: true,
        keepUnusedImports: true,
        filePath: STACK_NAME,
        sourceMapOptions: { compiledFilename: STACK_NAME },
      });
      this.#code = code;
      this.#map = new TraceMap(sourceMap as EncodedSourceMap);
    } catch (error) {
      throw new PlacedError(reasonOf(error as ParseError), (error as ParseError).loc);
    }
    try {
      this.#tree = parse(this.#code, { ecmaVersion: 'latest', sourceType: 'module', locations: true });
    } catch (error) {
      throw new PlacedError(reasonOf(error as ParseError), this.#placeOf((error as ParseError).loc));
    }
    fullAncestor(this.#tree, (node, _, ancestors) => this.#note(node, ancestors.at(-3)));
    // As in TypeScript, a name that is never used as a value may be a type, and is not imported.
    this.#imports = this.#tree.body
      .filter((node) => node.type === 'ImportDeclaration')
      .map((node) => ({
        ...node,
        // The all-in-one package has the same modules.
        source: { ...node.source, value: String(node.source.value).replace(/^warpline\//, '@warpline/') },
        specifiers: node.specifiers.filter(({ local }) => this.#usedNames.has(local.name)),
      }))
      .filter(({ source, specifiers }) => specifiers.length > 0 || source.value === 'playground');
  }

  /** Otherwise it only defines kernels, which the page launches. */
  get isScript(): boolean {
    return this.#imports.some(({ source }) => source.value !== KERNEL_LIBRARY);
  }

  get usesTimers(): boolean {
    return ['setTimeout', 'setInterval', 'requestAnimationFrame'].some((name) => this.#usedNames.has(name));
  }

  /** The value of each name that it imports. */
  link(libraries: Libraries): Map<string, unknown> {
    const bindings = new Map<string, unknown>();
    for (const { source, specifiers } of this.#imports) {
      const from = String(source.value);
      if (!Object.hasOwn(libraries, from))
        this.#fail(
          `'${from}' cannot be imported here. These can: ${Object.keys(libraries).join(', ')}.`,
          source,
        );
      const exports = libraries[from];
      for (const each of specifiers) {
        if (each.type === 'ImportDefaultSpecifier')
          this.#fail(`'${from}' has no default export. Write: import { ${each.local.name} }`, each);
        const imported = each.type === 'ImportSpecifier' ? each.imported : undefined;
        const name = imported && (imported.type === 'Identifier' ? imported.name : String(imported.value));
        if (name !== undefined && !Object.hasOwn(exports, name))
          this.#fail(`'${from}' has nothing named ${name}.${suggest(name, Object.keys(exports))}`, each);
        bindings.set(each.local.name, name === undefined ? exports : exports[name]);
      }
    }
    return bindings;
  }

  async run(libraries: Libraries): Promise<void> {
    const bindings = this.link(libraries);
    const head = `(async function (${[...bindings.keys()].join()}) { 'use strict';`;
    // Unlike `new Function`, this puts the text on a known line in every engine.
    const main = (0, eval)(`${head}\n${this.#body()}\n})\n//# sourceURL=${STACK_NAME}`) as (
      ...values: unknown[]
    ) => Promise<void>;
    await main(...bindings.values());
  }

  /** A function's text, after the blank lines and spaces that put it where it is in the file. */
  inPlace(text: string): string {
    const start = this.#functions.get(text)?.start;
    return start ? '\n'.repeat(start.line - 1) + ' '.repeat(start.column) + text : text;
  }

  variableFor(text: string): string | undefined {
    return this.#functions.get(text.trimStart())?.variable;
  }

  /** Of what the compiler says about a function that it was given `inPlace`. It may be quoting some other text. */
  placeOfDiagnostic({ line, column }: Place, quoted: string): Place | undefined {
    const isOurs = this.#code.split('\n')[line - 1]?.includes(quoted.trim());
    return isOurs ? this.#placeOf({ line, column: column - 1 }) : undefined;
  }

  /** The innermost call in the file, or the entry of its schema that the message names. */
  placeOfThrow({ stack = '', message }: Error): Place | undefined {
    const frame = new RegExp(`${STACK_NAME}:(\\d+):(\\d+)`).exec(stack);
    if (!frame) return undefined;
    const call = { line: Number(frame[1]) - 1, column: Number(frame[2]) - 1 };
    const entry = /^defineKernel: schema\.([\w$]+)/.exec(message)?.[1];
    const property = this.#properties.find(({ name, start }) => name === entry && start.line >= call.line);
    return this.#placeOf(property?.start ?? call);
  }

  /** What to do about a name that is not defined. */
  cureFor(name: string, libraries: Libraries): string {
    const from = Object.keys(libraries).find((each) => Object.hasOwn(libraries[each], name));
    if (from) return ` Import it from '${from}'.`;
    const imported = this.#imports.flatMap(({ source }) =>
      Object.keys(libraries[String(source.value)] ?? {}),
    );
    return suggest(name, imported);
  }

  #note(node: AnyNode, grandparent: AnyNode | undefined): void {
    if (node.type === 'Identifier') this.#usedNames.add(node.name);
    if (node.type === 'Property' && node.key.type === 'Identifier')
      this.#properties.push({ name: node.key.name, start: node.value.loc!.start });
    if (!/^(ArrowFunctionExpression|FunctionExpression|FunctionDeclaration)$/.test(node.type)) return;
    const text = this.#code.slice(node.start, node.end);
    const id = grandparent?.type === 'VariableDeclarator' ? grandparent.id : undefined;
    if (!this.#functions.has(text))
      this.#functions.set(text, {
        start: node.loc!.start,
        variable: id?.type === 'Identifier' ? id.name : undefined,
      });
  }

  #body(): string {
    let code = this.#code;
    for (const node of this.#tree.body) {
      if (!/^(Import|Export)/.test(node.type)) continue;
      const declaration = 'declaration' in node ? node.declaration : undefined;
      // What is exported by default may be a nameless function, which cannot start a statement.
      const isValue = node.type === 'ExportDefaultDeclaration' && !('id' in declaration! && declaration.id);
      const end = isValue
        ? code.indexOf('default', node.start) + 'default'.length
        : (declaration?.start ?? node.end);
      const start = isValue ? ';void' : ';';
      const blank = code.slice(node.start + start.length, end).replace(/[^\n]/g, ' ');
      code = code.slice(0, node.start) + start + blank + code.slice(end);
    }
    return code;
  }

  #placeOf(position: Position): Place | undefined {
    if (position.line < 1) return undefined;
    const { line, column } = originalPositionFor(this.#map, position);
    return line === null ? undefined : { line, column: column + 1 };
  }

  #fail(message: string, node: AnyNode): never {
    throw new PlacedError(message, this.#placeOf(node.loc!.start));
  }
}
