import { DeviceBuffer } from './buffer.js';
import type { Context } from './context.js';
import type { Device } from './device.js';
import { byteLengthOf, sizeOf, type Dtype } from './dtype.js';
import { describe, invalidArgument } from './errors.js';
import type { Allocation } from './memory/allocation.js';
import { checkOptions } from './options.js';

/** The part of a foreign buffer to wrap. */
export interface WrapOptions {
  /** From where the handle points. The default is 0. */
  readonly byteOffset?: number;
  /** In elements. The default is as many as fit. */
  readonly length?: number;
}

/** Foreign memory is forgotten with its last wrapper. Our own stays with the buffer that owns it. */
function unwrap(allocation: Allocation): void {
  if (--allocation.wrappers === 0 && allocation.block.kind === 'foreign') allocation.dispose();
}

class WrappedBuffer<T extends Dtype> extends DeviceBuffer<T> {
  readonly #claim: { disposed: boolean };

  constructor(device: Device, allocation: Allocation, dtype: T, byteOffset: number, length: number) {
    const claim = { disposed: false };
    super(device, allocation, dtype, byteOffset, length, claim);
    this.#claim = claim;
  }

  override dispose(): void {
    if (!this.#claim.disposed) unwrap(this.allocation);
    this.#claim.disposed = true;
  }
}

export function wrapBuffer<T extends Dtype>(
  device: Device,
  context: Context,
  handle: unknown,
  dtype: T,
  options: WrapOptions = {},
): DeviceBuffer<T> {
  checkOptions('wrapBuffer', options, ['byteOffset', 'length']);
  const { byteOffset = 0, length } = options;
  const size = sizeOf(dtype);
  const bytes = byteLengthOf('wrapBuffer', dtype, length ?? 0);
  const [allocation, origin] = context.handles.wrap(handle);
  const [begin, room] = [origin + byteOffset, allocation.byteLength - origin];
  if (Number.isInteger(byteOffset) && byteOffset >= 0 && begin % size === 0 && byteOffset + bytes <= room) {
    return new WrappedBuffer(
      device,
      allocation,
      dtype,
      begin,
      length ?? Math.floor((room - byteOffset) / size),
    );
  }
  unwrap(allocation);
  throw invalidArgument(
    `wrapBuffer: ${length ?? 'the'} ${dtype} elements at byte ${describe(byteOffset)} must be aligned to ` +
      `${size} bytes, and lie within the ${room} that the handle reaches.`,
  );
}
