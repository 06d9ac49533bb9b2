import { brand } from './brand.js';
import { BufferView, DeviceBuffer } from './buffer.js';
import { enqueueCopy, enqueueStridedCopy, type CopyEnd, type StridedCopy } from './copy.js';
import type { Device } from './device.js';
import { byteLengthOf, type Dtype, type HostArray, type HostData, type Scalar } from './dtype.js';
import { describe, invalidArgument, WarplineError, type Outcome } from './errors.js';
import { DeviceEvent } from './event.js';
import { Graph, type CaptureOptions } from './graph/graph.js';
import type { KernelArguments } from './launch/arguments.js';
import type { Dims } from './launch/grid.js';
import { elementBytes } from './launch/values.js';
import { fill, read, write } from './memory/transfers.js';
import { checkOptions } from './options.js';
import type { Kernel, LaunchArguments } from './program.js';
import { launcherOf } from './programs/foreign-kernel.js';
import type { Sink } from './schedule/command.js';
import type { Lane } from './schedule/lane.js';

function closer(lane: Lane): () => void {
  return () => void lane.close();
}

function checkBuffer(operation: string, buffer: unknown): void {
  if (buffer instanceof BufferView) return;
  const cure = 'Pass one from device.alloc() or device.upload().';
  throw invalidArgument(`${operation}: the buffer is ${describe(buffer)}. ${cure}`);
}

/**
 * Commands that run in order. Enqueueing is synchronous, and throws what can be known at the call. A later
 * failure sticks to the stream until `recover()`: commands are skipped, and waiting rejects with it.
 */
export class Stream implements Disposable {
  static {
    brand(this, 'Stream');
  }

  readonly device: Device;
  readonly #lane: Lane;

  /** @internal */
  constructor(device: Device, lane: Lane) {
    this.device = device;
    this.#lane = lane;
    lane.context.finalizers.register(this, closer(lane));
  }

  /** How many commands are not yet known to have finished. */
  get pending(): number {
    const lane = this.#lane;
    // Whoever polls this must see it fall.
    lane.watch(lane.enqueued);
    return lane.enqueued - lane.completed;
  }

  /** Runs a kernel over a grid. The arguments are an array, or an object by parameter name. */
  launch<Arguments extends KernelArguments>(
    kernel: Kernel<Arguments>,
    dims: Dims,
    ...args: LaunchArguments<NoInfer<Arguments>>
  ): this;
  launch(kernel: Kernel, dims: Dims, args: KernelArguments = []): this {
    const sink = this.#sink();
    launcherOf(kernel, sink.context, dims, args).launch(sink, dims, args);
    return this;
  }

