/**
 * Reductions on a CPU. The compiler runs neighbouring work-items in the lanes of a vector, so the kernels are scalar,
 * and give neighbouring elements to work-items whose loops agree.
 */
import { functionTemplate, type ElementFunction } from '../elementwise/element-function.js';
import type { Job } from './job.js';
import { commutes } from './monoids.js';
import {
  argumentsOf,
  forEachSheet,
  formOf,
  kernelCode,
  locate,
  stepsAlong,
  tree,
  type Form,
  type Schedule,
} from './pass.js';
import { placesIn, type Walk } from './walk.js';

const UNROLL = 8;
/** The work-items that share a row, which fill a vector. */
const TEAM = 4;
const LEAST_ROW = 32;
/** The columns that a group takes down the rows together, which are enough for the prefetcher. */
export const BAND = 512;
/** With fewer columns or rows than this, a work-item's own walk stays in the cache. */
export const LEAST_BAND = 16;
/** About the terms that a core reads while another wakes. */
const LEAST_SHARE = 2 ** 15;

const batchOf = (distance: string): string =>
  tree(UNROLL, (turn) => `STATE_AT(moved(here, run_step, ${turn} * ${distance}), pivot)`);

const gathered = ({ sheetRank }: Form): string => (sheetRank > 0 ? 'merge(total, own)' : 'own');

/** A group for each row. */
const rowsKernel = functionTemplate<ElementFunction, Form>('reduce_rows', (fn, form) => {
  const run = `
    Place first = moved(moved(start, sheet, 1), run_step, rank);
    State own = IDENTITY;
    uint at = begin;
    for (; at + UNROLL * TEAM <= end; at += UNROLL * TEAM) {
      Place here = moved(first, run_step, at);
      own = append(own, ${batchOf('TEAM')});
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
const serialKernel = functionTemplate<ElementFunction, Form>('reduce_serial', (fn, form) => {
  const run = `
    Place first = moved(start, sheet, 1);
    State own = IDENTITY;
    uint at = begin;
    for (; at + UNROLL <= end; at += UNROLL) {
      Place here = moved(first, run_step, at);
      own = append(own, ${batchOf('1')});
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

/** The same for a band of columns. The barrier makes the group finish some rows before it begins the next. */
const bandKernel = functionTemplate<ElementFunction, Form>('reduce_band', (fn, form) => {
  const place = 'moved(moved(moved(line, sheet, 1), run_step, at), kept0_step, column)';
  const run = `
    State own = IDENTITY;
    uint at = begin;
    for (; at + UNROLL <= end; at += UNROLL) {
      if (column < kept0_length) {
        Place here = ${place};
        own = append(own, ${batchOf('1')});
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (; at < end; at++) {
      if (column < kept0_length) own = append(own, STATE_AT(${place}, pivot));
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    total = ${gathered(form)};`;
  const body = `
    uint column = get_group_id(0) % bands * BAND + get_local_id(0);
    ${locate('line', 'origin', 'kept', form.keptRank, 'get_group_id(0) / bands * kept0_length')}
    Term pivot = PIVOT_AT(moved(line, kept0_step, min(column, kept0_length - 1)));
    State total = IDENTITY;
    ${forEachSheet(form, run)}
    if (column < kept0_length) PUT(to + (line.out + column * kept0_out + part_offset), total);`;
  const definitions = `enum { UNROLL = ${UNROLL}, BAND = ${BAND} };`;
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

function choose({ monoid }: Job, { kept, alongRows }: Walk, length: number): Choice {
  const [results, columns] = [placesIn(kept), kept[0]!.length];
  if (alongRows && commutes(monoid) && length >= LEAST_ROW && results * TEAM < 2 ** 32)
    return { kernel: rowsKernel, along: 'run', local: TEAM, blocks: results, batch: TEAM * UNROLL };
  const bands = Math.ceil(columns / BAND);
  const blocks = (bands * results) / columns;
  if (!alongRows && Math.min(columns, length - 1) >= LEAST_BAND && blocks * BAND < 2 ** 32)
    return { kernel: bandKernel, along: 'kept0', local: BAND, blocks, batch: UNROLL, bands };
  const local = results < TEAM ? 1 : 64;
  const along = alongRows ? 'run' : 'kept0';
  return { kernel: serialKernel, along, local, blocks: Math.ceil(results / local), batch: UNROLL };
}

export function cpuSchedule(job: Job, walk: Walk, length: number): Schedule {
  const { kernel, along, local, blocks, batch, bands } = choose(job, walk, length);
  const leastTurns = Math.max(LEAST_SHARE / ((batch * placesIn(walk.kept)) / blocks), 8);
  const groups = 4 * (job.executor.info.computeUnits ?? 1);
  return {
    batch,
    blocks,
    turnsOfOneLaunch: 4 * leastTurns,
    leastTurns,
    enoughBlocks: groups,
    wantedGroups: groups,
    launch(pass) {
      const form = formOf(pass, along, stepsAlong(along === 'run' ? walk.run : walk.kept[0]!, walk));
      const args = argumentsOf(pass);
      if (bands) args.push(bands);
      job.executor.launch(
        kernel(job.fn, form),
        { groups: [blocks, pass.parts.count], local: [local, 1] },
        args,
      );
    },
  };
}
