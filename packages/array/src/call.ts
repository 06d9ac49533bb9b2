/** What every function on arrays does before it launches: it checks its operands, picks its stream and places its result. */
import { Stream, sizeOf, type Device, type DeviceInfo, type Dtype } from '@warpline/core';
import { checkOptions } from '@warpline/core/driver';
import {
  checkDevice,
  Executor,
  invalid,
  latticeOf,
  meet,
  requireDtype,
  show,
  type Lattice,
} from '@warpline/kit';
import { allocate } from './allocate.js';
import { copyElements } from './elementwise/copy.js';
import { isContiguous, repeatsElements, sameShape, showShape, type Shape, type Strided } from './layout.js';
import { checkLive, NdArray } from './nd-array.js';
import { ownerOf } from './scope.js';

/** What every function takes. */
export interface StreamOption {
  /** By default the stream that is capturing, or else the device's own. */
  readonly stream?: Stream | undefined;
}

/** What a function with one result takes. */
export interface ResultOptions<T extends Dtype = Dtype> extends StreamOption {
  /** Takes the result in place of a new array, and is returned. It may overlap the operands. */
  readonly out?: NdArray<T> | undefined;
}

export const RESULT_OPTIONS = ['stream', 'out'];

/** What the kernels that write a result can cope with. Any other `out` is filled from a scratch array. */
export interface Tolerance {
  /** Any strides, and not only a contiguous row-major array. */
  readonly strided?: boolean;
  /** The very elements of an operand, since each is read only to compute itself. */
  readonly inPlace?: boolean;
}

/** Refuses what is not a live array. `subject` is as in `sum: x`. */
export function checkArray(subject: string, value: unknown): asserts value is NdArray {
  if (value instanceof NdArray) return checkLive(subject, value as NdArray);
  throw invalid(`${subject} must be an array from array() or asArray(), but is ${show(value)}.`);
}

/** What NumPy, SciPy and PyTorch call some options, where the nearest spelling would be the wrong one. */
const OPTION_FOR: ReadonlyMap<string, string> = new Map([
  ['ddof', 'correction'],
  ['dim', 'axis'],
  ['lower', 'uplo'],
  ['mode', 'fullMatrices'],
  ['reverse', 'descending'],
]);

function checkNamedOptions(name: string, options: ResultOptions, known: readonly string[]): void {
  if (options instanceof NdArray) {
    const cures = [];
    if (known.includes('out')) cures.push(' An array for the result goes in { out }.');
    if (name === 'map' || known.includes('of')) cures.push(' Several operands go in one list.');
    if (name === 'min' || name === 'max') cures.push(` To compare elements, map Math.${name}(a, b).`);
    throw invalid(`${name}: got an array in place of its options.${cures.join('')}`);
  }
  for (const key in options) {
    const ours = OPTION_FOR.get(key);
    if (ours && known.includes(ours) && Reflect.get(options, key) !== undefined)
      throw invalid(`${name}: there is no argument called "${key}". Use '${ours}'.`);
  }
  checkOptions(name, options, known);
}

function bytesReachedBy({ buffer, shape, strides, offset }: Strided): Lattice {
  const size = sizeOf(buffer.dtype);
  const axes = shape.map((length, axis) => [length, strides[axis]!] as const);
  return latticeOf(buffer.byteOffset + offset * size, size, axes);
}

/** Whether two views share a byte. */
export function overlap(a: Strided, b: Strided): boolean {
  if (!a.buffer.overlaps(b.buffer) || a.shape.includes(0) || b.shape.includes(0)) return false;
  return meet(bytesReachedBy(a), bytesReachedBy(b));
}

function coincide(a: NdArray, b: NdArray): boolean {
  const size = sizeOf(a.dtype);
  return (
    size === sizeOf(b.dtype) &&
    a.buffer.byteOffset + a.offset * size === b.buffer.byteOffset + b.offset * size &&
    sameShape(a.shape, b.shape) &&
    a.shape.every((length, axis) => length === 1 || a.strides[axis] === b.strides[axis])
  );
}

/** One call of a public function. */
export class Call {
  /** The function's, with which its errors begin. */
  readonly name: string;
  readonly device: Device;
  readonly info: DeviceInfo;
  readonly stream: Stream;
  readonly executor: Executor;
  readonly #operands: readonly NdArray[];
  readonly #out: NdArray | undefined;

  /** Of a function that reads arrays, which errors call by their keys. `known` lists every option that it takes. */
  static on(
    name: string,
    operands: Readonly<Record<string, unknown>>,
    options: ResultOptions | undefined,
    known: readonly string[],
  ): Call {
    const arrays: NdArray[] = [];
    for (const key in operands) {
      const operand = operands[key];
      checkArray(`${name}: ${key}`, operand);
      if (arrays.push(operand) > 1) checkSameDevice(`${name}: ${key}`, operand, arrays[0]!.device);
    }
    return new Call(name, arrays[0]!.device, arrays, options, known);
  }

