/**
 * The block triangular solve template. The matrix is halved until one group can solve a diagonal block by
 * substitution; nothing is inverted. All the rest of the work is the update between halves.
 */
import { groupFlaw, parametersFor, powersOfTwo, quadOf, repeat, template, type Tunable } from '@warpline/kit';
import type { Call } from '../call.js';
import {
  block,
  MATRIX_CODE,
  matrixArguments,
  matrixParameters,
  type StoredMatrix,
  type Uplo,
} from '../operands/stored-matrix.js';
import { withValues } from './copy-matrix.js';
import { SHIPPED } from './shipped.js';

type SolveParameters = {
  /** The side of a diagonal block. A group has a work-item for each row of it and each quad of columns. */
  readonly blockSize: number;
  readonly quadsAcross: number;
};

/** The columns of a diagonal block that are in local memory at once. */
function panelOf(blockSize: number): number {
  return Math.min(blockSize, 8192 / blockSize);
}

/** Its size is the number of right-hand sides. */
export const TRIANGULAR_SOLVE: Tunable<SolveParameters> = {
  name: 'triangular-solve',
  shipped: SHIPPED,
  choices: { blockSize: powersOfTwo(16, 512), quadsAcross: powersOfTwo(1, 16) },
  buckets: { small: 0, medium: 16, large: 1024 },
  flaw: ({ blockSize, quadsAcross }, info, precision) =>
    groupFlaw(
      info,
      precision,
      blockSize * quadsAcross,
      blockSize * (panelOf(blockSize) + 1 + 4 * quadsAcross),
    ),
};

const blockKernel = template<SolveParameters>(
  'solve_block',
  (precision, { blockSize, quadsAcross }) => `${MATRIX_CODE}
    enum { BLOCK = ${blockSize}, PANEL = ${panelOf(blockSize)}, ACROSS = ${quadsAcross} };

    kernel void solve_block(uint upper, ${matrixParameters('a')}, ${matrixParameters('b')}) {
      local value factors[BLOCK][PANEL + 1];
      local quad solved[BLOCK][ACROSS];
      uint id = get_local_id(0), n = a_shape.rows;
      uint row = id / ACROSS, across = id % ACROSS, col = 4 * (get_group_id(0) * ACROSS + across);

      quad x = ${quadOf((lane) => `entry(b, b_shape, row, col + ${lane})`)};
      bool along_rows = a_shape.col_stride == 1;
      for (uint first = 0; first < n; first += PANEL) {
        #pragma unroll 16
        for (uint turn = 0; turn < PANEL / ACROSS; turn++) {
          uint at = id + turn * BLOCK * ACROSS;
          uint i = along_rows ? at / PANEL : at % BLOCK, step = along_rows ? at % PANEL : at / BLOCK;
          factors[i][step] = entry(a, a_shape, i, upper ? n - 1 - (first + step) : first + step);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        uint steps = min(n - first, (uint)PANEL);
        for (uint step = 0; step < steps; step++) {
          uint pivot = upper ? n - 1 - (first + step) : first + step;
          value factor = factors[row][step];
          if (row == pivot) {
            if (!a_shape.unit_diagonal) x = ${quadOf((lane) => `divide(${precision.lane('x', lane)}, factor)`)};
            solved[pivot][across] = x;
          }
          barrier(CLK_LOCAL_MEM_FENCE);
          if (row != pivot && is_stored(a_shape, row, pivot)) x = multiply_add_quad(spread(-factor), solved[pivot][across], x);
        }
      }
      ${repeat(4, (lane) => `if (is_stored(b_shape, row, col + ${lane})) set_entry(b, b_shape, row, col + ${lane}, ${precision.lane('x', lane)});`)}
    }`,
);

/** Subtracts `factors` times the solved rows of `b` that start at `from`, from its rows that start at `to`. */
export type Update = (factors: StoredMatrix, from: number, to: number) => void;

/** Overwrites `b` with the solution of `a * x = b`. Neither is empty. In f32, `a` may be f16. */
export function solveTriangular(
  call: Call,
  a: StoredMatrix,
  uplo: Uplo,
  b: StoredMatrix,
  update: Update,
): void {
  const parameters = parametersFor(call, TRIANGULAR_SOLVE, b.cols);
  const { blockSize, quadsAcross } = parameters;
  const kernel = blockKernel(call.precision, parameters);
  const dims = { groups: Math.ceil(b.cols / 4 / quadsAcross), local: blockSize * quadsAcross };
  const reach = uplo === 'upper' ? a.highest : -a.lowest;

  const subtract: Update = (factors, from, to) =>
    withValues(call, factors, (values) => update(values, from, to));

  function solve(first: number, size: number): void {
    if (size <= blockSize) {
      const rows = matrixArguments(block(b, first, 0, size, b.cols));
      return withValues(call, block(a, first, first, size, size), (factors) =>
        call.executor.launch(kernel, dims, [Number(uplo === 'upper'), ...matrixArguments(factors), ...rows]),
      );
    }
    const top = Math.ceil(size / 2 / blockSize) * blockSize;
    const middle = first + top;
    // In a band, only the rows and columns near the split meet.
    const [above, below] = [Math.min(top, reach), Math.min(size - top, reach)];
    if (uplo === 'lower') {
      solve(first, top);
      if (reach > 0) subtract(block(a, middle, middle - above, below, above), middle - above, middle);
      solve(middle, size - top);
    } else {
      solve(middle, size - top);
      if (reach > 0) subtract(block(a, middle - above, middle, above, below), middle, middle - above);
      solve(first, top);
    }
  }
  solve(0, a.rows);
}
