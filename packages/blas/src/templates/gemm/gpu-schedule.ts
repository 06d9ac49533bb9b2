/**
 * GEMM for GPUs. A group walks the inner dimension a tile at a time, through two stages of local memory: the
 * next tile is fetched into registers while this one is multiplied, so each tile costs one barrier.
 */
import { sizeOf } from '@warpline/core';
import { repeat, template, type Precision } from '@warpline/kit';
import { isDense } from '../../operands/stored-matrix.js';
import { sharesCode } from './even-shares.js';
import { frameCode, frameOf, groupsOf, productArguments, precisionFor, type Frame } from './frame.js';
import { tiledCostsOf } from './gpu-cost.js';
import { loaderCode, type Loader } from './gpu-loader.js';
import { GEMM_GPU, workGroupSize, type GpuParameters } from './gpu-parameters.js';
import { operandParameters, operandStart, runsOf, type Operand } from './product.js';
import type { Schedule } from './schedule.js';

interface Configuration {
  readonly parameters: GpuParameters;
  readonly a: Loader;
  readonly b: Loader;
  readonly looksAhead: boolean;
  /** A kernel that takes shares knows nothing of C. */
  readonly frame: Frame | Pick<Frame, 'aDtype' | 'bDtype'>;
}

/** Each `order` but 0 winds to and fro, so that neighbouring products share an operand. */
function accumulateCode(precision: Precision, { itemRows, itemCols, order }: GpuParameters): string {
  const row = (i: number): string => precision.lane(`rows[${i >> 2}]`, i % 4);
  const sums = (i: number, quad: number): string => `sums[${i >> 2}][${i % 4}][${quad}]`;
  if (order === 0) {
    return repeat(itemRows, (i) =>
      repeat(
        itemCols / 4,
        (j) => `${sums(i, j)} = multiply_add_quad(spread(${row(i)}), cols[${j}], ${sums(i, j)});`,
      ),
    );
  }
  const [downFirst, swapsPairs] = [order % 2 === 0, order > 2];
  const length = downFirst ? itemRows : itemCols;
  return repeat(itemRows * itemCols, (index) => {
    const slow = Math.floor(index / length);
    const fast = slow % 2 ? length - 1 - (index % length) : index % length;
    const [i, j] = downFirst ? [fast, slow ^ Number(swapsPairs)] : [slow, fast ^ Number(swapsPairs)];
    const sum = precision.lane(sums(i, j >> 2), j % 4);
    return `${sum} = multiply_add(${row(i)}, ${precision.lane(`cols[${j >> 2}]`, j % 4)}, ${sum});`;
  });
}

/** It ends the turn before, since within one turn a compiler may sink the loads to their use. */
function fetchAhead(tiles: number): string {
  return `
    if (tiles > ${tiles}) {
      a_fetch(a_held, a_next, a_shape, first_row, true, 0);
      b_fetch(b_held, b_next, b_shape, first_col, true, 0);
    }
    a_next += TILE_DEPTH * a_shape.col_stride;
    b_next += TILE_DEPTH * b_shape.col_stride;`;
}

const TURNS_LOOKING_AHEAD = `
  ${fetchAhead(1)}
  barrier(CLK_LOCAL_MEM_FENCE);

  uint a_stage = 0, b_stage = 0;
  read_fragments(rows[0], cols[0], a_tiles + down, b_tiles + across, 0);
  #pragma unroll 1
  for (; tiles > 0; tiles--) {
    // Fragments are read one step ahead, across the change of stage too, which hides the barrier.
    #pragma unroll
    for (uint depth = 0; depth < TILE_DEPTH; depth++) {
      if (depth == TILE_DEPTH - 1) {
        a_stage ^= A_STAGE;
        b_stage ^= B_STAGE;
        a_stash(a_tiles + a_stage, a_held, a_shape);
        b_stash(b_tiles + b_stage, b_held, b_shape);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      uint next = (depth + 1) % TILE_DEPTH;
      read_fragments(rows[next % 2], cols[next % 2], a_tiles + (a_stage + down), b_tiles + (b_stage + across), next);
      accumulate(sums, rows[depth % 2], cols[depth % 2]);
    }
    ${fetchAhead(2)}
  }`;

/** AMD's compiler sinks all of a turn's products below a fetch that ends it, and then spills what they read. */
const PLAIN_TURNS = `
  uint a_stage = 0, b_stage = 0;
  #pragma unroll 1
  for (; tiles > 0; tiles--) {
    barrier(CLK_LOCAL_MEM_FENCE);
    ${fetchAhead(1)}
    #pragma unroll
    for (uint depth = 0; depth < TILE_DEPTH; depth++) {
      read_fragments(rows[0], cols[0], a_tiles + (a_stage + down), b_tiles + (b_stage + across), depth);
      accumulate(sums, rows[0], cols[0]);
    }
    a_stage ^= A_STAGE;
    b_stage ^= B_STAGE;
    a_stash(a_tiles + a_stage, a_held, a_shape);
    b_stash(b_tiles + b_stage, b_held, b_shape);
  }`;

