/**
 * Keeps disposed memory for reuse. A block enters the pool at once, with its unfinished uses, and leaves it
 * for another owner or for the driver only when those have finished or are ordered before the new owner's.
 */
import type { Context } from '../context.js';
import type { HostMemoryKind } from '../driver/host-memory.js';
import { WarplineError } from '../errors.js';
import { log } from '../log.js';
import type { Lane } from '../schedule/lane.js';
import { Usage } from '../schedule/usage.js';
import { Chain, type Link } from './chain.js';
import { Pressure } from './pressure.js';
import { roundDown, roundUp } from './rounding.js';
import { SpareBudget } from './spare-budget.js';

export interface Block extends Link<Block> {
  /** An `array` is host memory that the driver knows nothing of. */
  readonly kind: 'device' | 'foreign' | 'array' | HostMemoryKind;
  readonly memory: unknown;
  /** A positive multiple of 16. */
  readonly size: number;
  /** The same for blocks that can stand in for one another. Absent if it must not be reused. */
  shelf: Shelf | undefined;
  usage: Usage;
  /** Settles when a driver that fails late has told whether the memory exists. */
  confirmed?: Promise<unknown> | undefined;
  /** The vendor's handle, if foreign code has been given it. */
  handle?: unknown;
  /** What must not be collected before the memory is freed. */
  keeps?: unknown;
}

export interface Request {
  /** Where the block will be used first, if that is known. */
  readonly lane?: Lane;
  /** More of the vendor's usage flags. */
  readonly flags?: number;
}

/** Bytes of device memory, as the driver was asked for them. Host and foreign memory are not counted. */
export interface MemoryUsage {
  /** Held by buffers that are not disposed. */
  readonly inUse: number;
  /** Disposed, or held by an evictable graph, and not yet given back to the driver. */
  readonly pooled: number;
  /** The most that has been in use at once. */
  readonly peak: number;
}

/** An owner of blocks that can do without them. */
export interface Cache {
  readonly bytes: number;
  /** Calls `uncache`, and gives the blocks back. */
  release(): void;
}

type Shelf = number | string;

const MIN_BLOCK_SIZE = 256;
const MAX_SPARE_BLOCKS = 1024;
/** For a device that does not tell how much memory it has. */
const ASSUMED_MEMORY = 2 ** 32;
/** Where failure comes late, being ready for a second try delays commands, so less than this is not worth it. */
const RETRY_SPARE_BYTES = 2 ** 24;
/** Past this share of the device, no cache is kept, since one that is busy cannot make room at once. */
const NEARLY_FULL = 7 / 8;
/** How many times the size that was asked for a block may have. */
const MOST_OVERSIZE = 2;
/** How many busy blocks a search looks past, so that a long list of them costs little. */
const SEARCH_DEPTH = 16;

/** Eight sizes for each power of two: at most an eighth is wasted, and varying sizes still meet. */
function sizeClass(bytes: number): number {
  const doublings = 31 - Math.clz32((bytes / (8 * MIN_BLOCK_SIZE)) | 1);
  return roundUp(bytes, MIN_BLOCK_SIZE * (1 << doublings));
}

export function blockSize(bytes: number): number {
  return roundUp(Math.max(bytes, 1), 16);
}

function shelfOf(size: number, flags: number | undefined): Shelf {
  return flags ? `${size} ${flags}` : size;
}

export class Pool {
  readonly pressure: Pressure;
  readonly #context: Context;
  readonly #budget: SpareBudget;
  readonly #blocks = new Set<Block>();
  /** Oldest first, as is each shelf. */
  readonly #spare = new Chain<Block>();
  readonly #shelves = new Map<Shelf, Block[]>();
  /** Oldest first. */
  readonly #caches = new Set<Cache>();
  #heldBytes = 0;
  #usedBytes = 0;
  #peakBytes = 0;
  /** Busy blocks whose finishing will shrink the pool. */
  readonly #awaited = new Set<Block>();

  constructor(context: Context) {
    this.#context = context;
    const total = context.info.memory.global ?? ASSUMED_MEMORY;
    this.#budget = new SpareBudget(total, () => this.#shrink());
    this.pressure = new Pressure(context.finalizers, total);
  }

