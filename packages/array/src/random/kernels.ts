/**
 * A draw is Philox4x32-10 (Salmon and others, 2011), keyed by the seed. Its counter is the index of a run of four
 * elements, a block within that run, and the 64-bit number of the call. So no result depends on a device or a schedule.
 */
import { formatOf, sizeOf } from '@warpline/core';
import { quadOf, repeat, template, type Precision } from '@warpline/kit';

export type Distribution = 'uniform' | 'normal' | 'integers';

const HIGH_WORDS = `
  uint high_of_first(uint x) { return mul_hi(x, FIRST); }
  uint high_of_second(uint x) { return mul_hi(x, SECOND); }`;

/**
 * The same for a device that has only the low word of a product. The halves of FIRST, and those of -SECOND, sum to under
 * 2¹⁶, so their two middle products fit in one word. The carry into that shows in the low word, which Philox needs anyway.
 */
const HIGH_WORDS_FROM_HALVES = `
  uint middle_products(uint x, uint y) { return x * (y >> 16) + (x >> 16) * ((y & 0xffff) - (y & 0xffff0000)); }
  uint high_of_first(uint x) {
    return (x >> 16) * (FIRST >> 16) + (middle_products(x, FIRST) + 0xffff - (x * FIRST >> 16) >> 16);
  }
  uint high_of_second(uint x) {
    return x - (x >> 16) * (-SECOND >> 16) - (middle_products(x, -SECOND) + 0xffff + (x * SECOND >> 16) >> 16);
  }`;

function philox(fromHalves: boolean): string {
  return `
  #define FIRST 0xd2511f53u
  #define SECOND 0xcd9e8d57u
  ${fromHalves ? HIGH_WORDS_FROM_HALVES : HIGH_WORDS}
  uint4 philox(uint4 counter, uint2 key) {
    #pragma unroll
    for (int turn = 0; turn < 10; turn++) {
      counter = (uint4)(
        high_of_second(counter.z) ^ counter.y ^ key.x, counter.z * SECOND,
        high_of_first(counter.x) ^ counter.w ^ key.y, counter.x * FIRST);
      key += (uint2)(0x9e3779b9u, 0xbb67ae85u);
    }
    return counter;
  }`;
}

/** How one distribution makes `drawn`, a quad, from the blocks `bits0`, `bits1` and so on. */
interface Recipe {
  readonly blocks: number;
  readonly parameters?: string;
  readonly functions: string;
  readonly drawn: string;
}

/** The two words of an element that takes half a block. */
const pairOf = (lane: number): string => `bits${lane >> 1}.${lane & 1 ? 'zw' : 'xy'}`;

const FRACTION_53 = `
  double fraction(uint2 bits) { return ((double)(bits.x >> 5) * 0x1p26 + (double)(bits.y >> 6)) * 0x1p-53; }`;

/** Each takes no more bits than its dtype holds, so that none rounds up to 1. */
function uniform({ dtype }: Precision): Recipe {
  if (dtype === 'f64')
    return { blocks: 2, functions: FRACTION_53, drawn: quadOf((lane) => `fraction(${pairOf(lane)})`) };
  const bits = formatOf(dtype).fractionBits + 1;
  return { blocks: 1, functions: '', drawn: `convert_float4(bits0 >> ${32 - bits}) * 0x1p-${bits}f` };
}

/** By Box and Muller's transform. The logarithm is of a number above 0, so no draw is infinite. */
function normal({ dtype }: Precision): Recipe {
  const parameters = ', real variance';
  if (dtype === 'f64') {
    const functions = `${FRACTION_53}
    double2 two_normals(uint4 bits, double variance) {
      double radius = sqrt(-2 * variance * log(1 - fraction(bits.xy)));
      double half_turns = 2 * fraction(bits.zw);
      return radius * (double2)(cospi(half_turns), sinpi(half_turns));
    }`;
    return {
      blocks: 2,
      parameters,
      functions,
      drawn: '(quad)(two_normals(bits0, variance), two_normals(bits1, variance))',
    };
  }
  const functions = `
    float2 two_normals(uint2 bits, float variance) {
      float radius = native_sqrt(fmax(-2 * variance * native_log((float)bits.x * 0x1p-32f + 0x1p-33f), 0.0f));
      float angle = (float)as_int(bits.y) * (M_PI_F * 0x1p-31f);
      return radius * (float2)(native_cos(angle), native_sin(angle));
    }`;
  return {
    blocks: 1,
    parameters,
    functions,
    drawn: '(quad)(two_normals(bits0.xy, variance), two_normals(bits0.zw, variance))',
  };
}

/** The top word of a fraction two words long times `last + 1`, which favours no value by over a part in a word. */
function integers({ dtype }: Precision): Recipe {
  const isWide = sizeOf(dtype) === 8;
  const word = isWide ? 'ulong' : 'uint';
  const functions = `
    ${word} below(${word}2 fraction, ${word} last) {
      ${word} count = last + 1, middle = fraction.x * count;
      if (count == 0) return fraction.x;
      return mul_hi(fraction.x, count) + (middle + mul_hi(fraction.y, count) < middle);
    }`;
  const fraction = (lane: number): string =>
    isWide ? `upsample(bits${lane}.xz, bits${lane}.yw)` : pairOf(lane);
  return {
    blocks: isWide ? 4 : 2,
    parameters: `, ${word} low, ${word} last`,
    functions,
    drawn: quadOf((lane) => `(value)(low + below(${fraction(lane)}, last))`),
  };
}

const RECIPES = { uniform, normal, integers };

/** A work-item makes four elements. With `whole`, `to` is aligned to four, and `count` is a multiple of four. */
export const drawKernel = template<{ distribution: Distribution; whole: boolean; fromHalves: boolean }>(
  'draw',
  (precision, { distribution, whole, fromHalves }) => {
    const { blocks, parameters = '', functions, drawn } = RECIPES[distribution](precision);
    const storeEach = repeat(
      4,
      (lane) => `if (at + ${lane} < count) store(to + at + ${lane}, drawn.s${lane});`,
    );
    return `${philox(fromHalves)}${functions}
    kernel void draw(global element *to, uint count, global const uint2 *calls, uint2 key${parameters}) {
      uint run = get_global_id(0), at = 4 * run;
      ${repeat(blocks, (block) => `uint4 bits${block} = philox((uint4)(run, ${block}, *calls), key);`)}
      quad drawn = ${drawn};
      ${whole ? 'store_quad(to + at, drawn);' : storeEach}
    }`;
  },
);

export const countKernel = template<undefined>(
  'count_call',
  () => `
  kernel void count_call(global uint *calls) {
    if (++calls[0] == 0) calls[1]++;
  }`,
);
