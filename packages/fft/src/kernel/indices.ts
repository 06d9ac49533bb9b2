/** Positions in a line or a table, as expressions in a kernel. */

/** An `int` expression, plus a constant that can become part of an instruction. */
export interface Index {
  readonly base: string;
  readonly offset: number;
}

/** One for each lane, or one for all. */
export type Indices = readonly Index[];

export const indexAt = (base: string, offset = 0): Index => ({ base, offset });
export const spell = ({ base, offset }: Index): string => (offset === 0 ? base : `(${base} + ${offset})`);
export const inLane = (indices: Indices, lane: number): Index => indices[lane] ?? indices[0]!;
export const partOfPair = ({ base, offset }: Index, part: number): Index =>
  indexAt(`2 * ${base}`, 2 * offset + part);
export const mirrorsOf = (positions: Indices): Indices =>
  positions.map(({ base, offset }) => indexAt(`(period - ${base})`, 0 - offset));

/** The lanes' elements lie side by side from `start`, so one access serves them all. */
export interface Run {
  readonly start: Index;
  readonly descends: boolean;
}

export function runOf(indices: Indices): Run | undefined {
  if (indices.length === 1) return undefined;
  const descends = indices[1]!.offset < indices[0]!.offset;
  const ascending = descends ? indices.toReversed() : indices;
  const start = ascending[0]!;
  const isRun = ascending.every(
    ({ base, offset }, at) => base === start.base && offset === start.offset + at,
  );
  return isRun ? { start, descends } : undefined;
}
