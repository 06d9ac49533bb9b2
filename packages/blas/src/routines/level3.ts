/** The level 3 routines with a symmetric or triangular operand. Each comes down to GEMM. */
import { checkChoice, isKnownToBe, MINUS_ONE, ONE, ZERO, type StoredScalar } from '@warpline/kit';
import { routine, type Call, type Routine } from '../call.js';
import {
  checkShape,
  denseOperand,
  triangleOf,
  triangularOperand,
  type Side,
} from '../operands/matrix-operands.js';
import { checkApart, coincide } from '../operands/overlap.js';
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
import {
  adjoint,
  block,
  conjugateOf,
  denseMatrix,
  isEmpty,
  mirrored,
  storedTriangle,
  transposed,
  triangle,
  type StoredMatrix,
  type Symmetry,
  type Uplo,
} from '../operands/stored-matrix.js';
import { COMPLEX_DTYPES, DTYPES, type BlasDtype } from '../dtypes.js';
import { copyMatrix, updateInValues, withDenseCopy, withValues } from '../templates/copy-matrix.js';
import { multiply } from '../templates/gemm/gemm.js';
import { mendTriangularProduct } from '../templates/mend-triangular.js';
import { solveTriangular } from '../templates/triangular-solve.js';
import type { ThreeMatrices } from './gemm.js';
import type { Diagonal, Triangle } from './level2.js';
import type { MatrixLike } from '../views/strided.js';

export interface Sided {
  /** The side of the product on which `a` stands. `left` by default. */
  readonly side?: Side;
}

export interface TwoMatrices<T extends BlasDtype = BlasDtype> {
  readonly a: MatrixLike<T>;
  readonly b: MatrixLike<NoInfer<T>>;
}

export interface RankKArguments<T extends BlasDtype = BlasDtype> extends Triangle {
  /** n×k. */
  readonly a: MatrixLike<T>;
  /** n×n. */
  readonly c: MatrixLike<NoInfer<T>>;
}

export interface RealBeta<T extends BlasDtype = BlasDtype> {
  /** Real, and 0 by default. When it is 0, the output is not read. */
  readonly beta?: RealScalar<NoInfer<T>>;
}

const DTYPES_OF = { symmetric: DTYPES, hermitian: COMPLEX_DTYPES };

/** Checks that `a` fits on its side of `b`, and gives what turns the operands so that it stands on the left. */
function turnLeft(
  call: Call,
  { side = 'left' }: Sided,
  a: StoredMatrix,
  b: StoredMatrix,
): (matrix: StoredMatrix) => StoredMatrix {
  checkChoice(`${call.routine}: side`, side, ['left', 'right']);
  checkShape(call, 'b', b, side === 'left' ? a.rows : b.rows, side === 'left' ? b.cols : a.rows);
  return side === 'left' ? (matrix) => matrix : transposed;
}

function symmetricProduct(symmetry: Symmetry): Routine<ThreeMatrices & Triangle & Sided & AlphaBeta, void> {
  return routine(DTYPES_OF[symmetry], 'a', (call, args) => {
    const [a, b, c] = [
      denseOperand(call, 'a', args.a),
      denseOperand(call, 'b', args.b),
      denseOperand(call, 'c', args.c),
    ];
    const terms = mirrored(a, triangleOf(call, 'a', args.a, a, args.uplo), symmetry);
    const turn = turnLeft(call, args, a, b);
    checkShape(call, 'c', c, b.rows, b.cols);
    const scalars = scalarOperands(call, args);
    checkApart(call, 'c', c, { a: terms[0], b, ...scalars });
    if (isEmpty(c)) return;
    withDenseCopy(call, terms.map(turn), 'columns', (whole) =>
      multiply(call, { a: whole, b: turn(b), c: turn(c), ...scalars }),
    );
  });
}

type Scalars = Partial<Record<'alpha' | 'beta', Scalar>>;

/** Checks the result of a rank update by the n×k matrix `a`. */
function resultTriangle(call: Call, args: RankKArguments, a: StoredMatrix, symmetry: Symmetry): StoredMatrix {
  const c = denseOperand(call, 'c', args.c);
  checkShape(call, 'c', c, a.rows, a.rows);
  return storedTriangle(c, triangleOf(call, 'c', args.c, c, args.uplo), symmetry);
}

/** A Hermitian result needs a real factor. */
function factor(call: Call, name: string, scalar: Scalar, symmetry: Symmetry): StoredScalar {
  return symmetry === 'hermitian'
    ? realScalarOperand(call, name, scalar as RealScalar)
    : scalarOperand(call, name, scalar);
}

const MIRRORS = { symmetric: transposed, hermitian: adjoint };

function rankK(symmetry: Symmetry): Routine<RankKArguments & Scalars, void> {
  return routine(DTYPES_OF[symmetry], 'a', (call, args) => {
    const { alpha = 1, beta = 0 } = args;
    const a = denseOperand(call, 'a', args.a);
    const c = resultTriangle(call, args, a, symmetry);
    const scalars = {
      alpha: factor(call, 'alpha', alpha, symmetry),
      beta: factor(call, 'beta', beta, symmetry),
    };
    checkApart(call, 'c', c, { a, ...scalars });
    multiply(call, { a, b: MIRRORS[symmetry](a), c, ...scalars });
  });
}

