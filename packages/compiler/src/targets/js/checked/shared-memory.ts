/** Remembers who last used each cell of a buffer or of local memory, and finds the use that a new one races with. */
import { History, type Visit } from './history.js';
import type { Ordering, SharedSpace } from './ordering.js';
import type { AccessSite } from '../../../passes/checked/watch-list.js';

export interface Conflict {
  readonly earlier: Visit;
  /** Work-items may all store the same value, as to a flag: it is then there whichever of them wins. */
  readonly harmlessIfSame: boolean;
}

export class SharedMemory {
  readonly space: SharedSpace;
  readonly granule: number;
  readonly #ordering: Ordering;
  readonly #sites: readonly AccessSite[];
  readonly #writes: History;
  /** Two that nothing orders are enough: whoever comes next is not both of them. */
  readonly #reads: readonly [History, History];
  readonly #atomics: readonly [History, History];

  constructor(space: SharedSpace, granule: number, ordering: Ordering, sites: readonly AccessSite[]) {
    this.space = space;
    this.granule = granule;
    this.#ordering = ordering;
    this.#sites = sites;
    const history = (): History => new History(sites.length);
    this.#writes = history();
    this.#reads = [history(), history()];
    this.#atomics = [history(), history()];
  }

  /** Whether the current group has given the cell a value. */
  isSet(cell: number): boolean {
    const isOurs = (history: History): boolean =>
      (history.get(cell)?.worker ?? -1) >= this.#ordering.firstWorker;
    return isOurs(this.#writes) || isOurs(this.#atomics[0]);
  }

  visit(cell: number, visit: Visit): Conflict | undefined {
    const site = this.#sites[visit.site]!;
    const write = this.#unordered(this.#writes, cell, visit);
    const read = site.kind === 'read' ? undefined : this.#rival(this.#reads, cell, visit);
    const atomic = site.kind === 'atomic' ? undefined : this.#rival(this.#atomics, cell, visit);
    if (site.kind === 'write') {
      this.#writes.set(cell, visit);
    } else {
      const [first, second] = site.kind === 'read' ? this.#reads : this.#atomics;
      // An earlier group's access stays, since no barrier can come between it and a later one.
      const kept = first.get(cell);
      const isPast = kept && this.space === 'global' && kept.worker < this.#ordering.firstWorker;
      (isPast || this.#unordered(first, cell, visit) ? second : first).set(cell, visit);
    }
    const earlier = atomic ?? write ?? read;
    return earlier && { earlier, harmlessIfSame: site.kind === 'write' && earlier === write };
  }

  #unordered(history: History, cell: number, { worker }: Visit): Visit | undefined {
    const earlier = history.get(cell);
    const ordering = this.#ordering;
    return earlier && !ordering.isOver(earlier, worker - ordering.firstWorker, this.space)
      ? earlier
      : undefined;
  }

  #rival(histories: readonly History[], cell: number, visit: Visit): Visit | undefined {
    const { kind, polls } = this.#sites[visit.site]!;
    for (const history of histories) {
      const earlier = this.#unordered(history, cell, visit);
      if (earlier && (kind === 'write' || !(polls || this.#sites[earlier.site]!.polls))) return earlier;
    }
    return undefined;
  }
}
