import type { Context } from '../context.js';
import { WarplineError, type Outcome } from '../errors.js';
import type { Point } from '../schedule/command.js';
import type { Lane } from '../schedule/lane.js';
import { isFinished, Usage } from '../schedule/usage.js';
import type { Block, Pool, Request } from './pool.js';
import { Spoils } from './spoils.js';

/** A run of bytes in an allocation. */
export interface Region {
  readonly allocation: Allocation;
  readonly byteOffset: number;
  readonly byteLength: number;
}

/**
 * What a command does with a region. It may `write` any of it, and read it too; `overwrite` reads none of it;
 * and to `report` is to read it for the host, which is then told if it is spoiled.
 */
export interface Access extends Region {
  readonly mode: 'read' | 'write' | 'overwrite' | 'report';
}

/** The right to use an allocation. It is the allocation's own, except that each wrapper of one has its own too. */
export interface Claim {
  readonly disposed: boolean;
}

export function assertLive({ disposed }: Claim, label: string): void {
  if (!disposed) return;
  throw new WarplineError('disposed', `${label} has been disposed. Call dispose() after its last use.`);
}

/** Made out here so that it captures nothing of the allocation, which could then never be collected. */
function giveBack(pool: Pool, block: Block, isGarbage: boolean): () => void {
  return () => pool.give(block, isGarbage);
}

const MOST_UNWATCHED = 64;
const LARGEST_UNWATCHED = 2 ** 20;
/**
 * The newest small allocations, which get their finalizers in a microtask. Most are disposed before then, and a
 * finalizer costs more than all else in making one.
 */
const unwatched: Allocation[] = [];

let isWatchDue = false;

function watchAll(): void {
  for (const allocation of unwatched.splice(0)) allocation.watch();
}

function watchSoon(allocation: Allocation): void {
  if (unwatched.push(allocation) === MOST_UNWATCHED) watchAll();
  if (isWatchDue) return;
  isWatchDue = true;
  void Promise.resolve().then(() => {
    isWatchDue = false;
    watchAll();
  });
}

/**
 * A block of memory while one buffer owns it, and the order among its uses. Streams are not ordered with one
 * another, but all of them follow what belongs to the allocation itself: its zeroing or upload, the work of
 * the block's last owner, and `buffer.read` and `buffer.write`.
 */
export class Allocation {
  readonly context: Context;
  readonly block: Block;
  readonly byteLength: number;
  /** Absent for memory that only copies reach, since the host rewrites that unseen. */
  readonly spoils: Spoils | undefined;
  /** For that memory alone: the copies into it. */
  readonly fills: Usage | undefined;
  /** How many commands that may change it have been enqueued. */
  version = 0;
  disposed = false;
  /** Its owner until that disposes it, and each graph that uses it. The last to let go gives the block back. */
  holders = 1;
  onDispose: (() => void) | undefined;
  /** Whether foreign code has its handle. */
  exposed = false;
  /** Whether it was uploaded from a `Uint8ClampedArray`, so that TypeScript kernels clamp what they store. */
  clamped = false;
  /** How many buffers from `wrapBuffer` share it. */
  wrappers = 0;
  #isWatched = false;
  /** What every lane must follow, at most one point for each lane. */
  #prerequisites: Point[];
  /** The last transfer that is waiting on the host, which every lane must follow too. */
  #deferred: Promise<Outcome> | undefined;

  static create(context: Context, byteLength: number, request?: Request): Allocation {
    return new Allocation(context, context.pool.take(byteLength, request), byteLength);
  }

  constructor(context: Context, block: Block, byteLength: number, spoils = new Spoils()) {
    this.context = context;
    this.byteLength = byteLength;
    this.block = block;
    const isPinned = block.kind === 'pinned' || block.kind === 'array';
    this.spoils = isPinned ? undefined : spoils;
    this.fills = isPinned ? new Usage() : undefined;
    this.#prerequisites = this.block.usage.unfinished();
    if (block.size > LARGEST_UNWATCHED) this.watch();
    else watchSoon(this);
  }

  /** Has the block given back if this is collected while it holds it. */
  watch(): void {
    if (this.holders === 0 || this.holders === Infinity) return;
    this.#isWatched = true;
    this.context.finalizers.register(this, giveBack(this.context.pool, this.block, true), this);
  }

  get whole(): Region {
    return { allocation: this, byteOffset: 0, byteLength: this.byteLength };
  }

