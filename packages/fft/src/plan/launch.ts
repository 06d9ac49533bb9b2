/** Makes one pass over strided views into a kernel, its tables and its arguments. */
import { mergeAxes } from '@warpline/array/unstable';
import { productOf, range, roundUp } from '../factors.js';
import { hasOwnChirp, SCALARS, tablesOf, type Pass, type Port, type TableName } from '../kernel/pass.js';
import { lowerHalfOf, twiddleRowsOf, type Work } from '../kernel/tile.js';
import type { Table } from '../tables/table.js';
import { SECTOR_BYTES, type Machine } from './machine.js';
import { passFor } from './route.js';

/** A batch of lines in a buffer, each seen as having several digits. */
export interface View {
  readonly buffer: 'from' | 'to' | 'scratch';
  /** Within the scratch memory. */
  readonly offset: number;
  readonly port: Port;
  /** The strides of the digits, and of the batch's axes. */
  readonly digits: readonly number[];
  readonly batch: readonly number[];
  /** For a port that needs to know positions in the whole line: their stride, and their limit. */
  readonly stride?: number;
  readonly limit?: number;
}

export interface Request {
  readonly digits: readonly number[];
  readonly batch: readonly number[];
  /** The digit to transform. */
  readonly digit: number;
  readonly source: View;
  readonly sink: View;
  /** What each digit adds to a line's `place`. That of the pass's own is its `step`. */
  readonly weights: readonly number[];
  /** The pass's part in a convolution that takes several. */
  readonly part?: 'first' | 'middle' | 'last';
  readonly unfolds?: Work['unfolds'];
}

/** What the passes of one transform have in common. */
export interface Shared {
  readonly machine: Machine;
  /** Of the complex transform. */
  readonly length: number;
  readonly sign: number;
  readonly scale: number;
}

/** Plain data, and its key in a cache. */
export interface Keyed<Data> {
  readonly key: string;
  readonly data: Data;
}

export interface Launch {
  readonly pass: Keyed<Pass>;
  readonly tables: readonly Keyed<Table>[];
  readonly dims: { readonly groups: number; readonly local: number };
  readonly source: View;
  readonly sink: View;
  readonly scalars: readonly number[];
}

export const keyed = <Data>(data: Data, prefix = ''): Keyed<Data> => ({
  key: prefix + JSON.stringify(data),
  data,
});

/** A stride of 0 repeats an element, and is never the one to follow. */
export const distanceOf = (stride: number): number => Math.abs(stride) || Number.MAX_VALUE;

interface Axis {
  readonly length: number;
  readonly from: number;
  readonly to: number;
  readonly place: number;
}

/** The other digits and the batch's axes, from the one whose lines are nearest, so that a tile takes its lines from that. */
function axesOf({ digits, batch, digit, source, sink, weights }: Request): Axis[] {
  const axes = [
    ...digits.map((length, at) => ({
      length,
      from: source.digits[at]!,
      to: sink.digits[at]!,
      place: weights[at]!,
    })),
    ...batch.map((length, at) => ({ length, from: source.batch[at]!, to: sink.batch[at]!, place: 0 })),
  ].filter(({ length }, at) => at !== digit && length > 1);
  const end = axes.some(({ to }) => distanceOf(to) < distanceOf(sink.digits[digit]!)) ? 'to' : 'from';
  return axes.sort((a, b) => distanceOf(a[end]) - distanceOf(b[end]));
}

/** A placed port finds an element from its position, so a line starts where the whole one does. */
function mergedAxesOf(axes: readonly Axis[], source: Port, sink: Port): Axis[] {
  const outward = axes.toReversed();
  const merged = mergeAxes(
    outward.map(({ length }) => length),
    [
      outward.map(({ from, place }) => (source.placed && place ? 0 : from)),
      outward.map(({ to, place }) => (sink.placed && place ? 0 : to)),
      outward.map(({ place }) => place),
    ],
  );
  if (merged.length === 0) return [{ length: 1, from: 0, to: 0, place: 0 }];
  return merged
    .reverse()
    .map(({ length, strides: [from, to, place] }) => ({ length, from: from!, to: to!, place: place! }));
}

const bitsOf = (reach: number): number => Math.ceil(Math.log2(reach) / 2);

/** A short axis would lose more to idle lines than alignment gains. */
export function alignedLength(length: number, grain: number): number {
  return length >= 8 * grain ? roundUp(length, grain) : length;
}

