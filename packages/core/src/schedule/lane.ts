/**
 * The ordering behind a stream: one driver queue, and the commands that cannot enter it yet. Every command gets
 * the next ticket, and three counters chase each other: enqueued, submitted and completed.
 */
import type { Context } from '../context.js';
import type { Launch, Queue } from '../driver/contract.js';
import { toWarplineError, type Outcome, type WarplineError } from '../errors.js';
import type { Recording } from '../graph/recording.js';
import { copyLaunch } from '../launch/held-launch.js';
import type { Variant } from '../launch/variant.js';
import { Allocation, type Access } from '../memory/allocation.js';
import { Fault } from '../memory/spoils.js';
import { submitRead, submitTransfer } from '../memory/submit.js';
import { PASS, type Command, type Milestone, type Point, type Run, type Sink } from './command.js';
import { accessesOf, effectOf, type Effect } from './effect.js';
import { HeldCommands } from './held-commands.js';
import type { Tap } from './observer.js';
import { Progress } from './progress.js';
import { isFinished } from './usage.js';

const DEFAULT_CAPACITY = 1024;
/** While its queue is full, a lane asks the driver for room once in so many commands. */
const POLL_INTERVAL = 32;

export class Lane implements Sink {
  readonly context: Context;
  /** A `setup` lane zeroes, uploads and reads for the device, and is replaced rather than recovered. */
  readonly role: 'stream' | 'setup';
  readonly capacity: number;
  readonly queue: Queue;
  /** Whether foreign code has the queue, and so may have put work in it that has no ticket. */
  shared = false;
  /** Set while the device is profiled. */
  tap: Tap | undefined;

  readonly #progress: Progress;
  #enqueued = 0;
  readonly #held = new HeldCommands();
  /** The command of the next ticket, once it has left `held`. */
  #current: Command | undefined;
  /** What remains to be done for that ticket. */
  #remainder: Command | undefined;
  /** What it is waiting for. */
  #hold: Promise<Outcome> | undefined;
  readonly #onSubmitted = new Map<number, (() => void)[]>();
  #followed = new WeakMap<object, number>();
  #fault: Fault;
  #closed: Promise<void> | undefined;

  constructor(context: Context, role: Lane['role'], queue: Queue) {
    this.context = context;
    this.role = role;
    this.queue = queue;
    this.capacity = queue.capacity ?? DEFAULT_CAPACITY;
    this.#fault = new Fault(role === 'setup');
    const fence = (): Promise<void> => (this.tap ?? queue).fence();
    this.#progress = new Progress({ context, fence, advanced: () => this.#drain() }, this.capacity);
  }

  get lane(): this {
    return this;
  }

  /** The ticket of the latest command. */
  get enqueued(): number {
    return this.#enqueued;
  }

  get completed(): number {
    return this.#progress.completed;
  }

  get end(): Point {
    return { lane: this, ticket: this.#enqueued };
  }

  /** Whether the next command would go straight to the driver. */
  get flowing(): boolean {
    return !this.holding && this.#hasRoom;
  }

  /** Whether any command is held on the host. */
  get holding(): boolean {
    return this.#enqueued > this.#progress.submitted;
  }

  get closing(): boolean {
    return this.#closed !== undefined;
  }

  get failure(): Outcome {
    return this.#progress.failure;
  }

  /** Resolves when the driver has stopped all that it was given, even if the lane is abandoned. */
  get quiet(): Promise<void> | undefined {
    return this.#progress.quiet;
  }

  allocate(byteLength: number): Allocation {
    return Allocation.create(this.context, byteLength, { lane: this });
  }

  enqueue(command: Command): void {
    const accesses = accessesOf(command);
    for (const access of accesses) access.allocation.admit(this, access);
    if (command.kind === 'host') this.coverForeignWork();
    const isLate = command.kind === 'write' && command.ownership === 'captured' && !this.flowing;
    this.#push(isLate ? { ...command, data: command.data.slice() } : command);
    for (const access of accesses) access.allocation.note(this, access);
    this.#expect(effectOf(command), command.regardless);
  }

  launch(variant: Variant, launch: Launch, accesses: readonly Access[]): void {
    const progress = this.#progress;
    for (const access of accesses) access.allocation.admit(this, access);
    if (this.flowing && variant.ready && !progress.failure) {
      this.#enqueued++;
      try {
        this.#dispatch(variant, launch);
      } catch (cause) {
        progress.break(this.context.driverError(cause));
      }
      progress.submit();
    } else {
      this.#push({ kind: 'launch', variant, launch: copyLaunch(launch) });
    }
    for (const access of accesses) this.attribute(access);
  }

  attribute(access: Access): void {
    const { allocation, byteOffset, byteLength, mode } = access;
    allocation.note(this, access);
    if (mode !== 'write' || !allocation.spoils) return;
    this.#progress.ledger.addRange(
      this.#enqueued,
      allocation.spoils,
      byteOffset,
      byteOffset + byteLength,
      this.#fault,
    );
  }

