/** OpenCL's two-step queries: ask for the size, then for the value. */
import type { NativeFunction } from '@warpline/ffi/unstable';
import { statusError } from './status.js';

type Query = (size: number, value: Uint8Array | null, sizeNeeded: BigUint64Array | null) => number;

export function queryBytes(what: string, query: Query): Buffer<ArrayBuffer> {
  const size = new BigUint64Array(1);
  let status = query(0, null, size);
  const value = Buffer.alloc(status === 0 ? Number(size[0]) : 0);
  if (value.length > 0) status = query(value.length, value, null);
  if (status !== 0) throw statusError(`Asking for ${what}`, status);
  return value;
}

/** The value of a query for an unsigned integer or a handle. */
export function integerOf(value: Buffer): bigint {
  return value.length === 8 ? value.readBigUInt64LE() : BigInt(value.readUInt32LE());
}

/** Asks one of the `clGet…Info` functions about an object. */
export function queryInfo(getInfo: NativeFunction, object: bigint, property: number): Buffer<ArrayBuffer> {
  return queryBytes(`OpenCL's property 0x${property.toString(16)}`, (...rest) =>
    getInfo(object, property, ...rest),
  );
}

export function textOf(value: Buffer): string {
  return value.toString().replace(/\0/g, '').trim();
}

/** Lists platforms or devices. `noneStatus` is how the function says that there are none. */
export function queryHandles(
  what: string,
  noneStatus: number,
  query: (capacity: number, handles: BigUint64Array | null, count: Uint32Array | null) => number,
): bigint[] {
  const count = new Uint32Array(1);
  let status = query(0, null, count);
  if (status === noneStatus) return [];
  const handles = new BigUint64Array(status === 0 ? count[0]! : 0);
  if (handles.length > 0) status = query(handles.length, handles, null);
  if (status !== 0) throw statusError(`Listing ${what}`, status);
  return [...handles];
}
