import type { Context } from '../context.js';
import type { Lane } from '../schedule/lane.js';
import type { Observer } from '../schedule/observer.js';
import { deviceStopwatch, hostStopwatch, type Origin } from './stopwatch.js';
import { TimedQueue } from './timed-queue.js';
import { Track, type TraceEvent } from './trace.js';

/** Records one device, as one process of a trace. */
export class DeviceRecorder implements Observer {
  readonly #context: Context;
  readonly #events: TraceEvent[];
  readonly #pid: number;
  readonly #taps = new Map<Lane, TimedQueue>();
  readonly #compileTracks: Track[] = [];
  readonly #compiles: Promise<unknown>[] = [];
  readonly #counts = { stream: 0, setup: 0, compile: 0 };
  #tracks = 0;
  #origin: Origin | undefined;

  constructor(context: Context, events: TraceEvent[], pid: number) {
    this.#context = context;
    this.#events = events;
    this.#pid = pid;
  }

  async start(): Promise<void> {
    const context = this.#context;
    const { info, driver } = context;
    if (driver.markers?.millisecondsBetween) await this.#alignClocks();
    const name = `${info.name} (${info.driver}, ${this.#origin ? 'device' : 'host'} clock)`;
    this.#events.push({ ph: 'M', name: 'process_name', pid: this.#pid, tid: this.#pid, args: { name } });
    context.observer = this;
    for (const lane of context.lanes) this.laneCreated(lane);
  }

  laneCreated(lane: Lane): void {
    const { queue } = lane;
    const stopwatch = this.#origin
      ? deviceStopwatch(this.#context, queue, this.#origin)
      : hostStopwatch(queue);
    const tap = new TimedQueue(queue, stopwatch, this.#createTrack(lane.role));
    this.#taps.set(lane, tap);
    lane.tap = tap;
  }

  /** Compiles run side by side, so each goes on the first track that is free. */
  compiling(name: string, done: Promise<unknown>): void {
    const start = performance.now();
    const record = (): void => {
      let track = this.#compileTracks.find((track) => track.isFreeAt(start));
      if (!track) this.#compileTracks.push((track = this.#createTrack('compile')));
      track.add({ name, cat: 'compile' }, start, performance.now() - start);
    };
    this.#compiles.push(done.then(record));
  }

  async stop(): Promise<void> {
    const drain = (): Promise<unknown> => Promise.all([...this.#taps.keys()].map((lane) => lane.finished()));
    await drain();
    this.#context.observer = undefined;
    for (const tap of this.#taps.values()) tap.recording = false;
    // Commands that came in meanwhile are timed already, and need a fence through their tap.
    await Promise.all([drain(), ...this.#compiles]);
    for (const lane of this.#taps.keys()) lane.tap = undefined;
    if (this.#origin) this.#context.releaseMarker(this.#origin.marker);
  }

  /** A marker on an idle queue is reached at once, which ties the device's clock to the host's. */
  async #alignClocks(): Promise<void> {
    const context = this.#context;
    const lane = context.createLane('stream');
    const marked = (handle: unknown): void =>
      void (this.#origin = { marker: context.keepMarker(handle), time: performance.now() });
    lane.enqueue({ kind: 'mark', marked });
    await lane.close();
    if (lane.failure) throw lane.failure;
  }

  #createTrack(kind: 'stream' | 'setup' | 'compile'): Track {
    // Perfetto takes a thread's id to be unique in the whole trace.
    const tid = this.#pid + ++this.#tracks;
    return new Track(this.#events, this.#pid, tid, `${kind} ${this.#counts[kind]++}`);
  }
}
