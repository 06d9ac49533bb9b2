import { BufferView, formatOf, WarplineError, type DeviceInfo, type Dtype } from '@warpline/core';
import { invalid, requireDtype, show, type Executor, type Job } from '@warpline/kit';
import { checkBuffer } from './checks.js';
import { blasPrecisionOf, type OperandDtype, type BlasPrecision } from './dtypes.js';

/** Kernels index with 32 bits. */
const MAX_SPAN = 2 ** 31 - 1;

/** What the calls of a routine share: its name, its precision, and where its commands go. */
export class Call implements Job {
  readonly routine: string;
  readonly precision: BlasPrecision;
  readonly executor: Executor;
  readonly info: DeviceInfo;
  /** Whether its f32 and c64 products may be split for matrix units. */
  readonly splitF32: boolean;

  constructor(routine: string, dtype: OperandDtype, executor: Executor, splitF32 = false) {
    this.splitF32 = splitF32;
    this.routine = routine;
    this.precision = blasPrecisionOf(dtype);
    this.executor = executor;
    this.info = executor.info;
    requireDtype(routine, this.info, dtype);
  }

  /** The same call, for checking an operand of another dtype. */
  in(dtype: OperandDtype): Call {
    return dtype === this.precision.dtype ? this : new Call(this.routine, dtype, this.executor);
  }

  invalid(problem: string): WarplineError {
    return invalid(`${this.routine}: ${problem}`);
  }

  checkLimit(name: string, span: number): void {
    if (span <= MAX_SPAN) return;
    const problem = `${this.routine}: ${name} spans ${span} elements, and the limit is ${MAX_SPAN}`;
    throw new WarplineError('limit', `${problem}. Work on it in blocks.`);
  }

  checkDtype(name: string, buffer: BufferView, dtype: Dtype = this.precision.dtype): void {
    if (buffer.dtype !== dtype)
      throw this.invalid(`${name} is ${buffer.dtype}, but must be ${dtype} in this call.`);
  }

  /** Checks the buffer behind the argument `name`, and gives the `span` elements of it from `offset`. */
  storage(
    name: string,
    buffer: BufferView,
    offset: number,
    span: number,
    dtype: Dtype = this.precision.dtype,
  ): BufferView {
    if (!(buffer instanceof BufferView))
      throw this.invalid(
        `${name} is a view of host memory. Upload it, or use gemmAcross from @warpline/blas/multi.`,
      );
    this.checkDtype(name, buffer, dtype);
    if (buffer.device !== this.executor.device)
      throw this.invalid(`${name} is on another device. Copy it to this one first.`);
    if (buffer.disposed) throw new WarplineError('disposed', `${this.routine}: ${name} has been disposed.`);
    if (span > 0 && offset + span > buffer.length) {
      throw this.invalid(`${name} has ${buffer.length} elements, but the call needs ${offset + span}.`);
    }
    this.checkLimit(name, span);
    if (offset === 0 && span === buffer.length) return buffer;
    return span === 0 ? buffer.subarray(0, 0) : buffer.subarray(offset, offset + span);
  }

  /** A buffer argument that must hold at least `length` elements. */
  buffer(name: string, buffer: unknown, length: number, dtype?: Dtype): BufferView {
    checkBuffer(`${this.routine}: ${name}`, buffer);
    return this.storage(name, buffer, 0, length, dtype);
  }
}

/** A routine, as both faces call it. */
export interface Routine<Arguments = never, Result = unknown> {
  readonly dtypes: readonly OperandDtype[];
  /** The argument whose dtype the call works in. */
  readonly first: string;
  run(call: Call, args: Arguments): Result;
}

export function routine<Arguments, Result>(
  dtypes: readonly OperandDtype[],
  first: keyof Arguments & string,
  run: (call: Call, args: Arguments) => Result,
): Routine<Arguments, Result> {
  return { dtypes, first, run };
}

function callFor(
  name: string,
  target: Routine,
  executor: Executor,
  dtype: OperandDtype,
  splitF32: boolean,
): Call {
  if (target.dtypes.includes(dtype)) return new Call(name, dtype, executor, splitF32);
  const problem = `${name} is defined for ${target.dtypes.join(', ')}, but ${target.first} is ${dtype}.`;
  throw new WarplineError(formatOf(dtype).category === 'float' ? 'unsupported' : 'invalid-argument', problem);
}

/** A function that runs a routine on named arguments, in the dtype of its first operand. */
export function bindRoutine(
  name: string,
  target: Routine,
  executor: Executor,
  splitF32 = false,
): (args: unknown) => unknown {
  let call: Call | undefined;
  return (args) => {
    const operand = (args as Record<string, { buffer?: unknown } | undefined> | undefined)?.[target.first];
    const buffer = operand?.buffer ?? operand;
    if (!(buffer instanceof BufferView)) {
      throw invalid(
        `${name}: ${target.first} must be a device buffer or a view of one, but is ${show(buffer)}. Make one with device.upload().`,
      );
    }
    if (!call || call.precision.dtype !== buffer.dtype)
      call = callFor(name, target, executor, buffer.dtype as OperandDtype, splitF32);
    return target.run(call, args as never);
  };
}
