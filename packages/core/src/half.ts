import { Float16Array } from '@petamoriken/float16';

/** The bits of the nearest `f16` to each value, ready for `device.upload(bits, 'f16')`. */
export function toHalf(values: ArrayLike<number>): Uint16Array<ArrayBuffer> {
  return new Uint16Array(new Float16Array(values).buffer);
}

/** Indexed by its bits. Reading a `Float16Array` goes through a proxy, which is far slower. */
let everyHalf: Float32Array | undefined;

/** The values of `f16` bits, such as `read()` gives. */
export function fromHalf(bits: Uint16Array): Float32Array<ArrayBuffer> {
  const table = (everyHalf ??= Float32Array.from(
    new Float16Array(new Uint16Array(2 ** 16).map((_, at) => at).buffer),
  ));
  const values = new Float32Array(bits.length);
  for (let at = 0; at < bits.length; at++) values[at] = table[bits[at]!]!;
  return values;
}
