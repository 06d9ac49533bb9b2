/** The kernel that adds up the sums of a product's parts or shares in a fixed order, and makes C of them. */
import type { BufferView } from '@warpline/core';
import { FOLD_CODE, loopInRuns, quadOf, template } from '@warpline/kit';
import type { Call } from '../../call.js';
import { frameArguments, frameCode, frameOf, precisionFor, type Frame } from './frame.js';
import { SHARES_TYPE, type Product, type Shares } from './product.js';

const GROUP_SIZE = 128;

/** Each finds the `count` sums for the quad at `row` and `col`, which start at `sums` and lie `size` apart. */
const PLACES = {
  parts: {
    parameter: 'uint count',
    code: `
      uint size = c_shape.rows * 4 * across;
      sums += batch * count * size + 4 * index;`,
  },
  shares: {
    parameter: 'Shares shares',
    code: `
      uint size = shares.rows * shares.cols, tile = (batch * shares.down + row / shares.rows) * shares.across + col / shares.cols;
      uint first = tile * shares.steps / shares.share, count = ((tile + 1) * shares.steps - 1) / shares.share + 1 - first;
      sums += (first + tile) * size + row % shares.rows * shares.cols + col % shares.cols;`,
  },
};

/** `sharers` work-items add up each quad. */
const addKernel = template<{ frame: Frame; sharers: number; of: keyof typeof PLACES }>(
  'gemm_add_sums',
  (precision, { frame, sharers, of }) => {
    const framing = frameCode(precision, frame);
    const sums = precision.complex ? quadOf((lane) => `from[${lane}]`) : '*(global const quad *)from';
    return `
    enum { GROUP_SIZE = ${GROUP_SIZE}, SHARERS = ${sharers}, QUADS = GROUP_SIZE / SHARERS, UNROLL = 4 };
    typedef quad State;
    State merge(State a, State b) { return a + b; }
    ${FOLD_CODE}
    ${SHARES_TYPE}
    ${framing.functions}

    kernel void gemm_add_sums(${framing.parameters}, global const value *sums, ${PLACES[of].parameter}) {
      local State states[GROUP_SIZE];
      ${framing.setup}
      uint index = get_group_id(0) * QUADS + get_local_id(0) % QUADS, sharer = get_local_id(0) / QUADS;
      uint across = (c_shape.cols + 3) / 4, row = index / across, col = index % across * 4;
      ${PLACES[of].code}
      // Beside a triangle of C, no part is written.
      int offset = col - row;
      if (k == 0 || row >= c_shape.rows || offset + 3 < c_shape.lowest || offset > c_shape.highest) count = 0;
      quad total = 0;
      ${loopInRuns('part', { begin: 'sharer', end: 'count', step: 'SHARERS' }, `global const value *from = sums + part * size; total += ${sums};`)}
      total = fold(states, total, sharer, SHARERS, QUADS);
      // No early return for this: PoCL miscompiles one that comes before the barriers.
      bool changes = ${frame.triangular === 'c' ? 'k > 0 || !is_zero(beta - from_real(1))' : 'true'};
      if (changes && sharer == 0 && row < c_shape.rows) ${framing.update('row', 'col', 'total')}
    }`;
  },
);

/** Where the sums are. An element has `count` of them in parts, and about as many in shares. */
type Sums = { readonly storage: BufferView; readonly count: number } & (
  { readonly of: 'parts' } | { readonly of: 'shares'; readonly layout: Shares['layout'] }
);

export function addSums(call: Call, product: Product, sums: Sums): void {
  const { c, batchCount } = product;
  const { of, storage, count } = sums;
  const sharers = count >= 32 ? 16 : count >= 12 ? 4 : 1;
  const groups = Math.ceil((c.rows * Math.ceil(c.cols / 4)) / (GROUP_SIZE / sharers));
  const args = frameArguments(call, product);
  args.push(storage, of === 'parts' ? count : sums.layout);
  call.executor.launch(
    addKernel(precisionFor(call, product), { frame: frameOf(product), sharers, of }),
    { groups: [groups, 1, batchCount], local: [GROUP_SIZE, 1, 1] },
    args,
  );
}
