/**
 * A step of a Cholesky panel on a GPU. Groups update all that is left of the panel by the column of tiles before, and those
 * of the first column go on to factor it, so they look ahead of the others. Each of those has a few rows, and factors the
 * diagonal tile for itself, so none waits. That tile must not change meanwhile, so the factor goes to another matrix.
 * Every work-item has one 4×4 block.
 */
import { repeat, template, type Precision } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import { matrixParameters } from '../frame/views.js';

/** The rows of a group that factors: as many as the work-items that the diagonal tile's triangle leaves can take. */
export const ownRowsOf = (tile: number): number => 4 * Math.floor((tile / 4 - 1) / 2);

const four = (text: (index: number) => string): string => repeat(4, text, '\n        ');

/** Lines of quads in local memory. Wide quads lie in halves, since whole ones would conflict in its banks. */
function linesCode({ elementBytes, complex }: Precision): string {
  if (elementBytes === 4) {
    return `
  typedef quad piece;
  enum { LINE = 2 * QUADS };
  quad get(local const piece *line, uint at) { return line[at]; }
  void put(local piece *line, uint at, quad x) { line[at] = x; }
  value get_row(local const piece *line, uint row) { return ((local const real *)line)[row]; }
  void put_row(local piece *line, uint row, value x) { ((local real *)line)[row] = x; }`;
  }
  const reals = '((local real *)line)';
  const rows = complex
    ? `value get_row(local piece *line, uint row) { return (value)(${reals}[row], ${reals}[row + 8 * QUADS]); }
  void put_row(local piece *line, uint row, value x) { ${reals}[row] = x.x; ${reals}[row + 8 * QUADS] = x.y; }`
    : `uint place_of(uint row) { return row / 4 * 2 + row % 2 + row / 2 % 2 * 4 * QUADS; }
  value get_row(local piece *line, uint row) { return ${reals}[place_of(row)]; }
  void put_row(local piece *line, uint row, value x) { ${reals}[place_of(row)] = x; }`;
  return `
  typedef __typeof__(((quad)(0)).lo) piece;
  enum { LINE = 4 * QUADS };
  quad get(local const piece *line, uint at) { return (quad)(line[at], line[at + 2 * QUADS]); }
  void put(local piece *line, uint at, quad x) { line[at] = x.lo; line[at + 2 * QUADS] = x.hi; }
  ${rows}`;
}

/** Takes some columns of L, times the conjugates of their rows, from the work-item's block. */
function subtract(precision: Precision, lines: string, depth: string): string {
  return `
      #pragma unroll 8
      for (uint t = 0; t < ${depth}; t++) {
        quad rows = get(${lines}[t], down), cols = get(${lines}[t], across);
        ${four((c) => `x${c} = multiply_add_quad(spread(-conjugate(${precision.lane('cols', c)})), rows, x${c});`)}
      }`;
}

/** Finds four elements of a row `y` of L, by factoring their 4×4 block `d` of the diagonal. */
function solveRow(precision: Precision): string {
  const d = (row: number, col: number): string => `d${row}${col}`;
  const below = (col: number, text: (row: number) => string): string =>
    repeat(3 - col, (gap) => text(col + 1 + gap), ' ');
  const read = (col: number): string => `
        quad column${col} = get(unsolved[${col}], block);
        value y${col} = get_row(unsolved[${col}], i);
        ${below(col - 1, (row) => `value ${d(row, col)} = ${precision.lane(`column${col}`, row)};`)}`;
  const eliminate = (col: number, later: number): string => `
        y${later} = multiply_add(y${col}, -conjugate(${d(later, col)}), y${later});
        ${below(later - 1, (row) => `${d(row, later)} = multiply_add(${d(row, col)}, -conjugate(${d(later, col)}), ${d(row, later)});`)}`;
  const finish = (col: number): string => `
        real pivot${col} = real_part(${d(col, col)}), scale${col} = rsqrt(pivot${col});
        if (!(pivot${col} > 0)) failed = min(failed, 4 * block + ${col});
        ${precision.complex ? `if (i == 4 * block + ${col}) y${col} = from_real(pivot${col});` : ''}
        y${col} *= scale${col}; ${below(col, (row) => `${d(row, col)} *= scale${col};`)}
        put_row(solved[${col}], i, y${col});
        ${below(col, (later) => eliminate(col, later))}`;
  return four(read) + four(finish);
}

