/**
 * Runs a scan. Where runs are few or long, each part is reduced, the totals are scanned, and each part is then scanned
 * from what came before it. No group waits for another, and the order is fixed.
 */
import type { BufferView } from '@warpline/core';
import { startOf } from '@warpline/kit';
import { groupSizeOn } from '../group-size.js';
import { foldStretches } from '../reduce/fold.js';
import { withStates } from '../reduce/job.js';
import type { Walk } from '../reduce/walk.js';
import type { Scan } from './pass.js';
import { serialSchedule } from './serial-schedule.js';
import { tileSchedule } from './tile-schedule.js';

function walkOverParts({ job, origin, runs, length, inner }: Scan, parts: number): Walk {
  const columns = { length: inner, strides: [1, 1, 0] };
  const whole = { length: runs, strides: [runs > 1 ? length * inner : 0, parts * inner, 0] };
  const kept = inner === 1 ? [whole] : runs === 1 ? [columns] : [columns, whole];
  const run = { length, strides: [inner, 0, 0] };
  return {
    origins: [origin],
    skews: [startOf(job.operands[0] as BufferView)],
    lead: 0,
    kept,
    run,
    sheets: [],
    alongRows: inner === 1,
  };
}

/** The array is not empty. */
export function runScan(scan: Scan): void {
  const { job, runs, length, inner } = scan;
  const { info } = job;
  const hasTiles = info.kind !== 'cpu' && inner <= groupSizeOn(info) / 2;
  const schedule = (hasTiles ? tileSchedule : serialSchedule)(scan);
  const parts = Math.ceil(length / schedule.stretch);
  if (parts === 1) return schedule.launch();
  withStates(job, runs * parts * inner, (totals, next) => {
    foldStretches(job, walkOverParts(scan, parts), schedule.stretch, inner, totals);
    const target = { buffer: totals, offset: 0, takesStates: true };
    runScan({ job: next, origin: 0, target, exclusive: true, runs, length: parts, inner });
    schedule.launch(totals);
  });
}
