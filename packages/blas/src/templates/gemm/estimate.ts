/** Estimates a plan's time in clock cycles, from what its schedule says of one group. */
import { sizeOf } from '@warpline/core';
import type { Operand } from './product.js';
import type { Rates } from './rates.js';
import { overlapped, roomBeside, type Cost, type Tiling } from './schedule.js';

const UNITS_TOGETHER = 16;

/** What a launch takes, whatever its kernel. */
export interface LaunchCosts {
  /** The device's time for a launch, and the host's for the first and for each other. */
  readonly launch: number;
  readonly firstOnHost: number;
  readonly otherOnHost: number;
  /** The cache for each unit, and the share of memory's time that it takes. */
  readonly cacheBytes: number;
  readonly fromCache: number;
  /** Over the time to move their bytes: for repacking, where an element costs four more, and for adding up parts. */
  readonly repacking: number;
  readonly adding: number;
  /** How much longer repacking takes for elements that are narrower than a word. */
  readonly narrow: number;
  /** For each part that one work-item adds. */
  readonly part: number;
  /** Clusters of more than two groups stay within whole sets of `UNITS_TOGETHER`, which hold this share of the units. */
  readonly clustered: number;
  /** What the loop round a group's shares costs. */
  readonly sharing: number;
  /** Groups with shares are at different depths, so what one fetches is seldom still cached for another. */
  readonly refetched: number;
}

export function bytesOf({ storage, rows, cols, batchStride }: Operand, batchCount: number): number {
  return rows * cols * sizeOf(storage.dtype) * (batchStride ? batchCount : 1);
}

/** The share of so many bytes that the cache cannot hold. */
export function missesOf({ units, costs }: Rates, bytes: number): number {
  const fullness = bytes / (units * costs.launch.cacheBytes);
  return (fullness * fullness) / (1 + fullness * fullness);
}

/** What a copy of so many bytes takes. */
export function movingCycles(rates: Rates, bytes: number): number {
  const misses = missesOf(rates, bytes);
  return (bytes / rates.bytes) * (misses + (1 - misses) * rates.costs.launch.fromCache);
}

/** A group alone is busy and waits in turn. Many keep their unit busy. */
function waveCycles(groups: number, busy: number, waiting: number): number {
  return groups && Math.sqrt((groups * groups - 1) * busy * busy + (busy + waiting) * (busy + waiting));
}

/** One launch of `tiles` tiles that are each `depth` deep, and `stretches` times started and ended. */
export function launchCycles(
  rates: Rates,
  { groups, step, cost }: Tiling,
  tiles: number,
  depth: number,
  bytes: number,
  stretches = 1,
): number {
  const { launch, clustered } = rates.costs.launch;
  const units = rates.units * (groups > 2 ? clustered * (1 - (UNITS_TOGETHER % groups) / UNITS_TOGETHER) : 1);
  const each = Math.ceil((tiles * groups) / units);
  const steps = Math.ceil(depth / step) * step;
  const busy = steps * cost.busy + stretches * cost.busyAtEnds;
  const waiting = steps * cost.waiting + stretches * cost.waitingAtEnds;
  const waves = Math.floor(each / cost.resident);
  const working =
    waves * waveCycles(cost.resident, busy, waiting) +
    waveCycles(each - waves * cost.resident, busy, waiting);
  return launch + overlapped(working, cost.slowness * movingCycles(rates, bytes));
}

/** However the depth of so many groups is divided, they work no faster than in full waves. */
export function leastWorking({ units }: Rates, cost: Cost, groups: number, depth: number): number {
  const wave = waveCycles(
    cost.resident,
    depth * cost.busy + cost.busyAtEnds,
    depth * cost.waiting + cost.waitingAtEnds,
  );
  return (groups / units / cost.resident) * wave;
}

export function repackingCycles({ costs, bytes }: Rates, { rows, cols, storage }: Operand): number {
  const { launch, repacking, narrow } = costs.launch;
  const size = sizeOf(storage.dtype);
  return launch + (repacking * (size < 4 ? narrow : 1) * rows * cols * (4 + size)) / bytes;
}

/** Adding up `parts` sums for each of some `elements` of C, which moves `bytes` for each. */
export function addingCycles(rates: Rates, parts: number, elements: number, bytes: number): number {
  const { launch, part, adding } = rates.costs.launch;
  return launch + part * Math.min(parts, 16) + (adding * elements * bytes) / rates.bytes;
}

function hostCycles({ costs }: Rates, launches: number): number {
  return costs.launch.firstOnHost + (launches - 1) * costs.launch.otherOnHost;
}

/** A short product takes as long as the host needs to enqueue it. */
export function withHost(rates: Rates, cycles: number, launches: number): number {
  return overlapped(cycles, hostCycles(rates, launches));
}

/** The most cycles on the device for which `withHost` stays within `limit`. */
export function budgetOf(rates: Rates, limit: number, launches: number): number {
  return roomBeside(hostCycles(rates, launches), limit);
}
