/**
 * GEMM with no tiles in local memory, for products that memory bounds: few rows or columns, little depth, or tiny
 * members. A work-item reads its own patches of A and B. How a group's work-items divide among rows, columns, slices of
 * the depth and members is an argument, so one kernel fits many shapes.
 */
import { sizeOf } from '@warpline/core';
import { quadOf, repeat, template, type Precision } from '@warpline/kit';
import { frameCode, type Frame } from '../frame.js';
import { operandParameters, operandStart, type Runs } from '../product.js';

export type DirectParameters = {
  /** The part of C that a work-item holds in registers. */
  readonly itemRows: number;
  readonly itemCols: number;
  readonly groupSize: number;
  /** Steps of four in depth whose loads are in flight together. */
  readonly unroll: number;
};

export type Axis = 'rows' | 'cols' | 'depth';

export interface Access {
  /** Along each axis, a work-item takes four neighbours, or else every so-manyth, which suits unaligned memory. */
  readonly inRuns: Readonly<Record<Axis, boolean>>;
  /** The direction in which each operand is read four at a time. */
  readonly a: Runs;
  readonly b: Runs;
}

interface Configuration {
  readonly parameters: DirectParameters;
  readonly access: Access;
  /** Whether several work-items share the depth of an element. */
  readonly sliced: boolean;
  readonly frame: Frame;
}

/** The bytes of sums that each work-item hands over at once. */
export const HANDED_BYTES = 64;

export function passOf({ valueDtype }: Precision): number {
  return HANDED_BYTES / sizeOf(valueDtype);
}

/** Defines `name_fetch`, which gives a quad of lines at each of the work-item's four depths. Those from `count` on are zero. */
function fetchCode(precision: Precision, name: 'a' | 'b', axis: Axis, runs: Runs): string {
  const line = (lane: number): string =>
    `min(first + ${axis}_place(own, 4 * quad_index + ${lane}), shape.rows - 1) * shape.row_stride`;
  const depth = (step: number): string => `depth_place(slice, ${step})`;
  const guarded = (step: number, value: string): string =>
    `whole || ${depth(step)} < count ? ${value} : (quad)(0)`;
  const loads = {
    lines: repeat(
      4,
      (step) =>
        `patch[${step}] = ${guarded(step, `${name}_load_quad(from + (min(first + ${axis}_place(own, 4 * quad_index), (shape.rows - 1) & ~3u) + ${depth(step)} * shape.col_stride))`)};`,
    ),
    depth: `
      ${repeat(4, (lane) => `quad run${lane} = ${guarded(0, `${name}_load_quad(from + (${line(lane)} + ${depth(0)}))`)};`)}
      ${repeat(4, (step) => `patch[${step}] = ${quadOf((lane) => precision.lane(`run${lane}`, step))};`)}`,
    none: repeat(
      4,
      (step) =>
        `patch[${step}] = ${guarded(
          step,
          quadOf((lane) => `${name}_load(from + (${line(lane)} + ${depth(step)} * shape.col_stride))`),
        )};`,
    ),
  };
  // A line past the edge repeats the last, and is never used.
  return `
    void ${name}_fetch(quad *patch, global const ${name}_element *from, Shape shape, uint first, Place own, uint quad_index,
                       Place slice, bool whole, uint count) {
      ${loads[runs]}
      ${repeat(4, (step) => `patch[${step}] = conjugate_quad_if(shape.conjugate, patch[${step}]);`)}
    }`;
}

/** Adds the products of `turns` steps from `start`. The operand that is read from far away goes first. */
function stepsCode(
  precision: Precision,
  { itemRows, itemCols }: DirectParameters,
  turns: number,
  whole: boolean,
): string {
  const fetch = (name: 'a' | 'b'): string => {
    const [held, first, own, quads] =
      name === 'a'
        ? ['rows', 'first_row', 'down', itemRows / 4]
        : ['cols', 'first_col', 'across', itemCols / 4];
    return repeat(turns, (turn) =>
      repeat(
        quads,
        (index) =>
          `${name}_fetch(${held}[${turn}][${index}], ${name} + ${turn} * span * ${name}_shape.col_stride, ${name}_shape, ${first}, ${own}, ${index}, slice, ${whole}, k - start);`,
      ),
    );
  };
  return `
        quad rows[${turns}][ROW_QUADS][4], cols[${turns}][COL_QUADS][4];
        ${itemRows >= itemCols ? `${fetch('b')}\n${fetch('a')}` : `${fetch('a')}\n${fetch('b')}`}
        #pragma unroll
        for (uint step = 0; step < ${4 * turns}; step++) {
          #pragma unroll
          for (uint i = 0; i < ROW_QUADS; i++) {
            #pragma unroll
            for (uint j = 0; j < COL_QUADS; j++) {
              ${repeat(4, (lane) => `sums[4 * i + ${lane}][j] = multiply_add_quad(spread(${precision.lane('rows[step / 4][i][step % 4]', lane)}), cols[step / 4][j][step % 4], sums[4 * i + ${lane}][j]);`)}
            }
          }
        }
        a += ${turns} * span * a_shape.col_stride;
        b += ${turns} * span * b_shape.col_stride;`;
}

