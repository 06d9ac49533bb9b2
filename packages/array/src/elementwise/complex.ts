/**
 * The element-wise functions that take complex arrays, which a user's function cannot. They take real ones too.
 *
 * In code that is generic in `T`, `ComplexOf<T>` stays unresolved, and only a signature that names it gets `T` back.
 * Nothing is inferred from a resolved one, so there `T` defaults to `never`, and the next signature is tried.
 */
import { formatOf, type Dtype } from '@warpline/core';
import { invalid, typeNameOf } from '@warpline/kit';
import { Call, RESULT_OPTIONS, type ResultOptions } from '../call.js';
import {
  isComplex,
  isInteger,
  type ComplexDtype,
  type ComplexOf,
  type FloatDtype,
  type InexactDtype,
  type PartDtype,
  type RealDtype,
} from '../dtypes.js';
import type { NdArray } from '../nd-array.js';
import { fillElements } from './copy.js';
import { widestFloatOf } from './element-function.js';
import { builtIn, valueTypeOf } from './elements.js';
import type { Source } from './loop.js';
import { copied, mapped } from './map.js';
import { operandsOf } from './operands.js';
import type { WiderFloat } from './types.js';

type Component<T extends Dtype> = T extends 'c64' ? 'f32' : T extends 'c128' ? 'f64' : T;
type ComplexOver<T> = T extends 'f64' ? 'c128' : 'c64';
interface Pair {
  readonly re: number;
  readonly im: number;
}
type Factor = NdArray | number | Pair;
type DtypeIn<Each> = Each extends NdArray<infer T> ? T : Each extends number ? 'none' : 'pair';
type PartOf<T> = T extends Dtype ? Component<T> : T;

type Product<A, B> = A extends unknown
  ? B extends unknown
    ? [Extract<A | B, 'c64' | 'c128' | 'pair'>] extends [never]
      ? WiderFloat<A, B> extends 'none'
        ? Extract<A & B, Dtype>
        : Extract<WiderFloat<A, B>, Dtype>
      : ComplexOver<WiderFloat<PartOf<A>, PartOf<B>>>
    : never
  : never;

/** A function of `a` and perhaps `b`. */
function defined(result: (parameters: readonly Dtype[], dtype: Dtype) => string): ReturnType<typeof builtIn> {
  return builtIn((parameters, dtype) => {
    const list = parameters.map((each, at) => `${valueTypeOf(each)} ${'ab'[at]}`).join(', ');
    return `${valueTypeOf(dtype)} apply(${list}) { return ${result(parameters, dtype)}; }`;
  });
}

const joined = /* @__PURE__ */ defined((_, dtype) => `(${typeNameOf(dtype)})(a, b)`);
const realPart = /* @__PURE__ */ defined(() => 'a.x');
const imaginaryPart = /* @__PURE__ */ defined(() => 'a.y');
const conjugate = /* @__PURE__ */ defined((_, dtype) => `(${typeNameOf(dtype)})(a.x, -a.y)`);

const magnitude = /* @__PURE__ */ defined(([dtype]) => {
  if (isComplex(dtype!)) return 'hypot(a.x, a.y)';
  return isInteger(dtype!) ? 'abs(a)' : 'fabs(a)';
});

const product = /* @__PURE__ */ defined(([first, second], dtype) => {
  const { category, compute } = formatOf(dtype);
  // A signed product must not overflow.
  const real = category === 'signed' ? `u${typeNameOf(compute)}` : typeNameOf(compute);
  const [a, b] = [first!, second!].map((each, at) =>
    isComplex(each) ? `convert_${real}2(${'ab'[at]})` : `(${real})${'ab'[at]}`,
  );
  if (!isComplex(first!) || !isComplex(second!)) return `${a} * ${b}`;
  return `${a}.x * ${b} + (${real}2)(-${a}.y, ${a}.y) * ${b}.yx`;
});

/** Joins real and imaginary parts, which broadcast. It gives `c128` if either array is `f64`, and otherwise `c64`. */
export function complex<T extends PartDtype>(
  re: NdArray<T>,
  im: NdArray<NoInfer<T>> | number,
  options?: ResultOptions<NoInfer<ComplexOf<T>>>,
): NdArray<ComplexOf<T>>;
export function complex<T extends PartDtype>(
  re: number,
  im: NdArray<T>,
  options?: ResultOptions<NoInfer<ComplexOf<T>>>,
): NdArray<ComplexOf<T>>;
export function complex<A extends NdArray<FloatDtype> | number, B extends NdArray<FloatDtype> | number>(
  re: A,
  im: B,
  options?: ResultOptions<ComplexOver<WiderFloat<DtypeIn<A>, DtypeIn<B>>>>,
): NdArray<ComplexOver<WiderFloat<DtypeIn<A>, DtypeIn<B>>>>;
export function complex(re: NdArray | number, im: NdArray | number, options?: ResultOptions): NdArray {
  const { list, arrays, device, shape } = operandsOf('complex', [re, im]);
  const call = new Call('complex', device, arrays, options, RESULT_OPTIONS);
  const other = arrays.find(({ dtype }) => isComplex(dtype) || isInteger(dtype));
  if (other)
    throw invalid(`complex: the parts must be real floats, but one is ${other.dtype}. Use astype().`);
  const part = widestFloatOf(arrays) === 'f64' ? 'f64' : 'f32';
  const parameters = list.map((each) => (typeof each === 'number' ? part : each.dtype));
  return mapped(call, joined(parameters, part === 'f64' ? 'c128' : 'c64'), shape, list);
}

