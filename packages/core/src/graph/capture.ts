import type { Context } from '../context.js';
import type { Launch } from '../driver/contract.js';
import { copyLaunch } from '../launch/held-launch.js';
import type { Variant } from '../launch/variant.js';
import { Allocation, type Access } from '../memory/allocation.js';
import { initialize } from '../memory/host-access.js';
import { copy } from '../memory/transfers.js';
import type { Build } from '../programs/build.js';
import type { Command, Sink } from '../schedule/command.js';
import { accessesOf, effectOf, mayWrite } from '../schedule/effect.js';
import type { Lane } from '../schedule/lane.js';
import type { Stream } from '../stream.js';
import { Recording } from './recording.js';

/** Takes a stream's commands in place of its lane, while a graph is captured. */
export class Capture implements Sink {
  readonly context: Context;
  readonly stream: Stream;
  readonly lane: Lane;
  readonly recording: Recording;
  /** The capture that this one began within. */
  readonly outer: Capture | undefined;
  /** The most that `allocate` has had out at once. */
  peakBytes = 0;
  #bytes = 0;
  /** The graph's own memory that has been disposed. */
  readonly #spare = new Set<Allocation>();
  /** And that which has not. */
  readonly lent = new Set<Allocation>();

  constructor(stream: Stream, lane: Lane) {
    this.context = lane.context;
    this.stream = stream;
    this.lane = lane;
    this.recording = new Recording(lane.context);
    this.outer = lane.context.capture;
  }

  uses(allocation: Allocation): boolean {
    return this.recording.uses(allocation) || (this.outer?.uses(allocation) ?? false);
  }

  enqueue(command: Command): void {
    if (command.kind === 'write' && command.ownership === 'captured') {
      // The bytes never change, so they cross to the device once.
      const bytes = this.#create(command.data.length);
      initialize(bytes, command.data);
      copy(this, bytes.whole, command.to);
      bytes.dispose();
      return;
    }
    this.recording.add(command);
    for (const access of accessesOf(command)) this.recording.use(access);
    this.recording.expect(effectOf(command));
  }

  launch(variant: Variant, launch: Launch, accesses: readonly Access[], build: Build): void {
    this.recording.add({ kind: 'launch', variant, launch: copyLaunch(launch) }, build);
    for (const access of accesses) this.attribute(access);
  }

  attribute({ allocation, byteOffset, byteLength, mode }: Access): void {
    const access = { allocation, byteOffset, byteLength, mode };
    this.recording.use(access);
    if (mode === 'write') this.recording.expect(mayWrite(access));
  }

  replay(recording: Recording): void {
    this.recording.append(recording);
  }

  allocate(byteLength: number): Allocation {
    const allocation = this.#reuse(byteLength) ?? this.#create(byteLength);
    this.recording.use({ ...allocation.whole, mode: 'report' });
    this.peakBytes = Math.max(this.peakBytes, (this.#bytes += byteLength));
    this.lent.add(allocation);
    allocation.onDispose = () => this.#takeBack(allocation);
    return allocation;
  }

  /** A buffer that outlives the graph must not keep all that the graph used from being collected. */
  end(): void {
    for (const allocation of this.lent) allocation.onDispose = undefined;
    this.context.capture = this.outer;
  }

  #create(byteLength: number): Allocation {
    const allocation = Allocation.create(this.context, byteLength);
    this.recording.bytes += allocation.block.size;
    return allocation;
  }

  #takeBack(allocation: Allocation): void {
    this.#bytes -= allocation.byteLength;
    this.lent.delete(allocation);
    this.#spare.add(allocation);
    // Held by its owner and this graph alone, it is new to each replay, whatever became of the one before.
    if (allocation.holders === 2) this.recording.expect({ kind: 'discard', spoils: allocation.spoils! });
    allocation.onDispose = undefined;
  }

  /** Takes the smallest spare block that fits, and that no other graph holds. */
  #reuse(byteLength: number): Allocation | undefined {
    let best: Allocation | undefined;
    for (const spare of this.#spare) {
      const { size } = spare.block;
      if (spare.holders === 1 && size >= byteLength && size < (best?.block.size ?? Infinity)) best = spare;
    }
    if (best) this.#spare.delete(best);
    return best?.handOver(byteLength);
  }
}
