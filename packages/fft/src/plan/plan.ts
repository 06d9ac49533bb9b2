/**
 * Turns a transform along one axis into launches.
 *
 * A long line is seen as having several digits, and a pass transforms one. The passes work in place in scratch memory,
 * and the last writes the digits in reverse, so nothing is transposed apart. An even number of reals is transformed as
 * half as many complex numbers. An inverse is the conjugate of the forward transform of the conjugate.
 */
import { WarplineError } from '@warpline/core';
import { productOf, range } from '../factors.js';
import type { Port } from '../kernel/pass.js';
import { alignedLength, distanceOf, launchOf, type Launch, type Request, type View } from './launch.js';
import { SECTOR_BYTES, type Machine } from './machine.js';
import { routeOf } from './route.js';

export type Kind = 'forward' | 'inverse' | 'from-real' | 'to-real';

/** One of the caller's arrays. */
export interface End {
  readonly isReal: boolean;
  /** Whether it starts at an even element. */
  readonly isEven: boolean;
  /** Along the axis. */
  readonly length: number;
  readonly stride: number;
  /** The strides of the other axes. */
  readonly batch: readonly number[];
}

export interface Problem {
  readonly kind: Kind;
  /** The `n` of the transform. */
  readonly length: number;
  readonly scale: number;
  /** The lengths of the other axes, each above 1. */
  readonly batch: readonly number[];
  readonly from: End;
  readonly to: End;
}

export interface Plan {
  readonly launches: readonly Launch[];
  /** In complex numbers. */
  readonly scratchLength: number;
  /** Whether the reals of the source, and of the result, are taken two at a time as a complex array. */
  readonly pairsFrom: boolean;
  readonly pairsTo: boolean;
}

/** The host holds several tables of twice this length in f64. */
const LONGEST_CHIRP = 2 ** 26;

/** A caller's array as the complex transform sees it. */
interface Outer {
  readonly buffer: 'from' | 'to';
  readonly port: Port;
  readonly stride: number;
  readonly batch: readonly number[];
  readonly limit?: number;
}

function pairsOf(buffer: Outer['buffer'], { isEven, length, stride, batch }: End, wanted: number): Outer {
  const limited = length < wanted;
  if (stride === 1 && isEven && !limited && batch.every((each) => each % 2 === 0))
    return { buffer, port: { element: 'complex', limited }, stride, batch: batch.map((each) => each / 2) };
  return { buffer, port: { element: 'pair', limited }, stride, batch, limit: length };
}

function sourceOf({ kind, length, from }: Problem): Outer {
  const isEven = length % 2 === 0;
  if (kind === 'from-real' && isEven) return pairsOf('from', from, length);
  const port: Port = {
    element: from.isReal ? 'real' : 'complex',
    limited: from.length < (kind === 'to-real' ? Math.floor(length / 2) + 1 : length),
    ...(kind === 'to-real' && { symmetry: isEven ? 'folded' : 'mirrored' }),
  };
  return { buffer: 'from', port, stride: from.stride, batch: from.batch, limit: from.length };
}

function sinkOf({ kind, length, to }: Problem): Outer {
  const isEven = length % 2 === 0;
  if (kind === 'to-real' && isEven) return pairsOf('to', to, length);
  const isCut = kind === 'from-real' && !isEven;
  const port: Port = {
    element: to.isReal ? 'real' : 'complex',
    limited: isCut,
    ...(isCut && { symmetry: 'mirrored' }),
  };
  return { buffer: 'to', port, stride: to.stride, batch: to.batch, limit: to.length };
}

/** The batch's axis whose lines are nearer to each other than a line's elements are, or -1. */
function innerAxisOf({ stride, batch }: Outer): number {
  const distances = batch.map(distanceOf);
  const nearest = Math.min(...distances);
  return nearest < distanceOf(stride) ? distances.indexOf(nearest) : -1;
}

/** `weights` are what each digit adds to a position. */
function outerView(outer: Outer, weights: readonly number[], needsPositions = false): View {
  const { port, stride } = outer;
  const isPlain = !needsPositions && !port.limited && !port.symmetry && port.element !== 'pair';
  const placed = weights.length > 1 && !isPlain;
  const digits = weights.map((weight) => weight * stride);
  return { ...outer, offset: 0, port: { ...port, outer: true, placed }, digits };
}