/** A copy of the real parts. */
export function real<T extends PartDtype = never>(
  x: NdArray<ComplexOf<T>>,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<NoInfer<T>>;
export function real<T extends Dtype>(
  x: NdArray<T>,
  options?: ResultOptions<Component<T>>,
): NdArray<Component<T>>;
export function real(x: NdArray, options?: ResultOptions): NdArray {
  const call = Call.on('real', { x }, options, RESULT_OPTIONS);
  if (!isComplex(x.dtype)) return copied(call, x);
  return mapped(call, realPart([x.dtype], formatOf(x.dtype).component), x.shape, [x]);
}

/** A copy of the imaginary parts, which in a real array are zeros. */
export function imag<T extends PartDtype = never>(
  x: NdArray<ComplexOf<T>>,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<NoInfer<T>>;
export function imag<T extends Dtype>(
  x: NdArray<T>,
  options?: ResultOptions<Component<T>>,
): NdArray<Component<T>>;
export function imag(x: NdArray, options?: ResultOptions): NdArray {
  const call = Call.on('imag', { x }, options, RESULT_OPTIONS);
  if (!isComplex(x.dtype))
    return call.result(x.dtype, x.shape, (to) => fillElements(call.executor, to, 0), { strided: true });
  return mapped(call, imaginaryPart([x.dtype], formatOf(x.dtype).component), x.shape, [x]);
}

/** The magnitudes. That of a complex element overflows only if it is itself too large. The least signed integer stays. */
export function abs<T extends RealDtype>(x: NdArray<T>, options?: ResultOptions<NoInfer<T>>): NdArray<T>;
export function abs<T extends PartDtype = never>(
  x: NdArray<ComplexOf<T>>,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<NoInfer<T>>;
export function abs<T extends Dtype>(
  x: NdArray<T>,
  options?: ResultOptions<Component<T>>,
): NdArray<Component<T>>;
export function abs(x: NdArray, options?: ResultOptions): NdArray {
  const call = Call.on('abs', { x }, options, RESULT_OPTIONS);
  return mapped(call, magnitude([x.dtype], formatOf(x.dtype).component), x.shape, [x]);
}

/** The complex conjugates. */
export function conj<T extends Dtype>(x: NdArray<T>, options?: ResultOptions<NoInfer<T>>): NdArray<T>;
export function conj(x: NdArray, options?: ResultOptions): NdArray {
  const call = Call.on('conj', { x }, options, RESULT_OPTIONS);
  return isComplex(x.dtype) ? mapped(call, conjugate([x.dtype], x.dtype), x.shape, [x]) : copied(call, x);
}

function pairOf(factor: unknown): [number, number] | undefined {
  const { re, im } = (factor ?? {}) as { re?: unknown; im?: unknown };
  return typeof re === 'number' && typeof im === 'number' ? [re, im] : undefined;
}

/**
 * The products of arrays, numbers or `{ re, im }`, which broadcast. They have the precision of the widest float array,
 * and are complex if a factor is. Two arrays of one integer dtype give that dtype, and wrap.
 */
export function multiply<T extends InexactDtype>(
  a: NdArray<T>,
  b: NdArray<NoInfer<T>> | number,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T>;
export function multiply<T extends InexactDtype>(
  a: number,
  b: NdArray<T>,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T>;
export function multiply<T extends ComplexDtype>(
  a: NdArray<T>,
  b: Pair,
  options?: ResultOptions<NoInfer<T>>,
): NdArray<T>;
export function multiply<T extends PartDtype>(
  a: NdArray<NoInfer<ComplexOf<T>>>,
  b: NdArray<T>,
  options?: ResultOptions<NoInfer<ComplexOf<T>>>,
): NdArray<ComplexOf<T>>;
export function multiply<T extends PartDtype>(
  a: NdArray<T>,
  b: NdArray<NoInfer<ComplexOf<T>>> | Pair,
  options?: ResultOptions<NoInfer<ComplexOf<T>>>,
): NdArray<ComplexOf<T>>;
export function multiply<A extends Factor, B extends Factor>(
  a: A,
  b: B,
  options?: ResultOptions<Product<DtypeIn<A>, DtypeIn<B>>>,
): NdArray<Product<DtypeIn<A>, DtypeIn<B>>>;
export function multiply(a: Factor, b: Factor, options?: ResultOptions): NdArray {
  const pairs = [pairOf(a), pairOf(b)];
  const { list, arrays, device, shape } = operandsOf('multiply', [pairs[0] ? 0 : a, pairs[1] ? 0 : b]);
  const call = new Call('multiply', device, arrays, options, RESULT_OPTIONS);
  const widest = widestFloatOf(arrays);
  const [fraction, pair] = widest === 'f64' ? (['f64', 'c128'] as const) : (['f32', 'c64'] as const);
  const parameters = list.map((each, at) =>
    typeof each !== 'number' ? each.dtype : pairs[at] ? pair : fraction,
  );
  if (!widest && parameters[0] !== parameters[1]) {
    const problem = `multiply: an array of ${arrays[0]!.dtype} needs another of that dtype, or an array of floats`;
    throw invalid(`${problem}. Use astype(), or map() with a dtype.`);
  }
  const dtype = parameters.some(isComplex) ? pair : (widest ?? parameters[0]!);
  return mapped(
    call,
    product(parameters, dtype),
    shape,
    list.map((each, at): Source => pairs[at] ?? each),
  );
}
