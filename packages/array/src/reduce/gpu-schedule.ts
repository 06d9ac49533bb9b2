/**
 * How a GPU's groups are laid over a reduction, so that neighbours read neighbours with many bytes in flight. The
 * constants are the best of those timed on an H200, over matrices of every aspect.
 */
import { sizeOf, type Dtype } from '@warpline/core';
import { ratesOf } from '@warpline/kit';
import { groupSizeOn } from '../group-size.js';
import type { LoopAxis } from '../layout.js';
import { gpuKernel } from './gpu-kernel.js';
import { isEmulated, type Task } from './job.js';
import { commutes } from './monoids.js';
import { formOf, sizesOf, stepsAlong, type Division, type Form, type Schedule, type Step } from './pass.js';
import { placesIn, type Walk } from './walk.js';

/** The loads that a lane has in flight, if there are several lanes or each load is a vector, and otherwise. */
const WIDE_UNROLL = 4;
const NARROW_UNROLL = 8;
/** The terms for each unit from which the time goes in moving bytes, and not in waiting for each turn's loads. */
const LARGE = 4096;
/** Rows of up to this many terms are taken several to a work-item. */
const SHORT_ROW = 4;
/** A row that is not aligned pays for its edges from this many vectors. */
const LEAST_RAGGED = 16;
/** Up to this many seats take a whole row of columns. Wider rows are shared out, `SEATS` or more to a group. */
const WHOLE_ROW = 128;
const SEATS = 32;
/** For each unit. Across columns each leaves many states, so fewer are better. */
const ROW_GROUPS = 16;
const COLUMN_GROUPS = 8;
const ENOUGH_BLOCKS = 4;
const VECTOR_BYTES = 16;
/** Wider vectors of bytes would gain nothing, since the arithmetic bounds them. */
const MOST_WIDTH = 8;
/** Keeps a grid within the 2³² work-items of an axis. */
const MOST_ITEMS = 2 ** 30;

interface Layout {
  readonly along: Form['along'];
  readonly steps: Step[];
  readonly width: number;
  readonly lanes: number;
  readonly unroll: number;
  readonly seats: number;
  readonly team: number;
}

const floorToPowerOfTwo = (value: number): number => 2 ** (31 - Math.clz32(Math.max(value, 1)));
const ceilToPowerOfTwo = (value: number): number => 2 ** (32 - Math.clz32(Math.max(Math.ceil(value), 1) - 1));

interface Vectors {
  readonly width: number;
  readonly steps: Step[];
  /** Whether every run of the lead array is a whole number of vectors. */
  readonly aligned: boolean;
}

/** The lead array's vectors along an axis, if it has any. Another array has them too if they begin at the same terms. */
function vectorsAlong(axis: LoopAxis, task: Task, walk: Walk): Vectors | undefined {
  const { origins, skews, lead, kept, run, sheets } = walk;
  if (axis.strides[lead] !== 1 || task.inputs[0] === 'state' || isEmulated(task)) return undefined;
  const dtypes = task.inputs.filter((input) => input !== 'number') as Dtype[];
  const width = Math.min(VECTOR_BYTES / sizeOf(dtypes[lead]!), MOST_WIDTH);
  const others = [run, ...kept, ...sheets].filter((other) => other !== axis);
  const [start, phase] = [(array: number) => skews[array]! + origins[array]!, width - 1];
  const keepsStep = (array: number): boolean =>
    ((start(array) - start(lead)) & phase) === 0 &&
    others.every(({ strides }) => ((strides[array]! - strides[lead]!) & phase) === 0);
  const steps = stepsAlong(axis, walk).map((step, array) =>
    step !== 'unit' || keepsStep(array) ? step : 'any',
  );
  const aligned =
    (others.reduce((bits, { strides }) => bits | strides[lead]!, start(lead) | axis.length) & phase) === 0;
  return width > 1 ? { width, steps, aligned } : undefined;
}

function isLarge({ info }: Task, { kept, run, sheets }: Walk): boolean {
  return placesIn(kept) * run.length * placesIn(sheets) > LARGE * ratesOf(info).units;
}

function alongRows(task: Task, walk: Walk, length: number, groupSize: number, mostTeam: number): Layout {
  const vectors = vectorsAlong(walk.run, task, walk);
  const leastTeam = vectors && !vectors.aligned ? 2 * vectors.width : 1;
  const pays =
    vectors &&
    (vectors.aligned ||
      (commutes(task.monoid) && length >= LEAST_RAGGED * vectors.width && leastTeam <= mostTeam));
  const { width, steps } = pays ? vectors : { width: 1, steps: stepsAlong(walk.run, walk) };
  const unroll = isEmulated(task) ? 2 : pays ? WIDE_UNROLL : NARROW_UNROLL;
  const batches = length / (width * unroll);
  // Where there is work enough, more turns for each work-item leave less of the time to merging.
  const turns = !isLarge(task, walk) || !commutes(task.monoid) ? 1 : pays ? 4 : 2;
  // Eight vectors are a line of the cache.
  const shared = Math.max(batches / turns, pays ? Math.min(batches, 8) : 1);
  const team = Math.min(
    Math.max(ceilToPowerOfTwo(shared), pays ? leastTeam : 1),
    floorToPowerOfTwo(mostTeam),
  );
  return { along: 'run', steps, width, lanes: 1, unroll, seats: groupSize / team, team };
}

