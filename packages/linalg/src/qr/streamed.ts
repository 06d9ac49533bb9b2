/** A step of a QR panel, with each strip in memory. A column takes all its reflections when its turn comes, while it is cached. */
import { template } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import { overRows, runCode } from '../panels/runs.js';
import { STRIP_PLACE, type StreamedStrip } from '../panels/strips.js';
import { REFLECTION_CODE, REFLECTORS_PLACE, STEP_PARAMETERS, SUMS_CODE } from './householder.js';

/** A lane adds no more terms than this before it starts afresh. */
const LONGEST_SUM = { shared: 1024, alone: 8 };

const multiplyRuns = (complex: boolean): string => `run left = load_run(u + i), right = load_run(x + i);
        re = mad(left, right, re);${complex ? ' im = mad(times_i(left), right, im);' : ''}`;

const MULTIPLY_ROW = 'total = multiply_add(conjugate(u[i]), x[i], total);';

const shareOfProduct = (complex: boolean): string => `value total = 0;
    for (uint begin = from; begin < rows; begin += STRETCH) {
      uint end = min(begin + STRETCH, rows);
      run re = 0, im = 0;
      ${overRows('begin', 'end', multiplyRuns(complex), MULTIPLY_ROW)}
      total += ${complex ? '(value)(sum_of_lanes(re), sum_of_lanes(im))' : 'sum_of_lanes(re)'};
    }
    return total;`;

/**
 * Equal terms all round one way, so the error of a plain sum grows with the rows, and would pass for a singular value
 * where columns are dependent. A group's sums are trees. A work-item that is alone adds short stretches by Kahan's method.
 */
function wholeProduct(complex: boolean, lanes: number): string {
  const parts = complex ? ['re', 'im'] : ['re'];
  const each = (text: (part: string) => string, between = ' '): string => parts.map(text).join(between);
  const inPairs = (part: string, first = 0, count = lanes): string =>
    count === 1
      ? `${part}_sum.s${first.toString(16)}`
      : `(${inPairs(part, first, count / 2)} + ${inPairs(part, first + count / 2, count / 2)})`;
  return `uint runs_end = rows - (rows - from) % RUN;
    ${each((part) => `run ${part}_sum = 0, ${part}_lost = 0;`)}
    for (uint begin = from; begin < runs_end; begin += STRETCH) {
      uint end = min(begin + STRETCH, runs_end);
      ${each((part) => `run ${part} = ${part}_lost;`)}
      for (uint i = begin; i < end; i += RUN) { ${multiplyRuns(complex)} }
      ${each((part) => `run ${part}_next = ${part}_sum + ${part};`)}
      ${each((part) => `${part}_lost = ${part} - (${part}_next - ${part}_sum); ${part}_sum = ${part}_next;`)}
    }
    value total = 0;
    for (uint i = runs_end; i < rows; i++) ${MULTIPLY_ROW}
    return total + (value)(${each((part) => inPairs(part), ', ')});`;
}

const SUBTRACT = overRows(
  'k',
  'rows',
  'store_run(column + i, add_scaled_run(weight, load_run(u + i), load_run(column + i)));',
  'column[i] = multiply_add(weight, u[i], column[i]);',
);

const SCALE = overRows(
  'col + 1',
  'rows',
  'store_run(made + i, add_scaled_run(h.scale, load_run(column + i), 0));',
  'made[i] = multiply(h.scale, column[i]);',
);

export const streamedQrKernel = template<StreamedStrip>('qr_streamed', (precision, strip) => {
  const isShared = strip.items > 1;
  const overGroup = (sum: string): string =>
    isShared ? `terms[id] = ${sum}; SYNC(); add_up(terms, segments, totals); ${sum} = totals[0];` : '';
  return `${kernelCode(precision)}${runCode(precision, strip)}${REFLECTION_CODE}
  enum { SUMS = 1, STRETCH = ${LONGEST_SUM[isShared ? 'shared' : 'alone']} * ITEMS * RUN };
  ${isShared ? SUMS_CODE : ''}

  // This work-item's share of the product of two columns, the first conjugated.
  value share_of_product(global const element *u, global const element *x, uint from, uint rows) {
    ${isShared ? shareOfProduct(precision.complex) : wholeProduct(precision.complex, strip.lanes)}
  }

  kernel void qr_streamed(${STEP_PARAMETERS}) {
    ${isShared ? 'SUM_MEMORY;' : ''}
    ${STRIP_PLACE}${REFLECTORS_PLACE}
    for (uint col = first_col; col < first_col + width; col++) {
      global element *column = a + col * ld;
      uint known = strip == 0 ? col : first;
      for (uint k = top; k < known; k++) {
        global const element *u = v + k * v_at.z;
        value product = share_of_product(u, column, k, rows);
        ${overGroup('product')}
        value weight = -multiply(conjugate(taus[k]), product);
        ${SUBTRACT}
        SYNC();
      }
      if (strip == 0) {
        value head = column[col], tail = share_of_product(column, column, col + 1, rows);
        ${overGroup('tail')}
        Reflection h = reflection_of(head, real_part(tail));
        global element *made = v + col * v_at.z;
        ${SCALE}
        if (id == 0) {
          column[col] = h.beta;
          made[col] = from_real(1);
          taus[col] = h.tau;
        }
        SYNC();
      }
    }
  }`;
});
