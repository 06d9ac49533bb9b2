import type { BufferView } from '@warpline/core';
import type { Executor } from '@warpline/kit';
import { conversion } from '../elementwise/conversions.js';
import { monoidOf } from '../reduce/monoids.js';
import { runScan } from './run.js';

/** Replaces some `u32` with their running sums. There is at least one. */
export function scanCounts(executor: Executor, counts: BufferView<'u32'>): void {
  const { info } = executor;
  const [monoid, fn] = [monoidOf(info, 'sum', 'u32', 'u32'), conversion('u32', 'u32')];
  const job = { info, monoid, inputs: ['u32'] as const, executor, constants: [], fn, operands: [counts] };
  const target = { buffer: counts, offset: 0, takesStates: false };
  runScan({ job, origin: 0, target, exclusive: false, runs: 1, length: counts.length, inner: 1 });
}
