/** Brings a batch's status words to the host. */
import type { BufferView } from '@warpline/core';
import { template } from '@warpline/kit';
import type { Task } from './task.js';

/** From this many, reading and searching them all takes longer than a launch that looks for a failure first. */
const LEAST_TO_SEARCH = 2 ** 15;

const searchKernel = template<null>(
  'any_failed',
  () => `kernel void any_failed(global const int *status, global int *found) {
    if (status[get_global_id(0)] != 0) atomic_or(found, 1);
  }`,
);

/** Gives no words at all for a large batch in which none failed. */
export function readStatus(task: Task): Promise<Int32Array> {
  const { executor, count } = task;
  const { stream } = executor;
  const status = task.status as BufferView<'i32'>;
  if (count < LEAST_TO_SEARCH || task.info.kind === 'cpu') return stream.read(status);
  const found = task.alloc('i32', 1);
  executor.clear(found);
  executor.launch(searchKernel(task.precision, null), { global: count }, [status, found]);
  const searching = stream.read(found);
  const kept = task.keep(status);
  // The caller may have disposed its stream by then.
  return searching.then(([any]) => (any ? kept.read() : new Int32Array())).finally(() => kept.dispose());
}
