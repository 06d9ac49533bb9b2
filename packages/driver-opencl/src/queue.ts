import { WarplineError, type Launch, type Queue, type Size3, type Strided } from '@warpline/core/driver';
import {
  addressOf,
  deferred,
  Timeline,
  type NativeFunction,
  type StagingPool,
  type Transfer,
} from '@warpline/ffi/unstable';
import type { Api, StatusFunction } from './api.js';
import type { Code } from './code.js';
import type { Context } from './context.js';
import { allocateBuffer, type Memory } from './memory.js';
import { CL_INVALID_VALUE, CL_INVALID_WORK_GROUP_SIZE } from './status.js';

const CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11d3;
const CL_COMPLETE = 0;
const CL_FALSE = 0;
/** NVIDIA's fill counts bytes in an `int`, and loses the device past that. Core's kernel takes over. */
const FILL_REACH = 2 ** 31 - 1;

const sizes = (values: Size3): BigUint64Array => BigUint64Array.from(values, BigInt);

export class OpenClQueue implements Queue<Memory, Code, bigint> {
  /** NVIDIA's runtime blocks at about a thousand entries, and a command may take two. */
  readonly capacity = 512;

  readonly #context: Context;
  readonly #cl: Api;
  readonly #handle: bigint;
  readonly #isAdopted: boolean;
  readonly #timeline: Timeline;
  readonly #status = new Int32Array(1);
  /** One handle on its way to or from a call. Koffi takes an address faster than an array. */
  readonly #cell = new BigUint64Array(new ArrayBuffer(8));
  readonly #cellAddress = addressOf(this.#cell);
  /** The global and then the local size, as `size_t[3]`. Their high words stay 0. */
  readonly #sizes = new Uint32Array(new ArrayBuffer(48));
  readonly #globalAddress = addressOf(this.#sizes);
  readonly #localAddress = this.#globalAddress + 24n;
  #needsFlush = false;

