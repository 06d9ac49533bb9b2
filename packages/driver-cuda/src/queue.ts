import type { Launch, Queue, Size3, Strided } from '@warpline/core/driver';
import { deferred, Timeline, type StagingPool } from '@warpline/ffi/unstable';
import type { Code } from './code.js';
import type { Context } from './context.js';
import type { Graph } from './graphs.js';
import { allocateOnDevice, type Memory } from './memory.js';
import { CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_NOT_READY } from './status.js';
import { describeStridedCopy } from './strided-copy.js';

const CU_STREAM_NON_BLOCKING = 1;
const CU_EVENT_DEFAULT = 0;
const CU_EVENT_BLOCKING_SYNC = 1;
const CU_EVENT_DISABLE_TIMING = 2;

const RELAY_BYTES = 2 ** 24;
/** Waking from a blocking sync takes about 0.2 ms, which is a tenth of a wait this long. */
const SPIN_MILLISECONDS = 2;

/** The fills that CUDA has, the quickest first. */
const MEMSETS = [
  [4, 'cuMemsetD32Async'],
  [2, 'cuMemsetD16Async'],
  [1, 'cuMemsetD8Async'],
] as const;

export class CudaQueue implements Queue<Memory, Code, bigint> {
  /** A stream blocks its caller at about a thousand entries, and a command may take two. */
  readonly capacity = 512;
  /** The `CUstream`. */
  readonly stream: bigint;

  readonly #context: Context;
  readonly #isForeign: boolean;
  readonly #timeline: Timeline;
  /** The event of the last fence, which saves the next one making its own. */
  #spareEvent: bigint | undefined;
  #relay: Memory | undefined;
  #isClosed = false;

  constructor(context: Context, staging: StagingPool, foreignStream?: bigint) {
    this.#context = context;
    this.#isForeign = foreignStream !== undefined;
    this.stream = foreignStream ?? context.create('cuStreamCreate', CU_STREAM_NON_BLOCKING);
    context.watch(this);
    this.#timeline = new Timeline(
      {
        record: () => this.#record(this.#takeFenceEvent()),
        isReached: (event) => this.#isReached(event),
        waitCalls: (event) => [context.entering(), deferred(context.cu.cuEventSynchronize, event)],
        waitError: (status) => context.failure('Work on the device', status),
        release: (event) => this.#releaseFenceEvent(event),
      },
      staging,
      SPIN_MILLISECONDS,
    );
  }

  write(to: Memory, byteOffset: number, data: Uint8Array): void {
    this.#timeline.write(data, (host, start, length) =>
      this.#copy(to.address + BigInt(byteOffset + start), host, length, to.isOnHost),
    );
  }

  read(from: Memory, byteOffset: number, into: Uint8Array): Promise<void> {
    return this.#timeline.read(into, (host, start, length) =>
      this.#copy(host, from.address + BigInt(byteOffset + start), length, from.isOnHost),
    );
  }

  copy(from: Memory, fromOffset: number, to: Memory, toOffset: number, bytes: number): void {
    const isWithinHost = from.isOnHost && to.isOnHost;
    this.#copy(to.address + BigInt(toOffset), from.address + BigInt(fromOffset), bytes, isWithinHost);
  }

  copyStrided(from: Strided<Memory>, to: Strided<Memory>, size: Size3): boolean {
    const description = describeStridedCopy(from, to, size);
    if (!description) return false;
    const status = this.#context.enter().cuMemcpy3DAsync_v2(description, this.stream);
    // Strides have limits that differ from GPU to GPU.
    if (status === CUDA_ERROR_INVALID_VALUE) return false;
    this.#context.check('cuMemcpy3DAsync_v2', status);
    return true;
  }

  fill(to: Memory, byteOffset: number, bytes: number, pattern: Uint8Array): boolean {
    for (const [size, name] of MEMSETS) {
      const repeats = pattern.every((byte, index) => byte === pattern[index % size]);
      if (!repeats || byteOffset % size !== 0 || bytes % size !== 0) continue;
      const value = Buffer.alloc(size, pattern).readUIntLE(0, size);
      this.#enqueue(name, to.address + BigInt(byteOffset), value, bytes / size);
      return true;
    }
    return false;
  }

  launch(code: Code, launch: Launch<Memory>): void {
    code.launch(this.stream, launch);
  }

  fence(): Promise<void> {
    return this.#timeline.fence();
  }

  unfinished(): number {
    return this.#timeline.unfinished();
  }

  mark(): bigint {
    return this.#record(this.#context.create('cuEventCreate', CU_EVENT_DEFAULT));
  }

  wait(event: bigint): void {
    this.#context.check('cuStreamWaitEvent', this.#context.enter().cuStreamWaitEvent(this.stream, event, 0));
  }

  replay({ executable }: Graph): void {
    this.#context.check('cuGraphLaunch', this.#context.enter().cuGraphLaunch(executable, this.stream));
  }

  /** Gives away the memory that its copies from host to host have gone through, for a graph of them to keep. */
  takeRelay(): Memory | undefined {
    const relay = this.#relay;
    this.#relay = undefined;
    return relay;
  }

  close(): void {
    this.#isClosed = true;
    this.#timeline.close();
    if (this.#spareEvent) this.#context.destroy('cuEventDestroy_v2', this.#spareEvent);
    this.#context.unwatch(this);
    this.#relay?.free();
    if (!this.#isForeign) this.#context.destroy('cuStreamDestroy_v2', this.stream);
  }

  /** CUDA blocks its caller for a copy from host to host, so such a copy goes by way of the device. */
  #copy(to: bigint, from: bigint, bytes: number, isWithinHost: boolean): void {
    if (!isWithinHost) return this.#enqueue('cuMemcpyAsync', to, from, bytes);
    const relay = (this.#relay ??= allocateOnDevice(this.#context, RELAY_BYTES)).address;
    for (let start = 0; start < bytes; start += RELAY_BYTES) {
      const length = Math.min(RELAY_BYTES, bytes - start);
      this.#enqueue('cuMemcpyAsync', relay, from + BigInt(start), length);
      this.#enqueue('cuMemcpyAsync', to + BigInt(start), relay, length);
    }
  }

  #enqueue(
    name: 'cuMemcpyAsync' | (typeof MEMSETS)[number][1],
    to: bigint,
    from: bigint | number,
    count: number,
  ): void {
    this.#context.check(name, this.#context.enter()[name](to, from, count, this.stream));
  }

  #record(event: bigint): bigint {
    const status = this.#context.enter().cuEventRecord(event, this.stream);
    if (status !== 0) this.#context.destroy('cuEventDestroy_v2', event);
    this.#context.check('cuEventRecord', status);
    return event;
  }

  #isReached(event: bigint): boolean {
    const status = this.#context.enter().cuEventQuery(event);
    if (status !== 0 && status !== CUDA_ERROR_NOT_READY)
      throw this.#context.failure('Work on the device', status);
    return status === 0;
  }

  #takeFenceEvent(): bigint {
    const spare = this.#spareEvent;
    this.#spareEvent = undefined;
    // Without blocking sync, a thread that waits for the event spins.
    return spare ?? this.#context.create('cuEventCreate', CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
  }

  #releaseFenceEvent(event: bigint): void {
    if (this.#spareEvent || this.#isClosed) this.#context.destroy('cuEventDestroy_v2', event);
    else this.#spareEvent = event;
    this.#context.collectIfIdle();
  }
}
