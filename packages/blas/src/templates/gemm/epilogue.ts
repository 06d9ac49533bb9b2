/** What may be done to each element of a product before it is stored. */
import type { StoredVector } from '@warpline/kit';

/** A function that `gemm` applies to each element last. */
export type Activation = 'relu' | 'gelu' | 'silu' | 'sigmoid' | 'tanh';

/** Each is a function of `x`, of the type `real`, that both OpenCL C and CUDA C++ take. */
export const ACTIVATIONS: Readonly<Record<Activation, string>> = {
  relu: 'x < 0 ? (real)0 : x',
  gelu: 'x * (erfc(x * (real)-0.70710678118654752) / 2)',
  silu: 'x / (1 + exp(-x))',
  sigmoid: '1 / (1 + exp(-x))',
  tanh: 'tanh(x)',
};

export interface Epilogue {
  /** Of C's dtype, with an element for each column, or else for each row. */
  readonly bias?: StoredVector;
  readonly biasPerRow?: boolean;
  readonly activation?: Activation;
}

/** Element `(row, col)` gets `bias[bias_origin + row * bias_row_step + col * bias_col_step]`. */
export const BIAS_STEPS = 'unsigned bias_origin, unsigned bias_row_step, unsigned bias_col_step';

export function biasArguments({ bias, biasPerRow }: Epilogue): unknown[] {
  if (!bias) return [];
  const step = bias.stride >>> 0;
  return [bias.storage, bias.origin, biasPerRow ? step : 0, biasPerRow ? 0 : step];
}
