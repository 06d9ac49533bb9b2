/**
 * GEMM for Hopper, in CUDA C++. Groups are persistent. In each, one thread keeps a ring of stages full with bulk
 * copies, and four warps for each 64 rows multiply them. In a cluster, two groups that lie one above the other each
 * fetch half of their tile of B for both.
 */
import { sizeOf } from '@warpline/core';
import type { ScalarSource } from '@warpline/kit';
import { ACTIVATIONS, BIAS_STEPS, type Activation } from '../epilogue.js';
import type { Runs } from '../product.js';
import { DOUBLE_FUNCTIONS, doubleTileCode } from './doubles.js';
import { INSTRUCTIONS, multiplyCode, ROW_BYTES } from './instructions.js';
import { productsCode, roundedProductsCode, storeCode } from './warpgroups.js';

export type HopperDtype = 'f16' | 'f32' | 'f64';

export type HopperParameters = {
  readonly tileRows: number;
  readonly tileCols: number;
  /** Tiles of depth that are in shared memory at once. */
  readonly stages: number;
  /** Groups in a cluster. */
  readonly cluster: number;
};

export interface Configuration {
  readonly parameters: HopperParameters;
  readonly a: Runs;
  readonly b: Runs;
  /** Whether `wgmma` sums only short runs of the depth, which are then added with rounding. */
  readonly rounded: boolean;
  /** Whether C is of the type that it is summed in. */
  readonly wide: boolean;
  /** Whether the rows of C start at multiples of 16 bytes. */
  readonly aligned: boolean;
  readonly alpha: ScalarSource;
  /** Absent when it is known to be 0. */
  readonly beta: ScalarSource | undefined;
  readonly biased: boolean;
  readonly activation: Activation | undefined;
}

/** Operands move in blocks of this many rows, and results in boxes of that many. */
export const BLOCK_LINES = 64;
export const BOX_ROWS = 16;
const SWIZZLE_BYTES = 1024;
const BARRIER_BYTES = 8;

/** Doubles along their lines move in square blocks. */
export function blockLinesOf(dtype: HopperDtype, runs: Runs): number {
  return runs === 'lines' ? ROW_BYTES / sizeOf(dtype) : BLOCK_LINES;
}

export function isMapped(dtype: HopperDtype, { aligned }: Configuration): boolean {
  return aligned && dtype !== 'f64';
}

/** The largest tiles need the registers of a whole warpgroup that does nothing but fetch. */
function movesRegisters(dtype: HopperDtype, { parameters, rounded }: Configuration): boolean {
  return parameters.tileRows === 128 && parameters.tileCols >= (dtype === 'f64' || rounded ? 128 : 256);
}

export function threadsOf(dtype: HopperDtype, configuration: Configuration): number {
  return 2 * configuration.parameters.tileRows + (movesRegisters(dtype, configuration) ? 128 : 32);
}

/** The stages and their two barriers, two boxes for each warp, and room to align them. */
export function sharedBytesOf({ tileRows, tileCols, stages }: HopperParameters): number {
  return (
    stages * ((tileRows + tileCols) * ROW_BYTES + 2 * BARRIER_BYTES) +
    2 * tileRows * ROW_BYTES +
    SWIZZLE_BYTES
  );
}

/** The kernel's parameters, as CUDA C++ or as OpenCL C declares them. */
export function parametersOf(
  language: 'cuda' | 'opencl',
  dtype: HopperDtype,
  configuration: Configuration,
): string {
  const real = dtype === 'f64' ? 'double' : 'float';
  const { wide, alpha, beta, biased } = configuration;
  const [map, space, half] =
    language === 'cuda'
      ? ['const __grid_constant__ TensorMap', '', 'unsigned short']
      : ['tensor_map', 'global ', 'half'];
  const [element, result] = [dtype === 'f16' ? half : real, wide ? real : half];
  const scalar = (name: string, source: ScalarSource): string =>
    source === 'host' ? `${real} given_${name}` : `${space}const ${element} *given_${name}`;
  const counts = 'rows cols depth part_depth members a_batched b_batched c_row_stride c_batch_stride'.split(
    ' ',
  );
  return [
    ...['a', 'b', ...(isMapped(dtype, configuration) ? ['c'] : [])].map((name) => `${map} ${name}_map`),
    `${space}${result} *c`,
    ...counts.map((name) => `unsigned ${name}`),
    scalar('alpha', alpha),
    ...(beta ? [scalar('beta', beta)] : []),
    ...(biased ? [`${space}const ${result} *bias`, BIAS_STEPS] : []),
  ].join(', ');
}

