import { fromBfloat16, fromHalf, toBfloat16, toHalf } from '@warpline/core';

const SINGLE = { roundoff: 2 ** -24, storageRoundoff: 0, realDtype: 'f32', Values: Float32Array };
const DOUBLE = { roundoff: 2 ** -53, storageRoundoff: 0, realDtype: 'f64', Values: Float64Array, wide: true };

export const DTYPES = {
  f16: { ...SINGLE, letter: 'h', storageRoundoff: 2 ** -11, realDtype: 'f16' },
  f32: { ...SINGLE, letter: 's' },
  f64: { ...DOUBLE, letter: 'd' },
  c64: { ...SINGLE, letter: 'c', complex: true },
  c128: { ...DOUBLE, letter: 'z', complex: true },
};

const ENCODINGS = {
  f16: toHalf,
  bf16: toBfloat16,
  i8: (values) => Int8Array.from(values),
  i32: (values) => Int32Array.from(values),
};
const DECODINGS = { f16: fromHalf, bf16: fromBfloat16 };

/** A buffer of plain numbers, which for a complex dtype are interleaved. */
export function upload(device, dtype, values) {
  return device.upload(ENCODINGS[dtype]?.(values) ?? new DTYPES[dtype].Values(values), dtype);
}

export async function readTyped(buffer) {
  const values = await buffer.read();
  return DECODINGS[buffer.dtype]?.(values) ?? values;
}

export async function read(buffer) {
  return [...(await readTyped(buffer))];
}
