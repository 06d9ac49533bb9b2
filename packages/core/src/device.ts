import { brand } from './brand.js';
import { DeviceBuffer, SharedBuffer } from './buffer.js';
import type { Context } from './context.js';
import type { DeviceInfo } from './device-info.js';
import type { Adapter } from './driver/contract.js';
import {
  arrayOver,
  byteLengthOf,
  dtypeOfArray,
  sizeOf,
  wholeElementsOf,
  type Dtype,
  type DtypeOf,
  type HostData,
} from './dtype.js';
import { deliver, describe, invalidArgument, toWarplineError, type WarplineError } from './errors.js';
import { Graph } from './graph/graph.js';
import type { KernelArguments } from './launch/arguments.js';
import type { Dims } from './launch/grid.js';
import { Allocation } from './memory/allocation.js';
import { initialize } from './memory/host-access.js';
import { allocateHostMemory, registerHostMemory } from './memory/host-memory.js';
import type { MemoryUsage } from './memory/pool.js';
import { openContext } from './open-context.js';
import { checkOptions } from './options.js';
import { PinnedBuffer } from './pinned-buffer.js';
import { type Kernel, type LaunchArguments, type Program, type ProgramOptions } from './program.js';
import { launcherOf } from './programs/foreign-kernel.js';
import { createProgram } from './programs/source-program.js';
import { Stream } from './stream.js';
import { wrapBuffer, type WrapOptions } from './wrapped-buffer.js';

export interface AllocOptions {
  /** The default is true. */
  readonly zeroed?: boolean;
  /** More `GPUBufferUsage` flags, for a buffer that is also drawn from. With the feature `usage-flags`. */
  readonly usage?: number;
}

/** An open device, from `openDevice` or `platform.open`. */
export class Device implements AsyncDisposable {
  static {
    brand(this, 'Device');
  }

  readonly info: DeviceInfo;
  /** The default stream. */
  readonly stream: Stream;
  /** Resolves, with a `device-lost` error, if the device can do no more work. Closing it is not a loss. */
  readonly lost: Promise<WarplineError>;
  /** Build flags that come before those of each program created here from now on. Not for `defineProgram`. */
  buildFlags: string | readonly string[] = [];
  readonly #context: Context;

  /** @internal */
  static async open(adapter: Adapter): Promise<Device> {
    let context: Context | undefined;
    try {
      context = await openContext(adapter);
      return new Device(context);
    } catch (cause) {
      await context?.close(true).catch(() => {});
      throw toWarplineError(cause, `${adapter.info.name} could not be opened`, 'unavailable');
    }
  }

  private constructor(context: Context) {
    this.#context = context;
    this.info = context.info;
    this.lost = context.lost;
    this.stream = this.createStream();
    context.createLane('setup');
  }

  /** @internal */
  get context(): Context {
    return this.#context;
  }

  /** The stream that is capturing a graph, if one is. It is then the only one that takes commands. */
  get capturing(): Stream | undefined {
    return this.#context.capture?.stream;
  }

