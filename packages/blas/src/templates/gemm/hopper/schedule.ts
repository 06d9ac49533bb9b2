/** When and how the Hopper kernel is launched. */
import { sizeOf } from '@warpline/core';
import { isKnownToBe, nativeTemplate, ONE, scalarArgument, ZERO, type Tunable } from '@warpline/kit';
import type { Call } from '../../../call.js';
import { denseMatrix } from '../../../operands/stored-matrix.js';
import { SHIPPED } from '../../shipped.js';
import { biasArguments } from '../epilogue.js';
import { triangularOf } from '../frame.js';
import { isMixed, type Operand, type Product } from '../product.js';
import { TILE_BUCKETS, type Schedule, type Tiler, type Tiling } from '../schedule.js';
import {
  blockLinesOf,
  BOX_ROWS,
  isMapped,
  parametersOf,
  PIECE_LINES,
  sharedBytesOf,
  stageBytesOf,
  sumRegistersOf,
  threadsOf,
  type Configuration,
  type HopperDtype,
  type HopperParameters,
  type Outline,
  type Supply,
} from './configuration.js';
import { HopperEstimate } from './cost.js';
import { ROW_BYTES } from './instructions.js';
import { hopperSource } from './kernel.js';
import { mapOf, mappedRuns } from './maps.js';
import { MOST_SLICES, SLICE_PADDING } from './slices.js';

const FEATURES = ['wgmma', 'tensor-maps', 'clusters'];

export const GEMM_HOPPER: Tunable<HopperParameters> = {
  name: 'gemm-hopper',
  shipped: SHIPPED,
  choices: {
    tileRows: [64, 128],
    tileCols: [64, 128, 192, 256],
    stages: [2, 3, 4, 5, 6, 8, 12],
    cluster: [1, 2],
  },
  buckets: TILE_BUCKETS,
  serves: ({ features }, { complex }) => !complex && FEATURES.every((name) => features.includes(name)),
  flaw(parameters, { memory }, { dtype }) {
    if (dtype === 'f64' && parameters.tileCols > 128)
      return 'tileCols must be at most 128, for the sums to fit in registers';
    const bytes = sharedBytesOf(parameters);
    return bytes > memory.local
      ? `a group would take ${bytes} bytes of local memory, and the device has ${memory.local}`
      : undefined;
  },
};

const hopperKernel = nativeTemplate<Configuration>('gemm_hopper', ({ dtype }, configuration) => ({
  language: 'cuda',
  code: hopperSource(dtype as HopperDtype, configuration),
  signature: parametersOf('opencl', dtype as HopperDtype, configuration),
}));

interface HopperTiling extends Tiling<HopperParameters>, Outline, Pick<Configuration, 'lean'> {
  /** The groups of a cluster that divide a tile's depth, or 1. */
  readonly slices: number;
}

/** `wgmma` reads f32 and i8 only along the depth. */
const readsLines = ({ storage }: Operand): boolean => storage.dtype !== 'f32' && storage.dtype !== 'i8';

const COPIED_LINES: Supply = { runs: 'lines', by: 'copying' };

function supplyOf(operand: Operand): Supply | undefined {
  const { storage, cols, rowStride, colStride } = operand;
  const runs = mappedRuns(operand);
  if (runs === 'depth' || (runs === 'lines' && readsLines(operand))) return { runs, by: 'map' };
  // A piece of single bytes would not fit in a warp's registers.
  if (storage.dtype === 'i8' || rowStride < 0 || colStride < 0) return undefined;
  if (colStride === 1 && (cols > 1 || rowStride !== 1)) return { runs: 'depth', by: 'copying' };
  if (rowStride !== 1) return undefined;
  return readsLines(operand) ? COPIED_LINES : { runs: 'depth', by: 'turning' };
}

/** Beside the feeding warps, a thread has room for only so many registers of sums. */
const MOST_FED_SUMS = 64;
const SLICES = [1, 2, 3, 4, 5, MOST_SLICES];

function leanSideOf({ c }: Product, { tileRows, tileCols }: HopperParameters): Configuration['lean'] {
  if (tileRows === 64 && c.rows <= tileRows - 16) return 'rows';
  return c.cols <= tileCols - 16 ? 'cols' : undefined;
}

/** The copy engine is slow at rows that are mostly past the edge. */
function isThin(operand: Operand, { runs, by }: Supply): boolean {
  return by === 'map' && runs === 'lines' && operand.rows <= PIECE_LINES && operand.storage.dtype !== 'f64';
}

