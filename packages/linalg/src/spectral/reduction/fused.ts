/**
 * A line of a GPU's reduction in one launch, for a trailing matrix so small that launches cost more than memory does. Every
 * group finds the reflector and the next line for itself. It then updates a few columns of the matrix, and takes their
 * products with that line. The side of rows sees the adjoint as its matrix, and a Hermitian matrix has both triangles.
 */
import { repeat, template } from '@warpline/kit';
import {
  COMMON_PARAMETERS,
  COMMON_SETUP,
  commonCode,
  RESULT_PARAMETERS,
  sideCode,
  type Side,
} from './layout.js';

/** A quad. */
export const FUSED_COLUMNS = 4;

interface Configuration {
  readonly side: Side;
  readonly items: number;
  /** Of each work-item. */
  readonly rows: number;
  readonly subgroups: number;
}

const OF_MATRIX = `
    void load_row(value *row, global const value *a, uint ld, uint i, uint first, uint breadth) {
      EACH(j, COLUMNS) row[j] = a[min(first + j, breadth - 1) * ld + i];
    }
    void store_row(const value *row, global value *a, uint ld, uint i, uint first, uint breadth) {
      EACH(j, COLUMNS) if (first + j < breadth) a[(first + j) * ld + i] = row[j];
    }`;

