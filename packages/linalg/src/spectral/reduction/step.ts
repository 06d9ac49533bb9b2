/**
 * All that lies between two products. It turns the line into a reflector, adds that to the panels, and forms the next line.
 * The product was taken with the line itself, before its norm was known, so no group needs what another computes here.
 *
 * On a GPU its time is that of its longest chain of loads, so all that a matrix of middling size needs have no branch
 * between them. Those that are not wanted read the panel's last slot, which is zero.
 */
import { template } from '@warpline/kit';
import {
  COMMON_PARAMETERS,
  COMMON_SETUP,
  commonCode,
  RESULT_PARAMETERS,
  STEP_ROWS,
  sideCode,
  type Side,
} from './layout.js';

interface Configuration {
  readonly side: Side;
  readonly slices: number;
  /** The most terms in a panel. */
  readonly depth: number;
}

const SHARES = `
    // Runs the statements for a work-item's share of the panel's terms.
    #if SLICED
    #define EACH_TERM(first, step, ...) _Pragma("unroll") for (uint each = 0; each < DEPTH; each += step) { \\
        uint term = first + each < terms ? first + each : DEPTH; \\
        __VA_ARGS__ \\
      }
    #else
    #define EACH_TERM(first, step, ...) for (uint term = 0; term < terms; term++) { __VA_ARGS__ }
    #endif

    // The sum of a few of a list's count values, which lie pitch apart.
    value gather(global const value *work, Places at, uint list, uint pitch, uint count, uint first, uint step) {
      value sum = 0;
      #pragma unroll
      for (uint each = 0; each < GATHERED; each++) {
        uint index = first + each * step;
        sum += work[index < count ? list + index * pitch : at.own + DEPTH * at.pitch];
      }
      return sum;
    }`;

/** The sums that a two-sided update needs from the head's own row. Each helper takes a share. */
const HEAD_SHARES = {
  first: `
      real corner = 0, form = 0;
      value head_product = 0;
      if (SLICED || id == 0) {
        corner = real_part(a[head * extent.ld + head]) * (id == 0);
        head_product = gather(work, at, at.parts + head, at.pitch, part_count, id, HELPERS);
        form = real_part(gather(work, at, at.forms, 1, form_count, id, HELPERS));
        EACH_TERM(id, HELPERS,
          value pending = own[term * at.pitch + head];
          corner -= real_product(pending, other[term * at.pitch + head]);
          head_product -= multiply(pending, dots[term]);
          form -= real_product(dots[term], dots[min(term ^ 1, (uint)DEPTH)]);
        )
      }`,
  rest: `
      if (id < HELPERS) {
        for (uint part = id + GATHERED * HELPERS; part < max(part_count, form_count); part += GATHERED * HELPERS) {
          head_product += gather(work, at, at.parts + head, at.pitch, part_count, part, HELPERS);
          form += real_part(gather(work, at, at.forms, 1, form_count, part, HELPERS));
        }
        corners[id] = corner, head_products[id] = head_product, forms[id] = form;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (SLICED && slice == 0) {
        #pragma unroll
        for (uint each = ROWS; each < HELPERS; each += ROWS)
          corner += corners[id + each], head_product += head_products[id + each], form += forms[id + each];
        corners[id] = corner, head_products[id] = head_product, forms[id] = form;
      }`,
};

const UPDATE_BOTH_SIDES = `
      corner = form = 0, head_product = 0;
      #pragma unroll
      for (uint each = 0; each < (SLICED ? ROWS : 1); each++)
        corner += corners[each], head_product += head_products[each], form += forms[each];
      real excess = excess_of(h, corner, head_product, form);
      value head_w = multiply(h.tau, from_real(corner) + multiply(h.scale, head_product)) - from_real(excess);
      value w = p - excess * v, next = entry - w - times_conjugate(v, head_w);
      own[terms * at.pitch + i] = other[(terms + 1) * at.pitch + i] = v;
      own[(terms + 1) * at.pitch + i] = other[terms * at.pitch + i] = w;
      if (i == head) band[2 * head + 1] = real_part(next);`;

