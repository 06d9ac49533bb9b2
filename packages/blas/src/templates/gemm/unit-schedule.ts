/** When and how the kernel for matrix units is launched. */
import { sizeOf, type DeviceInfo, type Dtype } from '@warpline/core';
import { groupFlaw, powersOfTwo, type Tunable } from '@warpline/kit';
import type { Call } from '../../call.js';
import type { OperandDtype } from '../../dtypes.js';
import { SHIPPED } from '../shipped.js';
import { frameOf, groupsOf, productArguments, precisionFor } from './frame.js';
import { HOPPER } from './hopper/schedule.js';
import { isMixed, runsOf, type Operand, type Product, type Runs } from './product.js';
import type { Packing } from './repack.js';
import { TILE_BUCKETS, type MatrixShape, type Schedule, type Tiler } from './schedule.js';
import { unitCostOf } from './unit-cost.js';
import { localBytesOf, stagedOf, unitKernel, type UnitParameters } from './unit-kernel.js';
import { runLengthOf } from './unit-staging.js';

/** More sums than this do not fit in a work-item's registers. */
const MAX_SUM_BYTES = 512;

function shapeFor({ matrixShapes }: DeviceInfo, staged: Dtype): MatrixShape | undefined {
  return matrixShapes?.find(({ input }) => input === (staged === 'f32' ? 'tf32' : staged));
}

export const GEMM_UNITS: Tunable<UnitParameters> = {
  name: 'gemm-matrix-units',
  shipped: SHIPPED,
  choices: {
    tileRows: powersOfTwo(16, 256),
    tileCols: powersOfTwo(16, 256),
    tileDepthRuns: powersOfTwo(4, 16),
    subgroupsDown: powersOfTwo(1, 8),
    subgroupsAcross: powersOfTwo(1, 8),
  },
  buckets: TILE_BUCKETS,
  serves: (info, { dtype }) => info.kind !== 'cpu' && shapeFor(info, dtype) !== undefined,
  flaw(parameters, info, precision) {
    const { tileRows, tileCols, subgroupsDown, subgroupsAcross } = parameters;
    const { dtype, valueDtype } = precision;
    const items = subgroupsDown * subgroupsAcross * info.subgroupSize!;
    if (Math.min(tileRows / subgroupsDown, tileCols / subgroupsAcross) < 16)
      return 'a subgroup must get at least 16 rows and 16 columns';
    if ((tileRows * tileCols * sizeOf(valueDtype)) / items > MAX_SUM_BYTES)
      return `a work-item must hold at most ${MAX_SUM_BYTES} bytes of sums`;
    const inputs = { aDtype: dtype, bDtype: dtype };
    const bytes = localBytesOf(precision, inputs, parameters, shapeFor(info, dtype)!, ['lines', 'depth']);
    return groupFlaw(info, precision, items, bytes / sizeOf(valueDtype));
  },
};

const runsIn = (staged: Dtype, operand: Operand): Runs => runsOf(operand, runLengthOf(staged));

function repackedFor(staged: Dtype, operand: Operand): Packing {
  // Fragments of bytes are read four at a time only along the depth.
  const best = operand.colStride === 1 || staged === 'i8' ? 'depth' : 'lines';
  return runsIn(staged, operand) === best ? undefined : best;
}

/** `fit` gives the set that runs in place of a tuned one. */
function tilerOf(
  call: Call,
  product: Product,
  fit = (set: UnitParameters): UnitParameters => set,
): Tiler<UnitParameters> | undefined {
  const { a, b, gate } = product;
  const staged = stagedOf({ aDtype: a.storage.dtype, bDtype: b.storage.dtype });
  if (gate || runsIn(staged, a) === 'none' || runsIn(staged, b) === 'none') return undefined;
  const stagedCall = call.in(staged as OperandDtype);
  return {
    tilings(set) {
      const parameters = fit(set);
      const { tileRows: rows, tileCols: cols, tileDepthRuns, subgroupsDown, subgroupsAcross } = parameters;
      const step = tileDepthRuns * runLengthOf(staged);
      const subgroups = subgroupsDown * subgroupsAcross;
      return [
        {
          parameters,
          rows,
          cols,
          members: 1,
          groups: 1,
          step,
          termsAtOnce: 4,
          takesParts: true,
          takesShares: false,
          cost: unitCostOf(stagedCall, product, { rows, cols, step, subgroups }),
        },
      ];
    },
  };
}

export const MATRIX_UNITS: Schedule<UnitParameters> = {
  tunable: GEMM_UNITS,
  roundsF32: true,
  yieldsTo: HOPPER,
  repacked: ({ precision }, operand) => repackedFor(precision.dtype, operand),
  tiler: (call, product) => (isMixed(product) ? undefined : tilerOf(call, product)),
  launch(call, product, { parameters }) {
    const { info, executor } = call;
    const subgroupSize = info.subgroupSize!;
    const frame = frameOf(product);
    const staged = stagedOf(frame);
    const kernel = unitKernel(precisionFor(call, product), {
      parameters,
      shape: shapeFor(info, staged)!,
      subgroupSize,
      a: runsIn(staged, product.a),
      b: runsIn(staged, product.b),
      rounded: product.rounded ?? false,
      frame,
    });
    const groups = groupsOf(product, parameters.tileRows, parameters.tileCols);
    const local = [parameters.subgroupsDown * parameters.subgroupsAcross * subgroupSize, 1, 1];
    executor.launch(kernel, { groups, local }, productArguments(call, product));
  },
};

/** The nearest set to a tuned one whose planes of pieces fit in 48 KiB, and whose rounded sums fit in registers. */
function forPieces(parameters: UnitParameters): UnitParameters {
  const [tileRows, tileCols] = [Math.min(parameters.tileRows, 64), Math.min(parameters.tileCols, 128)];
  const subgroupsDown = Math.min(tileRows / 16, tileCols === 16 ? 4 : 2);
  const subgroupsAcross = Math.min(tileCols / 16, 4 / subgroupsDown);
  return { tileRows, tileCols, tileDepthRuns: 4, subgroupsDown, subgroupsAcross };
}

/** Mixed products, in bf16 pieces. */
export const IN_PIECES: Schedule<UnitParameters> = {
  ...MATRIX_UNITS,
  roundsF32: false,
  repacked: (_, operand) => repackedFor('bf16', operand),
  tiler: (call, product) =>
    isMixed(product) && shapeFor(call.info, 'bf16') ? tilerOf(call, product, forPieces) : undefined,
};
