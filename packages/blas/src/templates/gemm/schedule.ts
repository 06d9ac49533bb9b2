/** What the GPU's ways of computing a product have in common, so that one dispatcher serves them. */
import type { DeviceInfo } from '@warpline/core';
import type { Parameters, Tunable } from '@warpline/kit';
import type { Call } from '../../call.js';
import type { Operand, Product, Runs } from './product.js';

export type MatrixShape = NonNullable<DeviceInfo['matrixShapes']>[number];

/** The part of C that a group computes. */
export type Tile = Parameters & { readonly tileRows: number; readonly tileCols: number };

/** A product takes the set of whichever bucket is estimated to be fastest for its shape, so these have no sizes. */
export const TILE_BUCKETS = { short: 0, narrow: 0, tiny: 0, small: 0, medium: 0, big: 0, large: 0 };

/** Rough figures for one compute unit. They only rank tiles and splits. */
export interface Speed {
  /** In a clock cycle: products that it sums, and elements of A and B that it takes in. */
  readonly multiplyAdds: number;
  readonly elements: number;
  /** The share of that which one group alone can keep busy. */
  readonly saturation: number;
}

export interface Schedule<Set extends Tile = Tile> {
  readonly tunable: Tunable<Set>;
  /** The terms that it is sure to add between one rounding of a sum and the next. */
  readonly termsAtOnce: number;
  accepts(call: Call, product: Product): boolean;
  /** Whether it takes the operand as it lies. If not, the operand must be repacked. */
  reads(call: Call, operand: Operand): boolean;
  /** The direction that is contiguous in a repacked operand. */
  repacked(call: Call, operand: Operand): Exclude<Runs, 'none'>;
  /** Repacking pays when each element meets this many lines of the other operand. */
  readonly reuseToRepack: number;
  /** Whether B, though it could be read as it lies, is read so much faster once repacked that this pays. */
  prefersRepackedB?(product: Product, parameters: Set): boolean;
  /** The set to use in place of one that does not suit the product. */
  adapt?(product: Product, parameters: Set): Set;
  speed(call: Call, parameters: Set): Speed;
  launch(call: Call, product: Product, parameters: Set): void;
}
