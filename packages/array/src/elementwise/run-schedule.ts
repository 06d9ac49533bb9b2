/**
 * The schedules that number a loop's elements in one sequence, so that rows of any length divide into aligned runs. Their
 * accesses are:
 *
 * - `o`: one element throughout.
 * - `f`: flat, and aligned to runs. `u`: flat but unaligned.
 * - `r`: aligned runs within rows. `c`: one element for each row.
 * - `s`: any strides.
 */
import { sizeOf, type DeviceInfo } from '@warpline/core';
import { templateRound, type Executor } from '@warpline/kit';
import { groupSizeOn } from '../group-size.js';
import { countOf, isContiguous, type Strided } from '../layout.js';
import type { ElementFunction } from './elements.js';
import {
  divisorParameters,
  forEach,
  isAlignedAlong,
  isView,
  namedTerms,
  openKernel,
  placeCode,
  pushDivisors,
  pushSteps,
  splitCode,
  stepParameters,
  type Loop,
  type Named,
  type Source,
  type Term,
  type Walk,
} from './loop.js';

const STEPPING = 'rcs';

interface Layout {
  readonly rank: number;
  readonly accesses: string;
}

interface Configuration extends Layout {
  readonly groupSize: number;
  /** The elements in a run, and the runs that a work-item has in flight. */
  readonly width: number;
  readonly unroll: number;
  /** Whether a run lies in one row, in two at most, or in any number. */
  readonly rows: 'whole' | 'long' | 'short';
  /** Whether its last groups take the elements before and after those in runs. */
  readonly takesRest: boolean;
}

function placeOf({ name, access }: Named, index: string, rank: number): string {
  if (STEPPING.includes(access)) return placeCode(name, index, rank);
  return access === 'o' ? `${name}_origin` : `(${name}_origin + ${index}0)`;
}

function stepsOf({ name, access }: Named, rank: number): string[] {
  return STEPPING.includes(access) ? stepParameters(name, rank) : [];
}

/** Maps element `i`. */
function oneElement([result, ...sources]: readonly Named[], rank: number): string {
  const values = sources.map((x) =>
    x.access === 'v' ? x.name : `${x.name}_load(${x.name}_data + ${placeOf(x, 'at', rank)})`,
  );
  return `${splitCode('at', 'i', rank)}
    y_store(y_data + ${placeOf(result!, 'at', rank)}, apply(${values.join(', ')}));`;
}

const eachKernel = /* @__PURE__ */ templateRound<ElementFunction, Layout>(
  'map_each',
  (fn, { rank, accesses }) => {
    const terms = namedTerms(fn, accesses);
    const own = ['uint begin, uint end', ...divisorParameters(rank)];
    return `${openKernel('map_each', fn, terms, own, (term) => ({ more: stepsOf(term, rank) }))}
    uint i = begin + (uint)get_global_id(0);
    if (i >= end) return;
    ${oneElement(terms, rank)}
  }`;
  },
);

/** Loads the run that starts at the split index `first`, of each source that has no aligned access. */
function gatherCode(sources: readonly Named[], { rank, rows }: Configuration): string {
  const load = (x: string, place: string): string =>
    `${x}_runs[turn][lane] = ${x}_load(${x}_data + ${place});`;
  const fromFirst = (x: string): string => `${placeCode(x, 'first', rank)} + lane * ${x}_step0`;
  const fromLast = (x: string): string => `${placeCode(x, 'last', rank)} - (WIDTH - 1 - lane) * ${x}_step0`;
  const strided = {
    whole: (x: string) => `(${fromFirst(x)})`,
    long: (x: string) => `(lane < left_in_row ? ${fromFirst(x)} : ${fromLast(x)})`,
    short: (x: string) => placeCode(x, 'at', rank),
  }[rows];
  return `
    ${rows === 'long' ? splitCode('last', 'first0 + WIDTH - 1', rank) : ''}
    ${rows === 'long' ? 'uint left_in_row = (first1 + 1) * row_length - first0;' : ''}
    ${forEach(sources, 'c', (x) => `${x}_value ${x}_of_row = ${x}_load(${x}_data + ${placeCode(x, 'first', rank)});`)}
    #pragma unroll
    for (uint lane = 0; lane < WIDTH; lane++) {
      ${rows === 'short' ? splitCode('at', 'first0 + lane', rank) : ''}
      ${forEach(sources, 'c', (x) => `${x}_runs[turn][lane] = ${x}_of_row;`)}
      ${forEach(sources, 'u', (x) => load(x, `(${x}_origin + first0) + lane`))}
      ${forEach(sources, 's', (x) => load(x, strided(x)))}
    }`;
}

