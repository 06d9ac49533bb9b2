/** Roots of unity in f64. Exponents are reduced as whole numbers, so the error does not grow with the order. */

export type Floats = Float32Array | Float64Array;

/** Sets the interleaved element `at` to e^(-2πi·exponent/order). Quarter turns are exact. */
export function setRoot(table: Floats, at: number, exponent: number, order: number): void {
  const quarters = Math.round((4 * exponent) / order);
  const angle = (Math.PI / 2) * ((4 * exponent - quarters * order) / order);
  const cos = quarters & 1 ? -Math.sin(angle) : Math.cos(angle);
  const sin = quarters & 1 ? Math.cos(angle) : Math.sin(angle);
  table[2 * at] = quarters & 2 ? -cos : cos;
  table[2 * at + 1] = quarters & 2 ? sin : -sin;
}

export function rootOf(exponent: number, order: number): [re: number, im: number] {
  const root = new Float64Array(2);
  setRoot(root, 0, exponent, order);
  return [root[0]!, root[1]!];
}

/** The length of a table for the exponents below `reach`, in two levels. */
export function twoLevelLength(reach: number, bits: number): number {
  return 2 ** bits + Math.ceil(reach / 2 ** bits);
}

/** The root for an exponent is the product of two entries: that for its low `bits`, and after those, that for the rest. */
export function fillTwoLevels(table: Floats, order: number, bits: number): void {
  const fine = 2 ** bits;
  for (let at = 0; at < table.length / 2; at++)
    setRoot(table, at, at < fine ? at : (at - fine) * fine, order);
}

/** Sets the first `count` elements to e^(-πi·k²/count). */
export function fillChirp(table: Floats, count: number): void {
  const sign = count % 2 ? -1 : 1;
  for (let k = 0, square = 0; 2 * k <= count; square = (square + 2 * k++ + 1) % (2 * count)) {
    setRoot(table, k, square, 2 * count);
    if (k === 0) continue;
    table[2 * (count - k)] = sign * table[2 * k]!;
    table[2 * (count - k) + 1] = sign * table[2 * k + 1]!;
  }
}
