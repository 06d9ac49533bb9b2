/** Checks the sums of a split product, and unless any is refused, scales them back into C. */
import type { BufferView } from '@warpline/core';
import { template, type Precision } from '@warpline/kit';
import type { Call } from '../../../call.js';
import { frameArguments, frameCode, frameOf, type Frame } from '../frame.js';
import type { Product } from '../product.js';
import { paddedSizeOf } from './planes.js';
import { SURVEY_CODE } from './survey.js';

/** A work-item takes a quad in each of `ROWS` rows. */
const [GROUP_SIZE, ROWS] = [128, 8];

const PARAMETERS = `global const float *sums, global const uint *a_survey, global const uint *b_survey,
  uint a_pitch, uint b_pitch`;

function sharedCode({ complex }: Precision): string {
  const at = (offset: string): string => `*(global const float4 *)(sums + (${offset} + col))`;
  return `
    ${SURVEY_CODE}
    enum { ROWS = ${ROWS} };
    uint4 four(global const uint *from) { return *(global const uint4 *)from; }

    quad sums_at(global const float *sums, uint pitch, uint row, uint col) {
      return ${complex ? `(quad)(${at('2 * row * pitch')}, ${at('(2 * row + 1) * pitch')})` : at('row * pitch')};
    }`;
}

const guardKernel = template<null>(
  'gemm_guard_sums',
  (precision) => `
    ${sharedCode(precision)}

    kernel void gemm_guard_sums(${PARAMETERS}, global uint *refused, uint cols, uint k) {
      uint col = 4 * get_global_id(0);
      if (col >= cols) return;
      uint4 b_lossy = four(b_survey + (b_pitch + col)), b_large = four(b_survey + (2 * b_pitch + col));
      // A line of zeros, as each that pads the planes is, has exact sums.
      int4 b_counts = four(b_survey + col) != 0;
      for (uint row = get_group_id(1) * ROWS; row < (get_group_id(1) + 1) * ROWS; row++) {
        uint4 lossy = a_survey[a_pitch + row] + b_lossy;
        int4 open = b_counts & ~needs_no_look(lossy, a_survey[2 * a_pitch + row] + b_large, k);
        if (a_survey[row] == 0 || !any(open)) continue;
        quad x = fabs(sums_at(sums, b_pitch, row, col));
        if (any(open & is_too_small(${precision.complex ? 'fmax(x.lo, x.hi)' : 'x'}, lossy, k))) atomic_or(refused, 1);
      }
    }`,
);

const finishKernel = template<Frame>('gemm_scale_sums', (precision, frame) => {
  const framing = frameCode(precision, frame);
  return `
    ${sharedCode(precision)}
    ${framing.functions}

    kernel void gemm_scale_sums(${framing.parameters}, ${PARAMETERS}, global const uint *refused) {
      ${framing.setup}
      uint col = 4 * get_global_id(0), first_row = get_group_id(1) * ROWS;
      bool changes = ${frame.triangular === 'c' ? 'k > 0 || !is_zero(beta - from_real(1))' : 'true'};
      if (*refused || !changes || col >= c_shape.cols) return;
      float4 b_scale = inverse_scale_of(exponent_of(four(b_survey + col)));
      quad held[ROWS];
      #pragma unroll
      for (uint i = 0; i < ROWS; i++) held[i] = sums_at(sums, b_pitch, first_row + i, col);
      #pragma unroll
      for (uint i = 0; i < ROWS; i++) {
        uint row = first_row + i;
        int offset = col - row;
        quad sum = held[i] * inverse_scale_of(exponent_of(a_survey[row])).x * ${precision.complex ? '(quad)(b_scale, b_scale)' : 'b_scale'};
        if (row < c_shape.rows && offset + 3 >= c_shape.lowest && offset <= c_shape.highest) ${framing.update('row', 'col', 'sum')}
      }
    }`;
});

export interface Findings {
  readonly a: BufferView;
  readonly b: BufferView;
  /** One `u32`, which is not 0 if the plain kernel must do the product. */
  readonly refused: BufferView;
}

export function finishProduct(call: Call, product: Product, sums: BufferView, findings: Findings): void {
  const { precision, executor } = call;
  const [[aPitch], [bPitch]] = [paddedSizeOf(product.a), paddedSizeOf(product.b)];
  const dims = { groups: [Math.ceil(bPitch / 4 / GROUP_SIZE), aPitch / ROWS, 1], local: [GROUP_SIZE, 1, 1] };
  const args = [sums, findings.a, findings.b, aPitch, bPitch, findings.refused];
  executor.launch(guardKernel(precision, null), dims, [...args, product.c.cols, product.a.cols]);
  executor.launch(finishKernel(precision, frameOf(product)), dims, [
    ...frameArguments(call, product),
    ...args,
  ]);
}
