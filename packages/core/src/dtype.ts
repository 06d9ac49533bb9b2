import type { ValueLayout } from '@warpline/compiler';
import { FORMATS, NUMBER_NAMES, type NumberName } from '@warpline/compiler/unstable/formats';
import { describe, invalidArgument, WarplineError } from './errors.js';

interface HostArrays<Backing extends ArrayBufferLike> {
  i8: Int8Array<Backing>;
  u8: Uint8Array<Backing>;
  i16: Int16Array<Backing>;
  u16: Uint16Array<Backing>;
  i32: Int32Array<Backing>;
  u32: Uint32Array<Backing>;
  i64: BigInt64Array<Backing>;
  u64: BigUint64Array<Backing>;
  f16: Uint16Array<Backing>;
  bf16: Uint16Array<Backing>;
  f32: Float32Array<Backing>;
  f64: Float64Array<Backing>;
  c64: Float32Array<Backing>;
  c128: Float64Array<Backing>;
}

/** The type of a buffer's elements. `c64` is a pair of `f32`, and `c128` a pair of `f64`. */
export type Dtype =
  | 'i8'
  | 'u8'
  | 'i16'
  | 'u16'
  | 'i32'
  | 'u32'
  | 'i64'
  | 'u64'
  | 'f16'
  | 'bf16'
  | 'f32'
  | 'f64'
  | 'c64'
  | 'c128';

/**
 * The array that a buffer is read as. Complex values are interleaved, and `f16` and `bf16` are their bits. Over memory that a device
 * shares, `Backing` may be a `SharedArrayBuffer`.
 */
export type HostArray<
  T extends Dtype = Dtype,
  Backing extends ArrayBufferLike = ArrayBuffer,
> = HostArrays<Backing>[T];

/** Described by its shape, so that these types need no recent `lib`. */
interface Float16ArrayShape extends ArrayBufferView {
  readonly [Symbol.toStringTag]: 'Float16Array';
}

/** An array that can hold elements of a dtype. */
export type HostData<T extends Dtype = Dtype> =
  | HostArrays<ArrayBufferLike>[T]
  | (T extends 'u8' ? Uint8ClampedArray : T extends 'f16' ? Float16ArrayShape : never);

const DTYPE_OF_ARRAY = {
  Int8Array: 'i8',
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8',
  Int16Array: 'i16',
  Uint16Array: 'u16',
  Int32Array: 'i32',
  Uint32Array: 'u32',
  BigInt64Array: 'i64',
  BigUint64Array: 'u64',
  Float16Array: 'f16',
  Float32Array: 'f32',
  Float64Array: 'f64',
} as const;

/** The dtype that an array uploads as when none is given. */
export type DtypeOf<A extends HostData> = (typeof DTYPE_OF_ARRAY)[A[typeof Symbol.toStringTag]];

/** One element of a dtype. A `number` is always valid. */
export type Scalar<T extends Dtype = Dtype> =
  | number
  | (T extends 'i64' | 'u64' ? bigint : never)
  | (T extends 'c64' | 'c128' ? { readonly re: number; readonly im: number } : never);

interface DtypeFacts {
  readonly size: number;
  /** The real type that an element is made of. */
  readonly component: Exclude<Dtype, 'c64' | 'c128'>;
  readonly array: new (buffer: ArrayBuffer, byteOffset?: number, length?: number) => HostArray;
}

function factsOf(component: NumberName, count: number): DtypeFacts {
  const { size, js } = FORMATS[component];
  return { size: count * size, component, array: globalThis[`${js}Array`] };
}

export const DTYPES = {
  ...Object.fromEntries(NUMBER_NAMES.map((name) => [name, factsOf(name, 1)])),
  c64: factsOf('f32', 2),
  c128: factsOf('f64', 2),
} as Readonly<Record<Dtype, DtypeFacts>>;

/** The dtypes that a pointer takes, the natural one first, or nothing if it takes any. */
export function dtypesFor(pointee: ValueLayout | undefined): Dtype[] | undefined {
  if (pointee && 'element' in pointee) return dtypesFor(pointee.element);
  if (pointee?.kind !== 'scalar' || pointee.size === 1) return undefined;
  const { scalar } = pointee;
  if (FORMATS[scalar].category === 'float')
    return (Object.keys(DTYPES) as Dtype[]).filter((dtype) => DTYPES[dtype].component === scalar);
  // As in C, an integer may be read with either sign.
  return [scalar, `${scalar.startsWith('i') ? 'u' : 'i'}${scalar.slice(1)}` as Dtype];
}

