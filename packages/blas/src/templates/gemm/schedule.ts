/** What the GPU's ways of computing a product have in common, so that one planner and one dispatcher serve them. */
import type { DeviceInfo } from '@warpline/core';
import type { Parameters, Tunable } from '@warpline/kit';
import type { Call } from '../../call.js';
import type { Operand, Product, Runs } from './product.js';

export type MatrixShape = NonNullable<DeviceInfo['matrixShapes']>[number];

/** The part of C that a group computes. */
export type Tile = Parameters & { readonly tileRows: number; readonly tileCols: number };

/** A product takes the set of whichever bucket is estimated to be fastest for its shape, so these have no sizes. */
export const TILE_BUCKETS = {
  short: 0,
  narrow: 0,
  wide: 0,
  tall: 0,
  tiny: 0,
  small: 0,
  medium: 0,
  big: 0,
  large: 0,
};

/** What one group takes, roughly, in clock cycles. It only ranks the ways of doing a product. */
export interface Cost {
  /** For each element of depth: how long it keeps its compute unit busy, and how long it waits besides. */
  readonly busy: number;
  readonly waiting: number;
  /** The same for its start and its end. */
  readonly busyAtEnds: number;
  readonly waitingAtEnds: number;
  /** The groups that a unit holds at once, which work while others wait. */
  readonly resident: number;
  /** How much longer than a copy it takes to move the operands. */
  readonly slowness: number;
}

/** A way to cover C with tiles. */
export interface Tiling<Set extends Parameters = Parameters> {
  readonly parameters: Set;
  /** A tile is this much of so many members of a batch, and that many groups work on it. */
  readonly rows: number;
  readonly cols: number;
  readonly members: number;
  readonly groups: number;
  /** The depth that it takes at once. */
  readonly step: number;
  /** The terms that an element gains for each rounding of its longest sum. */
  readonly termsAtOnce: number;
  /** Whether it can do a product that has a `partDepth`, and one that has `shares`. */
  readonly takesParts: boolean;
  readonly takesShares: boolean;
  readonly cost: Cost;
}

/** A schedule, set to one product. */
export interface Tiler<Set extends Parameters = Parameters, Way extends Tiling<Set> = Tiling<Set>> {
  /** The ways in which a set can do it. There may be none, and any that take over `budget` cycles may be left out. */
  tilings(parameters: Set, budget: number): readonly Way[];
}

export interface Schedule<Set extends Parameters = Parameters, Way extends Tiling<Set> = Tiling<Set>> {
  readonly tunable: Tunable<Set>;
  /** Whether it rounds f32 operands to TF32. */
  readonly roundsF32: boolean;
  /** A schedule that it seldom beats, and by less than the estimates err. It is not weighed once that has a plan. */
  readonly yieldsTo?: Schedule;
  /** Where it would read a copy of the operand faster, or nothing else: the direction that is contiguous in that. */
  repacked(call: Call, operand: Operand): Exclude<Runs, 'none'> | undefined;
  /** Works out what all sets share for the product, if it can do that with its operands as they lie. */
  tiler(call: Call, product: Product): Tiler<Set, Way> | undefined;
  launch(call: Call, product: Product, tiling: Way): void;
}

/** The longer of two times that overlap, and a little more where they are close. */
export function overlapped(one: number, other: number): number {
  const x = one * one;
  const y = other * other;
  return Math.sqrt(Math.sqrt(x * x + y * y));
}

/** The longest time that, `overlapped` with `other`, stays within `total`. */
export function roomBeside(other: number, total: number): number {
  const x = total * total;
  const y = other * other;
  return total > other ? Math.sqrt(Math.sqrt(x * x - y * y)) : 0;
}
