/** The calls that `fillCache` compiles. */
import { hasDtype, type Run, type Workspace } from '@warpline/kit';
import { ARGUMENT_NAMES } from '../arguments.js';
import { routineNamed, type RoutineName } from '../blas.js';
import { bindRoutine } from '../call.js';
import type { BlasDtype } from '../dtypes.js';
import { bandMatrix } from '../views/band-matrix.js';
import { matrix } from '../views/matrix.js';
import { packedMatrix } from '../views/packed-matrix.js';

/** A routine's path also depends on whether its sums are split, and on whether an operand is packed first. */
const SIDES = [8, 256, 1024];

/** Arguments for a routine, with each operand in each layout. A routine ignores those that it does not take. */
function sampleCalls(name: RoutineName, side: number, workspace: Workspace): object[] {
  const length = Math.max(side, 128) ** 2;
  const [a, b, c] = [workspace.alloc(length), workspace.alloc(length), workspace.alloc(length)];
  const [x, y, z] = [workspace.alloc(side), workspace.alloc(side), workspace.alloc(side)];
  if (name.startsWith('rot')) {
    const rotation =
      name === 'rotg'
        ? { c: workspace.alloc(1, workspace.precision.realElementDtype), s: c }
        : { c: 1, s: 0 };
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
  // A short reduction and a long one have a kernel each.
  if (ARGUMENT_NAMES[name].includes('out')) return [common, { x: a, y: b }];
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

export function samplesOf(name: RoutineName, workspace: Workspace): Run[] {
  const routine = routineNamed('fillCache', name);
  if (!routine.dtypes.includes(workspace.precision.dtype as BlasDtype)) return [];
  if (name.endsWith('dsdot') && !hasDtype(workspace.info, 'f64')) return [];
  const calls = SIDES.flatMap((side) => sampleCalls(name, side, workspace));
  return calls.map((args) => (executor) => bindRoutine(name, routine, executor)(args));
}
