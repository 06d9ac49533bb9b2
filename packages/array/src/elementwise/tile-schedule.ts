/**
 * A GPU's schedule for sources that are fastest on the loop's second axis, `b`, while the result is on its first, `a`. A
 * group reads a tile of them along `b` into local memory, and writes along `a`. A tile has a fixed number of cells, and
 * its sides are arguments, so one kernel serves every aspect ratio. The accesses are:
 *
 * - `t`: through the tile.
 * - `r`: aligned runs along `a`. `s`: any strides.
 */
import { sizeOf, type DeviceInfo } from '@warpline/core';
import { templateRound, type Executor } from '@warpline/kit';
import type { ElementFunction } from './elements.js';
import {
  isAlignedAlong,
  isView,
  forEach,
  namedTerms,
  openKernel,
  type Loop,
  type Term,
  type Walk,
} from './loop.js';
import { planeCode, planeOf, planeParameters, planeSteps, withPlanes } from './planes.js';
import { groupSizeOn, widthFor } from './run-schedule.js';

interface Configuration {
  readonly rank: number;
  readonly accesses: string;
  readonly groupSize: number;
  readonly cells: number;
  /** The elements in a run along each axis. */
  readonly widthA: number;
  readonly widthB: number;
}

/** A spare cell follows this many, so that a column of the tile lies in different banks. */
const SKEW_SHIFT = 6;
const NO_SKEW = 31;
const roomFor = (cells: number): number => cells + (cells >> SKEW_SHIFT);

const tileKernel = templateRound<ElementFunction, Configuration>('map_tiles', (fn, configuration) => {
  const { rank, accesses, groupSize, cells, widthA, widthB } = configuration;
  const terms = namedTerms(fn, accesses);
  const sources = terms.slice(1);
  const own = [
    'uint swapped, uint skew',
    'uint side_a, uint scale_a, uint drop_a',
    'uint side_b, uint scale_b, uint drop_b',
    ...planeParameters(rank),
  ];
  const values = sources.map(({ name, access }) =>
    access === 'v'
      ? name
      : access === 't'
        ? `${name}_tile[cell + (cell >> skew)]`
        : `${name}_runs[turn][lane]`,
  );
  const eachRunToWrite = (body: string): string => `
    #pragma unroll
    for (uint turn = 0; turn < TURNS_A; turn++) {
      uint run = turn * GROUP_SIZE + id, b = run * scale_a >> drop_a, a = run * WIDTH_A - b * side_a;
      if (a < live_a && b < live_b) { ${body} }
    }`;
  const at = (x: string, a = 'a'): string => `${x}_data + (${x}_corner + ${a} * ${x}_a + b * ${x}_b)`;
  return `
  enum { GROUP_SIZE = ${groupSize}, WIDTH_A = ${widthA}, WIDTH_B = ${widthB} };
  enum { TURNS_A = ${cells / groupSize / widthA}, TURNS_B = ${cells / groupSize / widthB} };
  ${openKernel('map_tiles', fn, terms, own, ({ name, access }) => ({
    width: access === 't' ? widthB : widthA,
    more: planeSteps(name, rank),
  }))}
    ${forEach(sources, 't', (x) => `local ${x}_value ${x}_tile[${roomFor(cells)}];`)}
    uint id = get_local_id(0), across = get_group_id(0), down = get_group_id(1);
    uint first_a = (swapped ? down : across) * side_a, first_b = (swapped ? across : down) * side_b;
    uint live_a = min(side_a, length_a - first_a), live_b = min(side_b, length_b - first_b);
    ${planeCode(rank)}
    ${forEach(terms, 'trs', (x) => `uint ${x}_corner = ${planeOf(x, rank)} + first_a * ${x}_a + first_b * ${x}_b;`)}

    // A cell past the edge repeats the last one, so that no branch keeps the loads from being in flight together.
    ${forEach(sources, 't', (x) => `${x}_value ${x}_runs[TURNS_B][WIDTH_B];`)}
    #pragma unroll
    for (uint turn = 0; turn < TURNS_B; turn++) {
      uint run = turn * GROUP_SIZE + id, row = run * scale_b >> drop_b;
      uint a = min(row, live_a - 1), b = min(run * WIDTH_B - row * side_b, live_b - WIDTH_B);
      ${forEach(sources, 't', (x) => `${x}_load_run(${x}_runs[turn], ${at(x)});`)}
    }
    ${forEach(sources, 'rs', (x) => `${x}_value ${x}_runs[TURNS_A][WIDTH_A];`)}
    ${eachRunToWrite(`
      ${forEach(sources, 'r', (x) => `${x}_load_run(${x}_runs[turn], ${at(x)});`)}
      #pragma unroll
      for (uint lane = 0; lane < WIDTH_A; lane++) {
        ${forEach(sources, 's', (x) => `${x}_runs[turn][lane] = ${x}_load(${at(x, '(a + lane)')});`)}
      }`)}
    #pragma unroll
    for (uint turn = 0; turn < TURNS_B; turn++) {
      uint cell = (turn * GROUP_SIZE + id) * WIDTH_B;
      #pragma unroll
      for (uint lane = 0; lane < WIDTH_B; lane++) {
        ${forEach(sources, 't', (x) => `${x}_tile[cell + (cell >> skew) + lane] = ${x}_runs[turn][lane];`)}
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    ${eachRunToWrite(`
      y_value results[WIDTH_A];
      #pragma unroll
      for (uint lane = 0; lane < WIDTH_A; lane++) {
        uint cell = (a + lane) * side_b + b;
        results[lane] = apply(${values.join(', ')});
      }
      y_store_run(${at('y')}, results);`)}
  }`;
});

