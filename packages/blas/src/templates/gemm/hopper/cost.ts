/** What a group of the Hopper kernel takes. */
import { sizeOf } from '@warpline/core';
import type { Call } from '../../../call.js';
import { bytesOf, missesOf } from '../estimate.js';
import type { Operand, Product } from '../product.js';
import { ratesOf, type Rates } from '../rates.js';
import { overlapped, type Cost } from '../schedule.js';
import {
  BLOCK_LINES,
  blockLinesOf,
  feedersOf,
  PIECE_LINES,
  piecesOf,
  sharedBytesOf,
  sumRegistersOf,
  threadsOf,
  type Configuration,
  type HopperDtype,
  type HopperParameters,
  type Outline,
  type Supply,
} from './configuration.js';
import { ROW_BYTES } from './instructions.js';
import { mappedRuns } from './maps.js';

/** CUDA keeps this much shared memory for itself in each group. */
const RESERVED_BYTES = 1024;
const SECTOR_BYTES = 32;

/** Most are cycles of a unit. */
export interface HopperCosts {
  /** Over the matrix units' own time, with one warpgroup and with two. */
  readonly lone: number;
  readonly paired: number;
  /** Cycles for a row of a stage: by how it comes, if it is past the edge, if it is skipped, and if two groups share it. */
  readonly map: number;
  readonly copying: number;
  readonly turning: number;
  readonly pastEdge: number;
  readonly skipped: number;
  readonly shared: number;
  /** Besides, for a row that starts within a cache line, and within a sector of one. */
  readonly offLine: number;
  readonly offSector: number;
  /** How much longer warps take to copy a row of 16-bit elements. */
  readonly halves: number;
  /** The rows' worth of zeros that a product less deep than a step takes for each. */
  readonly shallow: number;
  /** For a warp's piece to arrive, and more from memory, for a step to, and for each step besides. */
  readonly fedLatency: number;
  readonly fedMissed: number;
  readonly latency: number;
  readonly step: number;
  /** For a byte of C whose rows are aligned, and for an element of any other. */
  readonly stored: number;
  readonly scattered: number;
  /** How much longer those take for doubles, which each thread writes itself. */
  readonly doubles: number;
  readonly ends: number;
  /** For each of a thread's sums, at a tile's end. */
  readonly leaving: number;
  readonly slicing: number;
  readonly sliceByte: number;
  /** Over a copy's time: for operands, if warps bring any, for C, and for an unaligned C. */
  readonly slowness: number;
  readonly fedSlowness: number;
  readonly writing: number;
  readonly straddling: number;
}

function residentOf({ info, precision }: Call, outline: Outline): number {
  const dtype = precision.dtype as HopperDtype;
  const isLarge =
    sumRegistersOf(dtype, outline) * threadsOf(dtype, outline) > 64 * 160 || piecesOf(outline) > 0;
  return isLarge
    ? 1
    : Math.floor((info.memory.local + RESERVED_BYTES) / (sharedBytesOf(outline.parameters) + RESERVED_BYTES));
}

/** What the groups of every form of the kernel take for one product. */
export class HopperEstimate {
  readonly #call: Call;
  readonly #product: Product;
  readonly #rates: Rates;
  readonly #costs: HopperCosts;
  /** Of a step. */
  readonly #depth: number;
  readonly #read: number;
  readonly #written: number;
  /** For an element of C: the cycles to store it and to add up its slices, and its time over a copy's. */
  readonly #storing: number;
  readonly #adding: number;
  readonly #writing: number;

