/**
 * One call of each routine that CLBlast has, in the argument order that it shares with CBLAS, and column-major
 * because cuBLAS is. Sizes are well past the caches.
 */
import { matrix, type Complex, type Matrix } from '@warpline/blas';
import type { BufferView } from '@warpline/core';

/** `length` random elements, times `scale`, with ones at `ones`. */
export interface Operand {
  readonly length: number;
  readonly written?: boolean;
  readonly scale?: number;
  readonly ones?: readonly number[];
}

export type Argument =
  | number
  | string
  | Operand
  | { readonly real: number }
  | { readonly scalar: Complex }
  | { readonly scalars: readonly number[] }
  | { readonly offsets: readonly number[] };

export interface Case {
  /** The CBLAS name. */
  readonly routine: string;
  readonly variant?: string;
  readonly size: string;
  readonly args: readonly Argument[];
  /** A reduction's name in `createBlas`, which can leave the result on the device as the peers do. */
  readonly reduction?: string;
  /** Makes the arguments of the same call in `createBlas`, which is then the one that is timed. */
  readonly named?: (buffers: readonly BufferView[]) => object;
  /** Whether cuBLAS is timed too. */
  readonly cublas?: boolean;
}

export function isOperand(argument: Argument): argument is Operand {
  return typeof argument === 'object' && 'length' in argument;
}

export function isComplex({ routine }: Case): boolean {
  return routine.startsWith('c');
}

const LAYOUT = 'column-major';
const PLAIN = 'no-transpose';
const LOWER = 'lower';

// In-place routines run many times over, so these keep the values from overflowing or dying away.
const [alpha, beta, realAlpha, realBeta] = [
  { scalar: { re: -1, im: 0 } },
  { scalar: { re: 0.5, im: 0 } },
  { real: -1 },
  { real: 0.5 },
];

const input = (length: number): Operand => ({ length });
const output = (length: number): Operand => ({ length, written: true });
const series = (count: number, term: (index: number) => number): number[] =>
  Array.from({ length: count }, (_, index) => term(index));

function nearIdentity(length: number, n: number, diagonal: (index: number) => number): Operand {
  return { length, scale: 0.1 / n, ones: series(n, diagonal) };
}

function vectorCases(n: number): Case[] {
  const size = String(n);
  const [x, y] = [
    [input(n), 1],
    [output(n), 1],
  ];
  const members = 64;
  const offsets = { offsets: series(members, (index) => (index * n) / members) };
  const reduction = (routine: string, inputs: number, cublas = false): Case => ({
    routine,
    size,
    cublas,
    reduction: routine.replace(/^(i?)[sc]/, '$1'),
    args: inputs === 1 ? [n, ...x] : [n, ...x, ...x],
  });
  return [
    { routine: 'saxpy', size, cublas: true, args: [n, alpha, ...x, ...y] },
    { routine: 'sscal', size, cublas: true, args: [n, alpha, ...y] },
    reduction('sdot', 2, true),
    reduction('snrm2', 1, true),
    reduction('isamax', 1, true),
    { routine: 'sswap', size, args: [n, ...y, ...y] },
    { routine: 'scopy', size, args: [n, ...x, ...y] },
    ...['cdotu', 'cdotc'].map((routine) => reduction(routine, 2)),
    ...['sasum', 'ssum', 'isamin', 'ismax', 'ismin'].map((routine) => reduction(routine, 1)),
    { routine: 'shad', size, args: [n, alpha, ...x, ...x, beta, ...y] },
    {
      routine: 'saxpyBatched',
      size: `${members} of ${n / members}`,
      args: [
        n / members,
        { scalars: series(members, () => -1) },
        input(n),
        offsets,
        1,
        output(n),
        offsets,
        1,
        members,
      ],
    },
  ];
}

const BESIDE_CUBLAS = ['ssymv', 'strmv', 'strsv'];

