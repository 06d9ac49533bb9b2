/** Names what a shader's functions refer to, and prints the declarations of all that they asked for. */
import type { Argument, Storage } from '../../ir/expressions.js';
import type { Binding } from '../../ir/kernel.js';
import { Namer } from '../../ir/names.js';
import type { Block } from '../../ir/statements.js';
import { alignUp, F32, I32, type ScalarType } from '../../ir/types.js';
import { lengthOf, wordsOf, type ArrayLayout, type ArrayLayouts } from '../../passes/wgsl/array-layout.js';
import { isOutsize } from '../../passes/wgsl/least-limits.js';
import { Frames } from './frames.js';
import { isReserved } from './reserved-words.js';
import { spellElement, spellLiteral } from './spelling.js';

const WORDS_PER_LINE = 8;

export class ModuleScope {
  readonly names = new Namer(isReserved);
  readonly layouts: ArrayLayouts;
  readonly frames: Frames;
  /** The constant data that is read from a texture. */
  readonly longTables: readonly Storage[];
  readonly #bindings: readonly Binding[];
  readonly #fieldNames = new Namer(isReserved);
  readonly #fields = new Map<number, Argument>();
  readonly #block = { name: 'args' };
  readonly #helpers = new Map<string, { readonly name: string; readonly source: string }>();
  /** The built-in inputs that the entry point must take, by their WGSL names. */
  readonly inputs = new Map<string, string>();

  /** `bodies` are those of all the functions, if their variables must keep within WGSL's least limit. */
  constructor(bindings: readonly Binding[], layouts: ArrayLayouts, bodies?: readonly Block[]) {
    this.#bindings = bindings;
    this.layouts = layouts;
    this.frames = new Frames(layouts, this.names, bodies);
    this.longTables = [...layouts].flatMap(([storage, { lanes }]) =>
      storage.contents && isOutsize(storage, lanes) ? storage : [],
    );
  }

  element(storage: Storage, index: string): string {
    if (this.frames.has(storage)) return this.frames.element(storage, index);
    return this.names.of(storage) + (this.longTables.includes(storage) ? `(u32(${index}))` : `[${index}]`);
  }

  /** The word of the argument block, which has the type that it was first read as. */
  argument(node: Argument): { readonly text: string; readonly type: ScalarType } {
    if (!this.#fields.has(node.offset)) this.#fields.set(node.offset, node);
    const field = this.#fields.get(node.offset)!;
    return { text: `${this.names.of(this.#block)}.${this.#fieldNames.of(field)}`, type: field.type };
  }

  input(builtIn: string, hint: string): string {
    if (!this.inputs.has(builtIn)) this.inputs.set(builtIn, this.names.fresh(hint));
    return this.inputs.get(builtIn)!;
  }

  /** The name of a function that turns an `array` element into a vector, or a vector into one. */
  converter(layout: ArrayLayout, to: 'vector' | 'array'): string {
    const input = spellElement({ ...layout, element: to === 'array' ? 'vector' : 'array' });
    const output = spellElement({ ...layout, element: to });
    if (!this.#helpers.has(output)) {
      const name = this.names.fresh(`to_${output}`);
      const lanes = Array.from({ length: layout.lanes }, (_, lane) => `lanes[${lane}]`).join(', ');
      const source = `fn ${name}(lanes: ${input}) -> ${output} {\n  return ${output}(${lanes});\n}`;
      this.#helpers.set(output, { name, source });
    }
    return this.#helpers.get(output)!.name;
  }

  arrayType(storage: Storage): string {
    const layout = this.layouts.get(storage)!;
    return `array<${spellElement(layout)}, ${lengthOf(storage, layout)}>`;
  }

  /** As WebGPU counts workgroup memory against its limit. */
  bytesIn(space: 'local' | 'private'): number {
    let bytes = 0;
    for (const [storage, layout] of this.layouts) {
      if (storage.space === space) bytes += alignUp(lengthOf(storage, layout) * layout.lanes * 4, 16);
    }
    return bytes;
  }

  /** Paragraphs of source. Call it after printing the functions. */
  declarations(): string[] {
    const storages = [...this.layouts.keys()].filter(
      (storage) => !this.frames.has(storage) && !this.longTables.includes(storage),
    );
    const resources = this.#bindings.flatMap(({ storage, writable }, index) => {
      const layout = this.layouts.get(storage);
      if (!layout) return [];
      const variable = `var<storage, ${writable ? 'read_write' : 'read'}> ${this.names.of(storage)}`;
      return [`@group(0) @binding(${index + 1}) ${variable}: array<${spellElement(layout)}>;`];
    });
    const paragraphs: string[] = [];
    if (this.#fields.size > 0) {
      const type = this.names.fresh('Arguments');
      paragraphs.push(`struct ${type} {\n${this.#members().join('\n')}\n}`);
      resources.unshift(`@group(0) @binding(0) var<uniform> ${this.names.of(this.#block)}: ${type};`);
    }
    const shared = storages
      .filter(({ space, unscoped }) => space === 'local' || unscoped)
      .map(
        (storage) =>
          `var<${storage.unscoped ? 'private' : 'workgroup'}> ${this.names.of(storage)}: ${this.arrayType(storage)};`,
      );
    return [
      ...paragraphs,
      resources.join('\n'),
      shared.join('\n'),
      ...storages.filter(({ contents }) => contents).map((storage) => this.#table(storage)),
      ...this.frames.declarations(),
      ...[...this.#helpers.values()].map(({ source }) => source),
    ].filter((paragraph) => paragraph !== '');
  }

  #members(): string[] {
    const fields = [...this.#fields.values()].sort((a, b) => a.offset - b.offset);
    if (fields[0]!.offset > 0) fields.unshift({ ...fields[0]!, offset: 0, name: 'unused' });
    return fields.map((field, index) => {
      const size = (fields[index + 1]?.offset ?? field.offset + 4) - field.offset;
      return `  ${size > 4 ? `@size(${size}) ` : ''}${this.#fieldNames.of(field)}: ${field.type.name},`;
    });
  }

  #table(storage: Storage): string {
    const layout = this.layouts.get(storage)!;
    const { scalar, lanes } = layout;
    const buffer = wordsOf(storage.contents!, lengthOf(storage, layout) * lanes);
    const words = new (scalar === F32 ? Float32Array : scalar === I32 ? Int32Array : Uint32Array)(buffer);
    let text = '';
    for (let at = 0; at < words.length; at += lanes) {
      const literals = Array.from(words.subarray(at, at + lanes), (word) => spellLiteral(scalar, word)).join(
        ', ',
      );
      text += `${at % WORDS_PER_LINE ? ' ' : '\n  '}${lanes > 1 ? `${spellElement(layout)}(${literals})` : literals},`;
    }
    return `const ${this.names.of(storage)} = ${this.arrayType(storage)}(${text}\n);`;
  }
}
