/**
 * A GPU's product of a symmetric or Hermitian matrix and a vector, which reads the triangle once. A group takes a square
 * tile, and sums along its rows for the tile itself and down its columns for its mirror image. That leaves one part
 * of every sum for each column of tiles.
 */
import {
  FOLD_CODE,
  groupFlaw,
  parametersFor,
  powersOfTwo,
  quadOf,
  repeat,
  template,
  VECTOR_CODE,
  vectorArguments,
  vectorParameters,
  type StoredVector,
  type Tunable,
} from '@warpline/kit';
import type { Call } from '../call.js';
import {
  adjoint,
  hasAlignedRows,
  hasContiguousRows,
  MATRIX_CODE,
  matrixArguments,
  matrixParameters,
  triangle,
  type StoredMatrix,
  type Uplo,
} from '../operands/stored-matrix.js';
import { SHIPPED } from './shipped.js';
import { updateFromParts, type VectorUpdate } from './vector-update.js';

type SymmetricParameters = {
  readonly tileSize: number;
  /** The work-items of a group that take different rows. Each takes four entries of a row. */
  readonly itemsDown: number;
};

/** Its size is the side of the matrix. */
export const SYMV: Tunable<SymmetricParameters> = {
  name: 'symv',
  shipped: SHIPPED,
  choices: { tileSize: powersOfTwo(32, 128), itemsDown: powersOfTwo(2, 32) },
  buckets: { small: 0, large: 4096 },
  serves: (info) => info.kind !== 'cpu',
  flaw: ({ tileSize, itemsDown }, info, precision) =>
    groupFlaw(info, precision, (itemsDown * tileSize) / 4, tileSize * (tileSize / 4 + 1 + itemsDown)),
};

interface Configuration {
  readonly parameters: SymmetricParameters;
  /** Whether a work-item's four entries are neighbours, and loaded at once. */
  readonly quads: boolean;
}

const tileKernel = template<Configuration>('symmetric_vector', (precision, { parameters, quads }) => {
  const stored = quads
    ? 'load_quad(a + dense_position(a_shape, row, col))'
    : quadOf((lane) => `load(a + position(a_shape, row, col + ${lane} * GAP))`);
  const eachRow = (entries: string, xRow: string): string => `
    for (uint turn = 0; turn < TILE / DOWN; turn++) {
      uint line = down + turn * DOWN, row = top + line;
      quad entries = ${entries}, products = multiply_add_quad(entries, x_cols, (quad)(0));
      row_sums[line][across] = ${repeat(4, (lane) => precision.lane('products', lane), ' + ')};
      col_sums = multiply_add_quad(conjugate_quad_if(true, entries), spread(${xRow}), col_sums);
    }`;

  return `${VECTOR_CODE}${MATRIX_CODE}
    enum { TILE = ${parameters.tileSize}, DOWN = ${parameters.itemsDown}, ACROSS = TILE / 4, GAP = ${quads ? 1 : 'ACROSS'} };
    typedef quad State;
    State merge(State a, State b) { return a + b; }
    ${FOLD_CODE}

    // Of the whole matrix, and 0 outside it.
    value either_entry(global const element *a, Shape shape, uint i, uint j) {
      bool mirrored = !is_stored(shape, i, j);
      return conjugate_if(mirrored, entry(a, shape, mirrored ? j : i, mirrored ? i : j));
    }

    value get_within(global const element *x, Steps steps, uint i, uint length) {
      return i < length ? get(x, steps, i) : from_real(0);
    }

    kernel void symmetric_vector(${matrixParameters('a')}, ${vectorParameters('x')}, global value *parts) {
      local value row_sums[TILE][ACROSS + 1];
      local State states[DOWN * ACROSS];
      // The tiles on the diagonal are the slowest, so they come first.
      uint n = a_shape.rows, near = get_group_id(0), far = near + get_group_id(1);
      if (far * TILE >= n) return;
      bool upper = a_shape.highest > 0;
      uint tile_row = upper ? near : far, tile_col = upper ? far : near, top = tile_row * TILE;
      uint id = get_local_id(0), down = id / ACROSS, across = id % ACROSS;
      uint col = tile_col * TILE + across * ${quads ? 4 : 1};

      quad x_cols = ${quadOf((lane) => `get_within(x, x_steps, col + ${lane} * GAP, n)`)}, col_sums = 0;
      if (near != far && (far + 1) * TILE <= n) {
        #pragma unroll
        ${eachRow(`conjugate_quad_if(a_shape.conjugate, ${stored})`, 'get(x, x_steps, row)')}
      } else {
        #pragma unroll 4
        ${eachRow(
          quadOf((lane) => `either_entry(a, a_shape, row, col + ${lane} * GAP)`),
          'get_within(x, x_steps, row, n)',
        )}
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      for (uint line = id; line < TILE && top + line < n; line += DOWN * ACROSS) {
        value sum = 0;
        #pragma unroll
        for (uint each = 0; each < ACROSS; each++) sum += row_sums[line][each];
        parts[tile_col * n + top + line] = sum;
      }
      quad total = fold(states, col_sums, down, DOWN, ACROSS);
      if (down > 0 || near == far) return;
      ${repeat(4, (lane) => `if (col + ${lane} * GAP < n) parts[tile_row * n + col + ${lane} * GAP] = ${precision.lane('total', lane)};`)}
    }`;
});

/** Whether `multiplySymmetric` serves. A band would leave most tiles empty. */
export function readsTriangleOnce({ info, precision }: Call, a: StoredMatrix, uplo: Uplo): boolean {
  return SYMV.serves!(info, precision) && (uplo === 'upper' ? a.highest : -a.lowest) >= a.rows - 1;
}

/** `y = alpha * a * x + beta * y`, where one triangle of `a` stands for all of it. Complex matrices are Hermitian. */
export function multiplySymmetric(
  call: Call,
  a: StoredMatrix,
  uplo: Uplo,
  x: StoredVector,
  update: VectorUpdate,
): void {
  const given = triangle(a, uplo, 'real');
  const alongRows = hasContiguousRows(given) ? given : adjoint(given);
  const parameters = parametersFor(call, SYMV, a.rows);
  const tiles = Math.ceil(a.rows / parameters.tileSize);
  const kernel = tileKernel(call.precision, { parameters, quads: hasAlignedRows(alongRows) });
  const dims = { groups: [tiles, tiles], local: [(parameters.itemsDown * parameters.tileSize) / 4, 1] };
  updateFromParts(call, update, tiles, (parts) =>
    call.executor.launch(kernel, dims, [...matrixArguments(alongRows), ...vectorArguments(x), parts]),
  );
}
