import { host } from '#host';
import Fifo from 'yocto-queue';
import { SLICE_MILLISECONDS, type Task } from '../../task.js';
import { Control, Field, finishChunk, openCommand, RING_END, RING_START } from './ring.js';

/** Something for the calling thread to do once all earlier commands have finished. */
interface Step {
  /** How many commands came before it. */
  readonly after: number;
  /** Whether later commands must wait for it. */
  readonly exclusive: boolean;
  /** `failure` is set when the scheduler was stopped first. */
  readonly run: (failure?: Error) => void;
}

/**
 * The calling thread's end of the ring. It puts commands and steps in one order, and holds back the commands that
 * find the ring full or an exclusive step before them.
 */
export class Scheduler {
  readonly #ring: Int32Array;
  readonly #onBusy: (busy: boolean) => void;
  readonly #steps = new Fifo<Step>();
  /** `after` of each exclusive step. */
  readonly #barriers = new Fifo<number>();
  readonly #held = new Fifo<Uint32Array>();
  #enqueued = 0;
  #submitted = 0;
  #tail = RING_START;
  #busy = false;
  /** Whether the calling thread is in the middle of a task, which all that follows must wait for. */
  #occupied = false;
  #sliceEnd = 0;
  #failure: Error | undefined;

  constructor(ring: SharedArrayBuffer, onBusy: (busy: boolean) => void) {
    this.#ring = new Int32Array(ring);
    this.#onBusy = onBusy;
  }

  /** Whether all has been done, so that the calling thread may touch the heap. */
  get idle(): boolean {
    return this.#finished === this.#enqueued && !this.#steps.peek() && !this.#occupied;
  }

  /** The running command. */
  get current(): Int32Array {
    return this.#ring.subarray(Atomics.load(this.#ring, Control.current));
  }

  get #finished(): number {
    return this.#submitted - Atomics.load(this.#ring, Control.pending);
  }

  /** Takes a copy of `command`. */
  enqueue(command: Uint32Array): void {
    if (this.#failure) return;
    this.#enqueued++;
    this.#setBusy(true);
    if (!this.#held.peek() && this.#admits(command)) return this.#submit(command);
    // Whatever holds this command back ends with a wake-up that has been asked for already.
    this.#held.enqueue(command.slice());
  }

  afterwards(run: Step['run'], exclusive = false): void {
    if (this.#failure) return run(this.#failure);
    this.#steps.enqueue({ after: this.#enqueued, exclusive, run });
    if (exclusive) this.#barriers.enqueue(this.#enqueued);
    this.#advance();
  }

  /** Runs `task` on the calling thread in the place of a command, between turns of the event loop. */
  runHere(task: Task, onFailure: (failure: Error) => void): void {
    this.afterwards((failure) => void (failure || this.#occupy(task, onFailure)), true);
  }

  onWake(): void {
    Atomics.store(this.#ring, Control.waking, 0);
    this.#advance();
  }

  /** Finishes the chunk that a worker left when it trapped. `blame` runs between the steps before and after it. */
  onFault(blame: () => void): void {
    this.#advance();
    blame();
    finishChunk(this.#ring, Atomics.load(this.#ring, Control.current), 0);
    this.#advance();
  }

  /** Drops all work, now and later. */
  stop(failure: Error): void {
    this.#failure ??= failure;
    for (let step; (step = this.#steps.dequeue());) step.run(failure);
    this.#held.clear();
  }

  async #occupy(task: Task, onFailure: (failure: Error) => void): Promise<void> {
    this.#occupied = true;
    // A task never starts inside the call that enqueued it.
    await Promise.resolve();
    try {
      do {
        if (performance.now() < this.#sliceEnd) continue;
        await host.nextTurn();
        this.#sliceEnd = performance.now() + SLICE_MILLISECONDS;
      } while (!this.#failure && !task());
    } catch (failure) {
      onFailure(failure as Error);
    }
    this.#occupied = false;
    this.#advance();
  }

  #advance(): void {
    if (this.#failure || this.#occupied) return;
    do {
      while ((this.#steps.peek()?.after ?? Infinity) <= this.#finished) {
        const { exclusive, run } = this.#steps.dequeue()!;
        if (exclusive) this.#barriers.dequeue();
        run();
        if (this.#occupied) return;
      }
      while (this.#held.size > 0 && this.#admits(this.#held.peek()!)) this.#submit(this.#held.dequeue()!);
      if (this.idle) return this.#setBusy(false);
      // The command may have finished just before the workers were told to report it.
    } while (this.#requestWake() <= this.#finished);
  }

  /** Asks to be woken for the next step, or else when the ring is empty. Returns that count of commands. */
  #requestWake(): number {
    const target = Math.min(this.#steps.peek()?.after ?? Infinity, this.#submitted);
    Atomics.store(this.#ring, Control.wakeAt, target);
    return target;
  }

  #admits({ length }: Uint32Array): boolean {
    if (this.#occupied || this.#barriers.peek() === this.#submitted) return false;
    if (Atomics.load(this.#ring, Control.pending) === 0) return true;
    // The tail never catches up with the oldest command, where a full ring would look empty.
    const oldest = Atomics.load(this.#ring, Control.current);
    const end = this.#tail + length;
    return oldest > this.#tail ? end < oldest : end < RING_END || oldest > RING_START;
  }

  #submit(command: Uint32Array): void {
    const ring = this.#ring;
    const start = this.#tail;
    const end = start + command.length;
    this.#tail = end < RING_END ? end : RING_START;
    ring.set(command, start);
    ring[start + Field.sequence] = ++this.#submitted;
    ring[start + Field.next] = this.#tail;
    this.#requestWake();
    if (Atomics.add(ring, Control.pending, 1) === 0) openCommand(ring, start, command[Field.chunks]!);
  }

  #setBusy(busy: boolean): void {
    if (busy !== this.#busy) this.#onBusy((this.#busy = busy));
  }
}
