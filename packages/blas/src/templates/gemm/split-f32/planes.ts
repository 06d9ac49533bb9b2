/**
 * Turns an operand into f16 planes. Each line is scaled by a power of two that puts its largest element between 2¹⁴
 * and 2¹⁵, and each element is split into a high half and a low one. Every 64 steps of depth become three blocks
 * of 64, so that an ordinary product of the planes sums low·high, high·low and then high·high.
 *
 * A complex operand has such blocks for its real parts and then for its imaginary ones, and B has its lines twice:
 * to give the real parts of C, and then the imaginary ones.
 */
import type { BufferView } from '@warpline/core';
import { quadOf, template, type Precision } from '@warpline/kit';
import type { Call } from '../../../call.js';
import { denseMatrix, isDense, MATRIX_CODE, shapeOf, transposed } from '../../../operands/stored-matrix.js';
import { runsOf, type Operand } from '../product.js';
import { SURVEY_CODE } from './survey.js';

export const BLOCK_DEPTH = 64;
export const TERMS = 3;

const GROUP_SIZE = 256;
/** A group takes this many steps of depth, and 8 lines or 128. */
const [LONG_REACH, SHORT_REACH] = [1024, 128];

interface Walk {
  /** Whether a quad lies along the depth. If not, it lies across four lines. */
  readonly alongDepth: boolean;
  readonly aligned: boolean;
}

/** The lines and the depth that a plane has room for. */
export function paddedSizeOf({ rows, cols }: Operand): [lines: number, depth: number] {
  return [Math.ceil(rows / 8) * 8, Math.ceil(cols / BLOCK_DEPTH) * BLOCK_DEPTH];
}

/** The size of an operand's planes. */
export function planeSizeOf({ complex }: Precision, name: 'a' | 'b', operand: Operand): [number, number] {
  const [lines, depth] = paddedSizeOf(operand);
  return [lines * (complex && name === 'b' ? 2 : 1), depth * TERMS * (complex ? 2 : 1)];
}

/** A work-item keeps to one line, or four, and takes a quad at each of several depths. */
function walkCode({ complex }: Precision, { alongDepth, aligned }: Walk): string {
  const entries = quadOf((lane) =>
    alongDepth ? `entry(x, shape, line, depth + ${lane})` : `entry(x, shape, line + ${lane}, depth)`,
  );
  const whole = 'conjugate_quad_if(shape.conjugate, load_quad(x + dense_position(shape, line, depth)))';
  return `
    ${MATRIX_CODE}
    ${SURVEY_CODE}
    enum { ALONG = ${Number(alongDepth)}, LINES = ALONG ? 8 : 128, REACH = ALONG ? ${LONG_REACH} : ${SHORT_REACH}, STEP = 1024 / LINES };

    uint own_slot(void) { return ALONG ? get_local_id(0) / 32 : get_local_id(0) % 32 * 4; }
    uint first_line(void) { return get_group_id(ALONG) * LINES; }
    uint first_depth(void) { return get_group_id(!ALONG) * REACH + (ALONG ? get_local_id(0) % 32 * 4 : get_local_id(0) / 32); }

    quad fetch(global const element *x, Shape shape, uint line, uint depth) {
      return ${aligned ? `line < shape.rows && depth < shape.cols ? ${whole} : (quad)(0)` : entries};
    }

    // These bits order as magnitudes do, with infinity and NaN last.
    uint4 size_of(quad x) {
      return ${complex ? 'max(as_uint4(x.lo) & 0x7fffffffu, as_uint4(x.hi) & 0x7fffffffu)' : 'as_uint4(x) & 0x7fffffffu'};
    }

    // Merges the lanes of all work-items into the totals of their lines.
    #define MERGE(operation, atomic, lanes, slots, totals) { \\
      if (get_local_id(0) < LINES) slots[get_local_id(0)] = 0; \\
      barrier(CLK_LOCAL_MEM_FENCE); \\
      local uint *slot = slots + own_slot(); \\
      if (ALONG) atomic(slot, operation(operation(lanes.x, lanes.y), operation(lanes.z, lanes.w))); \\
      else atomic(slot, lanes.x), atomic(slot + 1, lanes.y), atomic(slot + 2, lanes.z), atomic(slot + 3, lanes.w); \\
      barrier(CLK_LOCAL_MEM_FENCE); \\
      uint total = get_local_id(0) < LINES ? slots[get_local_id(0)] : 0; \\
      if (total) atomic(totals + (first_line() + get_local_id(0)), total); \\
    }`;
}

const measureKernel = template<Walk>(
  'gemm_measure_lines',
  (precision, walk) => `
    ${walkCode(precision, walk)}

    kernel void gemm_measure_lines(global const element *x, Shape shape, global uint *survey) {
      local uint slots[LINES];
      uint4 most = 0;
      #pragma unroll
      for (uint step = 0; step < REACH; step += STEP) {
        most = max(most, size_of(fetch(x, shape, first_line() + own_slot(), first_depth() + step)));
      }
      MERGE(max, atomic_max, most, slots, survey)
    }`,
);

