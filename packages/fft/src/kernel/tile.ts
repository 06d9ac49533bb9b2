/**
 * How a group works through its tile: some lines of a batch, in local memory.
 *
 * An element's place in a line has a digit for each radix, the first most significant. A stage transforms one digit in
 * place, so one barrier is enough between stages. Going down the digits takes elements in their natural order and leaves
 * the digits reversed, and going up does the opposite. The step that meets global memory undoes the reversal.
 */
import { productOf, range } from '../factors.js';

/** A sweep over the tile. The first reads global memory, and the last writes it. */
export interface Step {
  /** `down` and `up` are stages. `convolve` is the last one down, a product with a spectrum and the first one up. */
  readonly kind: 'down' | 'up' | 'convolve' | 'copy' | 'unfold';
  /** Of a stage. */
  readonly digit?: number;
  /** Whether the first digit changes fastest from one unit of work to the next, rather than the last. */
  readonly reversed: boolean;
  /** Whether the line changes faster still. */
  readonly across: boolean;
}

export interface Schedule {
  readonly radices: readonly number[];
  readonly steps: readonly Step[];
  /** The lines in one vector, and the vectors in a tile. */
  readonly lanes: number;
  readonly vectors: number;
  readonly workGroupSize: number;
  /** In the tile, of a vector of lines and then of each digit. */
  readonly strides: readonly number[];
  /** A stage with more twiddles than this reads only the powers of two, and multiplies those. */
  readonly mostTwiddles: number;
  /** A work-item's turns at a step are unrolled if they hold no more elements than this. */
  readonly mostUnrolled: number;
}

/** What a kernel does between its loads and its stores. */
export interface Work {
  /** Of a line in the tile. */
  readonly length: number;
  /** Whether it transforms, multiplies by a spectrum, conjugates and transforms again. */
  readonly convolves: boolean;
  /** Whether the upper half of a line is zeros on the way in; and of no use on the way out. */
  readonly halfIn: boolean;
  readonly halfOut: boolean;
  /** Whether it ends by making the spectrum of reals from that of their pairs. `only` leaves out the transform. */
  readonly unfolds: boolean | 'only';
}

/** How global memory is met: across neighbouring lines, along each line, or along them in a step of its own. */
export type Access = 'across' | 'along' | 'staged';

export function stepsOf(work: Work, stages: number, source: Access, sink: Access): Step[] {
  const unfold: Step = { kind: 'unfold', reversed: false, across: sink === 'across' };
  if (work.unfolds === 'only') return [unfold];
  const stage = (kind: Step['kind'], digit: number): Step => ({
    kind,
    digit,
    reversed: digit === stages - 1,
    across: false,
  });
  const down = range(stages).map((digit) => stage('down', digit));
  const up = range(stages).map((digit) => stage('up', stages - 1 - digit));
  const both = [...down.slice(0, -1), stage('convolve', stages - 1), ...up.slice(1)];
  const steps = work.convolves ? both : work.unfolds ? up : down;
  if (source === 'staged') steps.unshift({ kind: 'copy', reversed: steps === up, across: false });
  if (work.unfolds) steps.push(unfold);
  else if (sink === 'staged') steps.push({ kind: 'copy', reversed: steps === down, across: false });
  return steps.map((step, at) =>
    (at === 0 && source === 'across') || (at === steps.length - 1 && sink === 'across')
      ? { ...step, across: true }
      : step,
  );
}

/** How many elements of a line the stage that meets global memory works on, if it skips the upper half. */
export function lowerHalfOf(length: number, radix: number): number {
  return (Math.ceil(radix / 2) * length) / radix;
}

/** A step's units of work in one line. */
export interface Walk {
  readonly units: number;
  /** The digits that a unit's number has, the fastest first. */
  readonly digits: readonly number[];
  /** The digit that differs among a unit's own elements. */
  readonly own?: number;
}

export function walkOf(work: Work, radices: readonly number[], lanes: number, step: Step): Walk {
  const { length } = work;
  if (work.unfolds === 'only') return { units: length, digits: [] };
  const order = step.reversed ? range(radices.length) : range(radices.length).reverse();
  const isHalf = work.halfIn && work.halfOut;
  if (step.kind === 'unfold') return { units: Math.floor(length / (isHalf ? 4 : 2)) + 1, digits: order };
  // Neighbouring work-items of a GPU copy neighbouring elements. A CPU copies a run of them in each turn.
  const own = step.kind === 'copy' && lanes > 1 ? order[0] : step.digit;
  const elements = step.kind === 'copy' && isHalf ? lowerHalfOf(length, radices[0]!) : length;
  const units = Math.ceil(elements / (own === undefined ? 1 : radices[own]!));
  return { units, digits: order.filter((digit) => digit !== own), own };
}

/** The strides of a tile that has `pads[0]` more places after each vector of lines, and so on for each digit. */
export function stridesOf(radices: readonly number[], pads: readonly number[]): number[] {
  const strides = [1];
  for (let digit = radices.length - 1; digit >= 0; digit--)
    strides.unshift(strides[0]! * radices[digit]! + (pads[digit] ?? 0));
  return strides;
}

/** A stage's part of the table of twiddles: some `powers` of a root of `order`, each raised to every index below `count`. */
export interface TwiddleRows {
  readonly start: number;
  readonly order: number;
  readonly count: number;
  readonly powers: readonly number[];
  readonly indexStride: number;
  readonly powerStride: number;
}

/** For each digit but the last, which has none. */
export function twiddleRowsOf({ radices, lanes, mostTwiddles }: Schedule): TwiddleRows[] {
  let end = 0;
  return radices.slice(0, -1).map((radix, digit) => {
    const count = productOf(radices.slice(digit + 1));
    const order = count * radix;
    const powers = range(radix).filter(
      (power) => power > 0 && (order <= mostTwiddles || !(power & (power - 1))),
    );
    const start = end;
    end += count * powers.length;
    const [indexStride, powerStride] = lanes > 1 ? [powers.length, 1] : [1, count];
    return { start, order, count, powers, indexStride, powerStride };
  });
}
