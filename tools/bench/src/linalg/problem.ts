/** What each contender of the linalg suite is given, and gives. */
import { randomFloats } from '../random.js';

export const METHODS = ['cholesky', 'lu', 'qr', 'eigh', 'svd'] as const;
export type Method = (typeof METHODS)[number];
export const isDirect = (method: Method): boolean => method !== 'eigh' && method !== 'svd';
export type Reals = Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>;

export interface Case {
  readonly method: Method;
  readonly dtype: 'f32' | 'f64';
  readonly n: number;
  readonly count: number;
  readonly splitF32?: boolean;
}

export interface Problem extends Case {
  /** Square matrices, by columns. Of a symmetric one, only the lower triangle counts. */
  readonly data: Reals;
}

export interface Contender {
  readonly name: string;
  readonly device: string;
  /** Factors a copy of the input, so many times. With one matrix, it waits for the status of each. */
  run(repetitions: number): Promise<void> | void;
  /** Of the first matrix: the diagonal of L, U or R, or the eigenvalues or singular values. */
  diagonal(): Promise<ArrayLike<number>> | ArrayLike<number>;
  dispose(): void;
}

const noise: Partial<Record<Case['dtype'], Reals>> = {};

/** Lends `use` a problem of uniform numbers. For Cholesky its diagonal is raised until it is positive definite. */
export async function withProblem<Result>(
  given: Case,
  use: (problem: Problem) => Promise<Result>,
): Promise<Result> {
  const { method, dtype, n, count } = given;
  const length = count * n * n;
  if ((noise[dtype]?.length ?? 0) < length)
    noise[dtype] = dtype === 'f32' ? randomFloats(length, 1) : new Float64Array(randomFloats(length, 1));
  const data = noise[dtype]!.subarray(0, length);
  const places = Array.from(
    { length: method === 'cholesky' ? count * n : 0 },
    (_, row) => row * n + (row % n),
  );
  const diagonal = places.map((at) => data[at]!);
  for (const at of places) data[at]! += 2 + Math.min(n, 2 * Math.sqrt(n) + 4);
  try {
    return await use({ ...given, data });
  } finally {
    places.forEach((at, index) => (data[at] = diagonal[index]!));
  }
}

/** One side from each of `count` equal parts of the range's logarithm. None is rounded. */
export function drawSides(seed: number, count: number, least: number, most: number): number[] {
  const places = Array.from(
    randomFloats(count + 8, seed).subarray(8),
    (x, part) => (part + (x + 1) / 2) / count,
  );
  return places.map((place) => Math.round(least * (most / least) ** place));
}
