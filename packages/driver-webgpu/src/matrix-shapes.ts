import type { MatrixShape } from '@warpline/compiler';

export const MATRIX_FEATURE = 'chromium-experimental-subgroup-matrix' as GPUFeatureName;

interface Configuration {
  readonly componentType: string;
  readonly resultComponentType: string;
  readonly M: number;
  readonly N: number;
  readonly K: number;
}

/** The subgroup matrices that the kernel language has fragments for, the largest first. */
export function matrixShapesOf(adapter: GPUAdapterInfo, features: ReadonlySet<string>): MatrixShape[] {
  if (!features.has(MATRIX_FEATURE)) return [];
  const { subgroupMatrixConfigs = [] } = adapter as { subgroupMatrixConfigs?: Iterable<Configuration> };
  return [...subgroupMatrixConfigs]
    .flatMap(({ componentType: input, resultComponentType, M: m, N: n, K: k }): MatrixShape[] => {
      const isFloat = input === 'f32' || (input === 'f16' && features.has('shader-f16'));
      if (!(isFloat || input === 'i8') || resultComponentType !== (isFloat ? 'f32' : 'i32')) return [];
      const isSide = (length: number): boolean => length === 8 || length === 16;
      return isSide(m) && isSide(n) && (isSide(k) || (k === 32 && !isFloat)) ? [{ input, m, n, k }] : [];
    })
    .sort((a, b) => b.m * b.n * b.k - a.m * a.n * a.k);
}
