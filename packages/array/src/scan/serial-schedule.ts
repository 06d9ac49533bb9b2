/** Scans in which a work-item goes down one column of one part alone: all on a CPU, and of many columns on a GPU. */
import { ratesOf, templateRound } from '@warpline/kit';
import type { ElementFunction } from '../elementwise/elements.js';
import { groupSizeOn } from '../group-size.js';
import { bandFor, FEW_ROWS, LEAST_BAND } from '../reduce/cpu-schedule.js';
import { isEmulated } from '../reduce/job.js';
import { localStates } from '../reduce/monoids.js';
import { argumentsOf, formOf, kernelCode, type Form, type Scan, type Schedule } from './pass.js';

/** For each unit of a GPU: the columns that keep it busy without parts, and else the work-items that it should get. */
const ENOUGH_COLUMNS = 256;
const WANTED_ITEMS = 4096;
/** The rows whose total is kept apart from what came before, so that small terms never meet a large sum. */
const BLOCK = 512;
const MOST_ROWS = 128 * BLOCK;

interface Configuration {
  readonly form: Form;
  readonly unroll: number;
  readonly local: number;
  /** A group has neighbouring columns of one part, and finishes some rows before it begins the next. */
  readonly inBands: boolean;
  /** Whether the last rows are read together too, which takes more instructions and less waiting. */
  readonly hidesLatency: boolean;
}

function batchCode(isLast: boolean): string {
  return `
    State own[UNROLL], before = merge(base, block), total = IDENTITY;
    #pragma unroll
    for (uint n = 0; n < UNROLL; n++) own[n] = READ(first + ${isLast ? 'min(done + n, rows - 1)' : '(done + n)'} * inner + column);
    #pragma unroll
    for (uint n = 0; n < UNROLL; n++) {
      State earlier = total;
      total = n == 0 ? own[0] : merge(total, own[n]);
      ${isLast ? 'if (done + n < rows)' : ''} WRITE(first + (done + n) * inner + column, merge(before, EXCLUSIVE ? earlier : total));
    }`;
}

const LAST_ROWS = `
  State before = merge(base, block), total = IDENTITY;
  for (uint row = done; row < rows; row++) {
    State earlier = total;
    total = merge(total, READ(first + row * inner + column));
    WRITE(first + row * inner + column, merge(before, EXCLUSIVE ? earlier : total));
  }`;

const PIECE = `
  uint skipped = piece % parts * stretch, rows = CARRIED ? min(stretch, run_length - skipped) : run_length;
  uint first = (piece / parts * run_length + skipped) * inner, done = 0;`;

const TURN = `${batchCode(false)}
  block = merge(block, total);
  if (done % BLOCK == BLOCK - UNROLL) {
    base = merge(base, block);
    block = IDENTITY;
  }`;

function aloneCode({ hidesLatency }: Configuration): string {
  return `
    uint item = get_global_id(0);
    if (item >= runs * parts * inner) return;
    uint piece = item / inner, column = item % inner;
    ${PIECE}
    State base = CARRY(item), block = IDENTITY;
    #pragma unroll 1
    for (; done + UNROLL <= rows; done += UNROLL) {${TURN}
    }
    if (done < rows) {${hidesLatency ? batchCode(true) : LAST_ROWS}
    }`;
}

/** All work is under one test of the local id, so that a narrow band's idle work-items cost nothing. */
function bandCode({ form: { monoid } }: Configuration): string {
  const ifBusy = (work: string): string => `
    if (id < width) {
      uint column = first_column + id;
      ${work}
    }`;
  const resume = 'State base = get_bases(id), block = get_blocks(id);';
  return `${localStates(monoid, 'bases', 'BAND')}${localStates(monoid, 'blocks', 'BAND')}
    uint bands = (inner + BAND - 1) / BAND, piece = get_group_id(0) / bands, id = get_local_id(0);
    uint first_column = get_group_id(0) % bands * BAND, width = min(inner - first_column, (uint)BAND);
    ${PIECE}
    ${ifBusy('set_bases(id, CARRY(piece * inner + column)); set_blocks(id, IDENTITY);')}
    barrier(CLK_LOCAL_MEM_FENCE);
    for (; done + UNROLL <= rows; done += UNROLL) {
      ${ifBusy(`${resume} ${TURN} set_bases(id, base); set_blocks(id, block);`)}
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    ${ifBusy(resume + LAST_ROWS)}`;
}

const kernelFor = templateRound<ElementFunction, Configuration>('scan_serial', (fn, configuration) => {
  const { form, unroll, inBands, local } = configuration;
  const body = (inBands ? bandCode : aloneCode)(configuration);
  const definitions = `enum { UNROLL = ${unroll}, BLOCK = ${BLOCK}, BAND = ${local} };`;
  return kernelCode(fn, form, { name: 'scan_serial', definitions, parameters: '', body });
});

interface Plan extends Omit<Configuration, 'form'> {
  readonly stretch: number;
}

/** The stretch that gives about `parts`, within bounds. */
function stretchFor(length: number, parts: number, least: number, most: number): number {
  return Math.min(Math.max(Math.ceil(length / parts / least), 1) * least, most);
}

function onGpu({ job, runs, length, inner }: Scan): Plan {
  const { info } = job;
  const share = (runs * inner) / ratesOf(info).units;
  const isWhole = length <= 128 || (share >= ENOUGH_COLUMNS && length <= MOST_ROWS);
  const stretch = isWhole ? length : stretchFor(length, WANTED_ITEMS / share, 32, 1024);
  const unroll = isEmulated(job) ? 2 : 8;
  return { unroll, inBands: false, hidesLatency: true, local: groupSizeOn(info), stretch };
}

function onCpu({ job, runs, length, inner }: Scan): Plan {
  const cores = job.info.computeUnits ?? 1;
  const inBands = inner >= LEAST_BAND && length > FEW_ROWS;
  const band = bandFor(job.info, inner);
  const groups = runs * Math.ceil(inner / band);
  // The work-items of a few columns each cross the same memory, which must stay in the cache meanwhile.
  const most = inner === 1 || inBands ? MOST_ROWS : 2048;
  const isWhole = length <= most && (groups >= 2 * cores || length <= 64 || length * inner <= 2 ** 16);
  const stretch = isWhole ? length : stretchFor(length, (4 * cores) / groups, 64, inner === 1 ? 8192 : 2048);
  const local = inBands ? band : stretch >= 64 && inner < 4 ? 1 : 64;
  // Rows that are a power of two apart compete for a few lines of the cache.
  return { unroll: inBands ? 4 : 8, inBands, hidesLatency: false, local, stretch };
}

export function serialSchedule(scan: Scan): Schedule {
  const { job, runs, length, inner } = scan;
  const { unroll, inBands, hidesLatency, local, stretch } = (job.info.kind === 'cpu' ? onCpu : onGpu)(scan);
  const pieces = runs * Math.ceil(length / stretch);
  const groups = inBands ? pieces * Math.ceil(inner / local) : Math.ceil((pieces * inner) / local);
  return {
    stretch,
    launch(carries) {
      const kernel = kernelFor(job.fn, { form: formOf(scan, carries), unroll, inBands, hidesLatency, local });
      job.executor.launch(kernel, { groups, local }, argumentsOf(scan, stretch, carries));
    },
  };
}
