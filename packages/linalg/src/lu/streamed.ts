/** A step of an LU panel, with each strip in memory. A column is brought up to date in one pass, when its turn comes. */
import { template } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import { overRows, runCode } from '../panels/runs.js';
import { STRIP_PLACE, type StreamedStrip } from '../panels/strips.js';
import { pivotingCode, STEP_PARAMETERS } from './pivoting.js';

const SUBTRACT = overRows(
  'from + count',
  'rows',
  `run x = load_run(column + i);
        for (uint t = 0; t < count; t++) x = add_scaled_run(negated[t], load_run(l + t * ld + i), x);
        store_run(column + i, x);`,
  `value x = column[i];
        for (uint t = 0; t < count; t++) x = multiply_add(negated[t], l[t * ld + i], x);
        column[i] = x;`,
);

const DIVIDE = overRows(
  'from',
  'rows',
  `run lifted = load_run(column + i) * pivot.lift, guess = add_scaled_run(pivot.reciprocal, lifted, 0);
        store_run(column + i, add_scaled_run(pivot.reciprocal, add_scaled_run(-pivot.lifted, guess, lifted), guess));`,
  'column[i] = quotient(column[i], pivot);',
);

export const streamedLuKernel = template<StreamedStrip>(
  'lu_streamed',
  (precision, strip) => `${kernelCode(precision)}${runCode(precision, strip)}${pivotingCode(precision)}

  // Gives a column the swaps and the eliminations of \`count\` columns of L, which start at \`from\`.
  void eliminate(global element *column, global const element *l, uint ld, uint rows,
      global const uint *pivots, uint from, uint count, local value *negated) {
    if (get_local_id(0) == 0) {
      swap_rows(column, pivots, from, from + count);
      for (uint i = 0; i < count; i++) {
        value x = column[from + i];
        for (uint t = 0; t < i; t++) x = multiply_add(negated[t], l[t * ld + from + i], x);
        column[from + i] = x;
        negated[i] = -x;
      }
    }
    SYNC();
    ${SUBTRACT}
    SYNC();
  }

  uint find_pivot(global const element *column, uint from, uint rows, local uint *found) {
    Key most = 0;
    uint own = NO_ROW;
    #pragma unroll 4
    for (uint i = from + get_local_id(0); i < rows; i += ITEMS) {
      Key key = key_of(column[i]);
      if (key > most || own == NO_ROW) { most = key; own = i; }
    }
    if (ITEMS == 1) return own;
    return first_of_rows(found, is_greatest(found, most) ? own : NO_ROW);
  }

  void divide_column(global element *column, uint from, uint rows, Divisor pivot) ${DIVIDE}

  kernel void lu_streamed(${STEP_PARAMETERS}) {
    local value negated[WIDTH];
    local uint searches[3 * WIDTH];
    ${STRIP_PLACE}
    pivots += member * spread.w;
    if (strip >= spread.x) {
      swap_outside(a, ld, pivots, step, spread);
      return;
    }
    clear_searches(searches);
    uint updated = previous > 0 ? width : 0, steps = strip == 0 ? width : 0;
    for (uint c = 0; c < updated; c++) eliminate(a + (first_col + c) * ld, a + top * ld, ld, rows, pivots, top, previous, negated);

    for (uint j = 0; j < steps; j++) {
      uint diagonal = first + j;
      global element *column = a + diagonal * ld;
      eliminate(column, a + first * ld, ld, rows, pivots, first, j, negated);
      uint chosen = find_pivot(column, diagonal, rows, searches + 3 * j);
      SYNC();
      if (id == 0) {
        pivots[diagonal] = chosen;
        for (uint c = 0; c <= j; c++) swap_rows(a + (first + c) * ld, pivots, diagonal, diagonal + 1);
      }
      SYNC();
      divide_column(column, diagonal + 1, rows, divisor_of(column[diagonal]));
      SYNC();
    }
  }`,
);
