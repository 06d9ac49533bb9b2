/**
 * Householder reduction to a real tridiagonal or bidiagonal matrix, in panels. A line takes two launches: its product with
 * the trailing matrix, and a step. After each panel one GEMM brings the trailing matrix up to date.
 */
import { matrix } from '@warpline/blas';
import type { BufferView } from '@warpline/core';
import { parametersFor, template } from '@warpline/kit';
import type { Task } from '../../frame/task.js';
import { copyMatrices } from '../../frame/transfer.js';
import { countIn, memberOf, part, recut, roundUp, type Matrices } from '../../frame/views.js';
import { cpuProductKernel } from './cpu-product.js';
import { FUSED_COLUMNS, fusedKernel } from './fused.js';
import { DOT_ITEMS, gpuProductKernel } from './gpu-product.js';
import {
  REDUCTION,
  STEP_ROWS,
  type Extent,
  type Places,
  type ReductionParameters,
  type Side,
} from './layout.js';
import { stepKernel } from './step.js';

/** With fewer panels than this, a graph costs more than it saves. */
const PANELS_TO_REPLAY = 6;
/** However large the batch, this many columns are quicker with one launch each. */
const LEAST_FUSED = 128;
const [FUSED_ROWS, FUSED_ITEMS] = [4, { least: 32, most: 256 }];
/** A core is not worth waking for fewer elements. */
const ELEMENTS_PER_CORE = 2 ** 15;
const NEVER = 2 ** 31;

/** Reflectors, as columns with zeros above a unit diagonal. */
export interface StoredReflectors {
  readonly vectors: Matrices;
  readonly tau: Matrices;
}

export interface Reduced {
  /** For each member 0, d₀, e₀, d₁, ..., 0: the diagonal, and the one above it. */
  readonly band: BufferView;
  /** The matrix is Q·T·Qᴴ with Q from `left`, or Q·B·Pᵀ with P from `right`. */
  readonly left: StoredReflectors;
  readonly right: StoredReflectors;
}

const extentOf = ({ rows, cols, colStride, batch }: Matrices): Extent => ({
  rows,
  cols,
  ld: colStride,
  stride: batch!.stride,
});

const advanceKernel = template<null>(
  'reduction_advance',
  () => 'kernel void reduction_advance(global uint *panel_start, uint width) { *panel_start += width; }',
);

/** Enqueues the work of one line, which is `turn` columns into its panel. */
type Reflect = (side: Side, turn: number, places: Places) => void;

class Reduction implements Reduced {
  readonly band: BufferView;
  readonly left: StoredReflectors;
  readonly right: StoredReflectors;
  readonly #task: Task;
  readonly #a: Matrices;
  readonly #isHermitian: boolean;
  readonly #parameters: ReductionParameters;
  /** Those that share one member's product. */
  readonly #groups: number;
  /** For the even and the odd steps. */
  readonly #places: readonly [Places, Places];
  readonly #work: BufferView<Task['dtype']>;
  readonly #panelStart: BufferView<'u32'>;

