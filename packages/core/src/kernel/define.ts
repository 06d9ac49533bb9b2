import type { HelperText, KernelText } from '@warpline/compiler/unstable/typescript';
import type { BufferView } from '../buffer.js';
import type { Dtype } from '../dtype.js';
import { describe, invalidArgument } from '../errors.js';
import type { DeviceImage } from '../image/image.js';
import type { Sampler } from '../image/sampler.js';
import type { LocalMemory } from '../launch/arguments.js';
import type { Extent } from '../launch/grid.js';
import { checkOptions } from '../options.js';
import { PRINT_OPTIONS, type PrintOptions } from '../print/print-buffer.js';
import type { Kernel } from '../program.js';
import type { KernelArray, KernelContext, KernelImage, Vec2, Vec3, Vec4 } from './context.js';
import { isUnchecked } from '../programs/source-unit.js';
import type { StridedView } from '../strided-view.js';
import { FunctionKernel } from './function-kernel.js';
import {
  checkData,
  checkParameter,
  checkPassed,
  type ArrayType,
  type HandleType,
  type ValueType,
} from './schema.js';

// Generic code leaves these types unresolved. A user's declarations can spell them out only while they are neither
// exported from this file nor recursive.
type Parameter = ValueType | ArrayType | HandleType;
type Returned = ValueType | ArrayType<ValueType, 'private'>;
type Passed = Parameter | Returned;

type ValueOf<Given extends ValueType> = { 1: number; 2: Vec2; 3: Vec3; 4: Vec4 }[Given['lanes']];

type HandleOf<Given extends HandleType> = {
  image1d: KernelImage<[x: number], 'width'>;
  image1dArray: KernelImage<[x: number, layer: number], 'width' | 'layers'>;
  image2d: KernelImage<[x: number, y: number], 'width' | 'height'>;
  image2dArray: KernelImage<[x: number, y: number, layer: number], 'width' | 'height' | 'layers'>;
  image3d: KernelImage<[x: number, y: number, z: number], 'width' | 'height' | 'depth'>;
  sampler: Sampler;
}[Given['handle']];

type InKernel<Given> = Given extends ValueType
  ? ValueOf<Given>
  : Given extends ArrayType<infer Element, 'global' | 'local' | 'private'>
    ? Given['writable'] extends true
      ? KernelArray<ValueOf<Element>>
      : ArrayLike<Readonly<ValueOf<Element>>> & Iterable<Readonly<ValueOf<Element>>>
    : Given extends HandleType
      ? HandleOf<Given>
      : void;

type BufferOf<T extends Dtype> = BufferView<T> | StridedView<T>;

type AtLaunch<Given> =
  Given extends ArrayType<infer Element, infer Space>
    ? Space extends 'local'
      ? LocalMemory
      : BufferOf<Element extends ValueType<'f32', 2> ? 'f32' | 'c64' : Element['dtype']>
    : Given extends { readonly lanes: 1 }
      ? number
      : Given extends HandleType<infer Name>
        ? Name extends 'sampler'
          ? Sampler
          : DeviceImage
        : ArrayLike<number>;

/** A function that kernels call, from `defineFunction`. */
export class Helper<Signature = unknown> {
  /** For the type checker alone. */
  declare readonly '~signature'?: Signature;
  /** @internal */
  readonly text: HelperText;

  /** @internal */
  constructor(text: HelperText) {
    this.text = text;
  }
}

type ConstantTable = KernelText['constants'];
type HelperTable = Readonly<Record<string, Helper>>;

/** What a function reaches as `t.constants` and `t.helpers`. */
export interface KernelOptions<Constants = ConstantTable, Helpers = HelperTable> {
  /** Numbers, booleans and tables of numbers, which are compiled in. */
  readonly constants?: Constants;
  readonly helpers?: Helpers;
}

type ContextOf<Constants, Helpers> = KernelContext<
  Constants,
  { readonly [Name in keyof Helpers]: Helpers[Name] extends Helper<infer Signature> ? Signature : never }
>;

function checkEach<Result>(
  subject: string,
  table: unknown,
  check: (subject: string, each: unknown) => Result,
): Record<string, Result> {
  if (typeof table !== 'object' || table === null || Array.isArray(table))
    throw invalidArgument(`${subject} is ${describe(table)}. Pass an object.`);
  return Object.fromEntries(
    Object.entries(table).map(([name, each]) => [name, check(`${subject}.${name}`, each)]),
  );
}

