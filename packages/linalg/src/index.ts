export type { FloatDtype, RealOf } from './frame/operands.js';
export type { FactorOptions, LinalgOptions, MaybeInfo, Outcome } from './frame/perform.js';
export { matmul, type MatmulOptions } from './matmul.js';