  constructor(task: Task, a: Matrices, isHermitian: boolean, keepsReflectors: boolean) {
    const count = countIn(a);
    this.#task = task;
    this.#a = a;
    this.#isHermitian = isHermitian;
    this.#parameters = parametersFor(task, REDUCTION, a.rows);
    const { panelWidth, tileSize, groups } = this.#parameters;
    const [down, across] = [Math.ceil(a.rows / tileSize), Math.ceil(a.cols / tileSize)];
    const isCpu = task.info.kind === 'cpu';
    this.#groups = isCpu
      ? Math.ceil(Math.min((task.info.computeUnits ?? 1) / count, (a.rows * a.cols) / ELEMENTS_PER_CORE))
      : Math.min(Math.ceil(groups / count), isHermitian ? (down * (down + 1)) / 2 : down * across);

    const pitch = down * tileSize + STEP_ROWS;
    const [product, entry] = [pitch + STEP_ROWS, 2 * pitch + STEP_ROWS];
    let stride = 0;
    const take = (length: number): number =>
      (stride += roundUp(length, STEP_ROWS)) - roundUp(length, STEP_ROWS);
    const [line, nextLine] = [take(entry + pitch), take(entry + pitch)];
    // The last slot stays zero.
    const slots = 2 * panelWidth + 1;
    const [own, other] = [take(slots * pitch), take(slots * pitch)];
    const [dots, forms] = [take(slots), take(this.#groups)];
    const parts = take((isCpu ? this.#groups : down) * pitch);
    const even = { stride, pitch, line, next_line: nextLine, product, entry, own, other, dots, parts, forms };
    this.#places = [even, { ...even, line: nextLine, next_line: line, own: other, other: own }];

    const reflectors = (rows: number): StoredReflectors => ({
      vectors: keepsReflectors ? task.matrices(rows, a.cols, count) : task.matrices(0, 1, count),
      tau: matrix(task.alloc(task.dtype, count * a.cols), {
        rows: a.cols,
        cols: 1,
        batch: { count, stride: a.cols },
      }),
    });
    this.left = reflectors(a.rows);
    this.right = isHermitian ? this.left : reflectors(a.cols);
    this.band = task.alloc(task.precision.realDtype, count * (2 * a.cols + 1));
    this.#work = task.alloc(task.dtype, count * stride);
    this.#panelStart = task.alloc('u32', 1);
  }

  /** The very first line is zero, so its reflector is the identity, and its step only fetches a column. */
  run(): void {
    const task = this.#task;
    const results = new Set([this.band, this.left.vectors.buffer, this.right.vectors.buffer]);
    for (const buffer of [this.#work, this.#panelStart, ...results]) task.executor.clear(buffer);
    const blocked = this.#blockedColumns();
    this.#inPanels(
      blocked,
      (...line) => this.#blockedLine(...line),
      (done) => this.#updateFrom(done),
    );
    if (blocked < this.#a.cols) task.borrowing(() => this.#finishFused(blocked));
    task.free(this.#work);
  }

  #blockedColumns(): number {
    const [{ rows, cols }, { fusedSide, panelWidth }] = [this.#a, this.#parameters];
    if (this.#task.info.kind === 'cpu') return cols;
    const fused = Math.min(fusedSide, Math.max(LEAST_FUSED, fusedSide / Math.sqrt(countIn(this.#a))));
    return Math.min(cols, roundUp(Math.max(rows - fused, 0), panelWidth));
  }

  /** Takes so many columns. One captured panel serves for all that are whole. */
  #inPanels(columns: number, reflect: Reflect, afterPanel?: (done: number) => void): void {
    const [{ executor, precision }, { panelWidth }] = [this.#task, this.#parameters];
    const [even, odd] = this.#places;
    const panel = (width: number): void => {
      for (let turn = 0; turn < width; turn++) {
        if (this.#isHermitian) reflect('hermitian', turn, turn % 2 ? odd : even);
        else {
          reflect('columns', turn, even);
          reflect('rows', turn, odd);
        }
      }
      executor.launch(advanceKernel(precision, null), { global: 1 }, [this.#panelStart, width]);
    };
    const replays = columns >= PANELS_TO_REPLAY * panelWidth && !executor.device.capturing;
    const graph = replays ? executor.stream.capture(() => panel(panelWidth)) : undefined;
    try {
      for (let done = 0; done < columns; done += panelWidth) {
        if (graph && done + panelWidth <= columns) executor.stream.replay(graph);
        else panel(Math.min(panelWidth, columns - done));
        afterPanel?.(done + panelWidth);
      }
    } finally {
      graph?.dispose();
    }
  }

  #finishFused(origin: number): void {
    const [task, whole, count] = [this.#task, this.#a, countIn(this.#a)];
    const trailing = recut(
      whole,
      origin * (whole.colStride + 1),
      whole.rows - origin,
      whole.cols - origin,
      whole.batch,
    );
    // The panels have updated only the lower triangle.
    const a = this.#isHermitian && origin > 0 ? task.matrices(trailing.rows, trailing.cols, count) : trailing;
    if (a !== trailing) copyMatrices(task, trailing, a, 'hermitian');
    const height = Math.max(2 ** Math.ceil(Math.log2(a.rows)), FUSED_ROWS * FUSED_ITEMS.least);
    const items = Math.min(height / FUSED_ROWS, FUSED_ITEMS.most, task.info.limits.maxWorkGroupSize);
    const shape = {
      items,
      rows: Math.ceil(height / items),
      subgroups: Math.ceil(items / (task.info.subgroupSize ?? 1)),
    };
    const launch = (side: Side, turn: number, places: Places, primes = false): void =>
      task.executor.launch(
        fusedKernel(task.precision, { side, ...shape }),
        {
          groups: [Math.ceil((side === 'rows' ? a.rows : a.cols) / FUSED_COLUMNS), count],
          local: [items, 1],
        },
        [...this.#common(turn, a, places), Number(primes), origin, ...this.#results(side)],
      );
    launch(this.#isHermitian ? 'hermitian' : 'rows', 0, this.#places[1], true);
    this.#inPanels(a.cols, launch);
  }

  #common(turn: number, a: Matrices, places: Places): unknown[] {
    return [this.#panelStart, turn, a.buffer, extentOf(a), this.#work, places];
  }

  #results(side: Side): unknown[] {
    const { vectors, tau } = side === 'rows' ? this.left : this.right;
    return [this.band, tau.buffer, vectors.buffer, extentOf(vectors)];
  }

  #blockedLine(side: Side, turn: number, places: Places): void {
    const { executor, precision, info } = this.#task;
    const [a, groups, count] = [this.#a, this.#groups, countIn(this.#a)];
    const { panelWidth, tileSize, itemsAcross, slices } = this.#parameters;
    const terms = 2 * turn + Number(side === 'rows');
    const common = [...this.#common(turn, a, places), terms];
    let parts = [groups, NEVER];
    if (info.kind === 'cpu') {
      executor.launch(cpuProductKernel(precision, side), { groups: [groups, count], local: [1, 1] }, common);
    } else {
      const items = (itemsAcross * tileSize) / 4;
      const dims = {
        groups: [Math.floor((terms * DOT_ITEMS) / items) + 1 + groups, count],
        local: [items, 1],
      };
      executor.launch(gpuProductKernel(precision, { side, tileSize, itemsAcross }), dims, common);
      parts = [Math.ceil((side === 'rows' ? a.rows : a.cols) / tileSize), tileSize];
    }
    executor.launch(
      stepKernel(precision, { side, slices, depth: 2 * panelWidth }),
      { groups: [Math.ceil(a.rows / STEP_ROWS), count], local: [STEP_ROWS * slices, 1] },
      [...common, ...parts, groups, ...this.#results(side)],
    );
  }

  #updateFrom(start: number): void {
    const [a, { own, other, pitch, stride }] = [this.#a, this.#places[0]];
    const count = countIn(a);
    if (start >= a.cols) return;
    const panel = (offset: number, length: number): Matrices =>
      matrix(this.#work.subarray(offset + start), {
        rows: length - start,
        cols: 2 * this.#parameters.panelWidth,
        layout: 'column-major',
        ld: pitch,
        batch: count > 1 ? { count, stride } : undefined,
      });
    const trailing = part(count > 1 ? a : memberOf(a, 0), start, start, a.rows - start, a.cols - start);
    const update = { a: panel(own, a.rows), b: panel(other, a.cols).H, c: trailing, alpha: -1, beta: 1 };
    if (this.#isHermitian && count === 1) this.#task.blas.gemmt({ ...update, uplo: 'lower' });
    else this.#task.blas.gemm(update);
  }
}

/**
 * `a` is a working matrix with no fewer rows than columns, and is overwritten. Its largest element is about 1, and zeros
 * pad its columns to whole quads.
 */
export function reduce(
  task: Task,
  a: Matrices,
  to: 'tridiagonal' | 'bidiagonal',
  keepsReflectors: boolean,
): Reduced {
  const reduction = new Reduction(task, a, to === 'tridiagonal', keepsReflectors);
  reduction.run();
  return reduction;
}
