/** The names declared in one block, in front of those of the blocks around it. */
export class Scope<Meaning> {
  readonly #names = new Map<string, Meaning>();
  readonly #outer: Scope<Meaning> | undefined;

  constructor(outer?: Scope<Meaning>) {
    this.#outer = outer;
  }

  define(name: string, meaning: Meaning): void {
    this.#names.set(name, meaning);
  }

  own(name: string): Meaning | undefined {
    return this.#names.get(name);
  }

  find(name: string): Meaning | undefined {
    return this.#names.get(name) ?? this.#outer?.find(name);
  }
}
