/** The functions that solve linear systems. Each `b` is a vector if it has one axis, and batches broadcast. */
import type { NdArray, ResultOptions } from '@warpline/array';
import { broadcastShapes, Call, sameShape, showShape, viewOf } from '@warpline/array/unstable';
import type { Diag, Uplo } from '@warpline/blas';
import { checkChoice, invalid, show } from '@warpline/kit';
import type { LuFactors } from './factorisations.js';
import { rightSidesOf, squareShapeOf, type FloatDtype } from './frame/operands.js';
import {
  FACTOR_OPTIONS,
  perform,
  type FactorOptions,
  type MaybeInfo,
  type Outcome,
} from './frame/perform.js';
import { replaying } from './frame/replay.js';
import type { Task } from './frame/task.js';
import { membersOf } from './frame/views.js';
import { smallSolve } from './small/solve.js';
import { blockedSolve } from './solve/blocked.js';
import {
  BY_CHOLESKY,
  BY_LU,
  FROM_CHOLESKY,
  FROM_LU,
  fromTriangle,
  type Method,
  type System,
} from './solve/system.js';

/** What a direct method with one result takes. */
export interface SolutionOptions<T extends FloatDtype = FloatDtype, Info extends MaybeInfo = MaybeInfo>
  extends FactorOptions<Info>, ResultOptions<T> {}

/** What `solve` takes. */
export interface SolveOptions<
  T extends FloatDtype = FloatDtype,
  Info extends MaybeInfo = MaybeInfo,
> extends SolutionOptions<T, Info> {
  /** With `positive-definite`, only the lower triangle is read, and Cholesky's factorisation takes the place of LU. */
  readonly assume?: 'general' | 'positive-definite' | undefined;
}

/** What `solveTriangular` takes. */
export interface TriangularOptions<
  T extends FloatDtype = FloatDtype,
  Info extends MaybeInfo = MaybeInfo,
> extends SolutionOptions<T, Info> {
  /** The triangle that is read. */
  readonly uplo: Uplo;
  /** With `unit`, the diagonal is taken for ones and never read. */
  readonly diag?: Diag | undefined;
}

const OPTIONS = [...FACTOR_OPTIONS, 'out'];
const SOLVE_OPTIONS = [...OPTIONS, 'assume'];
const TRIANGULAR_OPTIONS = [...OPTIONS, 'uplo', 'diag'];

/** The last axis as the rows of one column. */
function asColumns<T extends FloatDtype | 'u32'>({ buffer, shape, strides, offset }: NdArray<T>): NdArray<T> {
  return viewOf(buffer, { shape: [...shape, 1], strides: [...strides, 0], offset });
}

export function solveSystem(task: Task, system: System): void {
  if (smallSolve(task, system)) return;
  const { method, a, pivots, b, x } = system;
  replaying(task, JSON.stringify(method), { a, pivots, b }, { x }, (task, operands) =>
    blockedSolve(task, { method, ...operands }),
  );
}

interface Operands<T extends FloatDtype> {
  /** What errors call `a`. */
  readonly key: string;
  readonly a: NdArray<T>;
  readonly pivots?: NdArray<'u32'>;
  readonly b?: NdArray<T>;
}

function solveBy<T extends FloatDtype, Info extends MaybeInfo>(
  call: Call,
  method: Method,
  { key, a, pivots, b }: Operands<T>,
  options: SolutionOptions<T, Info> | undefined,
): Outcome<Info, NdArray<T>> {
  const { batch: own, rows } = squareShapeOf(call, key, a);
  const sides = b && rightSidesOf(call, key, a, b);
  const batch = sides ? broadcastShapes(`${call.name}: the batches`, [own, sides.shape.slice(0, -2)]) : own;
  const isVector = b?.shape.length === 1;
  const shape = isVector ? [...batch, rows] : [...batch, rows, (sides ?? a).shape.at(-1)!];
  return perform(
    call,
    a.dtype,
    batch,
    options,
    (task) =>
      call.result(a.dtype, shape, (to) =>
        solveSystem(task, {
          method,
          a: membersOf(call, a, batch),
          pivots: pivots && membersOf(call, asColumns(pivots), batch),
          b: sides && membersOf(call, sides, batch),
          x: membersOf(call, isVector ? asColumns(to) : to),
        }),
      ),
    method.factor === 'cholesky' ? 'indefinite' : 'singular',
  );
}

