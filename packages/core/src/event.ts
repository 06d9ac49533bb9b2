import type { Context } from './context.js';
import { describe, handled, invalidArgument, type Outcome } from './errors.js';
import { PASS, type Marker, type Milestone, type Point } from './schedule/command.js';
import type { Lane } from './schedule/lane.js';

function releaser(context: Context, marker: Marker): () => void {
  return () => context.releaseMarker(marker);
}

/** What an event knows. Held waits refer to it too, so its marker lasts as long as either needs it. */
class Recording implements Milestone {
  readonly point: Point;
  marker: Marker | undefined;
  done = false;
  failure: Outcome;
  /** When it was seen to be reached, by the host's clock. */
  time: number | undefined;
  readonly #outcome: Promise<Outcome>;

  constructor(lane: Lane) {
    const { context } = lane;
    const { markers } = context.driver;
    if (lane.completed === lane.enqueued && !lane.shared) this.time = performance.now();
    lane.enqueue(markers ? { kind: 'mark', marked: (handle) => this.#keep(context, handle) } : PASS);
    this.point = lane.end;
    this.#outcome = lane.reached(lane.enqueued).then((failure) => {
      this.done = true;
      this.failure = failure;
      this.time ??= performance.now();
      if (this.marker && !markers?.millisecondsBetween) context.releaseMarker(this.marker);
      return failure;
    });
  }

  outcome(): Promise<Outcome> {
    return this.#outcome;
  }

  #keep(context: Context, handle: unknown): void {
    this.marker = context.keepMarker(handle);
    context.finalizers.register(this, releaser(context, this.marker));
  }
}

/** A point in a stream, from `stream.record()`. */
export class DeviceEvent {
  readonly #recording: Recording;

  /** @internal */
  constructor(lane: Lane) {
    this.#recording = new Recording(lane);
  }

  /** Whether the stream has passed it, with or without a failure. */
  get done(): boolean {
    return this.#recording.done;
  }

  /** Resolves when the stream has passed it, and rejects with the failure that the stream had there. */
  sync(): Promise<void> {
    return this.#recording.point.lane.context.deliver(this.#recording.outcome(), undefined);
  }

  /** The time since an event of the same device, once both are done. By the device's clock if it has one. */
  millisecondsSince(earlier: DeviceEvent): Promise<number> {
    const [start, end] = [DeviceEvent.#check('millisecondsSince', earlier), this.#recording];
    const { context } = end.point.lane;
    if (start.point.lane.context !== context) {
      throw invalidArgument('millisecondsSince: the events are of different devices. Record both on one.');
    }
    const time = Promise.all([earlier.sync(), this.sync()]).then(async () => {
      context.assertUsable();
      const { markers } = context.driver;
      try {
        const measured = await markers?.millisecondsBetween?.(start.marker!.handle, end.marker!.handle);
        return measured ?? end.time! - start.time!;
      } catch (cause) {
        throw context.driverError(cause);
      }
    });
    return handled(time);
  }

  /** @internal */
  static enqueueWait(lane: Lane, event: DeviceEvent): void {
    const milestone = DeviceEvent.#check('waitFor', event);
    if (!milestone.done || milestone.failure) lane.enqueue({ kind: 'wait', milestone });
  }

  static #check(operation: string, event: unknown): Recording {
    if (event instanceof DeviceEvent) return event.#recording;
    throw invalidArgument(`${operation}: got ${describe(event)}. Pass an event from stream.record().`);
  }
}
