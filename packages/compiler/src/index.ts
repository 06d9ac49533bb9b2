export { CompileError, type CompileErrorCode, type SourceLocation } from './compile-error.js';
export { compile } from './compile.js';
export { splitFlags } from './front/c/preprocessor/flags.js';
export type { Size3 } from './ir/kernel.js';
export {
  GRID_LAYOUT,
  type CompiledKernel,
  type CompiledProgram,
  type KernelParameter,
  type KernelVariant,
  type PrintFormat,
  type Printing,
  type Specialization,
  type ValueLayout,
} from './kernel-interface.js';
export type { CompileOptions, LanguageProfile, SourceOptions } from './options.js';
export { specialize } from './specialize.js';
export type { MatrixShape } from './ir/fragments.js';
