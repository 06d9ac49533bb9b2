/** How a native kernel is called: with a binding for each view, tensor maps, shared memory and clusters. */
import type { CompiledKernel, Size3 } from '@warpline/compiler';
import type { Context } from '../context.js';
import type { Binding, Launch } from '../driver/contract.js';
import type { NativeKernel, NativeParameter } from '../driver/native-programs.js';
import { describe, invalidArgument, WarplineError, type ErrorCode } from '../errors.js';
import { ArgumentBlock } from '../launch/argument-block.js';
import type { KernelArguments } from '../launch/arguments.js';
import { Grid, type Dims } from '../launch/grid.js';
import type { Convention } from '../launch/launcher.js';
import { checkBindingSize, checkLimits } from '../launch/limits.js';
import type { MutableSize3 } from '../launch/local-size.js';
import type { Packer } from '../launch/values.js';
import type { Variant } from '../launch/variant.js';
import type { Access, Allocation } from '../memory/allocation.js';
import { isOpaque } from './signature.js';
import { TensorMap } from './tensor-map.js';

/** The buffer of a tensor map, through which a kernel may store. */
interface Mapped {
  allocation: Allocation | undefined;
  byteOffset: number;
  byteLength: number;
  readonly mode: 'write';
}

export class NativeConvention implements Convention {
  readonly grid: Grid;
  readonly accesses: readonly Access[];
  readonly #context: Context;
  readonly #kernel: CompiledKernel;
  readonly #compile: (kernel: NativeKernel) => Variant;
  readonly #block: ArgumentBlock;
  readonly #mapped: Mapped[] = [];
  readonly #bindings: { -readonly [Key in keyof Binding]: Binding[Key] }[];
  readonly #launch: Launch;
  #sharedMemory = 0;
  #clustered = false;
  readonly #cluster: MutableSize3 = [1, 1, 1];

  /** `variables` are the program's, which any of its kernels may change. */
  constructor(
    context: Context,
    kernel: CompiledKernel,
    variables: Allocation,
    compile: (kernel: NativeKernel) => Variant,
  ) {
    this.#context = context;
    this.#kernel = kernel;
    this.#compile = compile;
    this.#block = new ArgumentBlock(context, kernel, (parameter, label) =>
      isOpaque(parameter) ? this.#tensorMapPacker(parameter.offset, label) : undefined,
    );
    const { bytes, pointers } = this.#block;
    this.grid = new Grid(kernel, context.info, bytes.buffer, ['sharedMemory', 'cluster']);
    this.accesses = [...pointers, ...this.#mapped, { ...variables.whole, mode: 'write' }] as Access[];
    this.#bindings = pointers.map(() => ({ memory: undefined, byteOffset: 0, byteLength: 0 }));
    this.#launch = { groups: this.grid.groups, bindings: this.#bindings, block: bytes };
  }

  bind(dims: Dims, args: KernelArguments): Launch {
    this.#setGrid(dims);
    this.#block.pack(args);
    this.#setBindings();
    return this.#launch;
  }

