/** The bytes that a strided view reaches, and whether two such sets meet. The answers are exact. */

/** `count` places, `stride` apart. */
export type Axis = readonly [count: number, stride: number];

/** Runs of `width` bytes, one at `start` plus each sum of steps along the axes. */
export interface Lattice {
  readonly start: number;
  readonly width: number;
  /** The strides are positive, and no count is 1. */
  readonly axes: readonly Axis[];
}

/** From a view whose first element is at byte `first`. The strides count elements, and no count is 0. */
export function latticeOf(first: number, elementBytes: number, axes: readonly Axis[]): Lattice {
  let [start, width] = [first, elementBytes];
  const gapped: Axis[] = [];
  for (const [count, stride] of axes.toSorted((a, b) => Math.abs(a[1]) - Math.abs(b[1]))) {
    const bytes = Math.abs(stride) * elementBytes;
    if (stride < 0) start -= (count - 1) * bytes;
    if (bytes <= width) width += (count - 1) * bytes;
    else if (count > 1) gapped.push([count, bytes]);
  }
  return { start, width, axes: gapped };
}

function reachOf(axes: readonly Axis[]): number {
  return axes.reduce((reach, [count, stride]) => reach + (count - 1) * stride, 0);
}

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

/** What every sum of steps is a multiple of. */
function periodOf(axes: readonly Axis[]): number {
  return axes.reduce((period, [, stride]) => gcd(period, stride), 0);
}

/** Whether some sum of steps lies from `least` to `most`. The longest stride is first, so that few of its steps can. */
function hasSumWithin(axes: readonly Axis[], least: number, most: number): boolean {
  if (axes.length === 0) return least <= 0 && most >= 0;
  const period = periodOf(axes);
  if (Math.floor(most / period) * period < least) return false;
  const [[count, stride], rest] = [axes[0]!, axes.slice(1)];
  const last = Math.min(count - 1, Math.floor(most / stride));
  for (let step = Math.max(0, Math.ceil((least - reachOf(rest)) / stride)); step <= last; step++)
    if (hasSumWithin(rest, least - step * stride, most - step * stride)) return true;
  return false;
}

/** Tells whether `a` and `b` share a byte once `b` is moved by `shift` bytes. */
function meetingOf(a: Lattice, b: Lattice): (shift: number) => boolean {
  // Counted back from its end, b's steps add to a's. Axes of one stride then join, as with blocks of one matrix.
  const counts = new Map<number, number>();
  for (const [count, stride] of [...a.axes, ...b.axes])
    counts.set(stride, (counts.get(stride) ?? 1) + count - 1);
  const axes = Array.from(counts, ([stride, count]): Axis => [count, stride]).sort((p, q) => q[1] - p[1]);
  const distance = b.start + reachOf(b.axes) - a.start;
  return (shift) => hasSumWithin(axes, distance + shift - a.width + 1, distance + shift + b.width - 1);
}

/** Whether the two share a byte. */
export function meet(a: Lattice, b: Lattice): boolean {
  return meetingOf(a, b)(0);
}

/**
 * Finds a copy of `a` and a copy of `b` that share a byte, among those moved by the listed bytes, and gives their
 * indices. With `isExcused`, some pairs do not count.
 */
export function findMeeting(
  a: Lattice,
  aShifts: readonly number[],
  b: Lattice,
  bShifts: readonly number[],
  isExcused: (i: number, j: number) => boolean,
): [number, number] | undefined {
  // Copies can meet only if their starts are near, both outright and modulo the strides. So only neighbours on a
  // grid of those two measures are compared, however the copies interleave.
  const extent = Math.max(reachOf(a.axes) + a.width, reachOf(b.axes) + b.width);
  const period = periodOf([...a.axes, ...b.axes]) || 1;
  const columns = Math.max(1, Math.floor(period / Math.max(a.width, b.width)));
  const rowOf = (start: number): number => Math.floor(start / extent);
  const columnOf = (start: number): number =>
    Math.min(columns - 1, Math.floor((start % period) / Math.floor(period / columns)));

  const cells = new Map<number, number[]>();
  aShifts.forEach((shift, i) => {
    const cell = rowOf(a.start + shift) * columns + columnOf(a.start + shift);
    if (!cells.get(cell)?.push(i)) cells.set(cell, [i]);
  });
  const meets = meetingOf(a, b);
  for (const [j, shift] of bShifts.entries()) {
    const [row, column] = [rowOf(b.start + shift), columnOf(b.start + shift)];
    for (let down = row - 1; down <= row + 1; down++) {
      for (let across = -1; across < Math.min(2, columns - 1); across++) {
        const near = cells.get(down * columns + ((column + across + columns) % columns));
        const i = near?.find((i) => !isExcused(i, j) && meets(shift - aShifts[i]!));
        if (i !== undefined) return [i, j];
      }
    }
  }
  return undefined;
}