function textOf(
  subject: string,
  body: unknown,
  { constants = {}, helpers = {} }: KernelOptions,
): Omit<KernelText, 'name' | 'parameters'> {
  if (typeof body !== 'function')
    throw invalidArgument(`${subject}: the body is ${describe(body)}. Pass a function.`);
  return {
    text: Function.prototype.toString.call(body),
    constants: checkEach(`${subject}: constants`, constants, (label, value) => {
      if (typeof value === 'number' || typeof value === 'boolean') return value;
      const table = Array.isArray(value) || ArrayBuffer.isView(value) ? Array.from(value as unknown[]) : [];
      if (table.length > 0 && table.every((item) => typeof item === 'number')) return table;
      throw invalidArgument(
        `${label} is ${describe(value)}. Pass a number, a boolean or an array of numbers.`,
      );
    }),
    helpers: checkEach(`${subject}: helpers`, helpers, (label, helper) => {
      if (helper instanceof Helper) return helper.text;
      throw invalidArgument(`${label} is ${describe(helper)}. Make it with defineFunction.`);
    }),
  };
}

function checkLocal(local: unknown): KernelText['localSize'] {
  const sizes = (Array.isArray(local) ? local : [local]) as number[];
  if (sizes.length >= 1 && sizes.length <= 3 && sizes.every((size) => Number.isInteger(size) && size >= 1))
    return [sizes[0]!, sizes[1] ?? 1, sizes[2] ?? 1];
  throw invalidArgument(
    `defineKernel: local is ${describe(local)}. Pass one to three whole numbers, 1 or more.`,
  );
}

/** The file, line and column that called the function which made `error`, as far as the engine says. */
function callerOf({ stack = '' }: Error): string | undefined {
  return stack.match(/(?<=\(|@|at (?![^\n]*\())[^\n]+:\d+:\d+/g)?.[1];
}

/**
 * A kernel from a function, which is compiled from its text and never run on the host. It launches on any device.
 * A fault in the function throws here, with its line.
 *
 * @example
 * const saxpy = defineKernel({ n: u32, a: f32, x: input(f32), y: inout(f32) }, ({ n, a, x, y }, t) => {
 *   const i = t.globalId.x;
 *   if (i < n) y[i]! += a * x[i]!;
 * });
 */
export function defineKernel<
  Schema extends Readonly<Record<string, Parameter>>,
  Constants extends ConstantTable = Record<never, never>,
  Helpers extends HelperTable = Record<never, never>,
>(
  schema: Schema,
  body: (
    args: { [Name in keyof Schema]: InKernel<Schema[Name]> },
    t: ContextOf<NoInfer<Constants>, NoInfer<Helpers>>,
  ) => void,
  options: KernelOptions<Constants, Helpers> &
    PrintOptions & {
      readonly name?: string;
      /** The size of its groups. A launch then needs none, and may give no other. */
      readonly local?: Extent;
      /** Leaves out the checks that keep each access inside its array. */
      readonly unchecked?: boolean;
    } = {},
): Kernel<{ readonly [Name in keyof Schema]: AtLaunch<Schema[Name]> }> {
  checkOptions('defineKernel', options, [
    'name',
    'local',
    'constants',
    'helpers',
    'unchecked',
    ...PRINT_OPTIONS,
  ]);
  const kernel: KernelText = {
    ...textOf('defineKernel', body, options),
    name: String(options.name ?? (body.name || 'anonymous')),
    parameters: checkEach('defineKernel: schema', schema, checkParameter),
    ...(options.local !== undefined && { localSize: checkLocal(options.local) }),
    ...(isUnchecked(options) && { unchecked: true }),
    ...(options.name === undefined && !body.name && { origin: callerOf(new Error()) }),
  };
  return new FunctionKernel(kernel, options) as never;
}

/**
 * A function for kernels to call, through their `helpers`. Its body is given the context after its own parameters.
 * `returns` is `null` if it gives nothing.
 *
 * @example
 * const square = defineFunction([f32], f32, (x) => x * x);
 */
export function defineFunction<
  const Parameters extends readonly Passed[],
  Returns extends Returned | null,
  Constants extends ConstantTable = Record<never, never>,
  Helpers extends HelperTable = Record<never, never>,
>(
  parameters: Parameters,
  returns: Returns,
  body: (
    ...args: [...InKernelAll<Parameters>, t: ContextOf<NoInfer<Constants>, NoInfer<Helpers>>]
  ) => InKernel<NoInfer<Returns>>,
  options: KernelOptions<Constants, Helpers> = {},
): Helper<(...args: InKernelAll<Parameters>) => InKernel<Returns>> {
  checkOptions('defineFunction', options, ['constants', 'helpers']);
  const list: unknown = parameters;
  if (!Array.isArray(list))
    throw invalidArgument(`defineFunction: the parameters are ${describe(list)}. Pass an array of types.`);
  const isPrivate = (returns as { space?: string } | undefined)?.space === 'private';
  return new Helper({
    ...textOf('defineFunction', body, options),
    parameters: parameters.map((each, index) => checkPassed(`defineFunction: parameter ${index + 1}`, each)),
    returns:
      returns === null
        ? null
        : ((isPrivate ? checkPassed : checkData)(
            'defineFunction: the return type',
            returns,
          ) as HelperText['returns']),
  });
}

type InKernelAll<List extends readonly Passed[]> = {
  -readonly [Index in keyof List]: InKernel<List[Index]>;
};
