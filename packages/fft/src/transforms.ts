/** The public transforms. Each checks its arguments, and then goes along one axis after another. */
import { astype, type NdArray, type ResultOptions } from '@warpline/array';
import {
  axesOf,
  axisOf,
  Call,
  RESULT_OPTIONS,
  showShape,
  viewOf,
  type ComplexOf,
  type RealOf,
  type Strided,
} from '@warpline/array/unstable';
import { formatOf, WarplineError, type Dtype } from '@warpline/core';
import { checkChoice, checkCount, invalid, show } from '@warpline/kit';
import { stepsAlong, type Step } from './along-axis.js';
import { productOf, range } from './factors.js';
import type { Kind } from './plan/plan.js';
import { Workshop } from './workshop.js';

/** Which direction is divided by the length: the inverse, both by its square root, or the forward one. */
export type Norm = 'backward' | 'ortho' | 'forward';

/** Of a transform along one axis. */
export interface FftOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** The transform's length. The input is cropped or padded with zeros to what that needs. */
  readonly n?: number | undefined;
  /** By default the last. */
  readonly axis?: number | undefined;
  /** By default `backward`. */
  readonly norm?: Norm | undefined;
}

/** Of a transform along several axes. */
export interface FftnOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** The `n` for each of `axes`, or -1 for its default. */
  readonly s?: readonly number[] | undefined;
  /** By default all, or the last `s.length`. */
  readonly axes?: readonly number[] | undefined;
  /** By default `backward`. */
  readonly norm?: Norm | undefined;
}

const NORMS: readonly Norm[] = ['backward', 'ortho', 'forward'];
const ONE_AXIS = [...RESULT_OPTIONS, 'n', 'axis', 'norm'];
const SEVERAL_AXES = [...RESULT_OPTIONS, 's', 'axes', 'norm'];
/** Kernels count positions in 32 bits. */
const LONGEST = 2 ** 30;

/** An axis to transform, and its `n` if that was given. */
type Along = readonly [axis: number, length: number | undefined];

function lengthOf(name: string, kind: Kind, x: NdArray, [axis, given]: Along): number {
  const has = x.shape[axis]!;
  const length = given ?? (kind === 'to-real' ? 2 * (has - 1) : has);
  if (length < 1)
    throw invalid(
      `${name}: axis ${axis} of ${showShape(x.shape)} is too short to transform. Give the length of the transform.`,
    );
  if (length > LONGEST)
    throw new WarplineError(
      'limit',
      `${name}: the length is ${length}, and a transform may have at most 2³⁰.`,
    );
  return length;
}

function scaleOf(kind: Kind, norm: Norm, count: number): number {
  if (norm === 'ortho') return 1 / Math.sqrt(count);
  return (norm === 'forward') === (kind === 'forward' || kind === 'from-real') ? 1 / count : 1;
}

/** Every axis is planned before this, so that a refusal leaves `out` as it was. */
function enqueue(steps: readonly Step[]): void {
  for (const step of steps) step();
}

const withShape = ({ buffer, strides, offset }: Strided, shape: readonly number[]): Strided => ({
  buffer,
  shape,
  strides,
  offset,
});

/** A view with one more axis, of one element. */
const widened = ({ buffer, shape, strides, offset }: Strided): Strided => ({
  buffer,
  shape: [...shape, 1],
  strides: [...strides, 1],
  offset,
});

/** The last of `axes` is the one that a real transform halves. */
function transform(
  call: Call,
  kind: Kind,
  x: NdArray,
  axes: readonly Along[],
  norm: Norm = 'backward',
): NdArray {
  const { name } = call;
  checkChoice(`${name}: norm`, norm, NORMS);
  const { component } = formatOf(x.dtype);
  const { compute } = formatOf(component);
  if (kind === 'from-real' && component !== x.dtype)
    throw invalid(`${name} takes real numbers, but x is ${x.dtype}. Use ${name.slice(1)}(), or real(x).`);
  const [real, complex] = compute === 'f32' ? (['f32', 'c64'] as const) : (['f64', 'c128'] as const);

  const otherKind = kind === 'forward' || kind === 'from-real' ? 'forward' : 'inverse';
  const parts = axes.map((along, at) => {
    const own = at === axes.length - 1 ? kind : otherKind;
    const length = lengthOf(name, own, x, along);
    const half = Math.floor(length / 2) + 1;
    const [needed, made] = [own === 'to-real' ? half : length, own === 'from-real' ? half : length];
    return { kind: own, axis: along[0], length, needed, made };
  });
  const scale = scaleOf(kind, norm, productOf(parts.map(({ length }) => length)));
  const shape = parts.reduce((lengths, { axis, made }) => lengths.with(axis, made), x.shape);
  const used = parts.reduce(
    (lengths, { axis, needed }) => lengths.with(axis, Math.min(needed, lengths[axis]!)),
    x.shape,
  );
  // Reals are where a forward transform starts, and where an inverse ends.
  const order = kind === 'to-real' ? parts : parts.toReversed();

  /** After the first axis, each is transformed in place in `between`, and grows there as it is padded. */
  const run = (workshop: Workshop, source: Strided, between: Strided, to: Strided): void => {
    let from = source;
    const steps = order.flatMap((part) => {
      const isLast = part === order.at(-1);
      const next = withShape(isLast ? to : between, from.shape.with(part.axis, part.made));
      const own = stepsAlong(call, workshop, { ...part, scale: isLast ? scale : 1 }, from, next);
      from = next;
      return own;
    });
    enqueue(steps);
  };
  const write = (source: Strided, to: Strided): void =>
    Workshop.with(call.device, (workshop) => {
      const last = parts.at(-1);
      if (!last)
        return enqueue(
          stepsAlong(
            call,
            workshop,
            { kind, axis: shape.length, length: 1, scale },
            widened(source),
            widened(to),
          ),
        );
      if (kind !== 'to-real' || parts.length === 1) return run(workshop, source, to, to);
      call.withScratch(complex, shape.with(last.axis, used[last.axis]!), (between) =>
        run(workshop, source, between, to),
      );
    });
  const convertAndWrite = (to: Strided): void => {
    const cropped = withShape(x, used);
    if (component === real) return write(cropped, to);
    call.withScratch(real, used, (out) =>
      write(astype(viewOf(x.buffer, cropped), real, { out, stream: call.stream }), to),
    );
  };
  return call.result(kind === 'to-real' ? real : complex, shape, convertAndWrite, {
    strided: true,
    inPlace: true,
  });
}

