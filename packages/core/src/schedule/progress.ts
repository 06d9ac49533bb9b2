/**
 * How far the commands that one lane has submitted have got, and which of them failed.
 *
 * That is learnt only at checkpoints, which are fences and reads. A fence is placed only where someone waits, or
 * to keep within the queue's capacity. It depends on nothing but the device, so it always settles. A command is
 * complete once it is fenced, and once the outcome of every wait before it that was left to the device is known.
 * Those outcomes are of earlier commands, so however many waits share a fence, nothing awaits itself.
 */
import Queue from 'yocto-queue';
import type { Context } from '../context.js';
import type { Outcome, WarplineError } from '../errors.js';
import type { Milestone } from './command.js';
import { settle } from './effect.js';
import { Ledger, type Entry } from './ledger.js';

/** Up to this many waits get a fence each, so they do not wait for later work. More share the next one. */
const MAX_CHECKPOINTS = 16;

interface DeviceWait {
  readonly ticket: number;
  readonly milestone: Milestone;
  known: boolean;
}

interface Waiter {
  readonly promise: Promise<Outcome>;
  readonly resolve: (outcome: Outcome) => void;
}

export interface Owner {
  readonly context: Context;
  fence(): Promise<void>;
  /** Called when more commands are complete. */
  advanced(): void;
}

export class Progress {
  /** The last ticket that was given to the driver, or skipped. */
  submitted = 0;
  completed = 0;
  /** Whether the driver has been given anything since the last checkpoint. */
  dirty = false;
  failure: Outcome;
  halted = false;
  /** Each effect in it is settled when its command is complete. */
  readonly ledger = new Ledger();

  readonly #owner: Owner;
  readonly #fenceInterval: number;
  #checkpointed = 0;
  #fenced = 0;
  #checkpoints = 0;
  #lastCheckpoint: Promise<void> | undefined;
  #fenceOwed = false;
  #abandoned = false;
  /** The tickets of the driver's fences and reads that are not known to have finished. */
  readonly #inFlight = new Queue<number>();
  #left = 0;
  readonly #deviceWaits = new Queue<DeviceWait>();
  /** Those since the last checkpoint. Asking for an outcome costs the other lane a fence, so it is put off. */
  #unasked: DeviceWait[] = [];
  readonly #waiters = new Map<number, Waiter>();
  /** Tickets that are to get a checkpoint when they are submitted. */
  readonly #awaited = new Set<number>();
  #failedFrom = Infinity;
  /** The last ticket that the driver itself may have failed to run. */
  #brokenThrough = 0;

  constructor(owner: Owner, capacity: number) {
    this.#owner = owner;
    this.#fenceInterval = Math.ceil(capacity / 2);
  }

  /** Resolves when the driver has really finished all up to the last checkpoint. */
  get quiet(): Promise<void> | undefined {
    return this.#lastCheckpoint;
  }

