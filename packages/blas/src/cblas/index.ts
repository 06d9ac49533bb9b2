export type { Diag, Side } from '../operands/matrix-operands.js';
export type { Complex } from '../operands/scalar.js';
export type { Uplo } from '../operands/stored-matrix.js';
export type { Layout } from '../views/matrix.js';
export type { Transpose } from './call.js';
export { createCblas, type Cblas } from './cblas.js';
