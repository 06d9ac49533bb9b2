/** The level 1 routines that work element by element. */
import { BufferView } from '@warpline/core';
import {
  isKnownToBe,
  map,
  mapInOrder,
  ONE,
  slice,
  type MapOperation,
  type StoredScalar,
  type StoredVector,
} from '@warpline/kit';
import { routine, type Call } from '../call.js';
import { checkApart, checkElementwise } from '../operands/overlap.js';
import {
  alphaOperand,
  realScalarOperand,
  scalarOperand,
  scalarOperands,
  type Alpha,
  type AlphaBeta,
  type RealScalar,
  type Scalar,
} from '../operands/scalar.js';
import { columnOf, transposed } from '../operands/stored-matrix.js';
import { vectorOperand } from '../operands/vector-operand.js';
import { DTYPES, type BlasDtype } from '../dtypes.js';
import { multiplyVector } from '../templates/matrix-vector.js';
import type { Vector, VectorLike } from '../views/vector.js';

export interface OneVector<T extends BlasDtype = BlasDtype> {
  readonly x: VectorLike<T>;
}

export interface TwoVectors<T extends BlasDtype = BlasDtype> extends OneVector<T> {
  readonly y: VectorLike<NoInfer<T>>;
}

export interface ScalArguments<T extends BlasDtype = BlasDtype> extends OneVector<T> {
  /** 1 by default. It may be real for a complex `x`. */
  readonly alpha?: Scalar<NoInfer<T>> | RealScalar<NoInfer<T>>;
}

export interface HadArguments<T extends BlasDtype = BlasDtype> extends TwoVectors<T>, AlphaBeta<T> {
  readonly z: VectorLike<NoInfer<T>>;
}

/** CBLAS sets it where an increment is 0: each element's step must then see what the step before it wrote. */
export interface InOrder {
  readonly inOrder?: boolean;
}

type Scalars = Readonly<Record<string, StoredScalar>>;

/** Checks the vectors that an operation names, which are all as long as `x`. */
function vectorsOf(
  call: Call,
  { vectors: roles, distinct }: MapOperation,
  scalars: Scalars,
  args: OneVector & InOrder,
): StoredVector[] {
  const given = args as unknown as Record<string, VectorLike>;
  const length = (args.x as Partial<Vector> | undefined)?.length;
  const names: string[] = [];
  const vectors: StoredVector[] = [];
  for (const name in roles) {
    const isRead = roles[name] === 'in';
    const vector = vectorOperand(
      call,
      name,
      given[name]!,
      isRead || args.inOrder ? 'input' : 'output',
      length,
    );
    // Inputs are listed before outputs.
    for (let other = 0; other < vectors.length && !isRead; other++) {
      if (distinct) checkApart(call, name, vector, { [names[other]!]: vectors[other] });
      else checkElementwise(call, name, vector, names[other]!, vectors[other]!);
    }
    if (!isRead) checkApart(call, name, vector, scalars);
    names.push(name);
    vectors.push(vector);
  }
  return vectors;
}

export function mapChecked(
  call: Call,
  operation: MapOperation,
  scalars: Scalars,
  args: OneVector & InOrder,
): void {
  (args.inOrder ? mapInOrder : map)(call, operation, scalars, vectorsOf(call, operation, scalars, args));
}

const SWAP: MapOperation = { vectors: { x: 'inout', y: 'inout' }, body: 'value was = x; x = y; y = was;' };
const COPY: MapOperation = { vectors: { x: 'in', y: 'out' }, body: 'y = x;' };
const SET_TO_ONE: MapOperation = { vectors: { x: 'out' }, body: 'x = from_real(1);' };
const SCALE: MapOperation = { vectors: { x: 'inout' }, body: 'x = multiply(alpha, x);' };
const SCALE_PARTS: MapOperation = { vectors: { x: 'inout' }, body: 'x *= real_part(alpha);' };

export const AXPY: MapOperation = {
  vectors: { x: 'in', y: 'inout' },
  setup: 'if (is_zero(alpha)) return;',
  body: 'y = multiply_add(alpha, x, y);',
};

const HADAMARD: MapOperation = {
  vectors: { x: 'in', y: 'in', z: 'inout' },
  setup: 'wanted_x = wanted_y = !is_zero(alpha); wanted_z = !is_zero(beta);',
  body: 'z = multiply_add(multiply(alpha, x), y, multiply(beta, z));',
};

export const swap = routine(DTYPES, 'x', (call, args: TwoVectors & InOrder) =>
  mapChecked(call, SWAP, {}, args),
);

export const copy = routine(DTYPES, 'x', (call, args: TwoVectors & InOrder) => {
  const vectors = vectorsOf(call, COPY, {}, args);
  const { length, stride } = vectors[1]!;
  map(call, COPY, {}, stride === 0 ? vectors.map((vector) => slice(vector, length - 1, 1)) : vectors);
});

export const scal = routine(DTYPES, 'x', (call, args: ScalArguments) => {
  const { alpha: given = 1 } = args;
  // A real factor scales each part alone, so an infinite part does not make the other NaN.
  const real =
    typeof given === 'number' ||
    (given instanceof BufferView && given.dtype === call.precision.realElementDtype);
  const alpha = real
    ? realScalarOperand(call, 'alpha', given as RealScalar)
    : scalarOperand(call, 'alpha', given);
  const vectors = vectorsOf(call, SCALE, { alpha }, args);
  if (!isKnownToBe(alpha, 1)) map(call, real ? SCALE_PARTS : SCALE, { alpha }, vectors);
});

export const axpy = routine(DTYPES, 'x', (call, args: TwoVectors & Alpha & InOrder) => {
  const scalars = { alpha: alphaOperand(call, args) };
  const vectors = vectorsOf(call, AXPY, scalars, args);
  if (vectors[1]!.stride === 0) addAll(call, scalars.alpha, vectors[0]!, vectors[1]!);
  else map(call, AXPY, scalars, vectors);
});

/** Adds every element of `x` to the first of `y`, as a product with ones, which sums in parts. */
function addAll(call: Call, alpha: StoredScalar, x: StoredVector, y: StoredVector): void {
  call.executor.withScratch(call.precision.dtype, 1, (storage) => {
    const one = { storage, length: 1, origin: 0, stride: 1, conjugate: false };
    map(call, SET_TO_ONE, {}, [one]);
    const ones = { ...one, length: x.length, stride: 0 };
    multiplyVector(call, { terms: [transposed(columnOf(x))], x: ones, y: slice(y, 0, 1), alpha, beta: ONE });
  });
}

export const had = routine(DTYPES, 'x', (call, args: HadArguments) =>
  mapChecked(call, HADAMARD, scalarOperands(call, args), args),
);
