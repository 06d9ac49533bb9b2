import { checkRange } from './buffer.js';
import type { Device } from './device.js';
import { DTYPES, type Dtype, type HostArray } from './dtype.js';
import type { Allocation } from './memory/allocation.js';

/** Host memory that `stream.copy` borrows instead of capturing: leave it alone until the stream has passed. */
export class PinnedView<T extends Dtype = Dtype> {
  readonly device: Device;
  readonly dtype: T;
  /** In elements. */
  readonly length: number;
  /** From the start of the buffer that owns the memory. */
  readonly byteOffset: number;
  readonly byteLength: number;
  readonly array: HostArray<T, ArrayBufferLike>;
  readonly #allocation: Allocation;

  /** @internal */
  constructor(
    device: Device,
    allocation: Allocation,
    dtype: T,
    array: HostArray<T, ArrayBufferLike>,
    byteOffset = 0,
  ) {
    this.device = device;
    this.dtype = dtype;
    this.length = array.byteLength / DTYPES[dtype].size;
    this.byteOffset = byteOffset;
    this.byteLength = array.byteLength;
    this.array = array;
    this.#allocation = allocation;
  }

  /** @internal */
  get allocation(): Allocation {
    return this.#allocation;
  }

  /** Whether the buffer that owns the memory has been disposed, so that any copy with this view throws. */
  get disposed(): boolean {
    return this.#allocation.disposed;
  }

  /** A view of the elements from `begin` up to `end`. It throws when out of range. */
  subarray(begin: number, end: number = this.length): PinnedView<T> {
    checkRange(begin, end, this.length);
    const { size } = DTYPES[this.dtype];
    const parts = size / this.array.BYTES_PER_ELEMENT;
    const array = this.array.subarray(begin * parts, end * parts) as HostArray<T, ArrayBufferLike>;
    const byteOffset = this.byteOffset + begin * size;
    return new PinnedView(this.device, this.#allocation, this.dtype, array, byteOffset);
  }
}

/** A pinned view that owns its memory. */
export class PinnedBuffer<T extends Dtype = Dtype> extends PinnedView<T> implements Disposable {
  /** Gives the memory back, or unpins a registered array, once the copies already enqueued have run. */
  dispose(): void {
    this.allocation.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
