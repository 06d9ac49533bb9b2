/** BLAS, as the tuner and the `warpline` command see it. Nothing here is promised to stay. */
import type { BufferView } from '@warpline/core';
import type { Library, Problem, Run, Workload, Workspace } from '@warpline/kit';
import { routineNamed, type RoutineName } from '../blas.js';
import { bindRoutine } from '../call.js';
import { DTYPES } from '../dtypes.js';
import * as routines from '../routines/index.js';
import { matrix } from '../views/matrix.js';
import { exactProblem } from './problems.js';
import { samplesOf } from './samples.js';
import { PRODUCTS, type ProductWorkload, type Shape } from './workloads.js';

/** The shapes that a set is checked on: its tiles exactly, and one more and one fewer, in single elements and in runs of four. */
export function shapesAround(whole: Shape, changes: readonly number[] = [0, -4, 4, -1, 1]): Shape[] {
  return changes.map(
    (change) => whole.map((size) => (size === 1 ? 1 : Math.max(2, size + change))) as unknown as Shape,
  );
}

function runOf(
  product: ProductWorkload,
  [m, n, k]: Shape,
  [a, b, c]: readonly BufferView[],
  isComplex: boolean,
): Run {
  const [real, complex = real] = product.routines;
  const name = isComplex ? complex : real;
  const args = product.args({
    a: matrix(a!, { rows: m, cols: k, layout: product.layoutOfA }),
    b: matrix(b!, { rows: k, cols: n }),
    c: matrix(c!, { rows: m, cols: n }),
  });
  return (executor) => bindRoutine(name, routineNamed('tune', name), executor)(args);
}

/** On small integers, whose sums are exact. */
export function problemOf(product: ProductWorkload, shape: Shape, workspace: Workspace): Problem {
  const { complex } = workspace.precision;
  const { a, b, c, expected } = exactProblem(product, shape, complex);
  const buffers = [a, b, c].map((values) => workspace.upload(values));
  return {
    run: runOf(product, shape, buffers, complex),
    isRight: async () =>
      (await workspace.read(buffers[2]!)).every((value, index) => value === expected[index]),
  };
}

function workloadOf(product: ProductWorkload): Workload {
  return {
    tunable: product.tunable,
    timed(workspace, bucket) {
      const shape = product.timed(workspace.info.kind === 'gpu' ? 8192 : 4096)[bucket]!;
      const [m, n, k] = shape;
      const buffers = [m * k, k * n, m * n].map((length) => workspace.noise(length));
      return runOf(product, shape, buffers, workspace.precision.complex);
    },
    checks: (parameters) =>
      shapesAround(product.whole(parameters), [4, -1]).map(
        (shape) => (workspace) => problemOf(product, shape, workspace),
      ),
  };
}

const BLAS: Library = {
  prefix: '',
  dtypes: DTYPES,
  workloads: PRODUCTS.map(workloadOf),
  routines: Object.fromEntries(
    Object.keys(routines).map((name) => [name, (workspace) => samplesOf(name as RoutineName, workspace)]),
  ),
};

export default BLAS;