  /** The commands that may still be in the driver's queue. */
  get queued(): number {
    return this.submitted - Math.max(this.completed, this.#left);
  }

  /** The driver says that all but so many of its fences and reads have finished. How they ended is learnt later. */
  noteUnfinished(count: number): void {
    while (this.#inFlight.size > count) this.#left = this.#inFlight.dequeue()!;
  }

  failureAt(ticket: number): Outcome {
    return ticket >= this.#failedFrom ? this.failure : undefined;
  }

  /** Counts the next command as submitted. */
  submit(): void {
    const ticket = ++this.submitted;
    const isAwaited = this.#awaited.size > 0 && this.#awaited.delete(ticket);
    if (ticket - this.#checkpointed >= this.#fenceInterval) this.checkpoint();
    else if (isAwaited) this.watch(ticket);
  }

  /** The next command is a wait that was left to the device. */
  waitedFor(milestone: Milestone): void {
    const wait = { ticket: this.submitted + 1, milestone, known: false };
    this.#deviceWaits.enqueue(wait);
    this.#unasked.push(wait);
  }

  /** Settles when the command with this ticket has finished, or been skipped. */
  reached(ticket: number): Promise<Outcome> {
    if (ticket <= this.completed) return Promise.resolve(this.failureAt(ticket));
    this.watch(ticket);
    let waiter = this.#waiters.get(ticket);
    if (!waiter) {
      let resolve!: Waiter['resolve'];
      const promise = new Promise<Outcome>((given) => (resolve = given));
      this.#waiters.set(ticket, (waiter = { promise, resolve }));
    }
    return waiter.promise;
  }

  /** Sees to it that `completed` gets to `ticket`. */
  watch(ticket: number): void {
    if (ticket <= this.#checkpointed) return;
    if (ticket > this.submitted) this.#awaited.add(ticket);
    else if (this.#checkpoints < MAX_CHECKPOINTS || this.#abandoned) this.checkpoint();
    else this.#fenceOwed = true;
  }

  /** Fences all up to `ticket` when `read` settles, or else a new fence. Checkpoints are passed in order. */
  checkpoint(read?: Promise<void>, ticket = this.submitted): void {
    const finished = read ?? (this.dirty ? this.#fence() : undefined);
    if (finished) this.#inFlight.enqueue(ticket);
    this.#checkpointed = ticket;
    this.#checkpoints++;
    this.dirty = this.#fenceOwed = false;
    const outcome = finished?.then(
      () => undefined,
      (cause) => this.#settleAfter(cause),
    );
    this.#lastCheckpoint = Promise.all([outcome, this.#lastCheckpoint]).then(([failure]) => {
      if (failure) this.fail(failure, this.#fenced + 1);
      this.#fenced = ticket;
      if (this.#inFlight.peek() === ticket) this.#inFlight.dequeue();
      this.#checkpoints--;
      if (this.#fenceOwed) this.watch(this.submitted);
      this.#advance();
    });
    if (this.#unasked.length > 0) this.#askForOutcomes();
    if (this.#abandoned) queueMicrotask(() => this.#advance());
  }

  fail(failure: WarplineError, from: number): void {
    if (from >= this.#failedFrom) return;
    if (!this.halted) this.failure = failure;
    this.#failedFrom = from;
  }

  /** The next command did not reach the driver, or was refused by it. */
  break(failure: WarplineError): void {
    this.#brokenThrough = this.submitted + 1;
    this.fail(failure, this.submitted + 1);
  }

  /** Assumes that all that is submitted is complete. */
  recover(): void {
    if (this.halted) return;
    this.failure = undefined;
    this.#failedFrom = Infinity;
  }

  /** Fails all unfinished and future commands for good. */
  halt(failure: WarplineError): void {
    this.halted = true;
    this.failure = failure;
    this.#failedFrom = Math.min(this.#failedFrom, this.completed + 1);
  }

  /** After a halt, stops waiting even for the driver. Only `quiet` then tells when memory may be freed. */
  abandon(): void {
    this.#abandoned = true;
    this.watch(this.submitted);
    this.#advance();
  }

  #askForOutcomes(): void {
    const waits = this.#unasked;
    this.#unasked = [];
    // Asking may place a checkpoint in another lane, and so on down a chain that could overflow the stack.
    queueMicrotask(() => {
      for (const wait of waits) {
        void wait.milestone.outcome().then((failure) => {
          if (failure) this.fail(failure, wait.ticket);
          wait.known = true;
          this.#advance();
        });
      }
    });
  }

  #fence(): Promise<void> {
    try {
      return this.#owner.fence();
    } catch (cause) {
      return Promise.reject(this.#owner.context.driverError(cause));
    }
  }

  /** A fence that failed does not prove that the work before it has stopped using its memory. */
  async #settleAfter(cause: unknown): Promise<Outcome> {
    const failure = this.#owner.context.driverError(cause);
    this.#brokenThrough = Math.max(this.#brokenThrough, this.submitted);
    this.fail(failure, this.#checkpointed + 1);
    if (!this.halted) await this.#fence().catch(() => {});
    return failure;
  }

  #advance(): void {
    const waits = this.#deviceWaits;
    while (waits.peek()?.known) waits.dequeue();
    const unknownFrom = waits.peek()?.ticket ?? Infinity;
    const [previous, completed] = [
      this.completed,
      this.#abandoned ? this.#checkpointed : Math.min(this.#fenced, unknownFrom - 1),
    ];
    if (completed <= previous) return;
    this.completed = completed;
    this.ledger.take(completed, this.#failedFrom, (entry) => this.#settle(entry));
    for (let ticket = previous + 1; ticket <= completed && this.#waiters.size > 0; ticket++) {
      this.#waiters.get(ticket)?.resolve(this.failureAt(ticket));
      this.#waiters.delete(ticket);
    }
    this.#owner.advanced();
  }

  #settle({ ticket, effect, fault, regardless }: Entry): void {
    const ran = regardless && !this.halted && ticket > this.#brokenThrough;
    const failure = ran ? undefined : this.failureAt(ticket);
    fault.error ??= failure;
    if (effect.kind !== 'replay') return settle(effect, failure && fault);
    if (!failure && effect.involved.every((spoils) => spoils.clean)) return;
    const first = ticket - effect.length + 1;
    for (const step of effect.steps)
      this.#settle({ ticket: first + step.index, effect: step.effect, fault, regardless });
  }
}
