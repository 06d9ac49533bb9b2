/** The general matrix product: alone, in batches, and on one triangle of the result. */
import { routine, type Call } from '../call.js';
import { checkFlag } from '../checks.js';
import {
  batchOperand,
  checkBatch,
  checkShape,
  denseOperand,
  triangleOf,
} from '../operands/matrix-operands.js';
import { epilogueOperand, type EpilogueArguments } from '../operands/epilogue.js';
import { productCalls, type Mix } from '../operands/mixes.js';
import { checkApart } from '../operands/overlap.js';
import { scalarOperands, type AlphaBeta } from '../operands/scalar.js';
import { triangle, type StoredMatrix } from '../operands/stored-matrix.js';
import {
  FACTOR_DTYPES,
  PRODUCT_DTYPES,
  type BlasDtype,
  type FactorDtype,
  type OperandDtype,
  type ProductDtype,
} from '../dtypes.js';
import { multiply } from '../templates/gemm/gemm.js';
import { overlapsItself, type Matrix } from '../views/matrix.js';
import type { Triangle } from './level2.js';
import type { MatrixLike } from '../views/strided.js';

export type ThreeMatrices<T extends ProductDtype = BlasDtype> = Factors<T, T, T>;

export function checkProduct(call: Call, a: StoredMatrix, b: StoredMatrix, c: StoredMatrix): void {
  if (a.cols !== b.rows) {
    throw call.invalid(`a is ${a.rows}×${a.cols}, so b needs ${a.cols} rows, but it is ${b.rows}×${b.cols}.`);
  }
  checkShape(call, 'c', c, a.rows, b.cols);
}

export interface Factors<Left extends OperandDtype, Right extends OperandDtype, Result extends OperandDtype> {
  readonly a: MatrixLike<Left>;
  readonly b: MatrixLike<NoInfer<Right>>;
  /** The result. It must share no element with `a` or `b`. */
  readonly c: MatrixLike<NoInfer<Result>>;
}

interface GemmOptions<Result extends OperandDtype> extends EpilogueArguments<Result> {
  /** Lets matrix units round f32 inputs to ten bits of mantissa, which is several times faster. */
  readonly tf32?: boolean;
  /** Lets matrix units do f32 and c64 products at f32's accuracy. The default is that of `createBlas`. */
  readonly splitF32?: boolean;
}

/** What `gemm` takes when `a` and `b` are of one floating-point dtype. `c` is too, or is f32 when they are f16 or bf16. */
export interface GemmArguments<T extends FactorDtype = BlasDtype, Result extends OperandDtype = T>
  extends Factors<T, T, Result>, GemmOptions<Result>, AlphaBeta<T> {}

export type MixedGemmArguments<M extends Mix = Mix> = M extends unknown
  ? Factors<M['left'], M['right'], M['result']> & GemmOptions<M['result']> & AlphaBeta<M['scalar']>
  : never;

export const gemm = routine(
  FACTOR_DTYPES,
  'a',
  (call, args: GemmArguments<ProductDtype> | MixedGemmArguments) => {
    const { tf32, splitF32 } = args;
    checkFlag(call.routine, 'tf32', tf32);
    checkFlag(call.routine, 'splitF32', splitF32);
    const { right, result, work } = productCalls(call, ['b', 'c'], args.b, args.c);
    const a = batchOperand(call, 'a', args.a);
    const b = batchOperand(right, 'b', args.b);
    const c = batchOperand(result, 'c', args.c);
    checkProduct(call, a, b, c);
    const results = args.c as Matrix;
    const batchCount = results.batch?.count ?? 1;
    checkBatch(call, 'a', args.a, 'c', batchCount);
    checkBatch(call, 'b', args.b, 'c', batchCount);
    if (overlapsItself(results)) {
      throw call.invalid(
        `c has a batch stride of ${results.batch!.stride}, so its ${batchCount} results would overwrite each other.`,
      );
    }
    const { alpha, beta } = scalarOperands(work, args);
    const epilogue = epilogueOperand(result, args, c.cols);
    checkApart(call, 'c', c, { a, b, alpha, beta, bias: epilogue?.bias }, batchCount);
    multiply(work, { a, b, c, alpha, beta, batchCount, epilogue, tf32, splitF32 });
  },
);

export const gemmt = routine(
  PRODUCT_DTYPES,
  'a',
  (call, args: ThreeMatrices<ProductDtype> & AlphaBeta & Triangle) => {
    const [a, b, c] = [
      denseOperand(call, 'a', args.a),
      denseOperand(call, 'b', args.b),
      denseOperand(call, 'c', args.c),
    ];
    checkProduct(call, a, b, c);
    const part = triangle(c, triangleOf(call, 'c', args.c, c, args.uplo), 'stored');
    const inputs = { a, b, ...scalarOperands(call, args) };
    checkApart(call, 'c', part, inputs);
    multiply(call, { ...inputs, c: part });
  },
);
