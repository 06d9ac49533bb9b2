/** What `bf16` must give, worked out in exact integers and by searching its values, with none of the product's code. */
export type Rounding = 'rte' | 'rtz' | 'rtp' | 'rtn';

export const SIGN = 0x8000;
export const INFINITY = 0x7f80;
export const NAN = 0x7fc0;

/** Exact numbers count units of 2 ^ -SCALE, which divides every product of two values. */
const SCALE = 320;

export const EVERY_VALUE = Uint16Array.from({ length: 0x10000 }, (_, bits) => bits);

const VALUES = new Float32Array(Uint32Array.from(EVERY_VALUE, (bits) => bits << 16).buffer);

export const valueOf = (bits: number): number => VALUES[bits]!;

/** Anything too small to count is kept apart from zero, which is all that rounding needs of it. */
export function exact(value: number | bigint): bigint {
  if (typeof value === 'bigint') return value << BigInt(SCALE);
  return BigInt(Math.sign(value) * Math.ceil(Math.min(Math.abs(value), 2 ** 300) * 2 ** SCALE));
}

let magnitudes: bigint[] | undefined;

/** `negative` tells the sign of a zero. */
export function roundExact(value: bigint, negative: boolean, rounding: Rounding = 'rte'): number {
  magnitudes ??= Array.from({ length: INFINITY + 1 }, (_, bits) => exact(Math.min(valueOf(bits), 2 ** 128)));
  const magnitude = value < 0n ? -value : value;
  let below = 0;
  for (let step = 0x4000; step > 0; step >>= 1)
    if (below + step < INFINITY && magnitudes[below + step]! <= magnitude) below += step;
  const [down, up] = [magnitude - magnitudes[below]!, magnitudes[below + 1]! - magnitude];
  const goesUp =
    rounding === 'rte'
      ? up < down || (up === down && below % 2 === 1)
      : down > 0n && rounding === (negative ? 'rtn' : 'rtp');
  return (negative ? SIGN : 0) | (below + Number(goesUp));
}

export function round(value: number | bigint, rounding?: Rounding): number {
  if (Number.isNaN(value)) return NAN;
  const negative = value < 0 || Object.is(value, -0);
  if (value === Infinity || value === -Infinity) return (negative ? SIGN : 0) | INFINITY;
  return roundExact(exact(value), negative, rounding);
}

/** Gives every NaN the same bits. */
export const canonical = (bits: number): number => ((bits & ~SIGN) > INFINITY ? NAN : bits);

/** Draws whole numbers below a limit, the same ones for a seed. */
export function drawing(seed: number): (limit: number) => number {
  return (limit) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
}