const runKernel = /* @__PURE__ */ templateRound<ElementFunction, Configuration>(
  'map_runs',
  (fn, configuration) => {
    const { rank, accesses, groupSize, width, unroll, takesRest } = configuration;
    const terms = namedTerms(fn, accesses);
    const [result, ...sources] = terms;
    const own = [
      'uint count, uint head, uint groups, uint row_length, uint parts, uint part_groups',
      ...divisorParameters(rank),
    ];
    const loadRun = (x: Named): string =>
      `${x.name}_load_run(${x.name}_runs[turn], ${x.name}_data + ${placeOf(x, 'first', rank)});`;
    const values = sources.map(({ name, access }) =>
      'vo'.includes(access) ? name : `${name}_runs[turn][lane]`,
    );
    const rest = `
    if (group >= groups) {
      uint i = (group - groups) * GROUP_SIZE + id;
      if (i >= head) i += groups * GROUP_SIZE * UNROLL * WIDTH;
      if (i >= count) return;
      ${oneElement(terms, rank)}
      return;
    }`;
    return `
  enum { GROUP_SIZE = ${groupSize}, WIDTH = ${width}, UNROLL = ${unroll} };
  ${openKernel('map_runs', fn, terms, own, (term) => ({ width, more: stepsOf(term, rank) }))}
    uint group = get_group_id(0), id = get_local_id(0);
    ${takesRest ? rest : ''}
    ${rank > 1 ? 'if (group < parts * part_groups) group = group % parts * part_groups + group / parts;' : ''}

    ${forEach(sources, 'o', (x) => `${x}_value ${x} = ${x}_load(${x}_data + ${x}_origin);`)}
    ${forEach(sources, 'furcs', (x) => `${x}_value ${x}_runs[UNROLL][WIDTH];`)}
    uint places[UNROLL];
    #pragma unroll
    for (uint turn = 0; turn < UNROLL; turn++) {
      ${splitCode('first', 'head + ((group * UNROLL + turn) * GROUP_SIZE + id) * WIDTH', rank)}
      ${sources
        .filter(({ access }) => 'fr'.includes(access))
        .map(loadRun)
        .join('\n')}
      ${gatherCode(sources, configuration)}
      places[turn] = ${placeOf(result, 'first', rank)};
    }
    #pragma unroll
    for (uint turn = 0; turn < UNROLL; turn++) {
      y_value results[WIDTH];
      #pragma unroll
      for (uint lane = 0; lane < WIDTH; lane++) results[lane] = apply(${values.join(', ')});
      y_store_run(y_data + places[turn], results);
    }
  }`;
  },
);

/** Its access where no alignment matters. */
function plainAccessOf({ strides }: Walk, lengths: readonly number[]): 'o' | 'f' | 's' {
  let [isStill, isFlat] = [true, true];
  for (let axis = 0, size = 1; axis < lengths.length; size *= lengths[axis++]!) {
    isStill &&= strides[axis] === 0;
    isFlat &&= strides[axis] === size;
  }
  return isStill ? 'o' : isFlat ? 'f' : 's';
}

function withTerms(args: unknown[], { lengths, terms }: Loop, accesses: string): unknown[] {
  pushDivisors(args, lengths);
  for (let at = 0; at < terms.length; at++) {
    const term = terms[at]!;
    if (!isView(term)) args.push(term);
    else {
      args.push(term.buffer, term.offset);
      if (STEPPING.includes(accesses[at]!)) pushSteps(args, term, lengths);
    }
  }
  return args;
}

const GROUP_SIZE = 256;
const CPU_GROUP_SIZE = 1024;

/** Whether the device has no store of less than a word, so that one such makes every access to the buffer atomic. */
export function needsWholeWords({ driver }: DeviceInfo, { dtype }: ElementFunction): boolean {
  return driver === 'webgpu' && sizeOf(dtype) < 4;
}

function launchEach(
  executor: Executor,
  fn: ElementFunction,
  layout: Layout,
  count: number,
  args: unknown[],
): void {
  const { info } = executor;
  const local = groupSizeOn(info, info.kind === 'cpu' ? CPU_GROUP_SIZE : GROUP_SIZE);
  executor.launch(eachKernel(fn, layout), { groups: Math.ceil(count / local), local }, args);
}

/** One element for each work-item. A CPU makes vectors of neighbouring ones. */
export function mapEach(
  executor: Executor,
  fn: ElementFunction,
  loop: Loop,
  begin = 0,
  end = loop.count,
): void {
  if (begin === end) return;
  let accesses = '';
  for (const term of loop.terms) accesses += isView(term) ? plainAccessOf(term, loop.lengths) : 'v';
  launchEach(
    executor,
    fn,
    { rank: loop.lengths.length, accesses },
    end - begin,
    withTerms([begin, end], loop, accesses),
  );
}

