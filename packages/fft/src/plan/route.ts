/** Divides a length among passes, in the way that is estimated to be fastest. */
import { cheapest, divisorsOf, largestPrimeOf } from '../factors.js';
import { SECTOR_BYTES, type Machine } from './machine.js';

export interface Route {
  /** The length that each pass transforms. */
  readonly digits: readonly number[];
  /** Whether the digits are those of a longer convolution, which passes go down and up again. */
  readonly convolves: boolean;
  readonly cost: number;
}

const NO_ROUTE: Route = { digits: [], convolves: false, cost: Infinity };

/** Those of the convolutions that can stand for a transform of `length`. */
function paddingsOf({ paddings }: Machine, length: number): number[] {
  return paddings.map((odd) => odd * 2 ** Math.max(1, Math.ceil(Math.log2((2 * length) / odd))));
}

/** The length of a line in the tile of a pass that transforms `useful` elements, and the pass's cost. */
export function passFor(
  machine: Machine,
  useful: number,
  across: boolean,
  aligned: boolean,
): { length: number; cost: number } {
  const convolves = largestPrimeOf(useful) > machine.largestPrime;
  const lengths = convolves ? paddingsOf(machine, useful) : [useful];
  return cheapest(
    lengths.map((length) => ({
      length,
      cost: machine.costOf({ length, useful, convolves, across, aligned }),
    })),
  );
}

/** Whether the runs across lines stay aligned in the caller's array, for the first or last of several passes. */
export function isAligned({ elementBytes }: Machine, length: number, digit: number): boolean {
  return ((length / digit) * elementBytes) % SECTOR_BYTES === 0;
}

/** The best route with at least two passes, each of which costs what `costOf` says. */
function divide(length: number, costOf: (digit: number, isFirst: boolean, isLast: boolean) => number): Route {
  const divisors = divisorsOf(length);
  const inner = new Map(divisors.map((digit) => [digit, costOf(digit, false, false)]));
  const fitting = divisors.filter((digit) => inner.get(digit)! < Infinity);
  const known = new Map<number, Route>();
  const routeOf = (rest: number, isFirst: boolean): Route => {
    let best = known.get(rest);
    if (best) return best;
    best = isFirst ? NO_ROUTE : { digits: [rest], convolves: false, cost: costOf(rest, false, true) };
    for (const digit of fitting) {
      if (digit === rest || rest % digit !== 0) continue;
      const others = routeOf(rest / digit, false);
      const cost = others.cost + (isFirst ? costOf(digit, true, false) : inner.get(digit)!);
      if (cost < best.cost) best = { digits: [digit, ...others.digits], convolves: false, cost };
    }
    known.set(rest, best);
    return best;
  };
  return routeOf(length, true);
}

function convolutionOf(machine: Machine, useful: number, length: number, across: boolean): Route {
  const { digits, cost } = divide(length, (digit, isFirst, isLast) => {
    const outline = {
      length: digit,
      useful: digit,
      convolves: isLast,
      across: across || !isLast,
      aligned: true,
    };
    // The first pass reads only half a line, as the one that mirrors it writes.
    return machine.costOf(outline) * (isLast ? 1 : isFirst ? 1.6 : 2);
  });
  return { digits, convolves: true, cost: (cost * length) / useful };
}

/** Below this a launch costs more than any lanes that it leaves idle. */
const SHORT = 1024;

/** `across` is as for a single pass over the caller's arrays, which have `lines` lines. */
export function routeOf(
  machine: Machine,
  length: number,
  across: boolean,
  aligned: boolean,
  lines: number,
): Route {
  const idleness = length > SHORT ? Math.max(1, machine.lanes / lines) : 1;
  const single = {
    digits: [length],
    convolves: false,
    cost: passFor(machine, length, across, aligned).cost * idleness,
  };
  const divided = divide(
    length,
    (digit, isFirst, isLast) =>
      passFor(
        machine,
        digit,
        true,
        !(isFirst || isLast) || (across ? aligned : isAligned(machine, length, digit)),
      ).cost,
  );
  const paddings = largestPrimeOf(length) > machine.largestPrime ? paddingsOf(machine, length) : [];
  return cheapest([
    single,
    divided,
    ...paddings.map((padded) => convolutionOf(machine, length, padded, across)),
  ]);
}