/** Lays out digits and then a batch's axes in scratch memory. `inner` lists those that come first, from the innermost. */
function scratchOf(
  { elementBytes }: Machine,
  digits: readonly number[],
  batch: readonly number[],
  inner: readonly number[],
  offset = 0,
): { view: View; end: number } {
  const lengths = [...digits, ...batch];
  const order = new Set([...inner, ...range(digits.length).reverse(), ...range(lengths.length).reverse()]);
  const strides = lengths.map(() => 0);
  let size = 1;
  for (const axis of order) {
    strides[axis] = size;
    size = size === 1 ? alignedLength(lengths[axis]!, SECTOR_BYTES / elementBytes) : size * lengths[axis]!;
  }
  const view: View = {
    buffer: 'scratch',
    offset,
    port: { element: 'complex' },
    digits: strides.slice(0, digits.length),
    batch: strides.slice(digits.length),
  };
  return { view, end: offset + size };
}

/** The same view of a whole line, as digits with these weights. */
function inDigits(view: View, weights: readonly number[], port = view.port): View {
  const stride = view.digits[0]!;
  return { ...view, port, stride, digits: weights.map((weight) => weight * stride) };
}

export function planOf(machine: Machine, problem: Problem): Plan {
  const { kind, batch, scale } = problem;
  const isPaired = (kind === 'from-real' || kind === 'to-real') && problem.length % 2 === 0;
  const length = isPaired ? problem.length / 2 : problem.length;
  const unfolds = isPaired && kind === 'from-real';
  const [from, to] = [sourceOf(problem), sinkOf(problem)];
  const [innerFrom, innerTo] = [innerAxisOf(from), innerAxisOf(to)];
  const aligned = [from, to].every(
    (end) => innerAxisOf(end) < 0 || (end.stride * machine.elementBytes) % SECTOR_BYTES === 0,
  );
  const sides = { acrossIn: innerFrom >= 0, acrossOut: innerTo >= 0, aligned };
  const { digits, convolves } = routeOf(machine, length, sides, productOf(batch));
  if (convolves && length > LONGEST_CHIRP)
    throw new WarplineError(
      'limit',
      `A transform of ${problem.length} elements has a large prime factor, and such a one may have at most 2²⁶. ` +
        'Pad it with n to a length whose factors are small.',
    );

  const shared = { machine, length, scale, sign: kind === 'inverse' || kind === 'to-real' ? -1 : 1 };
  const finish = (requests: readonly Request[], scratchLength: number): Plan => ({
    launches: requests.map((request) => launchOf(shared, request)),
    scratchLength,
    pairsFrom: problem.from.isReal && from.port.element === 'complex',
    pairsTo: problem.to.isReal && to.port.element === 'complex',
  });
  if (digits.length === 1) {
    const [source, sink] = [outerView(from, [1]), outerView(to, [1])];
    return finish([{ digits, batch, digit: 0, source, sink, weights: [1], unfolds }], 0);
  }

  // Each pass needs one axis that is innermost at both its ends, or else an end where its own digit is.
  const inner = innerFrom < 0 ? [] : innerTo < 0 ? [0] : [digits.length + innerFrom];
  const { view: scratch, end } = scratchOf(machine, digits, batch, inner);
  const pairs = unfolds
    ? scratchOf(machine, [length], batch, innerTo < 0 ? [] : [1 + innerTo], end)
    : undefined;
  const natural = digits.map((_, digit) => productOf(digits.slice(digit + 1)));
  const reversed = digits.map((_, digit) => productOf(digits.slice(0, digit)));
  const resultOf = (weights: readonly number[]): View =>
    pairs
      ? inDigits(pairs.view, weights, { element: 'complex', placed: convolves })
      : outerView(to, weights, convolves);
  const twiddled: View = { ...scratch, port: { element: 'complex', twiddled: true } };

  const last = digits.length - 1;
  const down = range(last).map((digit): Request => ({
    digits,
    batch,
    digit,
    source: digit === 0 ? outerView(from, natural, convolves) : scratch,
    sink: twiddled,
    weights: natural.map((weight, other) => (other < digit ? 0 : weight)),
    ...(convolves && digit === 0 && { part: 'first' }),
  }));
  const bottom = { digits, batch, digit: last, source: scratch };
  const up = down.toReversed().map((request): Request => ({
    ...request,
    source: twiddled,
    sink: request.digit === 0 ? resultOf(natural) : scratch,
    ...(request.digit === 0 && { part: 'last' }),
  }));
  const requests: Request[] = convolves
    ? [...down, { ...bottom, sink: scratch, weights: natural, part: 'middle' }, ...up]
    : [...down, { ...bottom, sink: resultOf(reversed), weights: reversed }];
  if (!pairs) return finish(requests, end);

  const { length: run, width } = machine.unfolding;
  const weights = [run * width, width, 1];
  const unfolding: Request = {
    digits: [Math.ceil((Math.floor(length / 2) + 1) / weights[0]!), run, width],
    batch,
    digit: 1,
    source: inDigits(pairs.view, weights, { element: 'complex', placed: true }),
    sink: outerView(to, weights, true),
    weights,
    unfolds: 'only',
  };
  return finish([...requests, unfolding], pairs.end);
}
