const DIGIT_BITS = 5;
const DIGIT_MASK = 31;
const LEVELS = 6;

const lowestBit = (bits: number): number => 31 - Math.clz32(bits & -bits);

/** A set of whole numbers below 2³⁰. It is a tree of 32-bit masks, so no operation's time depends on its size. */
export class OrderedSet {
  /** From the leaves up: for each prefix of a member, the digits that follow it. */
  readonly #levels = Array.from({ length: LEVELS }, () => new Map<number, number>());

  add(member: number): void {
    for (const masks of this.#levels) {
      const bit = 1 << (member & DIGIT_MASK);
      member >>= DIGIT_BITS;
      const others = masks.get(member) ?? 0;
      masks.set(member, others | bit);
      if (others) return;
    }
  }

  delete(member: number): void {
    for (const masks of this.#levels) {
      const bit = 1 << (member & DIGIT_MASK);
      member >>= DIGIT_BITS;
      const others = (masks.get(member) ?? 0) & ~bit;
      if (others) return void masks.set(member, others);
      masks.delete(member);
    }
  }

  /** The least member that is not below `bound`. */
  ceiling(bound: number, level = 0): number | undefined {
    const masks = this.#levels[level];
    if (!masks) return undefined;
    const prefix = bound >> DIGIT_BITS;
    const here = (masks.get(prefix) ?? 0) & (-1 << (bound & DIGIT_MASK));
    if (here) return (prefix << DIGIT_BITS) | lowestBit(here);
    const next = this.ceiling(prefix + 1, level + 1);
    return next === undefined ? undefined : (next << DIGIT_BITS) | lowestBit(masks.get(next)!);
  }
}
