/** Cholesky's factorisation. The columns are halved, with GEMM between the halves, down to panels. */
import { parametersFor, template } from '@warpline/kit';
import { CHOLESKY } from '../factor-parameters.js';
import { kernelCode } from '../frame/kernel-code.js';
import type { Task } from '../frame/task.js';
import {
  countIn,
  matrixArguments,
  matrixParameters,
  memberOf,
  part,
  roundUp,
  type Matrices,
} from '../frame/views.js';
import { substitute } from '../solve/substitute.js';
import { ownRowsOf, tileKernel } from './tiles.js';

const diagonalKernel = template<null>(
  'cholesky_block',
  (precision) => `${kernelCode(precision)}
  kernel void cholesky_block(${matrixParameters('a')}, uint first, uint end, global int *status) {
    uint member = get_group_id(0), ld = a_at.z;
    a += member * a_at.w;
    for (uint j = first; j < end; j++) {
      global element *column = a + j * ld;
      for (uint t = first; t < j; t++) {
        value factor = -conjugate(a[t * ld + j]);
        for (uint i = j; i < end; i++) column[i] = multiply_add(factor, a[t * ld + i], column[i]);
      }
      real pivot = real_part(column[j]);
      if (!(pivot > 0)) report(status + member, j + 1);
      column[j] = from_real(pivot > 0 ? root_of(pivot) : 0);
      Divisor root = divisor_of(column[j]);
      for (uint i = j + 1; i < end; i++) column[i] = quotient(column[i], root);
    }
  }`,
);

/** One work-item factors the diagonal block, and the cores share the rows below. */
function panelOnCpu(task: Task, a: Matrices, begin: number, end: number): void {
  const args = [...matrixArguments(a), begin, end, task.status];
  task.executor.launch(diagonalKernel(task.precision, null), { groups: countIn(a), local: 1 }, args);
  const width = end - begin;
  if (end === a.rows) return;
  const conjugated = part(a, begin, begin, width, width).H.T;
  substitute(task, conjugated, 'lower', 'non-unit', part(a, end, begin, a.rows - end, width).T);
}

function panelOnGpu(task: Task, a: Matrices, l: Matrices, tile: number, begin: number, end: number): void {
  const kernel = tileKernel(task.precision, tile);
  for (let first = begin; first < end; first += tile) {
    const factoring = Math.max(1, Math.ceil((a.rows - first - tile) / ownRowsOf(tile)));
    const [down, across] = [Math.ceil((a.rows - first) / tile), Math.ceil((end - first) / tile)];
    const groups = [factoring + (first > begin ? down * (across - 1) : 0), countIn(a)];
    task.executor.launch(kernel, { groups, local: [(tile / 4) ** 2, 1] }, [
      ...matrixArguments(a),
      l.buffer,
      [first, factoring, end, a.rows],
      first > begin ? down : 0,
      task.status,
    ]);
  }
}

/** A triangle that is less than one part in this many of an update is not worth a launch of its own. */
const TRIANGLE_SHARE = 3;

/** Takes the columns of L from `begin` to `middle` out of those from there to `end`. */
function update(task: Task, a: Matrices, l: Matrices, begin: number, middle: number, end: number): void {
  const [depth, width] = [middle - begin, end - middle];
  const b = part(l, middle, begin, width, depth);
  const hasTriangle = countIn(a) === 1 && a.rows - middle < TRIANGLE_SHARE * width;
  if (hasTriangle) {
    const [rows, c] = [memberOf(b, 0), memberOf(part(a, middle, middle, width, width), 0)];
    task.blas.gemmt({ alpha: -1, a: rows, b: rows.H, beta: 1, c, uplo: 'lower' });
  }
  const top = hasTriangle ? end : middle;
  const c = part(a, top, middle, a.rows - top, width);
  if (c.rows > 0) task.blas.gemm({ alpha: -1, a: part(l, top, begin, c.rows, depth), b: b.H, beta: 1, c });
}

/**
 * Gives matrices whose lower triangles are the factors, and spoils `a`. That is a whole working copy, whose side is
 * a multiple of 4.
 */
export function factorCholesky(task: Task, a: Matrices): Matrices {
  const n = a.rows;
  const { tile, tiles } = parametersFor(task, CHOLESKY, n);
  const isCpu = task.info.kind === 'cpu';
  const l = isCpu ? a : task.matrices(n, n, countIn(a));

  function factor(begin: number, end: number): void {
    const [down, across] = [Math.ceil((n - begin) / tile), Math.ceil((end - begin) / tile)];
    if (isCpu && across === 1) return panelOnCpu(task, a, begin, end);
    if (!isCpu && (across === 1 || across * (down - across / 2) <= tiles))
      return panelOnGpu(task, a, l, tile, begin, end);
    const middle = begin + roundUp((end - begin) / 2, across > 4 ? 2 * tile : tile);
    factor(begin, middle);
    update(task, a, l, begin, middle, end);
    factor(middle, end);
  }
  factor(0, n);
  return l;
}
