import type { Device, Stream } from '@warpline/core';
import { Executor, invalid, show, streamOf } from '@warpline/kit';
import type { Extensions, Level1, Level2, Level3 } from './signatures.js';
import { ARGUMENT_NAMES, type Routines } from './arguments.js';
import { bindRoutine, type Routine } from './call.js';
import { checkFlag, checkNames } from './checks.js';
import * as routines from './routines/index.js';
import { checkTunedNames } from './templates/shipped.js';
import { withoutArrays, type BufferLike } from './views/strided.js';

/** `Parameters` sees only a reduction's last overload, which has no `out`. */
type WithAnyOut<Arguments> = 'out' extends keyof Arguments
  ? Omit<Arguments, 'out'> & { readonly out?: BufferLike }
  : Arguments;

/**
 * Each routine enqueues its work and returns. A wrong argument throws at the call, and nothing is written.
 * Transpose a matrix by passing its `.T` or `.H`.
 */
export interface Blas extends Level1, Level2, Level3, Extensions {
  /** The most bytes that a call would borrow from the device's pool at once. Nothing is run. */
  scratchBytes<Name extends RoutineName>(
    routine: Name,
    args: WithAnyOut<Parameters<Routines[Name]>[0]>,
  ): number;
}

/** What holds for every call of one `Blas`. */
export interface BlasOptions {
  /**
   * Lets matrix units do the f32 and c64 products of level 3 at f32's accuracy, where that is faster. It is off by
   * default because I·A may then differ from A in the last bit.
   */
  readonly splitF32?: boolean;
}

/** The name of a routine of `createBlas`. */
export type RoutineName = keyof Routines;

const ROUTINES = new Map<string, Routine>(Object.entries(routines satisfies Record<RoutineName, Routine>));

export function routineNamed(subject: string, name: string): Routine {
  const routine = ROUTINES.get(name);
  if (!routine) throw invalid(`${subject}: there is no routine called ${show(name)}.`);
  return routine;
}

/**
 * BLAS with named arguments, on a stream or on a device's default stream. It owns nothing and is cheap to make.
 *
 * @example
 * const a = matrix(x, { rows: 2, cols: 2 });
 * createBlas(device).gemm({ a, b: a.T, c: matrix(y, { rows: 2, cols: 2 }) });
 */
export function createBlas(target: Device | Stream, options: BlasOptions = {}): Blas {
  const stream = streamOf('createBlas', target);
  checkNames('createBlas', options, ['splitF32']);
  const { splitF32 } = options;
  checkFlag('createBlas', 'splitF32', splitF32);
  const executor = new Executor(stream);
  checkTunedNames();
  const blas: Record<string, unknown> = {
    scratchBytes(name: string, args: unknown): number {
      const routine = routineNamed('scratchBytes', name);
      checkNames(name, args, ARGUMENT_NAMES[name as RoutineName]);
      const graph = Executor.rehearse(stream, [
        (rehearsal) => bindRoutine(name, routine, rehearsal, splitF32)(withoutArrays(name, args)),
      ]);
      graph.dispose();
      return graph.scratchBytes;
    },
  };
  for (const [name, routine] of ROUTINES) {
    const names = ARGUMENT_NAMES[name as RoutineName];
    const run = bindRoutine(name, routine, executor, splitF32);
    blas[name] = (args: unknown): unknown => {
      checkNames(name, args, names);
      return run(withoutArrays(name, args));
    };
  }
  return blas as unknown as Blas;
}
