import { SLAB_BYTES, type Lease, type StagingPool } from './staging-pool.js';
import { tryWaitOnThread, type Call } from './threads.js';

/** The events of one in-order native queue. Every method but `release` may throw. */
export interface QueueEvents {
  /** Enqueues an event, and makes sure that the device will get to it. */
  record(): bigint;
  /** Never blocks. Throws if the work before the event has failed. */
  isReached(event: bigint): boolean;
  /** The calls that sleep until the event is reached. */
  waitCalls(event: bigint): Call[];
  /** What it means when those calls end with a status other than 0. */
  waitError(status: number): Error;
  release(event: bigint): void;
}

/** Enqueues the copy of one piece of a transfer, `start` bytes into it, to or from pinned memory. */
export type Transfer = (address: bigint, start: number, length: number) => void;

interface Checkpoint {
  readonly event: bigint;
  /** The staging of the transfers since the checkpoint before. */
  readonly leases: readonly Lease[];
  readonly onReached?: () => void;
  readonly onFailed?: (error: unknown) => void;
}

/** About the cost of sleeping on another thread and being woken, a few times over. */
const SPIN_MILLISECONDS = 0.25;
const POLL_MILLISECONDS = 1;

/**
 * Follows a queue's progress, for fences and staged transfers. Short waits poll between turns of the event
 * loop, which is quickest; longer ones sleep on a thread, or poll on a timer while no thread is free.
 */
export class Timeline {
  readonly #events: QueueEvents;
  readonly #staging: StagingPool;
  readonly #spinMilliseconds: number;
  readonly #checkpoints: Checkpoint[] = [];
  #leases: Lease[] = [];
  #leasedBytes = 0;
  #isWatching = false;
  /** The event that a thread sleeps on, and so must not be released. */
  #sleepingOn: bigint | undefined;
  #spinUntil = 0;

  constructor(events: QueueEvents, staging: StagingPool, spinMilliseconds = SPIN_MILLISECONDS) {
    this.#spinMilliseconds = spinMilliseconds;
    this.#events = events;
    this.#staging = staging;
  }

  /** Has taken the bytes of `data` when it returns. */
  write(data: Uint8Array, transfer: Transfer): void {
    for (let start = 0; start < data.length; start += SLAB_BYTES) {
      const piece = data.subarray(start, start + SLAB_BYTES);
      const lease = this.#lease(piece.length);
      lease.bytes.set(piece);
      transfer(lease.address, start, piece.length);
      // A long upload to a device that keeps up then cycles through a few slabs.
      if (this.#leasedBytes >= SLAB_BYTES) {
        this.#checkpoint();
        this.#poll();
      }
    }
  }

  /** Enqueues the whole read at once, and resolves when `into` is filled. */
  read(into: Uint8Array, transfer: Transfer): Promise<void> {
    return new Promise((resolve, reject) => {
      for (let start = 0; start < into.length; start += SLAB_BYTES) {
        const length = Math.min(SLAB_BYTES, into.length - start);
        const isLast = start + length === into.length;
        const { address, bytes } = this.#lease(length);
        transfer(address, start, length);
        this.#checkpoint(() => {
          into.set(bytes, start);
          if (isLast) resolve();
        }, reject);
      }
    });
  }

  /** Resolves when everything enqueued so far is done. */
  fence(): Promise<void> {
    return new Promise((resolve, reject) => this.#checkpoint(resolve, reject));
  }

  /** How many fences and reads are still to settle. Each piece of a long read counts, which errs on the safe side. */
  unfinished(): number {
    this.#poll();
    return this.#checkpoints.reduce((count, { onReached }) => count + Number(onReached !== undefined), 0);
  }

  /** For a queue that is idle, or whose device is lost. Rejects whatever is still pending. */
  close(): void {
    this.#poll();
    while (this.#checkpoints.length > 0) this.#retire(new Error('The queue was closed with work pending.'));
    for (const lease of this.#leases.splice(0)) this.#staging.giveBack(lease);
  }

  #lease(length: number): Lease {
    const lease = this.#staging.take(length);
    this.#leases.push(lease);
    this.#leasedBytes += length;
    return lease;
  }

  #checkpoint(onReached?: () => void, onFailed?: (error: unknown) => void): void {
    this.#checkpoints.push({ event: this.#events.record(), leases: this.#leases, onReached, onFailed });
    this.#leases = [];
    this.#leasedBytes = 0;
    this.#spinUntil = performance.now() + this.#spinMilliseconds;
    if (!this.#isWatching) {
      this.#isWatching = true;
      setImmediate(this.#watch);
    }
  }

  readonly #watch = (): void => {
    this.#poll();
    const next = this.#checkpoints[0];
    if (!next) this.#isWatching = false;
    else if (performance.now() < this.#spinUntil) setImmediate(this.#watch);
    else void this.#sleep(next);
  };

  async #sleep(next: Checkpoint): Promise<void> {
    let failure: unknown;
    try {
      const waiting = tryWaitOnThread(this.#events.waitCalls(next.event));
      if (!waiting) return void setTimeout(this.#watch, POLL_MILLISECONDS);
      this.#sleepingOn = next.event;
      const status = await waiting;
      if (status !== 0) failure = this.#events.waitError(status);
    } catch (error) {
      failure = error;
    }
    this.#sleepingOn = undefined;
    if (this.#checkpoints[0] === next) this.#retire(failure);
    else this.#events.release(next.event);
    this.#watch();
  }

  #poll(): void {
    for (let next = this.#checkpoints[0]; next; next = this.#checkpoints[0]) {
      let failure: unknown;
      try {
        if (!this.#events.isReached(next.event)) return;
      } catch (error) {
        failure = error;
      }
      // Whoever hears of a lost device may have closed the queue already.
      if (this.#checkpoints[0] === next) this.#retire(failure);
    }
  }

  #retire(failure: unknown): void {
    const { event, leases, onReached, onFailed } = this.#checkpoints.shift()!;
    try {
      if (failure) onFailed?.(failure);
      else onReached?.();
    } catch (error) {
      // The array that a read fills may have been detached meanwhile.
      onFailed?.(error);
    }
    for (const lease of leases) this.#staging.giveBack(lease);
    if (event !== this.#sleepingOn) this.#events.release(event);
  }
}
