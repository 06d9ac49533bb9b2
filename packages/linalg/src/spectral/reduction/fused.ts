/**
 * A whole column of a GPU's tridiagonal reduction in one launch, for a trailing matrix so small that launches cost more than
 * memory does. Every group finds the reflector and the next line for itself. It then updates a few columns of the matrix,
 * which has both triangles, and takes their products with that line.
 */
import { template } from '@warpline/kit';
import { COMMON_PARAMETERS, COMMON_SETUP, commonCode, RESULT_PARAMETERS } from './layout.js';

export const FUSED_COLUMNS = 4;

interface Configuration {
  readonly items: number;
  /** Of each work-item. */
  readonly rows: number;
  readonly subgroups: number;
}

export const fusedKernel = template<Configuration>(
  'reduction_fused',
  (precision, { items, rows, subgroups }) => `${commonCode(precision)}
    enum { ITEMS = ${items}, ROWS = ${rows}, COLUMNS = ${FUSED_COLUMNS}, SUBGROUPS = ${subgroups} };
    #define EACH(index, count) _Pragma("unroll") for (uint index = 0; index < count; index++)

    value subgroup_sum(value x) {
      return ${precision.complex ? '(value)(sub_group_reduce_add(x.x), sub_group_reduce_add(x.y))' : 'sub_group_reduce_add(x)'};
    }

    // At one index: the line, its product with the matrix, and the head's column.
    typedef struct { value x, product, entry; } Given;

    Given given_at(global const value *line, Places at, global const value *column, uint i, bool is_live, bool primes) {
      Given given = { 0, 0, 0 };
      if (is_live) given.x = line[i], given.entry = column[i];
      if (is_live && !primes) given.product = line[at.product + i];
      return given;
    }

    value image_of(Reflector h, Given given) { return multiply(h.tau, given.entry + multiply(h.scale, given.product)); }

    // The matrix begins at the column origin of the whole. If it primes, it only takes the product with the line as it is.
    kernel void reduction_fused(${COMMON_PARAMETERS}, uint primes, uint origin, ${RESULT_PARAMETERS}) {
      local real tails[SUBGROUPS], forms[SUBGROUPS];
      local value dots[COLUMNS][SUBGROUPS];
      ${COMMON_SETUP}
      uint id = get_local_id(0), side = extent.rows, near = head - origin;
      uint first = ((near + 1) / COLUMNS + get_group_id(0)) * COLUMNS;
      if (first >= side && get_group_id(0) > 0) return;
      global const value *line = work + at.line + origin, *column = a + near * extent.ld;
      global value *next_line = work + at.next_line + origin;
      band += member * (2 * (origin + side) + 1);

      value alpha = work[at.line + at.pitch], entries[COLUMNS][ROWS];
      Given of_head = given_at(line, at, column, near, true, primes), of_rows[ROWS], of_cols[COLUMNS];
      #define ROW (id + k * ITEMS)
      #define IS_LIVE(i) ((i) >= near && (i) < side)
      EACH(k, ROWS) of_rows[k] = given_at(line, at, column, ROW, IS_LIVE(ROW), primes);
      EACH(j, COLUMNS) {
        of_cols[j] = given_at(line, at, column, first + j, IS_LIVE(first + j), primes);
        EACH(k, ROWS) entries[j][k] = IS_LIVE(ROW) && IS_LIVE(first + j) ? a[(first + j) * extent.ld + ROW] : from_real(0);
      }

      real tail = 0, form = 0;
      EACH(k, ROWS) tail += squared(of_rows[k].x), form += real_product(of_rows[k].x, of_rows[k].product);
      tail = sub_group_reduce_add(tail), form = sub_group_reduce_add(form);
      if (get_sub_group_local_id() == 0) tails[get_sub_group_id()] = tail, forms[get_sub_group_id()] = form;
      barrier(CLK_LOCAL_MEM_FENCE);
      tail = form = 0;
      EACH(each, SUBGROUPS) tail += tails[each], form += forms[each];

      Reflector h = reflector_of(alpha, tail);
      real excess = excess_of(h, real_part(of_head.entry), of_head.product, form);
      value head_w = image_of(h, of_head) - from_real(excess), sums[COLUMNS];
      EACH(j, COLUMNS) sums[j] = 0;
      EACH(k, ROWS) {
        value v = ROW == near ? from_real(1) : multiply(h.scale, of_rows[k].x), w = image_of(h, of_rows[k]) - excess * v;
        value next = of_rows[k].entry - w - times_conjugate(v, head_w);
        value x = primes ? of_rows[k].x : ROW > near + 1 ? next : from_real(0);
        EACH(j, COLUMNS) {
          value col_v = multiply(h.scale, of_cols[j].x), col_w = image_of(h, of_cols[j]) - excess * col_v;
          if (!primes && ROW > near && ROW < side && first + j > near && first + j < side) {
            entries[j][k] -= times_conjugate(v, col_w) + times_conjugate(w, col_v);
            a[(first + j) * extent.ld + ROW] = entries[j][k];
          }
          sums[j] = multiply_add(conjugate(entries[j][k]), x, sums[j]);
        }
        if (get_group_id(0) > 0 || primes || !IS_LIVE(ROW)) continue;
        next_line[ROW] = x;
        if (ROW == near + 1) work[at.next_line + at.pitch] = next;
        if (kept.rows > 0) reflectors[member * kept.stride + head * kept.ld + origin + ROW] = v;
        if (ROW > near) continue;
        band[2 * head] = h.beta;
        band[2 * head + 1] = real_part(next);
        taus[member * (origin + side) + head] = h.tau;
      }

      EACH(j, COLUMNS) {
        value sum = subgroup_sum(sums[j]);
        if (get_sub_group_local_id() == 0) dots[j][get_sub_group_id()] = sum;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id >= COLUMNS || first + id >= side) return;
      value product = 0;
      EACH(each, SUBGROUPS) product += dots[id][each];
      next_line[at.product + first + id] = product;
    }`,
);
