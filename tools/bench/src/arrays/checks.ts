/** Tells in plain JavaScript, and in linear time, whether a result of the arrays suite is right. */

/** A case's operands on the host. A vector is one row, and `row` is the start of `y`. */
export interface Given {
  readonly x: Float32Array;
  readonly y: Float32Array;
  readonly rows: number;
  readonly columns: number;
}

export type Check = (result: ArrayLike<number>, given: Given) => boolean;

const SAMPLED_ELEMENTS = 4096;
const SAMPLED_LINES = 16;
/** For each unit of a value, or of the root of its number of terms. Far above rounding, and far below any mistake. */
const TOLERANCE = 1e-4;

/** Evenly spread, with the first and the last. */
function placesIn(length: number, most: number): number[] {
  const count = Math.min(length, most);
  return Array.from({ length: count }, (_, at) => Math.round((at * (length - 1)) / (count - 1 || 1)));
}

const isNear = (actual: number, expected: number, scale: number): boolean =>
  Math.abs(actual - expected) <= TOLERANCE * scale;

export function elements(expected: (given: Given, at: number) => number): Check {
  return (result, given) =>
    result.length === given.x.length &&
    placesIn(result.length, SAMPLED_ELEMENTS).every((at) =>
      isNear(result[at]!, expected(given, at), 1 + Math.abs(result[at]!)),
    );
}

export function reduced(name: 'sum' | 'argmax', axis: number | undefined): Check {
  return (result, { x, rows, columns }) => {
    const lines = axis === undefined ? 1 : axis === 0 ? columns : rows;
    const length = x.length / lines;
    const [lineStride, stride] = axis === 0 ? [1, columns] : [length, 1];
    const isRight = (line: number): boolean => {
      let [sum, greatest, place] = [0, -Infinity, 0];
      for (let at = 0; at < length; at++) {
        const value = x[line * lineStride + at * stride]!;
        sum += value;
        if (value > greatest) [greatest, place] = [value, at];
      }
      return name === 'sum' ? isNear(result[line]!, sum, Math.sqrt(length)) : result[line] === place;
    };
    return result.length === lines && placesIn(lines, SAMPLED_LINES).every(isRight);
  };
}

export const isCumulativeSum: Check = (result, { x }) => {
  let sum = 0;
  return x.every((value, at) => isNear(result[at]!, (sum += value), Math.sqrt(at + 1)));
};

/** Its mean and its mean square are each within six standard errors. */
export const isNormal: Check = (result, { x: { length } }) => {
  let [sum, squares] = [0, 0];
  for (let at = 0; at < length; at++) {
    sum += result[at]!;
    squares += result[at]! ** 2;
  }
  return Math.abs(sum) < 6 * Math.sqrt(length) && Math.abs(squares - length) < 6 * Math.sqrt(2 * length);
};

export function greatest(count: number): Check {
  return (result, { x }) => {
    const candidates = x.filter((value) => value >= result[count - 1]!).sort();
    return Array.from({ length: count }, (_, at) => result[at] === candidates.at(-1 - at)).every(Boolean);
  };
}

/** It ascends, and its bits add up to the input's. */
export const isSorted: Check = (result, { x }) => {
  const sumOfBits = ({ buffer, byteOffset, length }: Float32Array): number =>
    new Int32Array(buffer, byteOffset, length).reduce((sum, bits) => (sum + bits) | 0, 0);
  const sorted = result as Float32Array;
  return sumOfBits(sorted) === sumOfBits(x) && sorted.every((value, at) => !(value < sorted[at - 1]!));
};

/** Each place is after the one before in value, or else in index, so that none can occur twice. */
export const isStableOrder: Check = (result, { x }) => {
  for (let at = 1; at < x.length; at++) {
    const [before, place] = [result[at - 1]!, result[at]!];
    if (!(x[before]! < x[place]! || (x[before] === x[place] && before < place))) return false;
  }
  return true;
};
