/**
 * The transform of Bluestein's filter. It is taken on the host, so that it is in f64 on every device, and is ready on
 * every stream and during a capture.
 */
import { primeFactorsOf, productOf } from '../factors.js';
import { fillChirp, fillTwoLevels, setRoot, twoLevelLength, type Floats } from './roots.js';

const FINE_BITS = 12;

/** One level of a transform in place, which splits a stretch of `length` into `radix` shorter ones. */
interface Level {
  readonly length: number;
  readonly radix: number;
  /** Of the order `length`, in two levels. */
  readonly twiddles: Float64Array;
  /** Of the order `radix`. */
  readonly roots: Float64Array;
}

function levelsOf(length: number): Level[] {
  if (length === 1) return [];
  const radix = length % 4 === 0 ? 4 : primeFactorsOf(length)[0]!;
  const twiddles = new Float64Array(
    2 * (length > 2 ** FINE_BITS ? twoLevelLength(length, FINE_BITS) : length),
  );
  fillTwoLevels(twiddles, length, FINE_BITS);
  const roots = new Float64Array(2 * radix);
  for (let at = 0; at < radix; at++) setRoot(roots, at, at, radix);
  return [{ length, radix, twiddles, roots }, ...levelsOf(length / radix)];
}

/** Stores `re + i·im` times a twiddle. */
function storeTurned(
  data: Float64Array,
  at: number,
  re: number,
  im: number,
  by: Float64Array,
  exponent: number,
): void {
  const fine = 2 * (exponent & ((1 << FINE_BITS) - 1));
  let cos = by[fine]!;
  let sin = by[fine + 1]!;
  if (exponent >> FINE_BITS) {
    const coarse = 2 * ((1 << FINE_BITS) + (exponent >> FINE_BITS));
    const product = cos * by[coarse]! - sin * by[coarse + 1]!;
    sin = cos * by[coarse + 1]! + sin * by[coarse]!;
    cos = product;
  }
  data[at] = re * cos - im * sin;
  data[at + 1] = re * sin + im * cos;
}

function splitInFour(data: Float64Array, start: number, { length, twiddles }: Level): void {
  const step = length / 2;
  for (let j = 0, a = start; j < length / 4; j++, a += 2) {
    const b = a + step;
    const c = b + step;
    const d = c + step;
    const evenRe = data[a]! + data[c]!;
    const evenIm = data[a + 1]! + data[c + 1]!;
    const oddRe = data[b]! + data[d]!;
    const oddIm = data[b + 1]! + data[d + 1]!;
    const gapRe = data[a]! - data[c]!;
    const gapIm = data[a + 1]! - data[c + 1]!;
    const turnedRe = data[b + 1]! - data[d + 1]!;
    const turnedIm = data[d]! - data[b]!;
    data[a] = evenRe + oddRe;
    data[a + 1] = evenIm + oddIm;
    storeTurned(data, b, gapRe + turnedRe, gapIm + turnedIm, twiddles, j);
    storeTurned(data, c, evenRe - oddRe, evenIm - oddIm, twiddles, 2 * j);
    storeTurned(data, d, gapRe - turnedRe, gapIm - turnedIm, twiddles, 3 * j);
  }
}

function splitByPrime(data: Float64Array, start: number, level: Level, held: Float64Array): void {
  const { length, radix, twiddles, roots } = level;
  const step = (2 * length) / radix;
  for (let j = 0, first = start; j < length / radix; j++, first += 2) {
    for (let i = 0; i < radix; i++) {
      held[2 * i] = data[first + i * step]!;
      held[2 * i + 1] = data[first + i * step + 1]!;
    }
    for (let k = 0; k < radix; k++) {
      let re = held[0]!;
      let im = held[1]!;
      for (let i = 1, at = k; i < radix; i++, at += at + k < radix ? k : k - radix) {
        re += held[2 * i]! * roots[2 * at]! - held[2 * i + 1]! * roots[2 * at + 1]!;
        im += held[2 * i]! * roots[2 * at + 1]! + held[2 * i + 1]! * roots[2 * at]!;
      }
      storeTurned(data, first + k * step, re, im, twiddles, j * k);
    }
  }
}

/** Goes depth first, so that most levels work in the cache. It leaves the digits of each frequency reversed. */
function transform(data: Float64Array, levels: readonly Level[]): void {
  const held = new Float64Array(2 * Math.max(...levels.map(({ radix }) => radix)));
  const descend = (start: number, depth: number): void => {
    const level = levels[depth]!;
    if (level.radix === 4) splitInFour(data, start, level);
    else splitByPrime(data, start, level, held);
    const shorter = levels[depth + 1]?.length;
    for (let part = 0; shorter && part < level.radix; part++) descend(start + 2 * part * shorter, depth + 1);
  };
  descend(0, 0);
}

/** Where each frequency lies, when its lowest digit has the longest stride. */
function reversedPlaces(digits: readonly number[]): Uint32Array {
  const places = new Uint32Array(productOf(digits));
  let [known, stride] = [1, places.length];
  for (const digit of digits) {
    stride /= digit;
    for (let k = known; k < known * digit; k++) places[k] = places[k - known]! + stride;
    known *= digit;
  }
  return places;
}

/** Fills the table in the order that passes over `digits` leave the frequencies in, and divided by its length. */
export function fillChirpSpectrum(table: Floats, count: number, digits: readonly number[]): void {
  const length = productOf(digits);
  const filter = new Float64Array(2 * length);
  fillChirp(filter, count);
  for (let k = 1; k < count; k++) {
    filter[2 * (length - k)] = filter[2 * k]!;
    filter[2 * (length - k) + 1] = filter[2 * k + 1] = -filter[2 * k + 1]!;
  }
  const levels = levelsOf(length);
  transform(filter, levels);
  const [from, to] = [reversedPlaces(levels.map(({ radix }) => radix)), reversedPlaces(digits)];
  for (let k = 0; k < length; k++) {
    table[2 * to[k]!] = filter[2 * from[k]!]! / length;
    table[2 * to[k]! + 1] = filter[2 * from[k]! + 1]! / length;
  }
}
