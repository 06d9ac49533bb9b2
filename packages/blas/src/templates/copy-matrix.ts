/** The map template in two dimensions: scales a matrix into another of either layout, and resolves its structure. */
import type { BufferView } from '@warpline/core';
import {
  isKnownToBe,
  ONE,
  scalarArgument,
  scalarCode,
  template,
  type ScalarSource,
  type StoredScalar,
} from '@warpline/kit';
import type { Call } from '../call.js';
import {
  denseMatrix,
  hasContiguousRows,
  MATRIX_CODE,
  matrixArguments,
  matrixParameters,
  transposed,
  type StoredMatrix,
} from '../operands/stored-matrix.js';

const TILE = 32;
const GROUP_SIZE = 128;

const copyKernel = template<{
  alpha: ScalarSource;
  terms: number;
  tile: number;
  onlyZero: boolean;
}>('copy_matrix', (_, { alpha: source, terms, tile, onlyZero }) => {
  const alpha = scalarCode('alpha', source);
  const names = ['a', 'mirror'].slice(0, terms);
  return `${MATRIX_CODE}
    enum { TILE = ${tile}, GROUP_SIZE = ${GROUP_SIZE} };

    // The tile goes through local memory, so that both its reads and its writes follow the memory.
    kernel void copy_matrix(${alpha.parameter}, global result_element *b, Shape b_shape, ${names.map(matrixParameters).join(', ')}) {
      local value tile[TILE][TILE + 1];
      ${alpha.definition}
      ${onlyZero ? 'alpha = from_real(!is_zero(alpha));' : ''}
      uint first_row = get_group_id(1) * TILE, first_col = get_group_id(0) * TILE;
      uint fast = get_local_id(0) % TILE, first_slow = get_local_id(0) / TILE;
      bool along_rows = a_shape.col_stride == 1;
      ${terms === 2 ? 'along_rows ^= !is_stored(a_shape, first_row, first_col);' : ''}

      value held[TILE * TILE / GROUP_SIZE];
      #pragma unroll
      for (uint turn = 0; turn < TILE * TILE / GROUP_SIZE; turn++) {
        uint slow = first_slow + turn * (GROUP_SIZE / TILE);
        uint row = first_row + (along_rows ? slow : fast), col = first_col + (along_rows ? fast : slow);
        held[turn] = ${names.map((name) => `entry(${name}, ${name}_shape, row, col)`).join(' + ')};
      }
      #pragma unroll
      for (uint turn = 0; turn < TILE * TILE / GROUP_SIZE; turn++) {
        uint slow = first_slow + turn * (GROUP_SIZE / TILE);
        value x = is_zero(alpha - from_real(1)) ? held[turn] : multiply(alpha, held[turn]);
        tile[along_rows ? slow : fast][along_rows ? fast : slow] = is_zero(alpha) ? from_real(0) : x;
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      for (uint slow = first_slow; slow < TILE; slow += GROUP_SIZE / TILE) {
        uint row = first_row + slow, col = first_col + fast;
        if (row < b_shape.rows && col < b_shape.cols) {
          store_result(b + dense_position(b_shape, row, col), conjugate_if(b_shape.conjugate, tile[slow][fast]));
        }
      }
    }`;
});

/**
 * `b = alpha * a`, where `a` is one matrix, `b` itself, or a triangle and its mirror image. 0 gives zeros. With
 * `onlyZero`, any other `alpha` counts as 1.
 */
export function copyMatrix(
  call: Call,
  terms: readonly StoredMatrix[],
  b: StoredMatrix,
  alpha: StoredScalar,
  { onlyZero = false } = {},
): void {
  if (!hasContiguousRows(b))
    return copyMatrix(call, terms.map(transposed), transposed(b), alpha, { onlyZero });
  const { precision, executor } = call;
  // Every device has 16 KiB of local memory, which a full tile of c128 would pass.
  const tile = precision.dtype === 'c128' ? TILE / 2 : TILE;
  const dims = { groups: [Math.ceil(b.cols / tile), Math.ceil(b.rows / tile)], local: [GROUP_SIZE, 1] };
  executor.launch(
    copyKernel(precision.writing(b.storage.dtype), {
      alpha: alpha.source,
      terms: terms.length,
      tile,
      onlyZero,
    }),
    dims,
    [scalarArgument(precision, alpha), ...[b, ...terms].flatMap(matrixArguments)],
  );
}

/** Lends `use` a dense copy in scratch memory, with contiguous rows or else contiguous columns. */
export function withDenseCopy(
  call: Call,
  terms: readonly StoredMatrix[],
  contiguous: 'rows' | 'columns',
  use: (copy: StoredMatrix) => void,
): void {
  const { rows, cols } = terms[0]!;
  call.executor.withScratch(call.precision.dtype, rows * cols, (storage) => {
    const copy = denseIn(storage, rows, cols, contiguous === 'rows');
    copyMatrix(call, terms, copy, ONE);
    use(copy);
  });
}

function denseIn(storage: BufferView, rows: number, cols: number, byRows: boolean): StoredMatrix {
  return byRows ? denseMatrix(storage, rows, cols) : transposed(denseMatrix(storage, cols, rows));
}

/** Lends `use` the matrix in the call's dtype: itself, or a copy of the same structure if it is f16 in a call in f32. */
export function withValues(call: Call, a: StoredMatrix, use: (values: StoredMatrix) => void): void {
  const { rows, cols, lowest, highest, diagonal } = a;
  if (a.storage.dtype === call.precision.dtype) return use(a);
  call.executor.withScratch(call.precision.dtype, rows * cols, (storage) => {
    const copy = denseIn(storage, rows, cols, hasContiguousRows(a));
    copyMatrix(call.in('f16'), [a], copy, ONE);
    use({ ...copy, lowest, highest, diagonal });
  });
}

/** Scales `b`, and has `update` change it in several steps. For f16 those work on an f32 copy, which is rounded once. */
export function updateInValues(
  call: Call,
  b: StoredMatrix,
  alpha: StoredScalar,
  update: (call: Call, b: StoredMatrix) => void,
): void {
  const { dtype, valueDtype } = call.precision;
  if (dtype === valueDtype) {
    if (!isKnownToBe(alpha, 1)) copyMatrix(call, [b], b, alpha);
    return update(call, b);
  }
  call.executor.withScratch(valueDtype, b.rows * b.cols, (storage) => {
    const [wide, copy] = [call.in(valueDtype), denseIn(storage, b.rows, b.cols, hasContiguousRows(b))];
    copyMatrix(call, [b], copy, alpha);
    update(wide, copy);
    copyMatrix(wide, [copy], b, ONE);
  });
}
