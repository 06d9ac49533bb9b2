/** How the tuner exercises the direct methods: each solves a system whose answer is known. */
import { hash, type Library, type Problem, type Tunable, type Workload, type Workspace } from '@warpline/kit';
import { CHOLESKY, LU, QR, SMALL, SUBSTITUTION } from '../factor-parameters.js';
import { choleskyInto, luInto, qrInto } from '../factorisations.js';
import type { Task } from '../frame/task.js';
import { load, store } from '../frame/transfer.js';
import { part, type Members } from '../frame/views.js';
import { factorQr } from '../qr/factor.js';
import { substitute } from '../solve/substitute.js';
import { BY_CHOLESKY, BY_LU, FROM_CHOLESKY, type Method } from '../solve/system.js';
import { solveSystem } from '../solvers.js';
import { dense, runOf, sample, type Sample } from './runs.js';

type Solver = (task: Task, a: Members, b: Members, x: Members) => void;

const by =
  (method: Method): Solver =>
  (task, a, b, x) =>
    solveSystem(task, { method, a, b, x });

const byQr: Solver = (task, a, b, x) => {
  const [r, sides] = [load(task, a).matrix, load(task, b).matrix];
  factorQr(task, r).apply(sides, 'adjoint');
  substitute(task, part(r, 0, 0, a.cols, a.cols), 'upper', 'non-unit', part(sides, 0, 0, a.cols, b.cols));
  store(task, sides, x);
};

/** The matrix is well conditioned, and its largest elements are `turn` columns from the diagonal. */
function problemOf(solver: Solver, rows: number, cols: number, turn: number, workspace: Workspace): Problem {
  const parts = workspace.precision.complex ? 2 : 1;
  const answer = (col: number): number => (col % 5) - 2;
  const [a, b] = [new Float64Array(rows * cols * parts), new Float64Array(rows * parts)];
  a.forEach((_, at) => {
    const [row, col, part] = [Math.floor(at / parts / cols), Math.floor(at / parts) % cols, at % parts];
    const noise = hash(Math.max(row, col) * rows + Math.min(row, col), part) / 2 ** 31 - 1;
    const peak = (row + turn) % cols === col ? 4 * Math.sqrt(cols) : 0;
    a[at] = part ? noise * Math.sign(row - col) : noise + peak;
    b[row * parts + part]! += a[at] * answer(col);
  });
  const [left, right] = [dense(workspace.upload(a), rows, cols), dense(workspace.upload(b), rows, 1)];
  const x = dense(workspace.upload(new Float64Array(cols * parts)), cols, 1);
  const isClose = (found: number, at: number): boolean =>
    Math.abs(found - (at % parts ? 0 : answer(at / parts))) < 1e-3;
  return {
    run: runOf(left, (task) => solver(task, left, right, x)),
    isRight: async () => (await workspace.read(x.buffer)).every(isClose),
  };
}

const SAMPLES = {
  cholesky: sample(choleskyInto),
  lu: sample((task, a, lu) => luInto(task, a, lu, task.alloc('u32', task.count * a.rows), false)),
  qr: sample(qrInto),
  solve: sample((task, a, x) => solveSystem(task, { method: BY_LU, a, b: a, x })),
  choleskySolve: sample((task, a, x) => solveSystem(task, { method: FROM_CHOLESKY, a, b: a, x })),
};

function sideFor({ info }: Workspace, bucket: string): number {
  return bucket === 'small' ? 1000 : info.kind === 'gpu' ? 5000 : 3000;
}

function workloadOf(
  tunable: Tunable,
  timed: Sample,
  solver: Solver,
  shapes: readonly (readonly number[])[],
): Workload {
  return {
    tunable,
    timed: (workspace, bucket) =>
      tunable === SMALL ? timed(workspace, 20, 10_000) : timed(workspace, sideFor(workspace, bucket), 1),
    checks: () =>
      shapes.map(
        ([rows, cols = rows, turn = 0]) =>
          (workspace) =>
            problemOf(solver, rows!, cols!, turn, workspace),
      ),
  };
}

export const DIRECT_WORKLOADS: readonly Workload[] = [
  workloadOf(LU, SAMPLES.lu, by(BY_LU), [
    [70, 70, 9],
    [533, 533, 200],
  ]),
  workloadOf(CHOLESKY, SAMPLES.cholesky, by(BY_CHOLESKY), [[70], [533]]),
  workloadOf(QR, SAMPLES.qr, byQr, [[533], [33_000, 5]]),
  workloadOf(SUBSTITUTION, SAMPLES.choleskySolve, by(BY_CHOLESKY), [[70], [533]]),
  workloadOf(SMALL, SAMPLES.lu, by(BY_LU), [
    [3, 3, 1],
    [33, 33, 7],
  ]),
];

/** A side for each of the small kernels' sizes, and one for the blocked ones. */
const SIDES = [8, 16, 32, 64, 1000];

export const DIRECT_ROUTINES: Library['routines'] = Object.fromEntries(
  Object.entries(SAMPLES).map(([name, run]) => [name, (workspace) => SIDES.map((n) => run(workspace, n, 1))]),
);
