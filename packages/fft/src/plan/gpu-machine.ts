/**
 * On a GPU the work-items of a group share a tile. Of the ways to cut a pass into radices, lines and work-items, the one
 * with the least estimate is taken. Times are for one element, and that of a plain copy is 1. The constants are an H200's.
 */
import type { DeviceInfo } from '@warpline/core';
import { arithmeticOf, cheapest, factoringsOf, fewestStagesOf, range, roundUp } from '../factors.js';
import { stepsOf, walkOf, type Access, type Schedule, type Step } from '../kernel/tile.js';
import { arrange } from './banks.js';
import { SECTOR_BYTES, type Machine, type Outline, type Task } from './machine.js';

const WARP = 32;
/** What one multiprocessor holds at once. */
const UNIT = { registers: 65536, workItems: 2048, groups: 32, localBytes: 228 * 1024 };
/** The instructions that a work-item can issue while one element is copied. */
const INSTRUCTIONS = 128;

const MODEL = {
  /** Instructions for each element: of a step's load and store, and of a twiddle. Then those for each unit of work. */
  moving: 5,
  twiddle: 6,
  unit: 14,
  /** Cycles that a group waits: for global memory, for each turn, and for each instruction of a work-item. */
  memoryWait: 1200,
  turnWait: 100,
  instructionWait: 2,
  /** Cycles to start a group. */
  launch: 60,
  /** For a multiprocessor that holds only one group, which cannot load while it computes. */
  alone: 0.5,
  /** For runs of one sector along a line: when read, when written, and more when written from within a sector. */
  shortReads: 0.12,
  shortWrites: 0.2,
  raggedWrites: 0.5,
  /** The same for runs across lines. */
  narrow: 0.35,
  ragged: 0.6,
  /** For a tile with no room for padding. */
  unpadded: 0.4,
  /** The share of the peak that arithmetic reaches. */
  efficiency: 0.65,
};

const TILE_WIDTHS = [256, 128, 64, 32, 16];
/** Several lines share a tile up to this size. */
const SHARED_TILE_BYTES = 40 * 1024;
const MOST_TWIDDLE_BYTES = 4096;
const LARGEST_RADIX = { f32: 32, f64: 16 };

interface Limits {
  readonly elementBytes: number;
  /** Of local memory, in elements. */
  readonly capacity: number;
  readonly unitBytes: number;
  readonly workGroupSize: number;
  readonly largestRadix: number;
  readonly mostUnrolled: number;
}

function groupsThatFit({ elementBytes, unitBytes }: Limits, elements: number): number {
  return Math.max(1, Math.floor(unitBytes / (1.03 * elements * elementBytes + 1024)));
}

/** The fewest lines that a tile should have, and what its shape does to the speed of memory. */
function tileOf(
  limits: Limits,
  length: number,
  across: boolean,
  aligned: boolean,
): { lines: number; cost: number } {
  const costOf = (lines: number): number => {
    const elements = lines * length;
    if (elements > limits.capacity) return Infinity;
    const sectors = (lines * limits.elementBytes) / SECTOR_BYTES;
    const shape = across ? MODEL.narrow / sectors ** 1.7 + (aligned ? 0 : MODEL.ragged / sectors) : 0;
    const padding = elements > 0.97 * limits.capacity ? MODEL.unpadded : 0;
    return (1 + shape + padding) * (1 + MODEL.alone / groupsThatFit(limits, elements) ** 2);
  };
  const widths = across ? [...TILE_WIDTHS.map((bytes) => bytes / limits.elementBytes), 1] : [1];
  return cheapest(widths.map((lines) => ({ lines, cost: costOf(lines) })));
}

