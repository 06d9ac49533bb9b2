import type { Fault, Spoils } from '../memory/spoils.js';
import type { Effect } from './effect.js';

export interface Entry {
  readonly ticket: number;
  readonly effect: Effect;
  readonly fault: Fault;
  readonly regardless: boolean;
}

/** Below this many, settled entries are not worth moving the rest for. */
const LEAST_TO_DROP = 1024;

/**
 * The effects of one lane's commands that are not yet complete, in the order of their tickets. A million launches
 * may be held at once, so theirs lie in flat arrays, which cost the collector next to nothing.
 */
export class Ledger {
  /** For each entry its ticket, and then a launch's range of bytes. */
  #numbers: number[] = [];
  /** For each entry its fault, and then the entry itself or a launch's spoils. */
  #objects: (Fault | Entry | Spoils | undefined)[] = [];
  #settled = 0;

  add(entry: Entry): void {
    this.#numbers.push(entry.ticket, 0, 0);
    this.#objects.push(undefined, entry);
  }

  /** For a range that a launch may write. */
  addRange(ticket: number, spoils: Spoils, begin: number, end: number, fault: Fault): void {
    this.#numbers.push(ticket, begin, end);
    this.#objects.push(fault, spoils);
  }

  /** Takes out the entries up to a ticket. Ranges before `failedFrom` change nothing, and are left out. */
  take(through: number, failedFrom: number, settle: (entry: Entry) => void): void {
    const [numbers, objects] = [this.#numbers, this.#objects];
    let index = this.#settled;
    for (; 3 * index < numbers.length && numbers[3 * index]! <= through; index++) {
      const [ticket, fault, subject] = [
        numbers[3 * index]!,
        objects[2 * index] as Fault,
        objects[2 * index + 1],
      ];
      objects[2 * index] = objects[2 * index + 1] = undefined;
      if (!fault) settle(subject as Entry);
      else if (ticket >= failedFrom) {
        const [begin, end] = [numbers[3 * index + 1]!, numbers[3 * index + 2]!];
        settle({
          ticket,
          effect: { kind: 'may-write', spoils: subject as Spoils, begin, end },
          fault,
          regardless: false,
        });
      }
    }
    this.#settled = index;
    if (index < LEAST_TO_DROP || 4 * index < objects.length) return;
    [this.#numbers, this.#objects, this.#settled] = [numbers.slice(3 * index), objects.slice(2 * index), 0];
  }
}
