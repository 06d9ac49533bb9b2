/** Finds a kernel's parameters: an override, else the user's tuning results, else the shipped table. */
import { loadEntries } from '#tuning-file';
import { WarplineError, type DeviceInfo, type Dtype } from '@warpline/core';
import type { Job } from '../executor.js';
import { forgetGraphs } from '../kept-graphs.js';
import type { Precision } from '../precision.js';
import { CONDITIONS, mergeEntries, type Entry } from './format.js';
import { isUnder, misspellingIn, plain, strangerAmong } from './spelling.js';
import { bucketOf, objectionTo, type Parameters, type Tunable } from './tunable.js';

/** What parameters are chosen for. */
export interface Slot {
  readonly tunable: Tunable;
  readonly precision: Precision;
  readonly bucket: string;
}

/** The sets that have been found for one kernel and dtype on a device. */
interface Chosen {
  readonly byBucket: Map<string, Parameters>;
  distinct?: readonly Parameters[];
}

const overrides = new WeakMap<DeviceInfo, Map<string, Parameters>>();
let chosen = new WeakMap<DeviceInfo, Map<Tunable, Map<Dtype, Chosen>>>();
let tuned: readonly Entry[] | undefined;

/** A dtype that has no entry of its own takes those of one whose sums are as wide. */
const STAND_INS: Partial<Record<Dtype, Dtype>> = { bf16: 'f16', i8: 'f16' };

function keyOf({ tunable, precision, bucket }: Slot): string {
  return `${tunable.name} ${precision.dtype} ${bucket}`;
}

function chosenFor(info: DeviceInfo, tunable: Tunable, { dtype }: Precision): Chosen {
  let byKernel = chosen.get(info);
  if (!byKernel) chosen.set(info, (byKernel = new Map<Tunable, Map<Dtype, Chosen>>()));
  let byDtype = byKernel.get(tunable);
  if (!byDtype) byKernel.set(tunable, (byDtype = new Map<Dtype, Chosen>()));
  let found = byDtype.get(dtype);
  if (!found) byDtype.set(dtype, (found = { byBucket: new Map() }));
  return found;
}

function passOver(what: string, objection: string): void {
  console.warn(`Warpline is passing over a tuning result for ${what}: ${objection}.`);
}

/** Drops each of the user's entries that `objection` has one to, with a warning. */
function passOverAll(objection: (entry: Entry) => string | undefined | false): readonly Entry[] {
  return (tuned = tunedEntries().filter((entry) => {
    const reason = objection(entry);
    if (reason) passOver(JSON.stringify(entry.kernel), reason);
    return !reason;
  }));
}

const checkedPrefixes = new Set<string>();

/** Warns, once, of the user's entries that have a library's `prefix` and name none of its `kernels`. */
export function passOverStrangers(prefix: string, kernels: readonly string[]): void {
  if (checkedPrefixes.has(prefix)) return;
  checkedPrefixes.add(prefix);
  passOverAll(({ kernel }) => isUnder(prefix, kernel) && strangerAmong('kernel', [kernel], kernels));
}

/** A damaged file must not stop the routines, which run well enough without it. */
export function tunedEntries(): readonly Entry[] {
  try {
    tuned ??= loadEntries();
  } catch (error) {
    console.warn(`Warpline is using its shipped parameters. ${(error as Error).message}`);
  }
  return (tuned ??= []);
}

export function addTunedEntries(entries: readonly Entry[]): void {
  tuned = mergeEntries(tunedEntries(), entries);
  chosen = new WeakMap();
  forgetGraphs();
}

export function setOverride(info: DeviceInfo, slot: Slot, parameters: Parameters | undefined): void {
  if (!overrides.has(info)) overrides.set(info, new Map());
  if (parameters) overrides.get(info)!.set(keyOf(slot), Object.freeze({ ...parameters }));
  else overrides.get(info)!.delete(keyOf(slot));
  chosen.delete(info);
  forgetGraphs();
}

function specificity(entry: Entry): number {
  return CONDITIONS.reduce((rank, field) => 2 * rank + Number(entry[field] !== undefined), 0);
}

/** The sets that apply, the most specific first. */
function setsFor(
  entries: readonly Entry[],
  info: DeviceInfo,
  { tunable, precision, bucket }: Slot,
): Parameters[] {
  const facts = { ...info, device: info.name, bucket };
  const names = ({ dtypes }: Entry, dtype: Dtype | undefined): boolean => dtypes?.includes(dtype!) ?? false;
  const isOwn = (entry: Entry): number => Number(names(entry, precision.dtype));
  const applies = (entry: Entry): boolean =>
    CONDITIONS.every((field) =>
      field === 'dtypes'
        ? !entry.dtypes || isOwn(entry) || names(entry, STAND_INS[precision.dtype])
        : plain(entry[field] ?? facts[field]) === plain(facts[field]),
    );
  return entries
    .filter((entry) => entry.kernel === tunable.name && applies(entry))
    .sort((a, b) => specificity(b) - specificity(a) || isOwn(b) - isOwn(a))
    .map(({ parameters }) => parameters);
}

/** The set that is used when there is no override. Of the user's entries that are equally specific, the newest wins. */
export function storedParametersOf(info: DeviceInfo, slot: Slot): Parameters {
  const { tunable, precision } = slot;
  const objection = (set: Parameters): string | undefined => objectionTo(tunable, set, info, precision);
  const shipped = [tunable.derived?.(info, precision), ...setsFor(tunable.shipped, info, slot)];
  const defaults = shipped.find((set) => set && !objection(set));
  const entries = passOverAll((entry) => entry.kernel === tunable.name && misspellingIn(entry, tunable));
  for (const stored of setsFor(entries.toReversed(), info, slot)) {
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
  const known = chosenFor(info, slot.tunable, slot.precision).byBucket;
  let parameters = known.get(slot.bucket);
  if (parameters) return parameters;
  parameters = overrides.get(info)?.get(keyOf(slot)) ?? storedParametersOf(info, slot);
  known.set(slot.bucket, parameters);
  return parameters;
}

/** The parameters for a problem of `size`, in the kernel's own measure. */
export function parametersFor<Set extends Parameters>(
  { precision, executor: { info, trial } }: Job,
  tunable: Tunable<Set>,
  size: number,
): Set {
  return (trial?.(tunable) ??
    parametersOf(info, { tunable, precision, bucket: bucketOf(tunable, size) })) as Set;
}

/** The distinct sets of all buckets, for a kernel that chooses between them itself. */
export function everySetFor<Set extends Parameters>(
  { precision, executor: { info, trial } }: Job,
  tunable: Tunable<Set>,
): readonly Set[] {
  const tried = trial?.(tunable);
  if (tried) return [tried as Set];
  const known = chosenFor(info, tunable, precision);
  if (!known.distinct) {
    const sets = Object.keys(tunable.buckets).map((bucket) =>
      parametersOf(info, { tunable, precision, bucket }),
    );
    known.distinct = [...new Map(sets.map((set) => [JSON.stringify(set), set])).values()];
  }
  return known.distinct as Set[];
}
