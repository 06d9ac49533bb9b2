/**
 * Estimates a pass on a GPU. Times are for one element, and that of a plain copy is 1. Memory, instructions and waiting
 * overlap, so a pass takes the root of the sum of their squares. The constants are fitted to drawn passes on an H200.
 */
import type { DeviceInfo } from '@warpline/core';
import { arithmeticOf, roundUp } from '../factors.js';
import { stepsOf, walkOf, type Access, type Step } from '../kernel/tile.js';
import { SECTOR_BYTES, type Outline, type Sides, type Task } from './machine.js';

export const WARP = 32;
/** What one multiprocessor holds at once. */
const UNIT = { registers: 65536, workItems: 2048, groups: 32 };

const COSTS = {
  /** Instructions for each element: of a step's load and store, and of a twiddle. Then those for each unit of work. */
  moving: 4.4,
  twiddle: 6.5,
  unit: 13,
  /** The instructions that are issued while one element is copied. */
  instructions: 190,
  /** Cycles that a group waits: to start, for global memory, for each turn, for each instruction of a work-item, and for each warp at a barrier. */
  launch: 50,
  memoryWait: 1000,
  turnWait: 180,
  instructionWait: 3.8,
  barrierWait: 21,
  /** Memory is slower by this much for runs of one sector along a line, and more if they start within sectors. */
  shortRead: 0.04,
  shortWrite: 0.12,
  raggedRead: 0.08,
  raggedWrite: 0.73,
  /** The same for a line that is read from both ends. */
  mirroredRead: 0.7,
  /** The same for runs across lines. */
  narrowRead: 0.45,
  narrowWrite: 0.21,
  raggedAcrossRead: 0.33,
  raggedAcrossWrite: 1.4,
  /** And when tiles take all of local memory, which leaves little cache for the loads that are in flight. */
  crowding: 0.28,
  /** The share of its arithmetic during which a group that is alone leaves memory idle. */
  alone: 0.78,
  /** For each mebibyte of a tile, since small tiles share out a small batch better. */
  bulk: 0.25,
  /** For a tile with no room for padding. */
  unpadded: 0.4,
};

/** Its accesses are all clamped, and a multiprocessor has no more local memory than a group may take. */
const WEBGPU_COSTS = {
  ...COSTS,
  instructions: 140,
  launch: 37,
  memoryWait: 470,
  turnWait: 140,
  instructionWait: 2.6,
  barrierWait: 80,
  shortRead: 0.2,
  raggedWrite: 0.37,
  narrowRead: 0.31,
  narrowWrite: 0.1,
  raggedAcrossRead: 1.4,
  raggedAcrossWrite: 2,
  alone: 0.47,
  crowding: 0,
};

/** NVIDIA's OpenCL gives a group only 48 KiB of this. */
const NVIDIA_LOCAL_BYTES = 228 * 1024;
/** The share that padding usually adds to a tile. */
const PADDED = 1.03;

export interface Gpu {
  readonly costs: typeof COSTS;
  readonly elementBytes: number;
  /** In elements: the local memory of a group, that of a multiprocessor, and what each group takes besides its tile. */
  readonly capacity: number;
  readonly unitCapacity: number;
  readonly reserved: number;
  /** The most elements that a work-item holds at once, over several turns. */
  readonly mostUnrolled: number;
}

export function gpuOf(
  { driver, vendor, memory: { local } }: DeviceInfo,
  elementBytes: number,
  mostUnrolled: number,
): Gpu {
  const isNative = vendor === 'nvidia' && driver !== 'webgpu';
  const reserved = isNative ? 1024 : 0;
  return {
    costs: driver === 'webgpu' ? WEBGPU_COSTS : COSTS,
    elementBytes,
    capacity: Math.floor(local / elementBytes),
    unitCapacity: (isNative && driver === 'opencl' ? NVIDIA_LOCAL_BYTES : local + reserved) / elementBytes,
    reserved: reserved / elementBytes,
    mostUnrolled,
  };
}

function tilesThatFit({ unitCapacity, reserved }: Gpu, elements: number): number {
  return Math.max(1, Math.floor(unitCapacity / (PADDED * elements + reserved)));
}

/** What a tile's shape adds to the time of memory. */
function shapeCostOf(
  gpu: Gpu,
  { acrossIn, acrossOut, aligned }: Sides,
  length: number,
  lines: number,
): number {
  const { costs, capacity, elementBytes } = gpu;
  if (lines * length > capacity) return Infinity;
  const sectors = (lines * elementBytes) / SECTOR_BYTES;
  const narrow = (acrossIn ? costs.narrowRead : 0) + (acrossOut ? costs.narrowWrite : 0);
  // A pass that is across at both ends mostly writes to scratch memory, or to sectors that it has just read.
  const ragged =
    aligned && sectors >= 1 ? 0 : acrossIn ? costs.raggedAcrossRead : acrossOut ? costs.raggedAcrossWrite : 0;
  const unpadded = PADDED * lines * length > capacity ? costs.unpadded : 0;
  return narrow / (sectors * Math.sqrt(sectors)) + (ragged && ragged / sectors ** 0.75) + unpadded;
}

/** The lines that a tile across them may have. */
export const WIDTHS = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

/** Before radices are chosen: as if each work-item had one butterfly of this size in each stage. */
const USUAL_RADIX = 16;
/** About half of a multiprocessor's registers can hold elements. */
const HELD_BYTES = 2 * UNIT.registers;

