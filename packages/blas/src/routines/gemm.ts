/** The general matrix product: alone, in batches, and on one triangle of the result. */
import { checkChoice } from '@warpline/kit';
import { routine, type Call } from '../call.js';
import { checkFlag } from '../checks.js';
import { batchOperand, checkShape, denseOperand, triangleOf } from '../operands/matrix-operands.js';
import { checkApart } from '../operands/overlap.js';
import { scalarOperands, type AlphaBeta } from '../operands/scalar.js';
import { triangle, type StoredMatrix } from '../operands/stored-matrix.js';
import { vectorOperand } from '../operands/vector-operand.js';
import { DTYPES, type BlasDtype, type ComplexDtype, type RealDtype } from '../dtypes.js';
import { ACTIVATIONS, type Activation, type Epilogue } from '../templates/gemm/epilogue.js';
import { multiply } from '../templates/gemm/gemm.js';
import { overlapsItself, type Matrix } from '../views/matrix.js';
import type { VectorLike } from '../views/vector.js';
import type { Triangle } from './level2.js';

export interface ThreeMatrices<T extends BlasDtype = BlasDtype> {
  readonly a: Matrix<T>;
  readonly b: Matrix<NoInfer<T>>;
  /** The result. It must share no element with `a` or `b`. */
  readonly c: Matrix<NoInfer<T>>;
}

export function checkProduct(call: Call, a: StoredMatrix, b: StoredMatrix, c: StoredMatrix): void {
  if (a.cols !== b.rows) {
    throw call.invalid(`a is ${a.rows}×${a.cols}, so b needs ${a.cols} rows, but it is ${b.rows}×${b.cols}.`);
  }
  checkShape(call, 'c', c, a.rows, b.cols);
}

/** What `gemm` takes. `Result` is the dtype of `c`: that of `a`, or f32 when that is f16. */
export interface GemmArguments<
  T extends BlasDtype = BlasDtype,
  Result extends BlasDtype = T,
> extends AlphaBeta<T> {
  readonly a: Matrix<T>;
  readonly b: Matrix<NoInfer<T>>;
  /** It must share no element with `a` or `b`. */
  readonly c: Matrix<NoInfer<Result>>;
  /** Added to every row of a real result. For one that is added to every column, compute `c.T` from `b.T` and `a.T`. */
  readonly bias?: VectorLike<NoInfer<Result> & RealDtype>;
  /** Applied to each element of a real result, last. */
  readonly activation?: (Record<RealDtype, Activation> & Record<ComplexDtype, never>)[NoInfer<T>];
  /** Lets matrix units round f32 inputs to ten bits of mantissa, which is several times faster. */
  readonly tf32?: boolean;
  /** Lets matrix units do f32 and c64 products at f32's accuracy. The default is that of `createBlas`. */
  readonly splitF32?: boolean;
}

function epilogueOf(call: Call, { bias, activation }: GemmArguments, c: StoredMatrix): Epilogue | undefined {
  if (bias === undefined && activation === undefined) return undefined;
  if (call.precision.complex)
    throw call.invalid(`bias and activation are for real dtypes, but a is ${call.precision.dtype}.`);
  if (activation !== undefined)
    checkChoice(`${call.routine}: activation`, activation, Object.keys(ACTIVATIONS));
  return {
    activation,
    bias:
      bias === undefined
        ? undefined
        : vectorOperand(call.in(c.storage.dtype as BlasDtype), 'bias', bias, 'input', c.cols),
  };
}

function checkBatch(call: Call, name: string, { batch }: Matrix, count: number): void {
  if (batch && batch.count !== count)
    throw call.invalid(`${name} is a batch of ${batch.count}, but c holds ${count}.`);
}

export const gemm = routine(DTYPES, 'a', (call, args: GemmArguments) => {
  const { tf32, splitF32 } = args;
  checkFlag(call.routine, 'tf32', tf32);
  checkFlag(call.routine, 'splitF32', splitF32);
  const isWide = call.precision.dtype === 'f16' && args.c?.buffer?.dtype === 'f32';
  const a = batchOperand(call, 'a', args.a);
  const b = batchOperand(call, 'b', args.b);
  const c = batchOperand(isWide ? call.in('f32') : call, 'c', args.c);
  checkProduct(call, a, b, c);
  const batchCount = args.c.batch?.count ?? 1;
  checkBatch(call, 'a', args.a, batchCount);
  checkBatch(call, 'b', args.b, batchCount);
  if (overlapsItself(args.c)) {
    throw call.invalid(
      `c has a batch stride of ${args.c.batch!.stride}, so its ${batchCount} results would overwrite each other.`,
    );
  }
  const { alpha, beta } = scalarOperands(call, args);
  const epilogue = epilogueOf(call, args, c);
  checkApart(call, 'c', c, { a, b, alpha, beta, bias: epilogue?.bias }, batchCount);
  multiply(call, { a, b, c, alpha, beta, batchCount, epilogue, tf32, splitF32 });
});

export const gemmt = routine(DTYPES, 'a', (call, args: ThreeMatrices & AlphaBeta & Triangle) => {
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
});
