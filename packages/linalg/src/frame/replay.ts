/**
 * Replays a blocked method's chain of launches as a graph, when a stream is given the same shapes again and again. A graph
 * freezes its buffers, so it has operands of its own, which the call's are copied to and from.
 */
import { copyElements, type Strided } from '@warpline/array/unstable';
import { sizeOf, type BufferView, type Graph } from '@warpline/core';
import { ratesOf, runOrReplay } from '@warpline/kit';
import type { Task } from './task.js';
import { countIn, type Members } from './views.js';

type Operands = Readonly<Record<string, Members | undefined>>;
type Named = [name: string, operand: Members];

/** Of all operands together. Past it the launches are a small part of the time, and the graph would hold twice as much. */
const MOST_BYTES = 96 * 2 ** 20;
/** About the least that a replay saves the device for each column, and in all, in clock cycles. */
const SAVED_CYCLES = { column: 64, least: 2 ** 14 };

/** A matrix that serves the whole batch is copied once. */
const distinctIn = (a: Members): number => (a.batch?.stride ? a.batch.count : Math.min(countIn(a), 1));

const lengthOf = (a: Members): number => distinctIn(a) * a.rows * a.cols;

const presentIn = (operands: Operands): Named[] =>
  Object.entries(operands).filter((entry): entry is Named => entry[1] !== undefined);

function elementsOf(a: Members): Strided {
  const strides = [a.batch?.stride ?? 0, a.rowStride, a.colStride];
  return { buffer: a.buffer, shape: [distinctIn(a), a.rows, a.cols], strides, offset: a.offset };
}

/** On a CPU, or where memory is slow, the copies would cost more than the launches. */
function pays({ info }: Task, operands: readonly Named[]): boolean {
  const bytes = operands.reduce((sum, [, a]) => sum + lengthOf(a) * sizeOf(a.buffer.dtype), 0);
  if (info.kind === 'cpu' || bytes > MOST_BYTES) return false;
  const columns = Math.max(...operands.map(([, a]) => Math.min(a.rows, a.cols)));
  return (2 * bytes) / ratesOf(info).bytes <= Math.max(SAVED_CYCLES.least, SAVED_CYCLES.column * columns);
}

function standInFor(task: Task, a: Members): Members {
  const { rows, cols } = a;
  const batch = { count: countIn(a), stride: a.batch?.stride ? rows * cols : 0 };
  const buffer = task.alloc(a.buffer.dtype, lengthOf(a));
  return { buffer, offset: 0, rows, cols, rowStride: cols, colStride: 1, batch };
}

/** `count` elements in a row, as a column for each member. */
export function columnsIn(buffer: BufferView, count: number): Members {
  const rows = buffer.length / Math.max(count, 1);
  return { buffer, offset: 0, rows, cols: 1, rowStride: 1, colStride: 1, batch: { count, stride: rows } };
}

/** What a graph reads and writes. */
interface Stage {
  readonly standIns: Operands;
  readonly status: BufferView;
}

function record(
  task: Task,
  present: readonly Named[],
  work: (task: Task, operands: Operands) => void,
): Stage {
  const own = task.fork();
  try {
    const standIns = Object.fromEntries(present.map(([name, a]) => [name, standInFor(own, a)]));
    work(own, standIns);
    for (const { buffer } of Object.values(standIns)) own.keep(buffer);
    return { standIns, status: own.keep(own.status) };
  } finally {
    own.dispose();
  }
}

function replay(task: Task, graph: Graph<Stage>, inputs: Operands, outputs: Operands): void {
  const { standIns, status } = graph.result;
  const copy = (from: Members, to: Members): void =>
    copyElements(task.executor, elementsOf(from), elementsOf(to));
  const words = (buffer: BufferView): Members => columnsIn(buffer.reinterpret('u32'), task.count);
  for (const [name, a] of presentIn(inputs)) copy(a, standIns[name]!);
  task.executor.stream.replay(graph);
  for (const [name, a] of presentIn(outputs)) copy(standIns[name]!, a);
  copy(words(status), words(task.claimStatus()));
}

/**
 * Does `work`, which writes all of each output and is the first to use the task's status. Its commands must follow from the
 * task, the operands' shapes and `variant` alone.
 */
export function replaying<Inputs extends Operands, Outputs extends Operands>(
  task: Task,
  variant: string,
  inputs: Inputs,
  outputs: Outputs,
  work: (task: Task, operands: Inputs & Outputs) => void,
): void {
  const operands = { ...inputs, ...outputs };
  const present = presentIn(operands);
  const plain = (): void => work(task, operands);
  if (!pays(task, present)) return plain();
  const shapes = present.map(([name, a]) => `${name} ${distinctIn(a)} ${a.rows} ${a.cols}`);
  runOrReplay(task.executor, {
    key: `linalg/${variant} ${task.dtype} ${task.count} ${task.splitF32} ${shapes.join()}`,
    plain,
    record: () => record(task, present, (own, standIns) => work(own, standIns as Inputs & Outputs)),
    replay: (graph) => replay(task, graph, inputs, outputs),
  });
}
