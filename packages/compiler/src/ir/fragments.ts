/** Fragments: small matrices that a subgroup holds together, and multiplies on a matrix unit. */
import type { Expression } from './expressions.js';
import type { MatrixOperation } from './statements.js';
import { F32, F64, I32, SCALARS, type PointerType, type ScalarType, type StructType } from './types.js';

/** `tf32` is a `float` of which ten bits of the mantissa count. */
export type MatrixElement = MatrixShape['input'] | 'i32';

/** A product of an m×k by a k×n matrix. Sums are `f64` for `f64` inputs, `i32` for `i8`, and `f32` for the others. */
export interface MatrixShape {
  readonly input: 'i8' | 'f16' | 'bf16' | 'tf32' | 'f32' | 'f64';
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

/** What memory holds. Of `bf16`, which does not outlast the first passes, it is the bits. */
export function memoryElementOf({ element }: Fragment): ScalarType {
  return SCALARS[element === 'tf32' ? 'f32' : element === 'bf16' ? 'u16' : element];
}

/** What the address and the stride of a fragment's matrix in memory are multiples of, in bytes. */
export function matrixAlignmentOf({ element, rows, cols }: Fragment, transposed: boolean): number {
  return element === 'i8' && (transposed ? rows : cols) === 8 ? 8 : 16;
}

/** What a fragment's struct holds. */
export function slotTypeOf({ element }: Pick<Fragment, 'element'>): ScalarType {
  return element === 'f64' ? F64 : element === 'i8' || element === 'i32' ? I32 : F32;
}

/** How many elements of a or b share a register of `mma.sync`. */
export function packingOf(element: MatrixElement): number {
  return element === 'i8' ? 4 : element === 'f16' || element === 'bf16' ? 2 : 1;
}

export function fragmentAt(pointer: Expression): Fragment {
  return ((pointer.type as PointerType).pointee as StructType).fragment!;
}

export function shapeOf({ operands }: MatrixOperation): MatrixShape {
  const [a, b] = [fragmentAt(operands[1]!), fragmentAt(operands[2]!)];
  return { input: a.element as MatrixShape['input'], m: a.rows, n: b.cols, k: a.cols };
}

/** Whether a fragment is one of the three of a product of this shape. */
export function fitsShape({ role, element, rows, cols }: Fragment, { input, m, n, k }: MatrixShape): boolean {
  if (role === 'c')
    return rows === m && cols === n && slotTypeOf({ element }) === slotTypeOf({ element: input });
  return element === input && (role === 'a' ? rows === m && cols === k : rows === k && cols === n);
}
