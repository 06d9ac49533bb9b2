import type { Point } from './command.js';
import type { Lane } from './lane.js';

export function isFinished({ lane, ticket }: Point): boolean {
  return ticket <= lane.completed;
}

/** The last command of each lane that used something. One lane, the common case, costs two stores. */
export class Usage {
  #lane: Lane | undefined;
  #ticket = 0;
  #others: Map<Lane, number> | undefined;
  /** How many others there were when the finished ones were last forgotten. */
  #kept = 0;

  /** Records the latest command of `lane` as a use. */
  note(lane: Lane): void {
    if (lane !== this.#lane) this.#turnTo(lane);
    this.#ticket = lane.enqueued;
  }

  unfinished(): Point[] {
    if (this.#others) this.#forgetFinished();
    const points: Point[] = [];
    this.#others?.forEach((ticket, lane) => points.push({ lane, ticket }));
    const lane = this.#lane;
    if (lane && this.#ticket > lane.completed) points.push({ lane, ticket: this.#ticket });
    return points;
  }

  /** Whether only `lane` may have a use that is unfinished. */
  isIdleBut(lane: Lane | undefined): boolean {
    if (this.#others?.size) return this.unfinished().every((use) => use.lane === lane);
    return !this.#lane || this.#lane === lane || this.#ticket <= this.#lane.completed;
  }

  /** Resolves when every use so far has finished. */
  finished(): Promise<unknown> {
    return Promise.all(this.unfinished().map(({ lane, ticket }) => lane.reached(ticket)));
  }

  #turnTo(lane: Lane): void {
    const previous = this.#lane;
    this.#lane = lane;
    this.#others?.delete(lane);
    if (!previous || this.#ticket <= previous.completed) return;
    (this.#others ??= new Map()).set(previous, this.#ticket);
    if (this.#others.size > 2 * this.#kept) this.#forgetFinished();
  }

  #forgetFinished(): void {
    this.#others?.forEach((ticket, lane, others) => ticket <= lane.completed && others.delete(lane));
    this.#kept = this.#others?.size ?? 0;
  }
}
