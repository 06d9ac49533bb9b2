/** IEEE 754's 16-bit floats. */

/** Rounds to the nearest `half`, ties to even. */
export function roundToHalf(value: number): number {
  const magnitude = Math.abs(value);
  if (magnitude >= 65520) return value * Infinity;
  // Adding a number whose last place is a half's last place makes the hardware do the rounding.
  const shifter = 2 ** (Math.max(Math.floor(Math.log2(magnitude)), -14) + 42);
  return Math.sign(value) * (magnitude + shifter - shifter);
}

/** The encoding of the nearest `half`. */
export function halfBits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = roundToHalf(Math.abs(value));
  if (magnitude === Infinity) return sign | 0x7c00;
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), -14);
  return sign | (((exponent + 14) << 10) + magnitude * 2 ** (10 - exponent));
}
