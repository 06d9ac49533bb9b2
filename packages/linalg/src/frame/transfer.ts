/** Moves matrices between a user's arrays and working copies, scaling them by powers of two on the way. */
import type { BufferView } from '@warpline/core';
import { precisionOf, template } from '@warpline/kit';
import { kernelCode } from './kernel-code.js';
import { FAR, PART_CODE, PARTS, type Part } from './parts.js';
import type { Failure } from './status.js';
import { survey, THIN, type Scale, type Scaling } from './survey.js';
import type { Task } from './task.js';
import { countIn, matrixArguments, matrixParameters, roundUp, type Matrices, type Members } from './views.js';

interface Form {
  readonly tile: number;
  /** Whether a tile goes through local memory, so that a GPU reads and writes it along different axes. */
  readonly staged: boolean;
  readonly times: boolean;
  readonly over: boolean;
  readonly byColumns: boolean;
  readonly ordered: boolean;
  readonly failure: Failure | undefined;
}

const itemsOf = ({ tile, staged }: Form): number => (staged ? Math.min(256, tile * tile) : 1);

/** Nearly every tile is read whole as it lies, and so needs no tests. */
const STAGED = `
    local value staged[TILE][TILE + 1];
    uint near = get_local_id(0) % TILE, far = get_local_id(0) / TILE;
    bool along_rows = (abs(from_at.z) <= abs(from_at.y)) != (part.w && first_col > first_row);
    uint i = along_rows ? far : near, j = along_rows ? near : far, down = along_rows ? APART : 0, across = APART - down;
    if (is_plain) {
      #pragma unroll
      for (uint t = 0; t < TILE / APART; t++) staged[i + t * down][j + t * across] = AT(from, member, first_row + i + t * down, first_col + j + t * across);
    } else {
      #pragma unroll
      for (uint t = 0; t < TILE / APART; t++) staged[i + t * down][j + t * across] = FETCH(first_row + i + t * down, first_col + j + t * across);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    along_rows = abs(to_at.z) <= abs(to_at.y);
    i = along_rows ? far : near, j = along_rows ? near : far, down = along_rows ? APART : 0, across = APART - down;
    int shift = SHIFT(first_col + j);
    #pragma unroll
    for (uint t = 0; t < TILE / APART; t++) {
      uint row = first_row + i + t * down, col = first_col + j + t * across;
      if (BY_COLUMNS && t > 0) shift = SHIFT(col);
      if (row < to_size.x && col < to_size.y) PUT(row, col, staged[i + t * down][j + t * across]);
    }`;

/** A CPU writes a tile along its lines, in the simplest loop that serves. */
const DIRECT = `
    uint rows = min(to_size.x - first_row, (uint)TILE), cols = min(to_size.y - first_col, (uint)TILE);
    int above = first_col - first_row;
    bool is_blank = !IS_ORDERED && !part.w && above != 0 && (above + TILE <= part.x || above - TILE >= part.y);
    bool along_rows = abs(to_at.z) <= abs(to_at.y);
    uint shifts = 0;
    for (uint j = 0; j < (BY_COLUMNS ? cols : 1); j++) shifts |= SHIFT(first_col + j);
    if (is_blank || (is_plain && shifts == 0)) {
      uint lines = along_rows ? rows : cols, length = along_rows ? cols : rows;
      int read_step = along_rows ? from_at.z : from_at.y, write_step = along_rows ? to_at.z : to_at.y;
      for (uint line = 0; line < lines; line++) {
        uint row = first_row + (along_rows ? line : 0), col = first_col + (along_rows ? 0 : line);
        global element *written = &AT(to, member, row, col);
        if (is_blank) {
          for (uint k = 0; k < length; k++) written[(int)k * write_step] = 0;
          continue;
        }
        global const element *read = &AT(from, member, row, col);
        for (uint k = 0; k < length; k++) {
          value x = read[(int)k * read_step];
          if (!is_finite(x)) { are_finite = false; x = FOR_NOT_FINITE(x); }
          written[(int)k * write_step] = x;
        }
      }
    } else {
      for (uint col = first_col; col < first_col + cols; col++) {
        int shift = SHIFT(col);
        for (uint row = first_row; row < first_row + rows; row++) PUT(row, col, FETCH(row, col));
      }
    }`;

