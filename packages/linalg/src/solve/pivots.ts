/** What a solve needs from the pivots of a factorisation: whether one is zero, and the order of the rows. */
import { precisionOf, template } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';
import type { Task } from '../frame/task.js';
import type { Order } from '../frame/transfer.js';
import { countIn, matrixArguments, matrixParameters, type Members } from '../frame/views.js';

const GROUP_SIZE = 64;

const zeroKernel = template<null>(
  'find_zero_pivot',
  (precision) => `${kernelCode(precision)}
  kernel void find_zero_pivot(uint n, ${matrixParameters('a')}, global int *status) {
    local uint first;
    uint id = get_local_id(0), member = get_group_id(0), own = n;
    if (id == 0) first = n;
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll 8
    for (uint i = id; i < n; i += ${GROUP_SIZE}) own = min(own, is_zero(AT(a, member, i, i)) ? i : n);
    if (own < n) atomic_min(&first, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0 && first < n) report(status + member, first + 1);
  }`,
);

/** Reports the first zero among `n` elements of each diagonal. */
export function reportZeroPivot(task: Task, a: Members, n: number): void {
  const dims = { groups: countIn(a), local: GROUP_SIZE };
  task.executor.launch(zeroKernel(task.precision, null), dims, [n, ...matrixArguments(a), task.status]);
}

/** Each row undoes the swaps for itself, from the last. */
const orderKernel = template<null>(
  'order_rows',
  (precision) => `${kernelCode(precision)}
  kernel void order_rows(uint n, global const uint *pivots, int4 pivots_at, global uint *order, global int *status) {
    uint own = get_global_id(0), member = get_global_id(1), row = own;
    if (AT(pivots, member, own, 0) >= n) report(status + member, STRAY_PIVOT);
    #pragma unroll 8
    for (uint undone = 1; undone <= n; undone++) {
      uint step = n - undone, other = min(AT(pivots, member, step, 0), n - 1);
      row = row == step ? other : row == other ? step : row;
    }
    order[member * n + own] = row;
  }`,
);

/** The order that a column of swaps leaves the rows in. */
export function orderOf(task: Task, pivots: Members): Order {
  const [n, count] = [pivots.rows, countIn(pivots)];
  const rows = task.alloc('u32', count * n);
  const args = [n, ...matrixArguments(pivots), rows, task.status];
  task.executor.launch(orderKernel(precisionOf('f32'), null), { global: [n, count] }, args);
  return { rows, stride: count > 1 ? n : 0 };
}
