import { host } from '#host';
import type { Launch, Queue } from '@warpline/core/driver';
import Fifo from 'yocto-queue';
import { attempt } from './attempt.js';
import type { RunGroups } from './grid.js';
import { FunctionKernel } from './native/function-kernel.js';
import { repeatPrefix } from './repeat.js';
import { gridTask, SLICE_MILLISECONDS, type Task } from './task.js';

/** What a queue needs from its device. */
export interface Engine<Memory, Code> {
  /** Pending and later work rejects with its reason. */
  readonly signal: AbortSignal;
  /** Valid until the next allocation. */
  bytesOf(this: void, memory: Memory, byteOffset: number, byteLength: number): Uint8Array;
  /** Takes what it needs of `launch` before it returns. */
  bind(code: Code, launch: Launch<Memory>): RunGroups;
}

/** Runs commands on the calling thread, in slices between turns of the event loop. */
export class CallingThreadQueue<Memory, Code extends { readonly name: string }> implements Queue<
  Memory,
  Code | FunctionKernel
> {
  readonly #engine: Engine<Memory, Code>;
  readonly #tasks = new Fifo<Task>();
  #sliceEnd = 0;
  #failure: Error | undefined;

  constructor(engine: Engine<Memory, Code>) {
    this.#engine = engine;
  }

  write(to: Memory, byteOffset: number, data: Uint8Array): void {
    const bytes = this.#tasks.peek() ? new Uint8Array(data) : data;
    this.#transfer(() => this.#engine.bytesOf(to, byteOffset, bytes.length).set(bytes));
  }

  read(from: Memory, byteOffset: number, into: Uint8Array): Promise<void> {
    return this.#settle(() => into.set(this.#engine.bytesOf(from, byteOffset, into.length)));
  }

  copy(from: Memory, fromOffset: number, to: Memory, toOffset: number, bytes: number): void {
    const engine = this.#engine;
    this.#transfer(() => engine.bytesOf(to, toOffset, bytes).set(engine.bytesOf(from, fromOffset, bytes)));
  }

  fill(to: Memory, byteOffset: number, bytes: number, pattern: Uint8Array): boolean {
    const prefix = new Uint8Array(pattern);
    this.#transfer(() => {
      const target = this.#engine.bytesOf(to, byteOffset, bytes);
      target.set(prefix);
      repeatPrefix((at, from, length) => target.copyWithin(at, from, from + length), 0, prefix.length, bytes);
    });
    return true;
  }

  launch(code: Code | FunctionKernel, launch: Launch<Memory>): void {
    const engine = this.#engine;
    const run =
      code instanceof FunctionKernel ? code.bind(launch, engine.bytesOf) : engine.bind(code, launch);
    const task = gridTask(code.name, launch.groups, run);
    this.#enqueue(() => {
      try {
        return engine.signal.aborted || task();
      } catch (error) {
        this.#failure ??= error as Error;
        return true;
      }
    });
  }

  fence(): Promise<void> {
    return this.#settle(() => {});
  }

  close(): void {}

  /** Runs `last` after all earlier commands, unless one of them has failed. */
  #settle(last: () => void): Promise<void> {
    const finish = (): void => {
      const failure = this.#failure;
      this.#failure = undefined;
      this.#engine.signal.throwIfAborted();
      if (failure) throw failure;
      last();
    };
    return new Promise((resolve) => this.#transfer(() => resolve(attempt(finish))));
  }

  /** Moving bytes takes no longer than staging them would, so an idle queue does it at once. */
  #transfer(action: () => void): void {
    if (!this.#tasks.peek()) return action();
    this.#enqueue(() => {
      action();
      return true;
    });
  }

  #enqueue(task: Task): void {
    if (!this.#tasks.peek()) queueMicrotask(() => void this.#drain());
    this.#tasks.enqueue(task);
  }

  async #drain(): Promise<void> {
    for (let task; (task = this.#tasks.peek());) {
      // The slice outlives the queue's idle moments, or a loop of short launches would starve the event loop.
      if (performance.now() >= this.#sliceEnd) {
        await host.nextTurn();
        this.#sliceEnd = performance.now() + SLICE_MILLISECONDS;
      }
      if (task()) this.#tasks.dequeue();
    }
  }
}