/** Statements that put the quad `x` in its planes. */
function placeCode({ complex }: Precision, name: 'a' | 'b'): string {
  if (!complex) return 'put(to, block, x * scale);';
  const [re, im] = ['x.lo * scale', 'x.hi * scale'];
  if (name === 'a') return `put(to, block, ${re}); put(to + 3 * block, block, ${im});`;
  return `
    put(to, block, ${re}); put(to + 3 * block, block, -${im});
    to += pitch * (ALONG ? stride : 1);
    put(to, block, ${im}); put(to + 3 * block, block, ${re});`;
}

const splitKernel = template<Walk & { readonly name: 'a' | 'b' }>(
  'gemm_split_lines',
  (precision, { name, ...walk }) => `
    ${walkCode(precision, walk)}
    enum { DEPTH = ${BLOCK_DEPTH}, BLOCKS = ${TERMS * (precision.complex ? 2 : 1)} };
    uint sum(uint a, uint b) { return a + b; }

    void put(global ushort *to, uint block, float4 x) {
      ushort4 high, low;
      vstorea_half4(x, 0, (half *)&high);
      vstorea_half4(x - vloada_half4(0, (half *)&high), 0, (half *)&low);
      *(global ushort4 *)to = ${name === 'a' ? 'low' : 'high'};
      *(global ushort4 *)(to + block) = ${name === 'a' ? 'high' : 'low'};
      *(global ushort4 *)(to + 2 * block) = high;
    }

    kernel void gemm_split_lines(global const element *from, Shape shape, global const uint *sizes, global uint *counts,
                                 global uint *refused, global ushort *planes, uint pitch, uint stride) {
      local uint slots[LINES];
      uint line = first_line() + own_slot(), end = line < pitch ? (shape.cols + DEPTH - 1) / DEPTH * DEPTH : 0;
      uint4 most = 0, lossy = 0, large = 0;
      if (line < pitch) most = ALONG ? (uint4)(sizes[line]) : *(global const uint4 *)(sizes + line);
      if (any(is_extreme(most))) atomic_or(refused, 1);
      uint4 exponent = exponent_of(most);
      float4 scale = scale_of(exponent);

      #pragma unroll 4
      for (uint step = 0; step < REACH; step += STEP) {
        uint depth = first_depth() + step;
        quad x = fetch(from, shape, line, depth);
        uint4 size = size_of(x);
        lossy -= as_uint4(size != 0 & size < (exponent - EXACT_OCTAVES) << 23);
        large -= as_uint4(size >= (exponent - LARGE_OCTAVES) << 23);
        uint at = depth / DEPTH * (BLOCKS * DEPTH) + depth % DEPTH, block = ALONG ? DEPTH : DEPTH * stride;
        global ushort *to = planes + (ALONG ? line * stride + at : at * stride + line);
        if (depth < end) { ${placeCode(precision, name)} }
      }
      MERGE(sum, atomic_add, lossy, slots, counts)
      MERGE(sum, atomic_add, large, slots, counts + pitch)
    }`,
);

/** Lends `use` the planes of an operand, and fills in its `survey`. It sets `refused` for a line that cannot be scaled. */
export function withPlanes(
  { precision, executor }: Call,
  name: 'a' | 'b',
  operand: Operand,
  [survey, refused]: readonly [BufferView, BufferView],
  use: (planes: Operand) => void,
): void {
  const alongDepth = operand.colStride === 1;
  const aligned = isDense(operand) && runsOf(operand) === (alongDepth ? 'depth' : 'lines');
  const [pitch, depth] = paddedSizeOf(operand);
  const [rows, cols] = planeSizeOf(precision, name, operand);
  const groups = alongDepth
    ? [Math.ceil(depth / LONG_REACH), pitch / 8]
    : [Math.ceil(pitch / 128), Math.ceil(depth / SHORT_REACH)];
  const dims = { groups, local: [GROUP_SIZE, 1] };
  const source = [operand.storage, shapeOf(operand), survey.subarray(0, pitch)];
  executor.launch(measureKernel(precision, { alongDepth, aligned }), dims, source);
  executor.withScratch('f16', rows * cols, (planes) => {
    const targets = [
      survey.subarray(pitch),
      refused,
      planes.reinterpret('u16'),
      pitch,
      alongDepth ? cols : rows,
    ];
    executor.launch(splitKernel(precision, { name, alongDepth, aligned }), dims, [...source, ...targets]);
    use(alongDepth ? denseMatrix(planes, rows, cols) : transposed(denseMatrix(planes, cols, rows)));
  });
}
