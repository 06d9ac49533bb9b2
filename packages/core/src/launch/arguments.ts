import type { KernelParameter, Specialization, ValueLayout } from '@warpline/compiler';
import { brand } from '../brand.js';
import { BufferView } from '../buffer.js';
import type { Context } from '../context.js';
import { createHostArray, dtypesFor, type Dtype } from '../dtype.js';
import { describe, invalidArgument, type WarplineError } from '../errors.js';
import type { DeviceImage } from '../image/image.js';
import type { Sampler } from '../image/sampler.js';
import type { TensorMap } from '../native/tensor-map.js';
import { flattened, type StridedView } from '../strided-view.js';

/** The argument for a `local` pointer. */
export class LocalMemory {
  static {
    brand(this, 'LocalMemory');
  }

  readonly bytes: number;

  /** @internal */
  constructor(bytes: number) {
    this.bytes = bytes;
  }
}

/** The argument for a `local` pointer: each group gets this many bytes. Each size compiles a variant. */
export function localMemory(bytes: number): LocalMemory {
  if (!Number.isSafeInteger(bytes) || bytes < 0) {
    throw invalidArgument(`localMemory: the size is ${describe(bytes)}. Pass a whole number of bytes.`);
  }
  return new LocalMemory(bytes);
}

/** A scalar, an array for a vector or an array, or an object for a struct. */
export type KernelValue =
  | number
  | bigint
  | ArrayLike<number>
  | ArrayLike<bigint>
  | readonly KernelValue[]
  | { readonly [field: string]: KernelValue };

/** What a launch may pass for one parameter. */
export type KernelArgument =
  KernelValue | BufferView | StridedView | LocalMemory | TensorMap | DeviceImage | Sampler;

/** A kernel's arguments, in order or by parameter name. */
export type KernelArguments = readonly KernelArgument[] | Readonly<Record<string, KernelArgument>>;

/** @internal Images and samplers pack themselves, so that a page without them loads none of their code. */
export const HANDLE = Symbol.for('warpline.Handle');

/** @internal */
export interface Handle {
  /** What a variant knows of it: a format or flags. */
  readonly fact: number;
  /** Of an image. */
  readonly buffer?: BufferView;
  readonly lower?: NonNullable<Specialization['images']>['lower'];
  /** Checks that the parameter takes it, and writes what the kernel reads of it. */
  pack(parameter: KernelParameter, block: DataView, label: string): void;
}

/** The size of the largest scalar in a value, to which its address must be aligned. */
function scalarAlignment(layout: ValueLayout): number {
  if (layout.kind === 'scalar') return layout.size;
  if ('element' in layout) return scalarAlignment(layout.element);
  return Math.max(1, ...layout.fields.map((field) => scalarAlignment(field.layout)));
}

const CONVERTERS: Partial<Record<Dtype, string>> = { f16: 'toHalf', bf16: 'toBfloat16' };

/** A function that checks the argument for a buffer parameter. Its errors begin with `label`. */
export function createBufferCheck(
  { type, pointee }: Extract<KernelParameter, { kind: 'buffer' }>,
  context: Context,
  label: string,
): (value: unknown) => BufferView {
  const dtypes = dtypesFor(pointee);
  const alignment = pointee ? scalarAlignment(pointee) : 1;
  const refuse = (found: string, cure: string): WarplineError =>
    invalidArgument(`${label} is ${found}, but the parameter is ${type}. ${cure}`);

  const standIn = (value: unknown): BufferView => {
    const view = flattened(value, label);
    if (view instanceof BufferView) return view as BufferView;
    throw refuse(describe(value), 'Pass a buffer from device.upload() or device.alloc().');
  };

  return (value) => {
    const view = value instanceof BufferView ? (value as BufferView) : standIn(value);
    const { allocation, dtype, byteOffset } = view;
    if (allocation.context !== context || view.disposed) view.assertUsableOn(context, label);
    if (dtypes && dtype !== dtypes[0] && dtype !== dtypes[1]) {
      const wanted = dtypes[0]!;
      const upload = CONVERTERS[wanted]
        ? `${CONVERTERS[wanted]}(values) as '${wanted}'`
        : describe(createHostArray(wanted, 0));
      throw refuse(`${/^[if]/.test(dtype) ? 'an' : 'a'} ${dtype} buffer`, `Upload ${upload}.`);
    }
    if ((byteOffset & (alignment - 1)) !== 0) {
      throw refuse(`a view at byte ${byteOffset}`, `Start it at a multiple of ${alignment} bytes.`);
    }
    return view;
  };
}
