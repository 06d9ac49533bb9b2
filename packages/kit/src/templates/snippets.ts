/** Pieces of OpenCL C that several templates use. */

/** The texts for 0 to `count - 1`, joined. */
export function repeat(count: number, text: (index: number) => string, separator = '\n'): string {
  return Array.from({ length: count }, (_, index) => text(index)).join(separator);
}

/** A quad of the four values that `value` spells. */
export function quadOf(value: (lane: number) => string): string {
  return `make_quad(${repeat(4, value, ', ')})`;
}

/**
 * Runs `body` for `index` from `begin` to `end` by `step`. Most turns go `UNROLL` at a time with no test between
 * them, so that their loads are in flight together.
 */
export function unrolledLoop(
  index: string,
  range: { begin: string; end: string; step: string },
  body: string,
): string {
  const { begin, end, step } = range;
  return `
    uint next = ${begin};
    for (; next + (UNROLL - 1) * ${step} < ${end}; next += UNROLL * ${step}) {
      #pragma unroll
      for (uint turn = 0; turn < UNROLL; turn++) {
        uint ${index} = next + turn * ${step};
        ${body}
      }
    }
    #pragma unroll 1
    for (uint ${index} = next; ${index} < ${end}; ${index} += ${step}) {
      ${body}
    }`;
}

/** An f32 sum of this many terms, taken one by one, is within 10⁻⁴ even if every rounding leans the same way. */
export const LONGEST_SUM = 4096;

/** Turns in a run of `loopInRuns`. */
export const RUN_TURNS = 256;

/**
 * `unrolledLoop` for a `body` that merges a term into `total`, which is a `State`. Each run of turns starts afresh from
 * `identity`, so that small terms never meet a large sum.
 */
export function loopInRuns(
  index: string,
  { begin, end, step }: { begin: string; end: string; step: string },
  body: string,
  identity = '0',
): string {
  return `
    for (uint run = ${begin}; run < ${end}; run += ${RUN_TURNS} * ${step}) {
      uint run_end = min(run + ${RUN_TURNS} * ${step}, ${end});
      State earlier = total;
      total = ${identity};
      ${unrolledLoop(index, { begin: 'run', end: 'run_end', step }, body)}
      total = merge(earlier, total);
    }`;
}

/**
 * Defines `fold`, which merges the states of `count` work-items in a fixed order, and gives the total to the one
 * whose `rank` is 0. Their local ids are `distance` apart. Needs the type `State` and the function `merge`.
 */
export const FOLD_CODE = `
  State fold(local State *states, State own, uint rank, uint count, uint distance) {
    uint id = get_local_id(0);
    for (uint reach = count / 2; reach > 0; reach /= 2) {
      if (rank >= reach && rank < 2 * reach) states[id] = own;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (rank < reach) own = merge(own, states[id + reach * distance]);
    }
    return own;
  }`;
