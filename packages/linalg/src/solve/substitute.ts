/** Triangular solves for a batch. The matrix is halved, with GEMM between the halves, down to blocks that a group solves. */
import type { Diag, Uplo } from '@warpline/blas';
import { parametersFor, quadOf, repeat, template } from '@warpline/kit';
import { SUBSTITUTION, type SubstitutionParameters } from '../factor-parameters.js';
import { kernelCode } from '../frame/kernel-code.js';
import type { Task } from '../frame/task.js';
import {
  countIn,
  matrixArguments,
  matrixParameters,
  part,
  roundUp,
  type Matrices,
  type Members,
} from '../frame/views.js';
import { eachColumn, powerAbove } from '../panels/strips.js';

/** `form` has the side of the block, the right-hand sides, whether the diagonal is ones, and whether to conjugate. */
const PARAMETERS = `${matrixParameters('a')}, ${matrixParameters('b')}, uint4 form`;
const FACTOR = '#define FACTOR(i, j) conjugate_if(form.w, AT(a, member, i, j))';

const four = (text: (index: number) => string): string => repeat(4, text, '\n          ');

const solveRow = (t: number): string => `value y${t} = unsolved[${t}][row];
          ${repeat(t, (s) => `y${t} = multiply_add(near[j + ${t}][${s}], y${s}, y${t});`, ' ')}
          if (!form.z) y${t} = quotient(y${t}, diagonal[j + ${t}]);`;

/**
 * A work-item has a row. Four rows are solved at a time, by one work-item for each column, and then taken from the rows
 * below. It fetches its next factors all together, since waiting for one load is waiting for all.
 */
const gpuKernel = template<SubstitutionParameters>(
  'substitute_rows',
  (precision, { blockSize, columns }) => `${kernelCode(precision)}
  enum { BLOCK = ${blockSize}, WIDTH = ${columns}, AHEAD = ${precision.complex ? 8 : 16} };
  ${FACTOR}

  kernel void substitute_rows(${PARAMETERS}) {
    local value unsolved[4][WIDTH] __attribute__((aligned(16))), solved[4][WIDTH] __attribute__((aligned(16)));
    local value near[BLOCK][3];
    local Divisor diagonal[BLOCK];
    uint row = get_local_id(0), first_col = get_group_id(0) * WIDTH, member = get_group_id(1), n = form.x;
    uint own = row % 4, reach = row < n ? row - own : 0;
    value x[WIDTH], next[AHEAD];
    ${eachColumn('x[c] = row < n && first_col + c < form.y ? AT(b, member, row, first_col + c) : from_real(0);')}
    #pragma unroll
    for (uint t = 0; t < AHEAD; t++) next[t] = FACTOR(min(row, n - 1), min(t, min(row, n - 1)));
    #pragma unroll
    for (uint t = 0; t < 3; t++) near[row][t] = row < n && t < own ? -FACTOR(row, reach + t) : from_real(0);
    diagonal[row] = divisor_of(form.z || row >= n ? from_real(1) : FACTOR(row, row));

    #pragma unroll 1
    for (uint done = 0; done < n; done += AHEAD) {
      value factors[AHEAD];
      #pragma unroll
      for (uint t = 0; t < AHEAD; t++) factors[t] = -next[t];
      if (done + AHEAD < reach) {
        #pragma unroll
        for (uint t = 0; t < AHEAD; t++) next[t] = FACTOR(row, min(done + AHEAD + t, reach - 1));
      }
      #pragma unroll
      for (uint turn = 0; turn < AHEAD; turn += 4) {
        uint j = done + turn;
        if (row - own == j) { ${eachColumn('unsolved[own][c] = x[c];')} }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (row < WIDTH) {
          ${four(solveRow)}
          ${four((t) => `solved[${t}][row] = y${t};`)}
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (j < reach) {
          ${four((t) => eachColumn(`x[c] = multiply_add(factors[turn + ${t}], solved[${t}][c], x[c]);`))}
        } else if (row - own == j) { ${eachColumn('x[c] = solved[own][c];')} }
      }
    }
    ${eachColumn('if (row < n && first_col + c < form.y) AT(b, member, row, first_col + c) = x[c];')}
  }`,
);

