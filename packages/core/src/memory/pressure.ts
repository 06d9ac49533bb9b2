/**
 * Has forgotten buffers collected before they fill the device. The collector sees only their few bytes of heap,
 * so it feels no need to run. It does count array buffers, and one that is never touched takes no real memory.
 */

/** V8 starts a full collection when array buffers have grown by 64 MiB. */
const BALLAST_BYTES = 2 ** 26 + 2 ** 20;
const LEAST_HEADROOM = 2 ** 28;
const POLL_MILLISECONDS = 2;
const PROD_MILLISECONDS = 20;
/** For an engine that does not take the hint. */
const PATIENCE_MILLISECONDS = 1000;

/** The wait for all that was garbage at one moment to be collected. */
interface Round {
  /** What was held then, less what has been given back since. */
  survivors: number;
  /** Past this many bytes, waits are held until the round ends. */
  readonly urgentLimit: number;
  foundGarbage: boolean;
  relief?: Promise<void>;
}

export class Pressure {
  readonly #finalizers: FinalizationRegistry<() => void>;
  readonly #total: number;
  /** Held by buffers that are neither disposed nor collected. */
  #bytes = 0;
  /** Past this, the collector is prodded. */
  #limit: number;
  #round: Round | undefined;

  constructor(finalizers: FinalizationRegistry<() => void>, total: number) {
    this.#finalizers = finalizers;
    this.#total = total;
    this.#limit = this.#withHeadroom(0);
  }

  /**
   * What a wait must also wait for, if memory has kept growing since the collector was prodded. Finalizers run
   * only between tasks, and a loop whose promises are settled at once would never get there.
   */
  get relief(): Promise<void> | undefined {
    const round = this.#round;
    return round && this.#bytes > round.urgentLimit ? (round.relief ??= this.#awaitEnd(round)) : undefined;
  }

  taken(bytes: number): void {
    const held = (this.#bytes += bytes);
    if (held <= this.#limit) return;
    this.#round ??= { survivors: held, urgentLimit: this.#withHeadroom(held), foundGarbage: false };
    this.#limit = held + Math.max(BALLAST_BYTES, held / 4);
    this.#prod(this.#round);
  }

  given(bytes: number, isGarbage: boolean): void {
    this.#bytes -= bytes;
    if (!this.#round) return;
    this.#round.survivors -= bytes;
    this.#round.foundGarbage ||= isGarbage;
  }

  /** Growing by half each time keeps collections rare for a program that really needs its memory. */
  #withHeadroom(bytes: number): number {
    const scarce = Math.max(this.#total - bytes, this.#total / 16) / 4;
    return bytes + Math.min(Math.max(LEAST_HEADROOM, bytes / 2), scarce);
  }

  #prod(round: Round): void {
    const collected = (): void => {
      if (round === this.#round) this.#end(round);
    };
    // The finalizers of the buffers that died with the ballast may come after its own.
    this.#finalizers.register({ ballast: new ArrayBuffer(BALLAST_BYTES) }, () => queueMicrotask(collected));
  }

  /** A program that disposes its buffers keeps the highest limit that it has reached. */
  #end({ survivors, foundGarbage }: Round): void {
    this.#limit = Math.max(foundGarbage ? 0 : this.#limit, this.#withHeadroom(Math.max(survivors, 0)));
    this.#round = undefined;
  }

  async #awaitEnd(round: Round): Promise<void> {
    const start = performance.now();
    for (let nextProd = 0, waited = 0; round === this.#round; waited = performance.now() - start) {
      if (waited > PATIENCE_MILLISECONDS) return this.#end(round);
      if (waited >= nextProd) {
        nextProd = waited + PROD_MILLISECONDS;
        this.#prod(round);
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  }
}