/** Lends `use` the matrices [a b] and [b a]. Their product has both terms of `syr2k`, with no narrow sum stored between. */
function withBothTerms(
  call: Call,
  a: StoredMatrix,
  b: StoredMatrix,
  use: (left: StoredMatrix, right: StoredMatrix) => void,
): void {
  const { rows: n, cols: k } = a;
  call.checkLimit('the copy of a and b', 3 * n * k);
  call.executor.withScratch(call.precision.dtype, 3 * n * k, (storage) => {
    const columns = (first: number, count: number): StoredMatrix =>
      transposed({ ...denseMatrix(storage, count, n), origin: first * n });
    for (const [index, term] of [a, b, a].entries()) copyMatrix(call, [term], columns(index * k, k), ONE);
    use(columns(0, 2 * k), columns(k, 2 * k));
  });
}

function rank2K(symmetry: Symmetry): Routine<RankKArguments & TwoMatrices & Scalars, void> {
  return routine(DTYPES_OF[symmetry], 'a', (call, args) => {
    const { beta = 0 } = args;
    const [a, b] = [denseOperand(call, 'a', args.a), denseOperand(call, 'b', args.b)];
    checkShape(call, 'b', b, a.rows, a.cols);
    const c = resultTriangle(call, args, a, symmetry);
    const alpha = alphaOperand(call, args);
    const scalars = { alpha, beta: factor(call, 'beta', beta, symmetry) };
    checkApart(call, 'c', c, { a, b, ...scalars });
    if (call.precision.dtype !== call.precision.valueDtype)
      return withBothTerms(call, a, b, (left, right) =>
        multiply(call, { a: left, b: transposed(right), c, ...scalars }),
      );
    multiply(call, { a, b: MIRRORS[symmetry](b), c, ...scalars });
    // A Hermitian second term takes alpha's conjugate, which is the same as conjugating all else.
    const bar = symmetry === 'hermitian' ? conjugateOf : (matrix: StoredMatrix): StoredMatrix => matrix;
    multiply(call, { a: bar(b), b: transposed(a), c: bar(c), alpha, beta: ONE });
  });
}

interface TriangularProblem {
  /** On the left of `b`. */
  readonly a: StoredMatrix;
  readonly uplo: Uplo;
  readonly b: StoredMatrix;
  readonly alpha: StoredScalar;
}

function triangular(
  run: (call: Call, problem: TriangularProblem) => void,
): Routine<TwoMatrices & Triangle & Diagonal & Sided & Alpha, void> {
  return routine(DTYPES, 'a', (call, args) => {
    const { a, uplo } = triangularOperand(call, denseOperand, args);
    const b = denseOperand(call, 'b', args.b);
    const turn = turnLeft(call, args, a, b);
    const alpha = alphaOperand(call, args);
    const lower = (uplo === 'lower') !== (args.side === 'right');
    checkApart(call, 'b', b, { a, alpha });
    if (!isEmpty(b)) run(call, { a: turn(a), uplo: lower ? 'lower' : 'upper', b: turn(b), alpha });
  });
}

export const symm = symmetricProduct('symmetric');
export const hemm = symmetricProduct('hermitian');
export const syrk = rankK('symmetric');
export const herk = rankK('hermitian');
export const syr2k = rank2K('symmetric');
export const her2k = rank2K('hermitian');

export const trmm = triangular((call, { a, uplo, b, alpha }) =>
  withDenseCopy(call, [a], 'columns', (factors) =>
    withDenseCopy(call, [b], 'rows', (old) => {
      const product = { a: triangle(factors, uplo, 'stored'), b: old, c: b, alpha, beta: ZERO };
      multiply(call, product);
      mendTriangularProduct(call, product);
    }),
  ),
);

export const trsm = triangular((call, { a, uplo, b, alpha }) => {
  if (isKnownToBe(alpha, 0)) return copyMatrix(call, [b], b, alpha);
  updateInValues(call, b, alpha, (wide, x) =>
    withValues(wide, a, (whole) =>
      solveTriangular(wide, whole, uplo, x, (factors, from, to) => {
        const ends = { b: block(x, from, 0, factors.cols, x.cols), c: block(x, to, 0, factors.rows, x.cols) };
        multiply(wide, { a: factors, ...ends, alpha: MINUS_ONE, beta: ONE });
      }),
    ),
  );
  // A 0 that only the device knows must also wipe out whatever `a` held.
  if ('storage' in alpha) copyMatrix(call, [b], b, alpha, { onlyZero: true });
});

export const omatcopy = routine(DTYPES, 'a', (call, args: TwoMatrices & Alpha) => {
  const [a, b] = [denseOperand(call, 'a', args.a), denseOperand(call, 'b', args.b)];
  checkShape(call, 'b', b, a.rows, a.cols);
  const alpha = alphaOperand(call, args);
  checkApart(call, 'b', b, { a: coincide(a, b) ? undefined : a, alpha });
  copyMatrix(call, [a], b, alpha);
});
