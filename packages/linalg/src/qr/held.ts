/**
 * A step of a QR panel, with each strip in registers. A reflector takes one reduction, which finds its norm and its
 * products with all the columns together. Columns shift left as they are finished, so the loop needs no unrolling.
 */
import { template } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import { eachColumn, eachRow, STRIP_PLACE, wordsOf, type HeldStrip } from '../panels/strips.js';
import { REFLECTION_CODE, REFLECTORS_PLACE, STEP_PARAMETERS, SUMS_CODE } from './householder.js';

/** A work-item fetches the next reflector while it uses the last, if that takes no more words than this. */
const FETCHED_WORDS = 32;

const ROW = 'uint row = top + id + r * ITEMS;';

const PRODUCTS = `${eachColumn(`
        value sum = 0;
        ${eachRow('sum = multiply_add(conjugate(u[r]), x[r][c], sum);')}
        terms[c * PITCH + id] = sum;`)}
      add_up(terms, segments, totals);`;

const fetch = (into: string, j: string): string =>
  eachRow(
    `${ROW} ${into}[r] = row < rows && ${j} < previous ? v[(top + ${j}) * v_at.z + row] : from_real(0);`,
  );

const update = (fetchesAhead: boolean): string => `
    ${fetchesAhead ? `value next[EACH]; ${fetch('next', '0')}` : ''}
    #pragma unroll 1
    for (uint j = 0; j < previous; j++) {
      value u[EACH], tau = -conjugate(taus[top + j]);
      ${fetchesAhead ? eachRow('u[r] = next[r];') + fetch('next', 'j + 1') : fetch('u', 'j')}
      ${PRODUCTS}
      ${eachColumn(`value weight = multiply(tau, totals[c]); ${eachRow('x[r][c] = multiply_add(u[r], weight, x[r][c]);')}`)}
    }`;

const FACTOR = `
    #pragma unroll 1
    for (uint j = 0; j < width; j++) {
      uint diagonal = previous + j, col = first + j;
      value u[EACH];
      ${eachRow('u[r] = r > 0 || id > diagonal ? x[r][0] : from_real(0);')}
      if (id == diagonal) { ${eachColumn('heads[j % 2][c] = x[0][c];')} }
      ${PRODUCTS}
      Reflection h = reflection_of(heads[j % 2][0], real_part(totals[0]));
      if (id <= diagonal) a[col * ld + top + id] = id < diagonal ? x[0][0] : h.beta;
      if (id == diagonal) taus[col] = h.tau;
      ${eachRow(`
        ${ROW}
        u[r] = r == 0 && id == diagonal ? from_real(1) : multiply(u[r], h.scale);
        if (row < rows) v[col * v_at.z + row] = u[r];`)}
      ${eachColumn(
        `value weight = -weight_of(h, heads[j % 2][c], totals[c]);
        ${eachRow('x[r][c - 1] = multiply_add(u[r], weight, x[r][c]);')}`,
        1,
      )}
      ${eachRow('x[r][WIDTH - 1] = 0;')}
    }`;

export const heldQrKernel = template<HeldStrip>(
  'qr_held',
  (precision, { items, each, width }) => `${kernelCode(precision)}${REFLECTION_CODE}
  enum { ITEMS = ${items}, EACH = ${each}, WIDTH = ${width}, SUMS = WIDTH };
  ${SUMS_CODE}

  kernel void qr_held(${STEP_PARAMETERS}) {
    SUM_MEMORY;
    local value heads[2][WIDTH] __attribute__((aligned(16)));
    ${STRIP_PLACE}${REFLECTORS_PLACE}
    value x[EACH][WIDTH];
    ${eachRow(`${ROW} ${eachColumn('x[r][c] = row < rows && c < width ? a[(first_col + c) * ld + row] : from_real(0);')}`)}
    ${update(each * wordsOf(precision) <= FETCHED_WORDS)}
    if (strip > 0) {
      ${eachRow(`${ROW} ${eachColumn('if (row < rows && c < width) a[(first_col + c) * ld + row] = x[r][c];')}`)}
      return;
    }
    ${FACTOR}
  }`,
);
