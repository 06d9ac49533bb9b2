/** The matrix product of arrays, as calls of `gemm`. */
import { NdArray, type ResultOptions } from '@warpline/array';
import {
  broadcastShapes,
  broadcastStrides,
  Call,
  copyElements,
  countOf,
  mergeAxes,
  RESULT_OPTIONS,
  showShape,
  viewOf,
  type LoopAxis,
  type Shape,
} from '@warpline/array/unstable';
import { matrix, type Blas, type GemmArguments, type Layout, type Matrix } from '@warpline/blas';
import type { Dtype } from '@warpline/core';
import { invalid } from '@warpline/kit';
import { checkFlag, FLOAT_DTYPES, type FloatDtype } from './frame/operands.js';
import type { LinalgOptions } from './frame/perform.js';
import { blasOn } from './frame/task.js';

type Narrow = 'f16' | 'bf16';

/** What `matmul` takes. */
export interface MatmulOptions<T extends Dtype = Dtype> extends LinalgOptions, ResultOptions<T> {}

const OPTIONS = [...RESULT_OPTIONS, 'splitF32'];

/** A product of fewer elements than this takes the host longer than it takes to copy them. */
const ELEMENTS_IN_A_CALL = 2 ** 20;
/** Operands are not spread over a batch past this many elements. */
const MOST_SPREAD = 2 ** 26;

const isNarrow = (dtype: Dtype): boolean => dtype === 'f16' || dtype === 'bf16';

function productDtype(a: Dtype, b: Dtype, out: NdArray | undefined): Dtype {
  if (a === b && FLOAT_DTYPES.includes(a as FloatDtype)) return a;
  if (a === b && isNarrow(a)) return out?.dtype === 'f32' ? 'f32' : a;
  if (a === 'i8' && b === 'i8') return 'i32';
  if ((isNarrow(a) && b === 'f32') || (a === 'f32' && isNarrow(b))) return 'f32';
  const known = 'two arrays of one float dtype, f16 or bf16 with f32, or i8 with i8';
  throw invalid(`matmul: a is ${a} and b is ${b}, but it takes ${known}. Convert with astype().`);
}

/** The same elements, with an axis of length 1 before the last `after` of them. */
function withAxis(x: NdArray, after: number): NdArray {
  const at = x.shape.length - after;
  const [shape, strides] = [x.shape.toSpliced(at, 0, 1), x.strides.toSpliced(at, 0, 0)];
  return viewOf(x.buffer, { shape, strides, offset: x.offset });
}

interface Lying {
  readonly layout: Layout;
  readonly ld: number;
}

/** How BLAS can read an array's matrices where they lie, if it can. */
function lyingOf({ shape, strides }: NdArray): Lying | undefined {
  const last = shape.length - 1;
  const [rows, cols, down, across] = [shape[last - 1]!, shape[last]!, strides[last - 1]!, strides[last]!];
  if (strides.some((stride, axis) => stride < 0 && shape[axis]! > 1)) return undefined;
  if ((across === 1 || cols === 1) && (rows === 1 || down >= cols))
    return { layout: 'row-major', ld: rows === 1 ? cols : down };
  if ((down === 1 || rows === 1) && (cols === 1 || across >= rows))
    return { layout: 'column-major', ld: cols === 1 ? rows : across };
  return undefined;
}

/** Lends `use` the array, or else a copy that BLAS can read. Repeated members are copied once. */
function withReadable(call: Call, x: NdArray, use: (readable: NdArray) => void): void {
  if (lyingOf(x)) return use(x);
  const { buffer, strides, offset } = x;
  const shape = x.shape.map((length, axis) =>
    axis < strides.length - 2 && strides[axis] === 0 ? 1 : length,
  );
  call.withContiguous(viewOf(buffer, { shape, strides, offset }), use);
}

/** Lends `use` a copy with a member of its own for each of the batch. */
function withSpread(call: Call, x: NdArray, batch: Shape, use: (spread: NdArray) => void): void {
  const shape = [...batch, ...x.shape.slice(-2)];
  call.withScratch(x.dtype, shape, (spread) => {
    copyElements(call.executor, x.broadcastTo(shape), spread);
    use(spread);
  });
}

/** `a`, `b` and `c`, each with two axes or more. */
type Operands = readonly [NdArray, NdArray, NdArray];

/** The axes of the batch, and the rows of `a` and `c`. Members that share one `b` become more rows, where they can. */
function loopsOf(operands: Operands): { axes: LoopAxis[]; rows: number; lying: Lying[] } {
  const { shape } = operands[2];
  const lying = operands.map((x) => lyingOf(x)!);
  const [rows, batch] = [shape.at(-2)!, shape.slice(0, -2)];
  if (batch.length === 0) return { axes: [], rows, lying };
  const axes = mergeAxes(
    batch,
    operands.map((x) => broadcastStrides(x, [...batch, ...x.shape.slice(-2)])),
  );
  const inner = axes.at(-1);
  const continues = (index: number): boolean => {
    const { layout, ld } = lying[index]!;
    const stride = inner!.strides[index]!;
    return layout === 'row-major' && (rows === 1 ? stride >= ld : stride === rows * ld);
  };
  if (inner?.strides[1] !== 0 || !continues(0) || !continues(2)) return { axes, rows, lying };
  for (const index of [0, 2]) lying[index] = { layout: 'row-major', ld: inner.strides[index]! / rows };
  return { axes: axes.slice(0, -1), rows: rows * inner.length, lying };
}

