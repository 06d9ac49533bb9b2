/** LU with row pivoting. The columns are halved, with GEMM between the halves, down to panels of a few strips. */
import type { BufferView } from '@warpline/core';
import { parametersFor } from '@warpline/kit';
import { LU } from '../factor-parameters.js';
import type { Task } from '../frame/task.js';
import { countIn, matrixArguments, part, roundUp, type Matrices, type Members } from '../frame/views.js';
import { stripFor, type Strip } from '../panels/strips.js';
import { substitute } from '../solve/substitute.js';
import { heldLuKernel } from './held.js';
import { streamedLuKernel } from './streamed.js';

/** The swaps that a group makes outside the panel, which take it less long than a strip takes to factor. */
const SWAPS_IN_A_GROUP = { held: 1024, streamed: 4096 };

function factorPanel(
  task: Task,
  a: Matrices,
  pivots: BufferView,
  strip: Strip,
  begin: number,
  end: number,
): void {
  const { precision, executor } = task;
  const [count, { width, items }] = [countIn(a), strip];
  const kernel = strip.kind === 'held' ? heldLuKernel(precision, strip) : streamedLuKernel(precision, strip);
  const share = Math.min(items === 1 ? Infinity : items, SWAPS_IN_A_GROUP[strip.kind] / width);
  const moves = strip.kind === 'held' ? [task.alloc('u32', 4 * count * width)] : [];
  // The last launch has no strip, and only makes the swaps of the one before.
  for (let first = begin, previous = 0; first - previous < end; first += previous) {
    const strips = Math.ceil((end - first) / width);
    const outside = previous > 0 ? first - previous + a.cols - end : 0;
    executor.launch(kernel, { groups: [strips + Math.ceil(outside / share), count], local: [items, 1] }, [
      ...matrixArguments(a),
      pivots,
      [first, previous, end, a.rows],
      [strips, share, a.cols, Math.min(a.rows, a.cols)],
      ...moves,
    ]);
    previous = Math.min(width, end - first);
  }
}

/** Overwrites working matrices with L and U. Gives, as a column for each, the row that each row was swapped with. */
export function factorLu(task: Task, a: Matrices): Members<'u32'> {
  const [count, steps] = [countIn(a), Math.min(a.rows, a.cols)];
  const parameters = parametersFor(task, LU, a.rows);
  const pivots = task.alloc('u32', count * steps);

  /** Finds U in the rows from `begin` to `middle`, up to the column `end`. */
  function solveRows(begin: number, middle: number, end: number): Matrices {
    const u = part(a, begin, middle, middle - begin, end - middle);
    substitute(task, part(a, begin, begin, u.rows, u.rows), 'lower', 'unit', u);
    return u;
  }

  function factor(begin: number, end: number): void {
    const strip = stripFor(task, parameters, a.rows - begin);
    const panel = strip.width * parameters.strips;
    if (end - begin <= panel) return task.borrowing(() => factorPanel(task, a, pivots, strip, begin, end));
    const middle = begin + roundUp((end - begin) / 2, Math.min(panel, 128));
    factor(begin, middle);
    const b = solveRows(begin, middle, end);
    const below = a.rows - middle;
    const c = part(a, middle, middle, below, b.cols);
    task.blas.gemm({ alpha: -1, a: part(a, middle, begin, below, b.rows), b, beta: 1, c });
    factor(middle, end);
  }

  factor(0, steps);
  if (a.cols > steps) solveRows(0, steps, a.cols);
  const batch = { count, stride: steps };
  return { buffer: pivots, offset: 0, rows: steps, cols: 1, rowStride: 1, colStride: 0, batch };
}
