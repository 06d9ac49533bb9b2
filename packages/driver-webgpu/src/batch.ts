import type { Launch } from '@warpline/core/driver';
import { blame, watch, type Outcome, type Resource } from './error-scopes.js';
import { USAGE } from './flags.js';
import { createMemory, requireUsage, type Memory } from './memory.js';
import type { Pipeline } from './pipeline.js';
import type { Timestamp } from './timestamps.js';

/** Whoever records a command is told how its batch went. */
export interface Author {
  expect(outcome: Outcome): void;
}

/** Batches in a run of commands grow between these: the device starts soon, and then a submit's cost spreads thinly. */
const FIRST_COMMANDS = 8;
const MAX_COMMANDS = 512;
const ARGUMENT_BUFFER_BYTES = 128 << 10;

/**
 * Records the commands of all a device's queues, in the order given, and submits them together: when there are
 * many, when something must wait for them, or else in a microtask. Those that follow that microtask wait for a
 * timer, since a loop that awaits between its launches would otherwise pay for a submit with each.
 */
export class Batch {
  /** Each batch overwrites it from the start, which the `GPUQueue` orders after the batch before. */
  readonly argumentMemory: Memory;
  readonly #device: GPUDevice;
  readonly #queue: GPUQueue;
  readonly #blockAlignment: number;
  readonly #blocks = new Uint8Array(ARGUMENT_BUFFER_BYTES);
  readonly #dynamicOffsets = [0];
  readonly #authors = new Set<Author>();
  #blockBytes = 0;
  #number = 0;
  #commands = 0;
  #room = FIRST_COMMANDS;
  #scheduled = false;
  #timed = false;
  #memories: Resource[] = [];
  #bindGroups: Resource[] = [];
  #encoder: GPUCommandEncoder | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #pipeline: Pipeline | undefined;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#queue = device.queue;
    this.#blockAlignment = device.limits.minUniformBufferOffsetAlignment;
    this.argumentMemory = createMemory(device, ARGUMENT_BUFFER_BYTES, USAGE.uniform | USAGE.copyTarget);
  }

  launch(author: Author, pipeline: Pipeline, { groups, bindings, block }: Launch<Memory>): void {
    const values = pipeline.shape.block;
    if (values && this.#blockBytes + values.byteLength > ARGUMENT_BUFFER_BYTES) this.submit();
    const group = pipeline.bindGroup(bindings);
    const encoder = this.#begin(author);
    const pass = (this.#pass ??= encoder.beginComputePass());
    if (group.lastBatch !== this.#number) {
      group.lastBatch = this.#number;
      this.#bindGroups.push(group);
      for (const { memory } of bindings) this.#use(memory);
    }
    if (pipeline !== this.#pipeline) pass.setPipeline((this.#pipeline = pipeline).handle);
    if (values) {
      values.write(block, this.#blocks, this.#blockBytes);
      this.#dynamicOffsets[0] = this.#blockBytes;
      this.#blockBytes += Math.ceil(values.byteLength / this.#blockAlignment) * this.#blockAlignment;
      pass.setBindGroup(0, group.handle, this.#dynamicOffsets);
    } else {
      pass.setBindGroup(0, group.handle);
    }
    // Dawn's binding takes time over each argument.
    if (groups[1] === 1 && groups[2] === 1) pass.dispatchWorkgroups(groups[0]);
    else pass.dispatchWorkgroups(groups[0], groups[1], groups[2]);
  }

  copy(author: Author, from: Memory, fromOffset: number, to: Memory, toOffset: number, bytes: number): void {
    requireUsage(from, 'copySource');
    requireUsage(to, 'copyTarget');
    const encoder = this.#begin(author);
    this.#endPass();
    encoder.copyBufferToBuffer(this.#use(from), fromOffset, this.#use(to), toOffset, bytes);
  }

  clear(author: Author, to: Memory, byteOffset: number, bytes: number): void {
    const encoder = this.#begin(author);
    this.#endPass();
    encoder.clearBuffer(this.#use(to), byteOffset, bytes);
  }

  /** Reads the device's clock, which WebGPU does only at the ends of a pass. */
  stamp(author: Author, timestamp: Timestamp): void {
    const encoder = this.#begin(author);
    this.#endPass();
    const timestampWrites = { querySet: timestamp.querySet, endOfPassWriteIndex: timestamp.index };
    encoder.beginComputePass({ timestampWrites }).end();
    this.#memories.push(timestamp);
    this.#timed = true;
  }

  /** Writes a timestamp's nanoseconds as a `u64`. */
  resolve(author: Author, { querySet, index }: Timestamp, to: Memory, byteOffset: number): void {
    const encoder = this.#begin(author);
    this.#endPass();
    encoder.resolveQuerySet(querySet, index, 1, this.#use(to), byteOffset);
  }

  /**
   * A write goes straight to the `GPUQueue`, so it overtakes the batch, unless that uses the same memory or reads
   * the clock.
   */
  write(author: Author, to: Memory, byteOffset: number, data: Uint8Array<ArrayBuffer>): void {
    requireUsage(to, 'copyTarget');
    // When a write was the first use of a buffer, Dawn on an H100 has given the next command stale zeros in some
    // 64-byte lines of it. It does not once the device itself has written to the buffer.
    if (to.lastBatch < 0) this.clear(author, to, byteOffset, data.length);
    if (to.lastBatch === this.#number || this.#timed) this.submit();
    const [, outcome] = watch(this.#device, 'write to a buffer', () =>
      this.#queue.writeBuffer(to.buffer, byteOffset, data),
    );
    author.expect(blame(outcome, [to]));
  }

  submit(): void {
    const encoder = this.#encoder;
    if (!encoder) return;
    const [, submitted] = watch(this.#device, 'run commands', () => {
      this.#endPass();
      if (this.#blockBytes > 0)
        this.#queue.writeBuffer(this.argumentMemory.buffer, 0, this.#blocks, 0, this.#blockBytes);
      this.#queue.submit([encoder.finish()]);
    });
    const outcome = blame(submitted, [...this.#memories, this.argumentMemory, ...this.#bindGroups]);
    for (const author of this.#authors) author.expect(outcome);
    this.#authors.clear();
    this.#encoder = undefined;
    this.#memories = [];
    this.#bindGroups = [];
    this.#blockBytes = this.#commands = 0;
    this.#room = FIRST_COMMANDS;
    this.#timed = false;
    this.#number++;
  }

  #begin(author: Author): GPUCommandEncoder {
    if (this.#commands === this.#room) {
      const room = Math.min(3 * this.#room, MAX_COMMANDS);
      this.submit();
      this.#room = room;
    }
    this.#commands++;
    this.#authors.add(author);
    if (!this.#scheduled) {
      this.#scheduled = true;
      queueMicrotask(this.#submitFirst);
    }
    return (this.#encoder ??= this.#device.createCommandEncoder());
  }

  readonly #submitFirst = (): void => {
    setTimeout(this.#submitRest);
    this.submit();
  };

  readonly #submitRest = (): void => {
    this.#scheduled = false;
    this.submit();
  };

  #endPass(): void {
    this.#pass?.end();
    this.#pass = this.#pipeline = undefined;
  }

  #use(memory: Memory): GPUBuffer {
    if (memory.lastBatch !== this.#number) this.#memories.push(memory);
    memory.lastBatch = this.#number;
    return memory.buffer;
  }
}
