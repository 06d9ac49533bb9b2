/** A pass is one kernel, which transforms every line of a batch on one trip through global memory. */
import type { Schedule, Work } from './tile.js';

/** How a pass reads or writes its lines. */
export interface Port {
  /** A `pair` is two reals, at twice its position and the next, taken as one complex number. */
  readonly element: 'complex' | 'real' | 'pair';
  /**
   * For the spectrum of reals, of which only the lower half is stored. `mirrored` stands for the whole of it, and
   * `folded` for the transform of the reals' pairs.
   */
  readonly symmetry?: 'mirrored' | 'folded';
  /** Whether positions from its limit on read as zero, and are not written. */
  readonly limited?: boolean;
  /** Whether it is the caller's array, where an inverse is conjugated and a result is scaled. */
  readonly outer?: boolean;
  /** Whether element `i` has the twiddle for `i * place`, which lies between two passes. */
  readonly twiddled?: boolean;
  /** Whether element `i` is at the position `i * step + place` of a longer line, and not at `i`. */
  readonly placed?: boolean;
  /** Whether its stride is 1. */
  readonly unit?: boolean;
  /** Whether the lines of a vector lie side by side, so that one access serves them all. */
  readonly adjacent?: boolean;
}

export interface Pass {
  readonly real: 'f32' | 'f64';
  /** How many axes the batch has. Each steps through the source, the sink and the line's `place`. */
  readonly rank: number;
  /** Whether the lanes of a vector have consecutive places, from a multiple of their number. */
  readonly consecutive: boolean;
  readonly source: Port;
  readonly sink: Port;
  readonly work: Work;
  readonly schedule: Schedule;
}

/** Whether a pass is all of Bluestein's algorithm for its lines, rather than the start or end of it for longer ones. */
export function hasOwnChirp({ halfIn, halfOut }: Work): boolean {
  return halfIn && halfOut;
}

/** Besides the buffers, their offsets and the axes, a kernel takes these. */
export const SCALARS = {
  /** Multiplies the imaginary parts that an outer source gives. */
  sign: 'real',
  scale_re: 'real',
  scale_im: 'real',
  from_stride: 'int',
  to_stride: 'int',
  from_limit: 'int',
  to_limit: 'int',
  step: 'int',
  /** The length that a chirp is for. */
  count: 'int',
  /** Of the complex transform that stands for a real one. */
  period: 'int',
  root_bits: 'uint',
  fold_bits: 'uint',
  line_count: 'uint',
  /** The first axis may be counted as longer than this, so that tiles stay aligned. */
  first_length: 'uint',
} as const;

export type TableName = 'twiddles' | 'roots' | 'folds' | 'chirp' | 'spectrum';

/** The tables that a kernel takes, in order. */
export function tablesOf({ source, sink, work, schedule }: Pass): TableName[] {
  const needs: Record<TableName, boolean | undefined> = {
    twiddles: schedule.radices.length > 1,
    roots: source.twiddled || sink.twiddled,
    folds: source.symmetry === 'folded' || work.unfolds !== false,
    chirp: work.halfIn || work.halfOut,
    spectrum: work.convolves,
  };
  return (Object.keys(needs) as TableName[]).filter((name) => needs[name]);
}