function matrixVectorCases(n: number): Case[] {
  const [length, k] = [4 * n, n / 4 - 1];
  const packed = (n * (n + 1)) / 2;
  const [size, bandSize] = [`${n}²`, `${length}, ${k + 1} diagonals`];
  const [x, y] = [
    [input(n), 1],
    [output(n), 1],
  ];
  const product = [...x, beta, ...y];
  const bandProduct = [input(n * n), k + 1, input(length), 1, beta, output(length), 1];
  const triangle = [LAYOUT, LOWER, PLAIN, 'non-unit'];
  const dense = nearIdentity(n * n, n, (index) => index * (n + 1));
  const each = (routines: string[], size: string, args: (complex: boolean) => Argument[]): Case[] =>
    routines.map((routine) => ({
      routine,
      size,
      cublas: BESIDE_CUBLAS.includes(routine),
      args: args(routine.startsWith('c')),
    }));
  const ger = [LAYOUT, n, n, alpha, ...x, ...x, output(n * n), n];
  return [
    ...[PLAIN, 'transpose'].map((variant) => ({
      routine: 'sgemv',
      variant,
      size,
      cublas: true,
      args: [LAYOUT, variant, n, n, alpha, input(n * n), n, ...product],
    })),
    { routine: 'sger', size, cublas: true, args: ger },
    ...each(['cgeru', 'cgerc'], size, () => ger),
    {
      routine: 'sgbmv',
      size: bandSize,
      args: [LAYOUT, PLAIN, length, length, n / 8 - 1, n / 8, alpha, ...bandProduct],
    },
    ...each(['ssymv', 'chemv'], size, () => [LAYOUT, LOWER, n, alpha, input(n * n), n, ...product]),
    ...each(['ssbmv', 'chbmv'], bandSize, () => [LAYOUT, LOWER, length, k, alpha, ...bandProduct]),
    ...each(['sspmv', 'chpmv'], size, () => [LAYOUT, LOWER, n, alpha, input(packed), ...product]),
    ...each(['strmv', 'strsv'], size, () => [...triangle, n, dense, n, ...y]),
    {
      routine: 'stbmv',
      size: bandSize,
      args: [
        ...triangle,
        length,
        k,
        nearIdentity(n * n, length, (index) => index * (k + 1)),
        k + 1,
        output(length),
        1,
      ],
    },
    {
      routine: 'stpmv',
      size,
      args: [...triangle, n, nearIdentity(packed, n, (index) => (index * (2 * n + 1 - index)) / 2), ...y],
    },
    ...each(['ssyr', 'cher'], size, () => [LAYOUT, LOWER, n, realAlpha, ...x, output(n * n), n]),
    ...each(['sspr', 'chpr'], size, () => [LAYOUT, LOWER, n, realAlpha, ...x, output(packed)]),
    ...each(['ssyr2', 'cher2'], size, () => [LAYOUT, LOWER, n, alpha, ...x, ...x, output(n * n), n]),
    ...each(['sspr2', 'chpr2'], size, () => [LAYOUT, LOWER, n, alpha, ...x, ...x, output(packed)]),
    {
      routine: 'somatcopy',
      size,
      args: [LAYOUT, 'transpose', n, n, alpha, input(n * n), n, output(n * n), n],
    },
  ];
}

