/** The reductions: what each makes of its options, and the dtype that it gives. */
import { WarplineError, type Dtype } from '@warpline/core';
import { invalid, show } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import {
  isComplex,
  isInteger,
  sumDtype,
  type ComplexOf,
  type FloatDtype,
  type InexactDtype,
  type PartDtype,
  type RealDtype,
  type SumDtype,
} from '../dtypes.js';
import { conversion } from '../elementwise/conversions.js';
import { functionOver, restated } from '../elementwise/element-function.js';
import { checkDtype, type ElementFunction } from '../elementwise/elements.js';
import { operandsOf, type Operand, type Operands } from '../elementwise/operands.js';
import type { Alike, FirstDtype, FunctionOf, MappedDtype, OperandList } from '../elementwise/types.js';
import { axesOf, showShape } from '../layout.js';
import type { NdArray } from '../nd-array.js';
import {
  convertedDtype,
  identityIn,
  meanDtype,
  varianceDtype,
  type MeanDtype,
  type VarianceDtype,
} from './dtypes.js';
import { fold } from './fold.js';
import { monoidOf, type Monoid, type MonoidName } from './monoids.js';

type Terms<T extends Dtype = Dtype> = NdArray<T> | readonly Operand[];
type Returned = number | boolean;
type Or<T, Otherwise> = [T] extends [never] ? Otherwise : T;

/** `R` is what `of` returns, and `never` without it. A function of integers alone gives `never`. */
type TermDtype<X, R> = [R] extends [never]
  ? X extends NdArray<infer T>
    ? T
    : never
  : MappedDtype<Extract<X, OperandList>, R>;

/** The dtypes of results, where `D` is the one asked for, or `never`. */
type Summed<X, R, D extends Dtype> = Or<D, SumDtype<TermDtype<X, R>>>;
type Extreme<X, R, D extends Dtype> = Or<D, TermDtype<X, R>>;
type Mean<X, R, D extends Dtype> = Or<D, MeanDtype<Or<TermDtype<X, R>, 'f32'>>>;
type Variance<X, R, D extends Dtype> = Or<D, VarianceDtype<Or<TermDtype<X, R>, 'f32'>>>;

/** What every reduction takes. */
interface AxisOptions<T extends Dtype = Dtype> extends ResultOptions<T> {
  /** One axis or a list, and by default all. */
  readonly axis?: number | readonly number[] | undefined;
  /** Leaves the reduced axes in the result with one element each, so that it broadcasts with the operands. */
  readonly keepDims?: boolean | undefined;
}

/** TypeScript tries the options once before it has read the function, when `R` is still `never`. */
type FusedOptions<X, R, Result extends Dtype> = AxisOptions<[R] extends [never] ? Dtype : Result> & {
  /** Makes the terms as `map` would, with no array between. The operands may then be a list, and broadcast. */
  readonly of: FunctionOf<X, R>;
} & ([R] extends [never] ? unknown : [Result] extends [never] ? { readonly dtype: RealDtype } : unknown);

/** What the built-in reductions take. */
type ReductionOptions<X, R, D, Result extends Dtype> = { readonly dtype?: D } & (
  (AxisOptions<NoInfer<Result>> & { readonly of?: undefined }) | FusedOptions<X, R, NoInfer<Result>>
);

/** What they take for floats of one dtype, which the result keeps. */
type AlikeOptions<X> = AxisOptions<FirstDtype<X>> & {
  readonly of?: FunctionOf<X, number>;
  readonly dtype?: undefined;
};

interface Correction {
  /** What is taken from the number of terms, for the divisor. By default 0. */
  readonly correction?: number | undefined;
}

interface Options extends AxisOptions {
  readonly of?: unknown;
  readonly dtype?: Dtype;
  readonly correction?: number;
  readonly identity?: unknown;
}

const AXIS_OPTIONS = [...RESULT_OPTIONS, 'axis', 'keepDims'];
const LOGICAL_OPTIONS = [...AXIS_OPTIONS, 'of'];
const OPTIONS = [...LOGICAL_OPTIONS, 'dtype'];
const VARIANCE_OPTIONS = [...OPTIONS, 'correction'];
const CUSTOM_OPTIONS = [...AXIS_OPTIONS, 'dtype', 'identity'];

