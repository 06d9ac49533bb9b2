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
import { groupSizeOn } from '../group-size.js';
import type { ElementFunction } from './elements.js';
import {
  forEach,
  isAlignedAlong,
  isView,
  namedTerms,
  openKernel,
  type Loop,
  type Term,
  type Walk,
} from './loop.js';
import { planeCode, planeOf, planeParameters, planeSteps, withPlanes } from './planes.js';
import { needsWholeWords, widthFor } from './run-schedule.js';

interface Configuration {
  readonly rank: number;
  readonly accesses: string;
  readonly groupSize: number;
  readonly cells: number;
  /** The elements in a run along each axis. */
  readonly widthA: number;
  readonly widthB: number;
  /** Whether rows of the result start anywhere in a word. Their runs then start at one, and the last wraps round the tile. */
  readonly isRagged: boolean;
}

/** A spare cell follows this many, so that a column of the tile lies in different banks. */
const SKEW_SHIFT = 6;
const NO_SKEW = 31;
const roomFor = (cells: number): number => cells + (cells >> SKEW_SHIFT);

const tileKernel = /* @__PURE__ */ templateRound<ElementFunction, Configuration>(
  'map_tiles',
  (fn, configuration) => {
    const { rank, accesses, groupSize, cells, widthA, widthB, isRagged } = configuration;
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
      uint run = turn * GROUP_SIZE + id, b = run * scale_a >> drop_a, start = run * WIDTH_A - b * side_a;
      if (RAGGED) start += -(y_corner + b * y_b) & (WIDTH_A - 1);
      if ((RAGGED || start < live_a) && b < live_b) { ${body} }
    }`;
    const eachLane = (body: string): string => `
      #pragma unroll
      for (uint lane = 0; lane < WIDTH_A; lane++) {
        uint a = RAGGED && start + lane >= side_a ? start + lane - side_a : start + lane;
        if (!RAGGED || a < live_a) { ${body} }
      }`;
    const at = (x: string, a = 'a'): string => `${x}_data + (${x}_corner + ${a} * ${x}_a + b * ${x}_b)`;
    const loadStraight = `
    ${forEach(sources, 'r', (x) => `${x}_load_run(${x}_runs[turn], ${at(x, 'start')});`)}
    ${eachLane(forEach(sources, 's', (x) => `${x}_runs[turn][lane] = ${x}_load(${at(x)});`))}`;
    const write = `
    y_value results[WIDTH_A];
    ${eachLane(`uint cell = a * side_b + b; results[lane] = apply(${values.join(', ')});`)}
    ${isRagged ? `if (start + WIDTH_A > live_a) { ${eachLane(`y_store(${at('y')}, results[lane]);`)} } else` : ''}
    y_store_run(${at('y', 'start')}, results);`;
    return `
  enum { GROUP_SIZE = ${groupSize}, WIDTH_A = ${widthA}, WIDTH_B = ${widthB}, RAGGED = ${Number(isRagged)} };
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
    ${eachRunToWrite(loadStraight)}
    #pragma unroll
    for (uint turn = 0; turn < TURNS_B; turn++) {
      uint cell = (turn * GROUP_SIZE + id) * WIDTH_B;
      #pragma unroll
      for (uint lane = 0; lane < WIDTH_B; lane++) {
        ${forEach(sources, 't', (x) => `${x}_tile[cell + (cell >> skew) + lane] = ${x}_runs[turn][lane];`)}
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    ${eachRunToWrite(write)}
  }`;
  },
);

/** A larger tile is faster only through NVIDIA's own compilers. */
const CELLS = { usual: 2048, nvidia: 4096 };
/** So that several groups share a unit. */
const MOST_LOCAL_BYTES = 17 * 1024;
const LEAST_CELLS = 1024;
const MOST_WIDTH = 4;
/** Runs that gather their elements are faster than tiles for rows up to this long. */
const SHORT_ROW = 12;
/** So they are for a side up to this, if tiles would be filled less than that. */
const [SHORT_SIDE, LEAST_FILL] = [48, 0.6];
/** Memory is written in pieces of this many bytes, and a piece that two groups share costs more. */
const SECTOR = 32;

function crosses(term: Term): term is Walk {
  return isView(term) && term.strides[1] !== 0 && Math.abs(term.strides[1]!) < Math.abs(term.strides[0]!);
}

/** The cells in a tile, or 0 if too few fit. */
function cellsFor({ memory, vendor, driver }: DeviceInfo, fn: ElementFunction, { terms }: Loop): number {
  const sizes = fn.parameters.filter((_, at) => crosses(terms[at + 1]!)).map(sizeOf);
  const bytes = sizes.reduce((sum, size) => sum + Math.max(4, size), 0);
  let cells = vendor === 'nvidia' && driver !== 'webgpu' ? CELLS.nvidia : CELLS.usual;
  while (cells > LEAST_CELLS && roomFor(cells) * bytes > Math.min(MOST_LOCAL_BYTES, memory.local)) cells /= 2;
  return roomFor(cells) * bytes <= memory.local ? cells : 0;
}

/** The side that cuts a length into the fewest equal parts of up to `most`. */
function evenSide(length: number, most: number, unit: number): number {
  return Math.ceil(length / Math.ceil(length / most) / unit) * unit;
}

/** One side is fitted to its axis, and the other fills the tile. `unit` is the elements in a sector of the result. */
function sidesFor(
  { cells, widthA, widthB }: Configuration,
  [lengthA, lengthB]: readonly [number, number],
  unit: number,
): [number, number] {
  const beside = (side: number, multiple: number): number => Math.floor(cells / side / multiple) * multiple;
  const longest = cells / 32;
  if (lengthA <= Math.min(lengthB, 4 * longest)) {
    const sideA = evenSide(lengthA, longest, lengthA > longest ? unit : widthA);
    return [sideA, beside(sideA, 8)];
  }
  // Rows that start within a sector are written in longer pieces.
  const sideB = evenSide(lengthB, cells > CELLS.usual && lengthA % unit === 0 ? 64 : 32, widthB);
  return [beside(sideB, unit), sideB];
}

/** `n * scale >> drop` is `n / divisor`, for any `n` below `cells`. */
function smallDivisor(divisor: number, cells: number): [scale: number, drop: number] {
  const drop = Math.log2(cells) + 32 - Math.clz32(divisor - 1);
  return [Math.ceil(2 ** drop / divisor), drop];
}

function configurationFor(info: DeviceInfo, fn: ElementFunction, loop: Loop, cells: number): Configuration {
  const { lengths, terms } = loop;
  const result = terms[0] as Walk;
  const width = Math.min(MOST_WIDTH, widthFor(fn, loop));
  const widthAlong = (axis: number, walks: readonly Walk[]): number =>
    lengths[axis]! % width === 0 && walks.every((walk) => isAlignedAlong(walk, axis, width)) ? width : 1;
  const aligned = widthAlong(0, [result]);
  const isRagged = aligned === 1 && result.strides[0] === 1 && needsWholeWords(info, fn);
  let accesses = '';
  for (const term of terms) {
    if (!isView(term)) accesses += 'v';
    else accesses += crosses(term) ? 't' : aligned > 1 && isAlignedAlong(term, 0, aligned) ? 'r' : 's';
  }
  return {
    rank: lengths.length,
    accesses,
    groupSize: groupSizeOn(info, cells > CELLS.usual && sizeOf(fn.dtype) >= 4 ? 512 : 256),
    cells,
    widthA: isRagged ? 4 / sizeOf(fn.dtype) : aligned,
    widthB: widthAlong(1, terms.filter(crosses)),
    isRagged,
  };
}

/** Gives `false`, and does nothing, where tiles would not fit or not pay. */
export function mapTiles(executor: Executor, fn: ElementFunction, loop: Loop): boolean {
  const [lengthA, lengthB] = loop.lengths as [number, number];
  const cells = lengthA > SHORT_ROW ? cellsFor(executor.info, fn, loop) : 0;
  if (cells === 0) return false;
  const configuration = configurationFor(executor.info, fn, loop, cells);
  const { groupSize, widthA, widthB } = configuration;
  const [sideA, sideB] = sidesFor(configuration, [lengthA, lengthB], Math.max(8, SECTOR / sizeOf(fn.dtype)));
  const [tilesA, tilesB] = [Math.ceil(lengthA / sideA), Math.ceil(lengthB / sideB)];
  const isSparse = lengthA * lengthB < LEAST_FILL * tilesA * tilesB * cells;
  if (isSparse && Math.min(lengthA, lengthB) <= SHORT_SIDE) return false;

  // Groups that run together then cover whole rows of one view, and long pieces of the other's.
  const swapped = tilesA === 1 || (tilesB > 1 && tilesB < tilesA);
  const own = [
    Number(swapped),
    sideB % 4 === 0 ? SKEW_SHIFT : NO_SKEW,
    ...[sideA, ...smallDivisor(sideA / widthA, cells)],
    ...[sideB, ...smallDivisor(sideB / widthB, cells)],
  ];
  const planes = loop.count / (lengthA * lengthB);
  executor.launch(
    tileKernel(fn, configuration),
    { groups: swapped ? [tilesB, tilesA, planes] : [tilesA, tilesB, planes], local: [groupSize, 1, 1] },
    withPlanes(own, loop),
  );
  return true;
}
