/** Tells which work-items of a group come to each barrier. */
import type { BarrierSite } from '../../../passes/checked/watch-list.js';
import { EMULATED_SUBGROUP_SIZE } from '../../../passes/subgroups/emulate.js';
import { subgroupOf } from './ordering.js';

/** A barrier that some passed while others were elsewhere. It is no fault if those go on to `return`. */
export interface Absence {
  readonly site: number;
  readonly present: readonly number[];
  readonly absent: readonly number[];
}

export class Attendance {
  /** For each work-item, the first barrier that it has missed. */
  readonly absences = new Map<number, Absence>();
  /** For each work-item, the barrier that it waits at, plus 1. */
  readonly #waitsAt: Uint32Array;
  /** Whether it has been let through a barrier and is yet to go. */
  readonly #cleared: Uint8Array;
  readonly #returned: Uint8Array;

  constructor(groupSize: number) {
    this.#waitsAt = new Uint32Array(groupSize);
    this.#cleared = new Uint8Array(groupSize);
    this.#returned = new Uint8Array(groupSize);
  }

  startGroup(): void {
    this.#returned.fill(0);
  }

  arrive(item: number, site: number): void {
    this.#waitsAt[item] = site + 1;
  }

  /** True for the first to go, who lets the others through. */
  depart(item: number, site: number, { subgroup, reduces }: BarrierSite): boolean {
    const isFirst = !this.#cleared[item];
    if (isFirst) {
      const start = subgroup ? subgroupOf(item) * EMULATED_SUBGROUP_SIZE : 0;
      const end = Math.min(subgroup ? start + EMULATED_SUBGROUP_SIZE : Infinity, this.#waitsAt.length);
      const absence = { site, present: [] as number[], absent: [] as number[] };
      for (let other = start; other < end; other++) {
        if (this.#waitsAt[other] === site + 1) {
          this.#waitsAt[other] = 0;
          this.#cleared[other] = 1;
          absence.present.push(other);
        } else if (reduces || !this.#returned[other]) {
          absence.absent.push(other);
          if (!this.absences.has(other)) this.absences.set(other, absence);
        }
      }
    }
    this.#cleared[item] = 0;
    return isFirst;
  }

  leave(item: number): void {
    this.#returned[item] = 1;
    this.absences.delete(item);
  }
}
