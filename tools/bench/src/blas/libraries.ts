/** Makes a case's call in Warpline, CLBlast and cuBLAS. */
import { createBlas } from '@warpline/blas';
import { createCblas } from '@warpline/blas/cblas';
import type { Device, DeviceBuffer } from '@warpline/core';
import koffi from 'koffi';
import type { Workload } from '../measure.js';
import { CLBLAST_ENUMS, openClblast } from '../peers/clblast.js';
import { CUBLAS_ENUMS, openCublas } from '../peers/cublas.js';
import { isComplex, isOperand, type Argument, type Case } from './cases.js';

export interface Run extends Workload {
  readonly name: string;
  readonly device: string;
  /** The result of a reduction, or else the last operand that is written. */
  read(): Promise<ArrayLike<number>> | ArrayLike<number>;
  dispose(): void;
}

/** `data` has an array for each operand, in order. */
export type Library = (call: Case, data: readonly Float32Array[]) => Run;

function resultIndex({ args }: Case): number {
  return args.filter(isOperand).findLastIndex(({ written }) => written);
}

function emptyResult(call: Case, data: readonly Float32Array[]): Float32Array | Uint32Array {
  if (!call.reduction) return new Float32Array(data[resultIndex(call)]!.length);
  return call.routine.startsWith('i') ? new Uint32Array(1) : new Float32Array(isComplex(call) ? 2 : 1);
}

export function warplineLibrary(device: Device): Library {
  type Routines = Record<string, (...args: unknown[]) => void>;
  const [blas, cblas] = [createBlas(device), createCblas(device)] as unknown as [Routines, Routines];
  return (call, data) => {
    const dtype = isComplex(call) ? 'c64' : 'f32';
    const buffers: DeviceBuffer[] = data.map((values) => device.upload(values, dtype));
    const out = device.alloc(call.routine.startsWith('i') ? 'u32' : dtype, 1);
    let next = 0;
    const args = call.args.map((argument): unknown => {
      if (typeof argument !== 'object') return argument;
      if (isOperand(argument)) return buffers[next++];
      return 'scalar' in argument && !isComplex(call) ? argument.scalar.re : Object.values(argument)[0];
    });
    const { reduction } = call;
    const named = reduction ? { x: buffers[0], y: buffers[1], out } : call.named?.(buffers);
    const routine = named ? blas[reduction ?? call.routine.slice(1)]! : cblas[call.routine]!;
    return {
      name: 'Warpline',
      device: device.info.name,
      enqueue: named ? () => routine(named) : () => routine(...args),
      finish: () => device.stream.sync(),
      read: () => (reduction ? out : buffers[resultIndex(call)]!).read() as Promise<Float32Array>,
      dispose: () => [...buffers, out].forEach((buffer) => buffer.dispose()),
    };
  };
}

/** A C type, and the value to pass as it. */
type Passed = readonly [type: string, value: unknown];

koffi.struct('clblast_complex', { re: 'float', im: 'float' });

export function clblastLibrary(deviceName: string): Library {
  const { library, context } = openClblast(deviceName);
  return (call, data) => {
    const result = emptyResult(call, data);
    const buffers = data.map(context.upload);
    const out = call.reduction ? context.upload(result) : buffers[resultIndex(call)];
    const located = (buffer: unknown): Passed[] => [
      ['void *', buffer],
      ...(/[ym]Batched/.test(call.routine) ? [] : [['size_t', 0] as const]),
    ];
    let next = 0;
    function pass(argument: Argument): Passed[] {
      if (typeof argument === 'number') return [['size_t', argument]];
      if (typeof argument === 'string') return [['int', CLBLAST_ENUMS[argument]]];
      if (isOperand(argument)) return located(buffers[next++]);
      if ('real' in argument) return [['float', argument.real]];
      if ('scalars' in argument) return [['void *', Float32Array.from(argument.scalars)]];
      if ('offsets' in argument) return [['void *', BigUint64Array.from(argument.offsets, BigInt)]];
      return [isComplex(call) ? ['clblast_complex', argument.scalar] : ['float', argument.scalar.re]];
    }
    const passed = call.args.flatMap(pass).toSpliced(1, 0, ...(call.reduction ? located(out) : []));
    const name = call.routine.replace(/[sc]/, (letter) => letter.toUpperCase());
    const routine = library.checked(
      `CLBlast${name}(${passed.map(([type]) => type).join()}, void **, void *)`,
    );
    const values = [...passed.map(([, value]) => value), [context.queue], null];
    return {
      name: 'CLBlast',
      device: deviceName,
      enqueue: () => routine(...values),
      finish: context.finish,
      read: () => (context.download(out, result), result),
      dispose: context.free,
    };
  };
}

export function cublasLibrary(): Library {
  const { library, context, handle, name } = openCublas();
  return (call, data) => {
    const result = emptyResult(call, data);
    const buffers = data.map(context.upload);
    const out = call.reduction ? context.upload(result) : buffers[resultIndex(call)];
    let next = 0;
    function pass(argument: Argument): Passed[] {
      if (argument === 'column-major') return [];
      if (typeof argument !== 'object') return [['int', CUBLAS_ENUMS[argument] ?? argument]];
      if ('scalar' in argument) return [['void *', Float32Array.of(argument.scalar.re, argument.scalar.im)]];
      return [['void *', buffers[next++]]];
    }
    const passed = call.args.flatMap(pass);
    if (call.reduction) passed.push(['void *', out]);
    // Its trmm names the output apart from the input, and works in place when they are the same.
    if (call.routine.endsWith('trmm')) passed.push(...passed.slice(-2));
    library.checked('cublasSetPointerMode_v2(void *, int)')(handle, Number(call.reduction !== undefined));
    const symbol = `cublas${call.routine.replace(/./, (letter) => letter.toUpperCase())}_v2`;
    const routine = library.checked(`${symbol}(void *, ${passed.map(([type]) => type).join()})`);
    const values = passed.map(([, value]) => value);
    return {
      name,
      device: context.deviceName,
      enqueue: () => routine(handle, ...values),
      finish: context.synchronize,
      read() {
        context.download(out, result);
        return result instanceof Uint32Array ? [result[0]! - 1] : result;
      },
      dispose: context.free,
    };
  };
}
