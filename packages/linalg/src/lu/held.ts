/**
 * A step of an LU panel, with each strip in registers. No row moves between work-items: each knows its rows' places.
 * Columns rotate, so that the one being eliminated is always the first and the loop needs no unrolling.
 */
import { template } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import { eachColumn, eachRow, STRIP_PLACE, wordsOf, type HeldStrip } from '../panels/strips.js';
import { pivotingCode, STEP_PARAMETERS } from './pivoting.js';

/** The words of L that a work-item fetches at once. */
const FETCHED_WORDS = 32;

const LOAD = eachRow(`
        uint row = min(top + id + r * ITEMS, rows - 1);
        if (previous > 0) row = sources[row];
        ${eachColumn('x[r][c] = a[(first_col + min(c, width - 1)) * ld + row];')}`);

/** Substitution for the strip's rows of U, and the update of all below them. */
const UPDATE = `
    #pragma unroll 1
    for (uint done = 0; done < previous; done += FETCHED) {
      value l[FETCHED][EACH];
      #pragma unroll
      for (uint t = 0; t < FETCHED; t++) {
        ${eachRow('l[t][r] = a[(top + done + t) * ld + min(top + id + r * ITEMS, rows - 1)];')}
      }
      #pragma unroll
      for (uint t = 0; t < FETCHED; t++) {
        uint j = done + t;
        if (id == j) { ${eachColumn('solved[j][c] = x[0][c];')} }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id <= j) l[t][0] = 0;
        ${eachColumn(`value u = solved[j][c]; ${eachRow('x[r][c] = multiply_add(-l[t][r], u, x[r][c]);')}`)}
      }
    }`;

/** A row that may yet be a pivot has a place of 0 or more. One of U has -2 less its place, and one past the end -1. */
const FACTOR = `
    int place[EACH];
    ${eachRow('int i = id + r * ITEMS; place[r] = top + i >= rows ? -1 : i < (int)previous ? -2 - i : i;')}
    #pragma unroll 1
    for (uint j = 0; j < steps; j++) {
      int diagonal = previous + j;
      Key most = 0;
      ${eachRow('most = max(most, place[r] >= 0 ? key_of(x[r][0]) : 0);')}
      uint own = NO_ROW;
      if (is_greatest(searches + 3 * j, most)) {
        ${eachRow('if (key_of(x[r][0]) == most) own = min(own, (uint)place[r]);')}
      }
      uint chosen = first_of_rows(searches + 3 * j, own);
      if (own == chosen) {
        pivots[first + j] = top + chosen;
        ${eachRow(`if (place[r] == (int)chosen) { place[r] = -2 - diagonal; ${eachColumn('pivot_row[c] = x[r][c];')} }`)}
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      Divisor pivot = divisor_of(pivot_row[0]);
      value u[WIDTH];
      ${eachColumn('u[c] = pivot_row[c]; if (c + j >= WIDTH) u[c] = 0;', 1)}
      ${eachRow(`
        if (place[r] == diagonal) place[r] = chosen;
        value divided = quotient(x[r][0], pivot);
        value l = place[r] >= 0 ? divided : from_real(0), finished = place[r] >= 0 ? divided : x[r][0];
        ${eachColumn('x[r][c - 1] = multiply_add(-l, u[c], x[r][c]);', 1)}
        x[r][WIDTH - 1] = finished;`)}
    }`;

const STORE = eachRow(`
        uint row = top + (place[r] < 0 ? -2 - place[r] : place[r]);
        if (place[r] != -1) {
          if (strip == 0) next_sources[row] = top + id + r * ITEMS;
          ${eachColumn('uint col = (c + steps) % WIDTH; if (col < width) a[(first_col + col) * ld + row] = x[r][c];')}
        }`);

/** `moves` has two lists for each member, used in turn, of the row that a strip's swaps bring to each row. */
export const heldLuKernel = template<HeldStrip>('lu_held', (precision, { items, each, width }) => {
  const fetched = Math.max(1, Math.min(width, 8, FETCHED_WORDS / (each * wordsOf(precision))));
  return `${kernelCode(precision)}
  enum { ITEMS = ${items}, EACH = ${each}, WIDTH = ${width}, FETCHED = ${fetched} };
  ${pivotingCode(precision)}

  kernel void lu_held(${STEP_PARAMETERS}, global uint *moves) {
    local value solved[WIDTH][WIDTH] __attribute__((aligned(16)));
    local value pivot_row[WIDTH] __attribute__((aligned(16)));
    local uint searches[3 * WIDTH];
    ${STRIP_PLACE}
    pivots += member * spread.w;
    if (strip >= spread.x) {
      swap_outside(a, ld, pivots, step, spread);
      return;
    }
    uint turn = first / WIDTH % 2, steps = strip == 0 ? width : 0;
    global uint *sources = moves + (2 * member + turn) * rows, *next_sources = moves + (2 * member + 1 - turn) * rows;
    clear_searches(searches);
    value x[EACH][WIDTH];
    ${LOAD}
    ${UPDATE}
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    ${FACTOR}
    ${STORE}
  }`;
});
