/**
 * A CPU's product of the trailing matrix with a line. A group is one work-item, which takes every so-many-th strip of four
 * columns, and leaves one part of each sum.
 */
import { repeat, template } from '@warpline/kit';
import { COMMON_PARAMETERS, COMMON_SETUP, commonCode, sideCode, type Side } from './layout.js';

export const cpuProductKernel = template<Side>('reduction_product', (precision, side) => {
  const eachColumn = (text: (k: number) => string): string => repeat(4, text);
  const fourRows = (entries: (k: number) => string): string => `
          quad x_rows = load_quad(x + row), sums = SUMS_ROWS ? load_quad(part + row) : (quad)(0);
          ${eachColumn(
            (k) => `quad entries${k} = ${entries(k)};
          if (SUMS_COLUMNS) dots${k} = add_products(entries${k}, x_rows, dots${k});
          sums = multiply_add_quad(entries${k}, spread(x${k}), sums);`,
          )}
          if (SUMS_ROWS) store_quad(part + row, sums);`;

  return `${commonCode(precision)}${sideCode(side)}
    kernel void reduction_product(${COMMON_PARAMETERS}, uint terms) {
      ${COMMON_SETUP}
      global const value *x = work + at.line;
      uint group = get_group_id(0), groups = get_num_groups(0), first = head / 4 * 4;
      uint rows = extent.rows, length = SUMS_ROWS ? extent.cols : rows;
      for (uint term = group; term <= terms; term += groups) {
        global const value *y = work + (term < terms ? at.other + term * at.pitch : at.line);
        quad sums = 0;
        for (uint i = first; i < length; i += 4) sums = add_products(load_quad(y + i), load_quad(x + i), sums);
        work[at.dots + term] = total_of(sums);
      }

      global value *part = work + at.parts + group * at.pitch;
      for (uint i = first; i < (SUMS_ROWS ? rows : extent.cols); i += 4) store_quad(part + i, (quad)(0));
      real form = 0;
      for (uint col = first + 4 * group; col < extent.cols; col += 4 * groups) {
        // Past the edge the line is zero, so any entries will do.
        ${eachColumn(
          (k) => `global const value *column${k} = a + min(col + ${k}, extent.cols - 1) * extent.ld;
        value x${k} = x[col + ${k}];
        quad dots${k} = 0;`,
        )}
        if (HERMITIAN) {
          uint row = col;
          ${fourRows((k) => `lower_part(load_quad(column${k} + row), 0, ${k})`)}
        }
        for (uint row = HERMITIAN ? col + 4 : first; row < rows; row += 4) {
          ${fourRows((k) => `load_quad(column${k} + row)`)}
        }
        if (SUMS_COLUMNS) {
          ${eachColumn(
            (k) => `part[col + ${k}] += total_of(dots${k});
          form += real_product(total_of(dots${k}), x${k});`,
          )}
        }
      }
      if (HERMITIAN) work[at.forms + group] = from_real(2 * form);
    }`;
});
