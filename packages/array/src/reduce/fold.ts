/**
 * Runs a reduction. Where there are too few results to keep the device busy, or a work-item's sum would grow long,
 * a pass leaves a state for each part, and those are reduced in turn. The order depends only on the layout and the
 * device, so results repeat bit for bit.
 */
import type { BufferView, DeviceInfo } from '@warpline/core';
import type { LoopAxis, Shape, Strided } from '../layout.js';
import { cpuSchedule } from './cpu-schedule.js';
import { gpuSchedule } from './gpu-schedule.js';
import { STATES, withStates, type Job, type Task } from './job.js';
import { commutes } from './monoids.js';
import type { Launch, Parts, Schedule } from './pass.js';
import { placesIn, walkOf, type Walk } from './walk.js';

/** An f32 sum of this many batches is within 10⁻⁵ even if every rounding leans the same way. */
const MOST_TURNS = 256;
/** Accuracy alone never asks for more, which binds only past 2³² terms. */
const MOST_STATES = 2 ** 22;

/** For each device. Planning takes several times as long as launching does. */
const KEPT_PLANS = 512;

/** A launch, and if it writes states, how many and what reads them. */
interface Plan {
  readonly launch: Launch | undefined;
  readonly rest?: { readonly states: number; readonly plan: Plan };
}

/** For stretches of `length` terms. */
function scheduleFor(task: Task, walk: Walk, length: number): Schedule {
  return (task.info.kind === 'cpu' ? cpuSchedule : gpuSchedule)(task, walk, length);
}

function partsFor(schedule: Schedule, { kept, run, sheets }: Walk): Omit<Parts, 'stride'> {
  const { batch, blocks, turnsOfOneLaunch, leastTurns, enoughBlocks, wantedGroups } = schedule;
  const [sheetCount, turnsOfRun] = [placesIn(sheets), Math.ceil(run.length / batch)];
  const turns = sheetCount * turnsOfRun;
  const isBusy = turns <= turnsOfOneLaunch || blocks >= enoughBlocks;
  // A few groups more than are wanted would run last, and alone.
  const forSpeed = isBusy ? 1 : Math.min(Math.floor(wantedGroups / blocks), turns / leastTurns);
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
  return { origins: [0], skews: [0], lead: 0, kept, run, sheets: [], alongRows: stride === 1 };
}

function planOf(task: Task, walk: Walk, offset: number): Plan {
  const schedule = scheduleFor(task, walk, walk.run.length);
  const parts = partsFor(schedule, walk);
  if (parts.count === 1)
    return { launch: schedule.plan({ task, walk, parts: { ...parts, stride: 0 }, offset }) };
  const results = placesIn(walk.kept);
  const [keptStride, stride] = walk.alongRows ? [parts.count, 1] : [1, results];
  const [writing, reading] = throughStates(walk.kept, keptStride);
  const plan = planOf({ ...task, inputs: STATES }, walkOverStates(reading, parts.count, stride), offset);
  return {
    launch: schedule.plan({ task, walk: { ...walk, kept: writing }, parts: { ...parts, stride } }),
    rest: { states: results * parts.count, plan },
  };
}

/** With no terms there is no first pass, and the second reads none of its states. */
function emptyPlanOf(task: Task, { kept }: Walk, offset: number): Plan {
  const plan = planOf({ ...task, inputs: STATES }, walkOverStates(throughStates(kept, 0)[1], 0, 1), offset);
  return { launch: undefined, rest: { states: 1, plan } };
}

function enqueue({ executor, fn, operands, constants }: Job, launch: Launch, to: BufferView): void {
  executor.launch(launch.kernelFor(fn), launch.dims, [...operands, to, ...constants, ...launch.sizes]);
}

function follow(job: Job, { launch, rest }: Plan, to: BufferView): void {
  if (!rest) return enqueue(job, launch!, to);
  withStates(job, rest.states, (states, next) => {
    if (launch) enqueue(job, launch, states);
    follow(next, rest.plan, to);
  });
}

const plans = new WeakMap<DeviceInfo, Map<string, Plan>>();

function keyOf({ buffer, shape, strides, offset }: Strided): string {
  return ` ${shape.join()} ${strides.join()} ${offset} ${buffer.byteOffset}`;
}

/** Reduces some axes of the shape that the job's `arrays` broadcast to. They are in rising order. */
export function fold(
  subject: string,
  job: Job,
  arrays: readonly Strided[],
  shape: Shape,
  axes: readonly number[],
  to: Strided,
): void {
  const { info, monoid, inputs } = job;
  let key = `${monoid.name} ${monoid.term} ${monoid.result} ${inputs.join()} ${axes.join()}${keyOf(to)}`;
  for (const array of arrays) key += keyOf(array);
  let known = plans.get(info);
  let plan = known?.get(key);
  if (!plan) {
    const demands = { ordered: !commutes(monoid), indexed: monoid.name.startsWith('arg') };
    const walk = walkOf(subject, arrays, shape, axes, to, demands);
    plan = (shape.includes(0) ? emptyPlanOf : planOf)({ info, monoid, inputs }, walk, to.offset);
    if (!known || known.size === KEPT_PLANS) plans.set(info, (known = new Map<string, Plan>()));
    known.set(key, plan);
  }
  follow(job, plan, to.buffer);
}

/** Leaves a state for each stretch of each run, `stride` apart. A stretch is a multiple of 8, and there are no sheets. */
export function foldStretches(
  job: Job,
  walk: Walk,
  stretch: number,
  stride: number,
  states: BufferView,
): void {
  const count = Math.ceil(walk.run.length / stretch);
  const parts = { stretch, stretches: count, sheaf: 1, count, stride };
  enqueue(job, scheduleFor(job, walk, stretch).plan({ task: job, walk, parts }), states);
}
