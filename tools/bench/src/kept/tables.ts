/** The tables of the manual, each as rows of cells made from the kept results. */
import { ARRAY_TABLES } from './array-tables.js';
import { BLAS_TABLES } from './blas-tables.js';
import type { Tables } from './cells.js';
import { CPU_TABLES } from './cpu-tables.js';
import { FFT_TABLES } from './fft-tables.js';
import { GEMM_TABLES } from './gemm-tables.js';
import { HEADLINE_TABLES } from './headline-tables.js';
import { KERNEL_TABLES } from './kernel-tables.js';
import { LINALG_TABLES } from './linalg-tables.js';
import { RUNTIME_TABLES } from './runtime-tables.js';
import { SIZE_TABLES } from './size-tables.js';

export const TABLES: Tables = {
  ...GEMM_TABLES,
  ...CPU_TABLES,
  ...BLAS_TABLES,
  ...FFT_TABLES,
  ...KERNEL_TABLES,
  ...LINALG_TABLES,
  ...RUNTIME_TABLES,
  ...SIZE_TABLES,
  ...ARRAY_TABLES,
  ...HEADLINE_TABLES,
};
