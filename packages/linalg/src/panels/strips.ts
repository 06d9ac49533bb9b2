/**
 * LU and QR factor a panel in strips of a few columns, with a launch for each. Every strip that is left has a group, which
 * updates it by the strip before. The first group then goes on to factor its own, so it looks ahead of the others.
 */
import type { Precision } from '@warpline/kit';
import type { StripParameters } from '../factor-parameters.js';
import type { Task } from '../frame/task.js';

/** A strip that a group holds in registers. Work-item `id` has the rows `id + r * items`, for `r` below `each`. */
export interface HeldStrip {
  readonly kind: 'held';
  readonly items: number;
  readonly each: number;
  readonly width: number;
}

/** A strip that stays in memory: a CPU's, or one too tall for registers. */
export interface StreamedStrip {
  readonly kind: 'streamed';
  readonly items: number;
  /** The reals that a work-item moves at once. */
  readonly lanes: number;
  readonly width: number;
}

export type Strip = HeldStrip | StreamedStrip;

export const powerAbove = (count: number): number => 2 ** Math.ceil(Math.log2(Math.max(count, 1)));

export const wordsOf = ({ elementBytes }: Precision): number => elementBytes / 4;

/** Groups are no smaller, so that few kernels serve all heights. */
const LEAST_ITEMS = 128;

export function stripFor(task: Task, parameters: StripParameters, rows: number, mostWidth = Infinity): Strip {
  const { groupSize, registers } = parameters;
  const { info, precision } = task;
  if (info.kind === 'cpu') {
    const lanes = precision.realDtype === 'f32' ? 16 : 8;
    return { kind: 'streamed', items: 1, lanes, width: parameters.width };
  }
  // Emulated doubles would make a held strip's code too long.
  if (precision.realDtype === 'f64' && !info.features.includes('f64'))
    return { kind: 'streamed', items: groupSize, lanes: 2, width: 2 };
  const items = Math.min(groupSize, Math.max(LEAST_ITEMS, powerAbove(rows)));
  const each = powerAbove(rows / items);
  const width = Math.min(parameters.width, mostWidth, registers / (each * wordsOf(precision)));
  return width >= 2 ? { kind: 'held', items, each, width } : { kind: 'streamed', items, lanes: 16, width: 2 };
}

/** A group's place in its panel. `step` has the strip's first column, the width of the one before, the panel's end, and the rows. */
export const STRIP_PLACE = `
    uint id = get_local_id(0), strip = get_group_id(0), member = get_group_id(1);
    uint first = step.x, previous = step.y, end = step.z, rows = step.w, top = first - previous;
    uint first_col = first + strip * WIDTH, width = min(end - first_col, (uint)WIDTH), ld = a_at.z;
    a += a_at.x + member * a_at.w;`;

/** Loops over a held strip's rows `r` and columns `c`. They are unrolled, so that the strip stays in registers. */
export const eachRow = (body: string): string => `
      #pragma unroll
      for (uint r = 0; r < EACH; r++) { ${body} }`;
export const eachColumn = (body: string, from = 0): string => `
      #pragma unroll
      for (uint c = ${from}; c < WIDTH; c++) { ${body} }`;

/** A work-item's rows are at fixed distances from `own_rows`, so an access takes no arithmetic. */
export const HELD_PLACE = `
    global element *own_rows = a + top + id;
    int reach = rows - top - id;
    #define HAS(r) ((int)(r) * ITEMS < reach)`;

/** Columns past the strip's end repeat its last. They are worked on alike, and so need no tests. */
const COLUMN = 'global element *column = own_rows + (first_col + min(c, width - 1)) * ld;';

export const LOAD_STRIP = `
    value x[EACH][WIDTH];
    ${eachColumn(COLUMN + eachRow('x[r][c] = HAS(r) ? column[r * ITEMS] : from_real(0);'))}`;

/**
 * A test round a store would bring its address's arithmetic with it. So a row that is not there goes to the place of the
 * first, which is stored last.
 */
export const storeRows = (value: string): string =>
  eachRow(`uint back = EACH - 1 - r; column[HAS(back) ? back * ITEMS : 0] = ${value};`);

export const STORE_STRIP = `if (HAS(0)) {${eachColumn(`${COLUMN} ${storeRows('x[back][c]')}`)}
      }`;
