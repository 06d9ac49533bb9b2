import Fifo from 'yocto-queue';
import type { Fault, Spoils } from '../memory/spoils.js';
import type { Effect } from './effect.js';

export interface Entry {
  readonly ticket: number;
  readonly effect: Effect;
  readonly fault: Fault;
  readonly regardless: boolean;
}

const PAGE_ENTRIES = 256;

class Page {
  /** For each entry its ticket, and then a launch's range of bytes. */
  readonly numbers = new Float64Array(3 * PAGE_ENTRIES);
  /** For each entry a launch's fault and spoils, or else nothing and the entry itself. */
  readonly objects = Array<Fault | Entry | Spoils | undefined>(2 * PAGE_ENTRIES).fill(undefined);
  added = 0;
  settled = 0;
}

/**
 * The effects of one lane's commands that are not yet complete, in the order of their tickets. A million launches
 * may be held at once, so theirs lie in flat pages, which cost the collector next to nothing.
 */
export class Ledger {
  readonly #pages = new Fifo<Page>();
  #last: Page | undefined;
  #spare: Page | undefined;

  add(entry: Entry): void {
    this.#append(entry.ticket, 0, 0, undefined, entry);
  }

  /** For a range that a launch may write. */
  addRange(ticket: number, spoils: Spoils, begin: number, end: number, fault: Fault): void {
    this.#append(ticket, begin, end, fault, spoils);
  }

  /** Takes out the entries up to a ticket. Ranges before `failedFrom` change nothing, and are left out. */
  take(through: number, failedFrom: number, settle: (entry: Entry) => void): void {
    for (let page; (page = this.#pages.peek()); this.#spare = this.#pages.dequeue()) {
      const { numbers, objects } = page;
      while (page.settled < page.added && numbers[3 * page.settled]! <= through) {
        const index = page.settled++;
        const ticket = numbers[3 * index]!;
        const fault = objects[2 * index] as Fault | undefined;
        const subject = objects[2 * index + 1];
        objects[2 * index] = objects[2 * index + 1] = undefined;
        if (!fault) settle(subject as Entry);
        else if (ticket >= failedFrom) {
          const [spoils, begin, end] = [subject as Spoils, numbers[3 * index + 1]!, numbers[3 * index + 2]!];
          settle({ ticket, effect: { kind: 'may-write', spoils, begin, end }, fault, regardless: false });
        }
      }
      if (page.settled < PAGE_ENTRIES) return;
    }
  }

  #append(
    ticket: number,
    begin: number,
    end: number,
    fault: Fault | undefined,
    subject: Entry | Spoils,
  ): void {
    let page = this.#last;
    if (!page || page.added === PAGE_ENTRIES) {
      page = this.#last = this.#spare ?? new Page();
      page.added = page.settled = 0;
      this.#spare = undefined;
      this.#pages.enqueue(page);
    }
    const index = page.added++;
    page.numbers[3 * index] = ticket;
    page.numbers[3 * index + 1] = begin;
    page.numbers[3 * index + 2] = end;
    page.objects[2 * index] = fault;
    page.objects[2 * index + 1] = subject;
  }
}