export const directKernel = template<Configuration>(
  'gemm_direct',
  (precision, { parameters, access, sliced, frame }) => {
    const { itemRows, itemCols, groupSize, unroll } = parameters;
    const framing = frameCode(
      precision,
      frame,
      ['(down.count * 4 * ROW_QUADS)', '(across.count * 4 * COL_QUADS)'],
      'min(member, members - 1)',
    );
    const [row, col] = [
      (i: string | number): string => `first_row + rows_place(down, ${i})`,
      (j: string | number): string => `first_col + cols_place(across, ${j})`,
    ];
    const sumAt = (index: number): string =>
      precision.lane(`sums[${Math.floor(index / itemCols)}][${(index % itemCols) >> 2}]`, index % 4);
    const pass = passOf(precision);

    const ownStores = repeat(
      itemRows,
      (i) => `
      if (member < members && ${row(i)} < c_shape.rows) {
        ${
          access.inRuns.cols
            ? repeat(itemCols / 4, (j) => framing.update(row(i), col(4 * j), `sums[${i}][${j}]`))
            : repeat(itemCols, (j) => framing.updateOne!(row(i), col(j), sumAt(i * itemCols + j)))
        }
      }`,
    );
    // The slices hand over their sums, and take turns at adding up those of one element.
    const sharedStores = repeat(
      (itemRows * itemCols) / pass,
      (turn) => `
      ${turn > 0 ? 'barrier(CLK_LOCAL_MEM_FENCE);' : ''}
      ${repeat(pass, (index) => `handed[${index} * PITCH + id] = ${sumAt(turn * pass + index)};`)}
      barrier(CLK_LOCAL_MEM_FENCE);
      #pragma unroll 1
      for (uint index = slice.index; index < ${pass}; index += slice.count) {
        uint at = ${turn * pass} + index, row = ${row(`at / ${itemCols}`)}, col = ${col(`at % ${itemCols}`)};
        if (member < members && row < c_shape.rows && col < c_shape.cols) {
          value total = add_slices(handed + (index * PITCH + id - (slice.index << slice_shift)), slice.count, slice_shift);
          ${framing.updateOne!('row', 'col', 'total')}
        }
      }`,
    );

    return `
    enum { GROUP_SIZE = ${groupSize}, PITCH = GROUP_SIZE + 1, ROW_QUADS = ${itemRows / 4}, COL_QUADS = ${itemCols / 4} };
    ${framing.functions}

    // A work-item's place among those that divide an axis.
    typedef struct { uint index, count; } Place;
    Place place_of(uint bits, uint shift) { return (Place){(get_local_id(0) >> shift) & ((1u << bits) - 1), 1u << bits}; }

    // Where its "nth" element lies along each axis.
    ${(['rows', 'cols', 'depth'] as const)
      .map(
        (axis) =>
          `uint ${axis}_place(Place own, uint nth) { return ${access.inRuns[axis] ? '(nth / 4 * own.count + own.index) * 4 + nth % 4' : 'nth * own.count + own.index'}; }`,
      )
      .join('\n')}
    ${fetchCode(precision, 'a', 'rows', access.a)}
    ${fetchCode(precision, 'b', 'cols', access.b)}

    value add_slices(local const value *from, uint count, uint shift) {
      value even = from_real(0), odd = even;
      #pragma unroll 4
      for (uint i = 0; i < count; i += 2) {
        even += from[i << shift];
        odd += from[(i + 1) << shift];
      }
      return even + odd;
    }

    kernel void gemm_direct(${framing.parameters}, ${operandParameters('a')}, ${operandParameters('b')}, uint members,
                            uint row_bits, uint row_shift, uint col_bits, uint col_shift, uint slice_bits, uint slice_shift) {
      ${sliced ? `local value handed[${pass} * PITCH];` : ''}
      Place down = place_of(row_bits, row_shift), across = place_of(col_bits, col_shift), slice = place_of(${sliced ? 'slice_bits' : 0}, slice_shift);
      uint id = get_local_id(0), member_shift = row_bits + col_bits + slice_bits;
      uint member = (uint)get_group_id(2) * (GROUP_SIZE >> member_shift) + (id >> member_shift);
      ${framing.setup}
      a += ${operandStart('a', frame.listed)} + first_depth * a_shape.col_stride;
      b += ${operandStart('b', frame.listed)} + first_depth * b_shape.col_stride;
      if (member >= members || ${row(0)} >= c_shape.rows || ${col(0)} >= c_shape.cols) k = 0;

      quad sums[4 * ROW_QUADS][COL_QUADS] = {0};
      uint start = 0, span = 4 * slice.count;
      #pragma unroll 1
      for (; start + ${unroll} * span <= k; start += ${unroll} * span) {
        ${stepsCode(precision, parameters, unroll, true)}
      }
      #pragma unroll 1
      for (; start < k; start += span) {
        ${stepsCode(precision, parameters, 1, false)}
      }
      ${sliced ? sharedStores : ownStores}
    }`;
  },
);
