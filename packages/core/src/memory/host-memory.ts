/** Allocations that the host can address. They are never pooled, since their arrays outlive them. */
import type { Context } from '../context.js';
import type { HostMemoryKind } from '../driver/host-memory.js';
import { arrayOver, byteLengthOf, createHostArray, type Dtype, type HostArray } from '../dtype.js';
import { WarplineError } from '../errors.js';
import { Allocation } from './allocation.js';
import { blockSize } from './pool.js';

const MAX_BYTES = 2 ** 32;

/** Whoever keeps only the `array` of a buffer must not have its memory collected from under them. */
const owners = new WeakMap<object, Allocation>();

/** Zeroed memory. Where a driver cannot pin, an ordinary array stands in. */
export function allocateHostMemory<T extends Dtype>(
  context: Context,
  operation: string,
  kind: HostMemoryKind,
  dtype: T,
  length: number,
): [Allocation, HostArray<T, ArrayBufferLike>] {
  const { pool, driver, info } = context;
  context.assertUsable();
  const bytes = byteLengthOf(operation, dtype, length);
  if (kind !== 'pinned') context.assertFeature(operation, `${kind}-memory`);
  const limit = kind === 'pinned' ? MAX_BYTES : Math.min(MAX_BYTES, info.limits.maxAllocation);
  if (bytes > limit) {
    throw new WarplineError(
      'limit',
      `${operation}: ${bytes} bytes are more than the limit of ${limit}. Split it.`,
    );
  }
  if (!info.features.includes(`${kind}-memory`)) {
    return [ordinaryAllocation(context, bytes), createHostArray(dtype, bytes)];
  }
  const { memory, array } = pool.attempt(() => driver.hostMemory!.allocate(blockSize(bytes), kind));
  const allocation = new Allocation(context, pool.adopt(kind, memory, bytes), bytes);
  const elements = arrayOver(dtype, array.subarray(0, bytes).fill(0));
  owners.set(elements, allocation);
  return [allocation, elements];
}

export function registerHostMemory(context: Context, array: Uint8Array): Allocation {
  const { pool, driver } = context;
  context.assertFeature('registerPinned', 'registered-memory');
  if (array.length === 0) return ordinaryAllocation(context, 0);
  const memory = pool.attempt(() => driver.hostMemory!.register!(array));
  const block = pool.adopt('pinned', memory, array.length);
  block.keeps = array;
  return new Allocation(context, block, array.length);
}

function ordinaryAllocation(context: Context, bytes: number): Allocation {
  return new Allocation(context, context.pool.adopt('array', undefined, bytes), bytes);
}
