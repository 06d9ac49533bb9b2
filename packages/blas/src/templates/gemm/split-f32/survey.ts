/**
 * What is known of an operand's lines, and whether that keeps a split product within 8·u·(k + 4)·Σ|a||b|.
 *
 * A survey is three runs of `u32`, each with a place for every line: the bits of its largest magnitude, its count
 * of lossy elements, and its count of large ones. All figures below are of scaled elements, which are under 2¹⁵.
 *
 * The two halves hold an element to 4·u, unless it is lossy: under 2⁻³, where the low half runs out of exponent and
 * it may be off by 2⁻²⁵. With n of those in its two lines, a sum is off by at most 2⁻¹⁰·n more, or 2.83 times that if it
 * is complex. That is within half of the bound once Σ|a||b| is 2¹⁴·n/k. The sum's own size may show that. So may
 * the large elements, from 2⁷ up: if the lines have more than k of them, two meet.
 */
export const SURVEY_RUNS = 3;

export const SURVEY_CODE = `
  enum { EXACT_OCTAVES = 17, LARGE_OCTAVES = 7, LEAST_EXPONENT = 127 - 48, MOST_EXPONENT = 127 + 48 };

  // Within these exponents no sum and no scale can overflow. Infinity and NaN are outside them.
  int4 is_extreme(uint4 most) { return most != 0 & (most >> 23 < LEAST_EXPONENT | most >> 23 > MOST_EXPONENT); }
  uint4 exponent_of(uint4 most) { return clamp(most >> 23, (uint)LEAST_EXPONENT, (uint)MOST_EXPONENT); }
  float4 scale_of(uint4 exponent) { return as_float4((2 * 127 + 14 - exponent) << 23); }
  float4 inverse_scale_of(uint4 exponent) { return as_float4((exponent - 14) << 23); }

  int4 needs_no_look(uint4 lossy, uint4 large, uint k) { return lossy == 0 | large > k; }
  int4 is_too_small(float4 size, uint4 lossy, uint k) { return size * k < 16384 * convert_float4(lossy); }`;
