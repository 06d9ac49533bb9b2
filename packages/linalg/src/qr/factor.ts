/** Householder QR, of working matrices that are scaled to about 1. R takes the upper triangle, and the rest is spoiled. */
import { parametersFor } from '@warpline/kit';
import { QR, type QrParameters } from '../factor-parameters.js';
import type { Task } from '../frame/task.js';
import { copyMatrices, setIdentity } from '../frame/transfer.js';
import { countIn, matrixArguments, memberOf, part, recut, type Matrices } from '../frame/views.js';
import { powerAbove, stripFor } from '../panels/strips.js';
import { heldQrKernel } from './held.js';
import { SEGMENTS } from './householder.js';
import { Reflectors, type Sense, type Unitary } from './reflectors.js';
import { streamedQrKernel } from './streamed.js';

type Span = readonly [begin: number, end: number, reach: number];

function factorPanel(
  task: Task,
  a: Matrices,
  q: Reflectors,
  parameters: QrParameters,
  begin: number,
  end: number,
): void {
  const { precision, executor, info } = task;
  // Each column of a strip takes a line of local memory for its sum, and the rest takes less than as much again.
  const lines = info.memory.local / (precision.elementBytes * (parameters.groupSize + SEGMENTS));
  const strip = stripFor(task, parameters, a.rows - begin, powerAbove(0.75 * lines) / 2);
  const kernel = strip.kind === 'held' ? heldQrKernel(precision, strip) : streamedQrKernel(precision, strip);
  const matrices = [a, q.v, q.tau].flatMap(matrixArguments);
  for (let first = begin; first < end; first += strip.width) {
    const previous = first > begin ? strip.width : 0;
    const dims = {
      groups: [previous ? Math.ceil((end - first) / strip.width) : 1, countIn(a)],
      local: [strip.items, 1],
    };
    executor.launch(kernel, dims, [...matrices, [first, previous, end, a.rows]]);
  }
}

/** Finds the reflectors from `begin` to `end` a block at a time, and applies each block up to the column `reach`. */
function inBlocks(
  a: Matrices,
  q: Reflectors,
  [begin, end, reach]: Span,
  find: (begin: number, end: number) => void,
): void {
  for (let first = begin; first < end; first += q.blockSize) {
    const next = Math.min(first + q.blockSize, end);
    find(first, next);
    q.applyBlock(first, part(a, first, next, a.rows - first, reach - next), 'adjoint');
  }
}

/** GEMM applies a panel's reflectors to the rest of its block, and a block's to all that lies beyond. */
export function householderQr(task: Task, a: Matrices): Reflectors {
  const [count, steps] = [countIn(a), Math.min(a.rows, a.cols)];
  const parameters = parametersFor(task, QR, a.rows);
  const q = new Reflectors(task, task.matrices(a.rows, steps, count), task.matrices(steps, 1, count));
  const panels = q.blockSize > parameters.panel ? new Reflectors(task, q.v, q.tau, parameters.panel) : q;
  task.executor.clear(q.v.buffer);
  inBlocks(a, q, [0, steps, a.cols], (begin, end) =>
    inBlocks(a, panels, [begin, end, end], (first, next) => factorPanel(task, a, q, parameters, first, next)),
  );
  return q;
}

/** A piece has at least this many rows for each column, and a matrix that is cut has more than this many pieces' rows. */
const TALLNESS = 4;

/**
 * Cuts one matrix into pieces, and factors them as a batch. Their triangles are stacked with the few rows that are left
 * over, and the stack is factored in turn. Gives what applies Q.
 */
function factorInPieces(task: Task, a: Matrices, count: number): Unitary['apply'] {
  const n = a.cols;
  const height = 4 * Math.floor(a.rows / count / 4);
  const spare = a.rows - count * height;
  const piecesOf = (c: Matrices, rows: number, stride: number): Matrices =>
    recut(c, 0, rows, c.cols, { count, stride });
  const stackFor = (c: Matrices): Matrices => task.matrices(count * n + spare, c.cols, 1);
  /** The rows of `c` that go on the stack, each with its place there. */
  const pairsOf = (c: Matrices, stack: Matrices): [Matrices, Matrices][] => [
    [piecesOf(c, n, height), piecesOf(stack, n, n)],
    [part(c, count * height, 0, spare, c.cols), part(stack, count * n, 0, spare, c.cols)],
  ];

  const ofPieces = householderQr(task, piecesOf(a, height, height));
  const stack = stackFor(a);
  pairsOf(a, stack).forEach(([rows, place], index) =>
    copyMatrices(task, rows, place, index ? 'all' : 'upper'),
  );
  const ofStack = factorQr(task, stack);
  copyMatrices(task, stack, part(a, 0, 0, n, n), 'upper');

  return (c, sense: Sense = 'plain') => {
    if (c.cols === 0) return;
    if (sense === 'adjoint') ofPieces.apply(piecesOf(c, height, height), sense);
    task.borrowing(() => {
      const stacked = stackFor(c);
      const pairs = pairsOf(c, stacked);
      for (const [rows, place] of pairs) copyMatrices(task, rows, place);
      ofStack.apply(stacked, sense);
      for (const [rows, place] of pairs) copyMatrices(task, place, rows);
    });
    if (sense === 'plain') ofPieces.apply(piecesOf(c, height, height), sense);
  };
}

/** Gives Q. Tall, thin matrices are cut into pieces, unless there are more of them than each would have pieces. */
export function factorQr(task: Task, a: Matrices): Unitary {
  const { pieceRows } = parametersFor(task, QR, a.rows);
  const [count, pieces] = [countIn(a), Math.ceil(a.rows / Math.max(pieceRows, TALLNESS * a.cols))];
  if (a.rows <= TALLNESS * pieceRows || pieces <= Math.max(count, 2) || a.cols === 0)
    return householderQr(task, a);
  const each = Array.from({ length: count }, (_, member) =>
    factorInPieces(task, memberOf(a, member), pieces),
  );
  const apply: Unitary['apply'] = (c, sense) =>
    each.forEach((one, member) => one(memberOf(c, member), sense));
  return {
    apply,
    form(cols) {
      const q = task.matrices(a.rows, cols, count);
      setIdentity(task, q);
      apply(q);
      return q;
    },
  };
}
