/** What the checks for spilled registers share. */
import { createBlas, matrix } from '@warpline/blas';

export const FULL = process.env.WARPLINE_SWEEP === 'full';
export const CHOSEN_DTYPES = process.env.WARPLINE_SPILL_DTYPES?.split(',');
export const DTYPES = CHOSEN_DTYPES ?? ['f16', 'f32', 'f64', 'c64', 'c128', 'bf16', 'i8'];

const SHAPES = [
  [4096, 4096, 4096],
  [768, 768, 768],
  [64, 64, 65536],
  [24, 8192, 4096],
  [4, 4096, 4096],
];

/** Products that take GEMM's several schedules. `before` is told each shape first. */
export async function multiplyShapes(device, dtype, before) {
  const dense = (rows, cols, type = dtype) => matrix(device.alloc(type, rows * cols), { rows, cols });
  for (const [m, n, k] of SHAPES) {
    before?.([m, n, k]);
    const operands = { a: dense(m, k), b: dense(k, n), c: dense(m, n, dtype === 'i8' ? 'i32' : dtype) };
    createBlas(device).gemm(operands);
    if (FULL && dtype === 'f32') createBlas(device).gemm({ ...operands, tf32: true });
    await device.sync();
  }
}