/** The size of one element in bytes. */
export function sizeOf(dtype: Dtype): number {
  if (!Object.hasOwn(DTYPES, dtype)) {
    throw invalidArgument(`${describe(dtype)} is not a dtype. Use one of ${Object.keys(DTYPES).join(', ')}.`);
  }
  return DTYPES[dtype].size;
}

/** Every dtype. */
export const DTYPE_NAMES = /* @__PURE__ */ Object.keys(DTYPES) as readonly Dtype[];

/** The numbers that a dtype's elements are made of: one each, or two for a complex dtype. */
export interface Format {
  readonly component: Dtype;
  readonly category: 'signed' | 'unsigned' | 'float';
  /** Both are 0 for an integer. The fraction is the mantissa without its leading 1. */
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** What arithmetic on them is done in. */
  readonly compute: Dtype;
  /** Their type in OpenCL C. */
  readonly typeName: string;
  /** Makes the array that a buffer is read as. */
  readonly array: new (length: number) => HostArray;
}

/** Describes a dtype, for code that writes kernels for any. */
export function formatOf(dtype: Dtype): Format {
  sizeOf(dtype);
  const { component } = DTYPES[dtype];
  const { category, exponentBits, fractionBits, compute, c, js } = FORMATS[component];
  return {
    component,
    category,
    exponentBits,
    fractionBits,
    compute,
    typeName: c,
    array: globalThis[`${js}Array`],
  };
}

export function byteLengthOf(operation: string, dtype: Dtype, length: number): number {
  const size = sizeOf(dtype);
  if (!Number.isInteger(length) || length < 0) {
    throw invalidArgument(`${operation}: the length is ${describe(length)}. Pass a whole number, 0 or more.`);
  }
  return length * size;
}

export function createHostArray<T extends Dtype>(dtype: T, byteLength: number): HostArray<T> {
  try {
    return new DTYPES[dtype].array(new ArrayBuffer(byteLength)) as HostArray<T>;
  } catch (cause) {
    const message = `A host array of ${byteLength} bytes cannot be made here. Work on smaller parts.`;
    throw new WarplineError('limit', message, { cause });
  }
}

/** The same bytes, which are whole and aligned elements, as an array for `dtype`. */
export function arrayOver<T extends Dtype>(dtype: T, bytes: Uint8Array): HostArray<T, ArrayBufferLike> {
  const { array, component } = DTYPES[dtype];
  const length = bytes.length / DTYPES[component].size;
  return new array(bytes.buffer as ArrayBuffer, bytes.byteOffset, length) as HostArray<T, ArrayBufferLike>;
}

export function dtypeOfArray(operation: string, data: HostData): Dtype {
  const dtype = ArrayBuffer.isView(data) ? DTYPE_OF_ARRAY[data[Symbol.toStringTag]] : undefined;
  if (dtype) return dtype;
  throw invalidArgument(`${operation}: got ${describe(data)}. Pass a typed array, such as a Float32Array.`);
}

/** The bytes of `data`, which must be an array for `dtype`. */
export function bytesOf(operation: string, data: HostData, dtype: Dtype): Uint8Array {
  const { array } = DTYPES[dtype];
  if (dtypeOfArray(operation, data) !== dtype && data[Symbol.toStringTag] !== array.name) {
    throw invalidArgument(`${operation}: ${describe(data)} does not hold ${dtype}. Use ${array.name}.`);
  }
  // No view can be made of a detached buffer, whose length is 0.
  if (data.byteLength === 0) return new Uint8Array(0);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** The same, for an array that is to be a whole buffer. */
export function wholeElementsOf(operation: string, data: HostData, dtype: Dtype): Uint8Array {
  const size = sizeOf(dtype);
  const bytes = bytesOf(operation, data, dtype);
  if (bytes.length % size === 0) return bytes;
  throw invalidArgument(`${operation}: ${(2 * bytes.length) / size} numbers are not whole ${dtype} pairs.`);
}
