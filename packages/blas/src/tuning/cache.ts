import type { BufferView, Device, DeviceBuffer, Dtype } from '@warpline/core';
import { checkOptions } from '@warpline/core/driver';
import { routineNamed, type RoutineName } from '../blas.js';
import { callByName, hasDtype, requireDtype } from '../call.js';
import { checkCallback, checkChoices, checkDevice } from '../checks.js';
import { Preparer } from '../executor.js';
import { DTYPES, PRECISIONS, type BlasDtype, type Precision } from '../precision.js';
import * as allRoutines from '../routines/index.js';
import { forgetKernels } from '../templates/template.js';
import { bandMatrix } from '../views/band-matrix.js';
import { matrix } from '../views/matrix.js';
import { packedMatrix } from '../views/packed-matrix.js';
import { parametersOf } from './lookup.js';
import type { Trial } from './tunable.js';
import { workloadsFor } from './workloads.js';

/** Which kernels `fillCache` compiles. */
export interface FillCacheOptions {
  /** All by default. */
  readonly routines?: readonly RoutineName[];
  /** `['f32']` by default. */
  readonly dtypes?: readonly BlasDtype[];
  /** Called before each routine is compiled, with the share of them that is done. */
  readonly onProgress?: (fraction: number, routine: string) => void;
}

const NAMES = Object.keys(allRoutines) as RoutineName[];

/** A routine's path also depends on whether its sums are split, and on whether an operand is packed first. */
const SIDES = [8, 256, 1024];

/** Arguments for a routine, with each operand in each layout. A routine ignores those that it does not take. */
function sampleCalls(
  name: RoutineName,
  side: number,
  { dtype, realElementDtype }: Precision,
  alloc: (dtype: Dtype, length: number) => BufferView,
): object[] {
  const length = Math.max(side, 128) ** 2;
  const [a, b, c] = [alloc(dtype, length), alloc(dtype, length), alloc(dtype, length)];
  const [x, y, z] = [alloc(dtype, side), alloc(dtype, side), alloc(dtype, side)];
  if (name.startsWith('rot')) {
    const rotation = name === 'rotg' ? { c: alloc(realElementDtype, 1), s: c } : { c: 1, s: 0 };
    return [{ a, b, x, y, d1: a, d2: b, x1: c, y1: 1, param: z, ...rotation }];
  }
  const window = {
    image: a,
    columns: b,
    filters: b,
    result: c,
    channels: 4,
    height: 16,
    width: 16,
    kernelSize: 3,
    padding: 1,
    filterCount: 4,
  };
  const common = {
    x,
    y,
    z,
    alpha: 2,
    uplo: 'lower',
    offsets: name === 'axpyBatched' ? { x: [0], y: [0] } : { a: [0], b: [0], c: [0] },
    ...window,
  };
  const square = { rows: side, cols: side };
  const layouts = ['row-major', 'column-major'] as const;
  const viewsOfA = layouts.flatMap((layout): object | object[] => {
    // Rows that are aligned, rows that are not, and a band that fills its triangle each have a kernel.
    if (/^.b[ms]v$/.test(name))
      return [3, 4, side - 1].map((kl) => bandMatrix(a, { ...square, kl, ku: 0, layout }));
    return /^.p(mv|sv|r2?)$/.test(name)
      ? packedMatrix(a, { n: side, uplo: 'lower', layout })
      : matrix(a, { ...square, layout });
  });
  const calls = viewsOfA.flatMap((a) =>
    layouts.map((layout) => ({ ...common, a, b: matrix(b, { ...square, layout }), c: matrix(c, square) })),
  );
  return /^t.sv$/.test(name) ? [...calls, ...calls.map((call) => ({ ...call, diag: 'unit' }))] : calls;
}

/**
 * Compiles ahead of time what routines use on aligned, contiguous operands with scalars from the host, in every
 * size bucket. Other forms are still compiled when first called. Nothing is run.
 */
export async function fillCache(device: Device, options: FillCacheOptions = {}): Promise<void> {
  checkDevice('fillCache', device);
  checkOptions('fillCache', options, ['routines', 'dtypes', 'onProgress']);
  checkCallback('fillCache: onProgress', options.onProgress);
  const { routines = NAMES, dtypes = ['f32'] } = options;
  checkChoices('fillCache: routines', routines, NAMES);
  checkChoices('fillCache: dtypes', dtypes, DTYPES);
  for (const dtype of dtypes) requireDtype('fillCache', device.info, dtype);
  const buckets = new Set(workloadsFor(device.info).flatMap(({ timed }) => Object.keys(timed)));

  const preparer = new Preparer(device);
  let done = 0;
  for (const precision of dtypes.map((dtype) => PRECISIONS[dtype])) {
    for (const name of routines) {
      options.onProgress?.(done++ / (dtypes.length * routines.length), name);
      const routine = routineNamed('fillCache', name);
      if (
        !routine.dtypes.includes(precision.dtype) ||
        (name.endsWith('dsdot') && !hasDtype(device.info, 'f64'))
      )
        continue;
      const buffers: DeviceBuffer[] = [];
      try {
        const alloc = (dtype: Dtype, length: number): BufferView =>
          buffers[buffers.push(device.stream.alloc(dtype, length)) - 1]!;
        const calls = SIDES.flatMap((side) => sampleCalls(name, side, precision, alloc));
        for (const bucket of buckets) {
          const trial: Trial = (tunable) =>
            bucket in tunable.buckets ? parametersOf(device.info, { tunable, precision, bucket }) : undefined;
          for (const args of calls) callByName(name, routine, preparer, args, trial);
        }
      } finally {
        for (const buffer of buffers) buffer.dispose();
      }
      await preparer.finish();
    }
  }
}

/** Releases every compiled BLAS kernel, on every device. Work that is already enqueued still runs. */
export function clearCache(): void {
  forgetKernels();
}