function alongOne(name: string, kind: Kind, x: NdArray, options: FftOptions | undefined): NdArray {
  const call = Call.on(name, { x }, options, ONE_AXIS);
  const { n, axis = -1, norm } = options ?? {};
  if (n !== undefined) checkCount(`${name}: n`, n, 1);
  return transform(call, kind, x, [[axisOf(name, axis, x.shape), n]], norm);
}

function alongSeveral(name: string, kind: Kind, x: NdArray, options: FftnOptions | undefined): NdArray {
  const call = Call.on(name, { x }, options, SEVERAL_AXES);
  const { s, axes: given, norm } = options ?? {};
  const list: unknown = s ?? [];
  if (!Array.isArray(list)) throw invalid(`${name}: s must be a list of lengths, but is ${show(s)}.`);
  const rank = x.shape.length;
  const axes =
    given === undefined
      ? range(rank).slice(Math.max(0, rank - (s?.length ?? rank)))
      : axesOf(name, given, x.shape);
  if (s && s.length !== axes.length)
    throw invalid(
      `${name}: s is ${showShape(s)}, but it needs one length for each of the axes ${showShape(axes)}.`,
    );
  if (axes.length === 0 && (kind === 'from-real' || kind === 'to-real'))
    throw invalid(`${name} needs an axis to transform, but has none of ${showShape(x.shape)}.`);
  const alongs = axes.map((axis, at): Along => {
    if (!s || s[at] === -1) return [axis, undefined];
    checkCount(`${name}: each of s`, s[at]!, 1);
    return [axis, s[at]];
  });
  return transform(call, kind, x, alongs, norm);
}

/**
 * The discrete Fourier transform along one axis, for any length. The other axes are a batch.
 *
 * @example
 * const spectra = fft(signals, { n: 1024 });
 */
export function fft<T extends Dtype>(
  x: NdArray<T>,
  options?: FftOptions<ComplexOf<T>>,
): NdArray<ComplexOf<T>> {
  return alongOne('fft', 'forward', x, options) as NdArray<ComplexOf<T>>;
}

/** The inverse of `fft`. */
export function ifft<T extends Dtype>(
  x: NdArray<T>,
  options?: FftOptions<ComplexOf<T>>,
): NdArray<ComplexOf<T>> {
  return alongOne('ifft', 'inverse', x, options) as NdArray<ComplexOf<T>>;
}

/** The frequencies from 0 to `n / 2` of real input. The others are their conjugates. */
export function rfft<T extends Dtype>(
  x: NdArray<T>,
  options?: FftOptions<ComplexOf<T>>,
): NdArray<ComplexOf<T>> {
  return alongOne('rfft', 'from-real', x, options) as NdArray<ComplexOf<T>>;
}

/** The inverse of `rfft`. By default `n` is even, so give it to get back an odd number of reals. */
export function irfft<T extends Dtype>(x: NdArray<T>, options?: FftOptions<RealOf<T>>): NdArray<RealOf<T>> {
  return alongOne('irfft', 'to-real', x, options) as NdArray<RealOf<T>>;
}

/** `fft` along several axes. */
export function fftn<T extends Dtype>(
  x: NdArray<T>,
  options?: FftnOptions<ComplexOf<T>>,
): NdArray<ComplexOf<T>> {
  return alongSeveral('fftn', 'forward', x, options) as NdArray<ComplexOf<T>>;
}

/** The inverse of `fftn`. */
export function ifftn<T extends Dtype>(
  x: NdArray<T>,
  options?: FftnOptions<ComplexOf<T>>,
): NdArray<ComplexOf<T>> {
  return alongSeveral('ifftn', 'inverse', x, options) as NdArray<ComplexOf<T>>;
}

/** `rfft` along the last of `axes`, and `fft` along the others. */
export function rfftn<T extends Dtype>(
  x: NdArray<T>,
  options?: FftnOptions<ComplexOf<T>>,
): NdArray<ComplexOf<T>> {
  return alongSeveral('rfftn', 'from-real', x, options) as NdArray<ComplexOf<T>>;
}

/**
 * The inverse of `rfftn`. Give `s` to get back an odd length along the last of `axes`.
 *
 * @example
 * const same = irfftn(rfftn(image), { s: image.shape });
 */
export function irfftn<T extends Dtype>(x: NdArray<T>, options?: FftnOptions<RealOf<T>>): NdArray<RealOf<T>> {
  return alongSeveral('irfftn', 'to-real', x, options) as NdArray<RealOf<T>>;
}
