import { WarplineError, type Binding } from '@warpline/core/driver';
import { watch, type Resource } from './error-scopes.js';
import { COMPUTE_STAGE } from './flags.js';
import type { Memory } from './memory.js';

/** The buffers of a device that any launch may bind. */
export interface SharedBuffers {
  /** Where every launch finds its values, at a dynamic offset. */
  readonly arguments: Memory;
  /** Stands for an empty view, which WebGPU cannot bind. There is one for each place among the buffers. */
  placeholder(index: number): Memory;
}

/** The uniform binding through which a kernel takes its values. */
export interface ArgumentBlock {
  readonly binding: number;
  readonly byteLength: number;
  /** Puts what the shader needs of a launch's `block` into `target`, from `at`. */
  write(block: Uint8Array, target: Uint8Array, at: number): void;
}

export interface PipelineShape {
  readonly name: string;
  /** Whether it is the user's own WGSL, whose bindings are exactly the views that it is given. */
  readonly native: boolean;
  readonly minBindingSize?: number;
  readonly stage: GPUProgrammableStage;
  readonly block: ArgumentBlock | undefined;
  /** They take the bindings that the block leaves, in order. */
  readonly buffers: readonly { readonly writable: boolean }[];
  /** A texture of words, which takes the binding after them. */
  readonly tables?: GPUTextureView;
}

export interface BindGroup extends Resource {
  readonly handle: GPUBindGroup;
  readonly bindings: readonly Binding<Memory>[];
  /** The number of the last batch that used it. */
  lastBatch: number;
}

const MAX_BIND_GROUPS = 1024;
/** Those of freed buffers are never asked for again. They are dropped after this many new ones, and a quarter as many as are kept. */
const NEW_BETWEEN_SWEEPS = 16;

function mix(hash: number, value: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ value, 0x9e3779b1);
}

/** A small integer, which a `Map` finds far sooner than a string. A collision only costs a new bind group. */
function hashOf(bindings: readonly Binding<Memory>[]): number {
  let hash = 0;
  for (const { memory, byteOffset, byteLength } of bindings)
    hash = mix(mix(mix(hash, memory.id), byteOffset), byteLength);
  return hash >>> 2;
}

function sameBindings(known: readonly Binding<Memory>[], wanted: readonly Binding<Memory>[]): boolean {
  for (let index = 0; index < known.length; index++) {
    const a = known[index]!;
    const b = wanted[index]!;
    if (a.memory !== b.memory || a.byteOffset !== b.byteOffset || a.byteLength !== b.byteLength) return false;
  }
  return true;
}

/** WebGPU lets one dispatch bind a buffer twice only with the same access, and apart if that is writable. */
function checkSharing({ name, buffers }: PipelineShape, bindings: readonly Binding<Memory>[]): void {
  for (const [second, b] of bindings.entries()) {
    for (const [first, a] of bindings.slice(0, second).entries()) {
      if (a.memory !== b.memory || a.byteLength === 0 || b.byteLength === 0) continue;
      const overlap =
        a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength;
      const { writable } = buffers[first]!;
      if (writable === buffers[second]!.writable && !(writable && overlap)) continue;
      const rule = 'which WGSL allows only when both are const, or neither is and they do not overlap';
      const message = `${name}: buffers ${first + 1} and ${second + 1} are views of one allocation, ${rule}.`;
      throw new WarplineError('invalid-argument', `${message} Copy one of them.`);
    }
  }
}

/** A compiled kernel, and the bind groups that it has been launched with. */
export class Pipeline {
  readonly handle: GPUComputePipeline;
  readonly shape: PipelineShape;
  readonly #device: GPUDevice;
  readonly #shared: SharedBuffers;
  readonly #layout: GPUBindGroupLayout;
  readonly #bindGroups = new Map<number, BindGroup>();
  #untilSweep = NEW_BETWEEN_SWEEPS;

  constructor(
    device: GPUDevice,
    shared: SharedBuffers,
    shape: PipelineShape,
    handle: GPUComputePipeline,
    layout: GPUBindGroupLayout,
  ) {
    this.handle = handle;
    this.shape = shape;
    this.#device = device;
    this.#shared = shared;
    this.#layout = layout;
  }

  bindGroup(bindings: readonly Binding<Memory>[]): BindGroup {
    const hash = hashOf(bindings);
    const known = this.#bindGroups.get(hash);
    if (known && sameBindings(known.bindings, bindings)) return known;
    if (--this.#untilSweep < 0) this.#sweep();
    if (this.#bindGroups.size === MAX_BIND_GROUPS)
      this.#bindGroups.delete(this.#bindGroups.keys().next().value!);
    const group = this.#createBindGroup(bindings);
    this.#bindGroups.set(hash, group);
    return group;
  }

  #sweep(): void {
    for (const [hash, { bindings }] of this.#bindGroups)
      if (bindings.some(({ memory }) => memory.freed)) this.#bindGroups.delete(hash);
    this.#untilSweep = NEW_BETWEEN_SWEEPS + this.#bindGroups.size / 4;
  }

  #createBindGroup(bindings: readonly Binding<Memory>[]): BindGroup {
    const { native, block, tables } = this.shape;
    if (native) checkSharing(this.shape, bindings);
    const buffers = bindings.map(({ memory, byteOffset, byteLength }, index): GPUBufferBinding => {
      if (byteLength === 0) return { buffer: this.#shared.placeholder(index).buffer };
      return { buffer: memory.buffer, offset: byteOffset, size: Math.ceil(byteLength / 4) * 4 };
    });
    if (block)
      buffers.splice(block.binding, 0, { buffer: this.#shared.arguments.buffer, size: block.byteLength });
    const entries = (tables ? [...buffers, tables] : buffers).map((resource, binding) => ({
      binding,
      resource,
    }));
    const [handle, created] = watch(this.#device, "bind a kernel's buffers", () =>
      this.#device.createBindGroup({ layout: this.#layout, entries }),
    );
    return { handle, created, bindings: bindings.map((binding) => ({ ...binding })), lastBatch: -1 };
  }
}

export async function createPipeline(
  device: GPUDevice,
  shared: SharedBuffers,
  shape: PipelineShape,
): Promise<Pipeline> {
  const { name, stage, block } = shape;
  // With a minimum here, sizes are checked once for a bind group and not at every dispatch.
  const { minBindingSize = 0 } = shape;
  const buffers: GPUBufferBindingLayout[] = shape.buffers.map(({ writable }) => ({
    type: writable ? 'storage' : 'read-only-storage',
    minBindingSize,
  }));
  if (block)
    buffers.splice(block.binding, 0, {
      type: 'uniform',
      hasDynamicOffset: true,
      minBindingSize: block.byteLength,
    });
  const entries: GPUBindGroupLayoutEntry[] = buffers.map((buffer, binding) => ({
    binding,
    buffer,
    visibility: COMPUTE_STAGE,
  }));
  if (shape.tables)
    entries.push({ binding: entries.length, texture: { sampleType: 'uint' }, visibility: COMPUTE_STAGE });
  const [{ layout, pending }, outcome] = watch(device, `compile ${name}`, () => {
    const layout = device.createBindGroupLayout({ entries });
    const pending = device.createComputePipelineAsync({
      label: name,
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: stage,
    });
    return { layout, pending };
  });
  try {
    return new Pipeline(device, shared, shape, await pending, layout);
  } catch (cause) {
    throw (
      (await outcome) ??
      new WarplineError('internal', `WebGPU could not compile ${name}: ${String(cause)}`, { cause })
    );
  }
}
