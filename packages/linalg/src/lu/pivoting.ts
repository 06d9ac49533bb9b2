/** OpenCL C that both kernels of an LU panel use: the search for a pivot, and the swaps outside the panel. */
import type { Precision } from '@warpline/kit';
import { matrixParameters } from '../frame/views.js';

/** `spread` has the groups that take strips, the columns of each other group, all the columns, and the pivots of a member. */
export const STEP_PARAMETERS = `${matrixParameters('a')}, global uint *pivots, uint4 step, uint4 spread`;

/** Magnitudes are compared by their bits, so that there is a greatest whatever overflow has done to them. */
export function pivotingCode({ realDtype }: Precision): string {
  const isWide = realDtype === 'f64';
  const lowWord = `
    if (high == found[0]) atomic_max(&found[1], (uint)own);
    barrier(CLK_LOCAL_MEM_FENCE);`;
  return `
  typedef ${isWide ? 'ulong' : 'uint'} Key;
  enum { NO_ROW = 0x7fffffff };
  Key key_of(value x) { return ${isWide ? 'as_ulong' : 'as_uint'}(magnitude(x)); }

  // Each column has three words: the halves of its greatest key, and the first row that has it.
  void clear_searches(local uint *searches) {
    for (uint at = get_local_id(0); at < 3 * WIDTH; at += ITEMS) searches[at] = at % 3 == 2 ? NO_ROW : 0;
  }

  bool is_greatest(local uint *found, Key own) {
    uint high = ${isWide ? 'own >> 32' : 'own'};
    atomic_max(&found[0], high);
    barrier(CLK_LOCAL_MEM_FENCE);${isWide ? lowWord : ''}
    return high == found[0]${isWide ? ' && (uint)own == found[1]' : ''};
  }

  uint first_of_rows(local uint *found, uint own) {
    if (own != NO_ROW) atomic_min(&found[2], own);
    barrier(CLK_LOCAL_MEM_FENCE);
    return found[2];
  }

  void swap_rows(global element *column, global const uint *pivots, uint from, uint to) {
    for (uint row = from; row < to; row++) {
      uint other = pivots[row];
      value upper = column[row], lower = column[other];
      column[row] = lower;
      column[other] = upper;
    }
  }

  // Makes the swaps of the strip before, to its left and beyond its panel. Those groups are otherwise idle.
  void swap_outside(global element *a, uint ld, global const uint *pivots, uint4 step, uint4 spread) {
    uint top = step.x - step.y, begin = (get_group_id(0) - spread.x) * spread.y;
    for (uint at = begin + get_local_id(0); at < begin + spread.y; at += ITEMS) {
      uint col = at < top ? at : at - top + step.z;
      if (col < spread.z) swap_rows(a + col * ld, pivots, top, step.x);
    }
  }`;
}