/** The blocks of a group that factors go column by column, so that whole subgroups finish early. */
const PANEL_BLOCK = `
      down = id;
      across = 0;
      for (uint length = QUADS + OWN; across < QUADS && down >= length; length--) {
        down -= length;
        across++;
      }
      // The few that are left over are in column QUADS. They have no block.
      down += across;`;

/**
 * `step` has the first column, the groups that factor, the panel's end, and the side. The other groups take the tiles to
 * their right, `tiles_down` to a column, which is 0 in a panel's first step. All sizes are multiples of 4.
 */
export const tileKernel = template<number>(
  'cholesky_tiles',
  (precision, tile) => `${kernelCode(precision)}
  enum { TILE = ${tile}, QUADS = TILE / 4, OWN = ${ownRowsOf(tile) / 4} };
  ${linesCode(precision)}

  quad quad_at(global const element *from, bool is_inside) { return is_inside ? load_quad(from) : (quad)(0); }

  kernel void cholesky_tiles(${matrixParameters('a')}, global element *l, uint4 step, uint tiles_down, global int *status) {
    // Each line is a column, with the rows of the diagonal tile and then the group's own.
    local piece before[QUADS][LINE], unsolved[4][LINE], solved[4][LINE];
    uint id = get_local_id(0), group = get_group_id(0), member = get_group_id(1), first = step.x, n = step.w, ld = a_at.z;
    uint down = QUADS + id % QUADS, across = id / QUADS, diagonal_top = first, own_top = first + TILE + group * 4 * OWN;
    bool is_panel = group < step.y;
    if (is_panel) {${PANEL_BLOCK}
    } else {
      diagonal_top += ((group - step.y) / tiles_down + 1) * TILE;
      own_top = first + (group - step.y) % tiles_down * TILE;
    }
    if (own_top < diagonal_top) return;
    uint row = down < QUADS ? diagonal_top + 4 * down : own_top + 4 * (down - QUADS), col = diagonal_top + 4 * across;
    bool has_block = across < QUADS && row < n && col < step.z;
    uint at = member * a_at.w + col * ld + row;

    uint depth = tiles_down > 0 ? TILE : 0, line = id / QUADS, fetched = 4 * (id % QUADS);
    global const element *earlier = l + member * a_at.w + (first - depth + line) * ld + fetched;
    bool has_diagonal = diagonal_top + fetched < n, has_own = own_top + fetched < n && (!is_panel || fetched < 4 * OWN);
    quad next_diagonal = quad_at(earlier + diagonal_top, has_diagonal && depth > 0);
    quad next_own = quad_at(earlier + own_top, has_own && depth > 0);
    ${four((c) => `quad x${c} = quad_at(a + at + ${c} * ld, has_block);`)}
    #pragma unroll 1
    for (uint done = QUADS; done <= depth; done += QUADS) {
      put(before[line], id % QUADS, next_diagonal);
      put(before[line], QUADS + id % QUADS, next_own);
      barrier(CLK_LOCAL_MEM_FENCE);
      earlier += QUADS * ld;
      next_diagonal = quad_at(earlier + diagonal_top, has_diagonal && done < depth);
      next_own = quad_at(earlier + own_top, has_own && done < depth);
      ${subtract(precision, 'before', 'QUADS')}
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (!is_panel) {
      if (has_block) {
        ${four((c) => `store_quad(a + at + ${c} * ld, x${c});`)}
      }
      return;
    }

    uint failed = TILE, blocks = min((step.z - first) / 4, (uint)QUADS);
    #pragma unroll 1
    for (uint block = 0; block < blocks; block++) {
      if (across == block) {
        ${four((c) => `put(unsolved[${c}], down, x${c});`)}
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      #pragma unroll
      for (uint turn = 0; turn < TILE + 4 * OWN; turn += QUADS * QUADS) {
        uint i = turn + id;
        if (i >= TILE + 4 * OWN) continue;
        ${solveRow(precision)}
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (across == block) {
        ${four((c) => `x${c} = get(solved[${c}], down);`)}
      } else if (across > block && has_block) {${subtract(precision, 'solved', '4')}
      }
    }
    if (has_block && (down >= QUADS || group == 0)) {
      ${four((c) => `store_quad(l + at + ${c} * ld, x${c});`)}
    }
    if (failed < TILE && id == 0 && group == 0) report(status + member, first + failed + 1);
  }`,
);
