/** On a CPU a group is one work-item, which transforms several lines at once in the lanes of 16-byte vectors. */
import type { DeviceInfo } from '@warpline/core';
import { arithmeticOf, factoringsOf, fewestStagesOf, range } from '../factors.js';
import { stepsOf, stridesOf, type Schedule } from '../kernel/tile.js';
import type { Machine, Outline, Task } from './machine.js';

/** The real parts and the imaginary ones. */
const VALUE_BYTES = 32;
/** Sixteen registers hold no more. */
const LARGEST_RADIX = 8;
/** Short lines are taken in tiles of this size, and longer ones must fit the second-level cache. */
const [SMALL_TILE_BYTES, LARGEST_TILE_BYTES] = [2 ** 13, 2 ** 19];
const MOST_VECTORS = 32;
/** Two cache lines across. */
const WIDE_VECTORS = 4;
/** Elements at multiples of this distance would compete for a few sets of the cache. */
const ALIASING_BYTES = 1024;
const CACHE_LINE_BYTES = 64;
/** In instructions for each element: a trip through memory, and a stage's loads, twiddles and stores. */
const [PASS_COST, STAGE_COST] = [40, 10];

function paddedStrides(radices: readonly number[]): number[] {
  const pads = radices.map(() => 0);
  for (const level of range(radices.length).reverse()) {
    const bytes = stridesOf(radices, pads)[level]! * VALUE_BYTES;
    if (bytes % ALIASING_BYTES === 0) pads[level] = CACHE_LINE_BYTES / VALUE_BYTES;
  }
  return stridesOf(radices, pads);
}

export function cpuMachine(info: DeviceInfo, real: 'f32' | 'f64'): Machine {
  const elementBytes = real === 'f32' ? 8 : 16;
  const lanes = VALUE_BYTES / elementBytes;
  // The rest is left for padding.
  const capacity = Math.min(LARGEST_TILE_BYTES, 0.875 * info.memory.local) / VALUE_BYTES;
  const widthOf = (length: number, across: boolean): number =>
    Math.min(across ? WIDE_VECTORS : 1, 2 ** Math.floor(Math.log2(capacity / length)));

  function costOf({ length, useful, convolves, across }: Outline): number {
    if (length > capacity) return Infinity;
    const vectors = widthOf(length, across);
    const stages = Math.ceil(Math.log(length) / Math.log(LARGEST_RADIX) - 1e-9);
    const arithmetic = ((arithmeticOf(length) + STAGE_COST * stages) * (convolves ? 2 : 1) * length) / useful;
    const narrowness = across ? (1 + WIDE_VECTORS / vectors) / 2 : 1;
    return (
      PASS_COST * narrowness + arithmetic * (1 + (vectors * length * VALUE_BYTES) / LARGEST_TILE_BYTES / 4)
    );
  }

  function scheduleOf(task: Task): Schedule {
    const { length, acrossIn, acrossOut, unfolds } = task;
    const stages = fewestStagesOf(length, LARGEST_RADIX);
    // The last digit has no twiddles, so it has the largest radix.
    const radices = unfolds === 'only' ? [] : factoringsOf(length, stages, LARGEST_RADIX)[0]!.reverse();
    const filling = 2 ** Math.floor(Math.log2(Math.min(SMALL_TILE_BYTES / VALUE_BYTES, capacity) / length));
    // Along the lines, a stage would follow more streams than a cache has ways.
    const along = stages === 1 ? 'along' : 'staged';
    const vectors = Math.max(1, widthOf(length, acrossIn || acrossOut), Math.min(filling, MOST_VECTORS));
    const padded = paddedStrides(radices);
    return {
      radices,
      steps: stepsOf(task, stages, acrossIn ? 'across' : along, acrossOut ? 'across' : along),
      lanes,
      vectors,
      workGroupSize: 1,
      strides: vectors * padded[0]! * VALUE_BYTES <= info.memory.local ? padded : stridesOf(radices, []),
      mostTwiddles: length,
      mostUnrolled: 0,
    };
  }

  const paddings = [1, 3, 5, 7];
  return { real, elementBytes, lanes, largestPrime: 31, paddings, scratchBytes: 2 ** 22, costOf, scheduleOf };
}