export const TILE_TUNE = { cells: 4096, width: 4, short: 8, least: 1024, bytes: 17 * 1024 };
const LEAST_CELLS = 1024;
/** A side that fills the tile is a multiple of this, so that it starts and ends with a line of the cache. */
const SIDE_UNIT = 32;

function crosses(term: Term): term is Walk {
  return isView(term) && term.strides[1] !== 0 && Math.abs(term.strides[1]!) < Math.abs(term.strides[0]!);
}

/** The cells in a tile, or 0 if tiles would be mostly empty or do not fit. */
export function cellsFor(info: DeviceInfo, fn: ElementFunction, { lengths, terms }: Loop): number {
  if (lengths[0]! <= TILE_TUNE.short || lengths[0]! * lengths[1]! < TILE_TUNE.least) return 0;
  const bytes = fn.parameters.reduce(
    (sum, dtype, at) => sum + (crosses(terms[at + 1]!) ? Math.max(4, sizeOf(dtype)) : 0),
    0,
  );
  let cells = TILE_TUNE.cells;
  while (cells > LEAST_CELLS && roomFor(cells) * bytes > Math.min(TILE_TUNE.bytes, info.memory.local))
    cells /= 2;
  return roomFor(cells) * bytes <= info.memory.local ? cells : 0;
}

/** A short axis is taken whole, and the other fills the tile. */
function sidesFor(cells: number, lengthA: number, lengthB: number): [number, number] {
  const beside = (side: number): number => Math.floor(cells / side / SIDE_UNIT) * SIDE_UNIT;
  if (Math.min(lengthA, lengthB) <= cells / SIDE_UNIT)
    return lengthA <= lengthB ? [lengthA, beside(lengthA)] : [beside(lengthB), lengthB];
  const side = 2 ** Math.ceil(Math.log2(cells) / 2);
  return [side, cells / side];
}

/** `n * scale >> drop` is `n / divisor`, for any `n` below `cells`. */
function smallDivisor(divisor: number, cells: number): [scale: number, drop: number] {
  const drop = Math.log2(cells) + 32 - Math.clz32(divisor - 1);
  return [Math.ceil(2 ** drop / divisor), drop];
}

export function mapTiles(executor: Executor, fn: ElementFunction, loop: Loop, cells: number): void {
  const { lengths, terms, count } = loop;
  const [lengthA, lengthB] = lengths as [number, number];
  const width = Math.min(TILE_TUNE.width, widthFor(fn, loop));
  const widthAlong = (axis: number, walks: readonly Walk[]): number =>
    lengths[axis]! % width === 0 && walks.every((walk) => isAlignedAlong(walk, axis, width)) ? width : 1;
  const [widthA, widthB] = [widthAlong(0, [terms[0] as Walk]), widthAlong(1, terms.filter(crosses))];
  let accesses = '';
  for (const term of terms) {
    if (!isView(term)) accesses += 'v';
    else accesses += crosses(term) ? 't' : widthA > 1 && isAlignedAlong(term, 0, widthA) ? 'r' : 's';
  }
  const [sideA, sideB] = sidesFor(cells, lengthA, lengthB);
  const [tilesA, tilesB] = [Math.ceil(lengthA / sideA), Math.ceil(lengthB / sideB)];
  // Groups that run together then cover whole rows of one view, and long pieces of the other's.
  const swapped = tilesA === 1 || (tilesB > 1 && tilesB < tilesA);
  const groupSize = groupSizeOn(executor.info);
  const own = [
    Number(swapped),
    sideB % 4 === 0 ? SKEW_SHIFT : NO_SKEW,
    ...[sideA, ...smallDivisor(sideA / widthA, cells)],
    ...[sideB, ...smallDivisor(sideB / widthB, cells)],
  ];
  const planes = count / (lengthA * lengthB);
  executor.launch(
    tileKernel(fn, { rank: lengths.length, accesses, groupSize, cells, widthA, widthB }),
    { groups: swapped ? [tilesB, tilesA, planes] : [tilesA, tilesB, planes], local: [groupSize, 1, 1] },
    withPlanes(own, loop),
  );
}
