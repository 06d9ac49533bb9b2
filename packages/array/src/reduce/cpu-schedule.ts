/**
 * Reductions on a CPU. The compiler runs neighbouring work-items in the lanes of a vector, so the kernels are scalar,
 * and give neighbouring elements to work-items whose loops agree.
 */
import type { DeviceInfo } from '@warpline/core';
import { repeat, templateRound } from '@warpline/kit';
import type { ElementFunction } from '../elementwise/elements.js';
import type { Task } from './job.js';
import { commutes, localStates } from './monoids.js';
import {
  forEachSheet,
  formOf,
  kernelCode,
  locate,
  sizesOf,
  stepsAlong,
  tree,
  type Form,
  type Schedule,
} from './pass.js';
import { placesIn, type Walk } from './walk.js';

const UNROLL = 8;
/** The work-items that share a row, which fill a vector. */
const TEAM = 4;
const LEAST_ROW = 64;
/** The columns that a group may take down the rows together. The most are enough for the prefetcher. */
const BANDS = [16, 128, 1024];
/** Fewer columns do not fill two vectors, which the compiler takes at once. */
export const LEAST_BAND = 8;
/** Down so few rows, a work-item's own walk stays in the cache. */
export const FEW_ROWS = 16;
/** About the terms that a core reads while another wakes. */
const LEAST_SHARE = 2 ** 15;

/** In a shorter stretch, too many batches hold a new extreme for a test to pay. */
const LEAST_TO_SKIP = 512;

export function bandFor({ limits }: DeviceInfo, columns: number): number {
  const band = BANDS.find((each) => each >= columns) ?? BANDS.at(-1)!;
  return Math.min(band, limits.maxWorkGroupSize, limits.maxLocalSize[0]);
}

interface Configuration {
  readonly form: Form;
  /** Whether a batch is first tested for a term that changes the total. */
  readonly skips: boolean;
  readonly local: number;
}

/** Appends to `own` the terms that follow `here`, `distance` apart. */
function batchCode(
  {
    form: {
      monoid: { yields },
    },
    skips,
  }: Configuration,
  distance: string,
): string {
  const place = (turn: number): string => `moved(here, run_step, ${turn} * ${distance})`;
  const append = `own = append(own, ${tree(UNROLL, (turn) => `STATE_OF(term${turn}, pivot, ${place(turn)}.index)`)});`;
  const changesNothing = repeat(UNROLL, (turn) => `(term${turn} ${yields} own.value)`, ' & ');
  return `
    Term ${repeat(UNROLL, (turn) => `term${turn} = TERM_AT(${place(turn)})`, ', ')};
    ${skips ? `if (!(${changesNothing}))` : ''} ${append}`;
}

const gathered = ({ sheetRank }: Form): string => (sheetRank > 0 ? 'merge(total, own)' : 'own');

/** A group for each row. */
const rowsKernel = templateRound<ElementFunction, Configuration>('reduce_rows', (fn, configuration) => {
  const { form } = configuration;
  const run = `
    Place first = moved(moved(start, sheet, 1), run_step, rank);
    State own = IDENTITY;
    uint at = begin;
    for (; at + UNROLL * TEAM <= end; at += UNROLL * TEAM) {
      Place here = moved(first, run_step, at);
      ${batchCode(configuration, 'TEAM')}
    }
    for (; at + TEAM <= end; at += TEAM) own = append(own, STATE_AT(moved(first, run_step, at), pivot));
    if (at + rank < end) own = append(own, STATE_AT(moved(first, run_step, at), pivot));
    total = ${gathered(form)};`;
  const body = `
    local State totals[TEAM];
    uint rank = get_local_id(0);
    ${locate('start', 'origin', 'kept', form.keptRank, 'get_group_id(0)')}
    Term pivot = PIVOT_AT(start);
    State total = IDENTITY;
    ${forEachSheet(form, run)}
    totals[rank] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (rank == 0)
      PUT(to + (start.out + part_offset), merge(merge(totals[0], totals[1]), merge(totals[2], totals[3])));`;
  const definitions = `enum { UNROLL = ${UNROLL}, TEAM = ${TEAM} };`;
  return kernelCode(fn, form, { name: 'reduce_rows', definitions, parameters: '', body });
});

/** A work-item for each result. */
const serialKernel = templateRound<ElementFunction, Configuration>('reduce_serial', (fn, configuration) => {
  const { form } = configuration;
  const run = `
    Place first = moved(start, sheet, 1);
    State own = IDENTITY;
    uint at = begin;
    for (; at + UNROLL <= end; at += UNROLL) {
      Place here = moved(first, run_step, at);
      ${batchCode(configuration, '1')}
    }
    for (; at < end; at++) own = append(own, STATE_AT(moved(first, run_step, at), pivot));
    total = ${gathered(form)};`;
  const body = `
    uint result = get_global_id(0);
    if (result >= kept_count) return;
    ${locate('start', 'origin', 'kept', form.keptRank, 'result')}
    Term pivot = PIVOT_AT(start);
    State total = IDENTITY;
    ${forEachSheet(form, run)}
    PUT(to + (start.out + part_offset), total);`;
  const definitions = `enum { UNROLL = ${UNROLL} };`;
  return kernelCode(fn, form, { name: 'reduce_serial', definitions, parameters: '', body });
});

