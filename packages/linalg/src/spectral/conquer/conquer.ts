/** Divide and conquer for real tridiagonal and bidiagonal matrices. Every launch and product follows from the size alone. */
import type { BufferView } from '@warpline/core';
import { precisionOf } from '@warpline/kit';
import type { FloatDtype } from '../../frame/operands.js';
import type { Task } from '../../frame/task.js';
import { countIn, part, recut, type Matrices, type Members } from '../../frame/views.js';
import { FACTOR_ROWS, factorKernel, leafKernel, phaseKernel, PHASES } from './kernels.js';
import { FIELDS } from './merge.js';
import { LEAF, treeOf } from './tree.js';

/** This many indices fill a GPU with one work-item each. */
const INDICES_TO_FILL = 2 ** 15;

export interface Banded {
  /** For each member 0, d₀, e₀, d₁, ..., 0. */
  readonly band: BufferView;
  readonly side: number;
  readonly count: number;
  readonly bidiagonal: boolean;
}

export interface Conquered {
  /** A column of ascending eigenvalues, or of descending singular values. */
  readonly values: Members;
  /** If they are wanted: the right vectors, and then a bidiagonal matrix's left ones. */
  readonly vectors: readonly Matrices[];
}

/** Multiplies each half of each block of `width` by its rows of `factors`. */
function multiplyHalves(
  task: Task,
  width: number,
  halves: Matrices,
  factors: Matrices,
  into: Matrices,
): void {
  const [size, count, ld, stride] = [halves.rows, countIn(halves), halves.colStride, halves.batch!.stride];
  const multiply = (member: number, start: number, batch: Members['batch']): void => {
    const [cols, corner] = [Math.min(width, size - start), member * stride + start * (ld + 1)];
    for (let top = 0; top < cols; top += width / 2) {
      const rows = Math.min(width / 2, cols - top);
      task.blas.gemm({
        a: recut(halves, corner + top * (ld + 1), rows, rows, batch),
        b: recut(factors, corner + top, rows, cols, batch),
        c: recut(into, corner + top, rows, cols, batch),
      });
    }
  };
  // One batch goes along the whole blocks or along the members, whichever are more.
  const batched = Math.floor(size / width) > count ? Math.floor(size / width) : 0;
  for (let member = 0; batched && member < count; member++)
    multiply(member, 0, { count: batched, stride: width * (ld + 1) });
  for (let start = batched * width; start < size; start += width) multiply(0, start, { count, stride });
}

export function divideAndConquer(
  task: Task,
  { band, side, count, bidiagonal }: Banded,
  wantsVectors: boolean,
): Conquered {
  const { executor, info } = task;
  const dtype = task.precision.realDtype as FloatDtype;
  const precision = precisionOf(dtype);
  // A bidiagonal matrix gets a last column of zeros, whose vector is never mixed with another.
  const size = side + Number(bidiagonal);
  const { finest, leaves, whole } = treeOf(size);
  const state = task.alloc(dtype, count * FIELDS.length * size);
  const square = (): Matrices => task.matrices(size, size, count, dtype);
  const vectors = Array.from({ length: wantsVectors ? 1 + Number(bidiagonal) : 0 }, square);
  const problem = [band, state, size];

  const items = info.kind === 'cpu' ? 1 : LEAF;
  const [right, left = right] = vectors;
  executor.launch(
    leafKernel(precision, { bidiagonal, items }),
    { groups: [Math.ceil((8 * size) / leaves), count], local: [items, 1] },
    [...problem, finest, leaves, right?.buffer ?? state, left?.buffer ?? state, right?.colStride ?? 0],
  );

  const team = info.kind !== 'cpu' && count * size < INDICES_TO_FILL ? (info.subgroupSize ?? 1) : 1;
  const across = Math.ceil(size / items);
  const dims =
    team > 1 ? { groups: [size, count], local: [team, 1] } : { groups: [across, count], local: [items, 1] };
  let [factors, spare]: (Matrices | undefined)[] = [];
  for (let eighths = 2 * leaves; eighths <= whole; eighths *= 2) {
    for (let phase = 0; phase < PHASES; phase++)
      executor.launch(phaseKernel(precision, { bidiagonal, team }), dims, [...problem, eighths, phase]);
    for (const [isLeft, halves] of vectors.entries()) {
      factors ??= square();
      executor.launch(
        factorKernel(precision, bidiagonal),
        { groups: [across, count, Math.ceil(eighths / 8 / FACTOR_ROWS)], local: [items, 1, 1] },
        [...problem, eighths, isLeft, factors.buffer, factors.colStride],
      );
      vectors[isLeft] = spare ?? square();
      multiplyHalves(task, eighths / 8, halves, factors, vectors[isLeft]);
      spare = halves;
    }
  }
  for (const each of [factors, spare]) if (each) task.free(each.buffer);
  const batch = { count, stride: FIELDS.length * size };
  return {
    values: {
      buffer: state,
      offset: FIELDS.indexOf('VALUE') * size,
      rows: side,
      cols: 1,
      rowStride: 1,
      colStride: 0,
      batch,
    },
    vectors: vectors.map((each) => part(each, 0, 0, side, side)),
  };
}
