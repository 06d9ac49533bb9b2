import type { Context } from '../context.js';
import type { Outcome } from '../errors.js';
import { refuseDamage, type Access, type Allocation } from '../memory/allocation.js';
import type { Cache } from '../memory/pool.js';
import type { Build } from '../programs/build.js';
import { PASS, type Command, type Run } from '../schedule/command.js';
import { replayOf, type Effect, type Step } from '../schedule/effect.js';
import type { Lane } from '../schedule/lane.js';
import { Usage } from '../schedule/usage.js';
import { compiled, DriverGraph, isDeviceWork } from './driver-graph.js';

/** A queue may block when it has too many commands, and a driver's graph holds many. */
const MAX_GRAPHS_IN_FLIGHT = 8;

interface Use {
  readonly allocation: Allocation;
  /** In order. They are looked at only if an upload has failed. */
  readonly accesses: Access[];
  mode: 'read' | 'write';
}

/**
 * The commands of a graph, and all that they need, which it holds until `release`. What a lane works out for each
 * command is worked out here once, so a replay costs the same however many commands share an allocation.
 */
export class Recording implements Cache {
  readonly context: Context;
  /** Those of the blocks that were taken for it. */
  bytes = 0;
  released = false;
  /** What is disposed with it. */
  #owned: readonly Allocation[] = [];
  readonly #commands: Command[] = [];
  readonly #effects: Step[] = [];
  readonly #uses = new Map<Allocation, Use>();
  readonly #builds = new Set<Build>();
  readonly #replays = new Usage();
  /** Its own replays, and those of each graph that it holds, since they share their scratch memory. */
  readonly #turns = new Set([this.#replays]);
  #stepwise: Run | undefined;
  #whole: Run | undefined;
  #driverGraph: DriverGraph | undefined;

  constructor(context: Context) {
    this.context = context;
  }

  uses(allocation: Allocation): boolean {
    return this.#uses.has(allocation);
  }

  add(command: Command, build?: Build): void {
    this.#commands.push(command);
    if (build) this.#keep(build);
  }

  /** Comes after the command that makes the access. */
  use(access: Access): void {
    const { allocation, mode } = access;
    let use = this.#uses.get(allocation);
    if (!use) {
      allocation.retain();
      this.#uses.set(allocation, (use = { allocation, accesses: [], mode: 'read' }));
    }
    use.accesses.push(access);
    if (mode === 'write' || mode === 'overwrite') use.mode = 'write';
  }

  /** Comes after the command that has the effect. */
  expect(effect: Effect | undefined): void {
    if (effect) this.#effects.push({ index: this.#commands.length - 1, effect });
  }

  append(other: Recording): void {
    const start = this.#commands.length;
    for (const { index, effect } of other.#effects) this.#effects.push({ index: start + index, effect });
    for (const command of other.#commands) this.#commands.push(command);
    for (const { accesses } of other.#uses.values()) for (const access of accesses) this.use(access);
    for (const build of other.#builds) this.#keep(build);
    for (const turn of other.#turns) this.#turns.add(turn);
  }

  /** Nothing is added after this. */
  seal(capacity: number): void {
    const commands = this.#commands;
    this.#stepwise = { kind: 'run', commands, effect: replayOf(this.#effects, commands.length) };
    if (!this.context.driver.graphs || commands.length < 2 || !commands.every(isDeviceWork)) return;
    const graph = (this.#driverGraph = new DriverGraph(this.context, commands));
    const padding = Math.min(commands.length, Math.ceil(capacity / MAX_GRAPHS_IN_FLIGHT)) - 1;
    this.#whole = {
      kind: 'run',
      commands: [{ kind: 'graph', graph }, ...Array<Command>(padding).fill(PASS)],
      effect: replayOf(
        this.#effects.map(({ effect }) => ({ index: 0, effect })),
        1 + padding,
      ),
    };
  }

  /** Lets the pool release it, and `owned` with it. That may be at once. */
  makeEvictable(owned: readonly Allocation[]): void {
    this.#owned = owned;
    this.context.pool.cache(this);
  }

  /** It waits for the memory too, since a failed allocation evicts the graph. */
  async prepare(): Promise<Outcome> {
    const building = this.#driverGraph?.build() ?? compiled(this.#commands);
    for (const { block } of [...this.#uses.keys()]) await block.confirmed;
    return building;
  }

  replayOn(lane: Lane): void {
    if (this.#commands.length === 0) return;
    for (const turn of this.#turns) for (const point of turn.unfinished()) lane.follow(point);
    for (const { allocation, accesses } of this.#uses.values()) {
      allocation.admit(lane);
      if (allocation.spoils?.damaged) refuseDamage(lane, allocation.spoils, accesses);
    }
    // The profiler times each command by itself.
    lane.enqueueRun((lane.tap ? undefined : this.#whole) ?? this.#stepwise!);
    for (const use of this.#uses.values()) use.allocation.note(lane, use);
    for (const turn of this.#turns) turn.note(lane);
  }

  /** Replays that are enqueued still run. It may be called twice. `isGarbage` if the graph was collected. */
  release(isGarbage = false): void {
    this.released = true;
    this.context.pool.uncache(this);
    for (const allocation of this.#owned) allocation.dispose();
    for (const allocation of this.#uses.keys()) allocation.release(isGarbage);
    for (const build of this.#builds) build.release();
    this.#uses.clear();
    this.#builds.clear();
    const graph = this.#driverGraph;
    if (graph) void this.#replays.finished().then(() => graph.release());
  }

  #keep(build: Build): void {
    if (!this.#builds.has(build)) build.acquire();
    this.#builds.add(build);
  }
}
