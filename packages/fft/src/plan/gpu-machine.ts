/** On a GPU the work-items of a group share a tile. Of the ways to cut a pass into radices, lines and work-items, the cheapest is taken. */
import type { DeviceInfo } from '@warpline/core';
import { cheapest, factoringsOf, fewestStagesOf, range, roundUp } from '../factors.js';
import type { Access, Schedule } from '../kernel/tile.js';
import { arrange } from './banks.js';
import {
  candidateOf,
  gpuOf,
  methodOf,
  outlineCostOf,
  WARP,
  WIDTHS,
  type Candidate,
  type Method,
} from './gpu-costs.js';
import type { Machine, Task } from './machine.js';

/** What a work-item can hold, for a butterfly or for several turns. */
const HELD_BYTES = 256;
const MOST_TWIDDLE_BYTES = 4096;
/** Several lines share a tile up to this size, unless it lies across them. */
const SHARED_TILE_BYTES = 40 * 1024;
const WIDEST_RUN_BYTES = 512;
/** Some GPUs run this many work-items in step. */
const SMALLEST_GROUP = 64;
/** The numbers of butterflies that a tile's lines are chosen to fill. */
const FILLS = [64, 96, 128, 192, 256, 384, 512, 1024];

/** The order of all but the first and the last matters little. */
function radicesFor(length: number, largest: number): number[][] {
  const fewest = fewestStagesOf(length, largest);
  const ways = range(length > 512 ? 2 : 3).flatMap((more) =>
    factoringsOf(length, fewest + more, largest).slice(0, 3),
  );
  const orders = ways.flatMap((way) =>
    way.flatMap((first, at) => {
      const rest = way.toSpliced(at, 1);
      return rest.length === 0
        ? [way]
        : rest.map((last, other) => [first, ...rest.toSpliced(other, 1), last]);
    }),
  );
  return [...new Map(orders.map((radices) => [radices.join(), radices])).values()];
}

export function gpuMachine(info: DeviceInfo, real: 'f32' | 'f64'): Machine {
  const elementBytes = real === 'f32' ? 8 : 16;
  // Each emulated operation is hundreds of instructions to compile, so such a kernel is kept small.
  const isEmulated = real === 'f64' && !info.features.includes('f64');
  const largestRadix = isEmulated ? 4 : HELD_BYTES / elementBytes;
  const gpu = gpuOf(info, elementBytes, isEmulated ? 0 : HELD_BYTES / elementBytes);
  const { maxWorkGroupSize, maxLocalSize } = info.limits;
  // OpenCL may refuse a larger group once it knows a kernel's registers, and emulation needs many.
  const largestGroup = Math.min(
    maxWorkGroupSize,
    maxLocalSize[0],
    info.driver === 'opencl' || isEmulated ? 256 : 1024,
  );

  function tilesFor({ length, acrossIn, acrossOut }: Task, units: readonly number[]): number[] {
    const across = acrossIn || acrossOut;
    const counts = across
      ? WIDTHS
      : units.flatMap((each) => FILLS.map((filled) => Math.floor(filled / each)));
    const isSmall = (lines: number): boolean =>
      lines * elementBytes <= Math.max(SHARED_TILE_BYTES / length, across ? WIDEST_RUN_BYTES : 0);
    return [
      ...new Set([
        1,
        ...counts.filter((lines) => lines > 1 && isSmall(lines) && lines * length <= gpu.capacity),
      ]),
    ];
  }

  /** Those in which some stage just fills the group, a whole number of times. */
  function candidatesOf(task: Task, method: Method): Candidate[] {
    const stages = method.loads.filter((_, at) => method.steps[at]!.digit !== undefined);
    const units = [...new Set((stages.length > 0 ? stages : method.loads).map((load) => load.units))];
    return tilesFor(task, units).flatMap((lines) => {
      const sizes = units.flatMap((each) =>
        [1, 2, 3, 4].map((turns) => roundUp((lines * each) / turns, WARP)),
      );
      const allowed = new Set(
        [...sizes, 256].map((size) => Math.min(Math.max(size, SMALLEST_GROUP), largestGroup)),
      );
      return [...allowed].map((workGroupSize) => candidateOf(gpu, task, method, lines, workGroupSize));
    });
  }

  function scheduleOf(task: Task): Schedule {
    const accessesOf = (across: boolean, mayStage: boolean): Access[] =>
      across ? ['across'] : mayStage && !isEmulated ? ['along', 'staged'] : ['along'];
    const methods = (task.unfolds === 'only' ? [[]] : radicesFor(task.length, largestRadix)).flatMap(
      (radices) =>
        accessesOf(task.acrossIn, true).flatMap((source) =>
          accessesOf(task.acrossOut, !task.unfolds).map((sink) => methodOf(gpu, task, radices, source, sink)),
        ),
    );
    const { method, lines, workGroupSize, groups } = cheapest(
      methods.flatMap((each) => candidatesOf(task, each)),
    );
    const { radices, steps } = method;
    // Padding must not cost a multiprocessor one of its groups.
    const capacity = Math.min(gpu.capacity, gpu.unitCapacity / groups - gpu.reserved);
    return {
      radices,
      ...arrange({ work: task, radices, steps, vectors: lines, elementBytes, capacity }),
      lanes: 1,
      vectors: lines,
      workGroupSize,
      mostTwiddles: isEmulated ? task.length : MOST_TWIDDLE_BYTES / elementBytes,
      mostUnrolled: gpu.mostUnrolled,
    };
  }

  return {
    real,
    elementBytes,
    lanes: 1,
    largestPrime: isEmulated ? 7 : 31,
    paddings: isEmulated ? [1] : [1, 3, 5, 7, 9],
    unfolding: { length: 480, width: 1 },
    scratchBytes: Math.min(2 ** 29, (info.memory.global ?? Infinity) / 16),
    costOf: (outline) => outlineCostOf(gpu, outline),
    scheduleOf,
  };
}
