import { ratesOf } from '@warpline/kit';
import type { Call } from '../../../call.js';
import { triangularOf } from '../frame.js';
import type { Product } from '../product.js';

/** Where f16 matrix units are not this many times as fast as f32 arithmetic, three products would gain nothing. */
const LEAST_GAIN = 8;

/** Each is a time on an H200, over the plain kernel's for one multiply-add. */
const COST = {
  onWarpgroups: 0.24,
  onFragments: 0.8,
  onSubgroupMatrices: 1.4,
  operandElement: 110,
  resultElement: 80,
  launches: 0.8e9,
  host: 4.5e9,
};
/** The share of the plain kernel's time that is not worth the risk of a wrong estimate. */
const MARGIN = 0.9;

/** Whether a split product should be faster than the plain one, for each member of a batch. */
export function splitPays({ info, precision }: Call, product: Product): boolean {
  const { matrix, f32 } = ratesOf(info);
  if ((matrix.f16 ?? 0) < LEAST_GAIN * f32) return false;
  const [m, n, k] = [product.c.rows, product.c.cols, product.a.cols];
  const parts = precision.complex ? 2 : 1;
  const work = m * n * k * parts * parts;
  const onFragments = info.driver === 'webgpu' ? COST.onSubgroupMatrices : COST.onFragments;
  const split =
    work * (info.features.includes('wgmma') ? COST.onWarpgroups : onFragments) +
    (m + n * parts) * k * parts * COST.operandElement +
    m * n * parts * COST.resultElement +
    COST.launches;
  // Only the plain kernel skips the half that a triangle leaves out.
  return Math.max(split, COST.host) < (MARGIN * work) / (triangularOf(product) ? 2 : 1);
}
