/** On a CPU a group is one work-item, which transforms several lines at once in the lanes of 16-byte vectors. */
import type { DeviceInfo } from '@warpline/core';
import { arithmeticOf, cheapest, factoringsOf, fewestStagesOf, range } from '../factors.js';
import { stepsOf, stridesOf, type Schedule } from '../kernel/tile.js';
import type { Machine, Outline, Task } from './machine.js';

/** The real parts and the imaginary ones. */
const VALUE_BYTES = 32;
/** Sixteen registers hold a butterfly of the first size, and that of the second spills about as much as it saves. */
const [HELD_RADIX, LARGEST_RADIX] = [5, 8];
/** Short lines are taken in small tiles. Tiles across lines are as wide as suits the second-level cache. */
const TILE_BYTES = { small: 2 ** 13, wide: 2 ** 17, widest: 2 ** 19, largest: 2 ** 20 };
const VECTORS = { narrow: 4, most: 64 };
/** A run across lines costs as much as this many more bytes would, since the processor cannot fetch it ahead. */
const JUMP_BYTES = 256;
/** Elements at multiples of this distance would compete for a few sets of the cache. */
const ALIASING_BYTES = 1024;
const CACHE_LINE_BYTES = 64;
/** For each core, so that what one pass leaves is still in a cache for the next. */
const SCRATCH_BYTES = 2 ** 20;
/** Instructions for each element: a trip through memory, a stage's load and store, its twiddle, and each step of a radix that spills. */
const COST = { pass: 40, moving: 4, twiddle: 8, spill: 3 };
/** Those for each butterfly, for one that stores across lines and may look up twiddles to do so, and for each line of a vector. */
const OVERHEAD = { unit: 10, storing: 100, line: 100 };

/** Ascending, since the last digit has no twiddles. */
function radicesOf({ length, acrossOut }: Task): number[] {
  const costOf = (radix: number, at: number): number =>
    COST.moving +
    (at === 0 && acrossOut ? OVERHEAD.storing : OVERHEAD.unit) / radix +
    (at > 0 ? COST.twiddle * (1 - 1 / radix) : 0) +
    COST.spill * Math.max(0, radix - HELD_RADIX);
  const fewest = fewestStagesOf(length, LARGEST_RADIX);
  const ways = range(3).flatMap((more) => factoringsOf(length, fewest + more, LARGEST_RADIX));
  return cheapest(
    ways.map((way) => ({
      radices: way.toReversed(),
      cost: way.reduce((sum, radix, at) => sum + costOf(radix, at), 0),
    })),
  ).radices;
}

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
  const capacity = Math.min(TILE_BYTES.largest, info.memory.local) / VALUE_BYTES;

  function vectorsOf(length: number, across: boolean): number {
    const filling = (across ? TILE_BYTES.wide : TILE_BYTES.small) / VALUE_BYTES / length;
    const room = Math.min(capacity, TILE_BYTES.widest / VALUE_BYTES) / length;
    const wanted = Math.min(Math.max(filling, across ? VECTORS.narrow : 1), VECTORS.most, room);
    return 2 ** Math.max(0, Math.floor(Math.log2(wanted)));
  }

  function costOf({ length, useful, convolves, acrossIn, acrossOut }: Outline): number {
    const across = acrossIn || acrossOut;
    if (length > capacity) return Infinity;
    const stages = Math.log(length) / Math.log(HELD_RADIX);
    const arithmetic = (arithmeticOf(length) + (COST.moving + COST.twiddle) * stages) * (convolves ? 2 : 1);
    const jumps = across ? JUMP_BYTES / (vectorsOf(length, across) * VALUE_BYTES) : 0;
    return COST.pass * (1 + jumps) + (arithmetic * length + OVERHEAD.line) / useful;
  }

  function scheduleOf(task: Task): Schedule {
    const { length, acrossIn, acrossOut, unfolds } = task;
    const radices = unfolds === 'only' ? [] : radicesOf(task);
    // Along the lines, a stage would follow more streams than a cache has ways.
    const along = radices.length === 1 ? 'along' : 'staged';
    const steps = stepsOf(task, radices.length, acrossIn ? 'across' : along, acrossOut ? 'across' : along);
    const vectors = vectorsOf(length, acrossIn || acrossOut);
    const padded = paddedStrides(radices);
    return {
      radices,
      // Where the order is free, it is the tile's own.
      steps: steps.map((step, at) => (at > 0 && at < steps.length - 1 ? { ...step, reversed: false } : step)),
      lanes,
      vectors,
      workGroupSize: 1,
      strides: vectors * padded[0]! * VALUE_BYTES <= info.memory.local ? padded : stridesOf(radices, []),
      mostTwiddles: length,
      mostUnrolled: 0,
    };
  }

  const paddings = [1, 3, 5, 7];
  const unfolding = { length: 8, width: lanes * VECTORS.most };
  const scratchBytes = SCRATCH_BYTES * (info.computeUnits ?? 1);
  return {
    real,
    elementBytes,
    lanes,
    largestPrime: 31,
    paddings,
    unfolding,
    scratchBytes,
    costOf,
    scheduleOf,
  };
}
