/**
 * f32 and c64 products on f16 matrix units, at f32's accuracy. The device checks the sums, and where the halves may
 * have lost too much, the plain kernel does the product after all, so the host never waits.
 */
import { ONE, ZERO } from '@warpline/kit';
import type { Call } from '../../../call.js';
import { denseMatrix } from '../../../operands/stored-matrix.js';
import { multiplyOnGpu } from '../gpu-dispatch.js';
import { isMixed, membersOf, type Product } from '../product.js';
import { GEMM_UNITS } from '../unit-schedule.js';
import { splitPays } from './pays.js';
import { paddedSizeOf, planeSizeOf, withPlanes } from './planes.js';
import { finishProduct } from './results.js';
import { SURVEY_RUNS } from './survey.js';

/** Kernels index with 32 bits. */
const MAX_ELEMENTS = 2 ** 31 - 1;
/** The flag takes a whole quad, so that the surveys after it are aligned. */
const FLAG_WORDS = 4;

export function maySplit(call: Call, product: Product): boolean {
  const { info, precision } = call;
  if (precision.dtype !== 'f32' && precision.dtype !== 'c64') return false;
  if (product.a.cols === 0 || isMixed(product) || !splitPays(call, product)) return false;
  const [[rows, depth], [cols]] = [
    planeSizeOf(precision, 'a', product.a),
    planeSizeOf(precision, 'b', product.b),
  ];
  const bytes = Math.max(2 * rows * depth, 2 * cols * depth, 4 * rows * cols);
  const room = Math.min(info.limits.maxAllocation, info.limits.maxBindingSize, 2 * MAX_ELEMENTS);
  return bytes <= room && GEMM_UNITS.serves!(info, call.in('f16').precision);
}

function multiplyMember(call: Call, product: Product): void {
  const { executor } = call;
  const [aWords, bWords] = [product.a, product.b].map((operand) => SURVEY_RUNS * paddedSizeOf(operand)[0]);
  executor.withScratch('u32', FLAG_WORDS + aWords! + bWords!, (words) => {
    executor.clear(words);
    const refused = words.subarray(0, 1);
    const [aSurvey, bSurvey] = [
      words.subarray(FLAG_WORDS, FLAG_WORDS + aWords!),
      words.subarray(FLAG_WORDS + aWords!),
    ];
    withPlanes(call, 'a', product.a, [aSurvey, refused], (a) =>
      withPlanes(call, 'b', product.b, [bSurvey, refused], (b) =>
        executor.withScratch('f32', a.rows * b.rows, (sums) => {
          const c = denseMatrix(sums, a.rows, b.rows);
          const halves = { a, b, c, alpha: ONE, beta: ZERO, batchCount: 1, partDepth: 0, epilogue: {} };
          multiplyOnGpu(call.in('f16'), { ...halves, rounded: true }, false);
          finishProduct(call, product, sums, { a: aSurvey, b: bSurvey, refused });
        }),
      ),
    );
    multiplyOnGpu(call, { ...product, gate: refused }, false);
  });
}

/** Assumes that it `maySplit`. */
export function multiplySplit(call: Call, product: Product): void {
  for (let member = 0; member < product.batchCount; member++)
    multiplyMember(call, membersOf(product, member, member + 1));
}
