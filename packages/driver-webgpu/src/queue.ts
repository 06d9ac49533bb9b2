import { paced } from '#implementation';
import { WarplineError, type Binding, type Launch } from '@warpline/core/driver';
import type { Backlog } from './backlog.js';
import type { Author, Batch } from './batch.js';
import { watch, type Outcome } from './error-scopes.js';
import { MAP_READ } from './flags.js';
import { requireUsage, type Memory, type StagingPool } from './memory.js';
import { isPack, type Pack, type PackBuffers } from './packing.js';
import type { Pipeline } from './pipeline.js';
import { promptly } from './prompt-firefox.js';
import { RESOLVE_ALIGNMENT, type Timestamp, type TimestampPool } from './timestamps.js';

/** What the queues of one device share. */
export interface QueueContext {
  readonly device: GPUDevice;
  readonly backlog: Backlog;
  readonly batch: Batch;
  readonly staging: StagingPool;
  readonly packs: PackBuffers;
  /** Absent when the device has no timestamp queries. */
  readonly timestamps: TimestampPool | undefined;
  /** Set once the device is lost. */
  readonly loss: WarplineError | undefined;
}

/** Large reads go in pieces, so that their staging buffers can be kept and reused. */
const READ_PIECE_BYTES = 32 << 20;
/** A timer's tick adds little to a wait that has lasted this long. */
const URGENT_MILLISECONDS = 40;

function passesEnd({ memory, byteOffset, byteLength }: Binding<Memory>): boolean {
  return byteOffset + byteLength > memory.size;
}

function holdsPack({ memory }: Binding<Memory | Pack>): boolean {
  return isPack(memory);
}

/** Records one queue's commands in the device's batch, and keeps their failures for its next wait. */
export class WebGpuQueue implements Author {
  readonly #context: QueueContext;
  readonly #batch: Batch;
  /** The first failure since the last fence or read. */
  #outcome: Outcome | undefined;

  constructor(context: QueueContext) {
    this.#context = context;
    this.#batch = context.batch;
  }

  expect(outcome: Outcome): void {
    this.#outcome = this.#outcome?.then((failure) => failure ?? outcome) ?? outcome;
  }

  write(to: Memory, byteOffset: number, data: Uint8Array): void {
    // Dawn crashes on shared memory.
    const bytes =
      data.buffer instanceof ArrayBuffer ? (data as Uint8Array<ArrayBuffer>) : new Uint8Array(data);
    this.#batch.write(this, to, byteOffset, bytes);
  }

  async read(from: Memory, byteOffset: number, into: Uint8Array): Promise<void> {
    requireUsage(from, 'copySource');
    const pieces: [Memory, Uint8Array][] = [];
    for (let start = 0; start < into.length; start += READ_PIECE_BYTES) {
      const part = into.subarray(start, start + READ_PIECE_BYTES);
      const staging = this.#context.staging.take(part.length);
      this.#batch.copy(this, from, byteOffset + start, staging, 0, part.length);
      pieces.push([staging, part]);
    }
    await this.#after(() => Promise.all(pieces.map(([staging, part]) => this.#download(staging, part))));
  }

  copy(from: Memory, fromOffset: number, to: Memory, toOffset: number, bytes: number): void {
    this.#batch.copy(this, from, fromOffset, to, toOffset, bytes);
  }

  clear(to: Memory, byteOffset: number, bytes: number): void {
    this.#batch.clear(this, to, byteOffset, bytes);
  }

  launch(code: Pipeline, launch: Launch<Memory>): void {
    if (launch.bindings.some(holdsPack)) this.#launchPacked(code, launch);
    else if (launch.bindings.some(passesEnd)) this.#launchPadded(code, launch);
    else this.#batch.launch(this, code, launch);
  }

  fence(): Promise<void> {
    return this.#after(() => this.#context.device.queue.onSubmittedWorkDone());
  }

  takeTimestamp(): Timestamp | undefined {
    return this.#context.timestamps?.take();
  }

  stamp(timestamp: Timestamp): void {
    this.#batch.stamp(this, timestamp);
  }

  async millisecondsBetween(earlier: Timestamp, later: Timestamp): Promise<number> {
    const { resolved } = this.#context.timestamps!;
    this.#batch.resolve(this, earlier, resolved, 0);
    this.#batch.resolve(this, later, resolved, RESOLVE_ALIGNMENT);
    const times = new BigInt64Array(RESOLVE_ALIGNMENT / 8 + 1);
    await this.read(resolved, 0, new Uint8Array(times.buffer));
    return Number(times.at(-1)! - times[0]!) / 1e6;
  }

  #launchPacked(code: Pipeline, launch: Launch<Memory | Pack>): void {
    const copiesBack: (() => void)[] = [];
    let count = 0;
    const bindings = launch.bindings.map(({ memory: pack, ...range }) => {
      if (!isPack(pack)) return { memory: pack, ...range };
      const joined = this.#context.packs.take(count++, range.byteLength);
      for (const { memory, byteOffset, byteLength, writable, at } of pack.parts) {
        const bytes = Math.min(byteLength, memory.size - byteOffset);
        this.copy(memory, byteOffset, joined, at, bytes);
        if (writable) copiesBack.push(() => this.copy(joined, at, memory, byteOffset, bytes));
      }
      return { memory: joined, ...range };
    });
    this.launch(code, { ...launch, bindings });
    for (const copyBack of copiesBack) copyBack();
  }

  /** Puts each binding that passes the end of a foreign buffer on that buffer's padded twin. */
  #launchPadded(code: Pipeline, launch: Launch<Memory>): void {
    const bindings = launch.bindings.map((binding) => {
      if (!passesEnd(binding)) return binding;
      const { memory, byteOffset } = binding;
      this.copy(memory, byteOffset, memory.padded!, byteOffset, memory.size - byteOffset);
      return { ...binding, memory: memory.padded! };
    });
    this.#batch.launch(this, code, { ...launch, bindings });
    for (const [index, { memory, byteOffset }] of launch.bindings.entries()) {
      if (bindings[index]!.memory === memory || !code.shape.buffers[index]!.writable) continue;
      this.copy(memory.padded!, byteOffset, memory, byteOffset, memory.size - byteOffset);
    }
  }

  /** Submits all commands, waits for `finish`, and throws the most telling of the failures. */
  async #after(finish: () => Promise<unknown>): Promise<void> {
    this.#batch.submit();
    const outcome = this.#outcome;
    this.#outcome = undefined;
    const interruption = await promptly(this.#context.device, paced(URGENT_MILLISECONDS, finish)).then(
      () => undefined,
      (cause: unknown) =>
        new WarplineError('device-lost', `The WebGPU device stopped: ${String(cause)}`, { cause }),
    );
    const rejection = await outcome;
    const failure = this.#context.loss ?? rejection ?? interruption;
    if (failure) throw failure;
  }

  async #download(staging: Memory, into: Uint8Array): Promise<void> {
    const { buffer } = staging;
    // Mapping fails only after the copy has, or with the device, and both are reported.
    const [mapped] = watch(this.#context.device, 'read a buffer', () =>
      buffer.mapAsync(MAP_READ, 0, into.length),
    );
    try {
      await mapped;
      into.set(new Uint8Array(buffer.getMappedRange(0, into.length)));
    } catch (error) {
      buffer.destroy();
      throw error;
    }
    buffer.unmap();
    this.#context.staging.giveBack(staging);
  }
}
