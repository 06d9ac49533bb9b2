import type { Launch, Queue, WarplineError } from '@warpline/core/driver';
import type { Backlog } from './backlog.js';
import { USAGE } from './flags.js';
import type { Memory } from './memory.js';
import type { Pipeline } from './pipeline.js';
import { WebGpuQueue, type QueueContext } from './queue.js';
import type { Marker } from './timestamps.js';

/** Passes commands straight to its queue, or by way of the backlog while that is holding. */
export class PatientQueue implements Queue<Memory, Pipeline, Marker> {
  /** Nothing here blocks; this only bounds the memory that submitted commands hold. */
  readonly capacity = 8192;
  readonly #queue: WebGpuQueue;
  readonly #backlog: Backlog;

  constructor(context: QueueContext) {
    this.#queue = new WebGpuQueue(context);
    this.#backlog = context.backlog;
  }

  write(to: Memory, byteOffset: number, data: Uint8Array): void {
    const bytes = this.#backlog.holding ? new Uint8Array(data) : data;
    this.#run(() => this.#queue.write(to, byteOffset, bytes));
  }

  read(from: Memory, byteOffset: number, into: Uint8Array): Promise<void> {
    return this.#await(() => this.#queue.read(from, byteOffset, into));
  }

  copy(from: Memory, fromOffset: number, to: Memory, toOffset: number, bytes: number): void {
    this.#run(() => this.#queue.copy(from, fromOffset, to, toOffset, bytes));
  }

  fill(to: Memory, byteOffset: number, bytes: number, pattern: Uint8Array): boolean {
    if (!(to.usage & USAGE.copyTarget) || pattern.some((byte) => byte !== 0)) return false;
    this.#run(() => this.#queue.clear(to, byteOffset, bytes));
    return true;
  }

  launch(code: Pipeline, launch: Launch<Memory>): void {
    if (this.#backlog.holding) this.#launchLater(code, launch);
    else this.#queue.launch(code, launch);
  }

  fence(): Promise<void> {
    return this.#await(() => this.#queue.fence());
  }

  mark(): Marker {
    const timestamp = this.#queue.takeTimestamp();
    if (timestamp) this.#run(() => this.#queue.stamp(timestamp));
    return timestamp ?? 'in order';
  }

  wait(): void {}

  close(): void {}

  #launchLater(code: Pipeline, launch: Launch<Memory>): void {
    const taken: Launch<Memory> = {
      groups: [...launch.groups],
      bindings: launch.bindings.map((binding) => ({ ...binding })),
      block: launch.block.slice(),
    };
    this.#run(() => this.#queue.launch(code, taken));
  }

  #run(command: () => void): void {
    if (!this.#backlog.holding) return command();
    this.#backlog.add(() => {
      try {
        command();
      } catch (failure) {
        this.#queue.expect(Promise.resolve(failure as WarplineError));
      }
    });
  }

  #await(command: () => Promise<void>): Promise<void> {
    if (!this.#backlog.holding) return command();
    return new Promise((resolve) => this.#backlog.add(() => resolve(command())));
  }
}
