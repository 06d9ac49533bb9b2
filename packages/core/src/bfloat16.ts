import { encodeFloat, FORMATS } from '@warpline/compiler/unstable/formats';

const NAN = 0x7fc0;

/** The usual source, and far quicker: a `bf16` is the top half of a float. */
function roundFloats({ buffer, byteOffset, length }: Float32Array): Uint16Array<ArrayBuffer> {
  const [words, bits] = [new Int32Array(buffer, byteOffset, length), new Uint16Array(length)];
  for (let index = 0; index < length; index++) {
    const word = words[index]!;
    bits[index] = (word & 0x7fffffff) > 0x7f800000 ? NAN : (word + 0x7fff + ((word >> 16) & 1)) >> 16;
  }
  return bits;
}

/** The bits of the nearest `bf16` to each value, ties to even, ready for `device.upload(bits, 'bf16')`. */
export function toBfloat16(values: ArrayLike<number>): Uint16Array<ArrayBuffer> {
  if (values instanceof Float32Array) return roundFloats(values);
  const numbers = ArrayBuffer.isView(values) ? values : Float64Array.from(values);
  const bits = new Uint16Array(numbers.length);
  for (let index = 0; index < bits.length; index++) bits[index] = encodeFloat(FORMATS.bf16, numbers[index]!);
  return bits;
}

/** The values of `bf16` bits, such as `read()` gives. */
export function fromBfloat16(bits: Uint16Array): Float32Array<ArrayBuffer> {
  const words = new Uint32Array(bits.length);
  for (let index = 0; index < words.length; index++) words[index] = bits[index]! << 16;
  return new Float32Array(words.buffer);
}
