/**
 * GEMM for GPUs. A group walks the inner dimension a tile at a time, through two stages of local memory: the
 * next tile is fetched into registers while this one is multiplied, so each tile costs one barrier.
 */
import { sizeOf } from '@warpline/core';
import { repeat, template, type Precision } from '@warpline/kit';
import { frameCode, frameOf, groupsOf, productArguments, precisionFor, type Frame } from './frame.js';
import { loaderCode, type Loader } from './gpu-loader.js';
import { GEMM_GPU, workGroupSize, type GpuParameters } from './gpu-parameters.js';
import { operandParameters, operandStart, runsOf, type Operand } from './product.js';
import type { Schedule } from './schedule.js';

interface Configuration {
  readonly parameters: GpuParameters;
  readonly a: Loader;
  readonly b: Loader;
  readonly frame: Frame;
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
      a_fetch(a_held, a, a_shape, first_row, true, 0);
      b_fetch(b_held, b, b_shape, first_col, true, 0);
    }
    a += TILE_DEPTH * a_shape.col_stride;
    b += TILE_DEPTH * b_shape.col_stride;`;
}

const tiledKernel = template<Configuration>('gemm_tiled', (precision, { parameters, a, b, frame }) => {
  const { tileRows, tileCols, tileDepth, itemRows, itemCols, itemsAbreast } = parameters;
  const groupSize = workGroupSize(parameters);
  const share = (tileLines: number): { tileLines: number; quadsPerItem: number } => ({
    tileLines,
    quadsPerItem: (tileLines * tileDepth) / 4 / groupSize,
  });
  const framing = frameCode(precision, frame, ['TILE_ROWS', 'TILE_COLS']);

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
      a += ${operandStart('a', frame.listed)} + first_depth * a_shape.col_stride;
      b += ${operandStart('b', frame.listed)} + first_depth * b_shape.col_stride;

      uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
      uint down = warp / (ITEMS_ACROSS / ABREAST) * (32 / ABREAST) + lane / ABREAST;
      uint across = warp % (ITEMS_ACROSS / ABREAST) * ABREAST + lane % ABREAST;

      quad sums[ROW_QUADS][4][COL_QUADS] = {0};
      quad a_held[A_HELD], b_held[B_HELD], rows[2][ROW_QUADS], cols[2][COL_QUADS];

      // The first tile takes the odd part of k, so that the loop fetches only whole ones.
      uint tiles = (k + TILE_DEPTH - 1) / TILE_DEPTH;
      uint fetched = k == 0 ? 0 : k - (tiles - 1) * TILE_DEPTH;
      a_fetch(a_held, a, a_shape, first_row, false, fetched);
      b_fetch(b_held, b, b_shape, first_col, false, fetched);
      a += fetched * a_shape.col_stride;
      b += fetched * b_shape.col_stride;
      a_stash(a_tiles, a_held, a_shape);
      b_stash(b_tiles, b_held, b_shape);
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
      }

      #pragma unroll
      for (uint i = 0; i < 4 * ROW_QUADS; i++) {
        uint row = first_row + 4 * (down + i / 4 * ITEMS_DOWN) + i % 4;
        if (row < c_shape.rows) {
          #pragma unroll
          for (uint j = 0; j < COL_QUADS; j++) {
            uint col = first_col + 4 * (across + j * ITEMS_ACROSS);
            ${framing.update('row', 'col', 'sums[i / 4][i % 4][j]')}
          }
        }
      }
    }`;
});

function loaderOf(operand: Operand): Loader {
  return { runs: runsOf(operand), depthFirst: operand.colStride === 1 };
}

export const TILED: Schedule<GpuParameters> = {
  tunable: GEMM_GPU,
  termsAtOnce: 1,
  accepts: () => true,
  reads: (_, operand) => runsOf(operand) !== 'none',
  repacked: () => 'lines',
  reuseToRepack: 1024,
  // Turning B on its way to local memory costs the largest tile a tenth, and a copy costs as much as 80 rows of C.
  prefersRepackedB: ({ a, b }, { tileRows, tileCols }) =>
    tileRows * tileCols > 128 * 128 && a.rows >= 2048 && runsOf(b) === 'depth',
  speed: ({ precision }, parameters) => ({
    multiplyAdds: 128 / (precision.complex ? 4 : 1) / (sizeOf(precision.realDtype) / 4),
    elements: 36 / sizeOf(precision.valueDtype),
    saturation: workGroupSize(parameters) / 256,
  }),
  launch(call, product, parameters) {
    const { a, b } = product;
    const kernel = tiledKernel(precisionFor(call, product), {
      parameters,
      a: loaderOf(a),
      b: loaderOf(b),
      frame: frameOf(product),
    });
    const groups = groupsOf(product, parameters.tileRows, parameters.tileCols);
    call.executor.launch(
      kernel,
      { groups, local: [workGroupSize(parameters), 1, 1] },
      productArguments(call, product),
    );
  },
};
