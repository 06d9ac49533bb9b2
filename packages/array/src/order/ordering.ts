/**
 * The order of a dtype's elements, as a map from their bits to unsigned ranks. Kernels move the bits and compare the
 * ranks, so one kernel serves every dtype of a size, in both directions.
 */
import { formatOf, sizeOf, type BufferView, type Dtype } from '@warpline/core';
import { invalid } from '@warpline/kit';
import { isComplex, unsignedOf } from '../dtypes.js';

export interface Ordering {
  /** Of an element, in bytes. */
  readonly size: number;
  /** How many of a rank's low bits tell ranks apart. */
  readonly bits: number;
  /** A kernel's `Order`. */
  readonly argument: Readonly<Record<string, number | bigint>>;
}

/** Row-major rows to sort, and where the first `keep` of each go. */
export interface Sorting {
  readonly rows: number;
  readonly length: number;
  readonly keep: number;
  readonly ordering: Ordering;
  readonly keys: BufferView;
  /** A `u32` that goes with each key. By default it is the key's place in its row. */
  readonly labels?: BufferView | undefined;
  readonly sortedKeys?: BufferView | undefined;
  readonly sortedLabels?: BufferView | undefined;
}

/** Defines `key`, the bits of an element; `rank`, which is at least a word; `Order`; and `rank_of`. */
export function orderCode(size: number): string {
  return `
  typedef ${formatOf(unsignedOf(size)).typeName} key;
  typedef ${size === 8 ? 'ulong' : 'uint'} rank;
  typedef struct { rank sign, magnitude, rotation, greatest, reversal, padding; } Order;

  rank rank_of(Order order, rank bits) {
    rank if_negative = order.magnitude & -(bits >> ${8 * size - 1});
    rank ascending = (key)((bits ^ order.sign ^ if_negative) - order.rotation);
    return (ascending > order.greatest ? (key)-1 : ascending) ^ order.reversal;
  }`;
}

/**
 * Flipping a float's sign, and the rest if it is negative, leaves NaNs at both ends. The rotation takes the low ones
 * round to the top, where all of them get one rank. `padding` is an element whose rank has every bit set.
 */
function describe(dtype: Dtype, descending: boolean): Ordering {
  const size = sizeOf(dtype);
  const { category, fractionBits } = formatOf(dtype);
  const ones = (1n << BigInt(8 * size)) - 1n;
  const sign = category === 'unsigned' ? 0n : ones / 2n + 1n;
  const rotation = (1n << BigInt(fractionBits)) - 1n;
  const fields = {
    sign,
    magnitude: category === 'float' ? sign - 1n : 0n,
    rotation,
    greatest: ones - 2n * rotation,
    reversal: descending ? ones : 0n,
    padding: !descending ? ones ^ sign : category === 'float' ? ones - rotation : sign,
  };
  const entries = Object.entries(fields).map(
    ([name, bits]) => [name, size === 8 ? bits : Number(bits)] as const,
  );
  return { size, bits: 8 * size, argument: Object.fromEntries(entries) };
}

const known: Record<string, Ordering> = {};

export function orderingOf(dtype: Dtype, descending = false): Ordering {
  return (known[descending ? `-${dtype}` : dtype] ??= describe(dtype, descending));
}

/** Of `u32` keys from 0 to `greatest`. */
export function orderingUpTo(greatest: number): Ordering {
  return { ...orderingOf('u32'), bits: Math.max(1, 32 - Math.clz32(greatest)) };
}

export function checkOrdered(subject: string, dtype: Dtype): void {
  if (isComplex(dtype))
    throw invalid(`${subject} is ${dtype}, and complex numbers have no order. Use its real() or abs().`);
}
