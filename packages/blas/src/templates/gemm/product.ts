/** A product as the schedules see it: C is row-major, and A and B are described alike. */
import type { BufferView } from '@warpline/core';
import { startOf, type StoredScalar } from '@warpline/kit';
import { matrixArguments, type StoredMatrix } from '../../operands/stored-matrix.js';
import type { Epilogue } from './epilogue.js';

export interface Operand extends StoredMatrix {
  /** Whether zeros fill each contiguous row or column up to a whole run. */
  readonly padded?: boolean;
}

/** How the steps of all tiles, laid end to end, are dealt to groups. The sums of group g for tile t are in slot g + t. */
export interface Shares {
  readonly sums: BufferView;
  readonly groups: number;
  /** A tile's size, the tiles of a member and of all, the steps of a tile, and those of a group. */
  readonly layout: Readonly<
    Record<'rows' | 'cols' | 'down' | 'across' | 'tiles' | 'steps' | 'share', number>
  >;
}

export const SHARES_TYPE = 'typedef struct { uint rows, cols, down, across, tiles, steps, share; } Shares;';

export interface Product {
  /** The rows of A and the columns of B are both called lines, and their length is the depth. */
  readonly a: Operand;
  /** Transposed: n×k. */
  readonly b: Operand;
  /** Of the call's dtype, or of the wider one that it is summed in. */
  readonly c: StoredMatrix;
  readonly alpha: StoredScalar;
  readonly beta: StoredScalar;
  readonly batchCount: number;
  /** For each member of a batch that is not evenly spaced: where its A, B and C start, in batch strides. */
  readonly offsets?: BufferView;
  /** When not 0, C and `batchCount` are those of parts, each of which sums this much of the depth of a member. */
  readonly partDepth: number;
  /** When given, the schedule only leaves its sums there. */
  readonly shares?: Shares;
  readonly epilogue: Epilogue;
  /** Whether matrix units, which truncate, sum only short runs of the depth, and those are added with rounding. */
  readonly rounded?: boolean;
  /** One `u32`. The product is done only if that is not 0. For the schedule that needs no matrix units. */
  readonly gate?: BufferView;
}

/** The product for the members of an evenly spaced batch from `first` to before `end`. */
export function membersOf(product: Product, first: number, end: number): Product {
  const moved = (operand: Operand): Operand => ({
    ...operand,
    origin: operand.origin + first * operand.batchStride,
    batchStride: end - first > 1 ? operand.batchStride : 0,
  });
  return {
    ...product,
    a: moved(product.a),
    b: moved(product.b),
    c: moved(product.c),
    batchCount: end - first,
  };
}

/** How an operand divides into aligned runs: of adjacent `lines` at one depth, of steps in `depth` on one line, or `none`. */
export type Runs = 'lines' | 'depth' | 'none';

export function runsOf(operand: Operand, length = 4, padded = operand.padded): Runs {
  const { storage, origin, rows, cols, rowStride, colStride, batchStride } = operand;
  const start = startOf(storage) + origin;
  if (storage.length === 0 || start % length !== 0 || batchStride % length !== 0) return 'none';
  if (rowStride === 1 && (padded || rows % length === 0) && colStride % length === 0) return 'lines';
  if (colStride === 1 && (padded || cols % length === 0) && rowStride % length === 0) return 'depth';
  return 'none';
}

/** Whether one factor is f32 and the other is f16 or bf16. The call is then in f32. */
export function isMixed({ a, b }: Product): boolean {
  return a.storage.dtype !== b.storage.dtype;
}

/** Needs `name_element`, from `Precision.reader`. */
export function operandParameters(name: string): string {
  return `global ${name}_element *${name}, Shape ${name}_shape, uint ${name}_batch_stride`;
}

export function operandArguments(operand: StoredMatrix): unknown[] {
  return [...matrixArguments(operand), operand.batchStride];
}

/** OpenCL C for the position of an operand's first element in the member `batch`. */
export function operandStart(name: 'a' | 'b' | 'c', listed: boolean): string {
  return `${name}_shape.origin + ${listed ? `offsets[3 * batch + ${'abc'.indexOf(name)}]` : 'batch'} * ${name}_batch_stride`;
}
