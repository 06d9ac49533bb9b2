/** Each member of a batch has a status word: 0, the failing pivot counted from 1, or one of these. */
import { WarplineError } from '@warpline/core';
import type { Shape } from '@warpline/array/unstable';

export const FAILURES = { NOT_FINITE: -1, OVERFLOWED: -2, NOT_CONVERGED: -3, STRAY_PIVOT: -4 } as const;

export type Failure = keyof typeof FAILURES;

/** What a failing pivot says of a matrix. */
export type PivotFault = 'singular' | 'indefinite';

function problemOf(status: number, fault: PivotFault): string {
  switch (status) {
    case FAILURES.NOT_FINITE:
      return 'the input holds NaN or infinity';
    case FAILURES.OVERFLOWED:
      return 'the result is too large for its dtype';
    case FAILURES.NOT_CONVERGED:
      return 'the iteration did not converge';
    case FAILURES.STRAY_PIVOT:
      return 'the pivots name a row that the matrix lacks';
    default:
      return fault === 'singular'
        ? `the matrix is singular, since pivot ${status - 1} is zero`
        : `the matrix is not positive definite, since pivot ${status - 1} is not positive`;
  }
}

function nameOfMember(member: number, batch: Shape): string {
  const index = batch.map((length, axis) => {
    const step = batch.slice(axis + 1).reduce((count, inner) => count * inner, 1);
    return Math.floor(member / step) % length;
  });
  return index.length === 1 ? `${member}` : `[${index.join(', ')}]`;
}

/** The error for the first member that failed, if one did. */
export function errorOf(
  name: string,
  statuses: Int32Array,
  batch: Shape,
  fault: PivotFault,
): WarplineError | undefined {
  // On a large batch, `findIndex` would take longer than the kernel did.
  let member = 0;
  while (member < statuses.length && statuses[member] === 0) member++;
  if (member === statuses.length) return undefined;
  const status = statuses[member]!;
  const failed = statuses.reduce((count, each) => count + Number(each !== 0), 0);
  const where = batch.length > 0 ? `in member ${nameOfMember(member, batch)} of the batch, ` : '';
  const others = failed > 1 ? ` In all, ${failed} of the ${statuses.length} members failed.` : '';
  const code = status === FAILURES.STRAY_PIVOT ? 'invalid-argument' : 'numerical';
  return new WarplineError(code, `${name}: ${where}${problemOf(status, fault)}.${others}`);
}
