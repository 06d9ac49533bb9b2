import { FORMATS } from '@warpline/compiler/unstable/formats';
import { BufferView } from '../buffer.js';
import type { TensorLayout } from '../driver/native-programs.js';
import { sizeOf } from '../dtype.js';
import { describe, invalidArgument, type WarplineError } from '../errors.js';
import { checkOptions } from '../options.js';

const MAX_RANK = 5;
const MAX_SIZE = 2 ** 32;
const MAX_STRIDE_BYTES = 2 ** 40;
const MAX_BOX = 256;
const ALIGNMENT = 16;
const OPTIONS = ['size', 'strides', 'box', 'swizzle', 'l2Promotion', 'outOfBounds', 'tf32'];

/** A tensor that starts where its buffer does. Each list counts elements, and starts with the contiguous axis. */
export interface TensorMapOptions {
  /** One to five axes. */
  readonly size: readonly number[];
  /** For each axis but the first, multiples of 16 bytes. The default leaves no gaps. */
  readonly strides?: readonly number[];
  /** What one copy moves: at most 256 along an axis, and a multiple of 16 bytes along the first. */
  readonly box: readonly number[];
  /** The bytes that are swizzled together in shared memory, at least a row of the box. The default is 0, for none. */
  readonly swizzle?: 0 | 32 | 64 | 128;
  /** The bytes that the L2 cache fetches at once. The default is 0, for its own choice. */
  readonly l2Promotion?: 0 | 64 | 128 | 256;
  /** What a load gives outside the tensor. The default is zero, and NaN is for float dtypes. */
  readonly outOfBounds?: 'zero' | 'nan';
  /** Whether loads round `f32` to TF32. */
  readonly tf32?: boolean;
}

/** The argument for a `tensor_map` parameter. A launch that is given it uses its buffer, like any argument. */
export class TensorMap {
  readonly buffer: BufferView;
  readonly #bytes: Uint8Array;

  /** @internal */
  constructor(buffer: BufferView, bytes: Uint8Array) {
    this.buffer = buffer;
    this.#bytes = bytes;
  }

  /** @internal */
  get bytes(): Uint8Array {
    return this.#bytes;
  }
}

function refusal(problem: string): WarplineError {
  return invalidArgument(`createTensorMap: ${problem}.`);
}

function checkCounts(name: string, counts: readonly number[], length: number, most: number): void {
  const given: unknown = counts;
  const isCount = (count: number): boolean => Number.isInteger(count) && count >= 1 && count <= most;
  if (Array.isArray(given) && counts.length === length && counts.every(isCount)) return;
  const found = Array.isArray(given) ? `[${given.map(describe).join(', ')}]` : describe(given);
  throw refusal(`${name} is ${found}. Pass ${length} whole numbers from 1 to ${most}`);
}

function checkChoice<T>(name: string, value: T, choices: readonly T[]): void {
  if (!choices.includes(value))
    throw refusal(`${name} is ${describe(value)}. Pass one of ${choices.join(', ')}`);
}

function checkAligned(what: string, bytes: number): void {
  if (bytes % ALIGNMENT !== 0) throw refusal(`${what} is ${bytes} bytes. Make it a multiple of ${ALIGNMENT}`);
}

function layoutOf({ dtype, length, byteOffset }: BufferView, options: TensorMapOptions): TensorLayout {
  const { size, box, swizzle = 0, l2Promotion = 0, outOfBounds = 'zero', tf32 = false } = options;
  if (dtype === 'c64' || dtype === 'c128') throw refusal(`the buffer is ${dtype}. Reinterpret it as reals`);
  const rank = size?.length;
  if (!(rank >= 1 && rank <= MAX_RANK))
    throw refusal(`size is ${describe(size)}. Pass 1 to ${MAX_RANK} axes`);
  checkCounts('size', size, rank, MAX_SIZE);
  checkCounts('box', box, rank, MAX_BOX);
  const elementBytes = sizeOf(dtype);
  let dense = 1;
  const { strides = size.slice(0, -1).map((count) => (dense *= count)) } = options;
  checkCounts('strides', strides, rank - 1, MAX_STRIDE_BYTES / elementBytes - 1);
  checkChoice('swizzle', swizzle, [0, 32, 64, 128]);
  checkChoice('l2Promotion', l2Promotion, [0, 64, 128, 256]);
  checkChoice('outOfBounds', outOfBounds, FORMATS[dtype].category === 'float' ? ['zero', 'nan'] : ['zero']);
  if (tf32 && dtype !== 'f32') throw refusal(`tf32 is for an f32 buffer, but this one is ${dtype}`);

  const byteStrides = strides.map((stride) => stride * elementBytes);
  const boxRowBytes = box[0]! * elementBytes;
  checkAligned("the view's offset", byteOffset);
  for (const bytes of byteStrides) checkAligned('a stride', bytes);
  checkAligned('a row of the box', boxRowBytes);
  if (swizzle > 0 && boxRowBytes > swizzle)
    throw refusal(`a row of the box is ${boxRowBytes} bytes. Make it no more than the swizzle of ${swizzle}`);
  const reach = strides.reduce((sum, stride, axis) => sum + stride * (size[axis + 1]! - 1), size[0]!);
  if (reach > length) throw refusal(`the tensor reaches ${reach} elements, but the buffer holds ${length}`);
  return { element: tf32 ? 'tf32' : dtype, size, byteStrides, box, swizzle, l2Promotion, outOfBounds };
}

/**
 * Describes a tensor to the copy engine that a native kernel drives: a tiled `CUtensorMap`, for TMA. It owns
 * nothing and takes microseconds, so one may be made for each launch. With the feature `tensor-maps`.
 *
 * @example
 * const tiles = createTensorMap(a, { size: [columns, rows], box: [64, 128], swizzle: 128 });
 */
export function createTensorMap(buffer: BufferView, options: TensorMapOptions): TensorMap {
  if (!(buffer instanceof BufferView))
    throw refusal(`the buffer is ${describe(buffer)}. Pass a device buffer`);
  const { allocation, byteOffset } = buffer;
  const { context } = allocation;
  context.assertFeature('createTensorMap', 'tensor-maps');
  buffer.assertUsableOn(context, 'createTensorMap: the buffer');
  checkOptions('createTensorMap', options, OPTIONS);
  const layout = layoutOf(buffer, { ...options });
  const bytes = context.callDriver(() =>
    context.driver.nativePrograms!.encodeTensorMap!(allocation.block.memory, byteOffset, layout),
  );
  return new TensorMap(buffer, bytes);
}