const UPDATE_ONE_SIDE = `
      value next = entry - p;
      own[terms * at.pitch + i] = p;
      other[terms * at.pitch + i] = v;`;

export const stepKernel = template<Configuration>('reduction_step', (precision, { side, slices, depth }) => {
  const [hermitian, ofRows] = [side === 'hermitian', side === 'rows'];
  return `${commonCode(precision)}${sideCode(side)}
    #define SLICED ${Number(slices > 1)}
    enum { ROWS = ${STEP_ROWS}, SLICES = ${slices}, HELPERS = SLICED ? ROWS * SLICES : 1, DEPTH = ${depth}, GATHERED = SLICED ? 4 : 1 };
    ${SHARES}

    // A product leaves one part fewer for each part_span of columns that are done.
    kernel void reduction_step(${COMMON_PARAMETERS}, uint terms, uint most_parts, uint part_span, uint form_count,
        ${RESULT_PARAMETERS}) {
      local value entries[SLICES][ROWS], products[SLICES][ROWS], head_products[HELPERS];
      local real corners[HELPERS], forms[HELPERS];
      ${COMMON_SETUP}
      uint top = (head / ROWS + get_group_id(0)) * ROWS;
      if (top >= extent.rows) return;
      uint id = get_local_id(0), lane = id % ROWS, slice = id / ROWS, i = top + lane;
      uint length = extent.${ofRows ? 'cols' : 'rows'}, part_count = most_parts - head / part_span, within = min(i, length - 1);
      global value *own = work + at.own, *other = work + at.other;
      global const value *dots = work + at.dots;
      band += member * (2 * extent.cols + 1);

      value alpha = work[at.line + at.pitch], x = work[at.line + i];
      real tail = real_part(dots[terms]);
      // The head's line of the matrix, and the matrix times x, both with the pending updates.
      value entry = slice > 0 ? from_real(0) : ${ofRows ? 'conjugate(a[within * extent.ld + head])' : 'a[head * extent.ld + within]'};
      value product = gather(work, at, at.parts + i, at.pitch, part_count, slice, SLICES);
      EACH_TERM(slice, SLICES,
        value pending = own[term * at.pitch + i];
        entry -= times_conjugate(pending, other[term * at.pitch + head]);
        product -= multiply(pending, dots[term]);
      )
      ${hermitian ? HEAD_SHARES.first : ''}
      for (uint part = slice + GATHERED * SLICES; part < part_count; part += GATHERED * SLICES)
        product += gather(work, at, at.parts + i, at.pitch, part_count, part, SLICES);
      entries[slice][lane] = entry;
      products[slice][lane] = product;
      ${hermitian ? HEAD_SHARES.rest : ''}
      ${slices > 1 ? 'barrier(CLK_LOCAL_MEM_FENCE);' : ''}
      if (slice > 0) return;
      #pragma unroll
      for (uint each = 1; each < SLICES; each++) entry += entries[each][lane], product += products[each][lane];

      Reflector h = reflector_of(alpha, tail);
      value v = i == head ? from_real(1) : multiply(h.scale, x);
      value p = i >= head && i < length ? multiply(h.tau, entry + multiply(h.scale, product)) : from_real(0);
      ${hermitian ? UPDATE_BOTH_SIDES : UPDATE_ONE_SIDE}

      uint next_head = head + !OF_COLUMNS;
      work[at.next_line + i] = i > next_head && i < length ? next : from_real(0);
      if (i == next_head) work[at.next_line + at.pitch] = next;
      if (i < kept.rows) reflectors[member * kept.stride + head * kept.ld + i] = conjugate_if(OF_COLUMNS, v);
      if (i == head) {
        band[2 * head + OF_ROWS] = h.beta;
        taus[member * extent.cols + head] = conjugate_if(OF_COLUMNS, h.tau);
      }
    }`;
});
