/** Runs this package's methods on the tuner's operands. */
import type { BufferView } from '@warpline/core';
import type { Run, Workspace } from '@warpline/kit';
import type { FloatDtype } from '../frame/operands.js';
import { Task } from '../frame/task.js';
import { countIn, type Members } from '../frame/views.js';

export function dense(buffer: BufferView, rows: number, cols: number, count = 1): Members {
  return {
    buffer,
    offset: 0,
    rows,
    cols,
    rowStride: cols,
    colStride: 1,
    batch: { count, stride: rows * cols },
  };
}

export function runOf(a: Members, work: (task: Task) => void): Run {
  return (executor) => {
    const task = new Task('tune', executor, a.buffer.dtype as FloatDtype, countIn(a));
    try {
      work(task);
    } finally {
      task.dispose();
    }
  };
}

export type Sample = (workspace: Workspace, n: number, count: number) => Run;

/** No method's time depends on the values, so noise serves even where it cannot be factored. */
export function sample(work: (task: Task, a: Members, first: Members, second: Members) => void): Sample {
  return (workspace, n, count) => {
    const a = dense(workspace.noise(count * n * n), n, n, count);
    const [first, second] = [0, 1].map(() => dense(workspace.alloc(count * n * n), n, n, count));
    return runOf(a, (task) => work(task, a, first!, second!));
  };
}
