/**
 * A GPU's product of the trailing matrix with a line, which leaves a part of each sum for each tile. The first groups take
 * the line's dot products, and the others share the tiles, so one grid serves every column.
 */
import { FOLD_CODE, repeat, template } from '@warpline/kit';
import { COMMON_PARAMETERS, COMMON_SETUP, commonCode, sideCode, type Side } from './layout.js';

/** The work-items that share a dot product. */
export const DOT_ITEMS = 32;

interface Configuration {
  readonly side: Side;
  readonly tileSize: number;
  readonly itemsAcross: number;
}

const TRIANGLE_TILE = `
        uint far = (uint)((sqrt(8.0f * index + 1) - 1) / 2);
        far -= far * (far + 1) / 2 > index;
        far += (far + 1) * (far + 2) / 2 <= index;
        uint tile_col = tiles_down - 1 - far, tile_row = tiles_down - 1 - (index - far * (far + 1) / 2);`;

const RECTANGLE_TILE = 'uint tile_col = index / tiles_down, tile_row = index % tiles_down;';

export const gpuProductKernel = template<Configuration>(
  'reduction_product',
  (precision, { side, tileSize, itemsAcross }) => `${commonCode(precision)}${sideCode(side)}
    enum {
      TILE = ${tileSize}, DOWN = TILE / 4, ACROSS = ${itemsAcross}, ITEMS = DOWN * ACROSS, TURNS = TILE / ACROSS,
      DOT_ITEMS = ${DOT_ITEMS}, DOTS = ITEMS / DOT_ITEMS
    };
    typedef value State;
    State merge(State a, State b) { return a + b; }
    ${FOLD_CODE}

    kernel void reduction_product(${COMMON_PARAMETERS}, uint terms) {
      local value column_sums[TILE][DOWN + 1], row_sums[ACROSS][TILE], states[ITEMS];
      ${COMMON_SETUP}
      global const value *x = work + at.line;
      uint id = get_local_id(0), dot_groups = terms / DOTS + 1;

      if (get_group_id(0) < dot_groups) {
        uint term = get_group_id(0) * DOTS + id / DOT_ITEMS, lane = id % DOT_ITEMS;
        global const value *y = work + (term < terms ? at.other + term * at.pitch : at.line);
        uint length = SUMS_ROWS ? extent.cols : extent.rows;
        quad sums = 0;
        for (uint start = head / 4 * 4 + 4 * lane; start < length; start += 16 * DOT_ITEMS) {
          // The end of the line is zero, so a load past it can go there.
          #pragma unroll
          for (uint each = 0; each < 4; each++) {
            uint i = min(start + each * 4 * DOT_ITEMS, at.pitch - 4);
            sums = add_products(load_quad(y + i), load_quad(x + i), sums);
          }
        }
        value dot = fold(states, total_of(sums), lane, DOT_ITEMS, 1);
        if (lane == 0 && term <= terms) work[at.dots + term] = dot;
        return;
      }

      uint first = head / TILE * TILE, group = get_group_id(0) - dot_groups, groups = get_num_groups(0) - dot_groups;
      uint tiles_down = (extent.rows - first + TILE - 1) / TILE, tiles_across = (extent.cols - first + TILE - 1) / TILE;
      uint tiles = HERMITIAN ? tiles_down * (tiles_down + 1) / 2 : tiles_down * tiles_across;
      uint down = id % DOWN, across = id / DOWN;
      real form = 0;
      for (uint tile = group; tile < tiles; tile += groups) {
        // Each product begins where the last one ended, with tiles that are still in the cache.
        uint index = (HERMITIAN ? turn % 2 : SUMS_ROWS) ? tiles - 1 - tile : tile;
        ${side === 'hermitian' ? TRIANGLE_TILE : RECTANGLE_TILE}
        uint top = first + tile_row * TILE, left = first + tile_col * TILE, row = top + 4 * down;
        bool diagonal = HERMITIAN && tile_row == tile_col;

        // Past an edge the line is zero, so any entries will do.
        quad entries[TURNS], x_rows = load_quad(x + row), sums = 0;
        value x_cols[TURNS];
        #pragma unroll
        for (uint each = 0; each < TURNS; each++) {
          uint col = left + across + each * ACROSS;
          entries[each] = load_quad(a + (min(col, extent.cols - 1) * extent.ld + min(row, (extent.rows - 1) / 4 * 4)));
          x_cols[each] = x[col];
        }
        if (diagonal) {
          #pragma unroll
          for (uint each = 0; each < TURNS; each++) entries[each] = lower_part(entries[each], 4 * down, across + each * ACROSS);
        }
        #pragma unroll
        for (uint each = 0; each < TURNS; each++) {
          value dot = total_of(add_products(entries[each], x_rows, (quad)(0)));
          if (SUMS_COLUMNS) column_sums[across + each * ACROSS][down] = dot;
          sums = multiply_add_quad(entries[each], spread(x_cols[each]), sums);
          form += real_product(dot, x_cols[each]);
        }
        if (SUMS_ROWS) {
          ${repeat(4, (lane) => `row_sums[across][4 * down + ${lane}] = ${precision.lane('sums', lane)};`)}
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (uint i = id; i < TILE; i += ITEMS) {
          value of_row = 0, of_column = 0;
          #pragma unroll
          for (uint each = 0; each < SUMS_ROWS * ACROSS; each++) of_row += row_sums[each][i];
          #pragma unroll
          for (uint each = 0; each < SUMS_COLUMNS * DOWN; each++) of_column += column_sums[i][each];
          if (SUMS_ROWS) work[at.parts + tile_col * at.pitch + top + i] = diagonal ? of_row + of_column : of_row;
          if (SUMS_COLUMNS && !diagonal) work[at.parts + tile_row * at.pitch + left + i] = of_column;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      if (HERMITIAN) {
        value total = fold(states, from_real(2 * form), id, ITEMS, 1);
        if (id == 0) work[at.forms + group] = total;
      }
    }`,
);
