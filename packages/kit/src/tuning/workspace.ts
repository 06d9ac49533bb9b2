import {
  formatOf,
  fromBfloat16,
  fromHalf,
  toBfloat16,
  toHalf,
  type BufferView,
  type DeviceBuffer,
  type DeviceInfo,
  type Dtype,
  type HostData,
  type Stream,
} from '@warpline/core';
import type { Precision } from '../precision.js';

/** Timed operands repeat this many random numbers. */
const PATTERN_LENGTH = 2 ** 16;

/** For the floats that the host holds as bits. */
const CONVERTERS: Partial<Record<Dtype, { to: typeof toHalf; from: typeof fromHalf }>> = {
  f16: { to: toHalf, from: fromHalf },
  bf16: { to: toBfloat16, from: fromBfloat16 },
};

/** 32 bits that look random, and are the same on every run. */
export function hash(index: number, seed: number): number {
  const mixed = Math.imul(index + 1, 0x9e3779b1) ^ Math.imul(seed, 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d) >>> 0;
}

function encode(dtype: Dtype, values: Float64Array): HostData {
  const converters = CONVERTERS[dtype];
  if (converters) return converters.to(values);
  const data = new (formatOf(dtype).array)(values.length);
  for (const [index, value] of values.entries())
    data[index] = typeof data[0] === 'bigint' ? BigInt(Math.trunc(value)) : value;
  return data;
}

/** Makes operands in one precision, and frees them together. Complex numbers are interleaved. */
export class Workspace {
  readonly info: DeviceInfo;
  readonly precision: Precision;
  readonly #stream: Stream;
  readonly #buffers: DeviceBuffer[] = [];

  constructor(stream: Stream, precision: Precision) {
    this.info = stream.device.info;
    this.precision = precision;
    this.#stream = stream;
  }

  /** Its contents are unspecified. */
  alloc(length: number, dtype = this.precision.dtype): BufferView {
    return this.#keep(this.#stream.alloc(dtype, length));
  }

  upload(values: Float64Array, dtype = this.precision.dtype): BufferView {
    return this.#keep(this.#stream.device.upload(encode(dtype, values), dtype));
  }

  /** Random numbers to time on. Zeros would flatter a device, which runs cooler on them. */
  noise(length: number): BufferView {
    const { dtype, complex } = this.precision;
    const scale = formatOf(dtype).category === 'float' ? 1 : 100;
    const values = new Float64Array(PATTERN_LENGTH * (complex ? 2 : 1));
    const pattern = this.upload(values.map((_, index) => scale * (hash(index, 0) / 2 ** 31 - 1)));
    const buffer = this.alloc(length);
    for (let filled = 0; filled < length; filled = 2 * filled || PATTERN_LENGTH) {
      const count = Math.min(filled || PATTERN_LENGTH, length - filled);
      this.#stream.copy({
        from: (filled ? buffer : pattern).subarray(0, count),
        to: buffer.subarray(filled, filled + count),
      });
    }
    return buffer;
  }

  async read(buffer: BufferView): Promise<Float64Array> {
    const data = await this.#stream.read(buffer);
    return Float64Array.from<number | bigint>(
      CONVERTERS[buffer.dtype]?.from(data as Uint16Array) ?? data,
      Number,
    );
  }

  dispose(): void {
    for (const buffer of this.#buffers.splice(0)) buffer.dispose();
  }

  #keep(buffer: DeviceBuffer): DeviceBuffer {
    this.#buffers.push(buffer);
    return buffer;
  }
}