function acrossColumns(task: Task, walk: Walk, length: number, groupSize: number, mostTeam: number): Layout {
  const inner = walk.kept[0]!;
  const mostLanes = Math.min(task.info.memory.local, 2 ** 14) / (groupSize * task.monoid.stateBytes);
  const large = isLarge(task, walk);
  const vectors = vectorsAlong(inner, task, walk);
  // Lanes that are neighbours scatter their stores, which matters where runs are short.
  const pays = vectors?.aligned && vectors.width <= mostLanes && length * vectors.width >= 64;
  const { width, steps } = pays ? vectors : { width: 1, steps: stepsAlong(inner, walk) };
  const hasLanes = large && (inner.length >= 128 || length <= 16) && mostLanes >= 4 && !isEmulated(task);
  const lanes = pays ? width : hasLanes ? 4 : 1;
  const unroll = isEmulated(task) ? 2 : lanes > 1 ? WIDE_UNROLL : NARROW_UNROLL;

  const [neighbours, all] = [Math.ceil(inner.length / lanes), Math.ceil(placesIn(walk.kept) / lanes)];
  const wantedTeam = Math.max(Math.min(Math.ceil(length / ((large ? 4 : 1) * unroll)), mostTeam), 1);
  // A small problem takes narrow groups, which have larger teams and so fewer turns.
  const [wholeRow, usualSeats] = large ? [WHOLE_ROW, SEATS] : [16, 8];
  const leastSeats = Math.min(neighbours <= wholeRow ? neighbours : usualSeats, groupSize);
  const mostSeats = Math.max(leastSeats, Math.floor(groupSize / wantedTeam));
  const seats = Math.ceil(all / Math.ceil(all / mostSeats));
  const team = Math.min(wantedTeam, Math.floor(groupSize / seats));
  return { along: 'kept0', steps, width, lanes, unroll, seats, team };
}

function divisionOf(task: Task, walk: Walk, along: Form['along']): Division {
  const { units } = ratesOf(task.info);
  // To keep the order, a work-item reads one piece of a row. The shorter that is, the closer neighbours' loads are.
  if (along === 'run' && !commutes(task.monoid) && isLarge(task, walk))
    return { turnsOfOneLaunch: 2, leastTurns: 1, enoughBlocks: 2 ** 16, wantedGroups: 2 ** 17 };
  const [turnsOfOneLaunch, groups] = along === 'run' ? [16, ROW_GROUPS] : [8, COLUMN_GROUPS];
  return {
    turnsOfOneLaunch,
    leastTurns: 2,
    enoughBlocks: ENOUGH_BLOCKS * units,
    wantedGroups: groups * units,
  };
}

export function gpuSchedule(task: Task, walk: Walk, length: number): Schedule {
  const { info, monoid } = task;
  const [groupSize, results] = [groupSizeOn(info), placesIn(walk.kept)];
  // A team would mix the terms of one sheet with the next one's.
  const worksAlone = !commutes(monoid) && walk.sheets.length > 0;
  const mostTeam = worksAlone ? 1 : Math.min(groupSize, Math.floor(MOST_ITEMS / results));
  const lay = walk.alongRows && (length > SHORT_ROW || results < groupSize) ? alongRows : acrossColumns;
  const { along, steps, width, lanes, unroll, seats, team } = lay(task, walk, length, groupSize, mostTeam);
  const shuffles = along === 'run' && info.features.includes('hardware-subgroups');
  const tiling = {
    groupSize,
    lanes,
    unroll,
    subgroupSize: shuffles ? info.subgroupSize! : 1,
    lead: walk.lead,
  };
  const blocks = Math.ceil(results / (seats * lanes));
  return {
    batch: team * unroll * (along === 'run' ? width : 1),
    blocks,
    ...divisionOf(task, walk, along),
    plan(pass) {
      const configuration = { form: formOf(pass, along, steps, width), tiling };
      return {
        kernelFor: (fn) => gpuKernel(fn, configuration),
        dims: { groups: [blocks, pass.parts.count], local: [groupSize, 1] },
        sizes: [...sizesOf(pass), seats, team, walk.skews[walk.lead]! % width],
      };
    },
  };
}
