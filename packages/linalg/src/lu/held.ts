/**
 * A step of an LU panel, with each strip in registers. No row moves between work-items: a pivot's row is handed over and
 * becomes zeros, and the few rows that swaps affect are moved in memory at the end. Columns shift left as they are
 * finished, so the loop needs no unrolling.
 */
import { quadOf, repeat, template, type Precision } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import {
  eachColumn,
  eachRow,
  HELD_PLACE,
  LOAD_STRIP,
  STORE_STRIP,
  STRIP_PLACE,
  wordsOf,
  type HeldStrip,
} from '../panels/strips.js';
import { pivotingCode, STEP_PARAMETERS } from './pivoting.js';

/** The words of L that a work-item fetches at once. */
const FETCHED_WORDS = 32;

/** Rows of a strip pass through local memory as quads, which not every compiler would make of them. */
function rowsCode(precision: Precision, width: number): string {
  const quads = Math.ceil(width / 4);
  const lanes = repeat(4, (lane) => `c % 4 == ${lane} ? ${precision.lane('four', lane)} : `, '');
  return `
  enum { QUADS = ${quads} };
  void put_row(local quad *line, const value *row) {
    ${repeat(quads, (at) => `line[${at}] = ${quadOf((lane) => `row[${(4 * at + lane) % width}]`)};`)}
  }
  void get_row(local const quad *line, value *row) {
    ${repeat(quads, (at) => `quad four${at} = line[${at}];`)}
    ${repeat(width, (c) => `row[${c}] = ${precision.lane(`four${c >> 2}`, c % 4)};`)}
  }
  value element_of(local const quad *line, uint c) { quad four = line[c / 4]; return ${lanes}from_real(0); }`;
}

/** Makes a strip's swaps all at once. Row `j` of `count` from `start` gets `incoming`, and goes to `target` if it has one. */
function moveRows(start: string, count: string, incoming: string, target: string): string {
  const eachElement = (body: string): string => `
      #pragma unroll
      for (uint t = 0; t < TURNS; t++) {
        uint j = (id + t * ITEMS) % WIDTH, c = (id + t * ITEMS) / WIDTH;
        global element *column = a + (first_col + c) * ld;
        if (j < ${count} && c < width) { ${body} }
      }`;
  return `{
      value comes[TURNS], goes[TURNS];
      uint to[TURNS];
      ${eachElement(`to[t] = ${target}; goes[t] = column[${start} + j]; comes[t] = ${incoming};`)}
      barrier(CLK_GLOBAL_MEM_FENCE);
      ${eachElement(`column[${start} + j] = comes[t]; if (to[t] != NO_ROW) column[to[t]] = goes[t];`)}
    }`;
}

/** Substitution for the strip's rows of U, and the update of all below them. */
const UPDATE = `
    #pragma unroll 1
    for (uint done = 0; done < previous; done += FETCHED) {
      value l[FETCHED][EACH];
      #pragma unroll
      for (uint t = 0; t < FETCHED; t++) {
        global const element *column = own_rows + (top + done + t) * ld;
        ${eachRow('l[t][r] = HAS(r) ? column[r * ITEMS] : from_real(0);')}
      }
      #pragma unroll
      for (uint t = 0; t < FETCHED; t++) {
        uint j = (done + t) % WIDTH;
        value u[WIDTH];
        if (id == j) put_row(u_rows[j], x[0]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id <= j) l[t][0] = 0;
        get_row(u_rows[j], u);
        ${eachColumn(eachRow('x[r][c] = multiply_add(-l[t][r], u[c], x[r][c]);'))}
      }
    }`;

/** Hands over row `r`, which is among `count` from `first`. A `switch` would test for each in turn. */
function handOver(first: number, count: number): string {
  if (count === 1) return `put_row(pivot_rows[j], x[${first}]); ${eachColumn(`x[${first}][c] = 0;`)}`;
  const half = count / 2;
  return `if (r < ${first + half}) { ${handOver(first, half)} } else { ${handOver(first + half, half)} }`;
}

