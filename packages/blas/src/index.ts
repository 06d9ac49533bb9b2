export { createBlas, type Blas, type RoutineName } from './blas.js';
export type { Diag, Side } from './operands/matrix-operands.js';
export type { Complex, RealScalar, Scalar } from './operands/scalar.js';
export type { Uplo } from './operands/stored-matrix.js';
export type { BlasDtype, ComplexDtype, RealDtype, RealOf } from './precision.js';
export type { BatchScalar } from './routines/batched.js';
export type { GemmArguments } from './routines/gemm.js';
export type { HostValue } from './signatures.js';
export type { Activation } from './templates/gemm/epilogue.js';
export { clearCache, fillCache, type FillCacheOptions } from './tuning/cache.js';
export {
  getParameters,
  overrideParameters,
  tunableKernels,
  type KernelSelector,
  type TunableKernel,
} from './tuning/parameters.js';
export { exportTuning, importTuning } from './tuning/results.js';
export { tune, type TuneOptions, type TuneProgress, type TuneResult } from './tuning/tune.js';
export { bandMatrix, type BandMatrix, type BandMatrixOptions } from './views/band-matrix.js';
export { matrix, type HostMatrix, type Layout, type Matrix, type MatrixOptions } from './views/matrix.js';
export { packedMatrix, type PackedMatrix, type PackedMatrixOptions } from './views/packed-matrix.js';
export { vector, type Vector, type VectorLike } from './views/vector.js';
