/** The sign and logarithm of a determinant, from the diagonal of U. */
import type { BufferView } from '@warpline/core';
import { template, type Precision } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import type { Task } from '../frame/task.js';
import type { Scale } from '../frame/survey.js';
import { matrixArguments, matrixParameters, type Matrices, type Members } from '../frame/views.js';

/** The product keeps its own exponent, so it neither overflows nor adds up the errors of many logarithms. */
export function determinantCode({ complex }: Precision): string {
  const polar = complex
    ? 'real modulus = root_of(squared(x)); value direction = quotient(x, divisor_of(from_real(modulus)));'
    : 'real modulus = fabs(x); value direction = x < 0 ? -1 : 1;';
  return `
  typedef struct { value mantissa; int exponent; } Product;

  Product times_pivot(Product product, value pivot, bool swaps) {
    int shift = shift_for(size_bits(pivot), TO_UNIT);
    value x = multiply(product.mantissa, (swaps ? -pivot : pivot) * power_of_two(-shift));
    int more = shift_for(size_bits(x), TO_UNIT);
    product.mantissa = x * power_of_two(-more);
    product.exponent += shift + more;
    return product;
  }

  void store_determinant(Product product, global element *sign, global real *logarithm) {
    value x = product.mantissa;
    ${polar}
    *sign = is_zero(x) ? from_real(0) : direction;
    *logarithm = is_zero(x) ? -(real)INFINITY : mad((real)product.exponent, (real)M_LN2, log(modulus));
  }`;
}

const determinantKernel = template<null>(
  'determinant',
  (precision) => `${kernelCode(precision)}${determinantCode(precision)}
  kernel void determinant(uint n, ${matrixParameters('a')}, global const uint *pivots, uint pivots_stride,
      global const uint *largest, global element *signs, global real *logarithms, global int *status) {
    uint member = get_global_id(0);
    Product product = { from_real(1), (int)n * shift_for(largest[member], TO_RANGE) };
    #pragma unroll 4
    for (uint i = 0; i < n; i++) product = times_pivot(product, AT(a, member, i, i), pivots[member * pivots_stride + i] != i);
    if (!is_finite(product.mantissa)) report(status + member, OVERFLOWED);
    store_determinant(product, signs + member, logarithms + member);
  }`,
);

export interface Determinants {
  readonly signs: BufferView;
  readonly logarithms: BufferView;
}

/** Of the matrices of side `n` that were scaled to their range, and factored into `lu`. */
export function storeDeterminants(
  task: Task,
  n: number,
  { lu, pivots, scale }: { readonly lu: Matrices; readonly pivots: Members; readonly scale: Scale },
  { signs, logarithms }: Determinants,
): void {
  task.executor.launch(determinantKernel(task.precision, null), { global: task.count }, [
    n,
    ...matrixArguments(lu),
    pivots.buffer,
    pivots.rows,
    scale.largest,
    signs,
    logarithms,
    task.status,
  ]);
}
