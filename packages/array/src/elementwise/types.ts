/** What TypeScript knows of a user's function and of the dtype that it gives. */
import type { Dtype } from '@warpline/core';
import type { KernelContext } from '@warpline/core/kernel';
import type { FloatDtype } from '../dtypes.js';
import type { NdArray } from '../nd-array.js';
import type { Operand } from './operands.js';

/** The parameter after a function's operands: casts, vectors and their arithmetic, as in a kernel. */
export type FunctionContext = Pick<
  KernelContext,
  | `vec${2 | 3 | 4}${'f' | 'i' | 'u'}`
  | ('i32' | 'u32' | 'f32' | 'f64' | 'floatToBits' | 'floatFromBits' | 'idiv' | 'privateArray')
  | ('add' | 'sub' | 'mul' | 'div' | 'mad' | 'mix' | 'clamp' | 'rsqrt')
  | ('dot' | 'cross' | 'length' | 'distance' | 'normalize')
>;

/** One array, or a list of arrays and numbers. */
export type OperandList = Exclude<Operand, number> | readonly Operand[];

/** The dtype of the first array. */
export type FirstDtype<Given> =
  Given extends NdArray<infer T>
    ? T
    : Given extends readonly [infer First, ...infer Rest]
      ? First extends NdArray<infer T>
        ? T
        : FirstDtype<Rest>
      : never;

type OneOrMore<Each> = Each | readonly (Each | number)[];

/**
 * Operands whose arrays all have one dtype, which is among `Allowed`. What a conditional type says of a dtype stays
 * unresolved in code that is generic in it, so a function that keeps a float's dtype has a signature for these.
 */
export type Alike<Given, Allowed extends Dtype> = OneOrMore<NdArray<FirstDtype<Given>>> &
  OneOrMore<{ readonly dtype: Allowed }>;

type ListOf<Given> = Given extends readonly unknown[] ? Given : [Given];
type Numbers<List extends readonly unknown[]> = { -readonly [At in keyof List]: number };

type ParametersFor<List extends readonly unknown[]> = number extends List['length']
  ? number[]
  : [...Numbers<List>, t: FunctionContext];

/** A function with a number for each operand. */
export type FunctionOf<Given, Result> = (...values: ParametersFor<ListOf<Given>>) => Result;

/** The float that holds both. `'none'` stands for what is no float. */
export type WiderFloat<A, B> = A extends FloatDtype
  ? B extends FloatDtype
    ? 'f64' extends A | B
      ? 'f64'
      : A extends B
        ? A
        : 'f32'
    : A
  : B extends FloatDtype
    ? B
    : 'none';

type DtypeIn<Each> = Each extends NdArray<infer T> ? T : 'none';

type Widest<List> = List extends readonly [infer First, ...infer Rest]
  ? WiderFloat<DtypeIn<First>, Widest<Rest>>
  : List extends readonly []
    ? 'none'
    : List extends readonly (infer Each)[]
      ? WiderFloat<DtypeIn<Each>, DtypeIn<Each>>
      : never;

/** The dtype of a function's result when none is given. It is `never` where one must be. */
export type MappedDtype<Given extends OperandList, Result> = [Result] extends [boolean]
  ? 'u8'
  : Exclude<Widest<ListOf<Given>>, 'none'>;

/** What a function may give when no dtype is. */
export type UntypedResult<Given extends OperandList> = [MappedDtype<Given, number>] extends [never]
  ? boolean
  : number | boolean;
