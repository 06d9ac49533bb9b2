/**
 * Scans of long rows, short rows and few columns on a GPU. A group moves a tile through local memory, so that
 * neighbours read and write neighbours while each work-item scans `DEPTH` rows that follow one another. It takes
 * either one part of a run, or several whole runs.
 */
import type { DeviceInfo } from '@warpline/core';
import { ratesOf, templateRound } from '@warpline/kit';
import type { ElementFunction } from '../elementwise/elements.js';
import { groupSizeOn } from '../group-size.js';
import { isEmulated } from '../reduce/job.js';
import { argumentsOf, formOf, kernelCode, type Form, type Scan, type Schedule } from './pass.js';

const MOST_DEPTH = 16;
/** Up to this many tiles, one launch ends sooner than three. */
const FEW_TILES = 8;
/** The runs for each unit that keep the device busy without parts. */
const ENOUGH_RUNS = 4;

/** More local memory for each work-item would leave too few groups on a unit. */
const MOST_ITEM_BYTES = 112;
/** Their totals are added one by one. */
const MOST_TILES = 256;

const EACH_ROW = `
  #pragma unroll
  for (uint n = 0; n < DEPTH; n++)`;

/** After each work-item's rows comes one that is empty, so that they begin in different banks. */
const STRIPED =
  'tile[HAS_COLUMNS ? id + n * busy + (rank + n * team) / DEPTH * inner : id + id / DEPTH + n * PITCH]';
const BLOCKED = 'tile[(rank * (DEPTH + 1) + n) * inner + column]';

const LOAD = `
  State own[DEPTH];
  ${EACH_ROW} own[n] = IDENTITY;
  if (id < busy) {
    if (is_full) {${EACH_ROW} own[n] = READ(first + id + n * busy);
    } else if (id < left) {
      // Past the end it reads its first element again, since a branch would put the loads in a queue.
      ${EACH_ROW} own[n] = READ(first + (id + n * busy < left ? id + n * busy : id));
    }
    ${EACH_ROW} ${STRIPED} = own[n];
  }
  barrier(CLK_LOCAL_MEM_FENCE);`;

/** `behind` and `passed` count the rows of a run before the work-item's first, and up to its last. */
const SCAN_OWN = `
  uint behind = CARRIED ? 0x40000000 : (done + rank * DEPTH) % run_length, passed = behind;
  State total = IDENTITY;
  if (id < busy) {${EACH_ROW} {
      bool restarts = !CARRIED && passed == run_length;
      State earlier = choose(restarts, IDENTITY, total);
      total = merge(earlier, ${BLOCKED});
      own[n] = EXCLUSIVE ? earlier : total;
      passed = restarts ? 1 : passed + 1;
    }
  }`;

const SCAN_TEAM = `
  uint side = 0, reach = id < busy ? min(rank, (passed - 1) / DEPTH) : 0;
  for (uint distance = 1; distance < span; distance *= 4, side ^= GROUP_SIZE) {
    totals[side + id] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll
    for (uint steps = 1; steps < 4; steps++)
      if (steps * distance <= reach) total = merge(totals[side + id - steps * distance * inner], total);
  }
  totals[side + id] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  State before = IDENTITY, last = totals[side + busy - inner + column];
  if (rank > 0 && behind > 0) before = totals[side + id - inner];
  if (behind > rank * DEPTH) before = merge(carry, before);
  carry = choose(CARRIED || (done + tile_rows - 1) % run_length >= tile_rows, merge(carry, last), last);`;

const STORE = `
  if (id < busy) {${EACH_ROW}
      ${BLOCKED} = choose(CARRIED || n < run_length - behind, merge(before, own[n]), own[n]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < busy) {${EACH_ROW} own[n] = ${STRIPED};
    if (is_full) {${EACH_ROW} WRITE(first + id + n * busy, own[n]);
    } else {${EACH_ROW} if (id + n * busy < left) WRITE(first + id + n * busy, own[n]);
    }
  }`;

