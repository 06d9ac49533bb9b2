/**
 * Has forgotten buffers collected before they fill the device. The collector sees only their few bytes of heap,
 * so it feels no need to run. It does count array buffers, and one that is never touched takes no real memory.
 */

/** V8 starts a full collection when array buffers have grown by 64 MiB. */
const BALLAST_BYTES = 2 ** 26 + 2 ** 20;
const LEAST_HEADROOM = 2 ** 28;
const POLL_MILLISECONDS = 2;
/** For an engine that does not take the hint. */
const PATIENCE_MILLISECONDS = 1000;
const PROD_MILLISECONDS = 50;

export class Pressure {
  readonly #finalizers: FinalizationRegistry<() => void>;
  readonly #total: number;
  /** Held by buffers that are neither disposed nor collected. */
  #bytes = 0;
  /** Past this, the collector is prodded. */
  #limit: number;
  /** Set while a collection is awaited: past this, waits are held for it. */
  #urgentLimit: number | undefined;
  #foundGarbage = false;
  #relief: Promise<void> | undefined;

  constructor(finalizers: FinalizationRegistry<() => void>, total: number) {
    this.#finalizers = finalizers;
    this.#total = total;
    this.#limit = this.#withHeadroom();
  }

  /**
   * What a wait must also wait for, if memory has kept growing since the collector was prodded. Finalizers run
   * only between tasks, and a loop whose promises are settled at once would never get there.
   */
  get relief(): Promise<void> | undefined {
    if (this.#bytes > (this.#urgentLimit ?? Infinity)) this.#relief ??= this.#awaitCollection();
    return this.#relief;
  }

  taken(bytes: number): void {
    if ((this.#bytes += bytes) <= this.#limit) return;
    this.#urgentLimit ??= this.#withHeadroom();
    this.#limit = this.#bytes + BALLAST_BYTES;
    this.#prod();
  }

  given(bytes: number, isGarbage: boolean): void {
    this.#bytes -= bytes;
    this.#foundGarbage ||= isGarbage;
  }

  /** Growing by half each time keeps collections rare for a program that really needs its memory. */
  #withHeadroom(): number {
    const bytes = this.#bytes;
    const scarce = Math.max(this.#total - bytes, this.#total / 16) / 4;
    return bytes + Math.min(Math.max(LEAST_HEADROOM, bytes / 2), scarce);
  }

  #prod(): void {
    // The finalizers of the buffers that died with it may come after its own.
    const collected = (): void => queueMicrotask(() => this.#collected());
    this.#finalizers.register({ ballast: new ArrayBuffer(BALLAST_BYTES) }, collected);
  }

  /** A program that disposes its buffers keeps the highest limit that it has reached. */
  #collected(): void {
    this.#limit = Math.max(this.#foundGarbage ? 0 : this.#limit, this.#withHeadroom());
    this.#urgentLimit = undefined;
    this.#foundGarbage = false;
  }

  async #awaitCollection(): Promise<void> {
    const start = performance.now();
    for (let nextProd = 0, waited = 0; this.#urgentLimit !== undefined; waited = performance.now() - start) {
      if (waited > PATIENCE_MILLISECONDS) this.#collected();
      else if (waited >= nextProd) {
        nextProd = waited + PROD_MILLISECONDS;
        this.#prod();
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    this.#relief = undefined;
  }
}
