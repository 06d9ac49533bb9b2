/** GEMM's planner, which is no part of BLAS's API. Only this file reaches into that package's build. */
import type { BufferView, Dtype } from '@warpline/core';
import { Call } from '../../../../packages/blas/dist/call.js';
import { denseMatrix } from '../../../../packages/blas/dist/operands/stored-matrix.js';
import { schedulesFor } from '../../../../packages/blas/dist/templates/gemm/plan.js';
import type { Product } from '../../../../packages/blas/dist/templates/gemm/product.js';
import type { Schedule } from '../../../../packages/blas/dist/templates/gemm/schedule.js';
import { searchPlans, type Plan } from '../../../../packages/blas/dist/templates/gemm/search.js';
import { ONE, ZERO } from '../../../../packages/kit/dist/index.js';
import { dtypeOf, type GemmType, type Shape } from '../gemm/problem.js';

export { withHost } from '../../../../packages/blas/dist/templates/gemm/estimate.js';
export { followPlan } from '../../../../packages/blas/dist/templates/gemm/gpu-dispatch.js';
export { ratesOf } from '../../../../packages/blas/dist/templates/gemm/rates.js';
export { Executor } from '../../../../packages/kit/dist/index.js';
export { Call, schedulesFor, type Plan, type Product, type Schedule };

export const COSTS_FILE = new URL('../../../../packages/blas/src/templates/gemm/costs.json', import.meta.url);

/** Those of A, B and C. */
export function dtypesOf(type: GemmType): Dtype[] {
  return [dtypeOf(type), dtypeOf(type), type === 'i8' ? 'i32' : dtypeOf(type)];
}

export function productOf(shape: Shape, [a, b, c]: readonly BufferView[]): Product {
  const { m, n, k, batch, transposeA, transposeB } = shape;
  const operand = (storage: BufferView, rows: number, cols: number, isRowMajor: boolean): Product['a'] =>
    denseMatrix(
      storage,
      rows,
      cols,
      isRowMajor ? cols : 1,
      isRowMajor ? 1 : rows,
      false,
      batch > 1 ? rows * cols : 0,
    );
  return {
    a: operand(a!, m, k, !transposeA),
    b: operand(b!, n, k, transposeB),
    c: operand(c!, m, n, true),
    alpha: ONE,
    beta: ZERO,
    batchCount: batch,
    partDepth: 0,
    epilogue: {},
  };
}

/** Their order does not depend on the costs. */
export function everyPlan(call: Call, product: Product, schedule: Schedule): Plan[] {
  const plans: Plan[] = [];
  searchPlans(call, product, schedule, { limit: Infinity, consider: (plan) => plans.push(plan) });
  return plans;
}

export function setNameOf({ schedule, tiling }: Plan): string {
  return `${schedule.tunable.name} ${Object.values(tiling.parameters).join()}`;
}

/** Tells a plan from the others of its product. */
export function nameOf(plan: Plan): string {
  const { tiling, packings, partDepth, sharing } = plan;
  const { rows, cols, members, groups, step } = tiling;
  const supplies = 'a' in tiling && 'b' in tiling ? [tiling.a, tiling.b] : [];
  const words = [[rows, cols, members, groups, step], packings, [partDepth], sharing, ...supplies];
  return [setNameOf(plan), ...words.map((word) => Object.values(word ?? {}).join())].join(' ');
}
