/**
 * Knows which earlier accesses are sure to be over, on any device, when a work-item makes one now.
 *
 * Groups run one after another, so that only the current group's barriers need be kept. Hand-overs between groups
 * are judged loosely, to give no false report: any release will do for any later acquire.
 */
import { EMULATED_SUBGROUP_SIZE } from '../../../passes/subgroups/emulate.js';
import type { Visit } from './history.js';
import type { BarrierSite } from '../../../passes/checked/watch-list.js';

export type SharedSpace = 'local' | 'global';

export function subgroupOf(item: number): number {
  return Math.floor(item / EMULATED_SUBGROUP_SIZE);
}

export class Ordering {
  /** Ticks at each event that orders anything. */
  time = 0;
  /** The number of the current group's first work-item. */
  firstWorker = 0;
  readonly #groupSize: number;
  /** For each subgroup, when it last passed a barrier on each space. */
  readonly #subgroupBarriers: Record<SharedSpace, Float64Array>;
  readonly #barriers = { local: 0, global: 0 };
  readonly #fences: Float64Array;
  readonly #acquires: Float64Array;
  /** The latest acquire in the group, and the latest that a barrier has passed on to the others. */
  #latestAcquire = 0;
  #groupAcquire = 0;
  /** Up to when each work-item, and each group by its first, has released its accesses. */
  readonly #workerReleases = new Map<number, number>();
  readonly #groupReleases = new Map<number, number>();
  /** When the group last passed any barrier, and the last such time that a fence has made good for global memory. */
  #meeting = 0;
  #fencedMeeting = 0;

  constructor(groupSize: number) {
    this.#groupSize = groupSize;
    const subgroups = subgroupOf(groupSize - 1) + 1;
    this.#subgroupBarriers = { local: new Float64Array(subgroups), global: new Float64Array(subgroups) };
    this.#fences = new Float64Array(groupSize);
    this.#acquires = new Float64Array(groupSize);
  }

  startGroup(group: number): void {
    this.firstWorker = group * this.#groupSize;
    this.#fences.fill(0);
    this.#acquires.fill(0);
    this.#meeting = this.#fencedMeeting = this.#latestAcquire = this.#groupAcquire = 0;
    this.#barriers.local = this.#barriers.global = 0;
  }

  /** `item` is any that has passed it. */
  barrier(site: BarrierSite, item: number): void {
    const time = ++this.time;
    for (const space of ['local', 'global'] as const) {
      if (site[space] && site.subgroup) this.#subgroupBarriers[space][subgroupOf(item)] = time;
      else if (site[space]) this.#barriers[space] = time;
    }
    if (site.subgroup) return;
    this.#meeting = time;
    if (site.global) this.#fencedMeeting = time;
    this.#groupAcquire = this.#latestAcquire;
  }

  fence(item: number): void {
    this.#fences[item] = ++this.time;
    this.#fencedMeeting = Math.max(this.#fencedMeeting, this.#meeting);
  }

  /** An atomic publishes what a fence or a barrier came after. */
  release(item: number): void {
    if (this.#fences[item]) this.#workerReleases.set(this.firstWorker + item, this.#fences[item]);
    if (this.#fencedMeeting) this.#groupReleases.set(this.firstWorker, this.#fencedMeeting);
  }

  acquire(item: number): void {
    this.#acquires[item] = this.#latestAcquire = ++this.time;
  }

  /** Whether a barrier that leaves the space alone is all that lies between an access and now. */
  hasMetSince({ worker, time }: Visit): boolean {
    return worker >= this.firstWorker && time < this.#meeting;
  }

  isOver({ worker, time }: Visit, item: number, space: SharedSpace): boolean {
    const other = worker - this.firstWorker;
    if (other === item) return true;
    if (other < 0 && space === 'local') return true;
    if (other >= 0) {
      if (time < this.#barriers[space]) return true;
      const subgroup = subgroupOf(item);
      if (subgroupOf(other) === subgroup && time < this.#subgroupBarriers[space][subgroup]!) return true;
    }
    if (time >= Math.max(this.#acquires[item]!, this.#groupAcquire)) return false;
    const byGroup = this.#groupReleases.get(worker - (worker % this.#groupSize)) ?? 0;
    return time < Math.max(this.#workerReleases.get(worker) ?? 0, byGroup);
  }
}