const TILE_ORDER = `
  struct Tile { unsigned row, col, member, first_depth, steps; };

  // Tiles go down bands of a few, so that those in flight share their operands in the cache.
  struct Tiles {
    unsigned down, across, depth, part_depth;

    __device__ Tile operator[](unsigned index) const {
      const unsigned BAND = 16 / CLUSTER, member = index / (down * across), place = index % (down * across);
      const unsigned top = place / (BAND * across) * BAND, height = min(BAND, down - top), inside = place - top * across;
      const unsigned first = member * part_depth, length = part_depth ? min(part_depth, depth - first) : depth;
      const unsigned row = (top + inside % height) * CLUSTER + blockIdx.x % CLUSTER;
      return {row * TILE_ROWS, inside / height * TILE_COLS, member, first, (length + TILE_DEPTH - 1) / TILE_DEPTH};
    }
  };

  struct Ring {
    unsigned stage = 0, phase = 0;
    __device__ void advance() {
      if (++stage == STAGES) stage = 0, phase ^= 1;
    }
  };`;

function produceCode(dtype: HopperDtype, { a, b }: Configuration): string {
  const place = (runs: Runs, line: string): string => (runs === 'depth' ? `at, ${line}` : `${line}, at`);
  const [aLines, bLines] = [blockLinesOf(dtype, a), blockLinesOf(dtype, b)];
  const ofB = `to + (TILE_ROWS + line) * ${ROW_BYTES}, b_map, ${place(b, 'tile.col + line')}, tile.member * b_batched, arrival`;
  return `
        for (unsigned step = 0; step < tile.steps; step++, ring.advance()) {
          const unsigned at = tile.first_depth + step * TILE_DEPTH, to = stages + ring.stage * STAGE_BYTES, arrival = full + 8 * ring.stage;
          await_phase(empty + 8 * ring.stage, ring.phase ^ 1);
          expect_bytes(arrival, STAGE_BYTES);
          for (unsigned line = 0; line < TILE_ROWS; line += ${aLines}) {
            load_box(to + line * ${ROW_BYTES}, a_map, ${place(a, 'tile.row + line')}, tile.member * a_batched, arrival);
          }
          for (unsigned line = blockIdx.x % CLUSTER * ${bLines}; line < TILE_COLS; line += CLUSTER * ${bLines}) {
            if (CLUSTER == 1) load_box(${ofB});
            else load_box_for_both(${ofB});
          }
        }`;
}

/** Defines `release`, which gives a stage back, `line`, a row of C, and `finish`, which makes an element of C from a sum. */
function consumerCode({ alpha, beta, biased, activation }: Configuration): string {
  return `
      auto release = [&](unsigned stage) {
        if (CLUSTER == 1 && lane == 0) arrive(empty + 8 * stage);
        if (CLUSTER > 1 && lane < CLUSTER) arrive_at(empty + 8 * stage, lane);
      };
      auto line = [&](unsigned row) { return c + (tile.member * c_batch_stride + row * c_row_stride); };
      auto finish = [&](real sum, unsigned row, unsigned col) {
        real x = ${alpha === 'host' ? '' : 'alpha == 0 ? 0 : '}alpha * sum;
        const bool exists = row < rows && col < cols;
        ${beta ? 'if (beta != 0 && exists) x = fma(beta, widen(line(row)[col]), x);' : ''}
        ${biased ? 'if (exists) x += widen(bias[bias_origin + row * bias_row_step + col * bias_col_step]);' : ''}
        return ${activation ? ACTIVATIONS[activation] : 'x'};
      };
`;
}

