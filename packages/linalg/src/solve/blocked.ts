/** Linear systems of any size, in working copies. */
import { copyElements } from '@warpline/array/unstable';
import { factorCholesky } from '../cholesky/factor.js';
import type { Task } from '../frame/task.js';
import { load, setIdentity, store, type Loaded, type Order } from '../frame/transfer.js';
import { recut, type Members } from '../frame/views.js';
import { factorLu } from '../lu/factor.js';
import { orderOf, reportZeroPivot } from './pivots.js';
import { substitute } from './substitute.js';
import { dividesByDiagonal, type System } from './system.js';

const repeats = (a: Members | undefined): boolean => !a?.batch?.stride;

const firstOf = (a: Members): Members => ({ ...a, batch: { count: 1, stride: 0 } });

function spreadFirstStatus({ executor, status: buffer, count }: Task): void {
  const shape = [count - 1];
  copyElements(
    executor,
    { buffer, shape, strides: [0], offset: 0 },
    { buffer, shape, strides: [1], offset: 1 },
  );
}

function factorsOf(
  task: Task,
  { method, a, pivots }: System,
): Loaded & { readonly order: Order | undefined } {
  const { part, factor } = method;
  const { matrix, scale } = load(task, a, { part, scaling: factor && 'range', pad: 'identity' });
  if (factor === 'cholesky') return { matrix: factorCholesky(task, matrix), scale, order: undefined };
  const swaps = factor === 'lu' ? factorLu(task, matrix) : pivots;
  if (dividesByDiagonal(method)) reportZeroPivot(task, matrix, a.rows);
  return { matrix, scale, order: swaps && orderOf(task, swaps) };
}

export function blockedSolve(task: Task, system: System): void {
  const { method, a, pivots, b, x } = system;
  // A matrix that serves the whole batch is factored once, and all its right-hand sides are solved for together.
  const isShared = task.count > 1 && repeats(a) && repeats(pivots);
  const distinct = isShared ? { ...system, a: firstOf(a), pivots: pivots && firstOf(pivots) } : system;
  const { matrix, scale, order } = factorsOf(task, distinct);
  if (isShared) spreadFirstStatus(task);

  const { matrix: sides, scale: times } = b
    ? load(task, b, { scaling: method.factor && 'range', pad: 'rows', order })
    : { matrix: task.matrices(matrix.rows, matrix.cols), scale: undefined };
  if (!b) setIdentity(task, sides, order);
  const all = isShared ? recut(sides, 0, sides.rows, task.count * sides.cols) : sides;
  for (const { uplo, diag, adjoint } of method.triangles)
    substitute(task, adjoint ? matrix.H : matrix, uplo, diag, all);
  store(task, sides, x, { times, over: isShared ? scale && { ...scale, memberStride: 0 } : scale });
}
