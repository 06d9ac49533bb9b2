/** Commands are plain data that name their allocations. Lanes, graphs and the record of failures all read them. */
import type { Size3 } from '@warpline/compiler';
import type { Context } from '../context.js';
import type { Launch } from '../driver/contract.js';
import type { Outcome } from '../errors.js';
import type { DriverGraph } from '../graph/driver-graph.js';
import type { Recording } from '../graph/recording.js';
import type { Variant } from '../launch/variant.js';
import type { Access, Allocation, Region } from '../memory/allocation.js';
import type { Box } from '../memory/box.js';
import type { Build } from '../programs/build.js';
import type { Effect } from './effect.js';
import type { Lane } from './lane.js';

/** The place in a lane just after the command with this ticket. */
export interface Point {
  readonly lane: Lane;
  readonly ticket: number;
}

/** A driver's marker, boxed because any value may be one. */
export interface Marker {
  readonly handle: unknown;
}

/** Something that a lane can wait for. Without a `point`, the wait is always on the host. */
export interface Milestone {
  readonly point?: Point;
  readonly marker?: Marker | undefined;
  outcome(): Promise<Outcome>;
}

/** Who is told how a read ended. */
export interface Report {
  /** When it was asked for. A later `recover()` does not clear what it sees. */
  readonly moment: number;
  /** Is given why it did not run, and why the bytes that it was to read cannot be trusted. */
  tell(failure: Outcome, spoiled: Outcome): void;
}

/** `captured` bytes are taken before the call returns. `borrowed` ones are read when their turn comes. */
export type Ownership = 'captured' | 'borrowed';

/** A write or a fill is either aligned as the driver needs, or lies within one word. */
export type Transfer =
  | { readonly kind: 'write'; readonly to: Region; readonly data: Uint8Array; readonly ownership: Ownership }
  /** Sets each byte to the one at its offset, modulo 16, in `tile`. */
  | { readonly kind: 'fill'; readonly to: Region; readonly tile: Uint8Array<ArrayBuffer> }
  | { readonly kind: 'copy'; readonly from: Region; readonly to: Region }
  | { readonly kind: 'copy-box'; readonly from: Box; readonly to: Box; readonly size: Size3 };

export interface Dispatch {
  readonly kind: 'launch';
  readonly variant: Variant;
  readonly launch: Launch;
}

export interface Read {
  readonly kind: 'read';
  readonly from: Region;
  /** Filled from the start of `from`. It may be shorter. */
  readonly into: Uint8Array;
  readonly report?: Report;
}

export type Command = (
  | Transfer
  | Dispatch
  | Read
  | { readonly kind: 'graph'; readonly graph: DriverGraph }
  | { readonly kind: 'mark'; readonly marked: (handle: unknown) => void }
  /** Only takes a ticket, which stands for work that the queue was given in another way. */
  | { readonly kind: 'pass' }
  | { readonly kind: 'wait'; readonly milestone: Milestone }
  /** Runs once all before it has finished, even on a failed lane, and holds the lane until it settles. */
  | { readonly kind: 'host'; readonly run: (failure: Outcome) => unknown }
) & {
  /** It belongs to an allocation rather than to the stream, and so runs even though the stream has failed. */
  readonly regardless?: boolean;
};

export const PASS: Command = { kind: 'pass' };

/** Commands that are enqueued at once, with what they all do to the bytes that they name. */
export interface Run {
  readonly kind: 'run';
  readonly commands: readonly Command[];
  readonly effect: Effect;
}

/** Where a stream's commands go: its lane, or a capture. */
export interface Sink {
  readonly context: Context;
  readonly lane: Lane;
  enqueue(command: Command): void;
  /** `launch` and `accesses` may be reused once this returns. */
  launch(variant: Variant, launch: Launch, accesses: readonly Access[], build: Build): void;
  /** Counts an access that the latest command makes, but does not name. */
  attribute(access: Access): void;
  replay(recording: Recording): void;
  /** Memory with unspecified contents, which is first used here. */
  allocate(byteLength: number): Allocation;
}