  constructor(call: Call, product: Product) {
    const { a, b, c, batchCount } = product;
    const { dtype, elementBytes, valueDtype } = call.precision;
    this.#call = call;
    this.#product = product;
    this.#rates = ratesOf(call);
    const costs = (this.#costs = this.#rates.costs.hopper);
    const isAligned = mappedRuns(c) === 'depth';
    this.#depth = ROW_BYTES / elementBytes;
    this.#read = bytesOf(a, batchCount) + bytesOf(b, batchCount);
    this.#written = bytesOf(c, batchCount);
    this.#storing =
      (isAligned ? costs.stored * sizeOf(c.storage.dtype) : costs.scattered) *
      (dtype === 'f64' ? costs.doubles : 1);
    this.#adding = costs.sliceByte * sizeOf(valueDtype);
    this.#writing = isAligned ? costs.writing : costs.straddling;
  }

  /** Of a group that has a tile to itself. */
  costOf(outline: Outline, lean: Configuration['lean']): Cost {
    const costs = this.#costs;
    const { a, b, c } = this.#product;
    const { tileRows, tileCols, stages, cluster } = outline.parameters;
    const rows = Math.min(tileRows, c.rows);
    const cols = Math.min(tileCols, c.cols);
    const sums =
      (lean === 'rows' ? Math.ceil(rows / 16) * 16 : tileRows) *
      (lean === 'cols' ? Math.ceil(cols / 16) * 16 : tileCols);
    const multiplying =
      ((sums * this.#depth) / this.#rates.matrixMultiplyAdds) * (tileRows > 64 ? costs.paired : costs.lone);
    const step = overlapped(
      multiplying,
      this.#fetching(a, outline.a, tileRows, rows) +
        this.#fetching(b, outline.b, tileCols, cols) * (cluster > 1 ? costs.shared : 1),
    );
    const pieces = piecesOf(outline);
    const arriving = Math.max(
      costs.latency / (stages - 1),
      pieces &&
        ((costs.fedLatency + costs.fedMissed * missesOf(this.#rates, this.#read)) * pieces) /
          feedersOf(outline),
    );
    const reading = pieces > 0 ? costs.fedSlowness : costs.slowness;
    return {
      busy: step / this.#depth,
      waiting: (costs.step + overlapped(step, arriving) - step) / this.#depth,
      busyAtEnds: rows * cols * this.#storing,
      waitingAtEnds: costs.ends + (costs.leaving * tileCols) / 2,
      resident: residentOf(this.#call, outline),
      slowness: (this.#read * reading + this.#written * this.#writing) / (this.#read + this.#written),
    };
  }

  /** Of one among the groups that divide such a tile's depth. */
  sliceOf(whole: Cost, { tileRows, tileCols }: HopperParameters, slices: number): Cost {
    const { c } = this.#product;
    return {
      busy: whole.busy / slices,
      waiting: whole.waiting / slices,
      busyAtEnds: Math.min(tileRows, c.rows) * Math.min(tileCols, c.cols) * this.#adding,
      waitingAtEnds: whole.waitingAtEnds + this.#costs.slicing,
      resident: whole.resident,
      slowness: whole.slowness,
    };
  }

  /** For a step of an operand's `lines`, of which the product has `used`. */
  #fetching(operand: Operand, { by, runs }: Supply, lines: number, used: number): number {
    const costs = this.#costs;
    const { dtype, elementBytes } = this.#call.precision;
    const pitch = Math.max(operand.rowStride, operand.colStride) * elementBytes;
    const askew = pitch % ROW_BYTES === 0 ? 0 : pitch % SECTOR_BYTES === 0 ? costs.offLine : costs.offSector;
    if (by !== 'map') {
      const each = (askew + costs[by]) * (elementBytes < 4 ? costs.halves : 1);
      return Math.ceil(used / PIECE_LINES) * PIECE_LINES * each + lines * costs.skipped;
    }
    const block = runs === 'depth' && used < BLOCK_LINES ? 8 : blockLinesOf(dtype as HopperDtype, runs);
    const filled = Math.ceil(used / block) * block * (operand.cols < this.#depth ? costs.shallow : 1);
    return used * (askew + costs.map) + (filled - used) * costs.pastEdge;
  }
}
