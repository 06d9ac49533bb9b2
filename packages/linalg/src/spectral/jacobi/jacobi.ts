/** Decomposes a batch of small matrices in one launch. */
import { localMemory } from '@warpline/core';
import type { Task } from '../../frame/task.js';
import { countIn, matrixArguments, roundUp, type Members } from '../../frame/views.js';
import type { Targets } from '../targets.js';
import { BANKS, jacobiKernel } from './kernel.js';

const MOST_COLS = 32;
const MOST_ROWS = 64;
const GPU_ITEMS = 32;
/** More would leave a GPU's unit too few groups. */
const MOST_BYTES = 40 * 1024;
/** Some drivers compile once for each size of local memory. */
const BYTES_UNIT = 1024;

interface Plan {
  readonly items: number;
  /** Of a group. It is 0 where the method does not serve. */
  readonly members: number;
  readonly team: number;
  readonly pitch: number;
  readonly valuesAt: number;
  readonly stride: number;
}

function planOf({ info, precision }: Task, rows: number, cols: number, { left, right }: Targets): Plan {
  const [items, team] = info.kind === 'cpu' ? [1, 1] : [GPU_ITEMS, Math.max(1, Math.floor(cols / 2))];
  const pitch = roundUp(rows, 4) + (right ? roundUp(cols, 4) : 0) + 1;
  const valuesAt = pitch * Math.max(roundUp(cols, 4), left?.cols ?? 0);
  // It has room for the kernel's skew.
  const stride = roundUp(valuesAt + 2 * cols, BANKS) + BANKS;
  const bytes = Math.min(info.memory.local, MOST_BYTES) - BYTES_UNIT;
  const members = Math.floor(Math.min(items / team, bytes / (stride * precision.elementBytes)));
  return {
    items,
    members: rows <= MOST_ROWS && cols <= MOST_COLS ? members : 0,
    team,
    pitch,
    valuesAt,
    stride,
  };
}

export function suitsJacobi(task: Task, rows: number, cols: number, to: Targets): boolean {
  return planOf(task, rows, cols, to).members > 0;
}

/** `a` has no fewer rows than columns, and any elements. Of a Hermitian one the lower triangle is read. */
export function jacobi(task: Task, a: Members, hermitian: boolean, to: Targets): void {
  const { items, members, team, pitch, valuesAt, stride } = planOf(task, a.rows, a.cols, to);
  const memory = localMemory(roundUp(members * stride * task.precision.elementBytes, BYTES_UNIT));
  const vectors = (target: Members | undefined): unknown[] => [
    ...matrixArguments(target ?? { ...a, buffer: task.alloc(task.dtype, 1) }),
    target?.cols ?? 0,
  ];
  task.executor.launch(
    jacobiKernel(task.precision, { hermitian, items }),
    { groups: Math.ceil(countIn(a) / members), local: items },
    [
      ...[...matrixArguments(a), countIn(a), a.rows, a.cols],
      ...[memory, members, team, pitch, valuesAt, stride],
      ...[
        ...matrixArguments(to.values),
        ...(hermitian ? [] : vectors(to.left)),
        ...vectors(to.right),
        task.status,
      ],
    ],
  );
}
