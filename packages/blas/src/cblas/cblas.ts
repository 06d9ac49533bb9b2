import type { Device, Stream } from '@warpline/core';
import { Executor, streamOf } from '@warpline/kit';
import { Call } from '../call.js';
import { DTYPES, type BlasDtype } from '../dtypes.js';
import { checkTunedNames } from '../templates/shipped.js';
import { Convolution } from './convolution.js';
import { Level1 } from './level1.js';
import { Level2 } from './level2.js';
import { Level3 } from './level3.js';
import { LETTERS, PARTICULAR, REGULAR } from './names.js';

/** Mapping a class drops its protected members, which would make the intersection empty. */
type Public<Class> = { [Name in keyof Class]: Class[Name] };
type Methods<T extends BlasDtype> = Public<Level1<T>> &
  Public<Level2<T>> &
  Public<Level3<T>> &
  Public<Convolution<T>>;

type Spelled<Pattern, T extends BlasDtype> = Pattern extends `${infer Before}?${infer After}`
  ? `${Before}${(typeof LETTERS)[T]}${After}`
  : Pattern & string;

type RoutinesOf<T extends BlasDtype, Table = (typeof PARTICULAR)[T]> = {
  readonly [Name in (typeof REGULAR)[number] as Spelled<`?${Name}`, T>]: Methods<T>[Name];
} & {
  readonly [Pattern in keyof Table as Spelled<Pattern, T>]: Methods<T>[Table[Pattern] & keyof Methods<T>];
};

/** CBLAS's names and argument order, with `h` for f16. Arrays are buffers, and an offset is a `subarray`. */
export type Cblas = RoutinesOf<'f16'> &
  RoutinesOf<'f32'> &
  RoutinesOf<'f64'> &
  RoutinesOf<'c64'> &
  RoutinesOf<'c128'>;

type Level = new (call: Call) => Record<string, (...args: unknown[]) => unknown>;

interface Entry {
  readonly name: string;
  readonly dtype: BlasDtype;
  readonly level: Level;
  readonly method: string;
}

function entriesOf(dtype: BlasDtype): Entry[] {
  const patterns = [
    ...REGULAR.map((name) => [`?${name}`, name] as const),
    ...Object.entries(PARTICULAR[dtype]),
  ];
  return patterns.map(([pattern, method]) => {
    const level = [Level1, Level2, Level3, Convolution].find(({ prototype }) => method in prototype);
    return { name: pattern.replace('?', LETTERS[dtype]), dtype, level: level as unknown as Level, method };
  });
}

const ENTRIES = DTYPES.flatMap(entriesOf);

/**
 * BLAS for code that is being ported, on a stream or on a device's default stream.
 *
 * @example
 * createCblas(device).sgemm('row-major', 'no-transpose', 'no-transpose', m, n, k, 1, a, k, b, n, 0, c, n);
 */
export function createCblas(target: Device | Stream): Cblas {
  const executor = new Executor(streamOf('createCblas', target));
  checkTunedNames();
  const cblas: Record<string, unknown> = {};
  for (const { name, dtype, level, method } of ENTRIES) {
    let bound: ((...args: unknown[]) => unknown) | undefined;
    const bind = (): NonNullable<typeof bound> => {
      const instance = new level(new Call(name, dtype, executor));
      return instance[method]!.bind(instance);
    };
    cblas[name] = (...args: unknown[]): unknown => (bound ??= bind())(...args);
  }
  return cblas as Cblas;
}