/** One call of a reduction, with its operands and axes checked. */
class Reduction {
  readonly name: string;
  readonly options: Options;
  /** The terms of each result. */
  readonly count: number = 1;
  readonly #call: Call;
  readonly #operands: Operands;
  readonly #axes: readonly number[];

  constructor(name: string, x: unknown, given: unknown, known: readonly string[]) {
    const operands = (this.#operands = operandsOf(name, x));
    this.#call = new Call(name, operands.device, operands.arrays, given as Options, known);
    const { axis, keepDims, of } = (this.options = (given as Options | undefined) ?? {});
    const { shape, list } = operands;
    if (list.length > 1 && of === undefined) {
      const cure = known.includes('of') ? 'Give `of`, which makes a term of them' : 'Give one array';
      throw invalid(`${name}: there are ${list.length} operands. ${cure}.`);
    }
    if (keepDims !== undefined && typeof keepDims !== 'boolean')
      throw invalid(`${name}: keepDims must be true or false, but is ${show(keepDims)}.`);
    this.name = name;
    this.#axes = axis === undefined ? [...shape.keys()] : axesOf(name, axis, shape).sort((a, b) => a - b);
    for (const each of this.#axes) this.count *= shape[each]!;
  }

  get firstDtype(): Dtype {
    return this.#operands.arrays[0]!.dtype;
  }

  /** What makes the terms, in `dtype` if there is one. */
  terms(dtype: Dtype | undefined): ElementFunction {
    const { name, options, firstDtype } = this;
    if (options.of !== undefined) return functionOver(name, options.of, this.#operands, dtype);
    return conversion(firstDtype, convertedDtype(name, firstDtype, dtype));
  }

  /** The same for a result that has a dtype of its own, so that `of` needs none. */
  exactTerms(): ElementFunction {
    const { of, dtype } = this.options;
    if (of === undefined) return this.terms(undefined);
    return this.terms(dtype ?? (this.#operands.arrays.every((x) => isInteger(x.dtype)) ? 'f32' : undefined));
  }

  monoid(name: MonoidName, term: Dtype, result: Dtype): Monoid {
    return monoidOf(this.#call.info, name, term, result);
  }

  requireTerms(): void {
    if (this.count > 0) return;
    const where = `the axes ${showShape(this.#axes)} of ${showShape(this.#operands.shape)}`;
    throw invalid(`${this.name}: ${where} hold no elements, so there is none to choose.`);
  }

  run(fn: ElementFunction, monoid: Monoid, constants: readonly unknown[] = []): never {
    const { list, arrays, shape } = this.#operands;
    const [call, axes] = [this.#call, this.#axes];
    const resultShape = this.options.keepDims
      ? shape.map((length, axis) => (axes.includes(axis) ? 1 : length))
      : shape.filter((_, axis) => !axes.includes(axis));
    const inputs = list.map((x) => (typeof x === 'number' ? 'number' : x.dtype));
    const operands = list.map((x) => (typeof x === 'number' ? x : x.buffer));
    const job = { info: call.info, monoid, inputs, executor: call.executor, constants, fn, operands };
    const write = (to: NdArray): void => fold(this.name, job, arrays, shape, axes, to);
    return call.result(monoid.result, resultShape, write, { strided: true }) as never;
  }
}

function accumulate(name: 'sum' | 'prod', x: unknown, options: unknown): never {
  const reduction = new Reduction(name, x, options, OPTIONS);
  const { dtype } = reduction.options;
  const fn = reduction.terms(dtype);
  return reduction.run(fn, reduction.monoid(name, fn.dtype, dtype ?? sumDtype(fn.dtype)));
}

function choose(name: 'min' | 'max' | 'argmin' | 'argmax', x: unknown, options: unknown): never {
  const reduction = new Reduction(name, x, options, OPTIONS);
  const { dtype, of } = reduction.options;
  const isIndexed = name.startsWith('arg');
  if (isIndexed && dtype !== undefined && of === undefined)
    throw invalid(`${name}: an index is always u32. The dtype is that of the terms, and goes with \`of\`.`);
  const fn = reduction.terms(dtype);
  if (isComplex(fn.dtype)) throw invalid(`${name}: ${fn.dtype} has no order. Use abs() or real().`);
  reduction.requireTerms();
  if (isIndexed && reduction.count > 2 ** 32) {
    const problem = `${name}: there are ${reduction.count} terms to choose from, and an index has 32 bits`;
    throw new WarplineError('limit', `${problem}. Reduce fewer axes at a time.`);
  }
  return reduction.run(fn, reduction.monoid(name, fn.dtype, isIndexed ? 'u32' : fn.dtype));
}

function test(name: 'any' | 'all', x: unknown, options: unknown): never {
  const reduction = new Reduction(name, x, options, LOGICAL_OPTIONS);
  const fn = reduction.exactTerms();
  return reduction.run(fn, reduction.monoid(name, fn.dtype, 'u8'));
}

/** The terms of a mean or a variance, and the dtype of the result. */
function statisticOf(reduction: Reduction, dtypeFor: (term: Dtype) => Dtype): [ElementFunction, Dtype] {
  const { name, options } = reduction;
  if (options.dtype !== undefined) checkDtype(name, options.dtype);
  const fn = reduction.exactTerms();
  const usual = dtypeFor(fn.dtype);
  const { dtype = usual } = options;
  if (!isInteger(dtype) && isComplex(dtype) === isComplex(usual)) return [fn, dtype];
  throw invalid(
    `${name}: the dtype must be a ${isComplex(usual) ? 'complex' : 'real'} float, but is ${dtype}.`,
  );
}

/**
 * The sum. Integers are summed in 64 bits, unless there is a `dtype`.
 *
 * @example
 * const distances = sum([points.reshape(n, 1, d), centres], { axis: -1, of: (p, c) => (p - c) ** 2 });
 */
export function sum<const X extends Terms>(
  x: X & NoInfer<Alike<X, InexactDtype>>,
  options?: AlikeOptions<X>,
): NdArray<FirstDtype<X>>;
export function sum<const X extends Terms, R extends Returned = never, D extends Dtype = never>(
  x: X,
  options?: ReductionOptions<X, R, D, Summed<X, R, D>>,
): NdArray<NoInfer<Summed<X, R, D>>>;
export function sum(x: unknown, options?: unknown): NdArray {
  return accumulate('sum', x, options);
}

/** The product. Integers are multiplied in 64 bits, unless there is a `dtype`. */
export function prod<const X extends Terms>(
  x: X & NoInfer<Alike<X, InexactDtype>>,
  options?: AlikeOptions<X>,
): NdArray<FirstDtype<X>>;
export function prod<const X extends Terms, R extends Returned = never, D extends Dtype = never>(
  x: X,
  options?: ReductionOptions<X, R, D, Summed<X, R, D>>,
): NdArray<NoInfer<Summed<X, R, D>>>;
export function prod(x: unknown, options?: unknown): NdArray {
  return accumulate('prod', x, options);
}

/** The least term, or NaN if there is one. */
export function min<const X extends Terms>(
  x: X & NoInfer<Alike<X, FloatDtype>>,
  options?: AlikeOptions<X>,
): NdArray<FirstDtype<X>>;
export function min<
  const X extends Terms<RealDtype>,
  R extends Returned = never,
  D extends RealDtype = never,
>(x: X, options?: ReductionOptions<X, R, D, Extreme<X, R, D>>): NdArray<NoInfer<Extreme<X, R, D>>>;
export function min(x: unknown, options?: unknown): NdArray {
  return choose('min', x, options);
}

/** The greatest term, or NaN if there is one. */
export function max<const X extends Terms>(
  x: X & NoInfer<Alike<X, FloatDtype>>,
  options?: AlikeOptions<X>,
): NdArray<FirstDtype<X>>;
export function max<
  const X extends Terms<RealDtype>,
  R extends Returned = never,
  D extends RealDtype = never,
>(x: X, options?: ReductionOptions<X, R, D, Extreme<X, R, D>>): NdArray<NoInfer<Extreme<X, R, D>>>;
export function max(x: unknown, options?: unknown): NdArray {
  return choose('max', x, options);
}

/** The index of the first NaN, or else of the first least term. Over several axes it counts in row-major order. */
export function argmin<const X extends Terms<RealDtype>>(
  x: X,
  options?: ReductionOptions<X, Returned, RealDtype, 'u32'>,
): NdArray<'u32'> {
  return choose('argmin', x, options);
}

/** The index of the first NaN, or else of the first greatest term. Over several axes it counts in row-major order. */
export function argmax<const X extends Terms<RealDtype>>(
  x: X,
  options?: ReductionOptions<X, Returned, RealDtype, 'u32'>,
): NdArray<'u32'> {
  return choose('argmax', x, options);
}

/** 1 if some term is not 0, and else 0. */
export function any<const X extends Terms>(
  x: X,
  options?: ReductionOptions<X, Returned, never, 'u8'>,
): NdArray<'u8'> {
  return test('any', x, options);
}

/** 1 if no term is 0, and else 0. */
export function all<const X extends Terms>(
  x: X,
  options?: ReductionOptions<X, Returned, never, 'u8'>,
): NdArray<'u8'> {
  return test('all', x, options);
}

/** The mean. That of integers comes of their exact sum, and is `f32` unless there is a `dtype`. */
export function mean<const X extends Terms>(
  x: X & NoInfer<Alike<X, InexactDtype>>,
  options?: AlikeOptions<X>,
): NdArray<FirstDtype<X>>;
export function mean<const X extends Terms, R extends Returned = never, D extends InexactDtype = never>(
  x: X,
  options?: ReductionOptions<X, R, D, Mean<X, R, D>>,
): NdArray<NoInfer<Mean<X, R, D>>>;
export function mean(x: unknown, options?: unknown): NdArray {
  const reduction = new Reduction('mean', x, options, OPTIONS);
  const [{ count }, [fn, dtype]] = [reduction, statisticOf(reduction, meanDtype)];
  const name = isInteger(fn.dtype) && count >= 2 ** 31 ? 'longMean' : 'mean';
  return reduction.run(fn, reduction.monoid(name, fn.dtype, dtype), [count, count]);
}

/** The mean square of the distances from the mean. A `correction` of 1 divides by n - 1, as for a sample. */
export function variance<const X extends Terms>(
  x: X & NoInfer<Alike<X, FloatDtype>>,
  options?: AlikeOptions<X> & Correction,
): NdArray<FirstDtype<X>>;
export function variance<T extends PartDtype = never>(
  x: NdArray<ComplexOf<T>>,
  options?: AxisOptions<NoInfer<T>> & Correction & { readonly of?: undefined; readonly dtype?: undefined },
): NdArray<NoInfer<T>>;
export function variance<const X extends Terms, R extends Returned = never, D extends FloatDtype = never>(
  x: X,
  options?: ReductionOptions<X, R, D, Variance<X, R, D>> & Correction,
): NdArray<NoInfer<Variance<X, R, D>>>;
export function variance(x: unknown, options?: unknown): NdArray {
  const reduction = new Reduction('variance', x, options, VARIANCE_OPTIONS);
  const { correction = 0 } = reduction.options;
  if (!Number.isFinite(correction) || correction < 0)
    throw invalid(`variance: the correction must be a number of at least 0, but is ${show(correction)}.`);
  const [fn, dtype] = statisticOf(reduction, varianceDtype);
  const divisor = reduction.count > correction ? reduction.count - correction : NaN;
  return reduction.run(fn, reduction.monoid('variance', fn.dtype, dtype), [divisor]);
}

/** What `reduce` and `scan` take. */
export interface IdentityOptions<D> {
  /** What the function leaves any value unchanged with, on either side. It may be used any number of times. */
  readonly identity: number | bigint;
  /** What the elements are converted to first, and so what the result has. */
  readonly dtype?: D;
}

/**
 * Combines the elements with `fn`, which must be associative. They keep their order, so it need not commute.
 *
 * @example
 * const parity = reduce((a, b) => a ^ b, words, { identity: 0 });
 */
export function reduce<T extends RealDtype, D extends RealDtype = T>(
  fn: (a: number, b: number) => number | boolean,
  x: NdArray<T>,
  options: AxisOptions<NoInfer<D>> & IdentityOptions<D>,
): NdArray<NoInfer<D>> {
  const reduction = new Reduction('reduce', x, options, CUSTOM_OPTIONS);
  const dtype = convertedDtype('reduce', reduction.firstDtype, reduction.options.dtype);
  const merge = restated('reduce', fn, [dtype, dtype], dtype);
  const identity = identityIn('reduce', dtype, reduction.options.identity);
  return reduction.run(merge, reduction.monoid('custom', dtype, dtype), [identity]);
}