/** Only a work-item's first row can be swapped without being the pivot, so only that needs a `place`. */
const factor = (each: number): string => `
    uint place = id >= previous && HAS(0) ? id : NO_ROW;
    if (id < previous) {
      ${eachColumn('if (c < width) own_rows[(first + c) * ld] = x[0][c]; x[0][c] = 0;')}
    }
    #pragma unroll 1
    for (uint j = 0; j < width; j++) {
      real most = magnitude(x[0][0]);
      ${eachRow('if (r > 0) most = max(most, magnitude(x[r][0]));')}
      uint own = NO_ROW;
      if (is_greatest(searches + 3 * j, key_of(from_real(most)))) {
        ${eachRow('uint back = EACH - 1 - r; if (back > 0 && !(magnitude(x[back][0]) < most)) own = id + back * ITEMS;')}
        if (!(magnitude(x[0][0]) < most)) own = min(own, place);
      }
      uint chosen = first_of_rows(searches + 3 * j, own);
      if (own == chosen && own != NO_ROW) {
        uint r = own == place ? 0 : own / ITEMS;
        ${handOver(0, each)}
        origins[j] = top + id + r * ITEMS;
        if (r == 0) place = NO_ROW;
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      // After an overflow, NaN may have made a pivot of any row, or of none.
      chosen = min(chosen, rows - 1 - top);
      if (place == previous + j) place = chosen;
      if (id == j) pivot = top + chosen;
      value u[WIDTH];
      get_row(pivot_rows[j], u);
      Divisor divisor = divisor_of(u[0]);
      global element *column = own_rows + (first + j) * ld;
      ${eachRow(`
        value l = quotient(x[r][0], divisor);
        if (HAS(r) && (r > 0 || id >= previous)) column[r * ITEMS] = l;
        ${eachColumn('x[r][c - 1] = multiply_add(-l, u[c], x[r][c]);', 1)}
        x[r][WIDTH - 1] = 0;`)}
    }`;

/** `moves` has two lists for each member, used in turn: where a strip's top rows come from, and where they go. */
export const heldLuKernel = template<HeldStrip>('lu_held', (precision, { items, each, width }) => {
  const fetched = Math.max(1, Math.min(width, 8, FETCHED_WORDS / (each * wordsOf(precision))));
  return `${kernelCode(precision)}
  enum { ITEMS = ${items}, EACH = ${each}, WIDTH = ${width}, FETCHED = ${fetched}, TURNS = (WIDTH * WIDTH + ITEMS - 1) / ITEMS };
  ${pivotingCode(precision)}${rowsCode(precision, width)}

  kernel void lu_held(${STEP_PARAMETERS}, global uint *moves) {
    local quad u_rows[WIDTH][QUADS], pivot_rows[WIDTH][QUADS];
    local uint searches[3 * WIDTH], origins[WIDTH], targets[WIDTH];
    ${STRIP_PLACE}
    pivots += member * spread.w;
    if (strip >= spread.x) {
      swap_outside(a, ld, pivots, step, spread);
      return;
    }
    uint turn = first / WIDTH % 2, pivot = 0;
    global uint *earlier = moves + (2 * member + turn) * 2 * WIDTH, *later = moves + (2 * member + 1 - turn) * 2 * WIDTH;
    clear_searches(searches);
    ${moveRows('top', 'previous', 'column[earlier[j]]', 'earlier[WIDTH + j]')}
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    ${HELD_PLACE}${LOAD_STRIP}${UPDATE}
    if (strip > 0) {
      ${STORE_STRIP}
      return;
    }
    ${factor(each)}
    if (id - previous < width) targets[id - previous] = place == NO_ROW ? NO_ROW : top + place;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (id < width) {
      pivots[first + id] = pivot;
      later[id] = min(origins[id], rows - 1);
      later[WIDTH + id] = targets[id];
    }
    ${moveRows('first', 'width', 'c < j ? column[min(origins[j], rows - 1)] : element_of(pivot_rows[j], c - j)', 'targets[j]')}
  }`;
});
