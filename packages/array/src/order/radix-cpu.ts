/** A CPU's radix pass, in which one work-item goes through each span. The counts are [row][span][digit]. */
import { precisionOf, template, type Executor } from '@warpline/kit';
import type { Sorting } from './ordering.js';
import { DIGITS, PASS_PARAMETERS, passCode, targetParameters, type RadixSchedule } from './radix-pass.js';

const SPANS_PER_THREAD = 4;
const LEAST_SPAN_LENGTH = 16384;

const FIND_SPAN = `
    uint group = get_group_id(0), row = group / spans, span = group % spans;
    uint begin = span * span_length, end = min(begin + span_length, length);
    from += row * length;`;

const countKernel = template<{ size: number }>(
  'radix_count',
  (_, { size }) => `${passCode(size)}
  kernel void radix_count(${PASS_PARAMETERS}, uint spans, uint span_length, global uint *counts) {
    ${FIND_SPAN}
    uint seen[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) seen[digit] = 0;
    for (uint at = begin; at < end; at++) seen[digit_of(order, from[at], shift)]++;
    for (uint digit = 0; digit < DIGITS; digit++) counts[group * DIGITS + digit] = seen[digit];
  }`,
);

const scatterKernel = template<{ size: number; labelled: boolean }>(
  'radix_scatter',
  (_, { size, labelled }) => `${passCode(size)}
  kernel void radix_scatter(
      ${PASS_PARAMETERS}, uint spans, uint span_length, global const uint *counts, ${targetParameters(labelled)}) {
    ${FIND_SPAN}
    uint next[DIGITS];
    for (uint digit = 0, place = row * length; digit < DIGITS; digit++) {
      for (uint other = 0; other < spans; other++) {
        if (other == span) next[digit] = place;
        place += counts[(row * spans + other) * DIGITS + digit];
      }
    }
    for (uint at = begin; at < end; at++) {
      key bits = from[at];
      uint place = next[digit_of(order, bits, shift)]++;
      ${labelled ? 'if (writes_keys)' : ''} to[place] = bits;
      ${labelled ? 'to_labels[place] = reads_labels ? from_labels[row * length + at] : at;' : ''}
    }
  }`,
);

export function cpuSchedule(
  executor: Executor,
  { rows, length, ordering, sortedLabels }: Sorting,
): RadixSchedule {
  const { size } = ordering;
  const wanted = Math.ceil((SPANS_PER_THREAD * (executor.info.computeUnits ?? 1)) / rows);
  const spanLength = Math.max(LEAST_SPAN_LENGTH, Math.ceil(length / wanted));
  const spans = Math.ceil(length / spanLength);
  const grid = { groups: rows * spans, local: 1 };
  const count = countKernel(precisionOf('u32'), { size });
  const scatter = scatterKernel(precisionOf('u32'), { size, labelled: !!sortedLabels });
  return {
    counts: grid.groups * DIGITS,
    run({ source, target }, counts) {
      executor.launch(count, grid, [...source, spans, spanLength, counts]);
      executor.launch(scatter, grid, [...source, spans, spanLength, counts, ...target]);
    },
  };
}
