/** The locals of one function: its parameters, its variables, and what it reads from the launch record. */
import type { Variable } from '../../ir/expressions.js';
import type { ScalarType, ValueType } from '../../ir/types.js';
import { FunctionWriter } from './binary.js';
import { wasmTypeOf } from '../../passes/wasm/instructions.js';
import { writeLoad } from './write-access.js';

/** Every function takes these two addresses first. */
export const LAUNCH = 0;
export const SCRATCH = 1;

export class Frame {
  readonly code: FunctionWriter;
  readonly #variables = new Map<Variable, number>();
  readonly #fields = new Map<string, { offset: number; type: ScalarType; local: number }>();

  constructor(name: string, parameters: readonly Variable[], result?: ValueType) {
    const types = parameters.map(({ type }) => wasmTypeOf(type));
    this.code = new FunctionWriter(name, ['i32', 'i32', ...types], result ? [wasmTypeOf(result)] : []);
    parameters.forEach((parameter, index) => this.#variables.set(parameter, SCRATCH + 1 + index));
  }

  localOf(variable: Variable): number {
    let local = this.#variables.get(variable);
    if (local === undefined)
      this.#variables.set(variable, (local = this.code.newLocal(wasmTypeOf(variable.type))));
    return local;
  }

  /** A local that holds a field of the launch record. It is loaded on entry, since engines hoist no loads. */
  fieldAt(offset: number, type: ScalarType): number {
    const key = `${type.name}@${offset}`;
    if (!this.#fields.has(key))
      this.#fields.set(key, { offset, type, local: this.code.newLocal(wasmTypeOf(type)) });
    return this.#fields.get(key)!.local;
  }

  finish(): FunctionWriter {
    this.code.prepend(() => {
      for (const { offset, type, local } of this.#fields.values()) {
        writeLoad(this.code.get(LAUNCH), type, offset);
        this.code.set(local);
      }
    });
    return this.code;
  }
}
