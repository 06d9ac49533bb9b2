import type { GraphRecorder, Graphs } from '@warpline/core/driver';
import type { StagingPool } from '@warpline/ffi/unstable';
import type { Code } from './code.js';
import type { Context } from './context.js';
import type { Memory } from './memory.js';
import { CudaQueue } from './queue.js';

/** The other modes would forbid allocating meanwhile, and the default would do so on every thread. */
const CU_STREAM_CAPTURE_MODE_RELAXED = 2;

export interface Graph {
  /** The `CUgraphExec`. */
  readonly executable: bigint;
  readonly relay: Memory | undefined;
}

/** CUDA graphs, captured from a stream that lasts no longer than the capture. */
export class CudaGraphs implements Graphs<Memory, Code, Graph> {
  readonly #context: Context;
  readonly #staging: StagingPool;

  constructor(context: Context, staging: StagingPool) {
    this.#context = context;
    this.#staging = staging;
  }

  create(record: (recorder: GraphRecorder<Memory, Code>) => void): Graph {
    const context = this.#context;
    const queue = new CudaQueue(context, this.#staging);
    // Asking whether a stream is idle would spoil its capture.
    context.unwatch(queue);
    const captured = new BigUint64Array(1);
    try {
      const status = context.enter().cuStreamBeginCapture_v2(queue.stream, CU_STREAM_CAPTURE_MODE_RELAXED);
      context.check('cuStreamBeginCapture_v2', status);
      let ended: number;
      try {
        record(queue);
      } finally {
        ended = context.enter().cuStreamEndCapture(queue.stream, captured);
      }
      context.check('cuStreamEndCapture', ended);
      return {
        executable: context.create('cuGraphInstantiateWithFlags', captured[0]!, 0),
        relay: queue.takeRelay(),
      };
    } finally {
      if (captured[0]) context.destroy('cuGraphDestroy', captured[0]);
      queue.close();
    }
  }

  release({ executable, relay }: Graph): void {
    this.#context.destroy('cuGraphExecDestroy', executable);
    relay?.free();
  }
}
