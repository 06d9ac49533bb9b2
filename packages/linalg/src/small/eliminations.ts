/** OpenCL C with which a team factors its matrix in local memory. Each is followed by a barrier. */
import { repeat } from '@warpline/kit';

/** Gives `zero_pivot`, counted from 1, and the swaps in `swaps[base + k]`. Whoever updates a column finds its pivot. */
export const LU_CODE = `
    local uint swaps[ITEMS];
    uint best_row = 0;
    int zero_pivot = 0;
    real best = -1;
    for (uint i = 0; i < own_rows; i++) {
      real size = magnitude(OWN(i));
      if (size > best) { best = size; best_row = i; }
    }
    for (uint k = 0; k < steps; k++) {
      if (is_live && col == k) {
        uint other = min(best_row, rows - 1);
        value upper = OWN(k), lower = OWN(other);
        OWN(k) = lower;
        OWN(other) = upper;
        swaps[id] = other;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (is_live) {
        value pivot = ANY(k, k);
        if (zero_pivot == 0 && is_zero(pivot)) zero_pivot = k + 1;
        if (col != k) {
          uint other = swaps[base + k];
          value upper = OWN(k), lower = OWN(other);
          OWN(k) = lower;
          OWN(other) = upper;
        }
        Divisor divisor = divisor_of(pivot);
        for (uint i = k + 1 + col; i < rows; i += team) ANY(i, k) = quotient(ANY(i, k), divisor);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (is_live && col > k) {
        value u = -OWN(k);
        best = -1;
        best_row = k + 1;
        #pragma unroll 1
        for (uint i = k + 1; i < rows; i += 4) {
          ${repeat(4, (t) => `value x${t} = multiply_add(ANY(i + ${t}, k), u, OWN(i + ${t}));`)}
          ${repeat(4, (t) => `OWN(i + ${t}) = x${t}; if (magnitude(x${t}) > best) { best = magnitude(x${t}); best_row = i + ${t}; }`)}
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);`;

/** Here a work-item has a row. Each finds the pivot for itself, so a step takes one barrier. */
export const CHOLESKY_CODE = `
    real own_root = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < steps; k++) {
      if (is_live && col >= k) {
        value x = ANY(col, k);
        real pivot = real_part(ANY(k, k));
        #pragma unroll FEW
        for (uint j = 0; j < k; j++) {
          value factor = ANY(k, j);
          x = multiply_add(-ANY(col, j), conjugate(factor), x);
          pivot -= squared(factor);
        }
        real root = pivot > 0 ? root_of(pivot) : 0;
        if (col == k) own_root = root;
        else ANY(col, k) = quotient(x, divisor_of(from_real(root)));
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (is_live) OWN(col) = from_real(own_root);
    barrier(CLK_LOCAL_MEM_FENCE);`;

/** Makes the first zero on the diagonal the failure, where the status is written. */
export const CHECK_DIAGONAL = `
    for (uint k = 0; col == 0 && k < rows; k++) {
      if (failure == 0 && is_zero(ANY(k, k))) failure = k + 1;
    }`;
