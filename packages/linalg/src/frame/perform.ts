/** Runs the work of a call, and turns the status of its members into its outcome. */
import { NdArray, scope, type StreamOption } from '@warpline/array';
import {
  copyElements,
  countOf,
  isContiguous,
  rowMajorStrides,
  runOf,
  sameShape,
  showShape,
  unscoped,
  type Call,
  type Shape,
} from '@warpline/array/unstable';
import { invalid, passOverStrangers } from '@warpline/kit';
import { checkFlag, type FloatDtype } from './operands.js';
import { readStatus } from './read-status.js';
import { errorOf, type PivotFault } from './status.js';
import { Task } from './task.js';

/** What every function of this package takes. */
export interface LinalgOptions extends StreamOption {
  /** Lets matrix units do large f32 and c64 products at f32's accuracy, as in `@warpline/blas`. */
  readonly splitF32?: boolean | undefined;
}

/** The `info` of a direct method, if it is given. */
export type MaybeInfo = NdArray<'i32'> | NdArray<'u32'> | undefined;

/** What the direct methods take. */
export interface FactorOptions<Info extends MaybeInfo = MaybeInfo> extends LinalgOptions {
  /**
   * Has the shape of the batch, and takes a status for each member: 0, or the failing pivot counted from 1, or -1 for
   * NaN or infinity in the input, or -2 for a result that overflows. The call then gives its result at once, and can
   * be captured.
   */
  readonly info?: Info;
}

/** A promise of the result, or with `info` the result itself. */
export type Outcome<Info extends MaybeInfo, Result> = Info extends undefined ? Promise<Result> : Result;

export const OPTIONS = ['stream', 'splitF32'];
export const FACTOR_OPTIONS = [...OPTIONS, 'info'];

/** A tuning file's other entries for this package get a warning. They are spelled out so that no kernel is imported. */
export const TUNABLE_KERNELS = ['lu', 'cholesky', 'qr', 'substitution', 'small', 'reduction'].map(
  (name) => `linalg/${name}`,
);

function checkInfo(call: Call, info: unknown, batch: Shape): asserts info is NdArray {
  call.checkWritable('info', info);
  if (call.touches(info))
    throw invalid(
      `${call.name}: info shares memory with an operand or with out. Give it an array of its own.`,
    );
  const fits = sameShape(info.shape, batch) || sameShape(info.shape, [countOf(batch)]);
  if (fits && (info.dtype === 'i32' || info.dtype === 'u32')) return;
  const [has, wanted] = [`${info.dtype} ${showShape(info.shape)}`, `i32 ${showShape(batch)}`];
  throw invalid(`${call.name}: info is ${has}, but must be ${wanted}, with a status for each member.`);
}

/** The arrays of a result, which is one or an object of them. */
function arraysIn(result: object): NdArray[] {
  const all: unknown[] = result instanceof NdArray ? [result] : Object.values(result);
  return all.filter((each) => each instanceof NdArray) as NdArray[];
}

/**
 * `work` enqueues the commands and gives the result. All else that it makes is freed when it returns, and so is the
 * result if the promise rejects.
 */
export function perform<Info extends MaybeInfo, Result extends object>(
  call: Call,
  dtype: FloatDtype,
  batch: Shape,
  options: (FactorOptions<Info> & { readonly out?: NdArray }) | undefined,
  work: (task: Task) => Result,
  fault: PivotFault = 'singular',
): Outcome<Info, Result> {
  const { info, splitF32, out } = options ?? {};
  checkFlag(call, 'splitF32', splitF32);
  passOverStrangers('linalg/', TUNABLE_KERNELS);
  if (info !== undefined) checkInfo(call, info, batch);
  else if (call.device.capturing) {
    const cure = 'Only matmul, and a direct method that is given info, can be captured.';
    throw invalid(`${call.name} waits for its status, so it cannot be part of a graph. ${cure}`);
  }

  const status = info && isContiguous(info) ? runOf<'i32' | 'u32'>(info) : undefined;
  const task = new Task(call.name, call.executor, dtype, countOf(batch), { splitF32, status });
  try {
    if (info) {
      return scope(() => {
        const result = work(task);
        const { shape } = info;
        const words = { buffer: task.status, shape, strides: rowMajorStrides(shape), offset: 0 };
        if (!status) copyElements(call.executor, words, info);
        return result;
      }) as Outcome<Info, Result>;
    }
    let reading: Promise<Int32Array>;
    const result = unscoped(() =>
      scope(() => {
        const made = work(task);
        reading = readStatus(task);
        return made;
      }),
    );
    const fail = (error: unknown): never => {
      for (const each of arraysIn(result)) if (each !== out) each.dispose();
      throw error;
    };
    return reading!.then((statuses) => {
      const error = errorOf(call.name, statuses, batch, fault);
      return error ? fail(error) : result;
    }, fail) as Outcome<Info, Result>;
  } finally {
    task.dispose();
  }
}