  replay(recording: Recording): void {
    recording.replayOn(this);
  }

  /** Its commands get a ticket each, but share one place among those that are held. */
  enqueueRun(run: Run): void {
    this.coverForeignWork();
    this.#push(run, run.commands.length);
    this.#expect(run.effect);
  }

  /** Gives the foreign work so far a ticket, and tells whether there may be any. */
  coverForeignWork(): boolean {
    if (!this.shared || this.#closed) return false;
    this.#push(PASS);
    return true;
  }

  /** Makes later commands wait for a point of another lane, taking on its failure if that is a setup lane. */
  follow(point: Point): void {
    const { lane, ticket } = point;
    if (lane === this || !this.#isNewlyFollowed(lane, ticket)) return;
    const outcome = (): Promise<Outcome> =>
      lane.reached(ticket).then((failure) => (lane.role === 'setup' ? failure : undefined));
    this.#order({ point, outcome });
  }

  /** Makes later work wait for the zeroing and uploads so far, since foreign work does not name its buffers. */
  followSetup(): void {
    const point = this.context.setupLane().end;
    if (isFinished(point) || !this.#isNewlyFollowed(point.lane.queue, point.ticket)) return;
    this.#order({ point, outcome: () => point.lane.reached(point.ticket).then(() => undefined) });
  }

  /** Holds later commands on the host until `outcome` settles, and takes on its failure. */
  holdFor(outcome: Promise<Outcome>): void {
    if (this.#isNewlyFollowed(outcome, 1)) this.#order({ outcome: () => outcome });
  }

  /** Settles when all work so far has finished. */
  finished(): Promise<Outcome> {
    this.coverForeignWork();
    return this.reached(this.#enqueued);
  }

  /** Settles when the command with this ticket has finished, or been skipped. */
  reached(ticket: number): Promise<Outcome> {
    return this.#progress.reached(ticket);
  }

  /** Sees to it that `completed` gets to `ticket`. */
  watch(ticket: number): void {
    this.#progress.watch(ticket);
  }

  /** Resolves when no command up to this ticket is held on the host. */
  submitted(ticket = this.#enqueued): Promise<undefined> {
    if (ticket <= this.#progress.submitted) return Promise.resolve(undefined);
    const callbacks = this.#onSubmitted.get(ticket) ?? [];
    this.#onSubmitted.set(ticket, callbacks);
    return new Promise((resolve) => callbacks.push(() => resolve(undefined)));
  }

  /** Forgets the failure of all that is enqueued so far, and what it spoiled. */
  recover(): Promise<Outcome> {
    // Later commands must take on again the failure of what they follow.
    this.#followed = new WeakMap();
    this.#fault.recover();
    this.#fault = new Fault(false);
    this.enqueue({ kind: 'host', run: () => this.#progress.recover() });
    return this.reached(this.#enqueued);
  }

  /** Fails all unfinished and future commands for good, and stops waiting for anything but the driver. */
  halt(failure: WarplineError): void {
    this.#progress.halt(failure);
    if (this.#hold) this.#hold = this.#remainder = undefined;
    // A driver may report its loss from inside a call that `drain` made.
    queueMicrotask(() => this.#drain());
  }

  /** After a halt, stops waiting for the driver too. */
  abandon(): void {
    this.#progress.abandon();
  }

  /** Closes the queue once all that is enqueued has finished. */
  close(): Promise<void> {
    if (this.#closed) return this.#closed;
    this.#fault.final = true;
    // The queue may hold foreign work, and the markers that other lanes have placed in it.
    this.#push(PASS);
    return (this.#closed = this.reached(this.#enqueued).then(() => {
      this.context.cleanUp(() => this.queue.close());
      this.context.lanes.delete(this);
    }));
  }

  get #hasRoom(): boolean {
    return this.#progress.queued < this.capacity;
  }

  #isNewlyFollowed(source: object, ticket: number): boolean {
    if ((this.#followed.get(source) ?? 0) >= ticket) return false;
    this.#followed.set(source, ticket);
    return true;
  }

  #expect(effect: Effect | undefined, regardless = false): void {
    if (effect) this.#progress.ledger.add({ ticket: this.#enqueued, effect, fault: this.#fault, regardless });
  }

  #order(milestone: Milestone): void {
    this.#push({ kind: 'wait', milestone });
  }

  #push(entry: Command | Run, tickets = 1): void {
    const wasHolding = this.holding;
    this.#enqueued += tickets;
    this.#held.add(entry);
    if (!wasHolding) this.#drain();
    else if (this.#enqueued % POLL_INTERVAL === 0) this.#lookForRoom();
  }

  /** A caller that enqueues without pause would otherwise leave the device idle until it has finished. */
  #lookForRoom(): void {
    if (this.#hasRoom || this.#hold || this.tap || this.failure || !this.queue.unfinished) return;
    this.#progress.noteUnfinished(this.queue.unfinished());
    this.#drain();
  }

  #drain(): void {
    const progress = this.#progress;
    while (this.holding && !this.#hold && this.#hasRoom) {
      if (!this.#current) this.#current = this.#remainder = this.#held.take();
      const command = this.#remainder;
      if (command?.kind === 'host' && progress.completed < progress.submitted) {
        progress.watch(progress.submitted);
        return;
      }
      if (command) {
        this.#remainder = undefined;
        this.#attempt(command);
        continue;
      }
      this.#current = undefined;
      progress.submit();
      if (this.#onSubmitted.size === 0) continue;
      this.#onSubmitted.get(progress.submitted)?.forEach((callback) => callback());
      this.#onSubmitted.delete(progress.submitted);
    }
  }

  #attempt(command: Command): void {
    const { failure, halted } = this.#progress;
    // A failed lane still waits, so that what runs on it after all keeps its place among the other lanes' work.
    const runsAnyway = command.kind === 'wait' || this.#current!.regardless;
    if (failure && command.kind !== 'host' && command.kind !== 'pass' && (halted || !runsAnyway)) return;
    try {
      this.#remainder = this.#start(command) ?? undefined;
    } catch (cause) {
      this.#progress.break(this.context.driverError(cause));
    }
  }

  /** Starts a command, and gives what remains to be done for its ticket. */
  #start(command: Command): Command | void {
    const progress = this.#progress;
    const queue = this.tap ?? this.queue;
    switch (command.kind) {
      case 'launch':
        if (command.variant.ready) return this.#dispatch(command.variant, command.launch);
        return this.#holdUntil(command.variant.compiled, command);
      case 'graph':
        if (!command.graph.ready) return this.#holdUntil(command.graph.build(), command);
        progress.dirty = true;
        this.queue.replay!(command.graph.handle);
        return;
      case 'read':
        return progress.checkpoint(submitRead(queue, command), progress.submitted + 1);
      case 'wait':
        return this.#wait(command);
      case 'host':
        return this.#holdUntil(
          Promise.resolve()
            .then(() => command.run(progress.failure))
            .then(
              () => undefined,
              (cause) => toWarplineError(cause, "A stream's callback failed", 'aborted'),
            ),
        );
      case 'pass':
        progress.dirty = true;
        return;
      case 'mark':
        progress.dirty = true;
        return command.marked(this.queue.mark!());
      default:
        progress.dirty = true;
        return submitTransfer(queue, command);
    }
  }

  #dispatch(variant: Variant, launch: Launch): void {
    this.#progress.dirty = true;
    if (this.tap) this.tap.launch(variant, launch);
    else this.queue.launch(variant.code, variant.fit(launch));
  }

  /** Holds the lane. `then` is tried next, unless the hold ends in a failure. */
  #holdUntil(hold: Promise<Outcome>, then?: Command): Command | undefined {
    const progress = this.#progress;
    if (progress.halted) return undefined;
    this.#hold = hold;
    void hold.then((failure) => {
      if (this.#hold !== hold) return;
      this.#hold = undefined;
      if (failure) {
        this.#remainder = undefined;
        if (then) progress.break(failure);
        else progress.fail(failure, progress.submitted + 1);
      }
      this.#drain();
    });
    return then;
  }

  #wait(command: Extract<Command, { kind: 'wait' }>): Command | void {
    const { markers } = this.context.driver;
    const { milestone } = command;
    const { point, marker } = milestone;
    if (!markers || point?.lane.context !== this.context || point.lane.failure || isFinished(point)) {
      return this.#holdUntil(milestone.outcome());
    }
    const { lane, ticket } = point;
    if (lane.closing && !marker) return this.#holdUntil(milestone.outcome());
    if (ticket > lane.#progress.submitted) return this.#holdUntil(lane.submitted(ticket), command);

    this.#progress.dirty = true;
    const handle = marker ? marker.handle : lane.queue.mark!();
    try {
      this.queue.wait!(handle);
    } finally {
      if (!marker) markers.release(handle);
    }
    this.#progress.waitedFor(milestone);
  }
}
