/** How the tuner exercises the reductions: each finds the values of a matrix whose spectrum is known. */
import { hash, type Library, type Problem, type Workload, type Workspace } from '@warpline/kit';
import type { Task } from '../frame/task.js';
import type { Members } from '../frame/views.js';
import { decomposeHermitian, decomposeSingular } from '../spectral/decompose.js';
import { REDUCTION, type ReductionParameters } from '../spectral/reduction/layout.js';
import { dense, runOf, sample } from './runs.js';

const valuesFor = (task: Task, { rows }: Members): Members =>
  dense(task.alloc(task.precision.realDtype, rows), rows, 1);

const SAMPLES = {
  eigh: sample((task, a, right) => decomposeHermitian(task, a, { values: valuesFor(task, a), right })),
  svd: sample((task, a, left, right) =>
    decomposeSingular(task, a, { values: valuesFor(task, a), left, right }),
  ),
};
const VALUES_ALONE = sample((task, a) => decomposeHermitian(task, a, { values: valuesFor(task, a) }));

/** The diagonal matrix of 1 to n, reflected from both sides in a plane whose normal has entries of equal size. */
function problemOf(workspace: Workspace, n: number, hermitian: boolean): Problem {
  const parts = workspace.precision.complex ? 2 : 1;
  const sign = (index: number): number => (hash(index, 0) % 2 ? 1 : -1);
  const entries = new Float64Array(n * n * parts);
  for (let i = 0; i < n; i++)
    for (let j = 0; j < n; j++)
      entries[(i * n + j) * parts] = (i === j ? i + 1 : 0) + (2 * sign(i) * sign(j) * (n - 1 - i - j)) / n;
  const a = dense(workspace.upload(entries), n, n);
  const values = dense(workspace.upload(new Float64Array(n), workspace.precision.realDtype), n, 1);
  const isClose = (found: number, at: number): boolean =>
    Math.abs(found - (hermitian ? at + 1 : n - at)) < 0.1;
  return {
    run: runOf(a, (task) => (hermitian ? decomposeHermitian : decomposeSingular)(task, a, { values })),
    isRight: async () => (await workspace.read(values.buffer)).every(isClose),
  };
}

export const REDUCTION_WORKLOAD: Workload<ReductionParameters> = {
  tunable: REDUCTION,
  timed: (workspace, bucket) =>
    VALUES_ALONE(workspace, bucket === 'small' ? 200 : bucket === 'medium' ? 1500 : 3500, 1),
  checks: ({ fusedSide }) => [
    (workspace) => problemOf(workspace, fusedSide + 203, true),
    (workspace) => problemOf(workspace, 203, false),
  ],
};

/** A side for Jacobi's methods, and one for the reductions. */
const SIDES = [32, 1000];

export const SPECTRAL_ROUTINES: Library['routines'] = Object.fromEntries(
  Object.entries(SAMPLES).map(([name, run]) => [name, (workspace) => SIDES.map((n) => run(workspace, n, 1))]),
);
