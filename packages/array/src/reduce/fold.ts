/**
 * Runs a reduction. Where there are too few results to keep the device busy, or a work-item's sum would grow long,
 * a pass leaves a state for each part, and those are reduced in turn. The order depends only on the layout and the
 * device, so results repeat bit for bit.
 */
import type { LoopAxis } from '../layout.js';
import { cpuSchedule } from './cpu-schedule.js';
import { gpuSchedule } from './gpu-schedule.js';
import { withStates, type Job, type Target } from './job.js';
import type { Parts, Schedule } from './pass.js';
import { placesIn, type Walk } from './walk.js';

/** An f32 sum of this many batches is within 10⁻⁵ even if every rounding leans the same way. */
const MOST_TURNS = 256;
/** Accuracy alone never asks for more, which binds only past 2³² terms. */
const MOST_STATES = 2 ** 22;

/** For stretches of `length` terms. */
function scheduleFor(job: Job, walk: Walk, length: number): Schedule {
  return (job.executor.info.kind === 'cpu' ? cpuSchedule : gpuSchedule)(job, walk, length);
}

function partsFor(schedule: Schedule, { kept, run, sheets }: Walk): Omit<Parts, 'stride'> {
  const { batch, blocks, turnsOfOneLaunch, leastTurns, enoughBlocks, wantedGroups } = schedule;
  const [sheetCount, turnsOfRun] = [placesIn(sheets), Math.ceil(run.length / batch)];
  const turns = sheetCount * turnsOfRun;
  const isBusy = turns <= turnsOfOneLaunch || blocks >= enoughBlocks;
  const forSpeed = isBusy ? 1 : Math.min(wantedGroups / blocks, turns / leastTurns);
  const wanted = Math.ceil(Math.max(forSpeed, Math.min(turns / MOST_TURNS, MOST_STATES / placesIn(kept))));
  if (wanted === 1) return { stretch: run.length, stretches: 1, sheaf: sheetCount, count: 1 };
  const sheaf = Math.ceil(sheetCount / wanted);
  const stretch = Math.min(run.length, Math.ceil(turnsOfRun / Math.ceil(wanted / sheetCount)) * batch);
  const stretches = Math.ceil(run.length / stretch);
  return { stretch, stretches, sheaf, count: stretches * Math.ceil(sheetCount / sheaf) };
}

/** Kept axes as they are for the pass that writes states `stride` apart, and for the one that reads those. */
function throughStates(kept: readonly LoopAxis[], stride: number): [LoopAxis[], LoopAxis[]] {
  const [writing, reading]: [LoopAxis[], LoopAxis[]] = [[], []];
  for (const { length, strides } of kept) {
    writing.push({ length, strides: strides.with(-2, stride) });
    reading.push({ length, strides: [stride, strides.at(-2)!, 0] });
    stride *= length;
  }
  return [writing, reading];
}

function walkOverStates(kept: readonly LoopAxis[], count: number, stride: number): Walk {
  const run = { length: count, strides: [stride, 0, 0] };
  return { origins: [0], lead: 0, kept, run, sheets: [], alongRows: stride === 1 };
}

export function fold(job: Job, walk: Walk, target: Target): void {
  const schedule = scheduleFor(job, walk, walk.run.length);
  const parts = partsFor(schedule, walk);
  if (parts.count === 1) return schedule.launch({ job, walk, parts: { ...parts, stride: 0 }, target });
  const results = placesIn(walk.kept);
  const [keptStride, stride] = walk.alongRows ? [parts.count, 1] : [1, results];
  const [writing, reading] = throughStates(walk.kept, keptStride);
  withStates(job, results * parts.count, (states, next) => {
    schedule.launch({ job, walk: { ...walk, kept: writing }, parts: { ...parts, stride }, target: states });
    fold(next, walkOverStates(reading, parts.count, stride), target);
  });
}

/** Writes what no terms reduce to, and reads no operand. */
export function foldNothing(job: Job, { kept }: Walk, target: Target): void {
  withStates(job, 1, (_, next) => fold(next, walkOverStates(throughStates(kept, 0)[1], 0, 1), target));
}

/** Leaves a state for each stretch of each run, `stride` apart. A stretch is a multiple of 8, and there are no sheets. */
export function foldStretches(job: Job, walk: Walk, stretch: number, stride: number, target: Target): void {
  const count = Math.ceil(walk.run.length / stretch);
  const parts = { stretch, stretches: count, sheaf: 1, count, stride };
  scheduleFor(job, walk, stretch).launch({ job, walk, parts, target });
}
