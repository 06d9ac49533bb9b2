/** The launches of divide and conquer. The second axis of each grid is the batch. */
import { template } from '@warpline/kit';
import { mergeCode, type MergeForm } from './merge.js';
import { LEAF } from './tree.js';

const PROBLEM = 'global const real *band, global real *state, uint size';

const FIND_MEMBER = `
      uint member = get_global_id(1);
      band += member * (2 * (size - BIDIAGONAL) + 1);
      state += member * FIELD_COUNT * size;`;

/** A group takes a leaf through all its levels, with a work-item for each index or one for them all. */
export const leafKernel = template<{ bidiagonal: boolean; items: number }>(
  'conquer_leaves',
  (precision, { bidiagonal, items }) => `${mergeCode(precision, { bidiagonal, team: 1 })}
    enum { LEAF = ${LEAF}, ITEMS = ${items} };
    // Runs the statements for each index of the leaf, and waits for them all.
    #define PHASE(...) \\
      for (uint turn = 0, i = first + get_local_id(0); turn < LEAF / ITEMS && i < end; turn++, i += ITEMS) { \\
        Merge merge = merge_of(i, eighths, size); \\
        __VA_ARGS__; \\
      } \\
      ${items > 1 ? 'barrier(CLK_GLOBAL_MEM_FENCE)' : ''}

    void multiply_column(global real *state, Merge merge, uint place, bool is_left, global const real *vectors, uint ld, real *column) {
      Vector vector = vector_of(state, merge, (uint)FIELD(SOURCE, place));
      real factors[LEAF];
      for (uint i = merge.start; i < merge.end; i++) factors[i - merge.start] = entry_of(state, merge, vector, i, place, is_left);
      uint middle = merge.pivot + 1;
      for (uint row = merge.start; row < merge.end; row++) {
        uint from = row < middle ? merge.start : middle, to = row < middle ? middle : merge.end;
        real sum = 0;
        for (uint i = from; i < to; i++) sum = mad(vectors[i * ld + row], factors[i - merge.start], sum);
        column[row - merge.start] = sum;
      }
    }

    // With an ld of 0 no vectors are wanted.
    kernel void conquer_leaves(${PROBLEM}, uint finest, uint widest, global real *right, global real *left, uint ld) {
      ${FIND_MEMBER}
      right += member * size * ld;
      left += member * size * ld;
      uint first = get_group_id(0) * widest / 8, end = min(first + widest / 8, size), eighths = finest;
      PHASE(
        FIELD(VALUE, i) = BIDIAGONAL ? 0 : band[2 * i + 1] - fabs(band[2 * i]) - fabs(band[2 * i + 2]);
        FIELD(FIRST, i) = FIELD(LAST, i) = 1;
        if (ld > 0) right[i * ld + i] = left[i * ld + i] = 1
      );
      for (eighths *= 2; eighths <= widest; eighths *= 2) {
        PHASE(deflate(band, state, merge, i));
        PHASE(solve(band, state, merge, i));
        PHASE(recompute(state, merge, i));
        PHASE(arrange(state, merge, i));
        #pragma unroll 1
        for (uint side = 0; side < (ld > 0 ? 1 + BIDIAGONAL : 0); side++) {
          global real *vectors = side ? left : right;
          real columns[LEAF / ITEMS][LEAF];
          PHASE(multiply_column(state, merge, i, side, vectors, ld, columns[turn]));
          PHASE(for (uint row = merge.start; row < merge.end; row++) vectors[i * ld + row] = columns[turn][row - merge.start]);
        }
      }
    }`,
);

export const PHASES = 4;

/** One phase of every merge of a level. */
export const phaseKernel = template<MergeForm>(
  'conquer_phase',
  (precision, form) => `${mergeCode(precision, form)}
    kernel void conquer_phase(${PROBLEM}, uint eighths, uint phase) {
      ${FIND_MEMBER}
      uint i = TEAM > 1 ? get_group_id(0) : get_global_id(0);
      if (i >= size) return;
      Merge merge = merge_of(i, eighths, size);
      if (phase == 0) deflate(band, state, merge, i);
      else if (phase == 1) solve(band, state, merge, i);
      else if (phase == 2) recompute(state, merge, i);
      else arrange(state, merge, i);
    }`,
);

/** The rows of a block that one work-item writes. */
export const FACTOR_ROWS = 16;

/** Writes the blocks by which a level multiplies the vectors. The third axis of the grid goes down a block. */
export const factorKernel = template<boolean>(
  'conquer_factors',
  (precision, bidiagonal) => `${mergeCode(precision, { bidiagonal, team: 1 })}
    kernel void conquer_factors(${PROBLEM}, uint eighths, uint is_left, global real *factors, uint ld) {
      ${FIND_MEMBER}
      uint place = get_global_id(0);
      if (place >= size) return;
      Merge merge = merge_of(place, eighths, size);
      Vector vector = vector_of(state, merge, (uint)FIELD(SOURCE, place));
      uint top = merge.start + get_global_id(2) * ${FACTOR_ROWS};
      // Only the last block may end within a quad, whose rest is padding.
      for (uint i = top; i < min(top + ${FACTOR_ROWS}, merge.end); i += 4) {
        #define ENTRY(lane) entry_of(state, merge, vector, min(i + lane, merge.end - 1), place, is_left)
        store_quad(factors + ((member * size + place) * ld + i), (quad)(ENTRY(0), ENTRY(1), ENTRY(2), ENTRY(3)));
      }
    }`,
);
