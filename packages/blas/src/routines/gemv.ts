/** The general matrix times a vector: alone or in batches, with the dtypes and the epilogue of `gemm`. */
import { isKnownToBe, ZERO } from '@warpline/kit';
import { routine } from '../call.js';
import { FACTOR_DTYPES, type FactorDtype, type OperandDtype, type ProductDtype } from '../dtypes.js';
import { epilogueOperand, type EpilogueArguments } from '../operands/epilogue.js';
import { batchOperand, checkBatch } from '../operands/matrix-operands.js';
import { productCalls, type Mix } from '../operands/mixes.js';
import { checkApart, checkStridedApart } from '../operands/overlap.js';
import { scalarOperands, type AlphaBeta } from '../operands/scalar.js';
import { columnOf, transposed, type StoredMatrix } from '../operands/stored-matrix.js';
import { vectorsOperand, type StoredVectors } from '../operands/vector-operand.js';
import { GEMM_CPU } from '../templates/gemm/cpu-parameters.js';
import { multiply } from '../templates/gemm/gemm.js';
import { multiplyVector } from '../templates/matrix-vector.js';
import { updateFromParts } from '../templates/vector-update.js';
import type { Vector, VectorLike } from '../views/vector.js';
import type { MatrixLike } from '../views/strided.js';

interface Operands<
  Left extends OperandDtype,
  Right extends OperandDtype,
  Result extends OperandDtype,
> extends EpilogueArguments<Result> {
  readonly a: MatrixLike<Left>;
  readonly x: VectorLike<NoInfer<Right>>;
  /** The result. If it is a batch, an operand that is not one is used every time. */
  readonly y: VectorLike<NoInfer<Result>>;
}

export interface GemvArguments<T extends FactorDtype = ProductDtype>
  extends Operands<T, T, T>, AlphaBeta<T> {}

export type MixedGemvArguments<M extends Mix = Mix> = M extends unknown
  ? Operands<M['left'], M['right'], M['result']> & AlphaBeta<M['scalar']>
  : never;

/** From this size on, a CPU is faster in the kernels of `gemm`, which use the whole width of its vectors. */
const ELEMENTS_FOR_GEMM = 2 ** 16;

/** The matrix that has a column for each member. */
function sideBySide(vectors: StoredVectors, count: number): StoredMatrix {
  return {
    ...columnOf(vectors),
    cols: count,
    highest: count,
    colStride: vectors.batchStride ?? 0,
    batchStride: 0,
  };
}

export const gemv = routine(FACTOR_DTYPES, 'a', (call, args: GemvArguments | MixedGemvArguments) => {
  const { right, result, work } = productCalls(call, ['x', 'y'], args.x, args.y);
  const a = batchOperand(call, 'a', args.a);
  const x = vectorsOperand(right, 'x', args.x, 'input', a.cols);
  const y = vectorsOperand(result, 'y', args.y, 'output', a.rows);
  const count = (args.y as Partial<Vector>).batch?.count ?? 1;
  checkBatch(call, 'a', args.a, 'y', count);
  checkBatch(call, 'x', args.x, 'y', count);
  if (count > 1) checkStridedApart(call, 'y', y, count);
  const { alpha, beta } = scalarOperands(work, args);
  const epilogue = epilogueOperand(result, args, a.rows);
  checkApart(call, 'y', y, { a, x, alpha, beta, bias: epilogue?.bias }, count);

  if (a.rows === 0 || count === 0) return;
  if (!epilogue && (a.cols === 0 || (isKnownToBe(alpha, 0) && isKnownToBe(beta, 1)))) return;
  if (a.cols === 0) return updateFromParts(work, { y, alpha: ZERO, beta, epilogue, count }, 0, () => {});
  // One matrix for all the members is read once.
  if (count > 1 && a.batchStride === 0 && y.stride === 1 && x.stride === 1) {
    const [xs, ys] = [transposed(sideBySide(x, count)), transposed(sideBySide(y, count))];
    return multiply(work, { a: xs, b: transposed(a), c: ys, alpha, beta, epilogue, splitF32: false });
  }
  const { trial } = call.executor;
  const suitsCpu = call.info.kind === 'cpu' && !call.precision.complex && x.stride > 0 && y.stride > 0;
  // The tuner's products must go to the kernel that it tries.
  if (suitsCpu && count * a.rows * a.cols >= ELEMENTS_FOR_GEMM && (!trial || trial(GEMM_CPU))) {
    const product = { a, b: columnOf(x), c: columnOf(y), alpha, beta, batchCount: count };
    return multiply(work, { ...product, epilogue: epilogue && { ...epilogue, biasPerRow: true } });
  }
  multiplyVector(work, { terms: [a], x, y, alpha, beta, epilogue, count });
});
