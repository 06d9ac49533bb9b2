/** A deep product, or one with too little output to fill a GPU, is summed in parts, which a second kernel adds in a fixed order. */
import { FOLD_CODE, loopInRuns, ONE, quadOf, template, ZERO } from '@warpline/kit';
import type { Call } from '../../call.js';
import { denseMatrix, isDense, matrixArguments } from '../../operands/stored-matrix.js';
import { frameArguments, frameCode, frameOf, precisionFor, type Frame } from './frame.js';
import type { Operand, Product } from './product.js';

const GROUP_SIZE = 128;

/** `sharers` work-items add up each quad. */
const addKernel = template<{ frame: Frame; sharers: number }>(
  'gemm_add_parts',
  (precision, { frame, sharers }) => {
    const framing = frameCode(precision, frame);
    const sums = precision.complex ? quadOf((lane) => `from[${lane}]`) : '*(global const quad *)from';
    return `
    enum { GROUP_SIZE = ${GROUP_SIZE}, SHARERS = ${sharers}, QUADS = GROUP_SIZE / SHARERS, UNROLL = 4 };
    typedef quad State;
    State merge(State a, State b) { return a + b; }
    ${FOLD_CODE}
    ${framing.functions}

    kernel void gemm_add_parts(${framing.parameters}, global const value *parts, Shape a_shape, uint count) {
      local State states[GROUP_SIZE];
      ${framing.setup}
      uint index = get_group_id(0) * QUADS + get_local_id(0) % QUADS, sharer = get_local_id(0) / QUADS;
      uint across = a_shape.row_stride / 4, size = a_shape.rows * a_shape.row_stride;
      uint row = index / across, col = index % across * 4;
      parts += batch * count * size;
      // Beside a triangle of C, no part is written.
      int offset = col - row;
      if (k == 0 || 4 * index >= size || offset + 3 < c_shape.lowest || offset > c_shape.highest) count = 0;
      quad total = 0;
      ${loopInRuns('part', { begin: 'sharer', end: 'count', step: 'SHARERS' }, `global const value *from = parts + (part * size + 4 * index); total += ${sums};`)}
      total = fold(states, total, sharer, SHARERS, QUADS);
      // No early return for this: PoCL miscompiles one that comes before the barriers.
      bool changes = ${frame.triangular === 'c' ? 'k > 0 || !is_zero(beta - from_real(1))' : 'true'};
      if (changes && sharer == 0 && 4 * index < size) ${framing.update('row', 'col', 'total')}
    }`;
  },
);

/** `multiply` is given the parts as a batch. */
export function multiplyInParts(
  call: Call,
  product: Product,
  partDepth: number,
  multiply: (parts: Product) => void,
): void {
  const { precision, executor } = call;
  const { c, batchCount, offsets } = product;
  // Every part of a lone product reads the same operands, whatever stride their batch of one has.
  const [a, b] = [product.a, product.b].map((operand) =>
    batchCount > 1 || offsets ? operand : { ...operand, batchStride: 0 },
  ) as [Operand, Operand];
  const count = Math.ceil(a.cols / partDepth);
  // Whole quads are written, whose lanes past the edge are never used.
  const cols = Math.ceil(c.cols / 4) * 4;
  executor.withScratch(precision.valueDtype, batchCount * count * c.rows * cols, (storage) => {
    const parts = {
      ...denseMatrix(storage, c.rows, cols),
      batchStride: c.rows * cols,
      ...(isDense(c) ? {} : { lowest: c.lowest, highest: c.highest }),
    };
    multiply({
      ...product,
      a,
      b,
      c: parts,
      alpha: ONE,
      beta: ZERO,
      batchCount: batchCount * count,
      partDepth,
      epilogue: {},
    });
    const sharers = count >= 32 ? 16 : count >= 12 ? 4 : 1;
    const groups = Math.ceil((c.rows * cols) / 4 / (GROUP_SIZE / sharers));
    executor.launch(
      addKernel(precisionFor(call, product), { frame: frameOf(product), sharers }),
      { groups: [groups, 1, batchCount], local: [GROUP_SIZE, 1, 1] },
      [...frameArguments(call, product), ...matrixArguments(parts), count],
    );
  });
}