export function outlineCostOf(gpu: Gpu, outline: Outline): number {
  const { costs, elementBytes } = gpu;
  const { length, useful, convolves } = outline;
  const stages = Math.max(1, Math.log(length) / Math.log(USUAL_RADIX));
  const overhead = stages * (costs.moving + costs.twiddle + costs.unit / USUAL_RADIX);
  const instructions = (arithmeticOf(length) + overhead) * (convolves ? 2 : 1);
  const wait =
    costs.memoryWait + stages * costs.turnWait + USUAL_RADIX * instructions * costs.instructionWait;
  const costOf = (lines: number): number => {
    const elements = lines * length;
    const resident = Math.min(tilesThatFit(gpu, elements) * elements, HELD_BYTES / elementBytes);
    const idle = tilesThatFit(gpu, elements) === 1 ? (costs.alone * instructions) / costs.instructions : 0;
    const waiting = (wait / resident) * (8 / elementBytes);
    const others = Math.hypot(instructions / costs.instructions, waiting + idle);
    return Math.hypot(1 + shapeCostOf(gpu, outline, length, lines), (others * length) / useful);
  };
  return Math.min(...WIDTHS.map(costOf));
}

/** A step's units in a line, and the elements and instructions of each. */
interface Load {
  readonly units: number;
  readonly size: number;
  readonly instructions: number;
}

/** A way to do a pass, before its lines and work-items are chosen. */
export interface Method {
  readonly radices: readonly number[];
  readonly steps: readonly Step[];
  readonly loads: readonly Load[];
  /** What short runs along the lines add to the time of memory. */
  readonly runCost: number;
}

/** The work of a unit besides its elements', in those of a butterfly. */
const UNIT_SHARES: Readonly<Record<Step['kind'], number>> = {
  down: 1,
  up: 1,
  convolve: 1,
  copy: 0.5,
  unfold: 3,
};

export function methodOf(
  gpu: Gpu,
  task: Task,
  radices: readonly number[],
  source: Access,
  sink: Access,
): Method {
  const { costs, elementBytes } = gpu;
  const steps = stepsOf(task, radices.length, source, sink);
  const loads = steps.map((step): Load => {
    const { units, own } = walkOf(task, radices, 1, step);
    const size = own === undefined ? 1 : radices[own]!;
    const convolves = step.kind === 'convolve';
    const twiddle = convolves || own! < radices.length - 1 ? costs.twiddle : 0;
    const each = (convolves ? 2 : 1) * arithmeticOf(size) + twiddle + costs.moving;
    return { units, size, instructions: size * each + UNIT_SHARES[step.kind] * costs.unit };
  });
  const runCostOf = ({ units }: Load, short: number, ragged: number): number => {
    const sectors = (units * elementBytes) / SECTOR_BYTES;
    return short / Math.max(sectors, sectors ** 3) + (Number.isInteger(sectors) ? 0 : ragged / sectors);
  };
  const mirrored = task.mirrors ? (costs.mirroredRead * SECTOR_BYTES) / (loads[0]!.units * elementBytes) : 0;
  const reads = source === 'along' ? runCostOf(loads[0]!, costs.shortRead, costs.raggedRead) + mirrored : 0;
  const writes =
    sink === 'along' && !task.unfolds ? runCostOf(loads.at(-1)!, costs.shortWrite, costs.raggedWrite) : 0;
  // Very short lines share their sectors, which the cache keeps between a work-item's accesses.
  const reuse = Math.min(1, (task.length * elementBytes) / (4 * SECTOR_BYTES));
  return { radices, steps, loads, runCost: (reads + writes) * reuse };
}

export interface Candidate {
  readonly method: Method;
  readonly lines: number;
  readonly workGroupSize: number;
  /** Those that a multiprocessor holds at once. */
  readonly groups: number;
  readonly cost: number;
}

export function candidateOf(
  gpu: Gpu,
  task: Task,
  method: Method,
  lines: number,
  workGroupSize: number,
): Candidate {
  const { costs, elementBytes } = gpu;
  let [issued, wait, held] = [0, costs.memoryWait, 0];
  wait += ((method.steps.length - 1) * costs.barrierWait * workGroupSize) / WARP;
  for (const load of method.loads) {
    const { units, size, instructions } = load;
    const turns = Math.ceil((lines * units) / workGroupSize);
    const isHeld = load === method.loads[0] && turns * size <= gpu.mostUnrolled;
    issued += roundUp(lines * units, WARP) * instructions;
    wait += turns * (costs.instructionWait * instructions + (size > 1 ? costs.turnWait : 0));
    if (load === method.loads[0] && !isHeld) wait += (turns - 1) * costs.memoryWait;
    held = Math.max(held, isHeld ? turns * size : size);
  }
  const registers = roundUp(((held * (task.convolves ? 1.5 : 1) + 6) * elementBytes) / 4 + 10, 8);
  const elements = lines * task.length;
  const hasTile = method.steps.length > 1;
  const fitting = Math.floor(UNIT.registers / (registers * workGroupSize));
  const groups = Math.min(
    UNIT.groups,
    Math.floor(UNIT.workItems / workGroupSize),
    Math.max(1, fitting),
    hasTile ? tilesThatFit(gpu, elements) : Infinity,
  );
  const crowding = hasTile
    ? costs.crowding * ((groups * (elements + gpu.reserved)) / gpu.unitCapacity) ** 8
    : 0;
  const memory = 1 + method.runCost + crowding + shapeCostOf(gpu, task, hasTile ? task.length : 0, lines);
  const arithmetic = issued / costs.instructions / elements;
  const idle = groups === 1 ? costs.alone * arithmetic : 0;
  const waiting = ((wait / groups + costs.launch) / elements) * (8 / elementBytes) + idle;
  const bulk = (costs.bulk * elements * elementBytes) / 2 ** 20;
  // A group with too many registers spills them.
  const cost = Math.sqrt(memory ** 2 + arithmetic ** 2 + waiting ** 2) * (fitting > 0 ? 1 : 2) + bulk;
  return { method, lines, workGroupSize, groups, cost };
}