  get usage(): MemoryUsage {
    return { inUse: this.#usedBytes, pooled: this.#heldBytes - this.#usedBytes, peak: this.#peakBytes };
  }

  /**
   * The block may have unfinished uses, which its new owner must follow: on `lane`, or on any lane when
   * the device has no other memory left.
   */
  take(bytes: number, request: Request = {}): Block {
    const { name, limits } = this.#context.info;
    if (bytes > limits.maxAllocation) {
      throw new WarplineError(
        'limit',
        `A buffer of ${bytes} bytes is larger than the ${limits.maxAllocation} that ${name} allows. Split it.`,
      );
    }
    const exact = blockSize(bytes);
    const size = Math.max(exact, Math.min(sizeClass(exact), roundDown(limits.maxAllocation, 16)));
    const block =
      this.#reuse(size, request) ?? this.#reuseLarger(size, request) ?? this.#allocate(size, exact, request);
    this.#peakBytes = Math.max(this.#peakBytes, (this.#usedBytes += block.size));
    this.pressure.taken(block.size);
    return block;
  }

  /** A block of memory from elsewhere, which is freed rather than reused. */
  adopt(kind: Block['kind'], memory: unknown, bytes: number): Block {
    const block = { kind, memory, size: blockSize(bytes), shelf: undefined, usage: new Usage() };
    log('memory', 'take %d bytes of %s memory', bytes, kind);
    this.#blocks.add(block);
    if (isHostMemory(block)) this.pressure.taken(block.size);
    return block;
  }

  /** Has the driver allocate, and if it is full, again without the idle spare blocks. */
  attempt<T>(allocate: () => T, again = allocate): T {
    try {
      return this.#context.callDriver(allocate);
    } catch (error) {
      if (!isFull(error)) throw error;
      this.#releaseCaches();
      this.#freeIdle();
      return this.#context.callDriver(again);
    }
  }

  /** `isGarbage` if its owner was collected rather than disposed. */
  give(block: Block, isGarbage: boolean): void {
    if (!this.#blocks.has(block)) return;
    if (block.kind === 'device' || isHostMemory(block)) this.pressure.given(block.size, isGarbage);
    if (block.kind === 'device') this.#usedBytes -= block.size;
    if (block.shelf === undefined) return this.#retire(block);
    this.#spare.add(block);
    this.#budget.add(block.size);
    const list = this.#shelves.get(block.shelf);
    if (list) list.push(block);
    else this.#shelves.set(block.shelf, [block]);
    if (this.#overBudget) this.#shrink();
  }

  /** Counts its blocks as spare. Caches may have half of the budget, and the oldest make room. */
  cache(cache: Cache): void {
    let room = this.#budget.atRest / 2;
    const isNearlyFull = this.#heldBytes > NEARLY_FULL * (this.#context.info.memory.global ?? Infinity);
    if (cache.bytes > room || isNearlyFull) return cache.release();
    this.#caches.add(cache);
    this.#usedBytes -= cache.bytes;
    this.#budget.add(cache.bytes);
    for (const each of [...this.#caches].reverse()) if ((room -= each.bytes) < 0) each.release();
    if (this.#overBudget) this.#shrink();
  }

  uncache(cache: Cache): void {
    if (!this.#caches.delete(cache)) return;
    this.#usedBytes += cache.bytes;
    this.#budget.remove(cache.bytes);
  }

  /** Frees every spare block: now if it is idle, and else as soon as it is. */
  trim(): void {
    this.#releaseCaches();
    this.#budget.reset();
    for (const block of this.#spare) {
      this.#remove(block);
      this.#retire(block);
    }
  }

  close(): void {
    this.#releaseCaches();
    this.#budget.reset();
    for (const block of this.#spare) this.#remove(block);
    for (const block of this.#blocks) this.#free(block);
    this.#usedBytes = 0;
  }

  #reuse(size: number, { lane, flags }: Request): Block | undefined {
    const list = this.#shelves.get(shelfOf(size, flags));
    if (!list?.length) return undefined;
    for (let at = list.length - 1; at >= Math.max(0, list.length - SEARCH_DEPTH); at--)
      if (list[at]!.usage.isIdleBut(lane)) return this.#claim(list[at]!);
    const oldest = list[0]!;
    if (oldest.usage.isIdleBut(lane)) return this.#claim(oldest);
    // Nobody may be waiting on these lanes, and then their blocks would never be seen to be idle.
    for (const use of oldest.usage.unfinished()) use.lane.watch(use.ticket);
    return undefined;
  }

  /** A loop over many sizes would otherwise need a spare block of each. */
  #reuseLarger(size: number, request: Request): Block | undefined {
    if (!this.#budget.isStretched) return undefined;
    for (let larger = sizeClass(size + 1); larger <= MOST_OVERSIZE * size; larger = sizeClass(larger + 1)) {
      const block = this.#reuse(larger, request);
      if (block) return block;
    }
    return undefined;
  }

  #allocate(size: number, exact: number, { lane, flags }: Request): Block {
    this.#budget.missed(size, this.#peakBytes);
    try {
      return this.attempt(
        () => this.#create(size, flags),
        () => this.#create(exact, flags),
      );
    } catch (cause) {
      if (!isFull(cause)) throw cause;
      const suits = (block: Block): boolean =>
        block.size >= exact && block.shelf === shelfOf(block.size, flags);
      const [busy] = [...this.#spare].filter(suits).sort((a, b) => a.size - b.size);
      // A setup lane cannot wait for it.
      if (busy && lane?.role !== 'setup') return this.#claim(busy);
      const message =
        `${this.#context.info.name} has no room for ${exact} more bytes. ` +
        'Dispose of buffers that are no longer needed, and await sync() so that their memory returns.';
      throw new WarplineError('out-of-memory', message, { cause });
    }
  }

  #create(size: number, flags: number | undefined): Block {
    const { driver } = this.#context;
    const block = this.adopt('device', driver.allocate(size, flags), size);
    block.shelf = shelfOf(size, flags);
    this.#heldBytes += size;
    const mayRetry = this.#budget.bytes >= RETRY_SPARE_BYTES || this.#caches.size > 0;
    const makeRoom = mayRetry ? () => this.trim() : undefined;
    block.confirmed = driver
      .confirm?.(block.memory, makeRoom)
      .then((exists) => exists || this.#condemn(block));
    return block;
  }

  /** For memory that turned out not to exist. Spare blocks go too, to make room for the user's next try. */
  #condemn(block: Block): void {
    this.trim();
    block.shelf = undefined;
  }

  #retire(block: Block): void {
    if (isIdle(block)) this.#free(block);
    else void block.usage.finished().then(() => this.#free(block));
  }

  #claim(block: Block): Block {
    this.#remove(block);
    if (isIdle(block)) block.usage = new Usage();
    return block;
  }

  /** Frees the oldest idle blocks until the rest fit the budget, and comes back for those that are busy. */
  #shrink(): void {
    const busy: Block[] = [];
    for (const block of this.#spare) {
      if (!this.#overBudget || busy.length === SEARCH_DEPTH) break;
      if (isIdle(block)) {
        if (this.#budget.isExceeded) this.#budget.evicted(block.size);
        this.#evict(block);
      } else busy.push(block);
    }
    if (!this.#overBudget) return;
    for (const block of busy.filter((block) => !this.#awaited.has(block))) {
      this.#awaited.add(block);
      void block.usage.finished().then(() => {
        this.#awaited.delete(block);
        this.#shrink();
      });
    }
  }

  get #overBudget(): boolean {
    return this.#budget.isExceeded || this.#spare.size > MAX_SPARE_BLOCKS;
  }

  #releaseCaches(): void {
    for (const cache of this.#caches) cache.release();
  }

  #freeIdle(): void {
    for (const block of this.#spare) if (isIdle(block)) this.#evict(block);
  }

  #evict(block: Block): void {
    this.#remove(block);
    this.#free(block);
  }

  #remove(block: Block): void {
    const list = this.#shelves.get(block.shelf!)!;
    if (list.at(-1) === block) list.pop();
    else if (list[0] === block) list.shift();
    else list.splice(list.lastIndexOf(block), 1);
    this.#spare.delete(block);
    this.#budget.remove(block.size);
  }

  #free(block: Block): void {
    if (!this.#blocks.delete(block) || block.kind === 'array') return;
    const context = this.#context;
    log('memory', 'free %d bytes of %s memory', block.size, block.kind);
    if (block.kind === 'device') this.#heldBytes -= block.size;
    context.handles.forget(block);
    context.cleanUp(() => context.driver.free(block.memory));
  }
}

function isHostMemory({ kind }: Block): boolean {
  return kind === 'pinned' || kind === 'mapped' || kind === 'managed';
}

function isFull(error: unknown): boolean {
  return (error as WarplineError).code === 'out-of-memory';
}

function isIdle(block: Block): boolean {
  return block.usage.isIdleBut(undefined);
}
