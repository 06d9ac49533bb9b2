/** The WebAssembly binary format: function bodies, and a module around them. */
import type { LaneType, WasmType } from '../../passes/wasm/instructions.js';
import { OPCODES } from '../../passes/wasm/opcodes.js';

const TYPE_CODES: Readonly<Record<WasmType, number>> = {
  i32: 0x7f,
  i64: 0x7e,
  f32: 0x7d,
  f64: 0x7c,
  v128: 0x7b,
};
const NO_RESULT = 0x40;
const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTIONS = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 } as const;
const MAX_PAGES = 65536;

function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(value >>> 7)];
}

function signed(value: bigint): number[] {
  const low = Number(value & 0x7fn);
  return value >= -0x40n && value < 0x40n ? [low] : [low | 0x80, ...signed(value >> 7n)];
}

export function littleEndian(type: LaneType, value: number | bigint): number[] {
  const view = new DataView(new ArrayBuffer(type === 'i32' || type === 'f32' ? 4 : 8));
  if (type === 'f32') view.setFloat32(0, Number(value), true);
  else if (type === 'f64') view.setFloat64(0, Number(value), true);
  else if (type === 'i32') view.setInt32(0, Number(value), true);
  else view.setBigInt64(0, BigInt(value), true);
  return [...new Uint8Array(view.buffer)];
}

function sized(bytes: readonly number[]): number[] {
  return unsigned(bytes.length).concat(bytes);
}

function list(items: readonly (readonly number[])[]): number[] {
  return unsigned(items.length).concat(items.flat());
}

function text(value: string): number[] {
  return sized([...new TextEncoder().encode(value)]);
}

/** Names an open `block`, `loop` or `if`, to branch to. */
export interface Label {
  readonly depth: number;
}

/** One function, written an instruction at a time. Its parameters are its first locals. */
export class FunctionWriter {
  readonly name: string;
  readonly signature: readonly number[];
  readonly #locals: WasmType[] = [];
  readonly #parameterCount: number;
  readonly #bytes: number[] = [];
  #depth = 0;

  constructor(name: string, parameters: readonly WasmType[], results: readonly WasmType[]) {
    const types = (each: readonly WasmType[]): number[] => sized(each.map((type) => TYPE_CODES[type]));
    this.name = name;
    this.signature = [0x60, ...types(parameters), ...types(results)];
    this.#parameterCount = parameters.length;
  }

  newLocal(type: WasmType): number {
    return this.#parameterCount + this.#locals.push(type) - 1;
  }

  /** An instruction whose immediates are unsigned integers: indices, lanes, an alignment and an offset. */
  write(name: string, ...immediates: readonly number[]): this {
    const opcode = OPCODES.get(name);
    if (!opcode) throw new Error(`WebAssembly has no instruction ${name}`);
    if (opcode.prefix === undefined) this.#bytes.push(opcode.code);
    else this.#bytes.push(opcode.prefix, ...unsigned(opcode.code));
    for (const immediate of immediates) this.#bytes.push(...unsigned(immediate));
    return this;
  }

  get(local: number): this {
    return this.write('local.get', local);
  }

  set(local: number): this {
    return this.write('local.set', local);
  }

  constant(type: LaneType, value: number | bigint): this {
    const isInteger = type === 'i32' || type === 'i64';
    const bytes = isInteger
      ? signed(BigInt.asIntN(type === 'i32' ? 32 : 64, BigInt(value)))
      : littleEndian(type, value);
    this.write(`${type}.const`).#bytes.push(...bytes);
    return this;
  }

  /** A vector with every bit set, or none. */
  filled(byte: 0 | 0xff): this {
    this.write('v128.const').#bytes.push(...new Uint8Array(16).fill(byte));
    return this;
  }

  i32(value: number): this {
    return this.constant('i32', value);
  }

  nest(kind: 'block' | 'loop' | 'if', body: (label: Label) => void): this {
    this.write(kind, NO_RESULT);
    body({ depth: ++this.#depth });
    this.#depth--;
    return this.write('end');
  }

  branch(kind: 'br' | 'br_if', label: Label): this {
    return this.write(kind, this.#depth - label.depth);
  }

  /** Writes instructions ahead of all that are there. */
  prepend(writeInstructions: () => void): void {
    const rest = this.#bytes.splice(0);
    writeInstructions();
    for (const byte of rest) this.#bytes.push(byte);
  }

  encode(): number[] {
    const locals = list(this.#locals.map((type) => [1, TYPE_CODES[type]]));
    return sized(locals.concat(this.#bytes, OPCODES.get('end')!.code));
  }
}

/** A module that imports `env.memory` and exports its last function. Profilers show the functions' names. */
export function encodeModule(
  functions: readonly FunctionWriter[],
  sharedMemory: boolean,
): Uint8Array<ArrayBuffer> {
  const section = (name: keyof typeof SECTIONS, contents: number[]): number[] =>
    [SECTIONS[name] as number].concat(sized(contents));
  const memory = [0x02, sharedMemory ? 0x03 : 0x01, 1, ...unsigned(MAX_PAGES)];
  const names = list(functions.map(({ name }, index) => [...unsigned(index), ...text(name)]));
  return Uint8Array.from(
    HEADER.concat(
      section('type', list(functions.map(({ signature }) => signature))),
      section('import', list([[...text('env'), ...text('memory'), ...memory]])),
      section('function', list(functions.map((_, index) => unsigned(index)))),
      section('export', list([[...text(functions.at(-1)!.name), 0x00, ...unsigned(functions.length - 1)]])),
      section('code', list(functions.map((writer) => writer.encode()))),
      section('custom', text('name').concat(1, sized(names))),
    ),
  );
}