function tilerOf(call: Call, product: Product): Tiler<HopperParameters, HopperTiling> | undefined {
  const { c, batchCount, offsets, gate, rounded = false } = product;
  const ofA = supplyOf(product.a);
  const ofB = supplyOf(product.b);
  if (!ofA || !ofB || offsets || gate || isMixed(product) || triangularOf(product)) return undefined;
  const dtype = call.precision.dtype as HopperDtype;
  const step = ROW_BYTES / call.precision.elementBytes;
  const valueBytes = sizeOf(call.precision.valueDtype);
  const estimate = new HopperEstimate(call, product);

  function add(tilings: HopperTiling[], parameters: HopperParameters, a: Supply, b: Supply): void {
    const { tileRows, tileCols, stages, cluster } = parameters;
    const outline = { parameters, a, b, rounded };
    if ((a.by !== 'map' || b.by !== 'map') && (cluster > 1 || sumRegistersOf(dtype, outline) > MOST_FED_SUMS))
      return;
    const lean = dtype === 'f64' ? leanSideOf(product, parameters) : undefined;
    const cost = estimate.costOf(outline, lean);
    const tiles = Math.ceil(c.rows / tileRows) * Math.ceil(c.cols / tileCols) * batchCount;
    const holdsSums = tileRows * (tileCols + SLICE_PADDING) * valueBytes <= stages * stageBytesOf(parameters);
    const mostSlices =
      cluster === 1 && holdsSums ? Math.min(product.a.cols / step, (4 * call.info.computeUnits!) / tiles) : 1;
    for (const slices of SLICES) {
      if (slices > Math.max(mostSlices, 1)) return;
      tilings.push({
        parameters,
        a,
        b,
        rounded,
        lean,
        slices,
        rows: tileRows * cluster,
        cols: tileCols,
        members: 1,
        groups: cluster * slices,
        step: step * slices,
        termsAtOnce: 4 * slices,
        // Its members are those of a batch or the parts of a sum, but not both.
        takesParts: slices === 1 && batchCount === 1,
        takesShares: slices === 1,
        cost: slices === 1 ? cost : estimate.sliceOf(cost, parameters, slices),
      });
    }
  }

  return {
    tilings(set) {
      // Rounded sums take twice the registers.
      const parameters = rounded && set.tileCols > 192 ? { ...set, tileCols: 128, stages: 6 } : set;
      const tilings: HopperTiling[] = [];
      add(tilings, parameters, ofA, ofB);
      if (isThin(product.a, ofA)) add(tilings, parameters, COPIED_LINES, ofB);
      else if (isThin(product.b, ofB)) add(tilings, parameters, ofA, COPIED_LINES);
      return tilings;
    },
  };
}

function operandArguments(operand: Operand, { runs, by }: Supply, members: number, use: 0 | 1): unknown[] {
  const { storage, origin, rows, rowStride, colStride, batchStride } = operand;
  if (by === 'map') {
    // A box of a few lines is no higher than the swizzle needs.
    const height = Math.min(
      blockLinesOf(storage.dtype as HopperDtype, runs),
      runs === 'depth' ? Math.ceil(rows / 8) * 8 : Infinity,
    );
    return [mapOf(operand, runs, members, height, use), Math.sign(batchStride)];
  }
  return [
    origin ? storage.subarray(origin) : storage,
    runs === 'depth' && by === 'copying' ? rowStride : colStride,
    batchStride,
  ];
}

/** For shares the kernel writes bare sums, to slots that it finds itself. */
function resultsOf(product: Product): Pick<Product, 'c' | 'alpha' | 'beta' | 'epilogue'> {
  const { c, shares } = product;
  return shares
    ? { c: denseMatrix(shares.sums, c.rows, c.cols), alpha: ONE, beta: ZERO, epilogue: {} }
    : product;
}

export const HOPPER: Schedule<HopperParameters, HopperTiling> = {
  tunable: GEMM_HOPPER,
  roundsF32: true,
  repacked: (_, operand) =>
    supplyOf(operand)?.by === 'map'
      ? undefined
      : operand.colStride === 1 || !readsLines(operand)
        ? 'depth'
        : 'lines',
  tiler: tilerOf,
  launch({ info, precision, executor }, product, tiling) {
    const { batchCount, partDepth, shares } = product;
    const { c, alpha, beta, epilogue } = resultsOf(product);
    const { parameters, a, b, rounded, lean, slices } = tiling;
    const dtype = precision.dtype as HopperDtype;
    const configuration: Configuration = {
      parameters,
      a,
      b,
      division: shares ? 'shares' : slices > 1 ? 'slices' : 'none',
      lean,
      rounded,
      result: c.storage.dtype,
      // The sums of parts are too few to be worth a map.
      aligned: shares || partDepth ? dtype === 'f64' : slices === 1 && mappedRuns(c) === 'depth',
      alpha: alpha.source,
      beta: isKnownToBe(beta, 0) ? undefined : beta.source,
      biased: epilogue.bias !== undefined,
      activation: epilogue.activation,
    };
    const args = operandArguments(product.a, a, batchCount, 0);
    args.push(...operandArguments(product.b, b, batchCount, 1));
    if (isMapped(dtype, configuration)) args.push(mapOf(c, 'depth', batchCount, BOX_ROWS, 2));
    // The rows of parts are whole quads, so C may have more columns than B, which warps must not read past.
    args.push(c.origin ? c.storage.subarray(c.origin) : c.storage, c.rows, product.b.rows, product.a.cols);
    args.push(
      shares?.layout.share ?? partDepth,
      batchCount,
      c.rowStride,
      c.batchStride,
      scalarArgument(precision, alpha),
    );
    if (configuration.beta) args.push(scalarArgument(precision, beta));
    if (epilogue.bias) args.push(...biasArguments(epilogue));

    const tiles = Math.ceil(c.rows / tiling.rows) * Math.ceil(c.cols / tiling.cols) * batchCount;
    const places =
      slices > 1 ? tiles : Math.floor((tiling.cost.resident * info.computeUnits!) / tiling.groups);
    const dims = {
      groups: tiling.groups * (shares?.groups ?? Math.min(tiles, places)),
      local: threadsOf(dtype, configuration),
      sharedMemory: sharedBytesOf(parameters),
      cluster: tiling.groups > 1 ? tiling.groups : undefined,
    };
    executor.launch(hopperKernel(executor.device, precision, configuration), dims, args);
  },
};