export function hopperSource(dtype: HopperDtype, configuration: Configuration): string {
  const { parameters, a, b, rounded, wide, aligned, alpha, beta } = configuration;
  const isDouble = dtype === 'f64';
  const setRegisters = (change: string, count: number): string =>
    movesRegisters(dtype, configuration)
      ? `asm volatile("setmaxnreg.${change}.sync.aligned.u32 ${count};");`
      : '';
  const scalar = (name: string, source: ScalarSource): string =>
    `const real ${name} = ${source === 'host' ? `given_${name}` : `widen(*given_${name})`};`;
  return `${INSTRUCTIONS}
  ${isDouble ? DOUBLE_FUNCTIONS : multiplyCode(dtype === 'f16' ? 'f16' : 'tf32', parameters.tileCols, [a === 'lines', b === 'lines'])}
  typedef ${isDouble ? 'double' : 'float'} real;
  typedef ${wide ? 'real' : 'unsigned short'} result;
  constexpr unsigned TILE_ROWS = ${parameters.tileRows}, TILE_COLS = ${parameters.tileCols}, TILE_DEPTH = ${ROW_BYTES / sizeOf(dtype)};
  constexpr unsigned STAGES = ${parameters.stages}, CLUSTER = ${parameters.cluster}, WARPS = TILE_ROWS / 16;
  constexpr unsigned A_BLOCKS = TILE_ROWS / 64, B_BLOCKS = TILE_COLS / 64, BLOCK_BYTES = ${BLOCK_LINES * ROW_BYTES};
  constexpr unsigned STAGE_BYTES = (A_BLOCKS + B_BLOCKS) * BLOCK_BYTES, BOX_BYTES = ${BOX_ROWS * ROW_BYTES}, BOX_COLS = ${ROW_BYTES} / sizeof(result);
  ${TILE_ORDER}

  __device__ real widen(real x) { return x; }
  __device__ float widen(unsigned short bits) { return from_half(bits); }

  // The copy engine's swizzle: each row permutes its runs of 16 bytes.
  __device__ result *in_box(char *box, unsigned row, unsigned col) {
    return (result *)(box + row * ${ROW_BYTES} + (col * (unsigned)sizeof(result) ^ row % 8 * 16));
  }

  extern "C" __global__ void __launch_bounds__(${threadsOf(dtype, configuration)}, 1) gemm_hopper(${parametersOf('cuda', dtype, configuration)}) {
    extern __shared__ char room[];
    const unsigned start = __cvta_generic_to_shared(room), stages = (start + ${SWIZZLE_BYTES - 1}) & ~${SWIZZLE_BYTES - 1}u;
    char *const boxes = room + (stages - start) + STAGES * STAGE_BYTES;
    const unsigned full = stages + STAGES * STAGE_BYTES + 2 * WARPS * BOX_BYTES, empty = full + 8 * STAGES;
    const unsigned warp = __shfl_sync(~0u, threadIdx.x / 32, 0), lane = threadIdx.x % 32;
    if (threadIdx.x == 0) {
      prefetch(a_map);
      prefetch(b_map);
      for (unsigned stage = 0; stage < STAGES; stage++) {
        init_barrier(full + 8 * stage, 1);
        init_barrier(empty + 8 * stage, WARPS * CLUSTER);
      }
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    if (CLUSTER == 1) __syncthreads();
    else sync_cluster();

    const Tiles tiles = {(rows - 1) / (TILE_ROWS * CLUSTER) + 1, (cols - 1) / TILE_COLS + 1, depth, part_depth};
    const unsigned first = blockIdx.x / CLUSTER, count = tiles.down * tiles.across * members, stride = gridDim.x / CLUSTER;
    Ring ring;
    if (warp >= WARPS) {
      ${setRegisters('dec', 40)}
      for (unsigned index = first; index < count && threadIdx.x == 32 * WARPS; index += stride) {
        const Tile tile = tiles[index];
        ${produceCode(dtype, configuration)}
      }
    } else {
      ${setRegisters('inc', 232)}
      ${scalar('alpha', alpha)}
      ${beta ? scalar('beta', beta) : ''}
      real sums[TILE_COLS / 2];
      for (unsigned index = first, turn = 0; index < count; index += stride) {
        const Tile tile = tiles[index];
        ${consumerCode(configuration)}
        ${isDouble ? doubleTileCode(a, b, aligned) : (rounded ? roundedProductsCode : productsCode)(a, b) + storeCode(wide, isMapped(dtype, configuration))}
      }
      if (lane == 0) await_stores<0>();
    }
    // A group's barriers must outlive its partner's last arrival.
    if (CLUSTER > 1) sync_cluster();
  }`;
}
