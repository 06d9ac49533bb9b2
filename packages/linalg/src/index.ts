export type { FloatDtype, RealOf } from './frame/operands.js';
export type { FactorOptions, LinalgOptions, MaybeInfo, Outcome } from './frame/perform.js';
export { matmul, type MatmulOptions } from './matmul.js';
export {
  cholesky,
  lu,
  qr,
  slogdet,
  type LogDeterminant,
  type LuFactors,
  type QrFactors,
  type QrOptions,
} from './factorisations.js';
export {
  choleskySolve,
  inv,
  luSolve,
  solve,
  solveTriangular,
  type SolutionOptions,
  type SolveOptions,
  type TriangularOptions,
} from './solvers.js';
export { eigh, eigvalsh, type Eigenpairs } from './spectral/eigh.js';
export { lstsq, pinv, type LeastSquares, type RankOptions } from './spectral/least-squares.js';
export { svd, svdvals, type SingularTriplets, type SvdOptions } from './spectral/svd.js';
