/** What the arrays suite times, as each library's users would write it. Every call makes a new result. */
import type * as Jax from '@jax-js/jax';
import {
  argmax,
  argsort,
  astype,
  copy,
  cumulativeSum,
  map,
  sort,
  sum,
  topK,
  type NdArray,
  type Random,
} from '@warpline/array';
import type { Numpy, NumpyArray } from '../peers/numpy-ts.js';
import { randomFloats } from '../random.js';
import {
  elements,
  greatest,
  isCumulativeSum,
  isNormal,
  isSorted,
  isStableOrder,
  reduced,
  type Check,
} from './checks.js';

/** `x` and `y` hold normal draws in the case's shape, and `row` is as long as their last axis. */
export interface Operands<Array> {
  readonly x: Array;
  readonly y: Array;
  readonly row: Array;
}

export interface Operation {
  readonly name: string;
  /** Whether it is timed on matrices of drawn shapes, and not on one long vector. */
  readonly drawn?: boolean;
  warpline(operands: Operands<NdArray<'f32'>>, random: Random): NdArray<'f32' | 'i32' | 'u32'>;
  readonly isRight: Check;
  readonly torch: string;
  readonly cupy: string;
  numpyTs(operands: Operands<NumpyArray>, np: Numpy): unknown;
  /** It is compiled by `jit`. */
  jax(operands: Operands<Jax.Array>, jax: typeof Jax): Jax.Array | Jax.Array[];
}

function reductions(name: 'sum' | 'argmax'): Operation[] {
  return Object.entries({ all: undefined, rows: 1, columns: 0 }).map(([of, axis]) => ({
    name: `${name} of ${of}`,
    drawn: true,
    warpline: ({ x }) => (name === 'sum' ? sum(x, { axis }) : argmax(x, { axis })),
    isRight: reduced(name, axis),
    torch: `x.${name}(${axis ?? ''})`,
    cupy: `x.${name}(${axis ?? ''})`,
    numpyTs: ({ x }, np) => np[name](x, axis),
    jax: ({ x }, { numpy }) => numpy[name](x, axis),
  }));
}

export const OPERATIONS: readonly Operation[] = [
  {
    name: 'x + y',
    drawn: true,
    warpline: ({ x, y }) => map((a, b) => a + b, [x, y]),
    isRight: elements(({ x, y }, at) => x[at]! + y[at]!),
    torch: 'x + y',
    cupy: 'x + y',
    numpyTs: ({ x, y }) => x.add(y),
    jax: ({ x, y }) => x.add(y),
  },
  {
    name: 'x - row',
    drawn: true,
    warpline: ({ x, row }) => map((a, b) => a - b, [x, row]),
    isRight: elements(({ x, y, columns }, at) => x[at]! - y[at % columns]!),
    torch: 'x - row',
    cupy: 'x - row',
    numpyTs: ({ x, row }) => x.subtract(row),
    jax: ({ x, row }) => x.sub(row),
  },
  {
    name: 'astype to i32',
    drawn: true,
    warpline: ({ x }) => astype(x, 'i32'),
    isRight: elements(({ x }, at) => Math.trunc(x[at]!)),
    torch: 'x.to(xp.int32)',
    cupy: 'x.astype(xp.int32)',
    numpyTs: ({ x }) => x.astype('int32'),
    jax: ({ x }, { numpy }) => x.astype(numpy.int32),
  },
  {
    name: 'transposing copy',
    drawn: true,
    warpline: ({ x }) => copy(x.T),
    isRight: elements(({ x, rows, columns }, at) => x[(at % rows) * columns + Math.floor(at / rows)]!),
    torch: 'x.T.contiguous()',
    cupy: 'xp.ascontiguousarray(x.T)',
    numpyTs: ({ x }, np) => np.ascontiguousarray(x.T),
    // A transpose alone would stay a view.
    jax: ({ x }) => x.transpose().neg(),
  },
  ...reductions('sum'),
  ...reductions('argmax'),
  {
    name: '(x - 1) * x + exp(x)',
    warpline: ({ x }) => map((a) => (a - 1) * a + Math.exp(a), [x]),
    isRight: elements(({ x }, at) => (x[at]! - 1) * x[at]! + Math.exp(x[at]!)),
    torch: '(x - 1) * x + xp.exp(x)',
    cupy: '(x - 1) * x + xp.exp(x)',
    numpyTs({ x }: Operands<NumpyArray>, np: Numpy): NumpyArray {
      const less = x.subtract(1);
      const steps = [less, less.multiply(x), np.exp(x)] as const;
      const result = steps[1].add(steps[2]);
      for (const step of steps) step.dispose();
      return result;
    },
    jax: ({ x }, { numpy }) => x.ref.sub(1).mul(x.ref).add(numpy.exp(x)),
  },
  {
    name: 'cumulativeSum',
    warpline: ({ x }) => cumulativeSum(x),
    isRight: isCumulativeSum,
    torch: 'x.cumsum(0)',
    cupy: 'x.cumsum()',
    numpyTs: ({ x }, np) => np.cumsum(x),
    jax: ({ x }, { numpy }) => numpy.cumsum(x),
  },
  {
    name: 'normal',
    warpline: ({ x }, random) => random.normal(x.shape),
    isRight: isNormal,
    torch: 'xp.randn_like(x)',
    cupy: 'xp.random.standard_normal(x.shape, dtype=xp.float32)',
    numpyTs: ({ x }, np) => np.random.randn(x.size),
    jax: ({ x, row }, { numpy, random }) =>
      random.normal(random.key(row.slice(0).astype(numpy.uint32)), x.shape),
  },
  {
    name: 'topK of 100',
    warpline: ({ x }) => topK(x, 100).values,
    isRight: greatest(100),
    torch: 'x.topk(100)',
    cupy: 'x.argpartition(-100)',
    numpyTs: ({ x }, np) => np.argpartition(x, x.size - 100),
    jax: ({ x }, { lax }) => lax.topK(x, 100),
  },
  {
    name: 'sort',
    warpline: ({ x }) => sort(x),
    isRight: isSorted,
    torch: 'x.sort(stable=True)',
    cupy: 'xp.sort(x)',
    numpyTs: ({ x }, np) => np.sort(x),
    jax: ({ x }, { numpy }) => numpy.sort(x),
  },
  {
    name: 'argsort',
    warpline: ({ x }) => argsort(x),
    isRight: isStableOrder,
    torch: 'x.argsort(stable=True)',
    cupy: 'xp.argsort(x)',
    numpyTs: ({ x }, np) => np.argsort(x),
    jax: ({ x }, { numpy }) => numpy.argsort(x),
  },
];

export interface Case {
  readonly operation: Operation;
  readonly shape: readonly number[];
}

/**
 * A drawn operation gets `draws` matrices of at most `count` elements. The logarithm of their rows is uniform, and
 * each draw has a share of its range, so that tall, square and wide ones all occur.
 */
export function drawCases(count: number, draws: number, seed: number): Case[] {
  const fractions = randomFloats(OPERATIONS.length * draws, seed).map((value) => (value + 1) / 2);
  return OPERATIONS.flatMap((operation, index) => {
    if (!operation.drawn) return [{ operation, shape: [count] }];
    return Array.from({ length: draws }, (_, draw) => {
      const side = 2 * (count / 4) ** ((draw + fractions[index * draws + draw]!) / draws);
      const short = Math.floor(Math.min(side, count / side));
      const shape = [short, Math.floor(count / short)];
      return { operation, shape: side * side < count ? shape : shape.reverse() };
    });
  });
}
