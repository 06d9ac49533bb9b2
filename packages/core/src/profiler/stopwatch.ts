/** The two ways to time the commands of one queue. */
import type { Context } from '../context.js';
import type { Queue } from '../driver/contract.js';
import { handled } from '../errors.js';
import type { Marker } from '../schedule/command.js';

/** A start on `performance.now()`'s clock and a length, in milliseconds. */
export type Timing = readonly [start: number, length: number];

/**
 * Call it before a command and its result after. That gives a function to call once a later fence has settled,
 * which rejects with any failure of the queue that it took in the fence's place.
 */
export type Stopwatch = () => () => () => Promise<Timing | undefined>;

/** A marker, and when it was reached by the host's clock. */
export interface Origin {
  readonly marker: Marker;
  readonly time: number;
}

export function deviceStopwatch(context: Context, queue: Queue, origin: Origin): Stopwatch {
  const between = async (earlier: Marker, later: Marker): Promise<number> =>
    context.driver.markers!.millisecondsBetween!(earlier.handle, later.handle);
  return () => {
    const start = context.keepMarker(queue.mark!());
    return () => {
      const end = context.keepMarker(queue.mark!());
      return async () => {
        // The length is asked for apart, since a time far from the origin may have few digits left.
        const [offset, length] = await Promise.allSettled([
          between(origin.marker, start),
          between(start, end),
        ]);
        for (const marker of [start, end]) context.releaseMarker(marker);
        // Work that failed has no time, and the fence reports why.
        if (offset.status === 'rejected' || length.status === 'rejected') return undefined;
        return [origin.time + offset.value, length.value];
      };
    };
  };
}

/** A command lasts from its submission, or the end of the one before, until a fence of its own resolves. */
export function hostStopwatch(queue: Queue): Stopwatch {
  let previousEnd = 0;
  return () => {
    const submitted = performance.now();
    return () => {
      const timing = handled(
        queue.fence().then((): Timing => {
          const start = Math.max(submitted, previousEnd);
          previousEnd = performance.now();
          return [start, previousEnd - start];
        }),
      );
      return () => timing;
    };
  };
}
