/** Sorts rows of any length, by a stable pass for each digit from the lowest. No group waits for another. */
import type { BufferView, Dtype } from '@warpline/core';
import type { Executor } from '@warpline/kit';
import { unsignedOf } from '../dtypes.js';
import { copyElements } from '../elementwise/copy.js';
import type { Strided } from '../layout.js';
import { withBuffers } from '../scratch.js';
import type { Sorting } from './ordering.js';
import { cpuSchedule } from './radix-cpu.js';
import { gpuSchedule } from './radix-gpu.js';
import { DIGIT_BITS } from './radix-pass.js';

export function sortByRadix(executor: Executor, sorting: Sorting): void {
  const schedule = (executor.info.kind === 'cpu' ? cpuSchedule : gpuSchedule)(executor, sorting);
  const { rows, length, keep, ordering, sortedLabels } = sorting;
  const unsigned = unsignedOf(ordering.size);
  const sortedKeys = sorting.sortedKeys?.reinterpret(unsigned);
  const passes = Math.ceil(ordering.bits / DIGIT_BITS);
  const isWhole = keep === length;
  // A buffer that no pass touches is still an argument.
  const sized = (dtype: Dtype, isUsed: boolean) => [dtype, isUsed ? rows * length : 1] as const;
  const wanted = [
    ['u32', schedule.counts],
    sized(unsigned, sortedKeys ? !isWhole : passes > 2),
    sized(unsigned, passes > 1),
    sized('u32', !!sortedLabels && !isWhole),
    sized('u32', !!sortedLabels && passes > 1),
  ] as const;
  const keptOf = (buffer: BufferView, stride: number): Strided => ({
    buffer,
    shape: [rows, keep],
    strides: [stride, 1],
    offset: 0,
  });

  withBuffers(executor, wanted, (counts, lastKeys, otherKeys, lastLabels, otherLabels) => {
    // Passes write these by turns, and the last pass the first of each.
    const keys = [(isWhole && sortedKeys) || lastKeys, otherKeys];
    const labels = [(isWhole && sortedLabels) || lastLabels, otherLabels];
    for (let pass = 0; pass < passes; pass++) {
      const [to, from] = [(passes - 1 - pass) % 2, (passes - pass) % 2];
      const fromKeys = pass > 0 ? keys[from] : sorting.keys.reinterpret(unsigned);
      const target: unknown[] = [keys[to]];
      if (sortedLabels) {
        const given = pass > 0 ? labels[from] : sorting.labels;
        target.push(
          Number(pass < passes - 1 || !!sortedKeys),
          Number(!!given),
          given ?? labels[from],
          labels[to],
        );
      }
      schedule.run({ source: [ordering.argument, pass * DIGIT_BITS, length, fromKeys], target }, counts);
    }
    if (isWhole) return;
    if (sortedKeys) copyElements(executor, keptOf(lastKeys, length), keptOf(sortedKeys, keep));
    if (sortedLabels) copyElements(executor, keptOf(lastLabels, length), keptOf(sortedLabels, keep));
  });
}
