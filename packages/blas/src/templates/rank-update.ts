/** The rank update template: adds one or two outer products to the stored entries of a matrix. */
import {
  groupFlaw,
  parametersFor,
  powersOfTwo,
  quadOf,
  repeat,
  scalarArgument,
  scalarCode,
  template,
  VECTOR_CODE,
  vectorArguments,
  vectorParameters,
  type ScalarSource,
  type StoredScalar,
  type StoredVector,
  type Tunable,
} from '@warpline/kit';
import type { Call } from '../call.js';
import {
  hasContiguousRows,
  hasQuadRows,
  MATRIX_CODE,
  matrixArguments,
  matrixParameters,
  transposed,
  type StoredMatrix,
} from '../operands/stored-matrix.js';
import { SHIPPED } from './shipped.js';

type RankUpdateParameters = {
  /** Work-items side by side along a row. */
  readonly groupSize: number;
  /** Rows that each of them updates. */
  readonly itemRows: number;
};

/** Its size is the length of a contiguous row or column. */
export const RANK_UPDATE: Tunable<RankUpdateParameters> = {
  name: 'rank-update',
  shipped: SHIPPED,
  choices: { groupSize: powersOfTwo(16, 512), itemRows: powersOfTwo(1, 8) },
  buckets: { small: 0, medium: 256, large: 4096 },
  flaw: ({ groupSize }, info, precision) => groupFlaw(info, precision, groupSize, 0),
};

interface Configuration {
  readonly itemRows: number;
  readonly rank: number;
  readonly alpha: ScalarSource;
  readonly quads: boolean;
}

const updateKernel = template<Configuration>('rank_update', (_, { itemRows, rank, alpha: source, quads }) => {
  const alpha = scalarCode('alpha', source);
  const type = quads ? 'quad' : 'value';
  const right = (term: number): string =>
    quads
      ? quadOf((lane) => `get(right${term}, right${term}_steps, col + ${lane})`)
      : `get(right${term}, right${term}_steps, col)`;
  const left = (term: number): string =>
    `multiply(conjugate_if(${term} && a_shape.real_diagonal, alpha), get(left${term}, left${term}_steps, row))`;
  const add = (term: number): string =>
    quads
      ? `multiply_add_quad(spread(${left(term)}), factor${term}, sum)`
      : `multiply_add(${left(term)}, factor${term}, sum)`;
  const [read, write] = quads
    ? [
        'conjugate_quad_if(a_shape.conjugate, load_quad(a + dense_position(a_shape, row, col)))',
        'store_quad(a + dense_position(a_shape, row, col), conjugate_quad_if(a_shape.conjugate, sum))',
      ]
    : ['entry(a, a_shape, row, col)', 'set_entry(a, a_shape, row, col, sum)'];

  return `${VECTOR_CODE}${MATRIX_CODE}
    enum { ITEM_ROWS = ${itemRows} };
    kernel void rank_update(${alpha.parameter}, ${matrixParameters('a')},
        ${repeat(rank, (term) => `${vectorParameters(`left${term}`)}, ${vectorParameters(`right${term}`)}`, ', ')}) {
      ${alpha.definition}
      uint col = ${quads ? 4 : 1} * (uint)get_global_id(0), first_row = get_global_id(1) * ITEM_ROWS;
      int offset = col - first_row;
      if (is_zero(alpha) || col >= a_shape.cols || offset < a_shape.lowest || offset - (ITEM_ROWS - 1) > a_shape.highest) return;
      ${repeat(rank, (term) => `${type} factor${term} = ${right(term)};`)}

      // All loads come first: a compiler cannot move one past a store to the same matrix.
      ${type} old[ITEM_ROWS];
      #pragma unroll
      for (uint i = 0; i < ITEM_ROWS; i++) {
        uint row = first_row + i;
        old[i] = 0;
        if (row < a_shape.rows) old[i] = ${read};
      }
      #pragma unroll
      for (uint i = 0; i < ITEM_ROWS; i++) {
        uint row = first_row + i;
        if (is_stored(a_shape, row, col)) {
          ${type} sum = old[i];
          ${repeat(rank, (term) => `sum = ${add(term)};`)}
          ${write};
        }
      }
    }`;
});

export type OuterProduct = readonly [left: StoredVector, right: StoredVector];

/** `a += alpha * left * rightᵀ` for each term. With a `real` diagonal, the second term takes `alpha`'s conjugate. */
export function updateRank(
  call: Call,
  matrix: StoredMatrix,
  alpha: StoredScalar,
  terms: readonly OuterProduct[],
): void {
  const { precision, executor } = call;
  const flipped = !hasContiguousRows(matrix);
  const a = flipped ? transposed(matrix) : matrix;
  const { groupSize, itemRows } = parametersFor(call, RANK_UPDATE, a.cols);
  const quads = hasQuadRows(a);
  const groups = [Math.ceil(a.cols / (quads ? 4 : 1) / groupSize), Math.ceil(a.rows / itemRows)];
  executor.launch(
    updateKernel(precision, { itemRows, rank: terms.length, alpha: alpha.source, quads }),
    { groups, local: [groupSize, 1] },
    [
      scalarArgument(precision, alpha),
      ...matrixArguments(a),
      ...terms.flatMap(([left, right]) => (flipped ? [right, left] : [left, right])).flatMap(vectorArguments),
    ],
  );
}