/** The longest axis of the batch goes in one call of `gemm`, and the host loops over any others. */
function multiply(call: Call, blas: Blas, operands: Operands): void {
  const [a, b, c] = operands;
  const { axes, rows, lying } = loopsOf(operands);
  const [depth, cols] = [a.shape.at(-1)!, c.shape.at(-1)!];
  const [longest, ...others] = axes.sort((x, y) => y.length - x.length);
  if (others.length > 0) {
    const each = longest!.length * (rows + cols) * depth;
    const calls = countOf(others.map(({ length }) => length));
    const batch = c.shape.slice(0, -2);
    const spread = countOf(batch) * (c.shape.at(-2)! + cols) * depth;
    if (calls > 3 && each < ELEMENTS_IN_A_CALL && spread <= MOST_SPREAD) {
      return withSpread(call, a, batch, (left) =>
        withSpread(call, b, batch, (right) => multiply(call, blas, [left, right, c])),
      );
    }
  }

  const view = (index: number, offsets: readonly number[], rows: number, cols: number): Matrix => {
    const { buffer } = operands[index]!;
    const { layout, ld } = lying[index]!;
    const stride = longest?.strides[index];
    const batch = stride ? { count: longest.length, stride } : undefined;
    return matrix(offsets[index] ? buffer.subarray(offsets[index]) : buffer, {
      rows,
      cols,
      layout,
      ld,
      batch,
    });
  };
  const visit = (level: number, offsets: readonly number[]): void => {
    const axis = others[level];
    if (!axis) {
      const views = {
        a: view(0, offsets, rows, depth),
        b: view(1, offsets, depth, cols),
        c: view(2, offsets, rows, cols),
      };
      return blas.gemm(views as GemmArguments);
    }
    for (let index = 0; index < axis.length; index++) {
      const moved = offsets.map((offset, operand) => offset + index * axis.strides[operand]!);
      visit(level + 1, moved);
    }
  };
  visit(0, [a.offset, b.offset, c.offset]);
}

/**
 * The matrix product, by NumPy's rules: leading axes are a batch and broadcast, and an array with one axis is a vector.
 * Floats are summed in f32 at the least.
 *
 * @example
 * const scores = matmul(queries, keys.mT);
 */
export function matmul<T extends FloatDtype | Narrow>(
  a: NdArray<T>,
  b: NdArray<NoInfer<T>>,
  options?: MatmulOptions<NoInfer<T>>,
): NdArray<T>;
/** 16-bit floats times f32 give f32. So do two arrays of 16-bit floats, into an f32 `out`. */
export function matmul(
  a: NdArray<Narrow | 'f32'>,
  b: NdArray<Narrow | 'f32'>,
  options?: MatmulOptions<'f32'>,
): NdArray<'f32'>;
/** Products of `i8` are summed exactly, in `i32`. */
export function matmul(a: NdArray<'i8'>, b: NdArray<'i8'>, options?: MatmulOptions<'i32'>): NdArray<'i32'>;
export function matmul(a: NdArray, b: NdArray, options?: MatmulOptions): NdArray {
  const call = Call.on('matmul', { a, b }, options, OPTIONS);
  checkFlag(call, 'splitF32', options?.splitF32);
  const out = options?.out;
  const dtype = productDtype(a.dtype, b.dtype, out);
  const refuse = (problem: string): Error =>
    invalid(`matmul: a is ${showShape(a.shape)} and b is ${showShape(b.shape)}, but ${problem}.`);
  if (a.shape.length === 0 || b.shape.length === 0) throw refuse('each needs an axis. Scale with map()');

  const [isRow, isColumn] = [a.shape.length === 1, b.shape.length === 1];
  const [left, right] = [isRow ? withAxis(a, 1) : a, isColumn ? withAxis(b, 0) : b];
  const depth = left.shape.at(-1)!;
  if (right.shape.at(-2) !== depth)
    throw refuse(`the ${depth} columns of a do not match the ${right.shape.at(-2)} rows of b`);
  const shape = [
    ...broadcastShapes('matmul: the batches', [left.shape.slice(0, -2), right.shape.slice(0, -2)]),
  ];
  if (!isRow) shape.push(left.shape.at(-2)!);
  if (!isColumn) shape.push(right.shape.at(-1)!);

  const write = (to: NdArray): void => {
    if (depth === 0) return call.executor.clear(to.buffer.subarray(to.offset, to.offset + to.size));
    const columns = isColumn ? withAxis(to, 0) : to;
    const c = isRow ? withAxis(columns, 1) : columns;
    const blas = blasOn(call.stream, options?.splitF32);
    withReadable(call, left, (a) => withReadable(call, right, (b) => multiply(call, blas, [a, b, c])));
  };
  const isPlain = depth > 0 && a.shape.length === 2 && b.shape.length === 2;
  const strided = isPlain && out instanceof NdArray && out.shape.length === 2 && lyingOf(out) !== undefined;
  return call.result(dtype, shape, write, { strided });
}
