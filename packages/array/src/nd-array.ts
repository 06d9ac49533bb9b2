import {
  fromBfloat16,
  fromHalf,
  WarplineError,
  type BufferView,
  type Device,
  type DeviceBuffer,
  type Dtype,
  type HostArray,
  type HostData,
} from '@warpline/core';
import { invalid } from '@warpline/kit';
import { isComplex } from './dtypes.js';
import { readElements, writeElements } from './host-access.js';
import { countOf, showShape, type Layout, type Shape } from './layout.js';
import { broadcast, diagonalOf, lastTwoSwapped, reshaped, sliced, transposed, type Slice } from './views.js';

/** One element on the host. */
export type Item<T extends Dtype = Dtype> = T extends 'i64' | 'u64'
  ? bigint
  : T extends 'c64' | 'c128'
    ? { re: number; im: number }
    : number;

function itemOf(dtype: Dtype, data: HostArray): Item {
  if (dtype === 'f16') return fromHalf(data as Uint16Array)[0]!;
  if (dtype === 'bf16') return fromBfloat16(data as Uint16Array)[0]!;
  return isComplex(dtype) ? { re: Number(data[0]), im: Number(data[1]) } : data[0]!;
}

/** A strided view of a buffer: element `(i, j)` is `buffer[offset + i * strides[0] + j * strides[1]]`. */
export class NdArray<D extends Dtype = Dtype> implements Disposable {
  readonly device: Device;
  readonly dtype: D;
  readonly shape: readonly number[];
  /** In elements. They may be 0 or negative. */
  readonly strides: readonly number[];
  readonly offset: number;
  readonly buffer: BufferView<D>;
  readonly #owned: DeviceBuffer | undefined;

  /** @internal */
  constructor(buffer: BufferView<D>, { shape, strides, offset }: Layout, owned?: DeviceBuffer) {
    this.device = buffer.device;
    this.dtype = buffer.dtype;
    this.shape = shape;
    this.strides = strides;
    this.offset = shape.includes(0) ? 0 : offset;
    this.buffer = buffer;
    this.#owned = owned;
  }

  /** How many elements it has. */
  get size(): number {
    return countOf(this.shape);
  }

  /** The transpose of an array with two axes. */
  get T(): NdArray<D> {
    if (this.shape.length === 2) return this.mT;
    throw invalid(`T needs two axes, but the shape is ${showShape(this.shape)}. Use mT or transpose().`);
  }

  /** With the last two axes swapped. */
  get mT(): NdArray<D> {
    return new NdArray(this.buffer, lastTwoSwapped(this));
  }

  /** With its axes in the order given, which by default is reversed. */
  transpose(axes?: readonly number[]): NdArray<D>;
  transpose(...axes: number[]): NdArray<D>;
  transpose(...axes: unknown[]): NdArray<D> {
    return new NdArray(this.buffer, transposed(this, (axes.length > 1 ? axes : axes[0]) as Shape));
  }

  /** The diagonal of the last two axes that is `offset` above the main one. */
  diagonal(offset = 0): NdArray<D> {
    return new NdArray(this.buffer, diagonalOf(this, offset));
  }

  /** Repeated along new leading axes, and along axes of one element. */
  broadcastTo(shape: readonly number[]): NdArray<D> {
    return new NdArray(this.buffer, broadcast(this, shape));
  }

  /** The same elements in row-major order. One length may be -1. It throws if that would take a copy. */
  reshape(shape: readonly number[]): NdArray<D>;
  reshape(...shape: number[]): NdArray<D>;
  reshape(...shape: unknown[]): NdArray<D> {
    return new NdArray(this.buffer, reshaped(this, (shape.length === 1 ? shape[0] : shape) as Shape));
  }

  /**
   * Takes of each axis an index, all of it (`null`), or `[start, stop, step?]`. Negative places count from the end.
   *
   * @example
   * x.slice(0, null, [1, -1], [null, null, -1]); // NumPy's x[0, :, 1:-1, ::-1]
   */
  slice(...slices: Slice[]): NdArray<D> {
    return new NdArray(this.buffer, sliced(this, slices));
  }

  /** The elements in row-major order, after all work that is enqueued on its memory. */
  read(): Promise<HostArray<D>> {
    checkLive('read: the array', this);
    return readElements(this);
  }

  /** The only element. */
  item(): Promise<Item<D>> {
    if (this.size !== 1)
      throw invalid(`item needs one element, but the shape is ${showShape(this.shape)}. Use read().`);
    return this.read().then((data) => itemOf(this.dtype, data) as Item<D>);
  }

  /** Replaces the elements, in row-major order, after all work that is enqueued on its memory. */
  write(data: HostData<D>): void {
    checkLive('write: the array', this);
    writeElements(this, data);
  }

  /** Frees the memory of an array that a function made, and so of its views. Disposing a view frees nothing. */
  dispose(): void {
    this.#owned?.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  toString(): string {
    const { driver, name } = this.device.info;
    const state = this.buffer.disposed ? ', disposed' : '';
    return `NdArray ${this.dtype} ${showShape(this.shape)} on ${name} (${driver})${state}`;
  }

  /**
   * Left to JavaScript, `loss < 0.1` would be false and `x * 2` NaN, with no error.
   *
   * @internal
   */
  [Symbol.toPrimitive](hint: string): string {
    if (hint !== 'number') return this.toString();
    throw invalid(`An array is not a number. Await its item() for one, or compute with map().`);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}

export function checkLive(subject: string, { buffer }: NdArray): void {
  if (buffer.disposed)
    throw new WarplineError(
      'disposed',
      `${subject} has been disposed, by dispose(), at the end of a scope or with its device.`,
    );
}

/** An array over any layout, which the caller has kept within the buffer. */
export function viewOf<T extends Dtype>(buffer: BufferView<T>, layout: Layout): NdArray<T> {
  return new NdArray(buffer, layout);
}