const kernelFor = templateRound<ElementFunction, { form: Form; groupSize: number; depth: number }>(
  'scan_tiles',
  (fn, { form, groupSize, depth }) => {
    const body = `
      local State tile[(DEPTH + 1) * GROUP_SIZE], totals[2 * GROUP_SIZE];
      uint id = get_local_id(0), rank = id / inner, column = id - rank * inner;
      uint team = GROUP_SIZE / inner, busy = team * inner, tile_rows = team * DEPTH;
      // What the pass before read last is still in the cache.
      uint piece = CARRIED ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
      uint skipped = piece % parts * stretch;
      uint first_row = CARRIED ? piece / parts * run_length + skipped : piece * stretch;
      uint rows = min(stretch, CARRIED ? run_length - skipped : runs * run_length - first_row);
      uint span = min(team, (run_length - 1) / DEPTH + 1);
      State carry = CARRY(piece * inner + column);
      #pragma unroll 1
      for (uint done = 0; done < rows; done += tile_rows) {
        uint first = (first_row + done) * inner, left = (rows - done) * inner, is_full = rows - done >= tile_rows;
        ${LOAD}
        ${SCAN_OWN}
        ${SCAN_TEAM}
        ${STORE}
      }`;
    const definitions = `enum { GROUP_SIZE = ${groupSize}, DEPTH = ${depth}, PITCH = GROUP_SIZE + GROUP_SIZE / DEPTH };`;
    return kernelCode(fn, form, { name: 'scan_tiles', definitions, parameters: '', body });
  },
);

/** The fewest whole runs that nearly fill some tiles. */
function runsThatFill(tileRows: number, length: number, leastTiles: number): number {
  for (let rows = leastTiles * tileRows; rows < (leastTiles + FEW_TILES) * tileRows; rows += tileRows)
    if (rows % length <= rows / 8) return Math.floor(rows / length);
  return 1;
}

/** The size of a group, and its tiles in a large scan, where it takes whole runs and where it takes a part. As timed on an H200. */
function groupsFor(info: DeviceInfo, inner: number): [size: number, ofRuns: number, ofPart: number] {
  const size = groupSizeOn(info);
  // Columns leave many totals for each part, and WebGPU's groups cost more to start and to bring to a barrier.
  if (inner > 1) return [size, 4, 4];
  return info.driver === 'webgpu' ? [size / 2, 8, 8] : [size, 1, 2];
}

/** A row is at most half a group. */
export function tileSchedule(scan: Scan): Schedule {
  const { job, runs, length, inner } = scan;
  const { info, executor, monoid } = job;
  const { units } = ratesOf(info);
  const [groupSize, tilesOfRuns, tilesOfPart] = groupsFor(info, inner);
  const room = Math.min(info.memory.local / groupSize, MOST_ITEM_BYTES) / monoid.stateBytes;
  let depth = isEmulated(job) ? 2 : MOST_DEPTH;
  while (depth > 1 && depth + 3 > room) depth /= 2;
  const tileRows = Math.floor(groupSize / inner) * depth;
  const tiles = Math.ceil(length / tileRows);
  const isLarge = runs * length >= 32 * units * tileRows;
  const isWhole = tiles <= FEW_TILES || (runs >= ENOUGH_RUNS * units && tiles <= MOST_TILES);
  const stretch = isWhole
    ? length * (isLarge ? runsThatFill(tileRows, length, tilesOfRuns) : Math.floor(tileRows / length) || 1)
    : tileRows * Math.max(isLarge ? tilesOfPart : 1, 8 / depth);
  const groups = isWhole ? Math.ceil((runs * length) / stretch) : runs * Math.ceil(length / stretch);
  return {
    stretch,
    launch(carries) {
      const kernel = kernelFor(job.fn, { form: formOf(scan, carries), groupSize, depth });
      executor.launch(kernel, { groups, local: groupSize }, argumentsOf(scan, stretch, carries));
    },
  };
}
