/** Watches one dispatch of an instrumented kernel, and stops it at its first fault. */
import { sizeOf } from '../../../ir/types.js';
import type { JsKernel, JsLaunch } from '../launch.js';
import { Attendance } from './attendance.js';
import type { Visit } from './history.js';
import { Ordering } from './ordering.js';
import { Reports, type Fault, type Place } from './reports.js';
import { SharedMemory } from './shared-memory.js';
import type { Probes, WatchList } from '../../../passes/checked/watch-list.js';

/** Where an object lies in this dispatch. Memory that no two work-items can race on has no `shared`. */
interface Extent {
  readonly start: number;
  readonly bytes: number;
  readonly shared?: SharedMemory;
}

export class Monitor implements Probes {
  readonly #watchList: WatchList;
  readonly #launch: JsLaunch & { readonly probes: Probes };
  readonly #toError: (fault: Fault) => Error;
  readonly #reports: Reports;
  readonly #ordering: Ordering;
  readonly #attendance: Attendance;
  readonly #extents: readonly Extent[];
  readonly #keptPointers = new Map<string, readonly [target: number, distance: number]>();
  /** A write that races if it changes the value. */
  #suspect: (() => never) | undefined;
  /** Held until the next barrier: if another work-item writes there first, the fault is better told as a race. */
  #unset: Fault | undefined;

  constructor(watchList: WatchList, launch: JsLaunch, toError: (fault: Fault) => Error) {
    const { localSize, objects, accesses, granules } = watchList;
    const groupSize = localSize[0] * localSize[1] * localSize[2];
    this.#watchList = watchList;
    this.#launch = { ...launch, probes: this };
    this.#toError = toError;
    this.#reports = new Reports(watchList, launch);
    this.#ordering = new Ordering(groupSize);
    this.#attendance = new Attendance(groupSize);
    const bindings: SharedMemory[] = [];
    this.#extents = objects.map((object): Extent => {
      const memory = (space: 'local' | 'global'): SharedMemory =>
        new SharedMemory(space, granules[space], this.#ordering, accesses);
      if (object.kind === 'null' || object.kind === 'unwatched') return { start: 0, bytes: 0 };
      if (object.kind === 'storage') {
        const { type, space } = object.storage;
        return { start: 0, bytes: sizeOf(type), shared: space === 'local' ? memory(space) : undefined };
      }
      const word = (offset: number): number => launch.block.getUint32(object.view.slot + offset, true);
      const shared = object.writable ? (bindings[object.binding] ??= memory('global')) : undefined;
      return { start: word(0), bytes: word(8), shared };
    });
  }

  /** Groups must come in order, x fastest. */
  runGroups(kernel: JsKernel, x: number, y: number, z: number, count: number): void {
    const { width, height } = this.#launch;
    for (let group = x + width * (y + height * z); count > 0; group++, count--) {
      const row = Math.floor(group / width);
      this.#ordering.startGroup(group);
      this.#attendance.startGroup();
      kernel(this.#launch, group % width, row % height, Math.floor(row / height), 1);
      for (const item of this.#attendance.absences.keys()) this.#checkPresence(item);
      if (this.#unset) throw this.#toError(this.#unset);
    }
  }

  access(item: number, site: number, object: number, offset: number): boolean {
    if (this.#watchList.objects[object]!.kind === 'unwatched') return false;
    const { kind, bytes, acquires, needsValue } = this.#watchList.accesses[site]!;
    const { start, bytes: length, shared } = this.#extents[object]!;
    const ordering = this.#ordering;
    const visit = { worker: ordering.firstWorker + item, time: ordering.time, site };
    if (!(offset >= 0 && offset + bytes <= length)) {
      const place = this.#place(object, offset < 0 ? offset : Math.max(offset, length));
      // An index that came from unset memory is not the cause.
      this.#fail(item, this.#unset ?? this.#reports.outOfBounds(visit, place));
    }
    if (!shared) return false;

    this.#suspect = undefined;
    for (let at = offset; at < offset + bytes; at += shared.granule) {
      const cell = Math.floor((start + at) / shared.granule);
      if (shared.space === 'local' && needsValue && !this.#unset && !shared.isSet(cell))
        this.#unset = this.#reports.unset(visit, this.#place(object, at));
      const conflict = shared.visit(cell, visit);
      if (!conflict) continue;
      const report = this.#race.bind(this, visit, conflict.earlier, this.#place(object, at), shared);
      if (conflict.harmlessIfSame) this.#suspect ??= report;
      else report();
    }
    if (kind === 'atomic') ordering.release(item);
    if (acquires) ordering.acquire(item);
    return this.#suspect !== undefined;
  }

  changes(): void {
    this.#suspect!();
  }

  keep(item: number, object: number, offset: number, target: number, distance: number): void {
    this.#keptPointers.set(this.#slot(item, object, offset), [target, distance]);
  }

  keptTarget(item: number, object: number, offset: number): number {
    return this.#keptPointers.get(this.#slot(item, object, offset))?.[0] ?? 0;
  }

  keptDistance(item: number, object: number, offset: number): number {
    return this.#keptPointers.get(this.#slot(item, object, offset))?.[1] ?? 0;
  }

  arrive(item: number, site: number): void {
    this.#checkPresence(item);
    this.#attendance.arrive(item, site);
  }

  depart(item: number, site: number): void {
    const barrier = this.#watchList.barriers[site]!;
    if (!this.#attendance.depart(item, site, barrier)) return;
    if (barrier.reduces) {
      for (const [other, absence] of this.#attendance.absences)
        if (absence.site === site) this.#checkPresence(other);
      return;
    }
    if (this.#unset && this.#attendance.absences.size === 0) throw this.#toError(this.#unset);
    this.#ordering.barrier(barrier, item);
  }

  fence(item: number): void {
    this.#ordering.fence(item);
  }

  leave(item: number): void {
    this.#attendance.leave(item);
  }

  #slot(item: number, object: number, offset: number): string {
    return `${this.#extents[object]!.shared ? 'all' : item} ${object} ${offset}`;
  }

  #place(object: number, offset: number): Place {
    return { object: this.#watchList.objects[object]!, offset, bytes: this.#extents[object]!.bytes };
  }

  #race(visit: Visit, earlier: Visit, place: Place, { space }: SharedMemory): never {
    const unfenced = this.#ordering.hasMetSince(earlier) ? space : undefined;
    this.#fail(
      visit.worker - this.#ordering.firstWorker,
      this.#reports.race(visit, earlier, place, unfenced),
    );
  }

  #checkPresence(item: number): void {
    const absence = this.#attendance.absences.get(item);
    if (absence)
      throw this.#toError(this.#reports.divergentBarrier(absence, this.#ordering.firstWorker, item));
  }

  /** What a work-item does after missing a barrier is a consequence of that. */
  #fail(item: number, fault: Fault): never {
    this.#checkPresence(item);
    throw this.#toError(fault);
  }
}
