import type { Context } from '../context.js';
import { describe, handled, invalidArgument, WarplineError } from '../errors.js';
import type { Lane } from '../schedule/lane.js';
import type { Stream } from '../stream.js';
import { Capture } from './capture.js';
import type { Recording } from './recording.js';

/** Made out here so that it captures nothing of the graph, which could then never be collected. */
function releaser(recording: Recording): () => void {
  return () => recording.release(true);
}

function promiseRefusal(): WarplineError {
  return invalidArgument('capture: the function returns a promise. Await what it needs before the capture.');
}

/** What `stream.capture` takes. */
export interface CaptureOptions {
  /**
   * For a graph that only saves time. All that `stream.alloc` gave during the capture then counts as pooled, and is
   * disposed with the graph, which the device does when it wants the room. Check `disposed` before each use.
   */
  readonly evictable?: boolean | undefined;
}

/** Commands that were checked once, from `stream.capture()`. If it is forgotten, it is freed when it is collected. */
export class Graph<Result = unknown> implements Disposable {
  /** What the captured function returned. */
  readonly result: Result;
  /** The most that `stream.alloc` had given out at once during the capture. */
  readonly scratchBytes: number;
  #recording: Recording | undefined;

  /** @internal */
  static capture<Result>(
    stream: Stream,
    lane: Lane,
    enqueue: () => Result,
    evictable: boolean,
  ): Graph<Result> {
    // What it enqueued after an `await` would run, though the capture had thrown.
    if (Object.prototype.toString.call(enqueue) === '[object AsyncFunction]') throw promiseRefusal();
    const capture = (lane.context.capture = new Capture(stream, lane));
    try {
      const result = enqueue();
      if (typeof (result as PromiseLike<unknown> | undefined)?.then !== 'function')
        return new Graph(capture, result, evictable);
      void handled(Promise.resolve(result));
      throw promiseRefusal();
    } catch (error) {
      if (evictable) for (const allocation of capture.lent) allocation.dispose();
      capture.recording.release();
      throw error;
    } finally {
      capture.end();
    }
  }

  /** @internal */
  static recordingOf(operation: string, graph: unknown, context: Context): Recording {
    if (!(graph instanceof Graph))
      throw invalidArgument(`${operation}: got ${describe(graph)}. Pass a graph from stream.capture().`);
    const recording = graph.#recording;
    if (!recording || recording.released)
      throw new WarplineError('disposed', 'The graph has been disposed. Call dispose() after its last use.');
    if (recording.context === context) return recording;
    const problem = `${operation}: the graph belongs to another device (${recording.context.info.name})`;
    throw invalidArgument(`${problem}. Capture one on each.`);
  }

  private constructor(
    { context, lane, recording, peakBytes, lent }: Capture,
    result: Result,
    evictable: boolean,
  ) {
    this.result = result;
    this.scratchBytes = peakBytes;
    this.#recording = recording;
    recording.seal(lane.capacity);
    context.finalizers.register(this, releaser(recording), this);
    if (evictable) recording.makeEvictable([...lent]);
  }

  /** Whether it has been disposed or evicted, so that a replay throws. */
  get disposed(): boolean {
    return this.#recording?.released ?? true;
  }

  /** Lets go of its buffers and kernels. Replays that are already enqueued still run; later ones throw. */
  dispose(): void {
    this.#recording?.context.finalizers.unregister(this);
    this.#recording?.release();
    this.#recording = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