export function launchOf({ machine, length: period, sign, scale }: Shared, request: Request): Launch {
  const { digits, digit, source, sink, weights, part, unfolds = false } = request;
  const useful = digits[digit]!;
  const unmerged = axesOf(request);
  const [nearest] = unmerged;
  const isAcross = (view: View, stride = 0): boolean =>
    useful === 1 || distanceOf(stride) < distanceOf(view.digits[digit]!);
  const [acrossIn, acrossOut] = [isAcross(source, nearest?.from), isAcross(sink, nearest?.to)];
  const sector = SECTOR_BYTES / machine.elementBytes;
  const aligned =
    (!acrossIn || source.digits[digit]! % sector === 0) && (!acrossOut || sink.digits[digit]! % sector === 0);

  const length =
    unfolds === 'only' ? useful : passFor(machine, useful, { acrossIn, acrossOut, aligned }).length;
  const isOwn = length > useful;
  const work: Work = {
    length,
    convolves: isOwn || part === 'middle',
    halfIn: isOwn || part === 'first',
    halfOut: isOwn || part === 'last',
    unfolds,
  };
  const schedule = machine.scheduleOf({
    ...work,
    acrossIn,
    acrossOut,
    aligned,
    mirrors: !!source.port.symmetry,
  });
  const strideOf = (view: View): number => (view.port.placed ? view.stride! : view.digits[digit]!);
  const axes = mergedAxesOf(unmerged, source.port, sink.port);
  const fillsVectors = schedule.lanes > 1 && axes[0]!.length % schedule.lanes === 0;
  const portOf = (view: View, end: 'from' | 'to'): Port => {
    const { element, limited, placed } = view.port;
    const isNext = (end === 'from' ? acrossIn : acrossOut) && axes[0]![end] === 1;
    const adjacent = fillsVectors && isNext && element === 'complex' && !limited && !placed;
    return { ...view.port, unit: strideOf(view) === 1, adjacent };
  };
  const step = weights[digit]!;
  const otherPlaces = [step, ...axes.slice(1).map(({ place }) => place)];
  const pass: Pass = {
    real: machine.real,
    rank: axes.length,
    consecutive:
      fillsVectors &&
      (acrossIn || acrossOut) &&
      axes[0]!.place === 1 &&
      otherPlaces.every((place) => place % schedule.lanes === 0),
    source: portOf(source, 'from'),
    sink: portOf(sink, 'to'),
    work,
    schedule,
  };

  const lines = schedule.lanes * schedule.vectors;
  const lengths = axes.map((axis) => axis.length);
  if (axes.length > 1 && (acrossIn || acrossOut) && lines % sector === 0)
    lengths[0] = alignedLength(lengths[0]!, sector);

  const stages = schedule.steps.filter((each) => each.digit !== undefined);
  const chirped = (work.halfIn ? stages[0] : stages.at(-1))?.digit;
  const live = work.halfIn || work.halfOut ? lowerHalfOf(length, schedule.radices[chirped!]!) : length;
  const count = hasOwnChirp(work) ? useful : period;
  const isLong = digits.length > 1;
  const reach = Math.max(live, useful) * step;
  const tables: Record<TableName, Table> = {
    twiddles: { kind: 'twiddles', stages: twiddleRowsOf(schedule) },
    roots: { kind: 'roots', order: useful * step, reach, bits: bitsOf(reach) },
    folds: { kind: 'roots', order: 2 * period, reach: period, ...(isLong && { bits: bitsOf(period) }) },
    chirp: { kind: 'chirp', count, length: isOwn ? live : live * step },
    spectrum: { kind: 'spectrum', count, digits: isOwn ? [length] : digits },
  };
  const scalars: Record<keyof typeof SCALARS, number> = {
    sign,
    scale_re: unfolds ? scale / 2 : scale,
    scale_im: sign * (unfolds ? scale / 2 : scale),
    from_stride: strideOf(source),
    to_stride: strideOf(sink),
    from_limit: source.limit ?? 0,
    to_limit: sink.limit ?? 0,
    step,
    count,
    period,
    root_bits: bitsOf(reach),
    fold_bits: bitsOf(period),
    line_count: productOf(lengths),
    first_length: axes[0]!.length,
  };
  return {
    pass: keyed(pass),
    tables: tablesOf(pass).map((name) => keyed(tables[name], machine.real)),
    dims: { groups: Math.ceil(scalars.line_count / lines), local: schedule.workGroupSize },
    source,
    sink,
    scalars: [
      ...Object.keys(SCALARS).map((name) => scalars[name as keyof typeof SCALARS]),
      ...range(axes.length).flatMap((at) => [lengths[at]!, axes[at]!.from, axes[at]!.to, axes[at]!.place]),
    ],
  };
}
