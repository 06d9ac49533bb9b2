/**
 * GEMM multiplies by the zeros beside a triangle's diagonal, which makes NaN of an infinity that they meet. This sums
 * such elements again, over the stored entries alone. It costs one load for each column that has none.
 */
import { scalarArgument, scalarCode, template, type ScalarSource, type StoredScalar } from '@warpline/kit';
import type { Call } from '../call.js';
import {
  MATRIX_CODE,
  matrixArguments,
  matrixParameters,
  type StoredMatrix,
} from '../operands/stored-matrix.js';

const GROUP_SIZE = 64;
/** The rows of a column that one work-item takes. */
const ROWS = 128;

const mendKernel = template<ScalarSource>('mend_triangular', (_, source) => {
  const alpha = scalarCode('alpha', source);
  return `${MATRIX_CODE}
    enum { ROWS = ${ROWS}, RUN = 256 };
    bool is_nan(value x) { return isnan(real_part(x)) || isnan(imaginary_part(x)); }

    kernel void mend_triangular(${alpha.parameter}, ${['a', 'b', 'c'].map(matrixParameters).join(', ')}) {
      ${alpha.definition}
      uint col = get_global_id(0), first = get_global_id(1) * ROWS, n = a_shape.rows;
      bool lower = a_shape.highest == 0;
      // The full row has no zeros and meets all of the column, so it is finite unless an infinity or NaN is there.
      uint full = lower ? n - 1 : 0;
      value probe = entry(c, c_shape, full, col);
      if (isfinite(real_part(probe)) && isfinite(imaginary_part(probe))) return;

      for (uint row = first; row < min(first + ROWS, n); row++) {
        if (row == full || !is_nan(entry(c, c_shape, row, col))) continue;
        uint end = lower ? row + 1 : n;
        value total = 0;
        for (uint run = lower ? 0 : row; run < end && !is_nan(total); run += RUN) {
          value sum = 0;
          for (uint k = run; k < min(run + RUN, end); k++) sum = multiply_add(entry(a, a_shape, row, k), entry(b, b_shape, k, col), sum);
          total += sum;
        }
        set_entry(c, c_shape, row, col, multiply(alpha, total));
      }
    }`;
});

/** Mends `c`, which GEMM has made `alpha * a * b` for a triangular `a`. */
export function mendTriangularProduct(
  { precision, executor }: Call,
  { a, b, c, alpha }: Readonly<Record<'a' | 'b' | 'c', StoredMatrix>> & { readonly alpha: StoredScalar },
): void {
  const dims = { groups: [Math.ceil(c.cols / GROUP_SIZE), Math.ceil(c.rows / ROWS)], local: [GROUP_SIZE, 1] };
  executor.launch(mendKernel(precision, alpha.source), dims, [
    scalarArgument(precision, alpha),
    ...[a, b, c].flatMap(matrixArguments),
  ]);
}
