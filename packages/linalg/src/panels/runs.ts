/** OpenCL C for a group that works down columns in global memory, a vector at a time. */
import { formatOf } from '@warpline/core';
import { repeat, type Precision } from '@warpline/kit';
import type { StreamedStrip } from './strips.js';

const lane = (index: number): string => index.toString(16);

/** Defines `run`, which is `RUN` values as they lie in memory, what moves and combines runs, and `SYNC`. */
export function runCode({ realDtype, complex }: Precision, { items, lanes, width }: StreamedStrip): string {
  const swapped = repeat(lanes, (index) => lane(index ^ 1), '');
  const signs = repeat(lanes, (index) => (index % 2 ? '1' : '-1'), ', ');
  const arithmetic = complex
    ? `run times_i(run x) { return x.s${swapped} * (run)(${signs}); }
  run add_scaled_run(value a, run x, run y) { return mad((run)(a.y), times_i(x), mad((run)(a.x), x, y)); }`
    : 'run add_scaled_run(value a, run x, run y) { return mad((run)(a), x, y); }';
  return `
  enum { ITEMS = ${items}, WIDTH = ${width}, RUN = ${complex ? lanes / 2 : lanes} };
  #define SYNC() ${items > 1 ? 'barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)' : ''}
  typedef ${formatOf(realDtype).typeName}${lanes} run;
  run load_run(global const element *from) { return vload${lanes}(0, (global const real *)from); }
  void store_run(global element *to, run x) { vstore${lanes}(x, 0, (global real *)to); }
  real sum_of_lanes(run x) { return ${repeat(lanes, (index) => `x.s${lane(index)}`, ' + ')}; }
  ${arithmetic}`;
}

/** Shares the rows from `begin` to `end` among the group: `i` is the first of a run, or one of the rows left over. */
export function overRows(begin: string, end: string, forRun: string, forRow: string): string {
  return `{
      uint runs_end = ${end} - (${end} - (${begin})) % RUN;
      for (uint i = ${begin} + get_local_id(0) * RUN; i < runs_end; i += ITEMS * RUN) { ${forRun} }
      for (uint i = runs_end + get_local_id(0); i < ${end}; i += ITEMS) { ${forRow} }
    }`;
}