  /** `operands` are live arrays of the device. */
  constructor(
    name: string,
    device: Device,
    operands: readonly NdArray[],
    options: ResultOptions | undefined,
    known: readonly string[],
  ) {
    checkDevice(name, device);
    if (options !== undefined) checkNamedOptions(name, options, known);
    const stream = options?.stream ?? device.capturing ?? device.stream;
    if (!(stream instanceof Stream))
      throw invalid(`${name}: stream must be a stream, but is ${show(stream)}.`);
    checkSameDevice(`${name}: stream`, stream, device);
    this.name = name;
    this.device = device;
    this.info = device.info;
    this.stream = stream;
    this.executor = new Executor(stream);
    this.#operands = operands;
    this.#out = options?.out;
    for (const { dtype } of operands) requireDtype(name, this.info, dtype);
  }

  /** Whether an array shares a byte with an operand or with `out`. */
  touches(x: NdArray): boolean {
    return [...this.#operands, this.#out].some((other) => other instanceof NdArray && overlap(x, other));
  }

  /** A new row-major array with unspecified contents. */
  empty<T extends Dtype>(dtype: T, shape: Shape): NdArray<T> {
    requireDtype(this.name, this.info, dtype);
    return ownerOf(allocate(this.name, this.stream, dtype, shape), shape);
  }

  /** Lends `use` such an array, for the commands that it enqueues. */
  withScratch<T extends Dtype, Result>(dtype: T, shape: Shape, use: (scratch: NdArray<T>) => Result): Result {
    const scratch = this.empty(dtype, shape);
    try {
      return use(scratch);
    } finally {
      scratch.dispose();
    }
  }

  /** Lends `use` the array if it is contiguous and row-major, or else a copy that is. */
  withContiguous<T extends Dtype, Result>(x: NdArray<T>, use: (packed: NdArray<T>) => Result): Result {
    if (isContiguous(x)) return use(x);
    return this.withScratch(x.dtype, x.shape, (packed) => {
      copyElements(this.executor, x, packed);
      return use(packed);
    });
  }

  /** The call's result, which is its `out` or a new array. `write` fills it, and is not called if it is empty. */
  result<T extends Dtype>(
    dtype: T,
    shape: Shape,
    write: (to: NdArray<T>) => void,
    { strided = false, inPlace = false }: Tolerance = {},
  ): NdArray<T> {
    const out = this.#checkedOut(dtype, shape);
    if (shape.includes(0)) return out ?? this.empty(dtype, shape);
    if (!out) {
      const made = this.empty(dtype, shape);
      try {
        write(made);
        return made;
      } catch (error) {
        made.dispose();
        throw error;
      }
    }
    const isSafe = (x: NdArray): boolean =>
      !x.buffer.overlaps(out.buffer) || (inPlace && coincide(x, out)) || !overlap(x, out);
    if ((strided || isContiguous(out)) && this.#operands.every(isSafe)) write(out);
    else {
      this.withScratch(dtype, shape, (scratch) => {
        write(scratch);
        copyElements(this.executor, scratch, out);
      });
    }
    return out;
  }

  /** Refuses an array that cannot be written. */
  checkWritable(key: string, x: unknown): asserts x is NdArray {
    const subject = `${this.name}: ${key}`;
    checkArray(subject, x);
    checkSameDevice(subject, x, this.device);
    if (!isContiguous(x) && repeatsElements(x))
      throw invalid(`${subject} is broadcast, so its elements share places. Write to a copy().`);
  }

  #checkedOut<T extends Dtype>(dtype: T, shape: Shape): NdArray<T> | undefined {
    const out = this.#out;
    if (out === undefined) return undefined;
    this.checkWritable('out', out);
    if (out.dtype === dtype && sameShape(out.shape, shape)) return out as NdArray<T>;
    const [has, wanted] = [`${out.dtype} ${showShape(out.shape)}`, `${dtype} ${showShape(shape)}`];
    throw invalid(`${this.name}: out is ${has}, but the result is ${wanted}.`);
  }
}

export function checkSameDevice(subject: string, value: NdArray | Stream, wanted: Device): void {
  if (value.device === wanted) return;
  const [its, ours] = [value.device, wanted].map(({ info }) => `${info.name} (${info.driver})`);
  const cure =
    value instanceof Stream
      ? "Use one of the arrays' device"
      : 'Bring it over with array(device, await x.read(), x.shape, x.dtype)';
  throw invalid(`${subject} is on another device, ${its}, than the call's, ${ours}. ${cure}.`);
}
