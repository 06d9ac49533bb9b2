/** `put` and `scatterAdd`, which give what a loop over the indices would. */
import { formatOf, type Dtype, type Scalar } from '@warpline/core';
import { invalid, type Executor } from '@warpline/kit';
import { checkSize } from '../allocate.js';
import { Call, overlap, type StreamOption } from '../call.js';
import type { IntegerDtype } from '../dtypes.js';
import { copyElements } from '../elementwise/copy.js';
import { broadcastsTo, broadcastStrides, showShape } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import { scatterInOrder, suitsInOrder } from './in-order.js';
import { checkIndices, choiceOf, withSortedSlots, type Indexing } from './indices.js';
import { blockOf, type Block } from './places.js';
import { addBySegments, sumPrecision } from './segments.js';
import { transfer, type Route } from './transfer.js';
import { checkValues, isScalar, withValues } from './values.js';

/** What `put` and `scatterAdd` take. */
interface ScatterOptions extends StreamOption {
  /** Without it, the array counts as flat, in row-major order. */
  readonly axis?: number | undefined;
}

type Scatter = (executor: Executor, indexing: Indexing, from: Block, to: Block) => void;

const LAST_OF_EACH_SLOT: Route = {
  definitions: '',
  parameters: 'uint limit, global const uint *slots, global const uint *numbers',
  statements: `uint source = numbers[at.middle], target = slots[at.middle];
      bool is_last = at.middle == extents.middle - 1;
      bool is_routed = (target < limit) & (is_last | (slots[at.middle + !is_last] != target));`,
  covers: 'from',
};

const replace: Scatter = (executor, indexing, from, to) => {
  if (suitsInOrder(executor, indexing)) return scatterInOrder(executor, indexing, from, to);
  withSortedSlots(executor, indexing, (slots, numbers) =>
    transfer(executor, LAST_OF_EACH_SLOT, { from, to }, [], () => [indexing.limit, slots, numbers]),
  );
};

/** The terms that one f32 sum takes one by one. Far more would meet a sum too large for them to change. */
const LONGEST_LOOP = 2 ** 16;

const add: Scatter = (executor, indexing, from, to) => {
  const { dtype } = to.buffer;
  const { category, compute } = formatOf(dtype);
  const precision = sumPrecision(dtype, dtype);
  const longestLoop = compute === 'f32' ? LONGEST_LOOP : Infinity;
  // A 16-bit float is rounded once, so its sum cannot rest in the array between terms.
  const longestInPlace = category === 'float' && precision.valueDtype !== dtype ? 1 : longestLoop;
  if (suitsInOrder(executor, indexing) && indexing.indices.size <= longestInPlace)
    scatterInOrder(executor, indexing, from, to, precision);
  else addBySegments(executor, indexing, from, to, category === 'float' ? longestLoop : 0);
};

/** Lends `use` the operand, or a copy if writing `x` could change it. */
function withApart(call: Call, operand: NdArray, x: NdArray, use: (operand: NdArray) => void): void {
  if (!overlap(operand, x)) return use(operand);
  call.withScratch(operand.dtype, operand.shape, (apart) => {
    copyElements(call.executor, operand, apart);
    use(apart);
  });
}

function scatter(
  name: string,
  run: Scatter,
  operands: { readonly x: NdArray; readonly indices: NdArray; readonly values: NdArray | Scalar },
  options: ScatterOptions | undefined,
): void {
  const { x, indices, values } = operands;
  const call: Call = Call.on(name, isScalar(values) ? { x, indices } : operands, options, ['axis', 'stream']);
  call.checkWritable('x', x);
  checkIndices(`${name}: indices`, indices);
  checkValues(name, 'x', x.dtype, values);
  const choice = choiceOf(name, x.shape, options?.axis);
  const { before, after, limit } = choice;
  const shape = choice.shapeWith(indices.shape);
  checkSize(name, shape);
  if (!isScalar(values) && !broadcastsTo(values.shape, shape)) {
    const hint =
      options?.axis === undefined && x.shape.length > 1 ? ' Without an axis, x counts as flat.' : '';
    const problem = `values is ${showShape(values.shape)}, which does not broadcast to ${showShape(shape)}`;
    throw invalid(`${name}: ${problem}, the shape that the indices choose from x.${hint}`);
  }
  withValues(call, x.dtype, values, (given) => {
    if (limit === 0 || shape.includes(0)) return;
    withApart(call, given, x, (from) =>
      withApart(call, indices, x, (apart) => {
        const spread = {
          buffer: from.buffer,
          shape,
          strides: broadcastStrides(from, shape),
          offset: from.offset,
        };
        const indexing = { indices: apart, limit, wraps: true };
        run(call.executor, indexing, blockOf(spread, before, after), blockOf(x, before, after));
      }),
    );
  });
}

/**
 * Writes `values` to the elements that `take` would read, and returns `x`. Of equal indices the last wins, and one that
 * is out of range is skipped.
 *
 * @example
 * put(cache, position, row, { axis: 0 }); // NumPy's cache[position] = row
 */
export function put<T extends Dtype>(
  x: NdArray<T>,
  indices: NdArray<IntegerDtype>,
  values: NdArray<NoInfer<T>> | Scalar<NoInfer<T>>,
  options?: ScatterOptions,
): NdArray<T> {
  scatter('put', replace, { x, indices, values }, options);
  return x;
}

/**
 * Adds `values` to the elements that `take` would read, in the order of the indices, and returns `x`. An index that is
 * out of range is skipped. An f32 sum of over 65,536 terms is taken in a fixed tree, so that it keeps its tail.
 *
 * @example
 * scatterAdd(sums, labels, points, { axis: 0 }); // NumPy's add.at(sums, labels, points)
 */
export function scatterAdd<T extends Dtype>(
  x: NdArray<T>,
  indices: NdArray<IntegerDtype>,
  values: NdArray<NoInfer<T>> | Scalar<NoInfer<T>>,
  options?: ScatterOptions,
): NdArray<T> {
  scatter('scatterAdd', add, { x, indices, values }, options);
  return x;
}