function matrixCases(n: number): Case[] {
  const size = `${n}³`;
  const [a, c] = [
    [input(n * n), n],
    [output(n * n), n],
  ];
  const gemm = [LAYOUT, PLAIN, PLAIN, n, n, n, alpha, ...a, ...a, beta, ...c];
  const symm = [LAYOUT, 'left', LOWER, n, n, alpha, ...a, ...a, beta, ...c];
  const rank = [LAYOUT, LOWER, PLAIN, n, n];
  const factors = nearIdentity(n * n, n, (index) => index * (n + 1));
  const triangular = [LAYOUT, 'left', LOWER, PLAIN, 'non-unit', n, n, alpha, factors, n, ...c];

  const [side, members] = [n / 16, 256];
  const batch = { size: `${members} of ${side}³`, shape: [LAYOUT, PLAIN, PLAIN, side, side, side] };
  const offsets = { offsets: series(members, (index) => index * side * side) };
  const listed = (operand: Operand): Argument[] => [operand, offsets, side];
  const strided = (operand: Operand): Argument[] => [operand, side, side * side];
  const [alphas, betas] = [-1, 0.5].map((value) => ({ scalars: series(members, () => value) }));
  return [
    { routine: 'sgemm', size, cublas: true, args: gemm },
    { routine: 'cgemm', size, cublas: true, args: gemm },
    { routine: 'ssymm', size, cublas: true, args: symm },
    { routine: 'ssyrk', size, cublas: true, args: [...rank, alpha, ...a, beta, ...c] },
    { routine: 'strmm', size, cublas: true, args: triangular },
    { routine: 'strsm', size, cublas: true, args: triangular },
    { routine: 'chemm', size, args: symm },
    { routine: 'cherk', size, args: [...rank, realAlpha, ...a, realBeta, ...c] },
    { routine: 'ssyr2k', size, args: [...rank, alpha, ...a, ...a, beta, ...c] },
    { routine: 'cher2k', size, args: [...rank, alpha, ...a, ...a, realBeta, ...c] },
    {
      routine: 'sgemmBatched',
      size: batch.size,
      args: [
        ...batch.shape,
        alphas!,
        ...[input(n * n), input(n * n)].flatMap(listed),
        betas!,
        ...listed(output(n * n)),
        members,
      ],
    },
    {
      routine: 'sgemmStridedBatched',
      size: batch.size,
      args: [
        ...batch.shape,
        alpha,
        ...[input(n * n), input(n * n)].flatMap(strided),
        beta,
        ...strided(output(n * n)),
        members,
      ],
    },
  ];
}

/** 3×3 windows with a border of one. */
function imageCases(side: number): Case[] {
  const [channels, filters, images] = [64, 64, 4];
  const size = `${channels}×${side}²`;
  const geometry = ['cross-correlation', channels, side, side, 3, 3, 1, 1, 1, 1, 1, 1];
  const pixels = channels * side * side;
  const results = output(images * filters * side * side);
  return [
    { routine: 'sim2col', size, args: [...geometry, input(pixels), output(9 * pixels)] },
    { routine: 'scol2im', size, args: [...geometry, input(9 * pixels), output(pixels)] },
    {
      routine: 'sconvgemm',
      size: `${images} of ${size}, ${filters} filters`,
      args: [...geometry, filters, images, input(images * pixels), input(9 * channels * filters), results],
    },
  ];
}

/** Calls so small that their time is the host's. */
export function smallCases(): Case[] {
  const n = 64;
  const [x, y, a] = [
    [input(n), 1],
    [output(n), 1],
    [input(n * n), n],
  ];
  const square = (buffer: BufferView): Matrix => matrix(buffer, { rows: n, cols: n, layout: LAYOUT });
  const scalars = { alpha: alpha.scalar.re, beta: beta.scalar.re };
  const cases: Omit<Case, 'size'>[] = [
    { routine: 'saxpy', args: [n, alpha, ...x, ...y], named: ([x, y]) => ({ x, y, alpha: scalars.alpha }) },
    {
      routine: 'sgemv',
      args: [LAYOUT, PLAIN, n, n, alpha, ...a, ...x, beta, ...y],
      named: ([a, x, y]) => ({ a: square(a!), x, y, ...scalars }),
    },
    {
      routine: 'sgemm',
      args: [LAYOUT, PLAIN, PLAIN, n, n, n, alpha, ...a, ...a, beta, output(n * n), n],
      named: ([a, b, c]) => ({ a: square(a!), b: square(b!), c: square(c!), ...scalars }),
    },
    { routine: 'sdot', reduction: 'dot', args: [n, ...x, ...x] },
  ];
  return cases.map((each) => ({ ...each, size: String(n), cublas: true }));
}

/** `side` is that of the level 3 matrices, and a multiple of 16. The other sizes follow from it. */
export function casesFor(side: number): Case[] {
  return [
    ...vectorCases(4 * side * side),
    ...matrixVectorCases(2 * side),
    ...matrixCases(side),
    ...imageCases(side / 16),
  ];
}