/**
 * The same without working out a loop, which is much of the host's time for a small map. Gives `false`, and does nothing,
 * unless every view is contiguous with `count` elements.
 */
export function mapContiguous(
  executor: Executor,
  fn: ElementFunction,
  to: Strided,
  sources: readonly Source[],
  count: number,
): boolean {
  if (!isContiguous(to)) return false;
  const args: unknown[] = [0, count, to.buffer, to.offset];
  let accesses = 'f';
  for (const source of sources) {
    if (!isView(source)) args.push(source);
    else if (countOf(source.shape) === count && isContiguous(source)) args.push(source.buffer, source.offset);
    else return false;
    accesses += isView(source) ? 'f' : 'v';
  }
  launchEach(executor, fn, { rank: 1, accesses }, count, args);
  return true;
}

/** The sizes of the elements of the views that are not broadcast, whose traffic is what counts. */
function sizesOf(fn: ElementFunction, { terms }: Loop): number[] {
  return [fn.dtype, ...fn.parameters]
    .filter((_, at) => isView(terms[at]!) && !terms[at].strides.includes(0))
    .map(sizeOf);
}

/** The most elements in a run: 16 bytes of the widest dtype, but a whole word of the result's. */
export function widthFor(fn: ElementFunction, loop: Loop): number {
  return Math.max(16 / Math.max(...sizesOf(fn, loop)), 4 / sizeOf(fn.dtype));
}

/** A function with more code than this is bound by arithmetic, and slow to compile in many copies. */
const LONG_CODE = 2000;
const MOST_COPIES = 16;
const MOST_UNROLL = 8;
/** What a work-item reads and writes. With more, a GPU's memory is met in a worse order. Groups cost more on WebGPU. */
const ITEM_BYTES = 32;
/** A source that repeats after more elements than this may have left the cache by then. */
const LONG_REPEAT = 2 ** 19;

/** How many parts of a loop to take side by side, so that they share what repeats along its last axis. */
function partsOf({ lengths, count, terms }: Loop): number {
  const parts = lengths.at(-1)!;
  const repeats = (term: Term): boolean => isView(term) && term.strides[0] !== 0 && term.strides.at(-1) === 0;
  return count / parts > LONG_REPEAT && terms.some(repeats) ? parts : 0;
}

/** Runs of up to 16 bytes, several for each work-item of a GPU. */
export function mapRuns(executor: Executor, fn: ElementFunction, loop: Loop): void {
  const { lengths, count, terms } = loop;
  const [result, rank, rowLength] = [terms[0] as Walk, lengths.length, lengths[0]!];
  const isLong = fn.code.length > LONG_CODE;
  const isFlat = plainAccessOf(result, lengths) === 'f';
  let width = Math.min(widthFor(fn, loop), isLong ? 4 : Infinity);
  while (width > 1 && !isFlat && (rowLength % width !== 0 || !isAlignedAlong(result, 0, width))) width /= 2;
  const head = isFlat ? -result.offset & (width - 1) : 0;
  const isWhole = rank === 1 || (head === 0 && rowLength % width === 0);

  let accesses = '';
  for (const term of terms) {
    const plain = isView(term) ? plainAccessOf(term, lengths) : 'v';
    if (!isView(term) || plain === 'o' || width === 1) accesses += plain;
    else if (plain === 'f') accesses += (term.offset + head) % width === 0 ? 'f' : 'u';
    else if (!isWhole) accesses += 's';
    else accesses += term.strides[0] === 0 ? 'c' : isAlignedAlong(term, 0, width) ? 'r' : 's';
  }
  const { info } = executor;
  const runBytes = width * sizesOf(fn, loop).reduce((sum, size) => sum + size);
  const wanted = info.driver === 'webgpu' || width === 1 ? 2 * ITEM_BYTES : ITEM_BYTES;
  const unroll = isLong ? 1 : Math.min(MOST_UNROLL, MOST_COPIES / width, Math.ceil(wanted / runBytes));
  const groupSize = groupSizeOn(info, GROUP_SIZE);
  const groups = Math.floor((count - head) / (groupSize * unroll * width));
  const inRuns = groups * groupSize * unroll * width;
  const takesRest = !needsWholeWords(info, fn);
  const parts = partsOf(loop);
  const rows = isWhole ? 'whole' : rowLength >= width ? 'long' : 'short';
  executor.launch(
    runKernel(fn, { rank, accesses, groupSize, width, unroll, rows, takesRest }),
    { groups: groups + (takesRest ? Math.ceil((count - inRuns) / groupSize) : 0), local: groupSize },
    withTerms([count, head, groups, rowLength, parts, parts && Math.floor(groups / parts)], loop, accesses),
  );
  if (takesRest) return;
  mapEach(executor, fn, loop, 0, head);
  mapEach(executor, fn, loop, head + inRuns, count);
}