/**
 * The same for a band of columns. The barrier makes the group finish some rows before it begins the next. All work is
 * under one test of the local id, so that a narrow band's idle work-items cost nothing.
 */
const bandKernel = templateRound<ElementFunction, Configuration>('reduce_band', (fn, configuration) => {
  const { form } = configuration;
  const turn = (work: string): string => `
    if (id < width) {
      Place here = moved(moved(moved(corner, sheet, 1), run_step, at), kept0_step, id);
      Term pivot = PIVOT_AT(moved(corner, kept0_step, id));
      State own = ${form.sheetRank > 0 ? 'IDENTITY' : 'get_totals(id)'};
      ${work}
      set_totals(id, ${form.sheetRank > 0 ? 'merge(get_totals(id), own)' : 'own'});
    }
    barrier(CLK_LOCAL_MEM_FENCE);`;
  const run = `
    uint at = begin;
    for (; at + UNROLL <= end; at += UNROLL) {${turn(batchCode(configuration, '1'))}
    }
    for (; at < end; at++) {${turn('own = append(own, STATE_AT(here, pivot));')}
    }`;
  const body = `${localStates(form.monoid, 'totals', 'BAND')}
    uint id = get_local_id(0), skipped = get_group_id(0) % bands * BAND, width = min(kept0_length - skipped, (uint)BAND);
    ${locate('corner', 'origin', 'kept', form.keptRank, 'get_group_id(0) / bands * kept0_length + skipped')}
    if (id < width) set_totals(id, IDENTITY);
    barrier(CLK_LOCAL_MEM_FENCE);
    ${forEachSheet(form, run)}
    if (id < width) PUT(to + (moved(corner, kept0_step, id).out + part_offset), get_totals(id));`;
  const definitions = `enum { UNROLL = ${UNROLL}, BAND = ${configuration.local} };`;
  return kernelCode(fn, form, { name: 'reduce_band', definitions, parameters: ', uint bands', body });
});

interface Choice {
  readonly kernel: typeof rowsKernel;
  readonly along: Form['along'];
  readonly local: number;
  readonly blocks: number;
  readonly batch: number;
  readonly bands?: number;
}

function choose({ info, monoid }: Task, { kept, alongRows }: Walk, length: number): Choice {
  const [results, columns] = [placesIn(kept), kept[0]!.length];
  if (
    (alongRows || columns < LEAST_BAND) &&
    commutes(monoid) &&
    length >= LEAST_ROW &&
    results * TEAM < 2 ** 32
  )
    return { kernel: rowsKernel, along: 'run', local: TEAM, blocks: results, batch: TEAM * UNROLL };
  const band = bandFor(info, columns);
  const bands = Math.ceil(columns / band);
  const blocks = (bands * results) / columns;
  if (!alongRows && columns >= LEAST_BAND && length > FEW_ROWS && blocks * band < 2 ** 32)
    return { kernel: bandKernel, along: 'kept0', local: band, blocks, batch: UNROLL, bands };
  const local = results < TEAM ? 1 : 64;
  const along = alongRows ? 'run' : 'kept0';
  return { kernel: serialKernel, along, local, blocks: Math.ceil(results / local), batch: UNROLL };
}

export function cpuSchedule(task: Task, walk: Walk, length: number): Schedule {
  const { kernel, along, local, blocks, batch, bands } = choose(task, walk, length);
  const leastTurns = Math.max(LEAST_SHARE / ((batch * placesIn(walk.kept)) / blocks), 8);
  const groups = 4 * (task.info.computeUnits ?? 1);
  return {
    batch,
    blocks,
    turnsOfOneLaunch: 4 * leastTurns,
    leastTurns,
    enoughBlocks: groups,
    wantedGroups: groups,
    plan(pass) {
      const { stretch, count } = pass.parts;
      const form = formOf(pass, along, stepsAlong(along === 'run' ? walk.run : walk.kept[0]!, walk));
      const skips =
        task.monoid.yields !== undefined && task.inputs[0] !== 'state' && stretch >= LEAST_TO_SKIP;
      const configuration = { form, skips, local };
      return {
        kernelFor: (fn) => kernel(fn, configuration),
        dims: { groups: [blocks, count], local: [local, 1] },
        sizes: bands ? [...sizesOf(pass), bands] : sizesOf(pass),
      };
    },
  };
}
