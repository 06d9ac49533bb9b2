/**
 * A step of a Cholesky panel on a GPU. Each tile that is left has a group, which updates it by the column of tiles before.
 * Those of the first column go on to factor it, so they look ahead of the others. Each of them factors the diagonal tile
 * for itself, and so none waits. That tile must not change meanwhile, so the factor goes to another matrix.
 */
import { repeat, template, type Precision } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import { matrixParameters } from '../frame/views.js';

const four = (text: (index: number) => string): string => repeat(4, text, '\n        ');

/** Takes `rows` times the conjugates of `cols` from the four columns of `block`. */
const subtract = (precision: Precision, block: string, rows: string): string =>
  four(
    (c) =>
      `${block}${c} = multiply_add_quad(spread(-conjugate(${precision.lane('cols', c)})), ${rows}, ${block}${c});`,
  );

/** The same over some columns of L in local memory, for the group's own tile and perhaps the diagonal one. */
function update(precision: Precision, from: string, depth: string, isPanel: boolean): string {
  return `
      #pragma unroll 4
      for (uint t = 0; t < ${depth}; t++) {
        quad cols = ${from}[t][across], own_rows = ${from}[t][QUADS + down];
        ${subtract(precision, 'own', 'own_rows')}
        ${isPanel ? `quad diagonal_rows = ${from}[t][down];\n${subtract(precision, 'diagonal', 'diagonal_rows')}` : ''}
      }`;
}

/** Finds four columns of L in the rows `y`, by factoring their 4×4 block `d` of the diagonal. */
function factorColumns(precision: Precision): string {
  const scale = (c: number): string => `
        real pivot${c} = real_part(${precision.lane(`d${c}`, c)});
        real scale${c} = pivot${c} > 0 ? rsqrt(pivot${c}) : 0;
        d${c} *= scale${c};
        y${c} *= scale${c};`;
  const eliminate = (c: number, later: number): string => `
        factor = spread(-conjugate(${precision.lane(`d${c}`, later)}));
        d${later} = multiply_add_quad(factor, d${c}, d${later});
        y${later} = multiply_add_quad(factor, y${c}, y${later});`;
  return `quad factor;${four((c) => scale(c) + repeat(3 - c, (gap) => eliminate(c, c + 1 + gap), ''))}`;
}

/** `step` has the first column, whether a step came before, the panel's end, and the side. All are multiples of 4. */
export const tileKernel = template<number>(
  'cholesky_tiles',
  (precision, tile) => `${kernelCode(precision)}
  enum { TILE = ${tile}, QUADS = TILE / 4 };

  quad quad_at(global const element *matrix, uint ld, uint row, uint col, bool is_inside) {
    return is_inside ? load_quad(matrix + col * ld + row) : (quad)(0);
  }

  kernel void cholesky_tiles(${matrixParameters('a')}, global element *l, uint4 step, global int *status) {
    // Each line is a column, with the rows of the diagonal tile and then the group's own.
    local quad before[QUADS][2 * QUADS], unsolved[4][2 * QUADS], solved[4][2 * QUADS];
    uint tile_row = get_group_id(0), tile_col = get_group_id(1), member = get_group_id(2);
    if (tile_row < tile_col) return;
    uint id = get_local_id(0), down = id % QUADS, across = id / QUADS, first = step.x, n = step.w, ld = a_at.z;
    uint own_row = first + tile_row * TILE + 4 * down, diagonal_row = first + tile_col * TILE + 4 * down;
    uint col = first + tile_col * TILE + 4 * across;
    bool is_panel = tile_col == 0, has_own = own_row < n, has_diagonal = diagonal_row < n, has_cols = col < step.z;
    a += member * a_at.w;
    l += member * a_at.w;

    uint depth = step.y ? TILE : 0, earlier = first - depth + across;
    quad next_own = quad_at(l, ld, own_row, earlier, has_own && depth > 0);
    quad next_diagonal = quad_at(l, ld, diagonal_row, earlier, has_diagonal && depth > 0);
    ${four((c) => `quad own${c} = quad_at(a, ld, own_row, col + ${c}, has_own && has_cols);`)}
    ${four((c) => `quad diagonal${c} = quad_at(a, ld, diagonal_row, col + ${c}, is_panel && has_diagonal && has_cols);`)}
    #pragma unroll 1
    for (uint done = QUADS; done <= depth; done += QUADS) {
      before[across][down] = next_diagonal;
      before[across][QUADS + down] = next_own;
      barrier(CLK_LOCAL_MEM_FENCE);
      next_own = quad_at(l, ld, own_row, earlier + done, has_own && done < depth);
      next_diagonal = quad_at(l, ld, diagonal_row, earlier + done, has_diagonal && done < depth);
      if (is_panel) {${update(precision, 'before', 'QUADS', true)}
      } else {${update(precision, 'before', 'QUADS', false)}
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (!is_panel && has_own && has_cols) {
      ${four((c) => `store_quad(a + (col + ${c}) * ld + own_row, own${c});`)}
    }

    uint blocks = is_panel ? min((step.z - first) / 4, (uint)QUADS) : 0;
    #pragma unroll 1
    for (uint block = 0; block < blocks; block++) {
      if (across == block) {
        ${four((c) => `unsolved[${c}][down] = diagonal${c}; unsolved[${c}][QUADS + down] = own${c};`)}
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < 2 * QUADS) {
        ${four((c) => `quad d${c} = unsolved[${c}][block], y${c} = unsolved[${c}][id];`)}
        ${factorColumns(precision)}
        ${four((c) => `solved[${c}][id] = y${c};`)}
        uint at = first + 4 * block;
        if (own_row == at) {
          ${four((c) => `${precision.lane(`y${c}`, c)} = from_real(pivot${c} * scale${c});`)}
          uint failed = !(pivot0 > 0) ? 1 : !(pivot1 > 0) ? 2 : !(pivot2 > 0) ? 3 : !(pivot3 > 0) ? 4 : 0;
          if (failed > 0 && across == 0) report(status + member, at + failed);
        }
        if (across == 1 && has_own && own_row >= at) {
          ${four((c) => `store_quad(l + (at + ${c}) * ld + own_row, y${c});`)}
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (across > block) {${update(precision, 'solved', '4', true)}
      }
    }
  }`,
);
