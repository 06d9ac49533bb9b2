/** Which bytes of an allocation cannot be trusted, because a command that could write them failed or was skipped. */
import type { Outcome } from '../errors.js';

let recoveries = 0;

/** The moment of a call, as far as faults go: it sees those that no earlier `recover()` has cleared. */
export function now(): number {
  return recoveries;
}

/** How a lane fares from one `recover()` to the next. Spoiled bytes refer to this, and so never keep the lane. */
export class Fault {
  /** Set before it spoils anything. */
  error: Outcome;
  /** Whether nobody is left to recover from it. */
  final = false;
  /** Whether it is of an upload, so that even a kernel or a copy that uses the bytes must fail. */
  readonly fatal: boolean;
  recoveredAt = Infinity;

  constructor(fatal: boolean) {
    this.fatal = this.final = fatal;
  }

  recover(): void {
    this.recoveredAt = ++recoveries;
  }

  standsAt(moment: number): boolean {
    return this.recoveredAt > moment;
  }
}

export interface Run {
  readonly begin: number;
  end: number;
  readonly faults: readonly Fault[];
}

/** Has a range of bytes gain some faults, or with none given, lose them all. */
export type Change = (begin: number, end: number, faults?: readonly Fault[]) => void;

const NONE: readonly Fault[] = [];
/** Well within the number of arguments that a call can take. */
const MAX_SPLICE = 1024;

/** Leaves out those that another is sure to outlast, so a list never grows with failures that are over. */
function union(older: readonly Fault[], newer: readonly Fault[]): readonly Fault[] {
  if (older.length === 0) return newer;
  const all = [...new Set([...older, ...newer])];
  const final = all.find((fault) => fault.fatal) ?? all.find((fault) => fault.final);
  if (final) return [final];
  const latest = Math.max(...all.map((fault) => fault.recoveredAt));
  return all.filter((fault) => fault.recoveredAt === latest);
}

function isSame(a: readonly Fault[], b: readonly Fault[]): boolean {
  return a.length === b.length && a.every((fault, index) => fault === b[index]);
}

export class Spoils {
  /** Whether it has ever had a fatal fault. */
  damaged = false;
  /** Ascending and disjoint. */
  #runs: Run[] = [];
  #forks: Spoils[] | undefined;

  get clean(): boolean {
    return this.#runs.length === 0;
  }

  /** The spoiled parts of a range. */
  within(begin: number, end: number): Run[] {
    const runs = this.#runs.slice(
      this.#search((run) => run.end > begin),
      this.#search((run) => run.begin >= end),
    );
    return runs.map((run) => ({ ...run, begin: Math.max(run.begin, begin), end: Math.min(run.end, end) }));
  }

  find(begin: number, end: number, counts: (fault: Fault) => boolean): Outcome {
    if (this.clean || begin === end) return undefined;
    return this.within(begin, end)
      .flatMap(({ faults }) => faults)
      .find(counts)?.error;
  }

  copy(): Spoils {
    const copy = new Spoils();
    copy.#runs = this.within(0, Infinity);
    return copy;
  }

  /** Another record, which starts as this one is, and is spoiled whenever this one is. */
  fork(): Spoils {
    const fork = this.copy();
    (this.#forks ??= []).push(fork);
    return fork;
  }

  spoil(begin: number, end: number, fault: Fault): void {
    this.change(begin, end, (change) => change(begin, end, [fault]));
    this.#forks?.forEach((fork) => fork.spoil(begin, end, fault));
  }

  clear(begin: number, end: number): void {
    if (!this.clean) this.change(begin, end, (change) => change(begin, end));
  }

  /** Merges changes that come in ascending order between `first` and `last`, in one pass. */
  change(first: number, last: number, changes: (change: Change) => void): void {
    const [runs, merged] = [this.#runs, [] as Run[]];
    const [low, high] = [this.#search((run) => run.end >= first), this.#search((run) => run.begin > last)];
    let [index, at] = [low, 0];
    const advance = (to: number, update: (faults: readonly Fault[]) => readonly Fault[]): void => {
      while (at < to) {
        const run = index < high ? runs[index] : undefined;
        const isInside = run !== undefined && run.begin <= at;
        const end = Math.min(to, (isInside ? run.end : run?.begin) ?? to);
        const faults = update(isInside ? run.faults : NONE);
        const previous = merged.at(-1);
        if (previous?.end === at && isSame(previous.faults, faults)) previous.end = end;
        else if (faults.length > 0) merged.push({ begin: at, end, faults });
        if (isInside && end === run.end) index++;
        at = end;
      }
    };
    changes((begin, end, gained) => {
      advance(begin, (faults) => faults);
      advance(end, (faults) => (gained ? union(faults, gained) : NONE));
      this.damaged ||= gained?.some((fault) => fault.fatal) ?? false;
    });
    advance(Infinity, (faults) => faults);
    if (merged.length <= MAX_SPLICE) runs.splice(low, high - low, ...merged);
    else this.#runs = runs.slice(0, low).concat(merged, runs.slice(high));
  }

  /** The index of the first run that passes a test which all later runs pass too. */
  #search(passes: (run: Run) => boolean): number {
    let [low, high] = [0, this.#runs.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (passes(this.#runs[middle]!)) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
