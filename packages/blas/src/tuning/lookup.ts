/** Finds a kernel's parameters: an override, else the user's tuning results, else the shipped table. */
import { loadEntries } from '#tuning-file';
import { WarplineError, type DeviceInfo } from '@warpline/core';
import type { Call } from '../call.js';
import type { Precision } from '../precision.js';
import { CONDITIONS, mergeEntries, type Entry } from './format.js';
import { misspellingIn, strangerAmong } from './spelling.js';
import shipped from './table.json' with { type: 'json' };
import { bucketOf, objectionTo, type Parameters, type Tunable } from './tunable.js';

/** What parameters are chosen for. */
export interface Slot {
  readonly tunable: Tunable;
  readonly precision: Precision;
  readonly bucket: string;
}

type BySlot = WeakMap<DeviceInfo, Map<string, Parameters>>;

export const SHIPPED = shipped.entries as unknown as readonly Entry[];

const overrides: BySlot = new WeakMap();
let chosen: BySlot = new WeakMap();
let everySet = new WeakMap<DeviceInfo, Map<Tunable, Record<string, Parameters[]>>>();
let tuned: readonly Entry[] | undefined;

function keyOf({ tunable, precision, bucket }: Slot): string {
  return `${tunable.name} ${precision.dtype} ${bucket}`;
}

function slotsOf(table: BySlot, info: DeviceInfo): Map<string, Parameters> {
  if (!table.has(info)) table.set(info, new Map());
  return table.get(info)!;
}

function passOver(what: string, objection: string): void {
  console.warn(`Warpline is passing over a tuning result for ${what}: ${objection}.`);
}

function isWellSpelt(entry: Entry): boolean {
  const misspelling = misspellingIn(entry, SHIPPED);
  if (misspelling) passOver(JSON.stringify(entry.kernel), misspelling);
  return !misspelling;
}

/** A damaged file must not stop the routines, which run well enough without it. */
export function tunedEntries(): readonly Entry[] {
  try {
    tuned ??= loadEntries().filter(isWellSpelt);
  } catch (error) {
    console.warn(`Warpline is using its shipped BLAS parameters. ${(error as Error).message}`);
  }
  return (tuned ??= []);
}

export function addTunedEntries(entries: readonly Entry[]): void {
  tuned = mergeEntries(tunedEntries(), entries);
  chosen = new WeakMap();
  everySet = new WeakMap();
}

export function setOverride(info: DeviceInfo, slot: Slot, parameters: Parameters | undefined): void {
  if (parameters) slotsOf(overrides, info).set(keyOf(slot), Object.freeze({ ...parameters }));
  else slotsOf(overrides, info).delete(keyOf(slot));
  chosen.delete(info);
  everySet.delete(info);
}

function specificity(entry: Entry): number {
  return CONDITIONS.reduce((rank, field) => 2 * rank + Number(entry[field] !== undefined), 0);
}

/** Any name may be a device's, a vendor's or a driver's, so one that differs only in case or spacing is taken to match. */
const plain = (name: string | undefined): string | undefined => name?.toLowerCase().replace(/\s/g, '');

/** The sets that apply, the most specific first. */
function setsFor(
  entries: readonly Entry[],
  info: DeviceInfo,
  { tunable, precision, bucket }: Slot,
): Parameters[] {
  const facts = { ...info, device: info.name, bucket };
  const applies = (entry: Entry): boolean =>
    CONDITIONS.every((field) =>
      field === 'dtypes'
        ? (entry.dtypes?.includes(precision.dtype) ?? true)
        : plain(entry[field] ?? facts[field]) === plain(facts[field]),
    );
  return entries
    .filter((entry) => entry.kernel === tunable.name && applies(entry))
    .sort((a, b) => specificity(b) - specificity(a))
    .map(({ parameters }) => parameters);
}

export function strangeBucketIn({ kernel, bucket }: Entry, tunable: Tunable): string | undefined {
  return kernel === tunable.name && typeof bucket === 'string'
    ? strangerAmong('bucket', [bucket], Object.keys(tunable.buckets))
    : undefined;
}

function tunedEntriesFor(tunable: Tunable): readonly Entry[] {
  return (tuned = tunedEntries().filter((entry) => {
    const stranger = strangeBucketIn(entry, tunable);
    if (stranger) passOver(tunable.name, stranger);
    return !stranger;
  }));
}

/** The set that is used when there is no override. Of the user's entries that are equally specific, the newest wins. */
export function storedParametersOf(info: DeviceInfo, slot: Slot): Parameters {
  const { tunable, precision } = slot;
  const objection = (set: Parameters): string | undefined => objectionTo(tunable, set, info, precision);
  const defaults = setsFor(SHIPPED, info, slot).find((set) => !objection(set));
  for (const stored of setsFor(tunedEntriesFor(tunable).toReversed(), info, slot)) {
    // The shipped set completes one that predates a parameter.
    const set = { ...defaults, ...stored };
    const reason = objection(set);
    if (!reason) return Object.freeze(set);
    passOver(`${keyOf(slot)} on ${info.name}`, reason);
  }
  if (defaults) return Object.freeze({ ...defaults });
  throw new WarplineError(
    'limit',
    `${info.name} is too small for every known shape of the ${tunable.name} kernel.`,
  );
}

export function parametersOf(info: DeviceInfo, slot: Slot): Parameters {
  const [known, key] = [slotsOf(chosen, info), keyOf(slot)];
  let parameters = known.get(key);
  if (parameters) return parameters;
  parameters = overrides.get(info)?.get(key) ?? storedParametersOf(info, slot);
  known.set(key, parameters);
  return parameters;
}

/** The parameters for a problem of `size`, in the kernel's own measure. */
export function parametersFor<Set extends Parameters>(
  { info, precision, trial }: Call,
  tunable: Tunable<Set>,
  size: number,
): Set {
  return (trial?.(tunable) ??
    parametersOf(info, { tunable, precision, bucket: bucketOf(tunable, size) })) as Set;
}

/** The distinct sets of all buckets, for a kernel that chooses between them itself. */
export function everySetFor<Set extends Parameters>(
  { info, precision, trial }: Call,
  tunable: Tunable<Set>,
): readonly Set[] {
  const tried = trial?.(tunable);
  if (tried) return [tried as Set];
  if (!everySet.has(info)) everySet.set(info, new Map());
  const known = everySet.get(info)!;
  const byDtype = known.get(tunable) ?? {};
  if (!byDtype[precision.dtype]) {
    const sets = Object.keys(tunable.buckets).map((bucket) =>
      parametersOf(info, { tunable, precision, bucket }),
    );
    byDtype[precision.dtype] = [...new Map(sets.map((set) => [JSON.stringify(set), set])).values()];
    known.set(tunable, byDtype);
  }
  return byDtype[precision.dtype] as Set[];
}
