/** Pads a GPU's tile, and orders its steps, so that neighbouring work-items fall in different banks of local memory. */
import { cheapest, range } from '../factors.js';
import { stridesOf, walkOf, type Step, type Work } from '../kernel/tile.js';

/** What the banks deliver at once. */
const ROW_BYTES = 128;
/** The first work-items stand for the rest. */
const SAMPLES = 96;
/** Doubling the tile is thought as bad as this many more trips to it. */
const GROWTH_COST = 3;

interface Tile {
  readonly work: Work;
  readonly radices: readonly number[];
  readonly steps: readonly Step[];
  readonly vectors: number;
  readonly elementBytes: number;
  /** In elements. */
  readonly capacity: number;
}

/** For each of the first units of a step, its vector and its digits: what the strides multiply. */
function coordinatesOf({ work, radices, vectors }: Tile, step: Step): number[][] {
  const { units, digits } = walkOf(work, radices, 1, step);
  return range(Math.min(SAMPLES, vectors * units)).map((unit) => {
    const coordinates = [step.across ? unit % vectors : Math.floor(unit / units), ...radices.map(() => 0)];
    let rest = step.across ? Math.floor(unit / vectors) : unit % units;
    for (const digit of digits) {
      coordinates[digit + 1] = rest % radices[digit]!;
      rest = Math.floor(rest / radices[digit]!);
    }
    return coordinates;
  });
}

/** How many trips the banks need for one access, on average. */
function tripsOf(units: readonly number[][], strides: readonly number[], counts: Uint8Array): number {
  const banks = counts.length;
  let trips = 0;
  for (let first = 0; first < units.length; first += banks) {
    let most = 0;
    counts.fill(0);
    for (let unit = first; unit < Math.min(first + banks, units.length); unit++) {
      let place = 0;
      for (let level = 0; level < strides.length; level++) place += units[unit]![level]! * strides[level]!;
      most = Math.max(most, ++counts[place % banks]!);
    }
    trips += most;
  }
  return trips / Math.ceil(units.length / banks);
}

/** A step that meets global memory or a table of the line's length must keep its order. */
function ordersOf({ radices, steps }: Tile, step: Step): Step[] {
  if (step === steps[0] || step === steps.at(-1) || step.kind === 'convolve') return [step];
  const isInner = step.digit! > 0 && step.digit! < radices.length - 1;
  const orders = isInner ? [step, { ...step, reversed: true }] : [step];
  return orders.flatMap((order) => [{ ...order, across: true }, order]);
}

export function arrange(tile: Tile): { steps: Step[]; strides: number[] } {
  const { work, radices, steps, vectors, capacity } = tile;
  if (steps.length === 1) return { steps: [...steps], strides: stridesOf(radices, []) };
  const counts = new Uint8Array(ROW_BYTES / tile.elementBytes);
  const choices = steps.map((step) =>
    ordersOf(tile, step).map((order) => ({ order, units: coordinatesOf(tile, order) })),
  );

  const arrangementOf = (
    pads: number[],
  ): { pads: number[]; steps: Step[]; strides: number[]; cost: number } => {
    const strides = stridesOf(radices, pads);
    if (vectors * strides[0]! > capacity) return { pads, steps: [], strides, cost: Infinity };
    const best = choices.map((orders) =>
      cheapest(orders.map(({ order, units }) => ({ order, cost: tripsOf(units, strides, counts) }))),
    );
    // The steps between the first and the last both read and write the tile.
    const trips = best.reduce((sum, { cost }, at) => sum + (at % (steps.length - 1) ? 2 : 1) * cost, 0);
    const cost = trips + (GROWTH_COST * strides[0]!) / work.length;
    return { pads, steps: best.map(({ order }) => order), strides, cost };
  };

  const padsAt = (level: number): number[] =>
    level < radices.length && (level > 0 || vectors > 1) ? range(counts.length) : [0];
  const rest = radices.slice(2).map(() => 0);
  let best = cheapest(
    padsAt(0).flatMap((line) => padsAt(1).map((first) => arrangementOf([line, first, ...rest]))),
  );
  for (const level of range(radices.length).reverse()) {
    const { pads } = best;
    best = cheapest([best, ...padsAt(level).map((pad) => arrangementOf(pads.with(level, pad)))]);
  }
  return { steps: best.steps, strides: best.strides };
}
