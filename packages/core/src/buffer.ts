import { brand } from './brand.js';
import type { Context } from './context.js';
import type { Device } from './device.js';
import { bytesOf, createHostArray, sizeOf, type Dtype, type HostArray, type HostData } from './dtype.js';
import { describe, invalidArgument, type Outcome } from './errors.js';
import { assertLive, type Allocation, type Claim } from './memory/allocation.js';
import { readAfterUses, writeAfterUses } from './memory/host-access.js';

export function checkRange(begin: number, end: number, length: number): void {
  if (Number.isInteger(begin) && Number.isInteger(end) && begin >= 0 && begin <= end && end <= length) return;
  throw invalidArgument(
    `subarray(${describe(begin)}, ${describe(end)}) is out of range. ` +
      `Pass whole numbers with 0 <= begin <= end <= ${length}.`,
  );
}

/** A run of elements in a device's memory. It is accepted wherever a buffer is. */
export class BufferView<T extends Dtype = Dtype> {
  static {
    brand(this, 'BufferView');
  }

  readonly device: Device;
  readonly dtype: T;
  /** In elements. */
  readonly length: number;
  /** From the start of the buffer that owns the memory, which is aligned to at least 16 bytes. */
  readonly byteOffset: number;
  readonly byteLength: number;
  readonly #allocation: Allocation;
  readonly #claim: Claim;

  /** @internal */
  constructor(
    device: Device,
    allocation: Allocation,
    dtype: T,
    byteOffset: number,
    length: number,
    claim: Claim = allocation,
  ) {
    this.device = device;
    this.dtype = dtype;
    this.length = length;
    this.byteOffset = byteOffset;
    this.byteLength = length * sizeOf(dtype);
    this.#allocation = allocation;
    this.#claim = claim;
  }

  /** @internal */
  get allocation(): Allocation {
    return this.#allocation;
  }

  /** Whether the buffer that owns the memory has been disposed, so that any use of this view throws. */
  get disposed(): boolean {
    return this.#claim.disposed || this.#allocation.disposed;
  }

  /**
   * The vendor's handle of the whole allocation, and where this view starts in it. It is valid until the buffer
   * is disposed or collected. With the feature `interop`.
   */
  get native(): { readonly handle: unknown; readonly byteOffset: number } {
    assertLive(this, 'native: the buffer');
    return { handle: this.#allocation.context.handles.expose(this.#allocation), byteOffset: this.byteOffset };
  }

  /** A view of the elements from `begin` up to `end`. Unlike a typed array's, it throws when out of range. */
  subarray(begin: number, end: number = this.length): BufferView<T> {
    checkRange(begin, end, this.length);
    const byteOffset = this.byteOffset + begin * sizeOf(this.dtype);
    return new BufferView(this.device, this.#allocation, this.dtype, byteOffset, end - begin, this.#claim);
  }

  /** Whether the two have a byte in common. If so, their `byteOffset`s count from the same place. */
  overlaps(other: BufferView): boolean {
    if (this.#allocation !== other.allocation) return false;
    const begin = Math.max(this.byteOffset, other.byteOffset);
    return begin < Math.min(this.byteOffset + this.byteLength, other.byteOffset + other.byteLength);
  }

  /** A view of the same bytes as another dtype, whose size must divide their offset and length. */
  reinterpret<U extends Dtype>(dtype: U): BufferView<U> {
    const size = sizeOf(dtype);
    if (this.byteOffset % size !== 0 || this.byteLength % size !== 0) {
      throw invalidArgument(
        `reinterpret: ${this.byteLength} bytes at byte ${this.byteOffset} are not whole, aligned ${dtype} ` +
          `elements. Both must be multiples of ${size}.`,
      );
    }
    return new BufferView(
      this.device,
      this.#allocation,
      dtype,
      this.byteOffset,
      this.byteLength / size,
      this.#claim,
    );
  }

  /** The contents after all work that is enqueued on this memory, on any stream. */
  read(): Promise<HostArray<T>>;
  read<A extends HostData<T>>(into: A): Promise<A>;
  read(into?: HostData): Promise<HostData> {
    return this.readWith(this.#allocation.context, into, (bytes) => readAfterUses(this, bytes));
  }

  /** Replaces the contents after all work that is enqueued on this memory, and before all later work. */
  write(data: HostData<T>): void {
    const { context } = this.#allocation;
    context.assertUsable();
    this.assertUsableOn(context, 'write: the buffer');
    if (context.capture?.uses(this.#allocation))
      throw invalidArgument('write: the graph that is being captured uses the buffer. Call stream.write().');
    writeAfterUses(this, this.bytesOf('write', data));
  }

  /** @internal Checks a read that `transfer` then makes. */
  readWith(
    context: Context,
    into: HostData | undefined,
    transfer: (bytes: Uint8Array) => Promise<Outcome>,
  ): Promise<HostData> {
    if (context.closing) context.assertUsable();
    context.assertNotCapturing('read');
    this.assertUsableOn(context, 'read: the buffer');
    const array = into ?? createHostArray(this.dtype, this.byteLength);
    const bytes = this.bytesOf('read', array);
    return context.deliver(context.refusal ? Promise.resolve(context.refusal) : transfer(bytes), array);
  }

  /** @internal The bytes of an array, which must match this view in dtype and length. */
  bytesOf(operation: string, data: HostData): Uint8Array {
    const bytes = bytesOf(operation, data, this.dtype);
    if (bytes.length === this.byteLength) return bytes;
    throw invalidArgument(
      `${operation}: the array holds ${bytes.length / sizeOf(this.dtype)} ${this.dtype} elements, but the ` +
        `buffer holds ${this.length}. Take a subarray of the longer.`,
    );
  }

  /** @internal */
  assertUsableOn(context: Context, label: string): void {
    if (this.#allocation.context !== context) {
      const problem = `${label} belongs to another device (${this.device.info.name})`;
      throw invalidArgument(`${problem}. Bring it over with stream.copy().`);
    }
    assertLive(this, label);
  }
}

/** A view that owns its memory. If it is forgotten, the memory is freed when it and its views are collected. */
export class DeviceBuffer<T extends Dtype = Dtype> extends BufferView<T> implements Disposable {
  /** Gives the memory back. Work that is already enqueued still runs; later use of any view throws. */
  dispose(): void {
    this.allocation.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** A buffer that both kernels and the host reach in place. */
export class SharedBuffer<T extends Dtype = Dtype> extends DeviceBuffer<T> {
  /** Touch it only while no unfinished command uses the buffer. */
  readonly array: HostArray<T, ArrayBufferLike>;

  /** @internal */
  constructor(device: Device, allocation: Allocation, dtype: T, array: HostArray<T, ArrayBufferLike>) {
    super(device, allocation, dtype, 0, array.byteLength / sizeOf(dtype));
    this.array = array;
  }
}
