/** Finds the largest elements of matrices, from which the powers of two that scale them follow. */
import type { BufferView } from '@warpline/core';
import { precisionOf, template } from '@warpline/kit';
import { kernelCode, SCALINGS } from './kernel-code.js';
import { PART_CODE, PARTS, type Part } from './parts.js';
import type { Task } from './task.js';
import { countIn, matrixArguments, matrixParameters, type Members } from './views.js';

/**
 * `unit` brings the largest element of each member into [1, 4), and `columns` that of each column. `range` scales only a
 * member that is near overflow, or small.
 */
export type Scaling = 'unit' | 'columns' | 'range';

/** The powers of two that matrices were divided by, which follow from their largest elements. */
export interface Scale {
  /** The `size_bits` of the largest finite element of each member, or of each column. */
  readonly largest: BufferView;
  readonly memberStride: number;
  readonly colStride: number;
  readonly scaling: number;
}

/** A batch whose members are no wider than this gets small groups, since most of a large one would idle. */
export const THIN = 8;

/** A group's tile, and the work-items for each of its columns. */
const TILES = {
  gpu: { across: 32, rows: 256, down: 8 },
  thin: { across: THIN, rows: 256, down: 4 },
  cpu: { across: 256, rows: 64, down: 1 },
};

/** A work-item keeps to one column of its group's tile. */
const ON_GPU = `
    uint id = get_local_id(0);
    bool along_rows = abs(a_at.z) <= abs(a_at.y);
    uint across = along_rows ? id % ACROSS : id / DOWN, down = along_rows ? id / ACROSS : id % DOWN;
    uint col = first_col + across, most = 0;
    if (id < ACROSS) found[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll 8
    for (uint row = first + down; row < end; row += DOWN) {
      value x = is_read(part, size, row, col) ? AT(a, member, row, col) : from_real(0);
      most = max(most, finite_bits(x, part.w && row == col));
    }
    if (most > 0) atomic_max(&found[across * strides.y], most);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < ACROSS && found[id] > 0) atomic_max(&largest[member * strides.x + (first_col + id) * strides.y], found[id]);`;

const ON_CPU = `
    uint cols = min(size.y - first_col, (uint)ACROSS);
    for (uint j = 0; j < cols; j++) found[j] = 0;
    for (uint row = first; row < end; row++) {
      // The columns of the tile at which this row's part begins and ends.
      long diagonal = (long)row - first_col;
      uint begin = clamp(diagonal + part.x, 0L, (long)cols), stop = clamp(diagonal + part.y + 1, 0L, (long)cols);
      global const element *line = &AT(a, member, row, first_col);
      for (uint j = begin; j < stop; j++) found[j] = max(found[j], finite_bits(line[(int)j * a_at.z], part.w && j == diagonal));
    }
    for (uint j = 0; j < cols; j++) atomic_max(&largest[member * strides.x + (first_col + j) * strides.y], found[j]);`;

const surveyKernel = template<keyof typeof TILES>(
  'survey',
  (precision, kind) => `${kernelCode(precision)}${PART_CODE}
  enum { ACROSS = ${TILES[kind].across}, DOWN = ${TILES[kind].down}, ROWS = ${TILES[kind].rows} };

  uint finite_bits(value x, bool is_real) {
    uint bits = size_bits(is_real ? from_real(real_part(x)) : x);
    return bits >> EXPONENT_SHIFT <= 2 * BIAS ? bits : 0;
  }

  kernel void survey(${matrixParameters('a')}, uint2 size, int4 part, global uint *largest, uint2 strides) {
    local uint found[ACROSS];
    uint member = get_group_id(2), first_col = get_group_id(0) * ACROSS, first = get_group_id(1) * ROWS;
    uint end = min(first + ROWS, size.x);
    ${kind === 'cpu' ? ON_CPU : ON_GPU}
  }`,
);

export function survey(task: Task, a: Members, part: Part, scaling: Scaling): Scale {
  const [memberStride, colStride] = scaling === 'columns' ? [a.cols, 1] : [1, 0];
  const largest = task.alloc('u32', countIn(a) * memberStride);
  task.executor.clear(largest);
  const kind = task.info.kind === 'cpu' ? 'cpu' : countIn(a) > 1 && a.cols <= THIN ? 'thin' : 'gpu';
  const { across, rows, down } = TILES[kind];
  const groups = [Math.ceil(a.cols / across), Math.ceil(a.rows / rows), countIn(a)];
  task.executor.launch(
    surveyKernel(precisionOf(a.buffer.dtype), kind),
    { groups, local: [kind === 'cpu' ? 1 : across * down, 1, 1] },
    [...matrixArguments(a), [a.rows, a.cols], PARTS[part], largest, [memberStride, colStride]],
  );
  return {
    largest,
    memberStride,
    colStride,
    scaling: scaling === 'range' ? SCALINGS.TO_RANGE : SCALINGS.TO_UNIT,
  };
}
