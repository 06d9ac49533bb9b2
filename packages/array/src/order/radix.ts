/** Sorts rows of any length, by passes of count, scan and scatter. No group waits for another. */
import type { BufferView, DeviceInfo, Dtype } from '@warpline/core';
import { precisionOf, type Executor } from '@warpline/kit';
import { copyElements } from '../elementwise/copy.js';
import { scanCounts } from '../scan/counts.js';
import { withBuffers } from '../scratch.js';
import type { Sorting } from './ordering.js';
import { countKernel, DIGIT_BITS, DIGITS, SCATTER_BYTES, scatterKernel } from './radix-kernels.js';
import { capacityOf, tilesWithin, type Tile } from './tile.js';

export interface RadixPlan {
  readonly tile: Tile | undefined;
  /** The elements of a row that one group takes. */
  readonly spanLength: number;
}

/** The fastest first. */
const SHAPES = [
  [256, 15],
  [256, 13],
  [128, 15],
  [128, 9],
  [64, 15],
  [32, 15],
] as const;

/** More would even out the last wave of groups, but leave more counts to scan. */
const GPU_GROUPS = 8192;
const CPU_GROUPS_PER_THREAD = 4;
const LEAST_CPU_SPAN = 16384;

export function planRadix(info: DeviceInfo, { rows, length, ordering }: Sorting): RadixPlan {
  const tile = info.kind === 'cpu' ? undefined : tilesWithin(info, SHAPES, ordering.size, SCATTER_BYTES)[0];
  const isSoftware = info.kind === 'cpu' || info.kind === 'emulated-gpu';
  const groups = isSoftware ? CPU_GROUPS_PER_THREAD * (info.computeUnits ?? 4) : GPU_GROUPS;
  const unit = tile ? capacityOf(tile) : LEAST_CPU_SPAN;
  return { tile, spanLength: Math.ceil(length / Math.ceil(groups / rows) / unit) * unit };
}

/** The buffers that the passes write by turns, from the last pass backwards. */
type Turns = readonly [BufferView, BufferView];

function runPasses(executor: Executor, sorting: Sorting, plan: RadixPlan, keys: Turns, labels?: Turns): void {
  const { rows, length, ordering } = sorting;
  const { tile, spanLength } = plan;
  const { size } = ordering;
  const spans = Math.ceil(length / spanLength);
  const grid = { groups: rows * spans, local: tile?.groupSize ?? 1 };
  const count = countKernel(precisionOf('u32'), { size, tile });
  const scatter = scatterKernel(precisionOf('u32'), { size, tile, labelled: !!labels });
  withBuffers(executor, [['u32', grid.groups * DIGITS]], (counts) => {
    let [fromKeys, fromLabels] = [sorting.keys, sorting.labels];
    for (let shift = 0, left = passesOf(sorting) - 1; left >= 0; shift += DIGIT_BITS, left--) {
      const [toKeys, toLabels] = [keys[left % 2]!, labels?.[left % 2]];
      const args: unknown[] = [ordering.argument, shift, length, spans, spanLength, fromKeys, counts];
      executor.launch(count, grid, args);
      scanCounts(executor, counts, counts, { length: counts.length, exclusive: true });
      const moves = [...args, toKeys];
      if (labels) {
        const writesKeys = left > 0 || !!sorting.sortedKeys;
        moves.push(Number(writesKeys), Number(!!fromLabels), fromLabels ?? labels[1 - (left % 2)], toLabels);
      }
      executor.launch(scatter, grid, moves);
      [fromKeys, fromLabels] = [toKeys, toLabels];
    }
  });
}

const passesOf = ({ ordering }: Sorting): number => Math.ceil(ordering.bits / DIGIT_BITS);

export function sortByRadix(
  executor: Executor,
  sorting: Sorting,
  plan = planRadix(executor.info, sorting),
): void {
  const { rows, length, keep, sortedKeys, sortedLabels } = sorting;
  const passes = passesOf(sorting);
  const isWhole = keep === length;
  // A buffer that no pass touches is still an argument.
  const sized = (dtype: Dtype, isUsed: boolean) => [dtype, isUsed ? rows * length : 1] as const;
  const wanted = [
    sized(sorting.keys.dtype, sortedKeys ? !isWhole : passes > 2),
    sized(sorting.keys.dtype, passes > 1),
    sized('u32', !!sortedLabels && !isWhole),
    sized('u32', !!sortedLabels && passes > 1),
  ] as const;
  withBuffers(executor, wanted, (lastKeys, otherKeys, lastLabels, otherLabels) => {
    const keys = [(isWhole && sortedKeys) || lastKeys, otherKeys] as const;
    runPasses(
      executor,
      sorting,
      plan,
      keys,
      sortedLabels && [isWhole ? sortedLabels : lastLabels, otherLabels],
    );
    if (isWhole) return;
    const kept = (buffer: BufferView, stride: number) => ({
      buffer,
      shape: [rows, keep],
      strides: [stride, 1],
      offset: 0,
    });
    if (sortedKeys) copyElements(executor, kept(lastKeys, length), kept(sortedKeys, keep));
    if (sortedLabels) copyElements(executor, kept(lastLabels, length), kept(sortedLabels, keep));
  });
}
