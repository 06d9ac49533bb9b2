/** What the planner asks of a kind of device. */
import type { Schedule, Work } from '../kernel/tile.js';

/** How a pass's lines lie in global memory. */
export interface Sides {
  /** Whether neighbouring lines are nearer to each other than a line's own elements are, in the source; in the sink. */
  readonly acrossIn: boolean;
  readonly acrossOut: boolean;
  /** Whether runs across the lines start at the edges of sectors. */
  readonly aligned: boolean;
}

export interface Task extends Work, Sides {
  /** Whether each line of the source is read from both ends. */
  readonly mirrors: boolean;
}

/** What is known of a pass when a transform is divided. */
export interface Outline extends Sides {
  /** Of a line in the tile, and how much of that is not padding. */
  readonly length: number;
  readonly useful: number;
  readonly convolves: boolean;
}

/** Memory moves in pieces of this many bytes. */
export const SECTOR_BYTES = 32;

/** A device, for one precision. */
export interface Machine {
  readonly real: 'f32' | 'f64';
  /** Of a complex number. */
  readonly elementBytes: number;
  /** The lines in a vector. */
  readonly lanes: number;
  /** Lengths with a larger prime factor take Bluestein's algorithm. */
  readonly largestPrime: number;
  /** That pads to one of these times a power of two. They are few, so that many lengths share a kernel. */
  readonly paddings: readonly number[];
  /** The pass that only unfolds takes the frequencies in blocks of `width` lines, each with `length` of them. */
  readonly unfolding: { readonly length: number; readonly width: number };
  /** A batch is done in pieces that need about this much scratch memory. */
  readonly scratchBytes: number;
  /** The time for each useful element, in any unit. It is infinite if the tile does not fit. */
  costOf(outline: Outline): number;
  scheduleOf(task: Task): Schedule;
}