/** The order of all but the first and the last matters little. */
function radicesFor({ largestRadix }: Limits, length: number): number[][] {
  const ways = range(length > 512 ? 2 : 3).flatMap((more) =>
    factoringsOf(length, fewestStagesOf(length, largestRadix) + more, largestRadix).slice(0, 3),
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

/** A way to do a pass, before its lines and work-items are chosen. */
interface Method {
  readonly radices: readonly number[];
  readonly steps: readonly Step[];
  /** For each step: its units in a line, their elements and their instructions. */
  readonly loads: readonly { readonly units: number; readonly size: number; readonly instructions: number }[];
  /** Of short runs in global memory. */
  readonly cost: number;
}

function methodOf(
  limits: Limits,
  task: Task,
  radices: readonly number[],
  source: Access,
  sink: Access,
): Method {
  const steps = stepsOf(task, radices.length, source, sink);
  const loads = steps.map((step) => {
    const { units, own } = walkOf(task, radices, 1, step);
    const size = own === undefined ? 1 : radices[own]!;
    const twiddle = own === undefined || own === radices.length - 1 ? 0 : MODEL.twiddle;
    const arithmetic =
      step.kind === 'convolve' ? 2 * arithmeticOf(size) + MODEL.twiddle : arithmeticOf(size) + twiddle;
    const overhead = { copy: MODEL.unit / 2, unfold: 3 * MODEL.unit }[step.kind as string] ?? MODEL.unit;
    return { units, size, instructions: size * (arithmetic + MODEL.moving) + overhead };
  });
  const sectorsOf = (at: number): number => (loads.at(at)!.units * limits.elementBytes) / SECTOR_BYTES;
  const writes = MODEL.shortWrites + (Number.isInteger(sectorsOf(-1)) ? 0 : MODEL.raggedWrites);
  // A work-item's few elements share a sector, which the cache keeps between its accesses.
  const reuse = Math.min(1, (task.length * limits.elementBytes) / (4 * SECTOR_BYTES));
  const cost =
    (source === 'along' ? MODEL.shortReads / sectorsOf(0) : 0) +
    (sink === 'along' && !task.unfolds ? writes / sectorsOf(-1) : 0);
  return { radices, steps, loads, cost: cost * reuse };
}

function estimate(
  limits: Limits,
  { length }: Task,
  method: Method,
  lines: number,
  workGroupSize: number,
): number {
  let [issued, wait, held] = [0, MODEL.memoryWait, 0];
  for (const load of method.loads) {
    const { units, size, instructions } = load;
    const turns = Math.ceil((lines * units) / workGroupSize);
    const isHeld = load === method.loads[0] && turns * size <= limits.mostUnrolled;
    issued += roundUp(lines * units, WARP) * instructions;
    wait += turns * (MODEL.instructionWait * instructions + (size > 1 ? MODEL.turnWait : 0));
    if (load === method.loads[0] && !isHeld) wait += (turns - 1) * MODEL.memoryWait;
    held = Math.max(held, isHeld ? turns * size : size);
  }
  const registers = roundUp(((held * 1.15 + 6) * limits.elementBytes) / 4 + 14, 8);
  const elements = lines * length;
  const groups = Math.min(
    UNIT.groups,
    Math.floor(UNIT.workItems / workGroupSize),
    Math.floor(UNIT.registers / (registers * workGroupSize)),
    method.steps.length > 1 ? groupsThatFit(limits, elements) : Infinity,
  );
  const overlap = MODEL.alone / groups ** 2;
  return method.cost + overlap + (issued / INSTRUCTIONS + wait / groups + MODEL.launch) / elements;
}

interface Candidate {
  readonly method: Method;
  readonly lines: number;
  readonly workGroupSize: number;
  readonly cost: number;
}

/** Those in which some step just fills the group, a whole number of times. */
function candidatesOf(limits: Limits, task: Task, method: Method): Candidate[] {
  const across = task.acrossIn || task.acrossOut;
  const fewest = tileOf(limits, task.length, across, task.aligned).lines;
  const most = Math.min(0.9 * limits.capacity, SHARED_TILE_BYTES / limits.elementBytes) / task.length;
  const stages = method.loads.filter((_, at) => method.steps[at]!.digit !== undefined);
  const units = [...new Set((stages.length > 0 ? stages : method.loads).map((load) => load.units))];
  const counts = across
    ? range(8).map((doublings) => fewest * 2 ** doublings)
    : units.flatMap((each) =>
        [64, 96, 128, 192, 256, 384, 512, 1024].map((filled) => Math.floor(filled / each)),
      );
  const tiles = new Set([fewest, ...counts.filter((lines) => lines > fewest && lines <= most)]);
  return [...tiles].flatMap((lines) => {
    const sizes = units.flatMap((each) => [1, 2, 3, 4].map((turns) => roundUp((lines * each) / turns, WARP)));
    return [...new Set([...sizes, 256].map((size) => Math.min(size, limits.workGroupSize)))].map(
      (workGroupSize) => ({
        method,
        lines,
        workGroupSize,
        cost: estimate(limits, task, method, lines, workGroupSize),
      }),
    );
  });
}

function scheduleOf(limits: Limits, task: Task, isEmulated: boolean): Schedule {
  const { elementBytes, capacity, mostUnrolled } = limits;
  const accessesOf = (across: boolean, mayStage: boolean): Access[] =>
    across ? ['across'] : mayStage && !isEmulated ? ['along', 'staged'] : ['along'];
  const methods = (task.unfolds === 'only' ? [[]] : radicesFor(limits, task.length)).flatMap((radices) =>
    accessesOf(task.acrossIn, true).flatMap((source) =>
      accessesOf(task.acrossOut, !task.unfolds).map((sink) => methodOf(limits, task, radices, source, sink)),
    ),
  );
  const { method, lines, workGroupSize } = cheapest(
    methods.flatMap((each) => candidatesOf(limits, task, each)),
  );
  const { radices, steps } = method;
  return {
    radices,
    ...arrange({ work: task, radices, steps, vectors: lines, elementBytes, capacity }),
    lanes: 1,
    vectors: lines,
    workGroupSize,
    mostTwiddles: isEmulated ? task.length : MOST_TWIDDLE_BYTES / elementBytes,
    mostUnrolled,
  };
}

export function gpuMachine(info: DeviceInfo, real: 'f32' | 'f64'): Machine {
  const elementBytes = real === 'f32' ? 8 : 16;
  // Each emulated operation is hundreds of instructions to compile.
  const isEmulated = real === 'f64' && !info.features.includes('f64');
  const { local } = info.memory;
  const { maxWorkGroupSize, maxLocalSize } = info.limits;
  const isCuda = info.driver === 'cuda';
  const limits: Limits = {
    elementBytes,
    capacity: Math.floor(local / elementBytes),
    unitBytes: isCuda ? local + 1024 : Math.max(local, UNIT.localBytes),
    // Only CUDA's compiler promises to fit a kernel's registers to a larger group.
    workGroupSize: Math.min(maxWorkGroupSize, maxLocalSize[0], isCuda ? Infinity : 256),
    largestRadix: isEmulated ? 4 : LARGEST_RADIX[real],
    mostUnrolled: isEmulated ? 0 : 256 / elementBytes,
  };

  function costOf({ length, useful, convolves, across, aligned }: Outline): number {
    const stages = Math.ceil(Math.log(length) / Math.log(20));
    const instructions =
      (arithmeticOf(length) + stages * (MODEL.moving + MODEL.twiddle)) * (convolves ? 2 : 1);
    const arithmetic = (instructions * length) / useful / (INSTRUCTIONS * MODEL.efficiency);
    return Math.cbrt(tileOf(limits, length, across, aligned).cost ** 3 + arithmetic ** 3);
  }

  return {
    real,
    elementBytes,
    lanes: 1,
    largestPrime: isEmulated ? 7 : 31,
    paddings: isEmulated ? [1] : [1, 3, 5, 7, 9],
    scratchBytes: Math.min(2 ** 29, (info.memory.global ?? Infinity) / 16),
    costOf,
    scheduleOf: (task) => scheduleOf(limits, task, isEmulated),
  };
}
