/** What the benchmark asks of a library of transforms. */
import type { Workload } from '../measure.js';
import { countOf, realsOf, type FftCase } from './cases.js';

export type Floats = Float32Array | Float64Array;

/** A case that is ready to be timed. */
export interface FftRun extends Workload {
  readonly name: string;
  readonly device: string;
  /** How many members of the batch it does, if not all. */
  readonly members?: number;
  /** Some reals of the result. */
  read(start: number, length: number): ArrayLike<number> | Promise<ArrayLike<number>>;
  dispose?(): void;
}

export interface FftEntrant {
  /**
   * Plans a case, unless the library cannot do it. What it gives sets up a run, whose input is the start of the
   * benchmark's noise, but for `zerosOf` the case.
   */
  plan(each: FftCase): Promise<(() => FftRun) | undefined> | (() => FftRun) | undefined;
  dispose?(): void;
}

/** The places in each member of imaginary parts that the spectrum of reals cannot have, and on which libraries differ. */
export function zerosOf(each: FftCase): number[] {
  if (each.routine !== 'irfft') return [];
  return countOf(each.sides) % 2 === 0 ? [1, realsOf(each)[0] - 1] : [1];
}
