/** Seeded doubles that stress rounding, cancellation, subnormals and the ends of the exponent's range. */
import { Random } from '../differential/random.js';

const float = new Float64Array(1);
const bits = new BigUint64Array(float.buffer);

export const bitsOf = (value) => ((float[0] = value), bits[0]);
export const fromBits = (pattern) => ((bits[0] = pattern), float[0]);

/** Biased exponents where something changes: in a double, a float, a half or an integer. */
const EDGES = [
  0,
  53,
  512,
  1535,
  2047,
  ...[-149, -126, -24, -14, 0, 15, 31, 52, 63, 127].map((e) => e + 1023),
];
const SPECIAL = [0, Infinity, NaN, 1, 0.5, Number.MIN_VALUE, Number.MAX_VALUE, 2.2250738585072014e-308];

export class Operands extends Random {
  #near(centre, reach) {
    return centre + this.below(2 * reach + 1) - reach;
  }

  /** Runs of equal bits make ties, long carries and exact results. */
  pattern(width) {
    const noise = () => BigInt(this.below(2 ** 22));
    const run = () => (1n << BigInt(this.below(width + 1))) - 1n;
    let value = this.oneIn(2) ? 0n : (noise() << 44n) | (noise() << 22n) | noise();
    if (this.oneIn(3)) value &= this.oneIn(3) ? run() : ~run();
    for (let count = this.below(4); count > 0; count--) value ^= run();
    return BigInt.asUintN(width, value);
  }

  withExponent(biased) {
    const field = BigInt(Math.min(Math.max(biased, 0), 2047) + 2048 * this.below(2));
    return fromBits((field << 52n) | this.pattern(52));
  }

  any() {
    if (this.oneIn(12)) return this.pick(SPECIAL) * this.pick([1, -1]);
    if (this.oneIn(4)) return this.withExponent(this.below(2048));
    return this.withExponent(this.oneIn(2) ? this.#near(this.pick(EDGES), 3) : this.#near(1023, 70));
  }

  /** One that cancels some of `value`, or that overlaps it or just fails to. */
  against(value) {
    if (this.oneIn(5)) return this.any();
    if (this.oneIn(3)) return -fromBits(bitsOf(value) + BigInt(this.#near(0, 2)));
    if (this.oneIn(3)) return -fromBits(bitsOf(value) ^ this.pattern(this.below(54)));
    return this.withExponent(this.#near(Number(bitsOf(value) >> 52n) % 2048, this.pick([2, 12, 66, 140])));
  }

  row() {
    const root = this.withExponent(this.#near(1023, 500));
    const x = this.oneIn(10) ? this.against(root * root) : this.any();
    const result = this.any();
    const y = this.pick([this.any(), this.against(x), result / x, x / result]);
    return {
      x,
      y,
      z: this.against(x * y),
      n: BigInt.asIntN(64, this.pattern(this.below(65)) * this.pick([1n, -1n])),
    };
  }
}