const transferKernel = template<Form>('transfer', (precision, form) => {
  const { tile, staged, times, over, byColumns, ordered, failure } = form;
  const scaleParameters = (name: string): string => `, global const uint *${name}, uint4 ${name}_at`;
  const shiftOf = (name: string): string =>
    `(shift_for(${name}[member * ${name}_at.x + min(col, size.y - 1) * ${name}_at.y], ${name}_at.z) >> ${name}_at.w)`;
  const more = [
    times ? scaleParameters('times') : '',
    over ? scaleParameters('over') : '',
    ordered ? ', global const uint *order, uint order_stride' : '',
    failure ? ', global int *status' : '',
  ];
  return `${kernelCode(precision)}${PART_CODE}
  enum { TILE = ${tile}, APART = ${itemsOf(form)} / TILE, BY_COLUMNS = ${Number(byColumns)}, IS_ORDERED = ${Number(ordered)} };

  value fetch(${matrixParameters('from')}, uint2 size, int4 part, bool pads_with_ones, uint member, uint row, uint col) {
    bool is_mirrored = part.w && col > row;
    uint i = is_mirrored ? col : row, j = is_mirrored ? row : col;
    if (!is_read(part, size, i, j)) return from_real(i == j && (part.z || pads_with_ones) ? 1 : 0);
    value x = AT(from, member, i, j);
    return part.w && i == j ? from_real(real_part(x)) : conjugate_if(is_mirrored, x);
  }

  #define SOURCE(row) ${ordered ? '(row < size.x ? order[member * order_stride + row] : row)' : '(row)'}
  #define FETCH(row, col) fetch(from, from_at, size, part, pads_with_ones, member, SOURCE(row), col)
  #define SHIFT(col) (${times ? shiftOf('times') : 0} - ${over ? shiftOf('over') : 0})
  #define FOR_NOT_FINITE(x) ${failure === 'NOT_FINITE' ? 'from_real(0)' : 'x'}
  #define PUT(row, col, given) { \\
      value x = given; \\
      if (shift != 0 && row < size.x && (int)(col - row) >= lowest_scaled) x = shifted(x, shift); \\
      are_finite &= is_finite(x); \\
      AT(to, member, row, col) = is_finite(x) ? x : FOR_NOT_FINITE(x); \\
    }

  kernel void transfer(${matrixParameters('from')}, uint2 size, int4 part, uint pads_with_ones, int lowest_scaled,
      ${matrixParameters('to')}, uint2 to_size${more.join('')}) {
    uint member = get_group_id(2), first_row = get_group_id(0) * TILE, first_col = get_group_id(1) * TILE;
    bool is_plain = !IS_ORDERED && !(part.w && first_row == first_col) && first_row + TILE <= size.x && first_col + TILE <= size.y;
    is_plain &= is_read(part, size, first_row + TILE - 1, first_col) && is_read(part, size, first_row, first_col + TILE - 1);
    bool are_finite = true;
    ${staged ? STAGED : DIRECT}
    ${failure ? `if (!are_finite) report(status + member, ${failure});` : ''}
  }`;
});

export interface StoreOptions {
  readonly part?: Part;
  /** What to multiply and divide by. */
  readonly times?: Scale | undefined;
  readonly over?: Scale | undefined;
  /** Takes the square root of `times`. */
  readonly root?: boolean;
  /** Leaves what is below the diagonal unscaled. */
  readonly scalesUpper?: boolean;
}

/** For each row of each member, the row that it is read from. */
export interface Order {
  readonly rows: BufferView;
  readonly stride: number;
}

interface TransferOptions extends StoreOptions {
  readonly padsWithOnes?: boolean;
  readonly order?: Order | undefined;
  readonly failure?: Failure;
}

/** Fills all of `to`. What lies outside `from` is padding. */
function transfer(task: Task, from: Members, to: Members, options: TransferOptions): void {
  const { part = 'all', times, over, root, scalesUpper, padsWithOnes = false, order, failure } = options;
  if (to.rows * to.cols * countIn(to) === 0) return;
  const precision = precisionOf(to.buffer.dtype);
  const staged = task.info.kind !== 'cpu';
  const isThin = countIn(to) > 1 && Math.min(to.rows, to.cols) <= THIN;
  const tile = !staged ? 64 : isThin ? THIN : precision.elementBytes > 8 ? 16 : 32;
  const byColumns = !!(times?.colStride || over?.colStride);
  const form = { tile, staged, times: !!times, over: !!over, byColumns, ordered: !!order, failure };
  const scaleArguments = (scale: Scale | undefined, halvings: number): unknown[] =>
    scale ? [scale.largest, [scale.memberStride, scale.colStride, scale.scaling, halvings]] : [];
  const groups = [Math.ceil(to.rows / tile), Math.ceil(to.cols / tile), countIn(to)];
  task.executor.launch(transferKernel(precision, form), { groups, local: [itemsOf(form), 1, 1] }, [
    ...matrixArguments(from),
    [from.rows, from.cols],
    PARTS[part],
    Number(padsWithOnes),
    scalesUpper ? 0 : -FAR,
    ...matrixArguments(to),
    [to.rows, to.cols],
    ...scaleArguments(times, root ? 1 : 0),
    ...scaleArguments(over, 0),
    ...(order ? [order.rows, order.stride] : []),
    ...(failure ? [task.status] : []),
  ]);
}

export interface LoadOptions {
  readonly part?: Part;
  /** By default nothing is scaled. */
  readonly scaling?: Scaling | undefined;
  /** Rounds sides up to whole vectors, which GEMM is faster on: with zeros, or with the identity's elements. */
  readonly pad?: 'rows' | 'zeros' | 'identity';
  readonly order?: Order | undefined;
}

export interface Loaded {
  readonly matrix: Matrices;
  readonly scale: Scale | undefined;
}

/** A side, as `pad` leaves it. */
export const padded = (side: number): number => roundUp(side, 4);

/** A working copy, in which NaN and infinity are zeros. They are reported. */
export function load(
  task: Task,
  from: Members,
  { part = 'all', scaling, pad, order }: LoadOptions = {},
): Loaded {
  const [rows, cols] = [
    pad ? padded(from.rows) : from.rows,
    pad && pad !== 'rows' ? padded(from.cols) : from.cols,
  ];
  const matrix = task.matrices(rows, cols, countIn(from));
  const scale = scaling && survey(task, from, part, scaling);
  transfer(task, from, matrix, {
    part,
    over: scale,
    padsWithOnes: pad === 'identity',
    order,
    failure: 'NOT_FINITE',
  });
  return { matrix, scale };
}

/** Writes results, which may be the corner of larger working matrices. Overflow is reported. */
export function store(task: Task, from: Members, to: Members, options: StoreOptions = {}): void {
  transfer(task, from, to, { ...options, failure: 'OVERFLOWED' });
}

/** Fills `to` from the corner of `from`, and with zeros where it is larger. The two share no element. */
export function copyMatrices(task: Task, from: Members, to: Members, part: Part = 'all'): void {
  transfer(task, from, to, { part });
}

export function setIdentity(task: Task, a: Members, order?: Order): void {
  transfer(task, a, a, { part: 'identity', order });
}
