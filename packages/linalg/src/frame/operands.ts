/** Checks the operands of a call. */
import type { NdArray } from '@warpline/array';
import { showShape, type Call, type Shape } from '@warpline/array/unstable';
import { invalid, show } from '@warpline/kit';

/** The dtypes that matrices are factored in. */
export type FloatDtype = 'f32' | 'f64' | 'c64' | 'c128';

/** The dtype of the real part of `T`. */
export type RealOf<T extends FloatDtype> = T extends 'c64' ? 'f32' : T extends 'c128' ? 'f64' : T;

export const FLOAT_DTYPES: readonly FloatDtype[] = ['f32', 'f64', 'c64', 'c128'];

export interface MatrixShape {
  /** The leading axes. */
  readonly batch: Shape;
  readonly rows: number;
  readonly cols: number;
}

/** Refuses what is not a matrix, or a batch of them, in a dtype that can be factored. */
export function shapeOfMatrices({ name }: Call, key: string, { dtype, shape }: NdArray): MatrixShape {
  if (!FLOAT_DTYPES.includes(dtype as FloatDtype))
    throw invalid(
      `${name}: ${key} is ${dtype}, but must be f32, f64, c64 or c128. Convert it with astype().`,
    );
  if (shape.length < 2)
    throw invalid(`${name}: ${key} needs two axes or more, but its shape is ${showShape(shape)}.`);
  return { batch: shape.slice(0, -2), rows: shape.at(-2)!, cols: shape.at(-1)! };
}

export function squareShapeOf(call: Call, key: string, x: NdArray): MatrixShape {
  const found = shapeOfMatrices(call, key, x);
  if (found.rows === found.cols) return found;
  throw invalid(`${call.name}: ${key} must be square, but its shape is ${showShape(x.shape)}.`);
}

/** Right-hand sides for the matrices `a`, as columns. Only a `b` with one axis is a vector. */
export function rightSidesOf<T extends FloatDtype>(
  { name }: Call,
  key: string,
  a: NdArray<T>,
  b: NdArray<T>,
): NdArray<T> {
  if (b.dtype !== a.dtype)
    throw invalid(`${name}: b is ${b.dtype}, but ${key} is ${a.dtype}. Convert one with astype().`);
  const rows = a.shape.at(-2)!;
  const sides = b.shape.length === 1 ? b.reshape(b.size, 1) : b;
  if (sides.shape.at(-2) === rows) return sides;
  const wanted = `[${rows}] or [..., ${rows}, k]`;
  throw invalid(
    `${name}: ${key} is ${showShape(a.shape)}, so b must be ${wanted}, but it is ${showShape(b.shape)}.`,
  );
}

export function checkFlag({ name }: Call, key: string, value: unknown): void {
  if (value !== undefined && typeof value !== 'boolean')
    throw invalid(`${name}: ${key} must be true or false, but is ${show(value)}.`);
}
