/**
 * Stream-K. Tiles that do not fill a wave are laid end to end along their depth, and each group takes an equal stretch.
 * It leaves its sums for each tile that it meets in a slot of their own, and a second kernel adds those in a fixed order.
 */
import type { Precision } from '@warpline/kit';
import type { Call } from '../../call.js';
import { block, MATRIX_CODE } from '../../operands/stored-matrix.js';
import { addSums } from './add-sums.js';
import { readersOf, type Frame, type FrameCode } from './frame.js';
import { membersOf, SHARES_TYPE, type Product } from './product.js';
import type { Tiling } from './schedule.js';

export interface Sharing {
  /** The first `whole` tiles along `axis` are done as usual. */
  readonly axis: 'rows' | 'cols' | 'members';
  readonly whole: number;
  /** How many share the rest. */
  readonly groups: number;
}

/** The product for the rows of C, its columns or its members, from `first` to before `end`. */
function sliceOf(product: Product, axis: Sharing['axis'], first: number, end: number): Product {
  const { a, b, c, epilogue } = product;
  if (axis === 'members') return membersOf(product, first, end);
  const { bias, biasPerRow = false } = epilogue;
  const follows = bias && biasPerRow === (axis === 'rows');
  const lines = end - first;
  return {
    ...product,
    ...(axis === 'rows'
      ? { a: block(a, first, 0, lines, a.cols), c: block(c, first, 0, lines, c.cols) }
      : { b: block(b, first, 0, lines, b.cols), c: block(c, 0, first, c.rows, lines) }),
    epilogue: follows
      ? { ...epilogue, bias: { ...bias, origin: bias.origin + first * bias.stride } }
      : epilogue,
  };
}

export function multiplyInShares(
  call: Call,
  product: Product,
  tiling: Tiling,
  { axis, whole, groups }: Sharing,
  multiply: (piece: Product) => void,
): void {
  const border = whole * tiling[axis];
  if (whole > 0) multiply(sliceOf(product, axis, 0, border));
  const rest =
    whole > 0
      ? sliceOf(product, axis, border, axis === 'members' ? product.batchCount : product.c[axis])
      : product;

  const [down, across] = [Math.ceil(rest.c.rows / tiling.rows), Math.ceil(rest.c.cols / tiling.cols)];
  const [tiles, steps] = [down * across * rest.batchCount, Math.ceil(rest.a.cols / tiling.step)];
  const share = Math.ceil((tiles * steps) / groups);
  const layout = { rows: tiling.rows, cols: tiling.cols, down, across, tiles, steps, share };
  const used = Math.ceil((tiles * steps) / share);
  call.executor.withScratch(call.precision.valueDtype, (used + tiles) * tiling.rows * tiling.cols, (sums) => {
    multiply({ ...rest, shares: { sums, layout, groups: used } });
    addSums(call, rest, { of: 'shares', storage: sums, count: Math.ceil(steps / share), layout });
  });
}

/** What stands for `frameCode` in a kernel that takes `shares`. It needs `TILE_ROWS`, `TILE_COLS` and `TILE_DEPTH`. */
export function sharesCode(precision: Precision, frame: Pick<Frame, 'aDtype' | 'bDtype'>): FrameCode {
  return {
    functions: MATRIX_CODE + readersOf(precision, frame) + SHARES_TYPE,
    parameters: 'global result_element *slots, Shares shares',
    setup: `
      Shape c_shape = a_shape;
      uint position = get_group_id(0) * shares.share;
      #pragma unroll 1
      do {
        uint tile = position / shares.steps, first_depth = position % shares.steps * TILE_DEPTH;
        uint end = min((uint)(get_group_id(0) + 1) * shares.share, (tile + 1) * shares.steps);
        uint k = min((end - position) * TILE_DEPTH, a_shape.cols - first_depth), batch = tile / (shares.down * shares.across);
        uint first_row = tile / shares.across % shares.down * TILE_ROWS, first_col = tile % shares.across * TILE_COLS;
        position = end;`,
    update: (row, col, sum) =>
      `if (${col} < b_shape.rows) store_results(slots + (((uint)get_group_id(0) + tile) * (TILE_ROWS * TILE_COLS) + (${row} - first_row) * TILE_COLS + (${col} - first_col)), ${sum});`,
    end: `
        barrier(CLK_LOCAL_MEM_FENCE);
      } while (position < min((uint)(get_group_id(0) + 1) * shares.share, shares.tiles * shares.steps));`,
  };
}
