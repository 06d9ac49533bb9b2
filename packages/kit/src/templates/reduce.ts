/**
 * The reduce template. Each group folds one stretch of the input, and a last group folds their results. A short input
 * takes one group and one launch. The order depends only on the length, alignment and parameters, so results repeat bit for bit.
 */
import type { BufferView, Dtype } from '@warpline/core';
import type { Job } from '../executor.js';
import {
  dividesIntoQuads,
  stepsOf,
  VECTOR_CODE,
  vectorParameters,
  type StoredVector,
} from '../operands/stored-vector.js';
import { parametersFor } from '../parameters/lookup.js';
import { groupFlaw, powersOfTwo, type Tunable } from '../parameters/tunable.js';
import { storeCode, typeNameOf } from '../prelude.js';
import { SHIPPED } from './shipped.js';
import { FOLD_CODE, loopInRuns, repeat, RUN_TURNS, unrolledLoop } from './snippets.js';
import { template } from './template.js';

/**
 * OpenCL C that defines a type `State` of at most four reals or two doubles, and over it `identity()`,
 * `lift(x, y, index)`, `merge(a, b)` and `finish(total, addend)`.
 */
export type Reduction = string;

type ReduceParameters = {
  readonly groupSize: number;
  /** Loads that a work-item has in flight. */
  readonly unroll: number;
  /** The most groups that share the input. */
  readonly groups: number;
};

const MAX_STATE_BYTES = 32;
/** Below this a group costs more to start and fold than its elements do. */
const MIN_STRETCH = 4096;
/** Up to this, one group ends sooner than a second launch would. */
const MOST_FOR_ONE_GROUP = 2 ** 14;

/** Its size is the number of elements. */
export const REDUCE: Tunable<ReduceParameters> = {
  name: 'reduce',
  shipped: SHIPPED,
  choices: { groupSize: [1, ...powersOfTwo(32, 1024)], unroll: [1, 2, 4, 8], groups: powersOfTwo(64, 16384) },
  buckets: { small: 0, medium: 2 ** 14, large: 2 ** 22 },
  flaw: ({ groupSize }, info, precision) => groupFlaw(info, precision, groupSize, 4 * groupSize),
};

interface Stage {
  readonly reduction: Reduction;
  readonly parameters: ReduceParameters;
  /** The dtype of the result, if this stage makes it. If not, each group leaves its state. */
  readonly result: Dtype | undefined;
}

/** A kernel whose `loops` merge a work-item's share into `total`. */
function stageCode(
  name: string,
  { reduction, parameters, result }: Stage,
  inputs: string,
  loops: string,
): string {
  // The result may lie among the inputs, so all of those are read first.
  const [outputs, ending] = result
    ? [
        `global ${typeNameOf(result)} *to, real addend`,
        `barrier(CLK_GLOBAL_MEM_FENCE); if (id == 0) ${storeCode(result, 'finish(total, addend)')}`,
      ]
    : ['global void *partials', 'if (id == 0) ((global State *)partials)[get_group_id(0)] = total;'];
  return `${VECTOR_CODE}
    enum { GROUP_SIZE = ${parameters.groupSize}, UNROLL = ${parameters.unroll} };
    ${reduction}
    ${FOLD_CODE}

    kernel void ${name}(${inputs}, ${outputs}) {
      local State states[GROUP_SIZE];
      uint id = get_local_id(0);
      State total = identity();
      ${loops}
      total = fold(states, total, id, GROUP_SIZE, 1);
      ${ending}
    }`;
}

const stretchKernel = template<Stage & { inputs: number; quads: boolean; deep: boolean }>(
  'reduce_stretch',
  (precision, stage) => {
    const { inputs, quads, deep } = stage;
    const second = inputs === 2 ? 'y' : 'x';
    const one = `total = merge(total, lift(get(x, x_steps, i), get(${second}, ${second}_steps, i), i));`;
    const four = `
    quad xs = get_quad(x, x_steps, i), ys = ${inputs === 2 ? 'get_quad(y, y_steps, i)' : 'xs'};
    ${repeat(4, (lane) => `State lane${lane} = lift(${precision.lane('xs', lane)}, ${precision.lane('ys', lane)}, i + ${lane});`)}
    total = merge(total, merge(merge(lane0, lane1), merge(lane2, lane3)));`;
    const loop: typeof unrolledLoop = deep ? (...args) => loopInRuns(...args, 'identity()') : unrolledLoop;
    const loops = quads
      ? `${loop('i', { begin: 'begin + 4 * id', end: '(end & ~3u)', step: '4 * GROUP_SIZE' }, four)}
       for (uint i = (end & ~3u) + id; i < end; i += GROUP_SIZE) ${one}`
      : loop('i', { begin: 'begin + id', end: 'end', step: 'GROUP_SIZE' }, one);
    const vectors = ['x', 'y'].slice(0, inputs).map(vectorParameters).join(', ');
    const share = 'uint begin = get_group_id(0) * stretch, end = min(begin + stretch, n);';
    return stageCode('reduce_stretch', stage, `uint n, uint stretch, ${vectors}`, share + loops);
  },
);

const finalKernel = template<Stage>('reduce_final', (_, stage) => {
  const merge = 'total = merge(total, ((global const State *)partials)[i]);';
  const loop = loopInRuns('i', { begin: 'id', end: 'count', step: 'GROUP_SIZE' }, merge, 'identity()');
  return stageCode('reduce_final', stage, 'global const void *partials, uint count', loop);
});

/** Reduces one vector, or two of one length, into the first element of `out`, which may be of any dtype. */
export function reduce(
  job: Job,
  reduction: Reduction,
  vectors: readonly StoredVector[],
  out: BufferView,
  addend = 0,
): void {
  const { precision, executor } = job;
  const { length } = vectors[0]!;
  const parameters = parametersFor(job, REDUCE, length);
  const local = parameters.groupSize;
  const turn = Math.max(MIN_STRETCH, 4 * local * parameters.unroll);
  const isShort = length <= Math.max(turn, MOST_FOR_ONE_GROUP);
  const stretch = isShort ? length : Math.ceil(length / parameters.groups / turn) * turn;
  const kernel = stretchKernel(precision, {
    reduction,
    parameters,
    result: isShort ? out.dtype : undefined,
    inputs: vectors.length,
    quads: vectors.every(dividesIntoQuads),
    // Fixed for the longest that is short, so that one kernel serves them all.
    deep: Math.max(stretch, isShort ? MOST_FOR_ONE_GROUP : 0) / local > RUN_TURNS,
  });
  const args: unknown[] = [length, stretch];
  for (const vector of vectors) args.push(vector.storage, stepsOf(vector));
  if (isShort) {
    args.push(out, addend);
    return executor.launch(kernel, { groups: 1, local }, args);
  }

  const groups = Math.ceil(length / stretch);
  executor.withScratch('u8', groups * MAX_STATE_BYTES, (partials) => {
    executor.launch(kernel, { groups, local }, [...args, partials]);
    const last = finalKernel(precision, { reduction, parameters, result: out.dtype });
    executor.launch(last, { groups: 1, local }, [partials, groups, out, addend]);
  });
}