  /** `close` gives up one reference to a user's `adopted` queue. */
  constructor(context: Context, staging: StagingPool, adopted?: bigint) {
    const { cl } = context;
    this.#context = context;
    this.#cl = cl;
    this.#handle = adopted ?? context.takeQueue();
    this.#isAdopted = adopted !== undefined;
    this.#timeline = new Timeline(
      {
        record: () => this.mark(),
        isReached: (event) => this.#isReached(event),
        waitCalls: (event) => [deferred(cl.clWaitForEvents, 1, BigUint64Array.of(event))],
        waitError: (status) => this.#fault(status),
        release: (event) => void cl.clReleaseEvent(event),
      },
      staging,
    );
  }

  write(to: Memory, byteOffset: number, data: Uint8Array): void {
    this.#timeline.write(data, this.#transfer('clEnqueueWriteBuffer', to, byteOffset));
  }

  read(from: Memory, byteOffset: number, into: Uint8Array): Promise<void> {
    return this.#timeline.read(into, this.#transfer('clEnqueueReadBuffer', from, byteOffset));
  }

  copy(from: Memory, fromOffset: number, to: Memory, toOffset: number, bytes: number): void {
    if (from.host && to.host) {
      // A mapped buffer cannot be given to a command, so the bytes go by way of the device.
      const between = allocateBuffer(this.#context, bytes, false);
      try {
        this.copy(from, fromOffset, between, 0, bytes);
        this.copy(between, 0, to, toOffset, bytes);
      } finally {
        between.free();
      }
    } else if (from.host) {
      this.#transfer('clEnqueueWriteBuffer', to, toOffset)(from.host + BigInt(fromOffset), 0, bytes);
    } else if (to.host) {
      this.#transfer('clEnqueueReadBuffer', from, fromOffset)(to.host + BigInt(toOffset), 0, bytes);
    } else {
      this.#enqueue('clEnqueueCopyBuffer', from.handle, to.handle, fromOffset, toOffset, bytes);
    }
  }

  copyStrided(from: Strided<Memory>, to: Strided<Memory>, size: Size3): boolean {
    if (from.memory.host && to.memory.host) return false;
    // Slices must be a whole number of rows apart. NVIDIA's runtime rounds the stride down instead of refusing.
    if (size[2] > 1 && [from, to].some((end) => end.sliceStride % end.rowStride !== 0)) return false;
    // The calls that take host memory describe the buffer first, whichever way they copy.
    const [first, second] = from.memory.host ? [to, from] : [from, to];
    const { handle, host } = second.memory;
    const box = [
      sizes([first.byteOffset, 0, 0]),
      sizes([second.byteOffset, 0, 0]),
      sizes(size),
      ...[first, second].flatMap(({ rowStride, sliceStride }) => [rowStride, size[2] > 1 ? sliceStride : 0]),
    ];
    const name = host
      ? (`clEnqueue${first === to ? 'Write' : 'Read'}BufferRect` as const)
      : 'clEnqueueCopyBufferRect';
    const rest = host ? [CL_FALSE, ...box, host] : [handle, ...box];
    const status = this.#cl[name](this.#handle, first.memory.handle, ...rest, 0, null, null);
    // Runtimes add rules of their own, such as room for the whole of the last row's stride.
    if (status === CL_INVALID_VALUE) return false;
    this.#enqueued(name, status);
    return true;
  }

  fill(to: Memory, byteOffset: number, bytes: number, pattern: Uint8Array): boolean {
    if (byteOffset + bytes > FILL_REACH) return false;
    this.#enqueue('clEnqueueFillBuffer', to.handle, pattern, pattern.length, byteOffset, bytes);
    return true;
  }

  launch(code: Code, launch: Launch<Memory>): void {
    const { kernel, localSize } = code;
    for (let axis = 0; axis < 3; axis++) {
      this.#sizes[2 * axis] = launch.groups[axis]! * localSize[axis]!;
      this.#sizes[2 * axis + 6] = localSize[axis]!;
    }
    try {
      const dimensions = code.setArguments(launch);
      const status = this.#cl.clEnqueueNDRangeKernel(
        this.#handle,
        kernel,
        dimensions,
        0n,
        this.#globalAddress,
        this.#localAddress,
        0,
        0n,
        0n,
      );
      if (status === CL_INVALID_WORK_GROUP_SIZE) this.#checkGroup(code);
      this.#enqueued('clEnqueueNDRangeKernel', status);
    } finally {
      code.releaseArguments?.();
    }
  }

  fence(): Promise<void> {
    return this.#timeline.fence();
  }

  unfinished(): number {
    return this.#timeline.unfinished();
  }

  mark(): bigint {
    const status = this.#cl.clEnqueueMarkerWithWaitList(this.#handle, 0, null, this.#cellAddress);
    this.#context.check('clEnqueueMarkerWithWaitList', status);
    // Whoever polls or waits for an event that was never flushed may do so for ever.
    this.#needsFlush = true;
    this.#flush();
    return this.#cell[0]!;
  }

  wait(event: bigint): void {
    this.#cell[0] = event;
    this.#enqueued(
      'clEnqueueBarrierWithWaitList',
      this.#cl.clEnqueueBarrierWithWaitList(this.#handle, 1, this.#cellAddress, null),
    );
  }

  /** The `cl_command_queue`, with every command so far on its way to the device. */
  flushedHandle(): bigint {
    this.#flush();
    return this.#handle;
  }

  close(): void {
    this.#needsFlush = false;
    this.#timeline.close();
    if (this.#isAdopted) this.#cl.clReleaseCommandQueue(this.#handle);
    else this.#context.giveBack(this.#handle);
  }

  /** Only once a launch has failed, since NVIDIA's runtime runs larger groups than it owns to. */
  #checkGroup({ kernel, localSize: [x, y, z] }: Code): void {
    const most = this.#context.maxWorkGroupSize(kernel);
    if (x * y * z <= most) return;
    throw new WarplineError(
      'limit',
      `This device runs the kernel in groups of up to ${most} work-items, not ${x * y * z}. Use a smaller local size, or give none.`,
    );
  }

  #transfer(
    name: 'clEnqueueReadBuffer' | 'clEnqueueWriteBuffer',
    memory: Memory,
    byteOffset: number,
  ): Transfer {
    return (address, start, length) =>
      this.#enqueue(name, memory.handle, CL_FALSE, byteOffset + start, length, address);
  }

  #enqueue(name: StatusFunction, ...parameters: Parameters<NativeFunction>): void {
    this.#enqueued(name, this.#cl[name](this.#handle, ...parameters, 0, null, null));
  }

  /** A runtime may hold commands until a flush. One flush serves all that the running code enqueues. */
  #enqueued(name: StatusFunction, status: number): void {
    this.#context.check(name, status);
    if (this.#needsFlush) return;
    this.#needsFlush = true;
    queueMicrotask(this.#flush);
  }

  /** A queue that cannot be flushed is broken, which the next command or wait reports. */
  readonly #flush = (): void => {
    if (this.#needsFlush) this.#cl.clFlush(this.#handle);
    this.#needsFlush = false;
  };

  #isReached(event: bigint): boolean {
    const failure = this.#cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, this.#status, null);
    const status = failure || this.#status[0]!;
    if (status < 0) throw this.#fault(status);
    return status === CL_COMPLETE;
  }

  /** OpenCL promises nothing of a context once a command has ended abnormally. */
  #fault(status: number): Error {
    return this.#context.failure('Work on the device', status, 'kernel-fault');
  }
}
