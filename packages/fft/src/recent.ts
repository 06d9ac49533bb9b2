interface Entry<Value> {
  readonly value: Value;
  readonly weight: number;
  round: number;
}

/** A cache that forgets what was used longest ago. What the latest call used is kept whatever it weighs. */
export class Recent<Value> {
  /** In the order of their last use. */
  readonly #entries = new Map<string, Entry<Value>>();
  readonly #limit: number;
  readonly #weigh: (value: Value) => number;
  readonly #release: (value: Value) => void;
  #weight = 0;
  #round = 0;

  constructor(
    limit: number,
    release: (value: Value) => void = () => {},
    weigh: (value: Value) => number = () => 1,
  ) {
    this.#limit = limit;
    this.#release = release;
    this.#weigh = weigh;
  }

  get(key: string, make: () => Value): Value {
    let entry = this.#entries.get(key);
    if (entry?.round === this.#round) return entry.value;
    if (entry) this.#entries.delete(key);
    else {
      const value = make();
      entry = { value, weight: this.#weigh(value), round: 0 };
      this.#weight += entry.weight;
    }
    entry.round = this.#round;
    this.#entries.set(key, entry);
    return entry.value;
  }

  /** Ends a call. */
  trim(): void {
    const round = this.#round++;
    if (this.#weight <= this.#limit) return;
    for (const [key, entry] of this.#entries) {
      if (this.#weight <= this.#limit || entry.round === round) return;
      this.#entries.delete(key);
      this.#weight -= entry.weight;
      this.#release(entry.value);
    }
  }
}