  /** A stream that is ordered with others only by events. */
  createStream(): Stream {
    this.#context.assertUsable();
    return new Stream(this, this.#context.createLane('stream'));
  }

  /** A buffer of `length` elements, ready on every stream. It holds zeros unless `zeroed` is false. */
  alloc<T extends Dtype>(dtype: T, length: number, options?: AllocOptions): DeviceBuffer<T> {
    this.#context.assertUsable();
    checkOptions('alloc', options, ['zeroed', 'usage']);
    const flags = options?.usage ?? 0;
    if (!Number.isInteger(flags) || flags !== flags >>> 0)
      throw invalidArgument(`alloc: usage is ${describe(flags)}. Pass a set of bits.`);
    if (flags) this.#context.assertFeature('alloc', 'usage-flags');
    const bytes = byteLengthOf('alloc', dtype, length);
    const allocation = Allocation.create(this.#context, bytes, flags ? { flags } : undefined);
    if (options?.zeroed ?? true) initialize(allocation);
    return new DeviceBuffer(this, allocation, dtype, 0, length);
  }

  /** A buffer with a copy of `data`, ready on every stream. Give `dtype` for complex values or 16-bit floats. */
  upload<A extends HostData>(data: A): DeviceBuffer<DtypeOf<A>>;
  upload<T extends Dtype>(data: HostData<NoInfer<T>>, dtype: T): DeviceBuffer<T>;
  upload(data: HostData, dtype: Dtype = dtypeOfArray('upload', data)): DeviceBuffer {
    this.#context.assertUsable();
    const bytes = wholeElementsOf('upload', data, dtype);
    const allocation = Allocation.create(this.#context, bytes.length);
    allocation.clamped = data[Symbol.toStringTag] === 'Uint8ClampedArray';
    initialize(allocation, bytes);
    return new DeviceBuffer(this, allocation, dtype, 0, bytes.length / sizeOf(dtype));
  }

  /**
   * Zeroed host memory with an `array`, which `stream.copy` borrows rather than captures. At most 4 GiB. It is
   * page-locked with the feature `pinned-memory`, and else an ordinary array.
   */
  allocPinned<T extends Dtype>(dtype: T, length: number): PinnedBuffer<T> {
    const [allocation, array] = allocateHostMemory(this.#context, 'allocPinned', 'pinned', dtype, length);
    return new PinnedBuffer(this, allocation, dtype, array);
  }

  /** Pins an array where it is, until `dispose()`. With the feature `registered-memory`. */
  registerPinned<A extends HostData>(data: A): PinnedBuffer<DtypeOf<A>>;
  registerPinned<T extends Dtype>(data: HostData<NoInfer<T>>, dtype: T): PinnedBuffer<T>;
  registerPinned(data: HostData, dtype: Dtype = dtypeOfArray('registerPinned', data)): PinnedBuffer {
    const bytes = wholeElementsOf('registerPinned', data, dtype);
    return new PinnedBuffer(this, registerHostMemory(this.#context, bytes), dtype, arrayOver(dtype, bytes));
  }

  /** Zeroed host memory that kernels reach in place. With the feature `mapped-memory`. */
  allocMapped<T extends Dtype>(dtype: T, length: number): SharedBuffer<T> {
    const [allocation, array] = allocateHostMemory(this.#context, 'allocMapped', 'mapped', dtype, length);
    return new SharedBuffer(this, allocation, dtype, array);
  }

  /** Zeroed memory that moves to whichever side touches it. With the feature `managed-memory`. */
  allocManaged<T extends Dtype>(dtype: T, length: number): SharedBuffer<T> {
    const [allocation, array] = allocateHostMemory(this.#context, 'allocManaged', 'managed', dtype, length);
    return new SharedBuffer(this, allocation, dtype, array);
  }

  /** The vendor's own device or context. With the feature `interop`, as are `wrapBuffer` and `wrapStream`. */
  get native(): unknown {
    return this.#context.callInterop('native', (interop) => interop.deviceHandle());
  }

  /** A buffer over the vendor's, which stays its owner's: `dispose()` only lets go of it. */
  wrapBuffer<T extends Dtype>(handle: unknown, dtype: T, options?: WrapOptions): DeviceBuffer<T> {
    return wrapBuffer(this, this.#context, handle, dtype, options);
  }

  /** A stream over the vendor's, which stays its owner's. Waiting for it waits for foreign work too. */
  wrapStream(handle: unknown): Stream {
    const queue = this.#context.callInterop('wrapStream', (interop) => interop.wrapQueue(handle));
    const lane = this.#context.createLane('stream', queue);
    lane.shared = true;
    return new Stream(this, lane);
  }

  /** The bytes of device memory in use, kept for reuse, and at the peak. */
  memoryUsage(): MemoryUsage {
    return this.#context.pool.usage;
  }

  /** Gives the driver back the memory that is kept for reuse: at once, or as queued work finishes with it. */
  trim(): void {
    this.#context.pool.trim();
  }

  /** Checks OpenCL C source, and throws a `compile` error with its place if it is wrong. */
  createProgram(source: string, options?: ProgramOptions): Program {
    return createProgram(this, source, options);
  }

  /** Compiles all that a graph needs. Nothing runs. */
  prepare(graph: Graph): Promise<void>;
  /** Compiles what a launch like this one needs, so that the first is not held for it. Nothing runs. */
  prepare<Arguments extends KernelArguments>(
    kernel: Kernel<Arguments>,
    dims: Dims,
    ...args: LaunchArguments<NoInfer<Arguments>>
  ): Promise<void>;
  prepare(work: Kernel | Graph, dims?: Dims, args: KernelArguments = []): Promise<void> {
    this.#context.assertUsable();
    if (work instanceof Graph)
      return deliver(Graph.recordingOf('prepare', work, this.#context).prepare(), undefined);
    const variant = launcherOf(work, this.#context, dims!, args).variantFor(dims!, args);
    return deliver(variant?.compiled ?? Promise.resolve(undefined), undefined);
  }

  /** Resolves when all earlier work on every stream has finished, and rejects with the first failure. */
  sync(): Promise<void> {
    this.#context.assertNotCapturing('sync');
    const { refusal } = this.#context;
    return this.#context.deliver(refusal ? Promise.resolve(refusal) : this.#context.idle(), undefined);
  }

  /**
   * Lets enqueued work finish and frees everything. With `abort`, pending work rejects with `aborted` instead,
   * and is stopped if the driver can stop it. Closing twice is harmless.
   */
  close(options?: { readonly abort?: boolean }): Promise<void> {
    checkOptions('close', options, ['abort']);
    return this.#context.close(options?.abort ?? false);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