/**
 * The `x` with `a·x = b`, by LU with row pivoting.
 *
 * @example
 * const weights = await solve(covariance, y, { assume: 'positive-definite' });
 */
export function solve<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  b: NdArray<NoInfer<T>>,
  options?: SolveOptions<NoInfer<T>, Info>,
): Outcome<Info, NdArray<T>> {
  const call = Call.on('solve', { a, b }, options, SOLVE_OPTIONS);
  const { assume = 'general' } = options ?? {};
  checkChoice('solve: assume', assume, ['general', 'positive-definite']);
  return solveBy(call, assume === 'general' ? BY_LU : BY_CHOLESKY, { key: 'a', a, b }, options);
}

/** The inverse. To multiply by it, `solve` is faster and more accurate. */
export function inv<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  options?: SolutionOptions<NoInfer<T>, Info>,
): Outcome<Info, NdArray<T>> {
  return solveBy(Call.on('inv', { a }, options, OPTIONS), BY_LU, { key: 'a', a }, options);
}

/** The `x` with `l·lᴴ·x = b`, where `l` is from `cholesky`. */
export function choleskySolve<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  l: NdArray<T>,
  b: NdArray<NoInfer<T>>,
  options?: SolutionOptions<NoInfer<T>, Info>,
): Outcome<Info, NdArray<T>> {
  return solveBy(
    Call.on('choleskySolve', { l, b }, options, OPTIONS),
    FROM_CHOLESKY,
    { key: 'l', a: l, b },
    options,
  );
}

/**
 * The `x` with `a·x = b`, from the factors of `a`.
 *
 * @example
 * const x = await luSolve(await lu(a), b);
 */
export function luSolve<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  factors: LuFactors<T>,
  b: NdArray<NoInfer<T>>,
  options?: SolutionOptions<NoInfer<T>, Info>,
): Outcome<Info, NdArray<T>> {
  if (factors?.lu === undefined)
    throw invalid(`luSolve takes the { lu, pivots } that lu() gives, but got ${show(factors)}.`);
  const { lu, pivots } = factors;
  const call = Call.on('luSolve', { lu, pivots, b }, options, OPTIONS);
  const { batch, rows } = squareShapeOf(call, 'lu', lu);
  if (pivots.dtype !== 'u32' || !sameShape(pivots.shape, [...batch, rows])) {
    const wanted = `u32 ${showShape([...batch, rows])}`;
    throw invalid(
      `luSolve: pivots is ${pivots.dtype as string} ${showShape(pivots.shape)}, but must be ${wanted}.`,
    );
  }
  return solveBy(call, FROM_LU, { key: 'lu', a: lu, pivots, b }, options);
}

/**
 * The `x` with `a·x = b`, for a triangular `a`.
 *
 * @example
 * const x = await solveTriangular(r, matmul(q.mT, b), { uplo: 'upper' });
 */
export function solveTriangular<T extends FloatDtype, Info extends MaybeInfo = undefined>(
  a: NdArray<T>,
  b: NdArray<NoInfer<T>>,
  options: TriangularOptions<NoInfer<T>, Info>,
): Outcome<Info, NdArray<T>> {
  const call = Call.on('solveTriangular', { a, b }, options, TRIANGULAR_OPTIONS);
  const { uplo, diag = 'non-unit' } = options ?? {};
  checkChoice('solveTriangular: uplo', uplo, ['lower', 'upper']);
  checkChoice('solveTriangular: diag', diag, ['unit', 'non-unit']);
  return solveBy(call, fromTriangle(uplo, diag), { key: 'a', a, b }, options);
}
