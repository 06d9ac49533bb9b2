/**
 * A step of a QR panel, with each strip in registers. A reflector takes one reduction, which finds its norm and its
 * products with all the columns together. Columns shift left as they are finished, so the loop needs no unrolling.
 */
import { template } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import {
  eachColumn,
  eachRow,
  HELD_PLACE,
  LOAD_STRIP,
  STORE_STRIP,
  storeRows,
  STRIP_PLACE,
  wordsOf,
  type HeldStrip,
} from '../panels/strips.js';
import { REFLECTION_CODE, REFLECTORS_PLACE, STEP_PARAMETERS, SUMS_CODE } from './householder.js';

/** A work-item fetches the next reflector while it uses the last, if that takes no more words than this. */
const FETCHED_WORDS = 32;

const PRODUCTS = `${eachColumn(`
        value sum = 0;
        ${eachRow('sum = multiply_add(conjugate(u[r]), x[r][c], sum);')}
        terms[c * PITCH + id] = sum;`)}
      add_up(terms, segments, totals);`;

const fetch = (into: string, j: string): string => `{
      global const element *column = own_v + (top + ${j}) * v_at.z;
      ${eachRow(`${into}[r] = HAS(r) ? column[r * ITEMS] : from_real(0);`)}
    }`;

const update = (fetchesAhead: boolean): string => `
    ${fetchesAhead ? `value next[EACH]; if (previous > 0) ${fetch('next', '0')}` : ''}
    #pragma unroll 1
    for (uint j = 0; j < previous; j++) {
      value u[EACH], tau = -conjugate(taus[top + j]);
      ${fetchesAhead ? eachRow('u[r] = next[r];') + fetch('next', 'min(j + 1, previous - 1)') : fetch('u', 'j')}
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
      if (id <= diagonal) own_rows[col * ld] = id < diagonal ? x[0][0] : h.beta;
      if (id == diagonal) taus[col] = h.tau;
      global element *column = own_v + col * v_at.z;
      ${eachRow('u[r] = r == 0 && id == diagonal ? from_real(1) : multiply(u[r], h.scale);')}
      if (HAS(0)) {${storeRows('u[back]')}
      }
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
    ${HELD_PLACE}${LOAD_STRIP}
    global element *own_v = v + top + id;
    ${update(each * wordsOf(precision) <= FETCHED_WORDS)}
    if (strip > 0) {
      ${STORE_STRIP}
      return;
    }
    ${FACTOR}
  }`,
);