  /** Comes before each command that uses it. */
  admit(lane: Lane, access?: Access): void {
    // A setup lane must never wait, so it is only given transfers whose turn has come.
    if (lane.role === 'setup') return;
    if (this.#deferred) lane.holdFor(this.#deferred);
    if (this.#prerequisites.length > 0) {
      if (this.#prerequisites.some(isFinished))
        this.#prerequisites = this.#prerequisites.filter((point) => !isFinished(point));
      for (const point of this.#prerequisites) lane.follow(point);
    }
    if (this.spoils?.damaged && access) refuseDamage(lane, this.spoils, [access]);
  }

  /** Comes after each command that uses it. */
  note(lane: Lane, { mode }: Pick<Access, 'mode'>): void {
    this.block.usage.note(lane);
    if (mode === 'read' || mode === 'report') return;
    this.version++;
    this.fills?.note(lane);
  }

  /** Makes every later use follow the latest command of `lane`. */
  require(lane: Lane): void {
    this.#prerequisites = [...this.#prerequisites.filter((point) => point.lane !== lane), lane.end];
  }

  /** A lane on which a command would now follow every use, and not be held behind anything else. */
  laneAfterUses(): Lane | undefined {
    this.#noteForeignWork();
    const setup = this.context.setupLane();
    const busy = this.block.usage.unfinished().filter(({ lane }) => lane !== setup);
    if (busy.length === 0) return this.#deferred ? undefined : setup;
    const { lane, ticket } = busy[0]!;
    if (busy.length > 1 || lane.context !== this.context || lane.closing) return undefined;
    return lane.flowing || lane.enqueued === ticket ? lane : undefined;
  }

  /**
   * Runs `transfer` once every use so far has finished, ahead of every later use. Those take on its failure,
   * and so does the result.
   */
  defer(transfer: (lane: Lane) => Promise<Outcome>): Promise<Outcome> {
    this.#noteForeignWork();
    const turn = Promise.all([this.#deferred, this.block.usage.finished()]);
    const deferred = turn.then(async () => {
      const failure = await transfer(this.context.setupLane());
      if (this.#deferred === deferred) this.#deferred = undefined;
      return failure;
    });
    this.context.defer(deferred);
    return (this.#deferred = deferred);
  }

  dispose(): void {
    if (this.disposed) return;
    this.disposed = true;
    this.onDispose?.();
    this.release();
  }

  retain(): void {
    this.holders++;
  }

  release(isGarbage = false): void {
    if (--this.holders > 0) return;
    this.#noteForeignWork();
    const { finalizers, pool } = this.context;
    if (this.#isWatched) finalizers.unregister(this);
    if (this.#deferred) void this.#deferred.then(giveBack(pool, this.block, isGarbage));
    else pool.give(this.block, isGarbage);
  }

  /** A new allocation of the block, which alone gives it back. Assumes that whoever holds this one holds both. */
  handOver(byteLength: number): Allocation {
    this.holders = Infinity;
    this.context.finalizers.unregister(this);
    return new Allocation(this.context, this.block, byteLength);
  }

  /** Nothing tells which buffers foreign work uses, so it counts as a use of all whose handles it has. */
  #noteForeignWork(): void {
    if (!this.exposed) return;
    for (const lane of this.context.lanes) if (lane.coverForeignWork()) this.note(lane, { mode: 'write' });
  }
}

/** The failure of an upload whose bytes one of the accesses uses before another has overwritten them. */
function findDamage(spoils: Spoils, accesses: readonly Access[]): Outcome {
  const left = spoils.copy();
  for (const { byteOffset: begin, byteLength, mode } of accesses) {
    const end = begin + byteLength;
    if (left.clean) break;
    if (mode === 'overwrite') left.clear(begin, end);
    const failure = mode === 'report' ? undefined : left.find(begin, end, (fault) => fault.fatal);
    if (failure) return failure;
  }
  return undefined;
}

/** Fails the commands that would use what an upload failed to write, unless that is overwritten before their turn. */
export function refuseDamage(lane: Lane, spoils: Spoils, accesses: readonly Access[]): void {
  if (!findDamage(spoils, accesses)) return;
  // A launch's accesses are reused.
  const kept = accesses.map(({ allocation, byteOffset, byteLength, mode }) => ({
    allocation,
    byteOffset,
    byteLength,
    mode,
  }));
  const run = (): void => {
    const failure = findDamage(spoils, kept);
    if (failure) throw failure;
  };
  lane.enqueue({ kind: 'host', run });
}
