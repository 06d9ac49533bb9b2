import type { BufferView } from '@warpline/core';
import type { Executor } from '@warpline/kit';
import { conversion } from '../elementwise/conversions.js';
import { monoidOf } from '../reduce/monoids.js';
import { runScan } from './run.js';

interface CountsOptions {
  readonly runs?: number;
  readonly length: number;
  readonly inner?: number;
  readonly exclusive?: boolean;
}

/** Running sums along the middle axis of row-major `[runs, length, inner]`, which wrap. `to` may be `from`. */
export function scanCounts(
  executor: Executor,
  from: BufferView<'u32'>,
  to: BufferView<'u32'>,
  { runs = 1, length, inner = 1, exclusive = false }: CountsOptions,
): void {
  if (runs * length * inner === 0) return;
  const [monoid, fn] = [monoidOf(executor.info, 'sum', 'u32', 'u32'), conversion('u32', 'u32')];
  const job = {
    info: executor.info,
    monoid,
    inputs: ['u32'] as const,
    executor,
    constants: [],
    fn,
    operands: [from],
  };
  const target = { buffer: to, offset: 0, takesStates: false };
  runScan({ job, origin: 0, target, exclusive, runs, length, inner });
}