export const fusedKernel = template<Configuration>(
  'reduction_fused',
  (precision, { side, items, rows, subgroups }) => {
    const ofAdjoint = `
    void load_row(value *row, global const value *a, uint ld, uint i, uint first, uint breadth) {
      quad four = conjugate_quad_if(true, load_quad(a + (i * ld + first)));
      ${repeat(4, (lane) => `row[${lane}] = ${precision.lane('four', lane)};`)}
    }
    void store_row(const value *row, global value *a, uint ld, uint i, uint first, uint breadth) {
      store_quad(a + (i * ld + first), conjugate_quad_if(true, make_quad(row[0], row[1], row[2], row[3])));
    }`;

    return `${commonCode(precision)}${sideCode(side)}
    enum { ITEMS = ${items}, ROWS = ${rows}, COLUMNS = ${FUSED_COLUMNS}, SUBGROUPS = ${subgroups} };
    #define EACH(index, count) _Pragma("unroll") for (uint index = 0; index < count; index++)
    ${side === 'rows' ? ofAdjoint : OF_MATRIX}

    value subgroup_sum(value x) {
      return ${precision.complex ? '(value)(sub_group_reduce_add(x.x), sub_group_reduce_add(x.y))' : 'sub_group_reduce_add(x)'};
    }

    // At one index: the line, its product with the matrix, and the head's column. Each is zero outside its range.
    typedef struct { value x, product, entry; } Given;

    Given given_at(global const value *line, Places at, uint i, uint near, uint2 size) {
      Given given = { 0, 0, 0 };
      if (i >= near && i < size.y) given.x = line[i];
      if (i >= near && i < size.x) given.product = line[at.product + i], given.entry = line[at.entry + i];
      return given;
    }

    value image_of(Reflector h, Given given) { return multiply(h.tau, given.entry + multiply(h.scale, given.product)); }

    // The matrix begins at the column origin of the whole. A launch that primes reflects nothing, and takes the next line as it is.
    kernel void reduction_fused(${COMMON_PARAMETERS}, uint primes, uint origin, ${RESULT_PARAMETERS}) {
      local real tails[SUBGROUPS], forms[SUBGROUPS];
      local value dots[COLUMNS][SUBGROUPS];
      ${COMMON_SETUP}
      uint length = OF_ROWS ? extent.cols : extent.rows, breadth = OF_ROWS ? extent.rows : extent.cols;
      uint id = get_local_id(0), near = head - origin, next_head = primes || OF_COLUMNS ? near : near + 1;
      uint first = ((near + 1) / COLUMNS + get_group_id(0)) * COLUMNS;
      bool has_columns = first < breadth, is_scribe = get_group_id(0) == 0 && !primes;
      if (!has_columns && !is_scribe) return;
      global const value *line = work + at.line + origin;
      global value *next_line = work + at.next_line + origin;
      band += member * (2 * (origin + extent.cols) + 1);

      uint2 size = primes ? (uint2)(0) : (uint2)(length, breadth);
      value alpha = primes ? from_real(0) : work[at.line + at.pitch], entries[ROWS][COLUMNS], primed[ROWS];
      Given of_head = given_at(line, at, near, near, size), of_rows[ROWS], of_cols[COLUMNS];
      #define ROW (id + k * ITEMS)
      #define IS_UPDATED (has_columns && ROW >= next_head && ROW < length)
      EACH(j, COLUMNS) of_cols[j] = given_at(line, at, first + j, near + 1, size);
      EACH(k, ROWS) {
        of_rows[k] = given_at(line, at, ROW, near, size);
        primed[k] = primes && ROW < length ? next_line[ROW] : from_real(0);
        EACH(j, COLUMNS) entries[k][j] = 0;
        if (IS_UPDATED) load_row(entries[k], a, extent.ld, ROW, first, breadth);
      }

      real tail = 0, form = 0;
      EACH(k, ROWS) tail += squared(of_rows[k].x), form += real_product(of_rows[k].x, of_rows[k].product);
      tail = sub_group_reduce_add(tail), form = HERMITIAN ? sub_group_reduce_add(form) : 0;
      if (get_sub_group_local_id() == 0) tails[get_sub_group_id()] = tail, forms[get_sub_group_id()] = form;
      barrier(CLK_LOCAL_MEM_FENCE);
      tail = form = 0;
      EACH(each, SUBGROUPS) tail += tails[each], form += forms[each];

      // From one side the update is wvᴴ, with no excess.
      Reflector h = reflector_of(alpha, tail);
      real excess = HERMITIAN ? excess_of(h, real_part(of_head.entry), of_head.product, form) : 0;
      value head_w = image_of(h, of_head) - from_real(excess), sums[COLUMNS];
      EACH(j, COLUMNS) sums[j] = 0;
      EACH(k, ROWS) {
        value v = ROW == near ? from_real(1) : multiply(h.scale, of_rows[k].x), w = image_of(h, of_rows[k]);
        if (HERMITIAN) w -= excess * v;
        value next = of_rows[k].entry - w - (HERMITIAN ? times_conjugate(v, head_w) : from_real(0));
        value x = primes ? primed[k] : ROW > next_head ? next : from_real(0);
        EACH(j, COLUMNS) {
          value col_v = multiply(h.scale, of_cols[j].x), change = times_conjugate(w, col_v);
          if (HERMITIAN) change += times_conjugate(v, image_of(h, of_cols[j]) - excess * col_v);
          entries[k][j] -= change;
          sums[j] = multiply_add(conjugate(entries[k][j]), x, sums[j]);
        }
        if (IS_UPDATED) store_row(entries[k], a, extent.ld, ROW, first, breadth);
        if (has_columns && ROW == next_head) EACH(j, COLUMNS) next_line[at.entry + first + j] = conjugate(entries[k][j]);
        if (!is_scribe || ROW < near) continue;
        if (ROW < length) next_line[ROW] = x;
        if (ROW == next_head) work[at.next_line + at.pitch] = next;
        if (origin + ROW < kept.rows) reflectors[member * kept.stride + head * kept.ld + origin + ROW] = conjugate_if(OF_COLUMNS, v);
        if (ROW > near) continue;
        band[2 * head + OF_ROWS] = h.beta;
        if (HERMITIAN) band[2 * head + 1] = real_part(next);
        taus[member * (origin + extent.cols) + head] = conjugate_if(OF_COLUMNS, h.tau);
      }

      EACH(j, COLUMNS) {
        value sum = subgroup_sum(sums[j]);
        if (get_sub_group_local_id() == 0) dots[j][get_sub_group_id()] = sum;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id >= COLUMNS || first + id >= breadth) return;
      value product = 0;
      EACH(each, SUBGROUPS) product += dots[id][each];
      next_line[at.product + first + id] = product;
    }`;
  },
);
