/**
 * The reduce template. Each group folds one stretch of the input, and a last group folds their results. The
 * order depends only on the length, alignment and parameters, so results repeat bit for bit.
 */
import type { BufferView } from '@warpline/core';
import type { Job } from '../executor.js';
import {
  dividesIntoQuads,
  VECTOR_CODE,
  vectorArguments,
  vectorParameters,
  type StoredVector,
} from '../operands/stored-vector.js';
import { parametersFor } from '../parameters/lookup.js';
import { groupFlaw, powersOfTwo, type Tunable } from '../parameters/tunable.js';
import { SHIPPED } from './shipped.js';
import { FOLD_CODE, loopInRuns, repeat, RUN_TURNS, unrolledLoop } from './snippets.js';
import { template } from './template.js';

/**
 * OpenCL C that defines a type `State` of at most four reals or two doubles, and over it `identity()`,
 * `lift(x, y, index)`, `merge(a, b)` and `finish(total, addend)`.
 */
export type Reduction = string;

const RESULT_TYPES = {
  u32: 'uint',
  f16: 'half',
  f32: 'float',
  f64: 'double',
  c64: 'float2',
  c128: 'double2',
};

/** What a reduction can store. */
export type ResultDtype = keyof typeof RESULT_TYPES;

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

/** Its size is the number of elements. */
export const REDUCE: Tunable<ReduceParameters> = {
  name: 'reduce',
  shipped: SHIPPED,
  choices: { groupSize: [1, ...powersOfTwo(32, 1024)], unroll: [1, 2, 4, 8], groups: powersOfTwo(64, 16384) },
  buckets: { small: 0, medium: 2 ** 14, large: 2 ** 22 },
  flaw: ({ groupSize }, info, precision) => groupFlaw(info, precision, groupSize, 4 * groupSize),
};

function common(reduction: Reduction, { groupSize, unroll }: ReduceParameters): string {
  return `
    enum { GROUP_SIZE = ${groupSize}, UNROLL = ${unroll} };
    ${reduction}
    ${FOLD_CODE}`;
}

interface Stage {
  readonly reduction: Reduction;
  readonly parameters: ReduceParameters;
}

const stretchKernel = template<Stage & { inputs: number; quads: boolean; deep: boolean }>(
  'reduce_stretch',
  (precision, { reduction, parameters, inputs, quads, deep }) => {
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

    return `${VECTOR_CODE}
      ${common(reduction, parameters)}
      kernel void reduce_stretch(global void *partials, uint n, uint stretch, ${['x', 'y'].slice(0, inputs).map(vectorParameters).join(', ')}) {
        local State states[GROUP_SIZE];
        uint id = get_local_id(0), begin = get_group_id(0) * stretch, end = min(begin + stretch, n);
        State total = identity();
        ${loops}
        total = fold(states, total, id, GROUP_SIZE, 1);
        if (id == 0) ((global State *)partials)[get_group_id(0)] = total;
      }`;
  },
);

const finalKernel = template<Stage & { result: ResultDtype }>(
  'reduce_final',
  (_, { reduction, parameters, result }) => `
    ${common(reduction, parameters)}
    kernel void reduce_final(global const void *partials, uint count, global ${RESULT_TYPES[result]} *out, real addend) {
      local State states[GROUP_SIZE];
      uint id = get_local_id(0);
      State total = identity();
      ${loopInRuns('i', { begin: 'id', end: 'count', step: 'GROUP_SIZE' }, 'total = merge(total, ((global const State *)partials)[i]);', 'identity()')}
      total = fold(states, total, id, GROUP_SIZE, 1);
      if (id == 0) ${result === 'f16' ? 'vstore_half(finish(total, addend), 0, out)' : '*out = finish(total, addend)'};
    }`,
);

/** Reduces one vector, or two of one length, into `out`. */
export function reduce(
  job: Job,
  reduction: Reduction,
  vectors: readonly StoredVector[],
  out: BufferView,
  addend: number,
): void {
  const { precision, executor } = job;
  const { length } = vectors[0]!;
  const parameters = parametersFor(job, REDUCE, length);
  const turn = Math.max(MIN_STRETCH, 4 * parameters.groupSize * parameters.unroll);
  const stretch = Math.max(1, Math.ceil(length / parameters.groups / turn)) * turn;
  const groups = Math.ceil(length / stretch);
  const local = parameters.groupSize;

  executor.withScratch('u8', groups * MAX_STATE_BYTES, (partials) => {
    const kernel = stretchKernel(precision, {
      reduction,
      parameters,
      inputs: vectors.length,
      quads: vectors.every(dividesIntoQuads),
      deep: stretch / local > RUN_TURNS,
    });
    executor.launch(kernel, { groups, local }, [
      partials,
      length,
      stretch,
      ...vectors.flatMap(vectorArguments),
    ]);
    executor.launch(
      finalKernel(precision, { reduction, parameters, result: out.dtype as ResultDtype }),
      { groups: 1, local },
      [partials, groups, out, addend],
    );
  });
}
