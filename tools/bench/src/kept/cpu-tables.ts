/** The tables of GEMM's speed on a CPU. */
import type { Result } from '../report.js';
import { CPU, find, INTEL, POCL, ratioOver, resultsAt, type Rows, type Tables } from './cells.js';

function besideJavaScript(): Rows {
  const results = resultsAt('shapes', CPU);
  const shapeOf = ({ benchmark }: Result): string => benchmark.replace(/^f32 GEMM | A·Bᵀ?$/g, '');
  const cell = (shape: string, peer: RegExp): string =>
    results
      .filter((result) => shapeOf(result) === shape)
      .map((result) => ratioOver(result, peer))
      .join(' / ');
  return [
    ['m×n×k', 'Over jax-js', 'Over TensorFlow.js', 'Over the faster'],
    ...[...new Set(results.map(shapeOf))].map((shape) => [
      shape.replace(/^geometric mean.*/, 'Geometric mean'),
      ...[/jax/, /TensorFlow/, /faster/].map((peer) => cell(shape, peer)),
    ]),
  ];
}

function besideOpenblas(): Rows {
  const places = [POCL, INTEL, CPU];
  const row = (label: string, suite: string, benchmark: RegExp): string[] => [
    label,
    ...places.map((place) => ratioOver(find(suite, place, benchmark), /OpenBLAS/)),
  ];
  return [
    ['Over OpenBLAS', 'PoCL', "Intel's runtime", 'CPU driver'],
    row('f32 at 2048³', 'gemm', /^f32 GEMM 2048³/),
    row('f64 at 2048³', 'gemm', /^f64 GEMM 2048³/),
    row('f32 with 1 to 64 rows or columns: mean', 'thin', /^f32 GEMM geometric mean/),
    row('The least of those', 'thin', /^f32 GEMM least/),
  ];
}

export const CPU_TABLES: Tables = { javascript: besideJavaScript, openblas: besideOpenblas };