  /** Has taken the bytes of `data` when it returns. */
  write<T extends Dtype>(buffer: BufferView<T>, data: HostData<NoInfer<T>>): this {
    write(this.#sinkFor('write', buffer), buffer, buffer.bytesOf('write', data), 'captured');
    return this;
  }

  /** The two may overlap. One of them may be on another device, and either may be pinned. */
  copy<T extends Dtype>(ends: { readonly from: CopyEnd<T>; readonly to: CopyEnd<NoInfer<T>> }): this {
    checkOptions('copy', ends, ['from', 'to']);
    enqueueCopy(this.#sink(), ends?.from, ends?.to);
    return this;
  }

  /**
   * Copies a 2-D or 3-D box, between any ends that `copy` takes.
   *
   * @example
   * // The 4×3 tile at column 2, row 1 of an image that is 640 wide.
   * stream.copyStrided({ from: image.subarray(640 + 2), fromStride: 640, to: tile, size: [4, 3] });
   */
  copyStrided<T extends Dtype>(copy: StridedCopy<T>): this {
    enqueueStridedCopy(this.#sink(), copy);
    return this;
  }

  fill<T extends Dtype>(buffer: BufferView<T>, value: Scalar<NoInfer<T>>): this {
    fill(this.#sinkFor('fill', buffer), buffer, elementBytes(buffer.dtype, value, 'fill: the value'));
    return this;
  }

  /** Holds later commands until an event of any stream or device is done, and takes on its failure. */
  waitFor(event: DeviceEvent): this {
    DeviceEvent.enqueueWait(this.#directLane('waitFor'), event);
    return this;
  }

  /**
   * Calls `callback` when all earlier commands have finished, with the stream's failure if it has one. A promise
   * that it returns holds the stream. If it throws or rejects, the stream fails.
   */
  callback(callback: (failure: WarplineError | undefined) => unknown): this {
    if (typeof callback !== 'function') {
      throw invalidArgument(`callback: got ${describe(callback)}. Pass a function.`);
    }
    const lane = this.#directLane('callback');
    const run = (failure: Outcome): unknown =>
      lane.tap ? lane.tap.callback(() => callback(failure)) : callback(failure);
    lane.enqueue({ kind: 'host', run });
    return this;
  }

  /** An event that is done when all earlier commands are. */
  record(): DeviceEvent {
    return new DeviceEvent(this.#directLane('record'));
  }

  /**
   * A scratch buffer with unspecified contents. It may take over memory that was disposed while this stream
   * still had work on it, so a loop of `alloc`, `launch` and `dispose` stays in one block without waiting.
   */
  alloc<T extends Dtype>(dtype: T, length: number): DeviceBuffer<T>;
  alloc(dtype: Dtype, length: number, options?: unknown): DeviceBuffer {
    if (options !== undefined)
      throw invalidArgument(
        'stream.alloc takes no options, and does not zero. Call fill(), or device.alloc().',
      );
    const allocation = this.#sink().allocate(byteLengthOf('alloc', dtype, length));
    return new DeviceBuffer(this.device, allocation, dtype, 0, length);
  }

  /**
   * Calls `enqueue` at once, and records the commands that it gives this stream in place of running them. Numbers
   * are frozen, and nothing may wait or run on the host.
   *
   * @example
   * const step = stream.capture(() => stream.launch(update, { global: n }, { x, alpha }));
   * for (let i = 0; i < 1000; i++) stream.replay(step);
   */
  capture<Result>(enqueue: () => Result, options?: CaptureOptions): Graph<Result> {
    if (typeof enqueue !== 'function')
      throw invalidArgument(`capture: got ${describe(enqueue)}. Pass a function.`);
    checkOptions('capture', options, ['evictable']);
    return Graph.capture(this, this.#sink().lane, enqueue, options?.evictable ?? false);
  }

  /** Enqueues the commands of a graph from any stream of this device. Replays of one graph never overlap. */
  replay(graph: Graph): this {
    const sink = this.#sink();
    sink.replay(Graph.recordingOf('replay', graph, sink.context));
    return this;
  }

  /** The contents of a buffer after all earlier commands of this stream. */
  read<T extends Dtype>(buffer: BufferView<T>): Promise<HostArray<T>>;
  read<T extends Dtype, A extends HostData<NoInfer<T>>>(buffer: BufferView<T>, into: A): Promise<A>;
  read(buffer: BufferView, into?: HostData): Promise<HostData> {
    const lane = this.#lane;
    if (lane.closing) this.#usableLane();
    checkBuffer('read', buffer);
    return buffer.readWith(lane.context, into, (bytes) => read(lane, buffer, bytes));
  }

  /** Resolves when all earlier commands have finished. */
  sync(): Promise<void> {
    return this.#wait('sync', (lane) => lane.finished());
  }

  /** Resolves when no earlier command is held on the host. */
  submitted(): Promise<void> {
    const lane = this.#lane;
    lane.context.assertNotCapturing('submitted');
    if (lane.context.driver.interop && !this.#refusal) lane.followSetup();
    return lane.submitted();
  }

  /**
   * The vendor's stream or queue. Foreign work enqueued on it now follows this stream's commands, and every
   * `alloc` and `upload` so far. Await `submitted()` first: it throws while commands are held on the host. From
   * then on, whatever waits for this stream also waits for its foreign work. With the feature `interop`.
   */
  native(): unknown {
    const lane = this.#directLane('native');
    return lane.context.callInterop('native', (interop) => {
      lane.followSetup();
      if (lane.failure) throw lane.failure;
      if (lane.holding) {
        throw invalidArgument('native: commands are still held on the host. Await stream.submitted() first.');
      }
      lane.shared = true;
      return interop.queueHandle(lane.queue);
    });
  }

  /** Resolves when there is room for more. Await it in a long loop of commands to keep memory flat. */
  ready(): Promise<void> {
    const lane = this.#lane;
    lane.context.assertNotCapturing('ready');
    const ticket = lane.enqueued - lane.capacity + 1;
    // This is awaited before every launch of a loop, and there is nearly always room.
    if (ticket <= lane.completed && !lane.failure && !this.#refusal)
      return lane.context.pool.pressure.relief ?? Promise.resolve();
    return this.#wait('ready', () => lane.reached(ticket).then(() => lane.failure));
  }

  /** Waits for all earlier commands and forgets their failure. It rejects only if the device is gone. */
  recover(): Promise<void> {
    return this.#wait('recover', (lane) => lane.recover());
  }

  /** Frees its queue when earlier commands have finished. A device's own stream lasts as long as the device. */
  dispose(): void {
    if (this !== this.device.stream) void this.#lane.close();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  get #refusal(): Outcome {
    const lane = this.#lane;
    if (lane.context.refusal || !lane.closing) return lane.context.refusal;
    return new WarplineError('disposed', 'The stream has been disposed. Call dispose() after its last use.');
  }

  #usableLane(): Lane {
    const refusal = this.#refusal;
    if (refusal) throw refusal;
    return this.#lane;
  }

  #directLane(operation: string): Lane {
    this.#lane.context.assertNotCapturing(operation);
    return this.#usableLane();
  }

  #sink(): Sink {
    const lane = this.#usableLane();
    const { capture } = lane.context;
    if (!capture || capture.lane === lane) return capture ?? lane;
    throw invalidArgument(
      'Another stream of the device is capturing a graph. Enqueue on that one, or after it.',
    );
  }

  #sinkFor(operation: string, buffer: BufferView): Sink {
    const sink = this.#sink();
    checkBuffer(operation, buffer);
    buffer.assertUsableOn(sink.context, `${operation}: the buffer`);
    return sink;
  }

  #wait(operation: string, wait: (lane: Lane) => Promise<Outcome>): Promise<void> {
    this.#lane.context.assertNotCapturing(operation);
    const refusal = this.#refusal;
    return this.#lane.context.deliver(refusal ? Promise.resolve(refusal) : wait(this.#lane), undefined);
  }
}
