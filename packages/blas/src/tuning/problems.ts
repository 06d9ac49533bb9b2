/** The numbers that the tuner works on. Complex ones are interleaved. */
import { hash } from '@warpline/kit';
import type { Shape, ProductWorkload } from './workloads.js';

/** Each is -1, 0 or 1, so that sums are exact in any order, and small enough for f16. */
function smallIntegers(length: number, seed: number): Float64Array {
  return new Float64Array(length).map((_, index) => ((hash(index, seed) >>> 16) % 3) - 1);
}

/** Makes a square matrix its own conjugate transpose. */
function mirror(a: Float64Array, n: number, width: number): void {
  for (let i = 0; i < n; i++) {
    for (let j = i; j < n; j++) {
      const [to, from] = [width * (i * n + j), width * (j * n + i)];
      a[to] = a[from]!;
      if (width === 2) a[to + 1] = i === j ? 0 : -a[from + 1]!;
    }
  }
}

/** Operands for a workload, and what its `c` must become. */
export function exactProblem(
  { layoutOfA, mirrored, result }: ProductWorkload,
  [m, n, k]: Shape,
  complex: boolean,
): Record<'a' | 'b' | 'c' | 'expected', Float64Array> {
  const width = complex ? 2 : 1;
  const [a, b, c] = [
    smallIntegers(m * k * width, 1),
    smallIntegers(k * n * width, 2),
    smallIntegers(m * n * width, 3),
  ];
  if (mirrored) mirror(a, m, width);
  const sums = result ? new Float64Array(c.length) : c.slice();
  for (let i = 0; i < m; i++) {
    for (let p = 0; p < k; p++) {
      const at = width * (layoutOfA === 'column-major' ? p * m + i : i * k + p);
      if (result === 'solution' && p >= i) a.fill(0, at, at + width)[at] = Number(p === i);
      const [re, im] = [a[at]!, complex ? a[at + 1]! : 0];
      for (let j = 0, from = p * n * width, to = i * n * width; j < n * width; j++) {
        sums[to + j]! += re * b[from + j]! + (complex ? (j % 2 ? im : -im) * b[from + (j ^ 1)]! : 0);
      }
    }
  }
  return result === 'solution' ? { a, b, c: sums, expected: b } : { a, b, c, expected: sums };
}
