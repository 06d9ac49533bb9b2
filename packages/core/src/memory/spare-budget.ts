/**
 * How much disposed memory the pool may keep. A loop that needs more than the usual limit would have the driver free and
 * allocate at every turn, which can take ten times as long as its work. So the limit grows by each block that is wanted
 * again soon after it was freed for lack of room, and falls back when the loop ends.
 */

const MOST_AT_REST = 2 ** 31;
const PERIOD_MILLISECONDS = 1000;

export class SpareBudget {
  readonly atRest: number;
  readonly #shrink: () => void;
  #extra = 0;
  /** How many blocks of each size were freed for lack of room, in this period. */
  readonly #evicted = new Map<number, number>();
  #bytes = 0;
  /** The extremes of `bytes` in this period. Their difference is what a loop needs. */
  #least = 0;
  #most = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `shrink` is called when the limit has fallen. */
  constructor(deviceBytes: number, shrink: () => void) {
    this.atRest = Math.min(MOST_AT_REST, deviceBytes / 8);
    this.#shrink = shrink;
  }

  /** Those that are spare. */
  get bytes(): number {
    return this.#bytes;
  }

  get isStretched(): boolean {
    return this.#extra > 0;
  }

  get isExceeded(): boolean {
    return this.#bytes > this.atRest + this.#extra;
  }

  add(bytes: number): void {
    this.#most = Math.max(this.#most, (this.#bytes += bytes));
  }

  remove(bytes: number): void {
    this.#least = Math.min(this.#least, (this.#bytes -= bytes));
  }

  evicted(size: number): void {
    this.#evicted.set(size, (this.#evicted.get(size) ?? 0) + 1);
    if (this.#timer === undefined) this.#startPeriod();
  }

  /** The pool had no block of this size. `peak` is the most that has been in use at once. */
  missed(size: number, peak: number): void {
    const count = this.#evicted.get(size);
    if (!count) return;
    this.#evicted.set(size, count - 1);
    this.#extra = Math.min(this.#extra + size, peak);
  }

  reset(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#extra = 0;
    this.#evicted.clear();
  }

  #startPeriod(): void {
    this.#least = this.#most = this.#bytes;
    this.#timer = setTimeout(() => {
      const extra = Math.min(this.#extra, this.#most - this.#least);
      this.reset();
      this.#extra = extra;
      if (extra > 0) this.#startPeriod();
      this.#shrink();
    }, PERIOD_MILLISECONDS);
    // In a browser it is a number.
    (this.#timer as { unref?: () => void }).unref?.();
  }
}
