/** Fragments: small matrices that a subgroup holds together, and multiplies on a matrix unit. */
import type { Expression } from './expressions.js';
import type { MatrixOperation } from './statements.js';
import { F32, F64, SCALARS, type PointerType, type ScalarType, type StructType } from './types.js';

/** `tf32` is a `float` of which ten bits of the mantissa count. */
export type MatrixElement = MatrixShape['input'];

/** A product of an m×k by a k×n matrix. Sums are `f64` for `f64` inputs, and `f32` for the others. */
export interface MatrixShape {
  readonly input: 'f16' | 'tf32' | 'f32' | 'f64';
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

export interface Fragment {
  /** Its place in `c += a * b`. */
  readonly role: 'a' | 'b' | 'c';
  readonly element: MatrixElement;
  readonly rows: number;
  readonly cols: number;
}

/** Elements are dealt to this many lanes. A work-item of a smaller subgroup plays several. */
export const FRAGMENT_LANES = 32;

/** What memory holds. */
export function memoryElementOf({ element }: Fragment): ScalarType {
  return SCALARS[element === 'tf32' ? 'f32' : element];
}

/** What a fragment's struct holds. */
export function slotTypeOf({ element }: Fragment): ScalarType {
  return element === 'f64' ? F64 : F32;
}

export function fragmentAt(pointer: Expression): Fragment {
  return ((pointer.type as PointerType).pointee as StructType).fragment!;
}

export function shapeOf({ operands }: MatrixOperation): MatrixShape {
  const [a, b] = [fragmentAt(operands[1]!), fragmentAt(operands[2]!)];
  return { input: a.element, m: a.rows, n: b.cols, k: a.cols };
}

/** Whether a fragment is one of the three of a product of this shape. */
export function fitsShape({ role, element, rows, cols }: Fragment, { input, m, n, k }: MatrixShape): boolean {
  if (role === 'c') return rows === m && cols === n && (element === 'f64') === (input === 'f64');
  return element === input && (role === 'a' ? rows === m && cols === k : rows === k && cols === n);
}
