/** Divides a length among passes, in the way that is estimated to be fastest. */
import { cheapest, divisorsOf, largestPrimeOf } from '../factors.js';
import { SECTOR_BYTES, type Machine, type Sides } from './machine.js';

export interface Route {
  /** The length that each pass transforms. */
  readonly digits: readonly number[];
  /** Whether the digits are those of a longer convolution, which passes go down and up again. */
  readonly convolves: boolean;
  readonly cost: number;
}

const NO_ROUTE: Route = { digits: [], convolves: false, cost: Infinity };
const IN_SCRATCH: Sides = { acrossIn: true, acrossOut: true, aligned: true };
/** Below this a launch costs more than any lanes that it leaves idle. */
const SHORT = 1024;

/** The lengths of the convolutions that can stand for a transform, if it needs one. */
function paddingsOf({ paddings, largestPrime }: Machine, length: number): number[] {
  if (largestPrimeOf(length) <= largestPrime) return [];
  return paddings.map((odd) => odd * 2 ** Math.max(1, Math.ceil(Math.log2((2 * length) / odd))));
}

/** The length of a line in the tile of a pass that transforms `useful` elements, and the pass's cost. */
export function passFor(machine: Machine, useful: number, sides: Sides): { length: number; cost: number } {
  const paddings = paddingsOf(machine, useful);
  const convolves = paddings.length > 0;
  const lengths = convolves ? paddings : [useful];
  return cheapest(
    lengths.map((length) => ({ length, cost: machine.costOf({ ...sides, length, useful, convolves }) })),
  );
}

type Role = 'first' | 'inner' | 'last';

/** The best route with at least two passes, each of which costs what `costOf` says. */
function divide(length: number, costOf: (digit: number, role: Role) => number): Route {
  const inner = new Map(divisorsOf(length).map((digit) => [digit, costOf(digit, 'inner')]));
  const fitting = [...inner.keys()].filter((digit) => inner.get(digit)! < Infinity);
  const known = new Map<number, Route>();
  const routeOf = (rest: number): Route => {
    let best = known.get(rest);
    if (best) return best;
    const isFirst = rest === length;
    best = isFirst ? NO_ROUTE : { digits: [rest], convolves: false, cost: costOf(rest, 'last') };
    for (const digit of fitting) {
      if (digit === rest || rest % digit !== 0) continue;
      const others = routeOf(rest / digit);
      const cost = others.cost + (isFirst ? costOf(digit, 'first') : inner.get(digit)!);
      if (cost < best.cost) best = { digits: [digit, ...others.digits], convolves: false, cost };
    }
    known.set(rest, best);
    return best;
  };
  return routeOf(length);
}

/** How often a pass of a convolution goes through all of it. The first reads only half, as the one that mirrors it writes. */
const TRIPS: Readonly<Record<Role, number>> = { first: 1.6, inner: 2, last: 1 };

function convolutionOf(machine: Machine, useful: number, length: number, across: boolean): Route {
  const { digits, cost } = divide(length, (digit, role) => {
    const convolves = role === 'last';
    const sides = convolves ? { acrossIn: across, acrossOut: across, aligned: true } : IN_SCRATCH;
    return TRIPS[role] * machine.costOf({ ...sides, length: digit, useful: digit, convolves });
  });
  return { digits, convolves: true, cost: (cost * length) / useful };
}

/** `sides` are those of a single pass over the caller's arrays, which have `lines` lines. */
export function routeOf(machine: Machine, length: number, sides: Sides, lines: number): Route {
  const idleness = length > SHORT ? Math.max(1, machine.lanes / lines) : 1;
  const single = {
    digits: [length],
    convolves: false,
    cost: passFor(machine, length, sides).cost * idleness,
  };
  const across = sides.acrossIn && sides.acrossOut;
  const divided = divide(length, (digit, role) => {
    if (role === 'inner') return passFor(machine, digit, IN_SCRATCH).cost;
    // The first pass and the last meet the caller's arrays in runs across the other digits.
    const aligned = across ? sides.aligned : ((length / digit) * machine.elementBytes) % SECTOR_BYTES === 0;
    return passFor(machine, digit, { acrossIn: across || role === 'first', acrossOut: true, aligned }).cost;
  });
  const convolutions = paddingsOf(machine, length).map((padded) =>
    convolutionOf(machine, length, padded, across),
  );
  return cheapest([single, divided, ...convolutions]);
}
