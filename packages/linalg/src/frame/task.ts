import { MOST_ELEMENTS } from '@warpline/array/unstable';
import { createBlas, matrix, type Blas } from '@warpline/blas';
import {
  WarplineError,
  type BufferView,
  type DeviceBuffer,
  type DeviceInfo,
  type Dtype,
  type Stream,
} from '@warpline/core';
import { precisionOf, type Executor, type Job, type Precision } from '@warpline/kit';
import type { FloatDtype } from './operands.js';
import { roundUp, type Matrices } from './views.js';

const routines = new WeakMap<Stream, Blas[]>();

/** It is kept, since making one takes the host as long as a launch. */
export function blasOn(stream: Stream, splitF32 = false): Blas {
  let both = routines.get(stream);
  if (!both) routines.set(stream, (both = []));
  return (both[Number(splitF32)] ??= createBlas(stream, { splitF32 }));
}

/** Columns start on whole vectors, and long ones on whole cache lines. */
function leadingDimensionOf(rows: number, { kind }: DeviceInfo): number {
  const aligned = roundUp(Math.max(rows, 1), rows < 128 ? 4 : 32);
  // A CPU's cache would put all of a row in one set.
  return kind === 'cpu' && aligned % 128 === 0 ? aligned + 16 : aligned;
}

export interface TaskOptions {
  readonly splitF32?: boolean | undefined;
  /** Where the status words go. By default they are the task's own. */
  readonly status?: BufferView | undefined;
}

/** The work of one call on a batch of matrices: where its commands go, its working memory, and its status words. */
export class Task implements Job {
  readonly name: string;
  readonly executor: Executor;
  readonly info: DeviceInfo;
  readonly precision: Precision;
  readonly dtype: FloatDtype;
  /** The members of the batch. */
  readonly count: number;
  readonly splitF32: boolean;
  readonly #owned: DeviceBuffer[] = [];
  readonly #status: BufferView;
  #isStatusSet = false;

  constructor(name: string, executor: Executor, dtype: FloatDtype, count: number, options: TaskOptions = {}) {
    this.name = name;
    this.executor = executor;
    this.info = executor.info;
    this.precision = precisionOf(dtype);
    this.dtype = dtype;
    this.count = count;
    this.splitF32 = options.splitF32 ?? false;
    this.#status = options.status ?? this.alloc('i32', count);
  }

  get blas(): Blas {
    return blasOn(this.executor.stream, this.splitF32);
  }

  /** A word for each member, which is 0 until a kernel reports a failure. */
  get status(): BufferView {
    if (!this.#isStatusSet) this.executor.clear(this.claimStatus());
    return this.#status;
  }

  /** The same, for a kernel that sets every word itself. */
  claimStatus(): BufferView {
    this.#isStatusSet = true;
    return this.#status;
  }

  /** Another like it, with memory and status words of its own. */
  fork(): Task {
    return new Task(this.name, this.executor, this.dtype, this.count, { splitF32: this.splitF32 });
  }

  /** Memory with unspecified contents, which lasts as long as the task. */
  alloc<T extends Dtype>(dtype: T, length: number): BufferView<T> {
    if (length >= MOST_ELEMENTS) {
      const problem = `${this.name}: a working copy would have ${length} elements, and the limit is 2³¹ − 1`;
      throw new WarplineError('limit', `${problem}. Work on the batch in parts.`);
    }
    const buffer = this.executor.stream.alloc(dtype, length);
    this.#owned.push(buffer);
    return buffer;
  }

  /** The same, as column-major matrices that follow one another with no gap. */
  matrices(rows: number, cols: number, count = this.count, dtype = this.dtype): Matrices {
    const ld = leadingDimensionOf(rows, this.info);
    const batch = { count, stride: ld * cols };
    return matrix(this.alloc(dtype, count * batch.stride), { rows, cols, layout: 'column-major', ld, batch });
  }

  /** Frees one buffer early. */
  free(buffer: BufferView): void {
    this.#owned.find((each) => each === buffer)?.dispose();
  }

  /** Lets one buffer outlast the task. The caller disposes it. */
  keep<T extends Dtype>(buffer: BufferView<T>): DeviceBuffer<T> {
    return this.#owned.splice(this.#owned.indexOf(buffer as DeviceBuffer<T>), 1)[0] as DeviceBuffer<T>;
  }

  /** Frees what `use` allocates as soon as it returns. */
  borrowing<Result>(use: () => Result): Result {
    const kept = this.#owned.length;
    try {
      return use();
    } finally {
      for (const buffer of this.#owned.splice(kept)) buffer.dispose();
    }
  }

  dispose(): void {
    for (const buffer of this.#owned.splice(0)) buffer.dispose();
  }
}
