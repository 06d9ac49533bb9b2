import { fromHalf, toHalf } from '@warpline/core';
import type { Workload } from '../measure.js';
import { randomFloats } from '../random.js';

export interface Shape {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly batch: number;
  /** Whether A is stored as k×m, and B as n×k. */
  readonly transposeA: boolean;
  readonly transposeB: boolean;
}

/** `f16` is summed in f32. `tf32` is f32 data that may be rounded to ten bits, and `split` is f32 with `splitF32`. */
export const GEMM_TYPES = ['f32', 'f64', 'f16', 'tf32', 'split'] as const;
export type GemmType = (typeof GEMM_TYPES)[number];

export function dtypeOf(type: GemmType): 'f16' | 'f32' | 'f64' {
  return type === 'f16' || type === 'f64' ? type : 'f32';
}

export type Elements = Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer> | Uint16Array<ArrayBuffer>;

/** C = A·B, all row-major with no gaps: A is m×k and B is k×n. */
export interface Problem extends Shape {
  readonly type: GemmType;
  readonly a: Elements;
  readonly b: Elements;
}

/** A library, with the problem already in its own memory. */
export interface Contender extends Workload {
  readonly name: string;
  readonly device: string;
  read(): Promise<ArrayLike<number>> | ArrayLike<number>;
  dispose(): void;
}

/** Converting is slow, so f16 data is drawn from this many values. */
const HALF_STEPS = 2 ** 16;
const HALF_NAN = 0x7e00;

function randomElements(type: GemmType, length: number, seed: number): Elements {
  const values = randomFloats(length, seed);
  if (type === 'f64') return new Float64Array(values).map((value) => value * (1 - 2 ** -27));
  if (type !== 'f16') return values;
  const steps = toHalf(Array.from({ length: HALF_STEPS + 1 }, (_, step) => (2 * step) / HALF_STEPS - 1));
  const bits = new Uint16Array(length);
  for (let index = 0; index < length; index++)
    bits[index] = steps[((values[index]! + 1) * (HALF_STEPS / 2)) | 0]!;
  return bits;
}

/** Problems of one type, whose operands share two random arrays. */
export function createProblems(type: GemmType, shapes: readonly Shape[]): Problem[] {
  const lengthOfA = ({ m, k, batch }: Shape): number => batch * m * k;
  const lengthOfB = ({ n, k, batch }: Shape): number => batch * n * k;
  const a = randomElements(type, Math.max(...shapes.map(lengthOfA)), 1);
  const b = randomElements(type, Math.max(...shapes.map(lengthOfB)), 2);
  return shapes.map((shape) => ({
    ...shape,
    type,
    a: a.subarray(0, lengthOfA(shape)),
    b: b.subarray(0, lengthOfB(shape)),
  }));
}

/** What an output starts as, so that an element left unwritten fails the check. */
export function poisonedOutput({ m, n, batch, type }: Problem): Elements {
  if (type === 'f16') return new Uint16Array(batch * m * n).fill(HALF_NAN);
  return new (type === 'f64' ? Float64Array : Float32Array)(batch * m * n).fill(NaN);
}

/** The f32 operands as a tensor library takes them. They are copied, since it may ignore a view's length. */
export function tensorsOf<Tensor>(
  { m, n, k, batch, transposeA, transposeB, a, b }: Problem,
  create: (data: Float32Array<ArrayBuffer>, shape: number[]) => Tensor,
): [Tensor, Tensor] {
  const members = batch > 1 ? [batch] : [];
  return [
    create(new Float32Array(a), [...members, ...(transposeA ? [k, m] : [m, k])]),
    create(new Float32Array(b), [...members, ...(transposeB ? [n, k] : [k, n])]),
  ];
}

const HALF_VALUES = fromHalf(Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits));

/** One member of a batch of rows×cols matrices, or its transpose, times `x`. */
function multiply(
  batch: ArrayLike<number>,
  member: number,
  rows: number,
  cols: number,
  x: Float64Array,
  transposed = false,
): Float64Array {
  const halves = batch instanceof Uint16Array;
  const result = new Float64Array(transposed ? cols : rows);
  for (let row = 0, at = member * rows * cols; row < rows; row++) {
    let sum = 0;
    for (let col = 0; col < cols; col++, at++) {
      const value = halves ? HALF_VALUES[batch[at]!]! : batch[at]!;
      if (transposed) result[col]! += value * x[row]!;
      else sum += value * x[col]!;
    }
    if (!transposed) result[row] = sum;
  }
  return result;
}

/** The typical relative error of an element, for sums of `k` terms. */
const ROUNDING: Record<GemmType, (k: number) => number> = {
  f32: (k) => 2 ** -24 * Math.sqrt(k + 4),
  split: (k) => ROUNDING.f32(k),
  f64: (k) => 2 ** -50 * Math.sqrt(k + 4),
  f16: () => 2 ** -11,
  tf32: () => 2 ** -10,
};

/**
 * Freivalds's check in double precision: C·x against A·(B·x) for a random x of signs, which covers every element
 * in quadratic time. The bound passes the type's rounding, and fails one wrong element or a coarser type.
 * The check gives the error of C·x in the norm, which estimates that of C.
 */
export function productChecker(problem: Problem): (name: string, c: ArrayLike<number>) => number {
  const { m, n, k, batch, transposeA, transposeB, type, a, b } = problem;
  const x = Float64Array.from(randomFloats(n, 3), (value) => (value < 0 ? -1 : 1));
  const expected = Array.from({ length: batch }, (_, member) => {
    const y = transposeB ? multiply(b, member, n, k, x, true) : multiply(b, member, k, n, x);
    return transposeA ? multiply(a, member, k, m, y, true) : multiply(a, member, m, k, y);
  });
  const rowNorm = Math.sqrt(n * k) / 3;
  const bound = 8 * ROUNDING[type](k) * rowNorm;
  return (name, c) => {
    let [errors, sizes] = [0, 0];
    for (const [member, rows] of expected.entries()) {
      for (const [row, value] of multiply(c, member, m, n, x).entries()) {
        const error = Math.abs(value - rows[row]!);
        errors += error ** 2;
        sizes += rows[row]! ** 2;
        if (!(error <= bound))
          throw new Error(`${name} is wrong in row ${row}: off by ${error}, where ${bound} is allowed.`);
      }
    }
    return Math.sqrt(errors / sizes);
  };
}
