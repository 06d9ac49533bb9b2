/**
 * Small matrices are read, factored and written in one launch. Each has a team of work-items, one for each column, and a
 * group holds as many teams as fit. Work-item `id` keeps its column at `tile[row * PITCH + id]` in local memory.
 */
import type { Kernel } from '@warpline/core';
import { parametersFor, type Precision } from '@warpline/kit';
import { SMALL } from '../factor-parameters.js';
import { kernelCode } from '../frame/kernel-code.js';
import type { Task } from '../frame/task.js';
import { PART_CODE, PARTS, type Part } from '../frame/parts.js';
import { matrixArguments, matrixParameters, type Members } from '../frame/views.js';
import { powerAbove } from '../panels/strips.js';

/** What a kernel is compiled for. */
export interface Room {
  readonly items: number;
  readonly rows: number;
  /** A GPU needs loads in flight together. A CPU would only take longer to compile. */
  readonly unrolls: boolean;
}

/** Columns are updated four rows at a time, which may run into this many rows of zeros. */
const SPARE_ROWS = 3;
/** A group that takes more local memory than this leaves room for too few others. */
const USUAL_BYTES = 40 * 1024;

/** The room for a kernel with so many tiles, if the matrices are small enough for it. */
export function roomFor(task: Task, height: number, team: number, tiles: number): Room | undefined {
  const { side, groupSize } = parametersFor(task, SMALL, height);
  if (Math.max(height, team) > side) return undefined;
  const unrolls = task.info.kind === 'gpu';
  const rows = task.info.kind === 'cpu' ? side : Math.max(8, powerAbove(height));
  const bytesOf = (items: number): number =>
    (items + 1) * ((tiles * (rows + SPARE_ROWS) + 2) * task.precision.elementBytes + 12);
  let items = Math.max(groupSize, powerAbove(team));
  while (items >= 2 * Math.max(team, 32) && bytesOf(items) > Math.min(USUAL_BYTES, task.info.memory.local))
    items /= 2;
  return bytesOf(items) <= task.info.memory.local ? { items, rows, unrolls } : undefined;
}

export function teamCode(precision: Precision, { items, rows, unrolls }: Room): string {
  return `${kernelCode(precision)}${PART_CODE}
  enum { ITEMS = ${items}, PITCH = ITEMS + 1, SPARE_ROWS = ${SPARE_ROWS}, TILE = (${rows} + SPARE_ROWS) * PITCH };
  #define FEW ${unrolls ? 4 : 1}
  #define MANY ${unrolls ? 8 : 1}
  #define OWN(i) tile[(i) * PITCH + id]
  #define ANY(i, j) tile[(i) * PITCH + base + (j)]`;
}

/** `form` has the rows, the columns, the size of a team, and the members. */
export const TEAM_PARAMETERS = `uint4 form, int4 part, global int *status, ${matrixParameters('a')}`;

/**
 * Reads the matrix. `failure` is what the whole team knows of, and `faults` takes what only one work-item sees. Work-items
 * with no member have no rows or columns, but take every step.
 */
export const OPEN = `
    local value tile[TILE];
    local uint largest[ITEMS];
    local int faults[ITEMS];
    uint id = get_local_id(0), team = form.z, teams = ITEMS / team, slot = id / team, base = slot * team, col = id - base;
    uint member = get_group_id(0) * teams + slot, steps = min(form.x, form.y);
    bool is_live = slot < teams && member < form.w;
    uint rows = is_live ? form.x : 0, cols = is_live ? form.y : 0, own_rows = col < cols ? rows : 0, own_bits = 0;
    largest[id] = 0;
    faults[id] = 0;
    #pragma unroll MANY
    for (uint i = 0; i < own_rows; i++) {
      value x = is_read(part, form.xy, i, col) ? AT(a, member, i, col) : from_real(0);
      own_bits = max(own_bits, size_bits(x));
      OWN(i) = x;
    }
    for (uint i = 0; i < SPARE_ROWS; i++) OWN(own_rows + i) = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&largest[slot], own_bits);
    barrier(CLK_LOCAL_MEM_FENCE);
    int failure = largest[slot] >> EXPONENT_SHIFT > 2 * BIAS ? NOT_FINITE : 0;`;

/** Defines `shift`, and divides the matrix by that power of two. */
export function scale(bits: string, scaling: string): string {
  return `
    int shift = shift_for(${bits}, ${scaling});
    if (shift != 0) {
      for (uint i = 0; i < own_rows; i++) OWN(i) *= power_of_two(-shift);
    }`;
}

/** Writes rows of a result's column `j`, each of which is `element` of `i`. */
export function storeColumn(to: string, count: string, j: string, element: string): string {
  return `{
      uint result_bits = 0;
      #pragma unroll FEW
      for (uint i = 0; i < ${count}; i++) {
        value result = ${element};
        result_bits = max(result_bits, size_bits(result));
        AT(${to}, member, i, ${j}) = result;
      }
      if (result_bits >> EXPONENT_SHIFT > 2 * BIAS) atomic_min(&faults[slot], OVERFLOWED);
    }`;
}

export const CLOSE = `
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_live && col == 0) status[member] = failure != 0 ? failure : faults[slot];`;

export interface Teams {
  readonly room: Room;
  readonly team: number;
  readonly a: Members;
  readonly part: Part;
}

/** `more` follows `TEAM_PARAMETERS`. */
export function launchTeams(
  task: Task,
  kernel: Kernel,
  { room, team, a, part }: Teams,
  more: readonly unknown[],
): void {
  const dims = { groups: Math.ceil(task.count / Math.floor(room.items / team)), local: room.items };
  const form = [a.rows, a.cols, team, task.count];
  task.executor.launch(kernel, dims, [form, PARTS[part], task.claimStatus(), ...matrixArguments(a), ...more]);
}