  unbind(): void {
    this.#block.clear();
    for (const mapped of this.#mapped) mapped.allocation = undefined;
    for (const binding of this.#bindings) binding.memory = undefined;
  }

  describe(key: number[]): void {
    let length = 0;
    for (let axis = 0; axis < 3; axis++) {
      key[length++] = this.grid.local[axis]!;
      key[length++] = this.#clustered ? this.#cluster[axis]! : 0;
    }
    key[length++] = this.#sharedMemory;
    for (const bytes of this.#block.localMemory) key[length++] = bytes;
  }

  compile(): Variant {
    const { localMemory } = this.#block;
    checkLimits(this.#context, this.#kernel, this.grid.local, localMemory, this.#bindings.length);
    if (this.#sharedMemory > 0) this.#require('dynamic-shared-memory', 'sharedMemory');
    if (this.#clustered) this.#require('clusters', 'cluster');
    let locals = 0;
    const parameters = this.#kernel.parameters.map((parameter): NativeParameter => {
      const { name, kind } = parameter;
      if (kind === 'local') return { name, kind, bytes: localMemory[locals++]! };
      if (kind === 'value') return { name, kind, offset: parameter.offset, layout: parameter.layout };
      return { name, kind, writable: parameter.writable, pointee: parameter.pointee };
    });
    const { name, argumentBytes } = this.#kernel;
    const localSize: Size3 = [...this.grid.local];
    const cluster: Size3 | undefined = this.#clustered ? [...this.#cluster] : undefined;
    return this.#compile({
      name,
      parameters,
      argumentBytes,
      localSize,
      sharedMemory: this.#sharedMemory,
      cluster,
    });
  }

  #tensorMapPacker(offset: number, label: string): Packer {
    const bufferLabel = `${label} refers to a buffer that`;
    const mapped: Mapped = { allocation: undefined, byteOffset: 0, byteLength: 0, mode: 'write' };
    this.#mapped.push(mapped);
    return (value) => {
      if (!(value instanceof TensorMap))
        throw invalidArgument(`${label} is ${describe(value)}. Pass the result of createTensorMap().`);
      const { buffer, bytes } = value;
      buffer.assertUsableOn(this.#context, bufferLabel);
      mapped.allocation = buffer.allocation;
      mapped.byteOffset = buffer.byteOffset;
      mapped.byteLength = buffer.byteLength;
      this.#block.bytes.set(bytes, offset);
    };
  }

  #setGrid(dims: Dims): void {
    const grid = this.grid;
    grid.set(dims);
    const { offset, sharedMemory = 0, cluster } = dims;
    if (offset !== undefined) {
      throw this.#error('unsupported', "a native kernel's grid has no offset. Pass it as an argument.");
    }
    if (!grid.fits) {
      const { name, limits } = this.#context.info;
      const problem = `the grid has [${grid.groups.join(', ')}] groups, but ${name} allows a native kernel`;
      throw this.#error(
        'limit',
        `${problem} [${limits.maxGroupCount.join(', ')}]. Spread them over more axes.`,
      );
    }
    if (!Number.isSafeInteger(sharedMemory) || sharedMemory < 0) {
      throw this.#error(
        'invalid-argument',
        `sharedMemory is ${describe(sharedMemory)}. Give a whole number of bytes.`,
      );
    }
    this.#sharedMemory = sharedMemory;
    this.#clustered = cluster !== undefined;
    if (!this.#clustered) return;
    grid.read('cluster', cluster, this.#cluster, 1, 1);
    for (let axis = 0; axis < 3; axis++) {
      if (grid.groups[axis]! % this.#cluster[axis]! === 0) continue;
      const problem = `cluster [${this.#cluster.join(', ')}] does not divide the [${grid.groups.join(', ')}] groups`;
      throw this.#error('invalid-argument', `${problem}. Round the grid up.`);
    }
  }

  #setBindings(): void {
    const { viewAlignment } = this.#context.driver.nativePrograms!;
    const { pointers } = this.#block;
    for (let index = 0; index < pointers.length; index++) {
      const { label, allocation, byteOffset, byteLength } = pointers[index]!;
      if (byteOffset % viewAlignment !== 0) {
        throw invalidArgument(
          `${label} is a view at byte ${byteOffset}. For a native kernel on ${this.#context.info.name}, ` +
            `start it at a multiple of ${viewAlignment} bytes.`,
        );
      }
      checkBindingSize(this.#context, this.#kernel, byteLength);
      const binding = this.#bindings[index]!;
      binding.memory = allocation!.block.memory;
      binding.byteOffset = byteOffset;
      binding.byteLength = byteLength;
    }
  }

  #require(feature: string, field: string): void {
    const { name, features } = this.#context.info;
    if (features.includes(feature)) return;
    throw this.#error(
      'unsupported',
      `${field} needs the feature ${feature}, which ${name} lacks. Leave it out.`,
    );
  }

  #error(code: ErrorCode, problem: string): WarplineError {
    return new WarplineError(code, `${this.#kernel.name}: ${problem}`);
  }
}