/** A group is one work-item, whose vectors go across the right-hand sides. */
const cpuKernel = template<SubstitutionParameters>(
  'substitute_columns',
  (precision, { blockSize, columns }) => {
    const eachQuad = (text: (quad: number) => string): string => repeat(columns / 4, text);
    const at = (col: number): string => `AT(b, member, i, min(first_col + ${col}, form.y - 1))`;
    return `${kernelCode(precision)}
  ${FACTOR}

  kernel void substitute_columns(${PARAMETERS}) {
    quad solved[${blockSize}][${columns / 4}];
    uint first_col = get_group_id(0) * ${columns}, member = get_group_id(1);
    for (uint i = 0; i < form.x; i++) {
      ${eachQuad((q) => `quad x${q} = ${quadOf((lane) => at(4 * q + lane))};`)}
      for (uint j = 0; j < i; j++) {
        quad factor = spread(-FACTOR(i, j));
        ${eachQuad((q) => `x${q} = multiply_add_quad(factor, solved[j][${q}], x${q});`)}
      }
      if (!form.z) {
        Divisor diagonal = divisor_of(FACTOR(i, i));
        ${eachQuad((q) => `x${q} = ${quadOf((lane) => `quotient(${precision.lane(`x${q}`, lane)}, diagonal)`)};`)}
      }
      ${eachQuad((q) => `solved[i][${q}] = x${q};`)}
      ${eachQuad((q) => repeat(4, (lane) => `if (first_col + ${4 * q + lane} < form.y) ${at(4 * q + lane)} = ${precision.lane(`x${q}`, lane)};`))}
    }
  }`;
  },
);

/** An upper triangle is a lower one from its other corner. */
function reversed(a: Members, colsToo: boolean): Members {
  const offset = a.offset + (a.rows - 1) * a.rowStride + (colsToo ? (a.cols - 1) * a.colStride : 0);
  return { ...a, offset, rowStride: -a.rowStride, colStride: colsToo ? -a.colStride : a.colStride };
}

const LEAST_ITEMS = 32;

/** Overwrites `b` with the solution of `a * x = b`. Nothing is inverted, and a zero on the diagonal gives zeros. */
export function substitute(task: Task, a: Matrices, uplo: Uplo, diag: Diag, b: Matrices): void {
  const { precision, executor, info } = task;
  const parameters = parametersFor(task, SUBSTITUTION, a.rows);
  const { blockSize, columns } = parameters;
  const isCpu = info.kind === 'cpu';
  const kernel = (isCpu ? cpuKernel : gpuKernel)(precision, parameters);
  const items = isCpu ? 1 : Math.min(blockSize, Math.max(LEAST_ITEMS, powerAbove(a.rows)));
  const dims = { groups: [Math.ceil(b.cols / columns), countIn(b)], local: [items, 1] };
  const rowsOf = (first: number, count: number): Matrices => part(b, first, 0, count, b.cols);

  function solve(first: number, size: number): void {
    if (size <= blockSize) {
      const [block, rows] = [part(a, first, first, size, size), rowsOf(first, size)];
      return executor.launch(kernel, dims, [
        ...matrixArguments(uplo === 'upper' ? reversed(block, true) : block),
        ...matrixArguments(uplo === 'upper' ? reversed(rows, false) : rows),
        [size, b.cols, Number(diag === 'unit'), Number(a.conjugate)],
      ]);
    }
    const half = roundUp(size / 2, blockSize);
    const halves = [[first, half] as const, [first + half, size - half] as const];
    const [early, late] = uplo === 'lower' ? [halves[0]!, halves[1]!] : [halves[1]!, halves[0]!];
    solve(...early);
    const between = part(a, late[0], early[0], late[1], early[1]);
    task.blas.gemm({ alpha: -1, a: between, b: rowsOf(...early), beta: 1, c: rowsOf(...late) });
    solve(...late);
  }
  solve(0, a.rows);
}