const tiledKernel = template<Configuration>('gemm_tiled', (precision, configuration) => {
  const { parameters, a, b, frame, looksAhead } = configuration;
  const { tileRows, tileCols, tileDepth, itemRows, itemCols, itemsAbreast } = parameters;
  const groupSize = workGroupSize(parameters);
  const share = (tileLines: number): { tileLines: number; quadsPerItem: number } => ({
    tileLines,
    quadsPerItem: (tileLines * tileDepth) / 4 / groupSize,
  });
  const framing =
    'alpha' in frame ? frameCode(precision, frame, ['TILE_ROWS', 'TILE_COLS']) : sharesCode(precision, frame);
  const listed = 'listed' in frame && frame.listed;
  const sum = 'sums[i / 4][i % 4][j]';

  return `
    enum {
      TILE_ROWS = ${tileRows}, TILE_COLS = ${tileCols}, TILE_DEPTH = ${tileDepth}, GROUP_SIZE = ${groupSize},
      ROW_QUADS = ${itemRows / 4}, COL_QUADS = ${itemCols / 4}, ABREAST = ${itemsAbreast},
      ITEMS_DOWN = ${tileRows / itemRows}, ITEMS_ACROSS = ${tileCols / itemCols}
    };
    ${framing.functions}
    ${loaderCode(precision, 'a', a, share(tileRows))}
    ${loaderCode(precision, 'b', b, share(tileCols))}

    // A work-item's quads are spread over the tile, so that neighbours read neighbouring local memory.
    void read_fragments(quad *rows, quad *cols, local const quad *a, local const quad *b, uint depth) {
      #pragma unroll
      for (uint i = 0; i < ROW_QUADS; i++) rows[i] = a[a_slot(depth) + i * ITEMS_DOWN];
      #pragma unroll
      for (uint j = 0; j < COL_QUADS; j++) cols[j] = b[b_slot(depth) + j * ITEMS_ACROSS];
    }

    void accumulate(quad sums[][4][COL_QUADS], const quad *rows, const quad *cols) {
      ${accumulateCode(precision, parameters)}
    }

    kernel void gemm_tiled(${framing.parameters}, ${operandParameters('a')}, ${operandParameters('b')}) {
      local quad a_tiles[2 * A_STAGE], b_tiles[2 * B_STAGE];
      ${framing.setup}
      global const a_element *a_next = a + (${operandStart('a', listed)} + first_depth * a_shape.col_stride);
      global const b_element *b_next = b + (${operandStart('b', listed)} + first_depth * b_shape.col_stride);

      uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
      uint down = warp / (ITEMS_ACROSS / ABREAST) * (32 / ABREAST) + lane / ABREAST;
      uint across = warp % (ITEMS_ACROSS / ABREAST) * ABREAST + lane % ABREAST;

      quad sums[ROW_QUADS][4][COL_QUADS] = {0};
      quad a_held[A_HELD], b_held[B_HELD], rows[2][ROW_QUADS], cols[2][COL_QUADS];

      // The first tile takes the odd part of k, so that the loop fetches only whole ones.
      uint tiles = (k + TILE_DEPTH - 1) / TILE_DEPTH;
      uint fetched = k == 0 ? 0 : k - (tiles - 1) * TILE_DEPTH;
      a_fetch(a_held, a_next, a_shape, first_row, false, fetched);
      b_fetch(b_held, b_next, b_shape, first_col, false, fetched);
      a_next += fetched * a_shape.col_stride;
      b_next += fetched * b_shape.col_stride;
      a_stash(a_tiles, a_held, a_shape);
      b_stash(b_tiles, b_held, b_shape);
      ${looksAhead ? TURNS_LOOKING_AHEAD : PLAIN_TURNS}

      #pragma unroll
      for (uint i = 0; i < 4 * ROW_QUADS; i++) {
        uint row = first_row + 4 * (down + i / 4 * ITEMS_DOWN) + i % 4;
        if (row < c_shape.rows) {
          #pragma unroll
          for (uint j = 0; j < COL_QUADS; j++) {
            uint col = first_col + ${b.interleaved ? 1 : 4} * (across + j * ITEMS_ACROSS);
            ${b.interleaved ? repeat(4, (lane) => framing.updateOne!('row', `col + ${lane} * TILE_COLS / 4`, precision.lane(sum, lane))) : framing.update('row', 'col', sum)}
          }
        }
      }
      ${framing.end}
    }`;
});

/** `isScattered` says that its lines meet a side of C which is written one element at a time. */
function loaderOf(operand: Operand, isScattered = false): Loader {
  const runs = runsOf(operand);
  return { runs, depthFirst: operand.colStride === 1, interleaved: isScattered && runs !== 'lines' };
}

export const TILED: Schedule<GpuParameters> = {
  tunable: GEMM_GPU,
  roundsF32: false,
  repacked: (_, operand) => (runsOf(operand) === 'lines' ? undefined : 'lines'),
  tiler(call, product) {
    const costOf = tiledCostsOf(call, product);
    // Beside the largest sums, other compilers have no registers for the loop over shares.
    const mostSums = call.info.driver === 'cuda' ? Infinity : 256 / sizeOf(call.precision.valueDtype);
    return {
      tilings: (parameters) => [
        {
          parameters,
          rows: parameters.tileRows,
          cols: parameters.tileCols,
          members: 1,
          groups: 1,
          step: parameters.tileDepth,
          termsAtOnce: 1,
          takesParts: true,
          takesShares: parameters.itemRows * parameters.itemCols <= mostSums,
          cost: costOf(parameters),
        },
      ],
    };
  },
  launch(call, product, { parameters }) {
    const { a, b, c, shares } = product;
    const kernel = tiledKernel(precisionFor(call, product), {
      parameters,
      a: loaderOf(a),
      b: loaderOf(b, !shares && isDense(c) && runsOf(c) !== 'depth'),
      looksAhead: call.info.vendor !== 'amd',
      frame: shares ? { aDtype: a.storage.dtype, bDtype: b.storage.dtype } : frameOf(product),
    });
    const groups = shares
      ? [shares.groups, 1, 1]
      : groupsOf(product, parameters.tileRows, parameters.tileCols);
    call.executor.launch(
      kernel,
      { groups, local: [workGroupSize(parameters), 1, 1] },
      productArguments(call, product),
    );
  },
};
