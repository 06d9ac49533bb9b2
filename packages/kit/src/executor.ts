import {
  sizeOf,
  type BufferView,
  type Device,
  type DeviceInfo,
  type Dims,
  type Dtype,
  type Graph,
  type HostArray,
  type HostData,
  type Kernel,
  type KernelArgument,
  type Stream,
} from '@warpline/core';
import type { Trial } from './parameters/tunable.js';
import type { Precision } from './precision.js';

/** What a template needs to know of the call that it serves. */
export interface Job {
  readonly precision: Precision;
  readonly executor: Executor;
}

/** Enqueues some work. */
export type Run = (executor: Executor) => void;

/** Where a routine's commands go, and whose parameters its kernels take. */
export class Executor {
  readonly device: Device;
  readonly info: DeviceInfo;
  readonly trial: Trial | undefined;
  readonly stream: Stream;
  #rehearsing = false;

  /** Captures runs, each under its own trial, to learn what they would compile and borrow. They read nothing back. */
  static rehearse(
    stream: Stream,
    runs: readonly Run[],
    trials: readonly (Trial | undefined)[] = [undefined],
  ): Graph {
    return stream.capture(() => {
      for (const trial of trials) {
        const executor = new Executor(stream, trial);
        executor.#rehearsing = true;
        for (const run of runs) run(executor);
      }
    });
  }

  constructor(stream: Stream, trial?: Trial) {
    this.device = stream.device;
    this.info = stream.device.info;
    this.trial = trial;
    this.stream = stream;
  }

  launch(kernel: Kernel, dims: Dims, args: readonly unknown[]): void {
    this.stream.launch(kernel, dims, args as KernelArgument[]);
  }

  /** Lends `use` a buffer for the commands that it enqueues. It holds `contents`, if they are given. */
  withScratch<Result>(
    dtype: Dtype,
    contents: number | HostData,
    use: (scratch: BufferView) => Result,
  ): Result {
    const length = typeof contents === 'number' ? contents : contents.byteLength / sizeOf(dtype);
    const scratch = this.stream.alloc(dtype, length);
    try {
      if (typeof contents !== 'number') this.stream.write(scratch, contents);
      return use(scratch);
    } finally {
      scratch.dispose();
    }
  }

  clear(buffer: BufferView): void {
    this.stream.fill(buffer.reinterpret('u8'), 0);
  }

  read(buffer: BufferView): Promise<HostArray> {
    return this.#rehearsing ? new Promise(() => {}) : this.stream.read(buffer);
  }
}

/** Compiles the kernels that runs would launch under each trial, side by side. */
export async function prepare(
  stream: Stream,
  runs: readonly Run[],
  trials?: readonly (Trial | undefined)[],
): Promise<void> {
  const graph = Executor.rehearse(stream, runs, trials);
  try {
    await stream.device.prepare(graph);
  } finally {
    graph.dispose();
  }
}
