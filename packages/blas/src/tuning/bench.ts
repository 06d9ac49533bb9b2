/** Checks and times sets of parameters for one kernel in one precision, on a stream of its own. */
import { fromHalf, toHalf, type Device, type DeviceBuffer, type HostData, type Stream } from '@warpline/core';
import { routineNamed } from '../blas.js';
import { callByName } from '../call.js';
import { Preparer, StreamExecutor, type Executor } from '../executor.js';
import type { Precision } from '../precision.js';
import { matrix, type Matrix } from '../views/matrix.js';
import { exactProblem, noise } from './problems.js';
import type { Parameters } from './tunable.js';
import type { Shape, Workload } from './workloads.js';

type Operands = Readonly<Record<'a' | 'b' | 'c', Matrix>>;

/** Long enough that the first launch's delay hardly counts. */
const SAMPLE_MILLISECONDS = 4;
const SAMPLES = 5;
/** Timed operands repeat this many random numbers. */
const PATTERN_LENGTH = 2 ** 16;

/** The shapes that a set is checked on: its tiles exactly, and one more and one fewer, in single elements and in runs of four. */
export function shapesAround(whole: Shape, changes: readonly number[] = [0, -4, 4, -1, 1]): Shape[] {
  return changes.map(
    (change) => whole.map((size) => (size === 1 ? 1 : Math.max(2, size + change))) as unknown as Shape,
  );
}

export class Bench {
  readonly #device: Device;
  readonly #stream: Stream;
  readonly #workload: Workload;
  readonly #precision: Precision;
  readonly #buffers = new Set<DeviceBuffer>();

  constructor(device: Device, workload: Workload, precision: Precision) {
    this.#device = device;
    this.#stream = device.createStream();
    this.#workload = workload;
    this.#precision = precision;
  }

  /** Random operands to time on. */
  operands(shape: Shape): Operands {
    const { dtype, complex } = this.#precision;
    const pattern = this.#upload(noise(PATTERN_LENGTH * (complex ? 2 : 1)));
    return this.#views(shape, (length) => {
      const buffer = this.#device.alloc(dtype, length);
      this.#buffers.add(buffer);
      for (let filled = 0; filled < length; filled = 2 * filled || PATTERN_LENGTH) {
        const count = Math.min(filled || PATTERN_LENGTH, length - filled);
        this.#stream.copy({
          from: (filled ? buffer : pattern).subarray(0, count),
          to: buffer.subarray(filled, filled + count),
        });
      }
      return buffer;
    });
  }

  /** Whether the result is exact on small integers. Several checks may be under way at once. */
  async isExact(parameters: Parameters, shape: Shape): Promise<boolean> {
    const { expected, ...given } = exactProblem(this.#workload, shape, this.#precision.complex);
    const buffers = { a: this.#upload(given.a), b: this.#upload(given.b), c: this.#upload(given.c) };
    try {
      const operands = this.#views(shape, (_, name) => buffers[name]);
      await this.prepare(parameters, operands);
      this.#call(new StreamExecutor(this.#stream), parameters, operands);
      const read = await this.#stream.read(buffers.c);
      const actual = read instanceof Uint16Array ? fromHalf(read) : read;
      return expected.every((value, index) => actual[index] === value);
    } finally {
      for (const buffer of Object.values(buffers)) {
        buffer.dispose();
        this.#buffers.delete(buffer);
      }
    }
  }

  prepare(parameters: Parameters, operands: Operands): Promise<void> {
    const preparer = new Preparer(this.#device);
    this.#call(preparer, parameters, operands);
    return preparer.finish();
  }

  /**
   * The median time of one call, since the least would favour a set that is fast only now and then. A set that takes
   * far longer than `toBeat` is not measured further.
   */
  async milliseconds(parameters: Parameters, operands: Operands, toBeat = Infinity): Promise<number> {
    const executor = new StreamExecutor(this.#stream);
    const sample = async (repetitions: number): Promise<number> => {
      const start = this.#stream.record();
      for (let count = 0; count < repetitions; count++) this.#call(executor, parameters, operands);
      return (await this.#stream.record().millisecondsSince(start)) / repetitions;
    };
    await sample(1);
    const repetitions = Math.ceil(SAMPLE_MILLISECONDS / Math.max(await sample(1), 0.01));
    const times: number[] = [];
    while (times.length < 2 || (times.length < SAMPLES && Math.min(...times) < 1.25 * toBeat))
      times.push(await sample(repetitions));
    return times.sort((a, b) => a - b)[times.length >> 1]!;
  }

  /** Clears the failure that a refused set may have left on the stream. */
  recover(): Promise<void> {
    return this.#stream.recover();
  }

  dispose(): void {
    for (const buffer of this.#buffers) buffer.dispose();
    this.#stream.dispose();
  }

  #call(executor: Executor, parameters: Parameters, operands: Operands): void {
    const {
      routines: [real, complex = real],
      tunable,
    } = this.#workload;
    const name = this.#precision.complex ? complex : real;
    callByName(name, routineNamed('tune', name), executor, this.#workload.args(operands), (asked) =>
      asked === tunable ? parameters : undefined,
    );
  }

  #upload(values: Float64Array): DeviceBuffer {
    const { dtype, realDtype } = this.#precision;
    const data: HostData =
      dtype === 'f16' ? toHalf(values) : realDtype === 'f32' ? Float32Array.from(values) : values;
    const buffer = this.#device.upload(data, dtype);
    this.#buffers.add(buffer);
    return buffer;
  }

  #views([m, n, k]: Shape, bufferOf: (length: number, name: keyof Operands) => DeviceBuffer): Operands {
    return {
      a: matrix(bufferOf(m * k, 'a'), { rows: m, cols: k, layout: this.#workload.layoutOfA }),
      b: matrix(bufferOf(k * n, 'b'), { rows: k, cols: n }),
      c: matrix(bufferOf(m * n, 'c'), { rows: m, cols: n }),
    };
  }
}
