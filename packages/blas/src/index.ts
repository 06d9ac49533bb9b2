export { clearCache, exportTuning, type TunableKernel } from '@warpline/kit';
export { createBlas, type Blas, type BlasOptions, type RoutineName } from './blas.js';
export type { Diag, Side } from './operands/matrix-operands.js';
export type { Complex, RealScalar, Scalar } from './operands/scalar.js';
export type { Uplo } from './operands/stored-matrix.js';
export type { BlasDtype, ComplexDtype, RealDtype, RealOf } from './dtypes.js';
export type { BatchScalar } from './routines/batched.js';
export type { GemmArguments } from './routines/gemm.js';
export type { HostValue } from './signatures.js';
export type { Activation } from './templates/gemm/epilogue.js';
export {
  fillCache,
  getParameters,
  importTuning,
  overrideParameters,
  tunableKernels,
  tune,
  type FillCacheOptions,
  type KernelSelector,
  type TuneOptions,
  type TuneProgress,
  type TuneResult,
} from './tuning/index.js';
export { bandMatrix, type BandMatrix, type BandMatrixOptions } from './views/band-matrix.js';
export { matrix, type HostMatrix, type Layout, type Matrix, type MatrixOptions } from './views/matrix.js';
export { packedMatrix, type PackedMatrix, type PackedMatrixOptions } from './views/packed-matrix.js';
export { vector, type Vector, type VectorLike } from './views/vector.js';
