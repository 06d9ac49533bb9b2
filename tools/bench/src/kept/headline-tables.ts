/** The README's figures for the libraries on arrays, which are cells of the manual's tables. */
import { ARRAY_TABLES } from './array-tables.js';
import type { Rows, Tables } from './cells.js';
import { FFT_TABLES } from './fft-tables.js';
import { LINALG_TABLES } from './linalg-tables.js';

/** Of each named row, the first figure. */
function means(rows: Rows, ...labels: string[]): string {
  return labels.map((label) => rows.find(([own]) => own!.includes(label))![1]!.split(' ')[0]).join('; ');
}

function libraries(): Rows {
  const [arrays, fft, linalg] = [ARRAY_TABLES.arrays!(), FFT_TABLES.fft!(), LINALG_TABLES.linalg!()];
  return [
    ['On CUDA, in f32', 'Speed', 'Over'],
    ['Maps and reductions; sort', means(arrays, 'All the drawn', 'sort'), 'The faster of PyTorch and CuPy'],
    ['Cholesky; LU; QR', means(linalg, 'cholesky', 'lu', 'qr'), 'cuSOLVER'],
    ['`eigh`; `svd`', means(linalg, 'eigh', 'svd'), "cuSOLVER's `syevd` and `gesvd`"],
    ['FFT: short; long; large primes', means(fft, 'Smooth', 'Longer', 'prime'), 'cuFFT'],
  ];
}

export const HEADLINE_TABLES: Tables = { libraries };
