/** Draws transforms, so that a mean over them says something of lengths that nobody has tried. */
import { randomFloats } from '../random.js';

export type Real = 'f32' | 'f64';

/** A batch of contiguous transforms over all of `sides`. No result is scaled. */
export interface FftCase {
  readonly routine: 'fft' | 'rfft' | 'irfft';
  readonly real: Real;
  readonly sides: readonly number[];
  readonly batch: number;
}

export const FAMILIES = ['short', 'long', 'rough'] as const;
export type Family = (typeof FAMILIES)[number];

const [SHORTEST, LONGEST_SHORT, LONGEST, LARGEST_GRID] = [8, 4096, 2 ** 22, 2 ** 24];
/** The largest prime factor of a smooth length, in turn: powers of two, lengths that every library likes, and the rest. */
const SMOOTHNESS = [2, 5, 13];
const ROUTINES = ['fft', 'rfft', 'fft', 'irfft'] as const;

export const countOf = (sides: readonly number[]): number => sides.reduce((count, side) => count * side, 1);

/** The sides of a case's complex array. */
export function spectrumOf({ routine, sides }: Pick<FftCase, 'routine' | 'sides'>): readonly number[] {
  return routine === 'fft' ? sides : sides.with(-1, Math.floor(sides.at(-1)! / 2) + 1);
}

/** How many reals one member of the batch has, in the input and in the result. */
export function realsOf(each: FftCase): [input: number, result: number] {
  const [signal, spectrum] = [countOf(each.sides), 2 * countOf(spectrumOf(each))];
  return [each.routine === 'rfft' ? signal : spectrum, each.routine === 'irfft' ? signal : spectrum];
}

export function isSmooth(length: number, largestPrime: number): boolean {
  for (let prime = 2; prime <= largestPrime; prime++) while (length % prime === 0) length /= prime;
  return length === 1;
}

function isPrime(length: number): boolean {
  for (let factor = 2; factor * factor <= length; factor++) if (length % factor === 0) return false;
  return true;
}

interface Draw {
  readonly seed: number;
  readonly count: number;
  readonly real: Real;
  /** Of the complex array of a batch. No transform is larger. */
  readonly bytes: number;
}

/** Lengths are log-uniform: each is the first of its kind from a drawn number up. */
export function drawCases(family: Family, { seed, count, real, bytes }: Draw): FftCase[] {
  const elements = bytes / (real === 'f32' ? 8 : 16);
  const numbers = randomFloats(3 * count, FAMILIES.length * seed + FAMILIES.indexOf(family));
  return Array.from({ length: count }, (_, index) => {
    const largestPrime = SMOOTHNESS[index % SMOOTHNESS.length]!;
    const draw = (which: number, least: number, most: number, fits: (length: number) => boolean): number => {
      let length = Math.ceil(least * (most / least) ** ((numbers[3 * index + which]! + 1) / 2));
      while (!fits(length)) length++;
      return length;
    };
    const smooth = (which: number, least: number, most: number): number =>
      draw(which, least, 2 ** Math.floor(Math.log2(most)), (length) => isSmooth(length, largestPrime));
    const rank = family === 'long' ? [1, 2, 1, 3, 1][index % 5]! : 1;
    const longest = Math.min(LONGEST, elements);
    const widest = Math.min(LARGEST_GRID, elements) ** (1 / rank) + 0.5;
    const sides = Array.from({ length: rank }, (_, axis) => {
      if (family === 'short') return smooth(0, SHORTEST / 2 + 1, LONGEST_SHORT);
      if (family === 'long')
        return rank === 1 ? smooth(0, LONGEST_SHORT + 1, longest) : smooth(axis, widest / 16, widest);
      return draw(0, 17, longest, index % 3 === 0 ? isPrime : (length) => !isSmooth(length, 13));
    });
    // cuFFT's inverse of a grid needs a spectrum that reals could have.
    const turn = ROUTINES[index % ROUTINES.length]!;
    const routine = turn === 'irfft' && rank > 1 ? 'rfft' : turn;
    return {
      routine,
      real,
      sides,
      batch: Math.max(1, Math.floor(elements / countOf(spectrumOf({ routine, sides })))),
    };
  });
}
