import type { Shape } from './problem.js';

type Sizes = readonly [m: number, n: number, k: number, batch?: number];

const SUITE: readonly Sizes[] = [
  ...[256, 1024, 2048, 4096, 8192, 4097].map((side): Sizes => [side, side, side]),
  [1000, 3000, 777],
  [16, 4096, 4096],
  [4096, 11008, 4096],
  [128, 128, 65536],
  [64, 64, 64, 1024],
];

export function square(side: number): Shape {
  return { m: side, n: side, k: side, batch: 1, transposeA: false, transposeB: false };
}

export function describeShape({ m, n, k, batch, transposeA, transposeB }: Shape): string {
  const sizes = m === n && n === k ? `${m}³` : `${m}×${n}×${k}`;
  return `${batch > 1 ? `${batch} of ` : ''}${sizes} A${transposeA ? 'ᵀ' : ''}·B${transposeB ? 'ᵀ' : ''}`;
}

/** The shapes that people use, each as A·B and A·Bᵀ. Those that the cap on a side makes equal count once. */
export function shapeSuite(cap = Infinity): Shape[] {
  const shapes = SUITE.flatMap(([m, n, k, batch = 1]) =>
    [false, true].map((transposeB) => ({
      m: Math.min(m, cap),
      n: Math.min(n, cap),
      k: Math.min(k, cap),
      batch,
      transposeA: false,
      transposeB,
    })),
  );
  return [...new Map(shapes.map((shape) => [describeShape(shape), shape])).values()];
}
