/**
 * What the library needs to know of `float`. Every polynomial is a minimax fit for relative error, refitted after
 * rounding each coefficient.
 */
import { format, polynomial, series, type Definitions } from './notation.js';
import { twoOverPi } from './trigonometric.js';

export const FLOAT: Definitions = [
  ...format('f32', 'i32'),
  '#define IS_NAN(x) (MAGNITUDE(x) > INFINITE)',
  '#define IS_FINITE(x) (MAGNITUDE(x) < INFINITE)',
  '#define IS_ORDINARY(x) (MAGNITUDE(x) - 1u < INFINITE - 1u)',
  '#define IS_POSITIVE_FINITE(x) (as_uint(x) - 1u < INFINITE - 1u)',
  '#define IS_POSITIVE_NORMAL(x) (as_uint(x) - LEAST_NORMAL < INFINITE - LEAST_NORMAL)',
  // x < 0, for x not NaN.
  '#define IS_NEGATIVE(x) (as_uint(x) > 0x80000000u)',
  '#define QUIET_NAN 0x7fc00000',
  '#define FROM_WHOLE(k) (float)(k)',
  '#define FROM_FRACTION(a) (float)(a)',

  // The identity below 1e30. A compiler cannot know that, so it cannot reassociate or fuse across it.
  '#define FENCE(x) min(x, 1e30f)',

  // Each head is short enough that its product with an exponent, or for log10(e) with a `HEAD`, is exact.
  '#define LN2_HEAD 0x1.62e4p-1f',
  '#define LN2_TAIL 0x1.7f7d1cp-20f',
  '#define LOG10_2_HEAD 0x1.344p-2f',
  '#define LOG10_2_TAIL 0x1.3509f8p-18f',
  '#define LOG10_E_HEAD 0x1.bccp-2f',
  '#define LOG10_E_TAIL -0x1.09d5b2p-15f',
  '#define PI_BITS 0xc90fdaa2u',
  twoOverPi(32, 8),

  series('EXP_SERIES', [0.49999997, 0.16666546, 0.041667435, 0.008366277, 0.0013870724]),
  series('SINH_SERIES', [0.16666716, 0.008330274, 0.00020372833]),
  series('TANH_SERIES', [-0.3333328, 0.1333141, -0.05373714, 0.020630825, -0.005695813]),
  series('SIN_SERIES', [-0.16666654, 0.008332106, -0.00019507846]),
  series('COS_SERIES', [-0.5, 0.041666646, -0.0013887308, 2.4432107e-5]),
  series('TAN_SERIES', [0.33333153, 0.1333892, 0.053400747, 0.024469132, 0.0030554966, 0.0094245]),
  series('ASIN_SERIES', [0.16666752, 0.074953094, 0.04546915, 0.024184778, 0.042158306]),
  series(
    'LOG_SERIES',
    [
      -0.49999988, 0.33333325, -0.25001603, 0.20002007, -0.16608667, 0.14180936, -0.13245289, 0.12910962,
      -0.07624563,
    ],
  ),
  series('ATANH_SERIES', [0.6666666, 0.40000972, 0.28498766, 0.2428001]),
  series(
    'ATAN_SERIES',
    [-0.33333153, 0.19993769, -0.14211024, 0.10665893, -0.075519934, 0.043209426, -0.01636652, 0.0029203598],
  ),
  series('STIRLING_SERIES', [1 / 12, -1 / 360]),

  // The product is exact. The sum is rounded to odd, so that rounding it again gives what rounding once would.
  `half fma_f16(half x, half y, half z) {
    float product = (float)x * y, addend = z, sum = product + addend;
    bool swap = fabs(product) < fabs(addend);
    float lost = (swap ? product : addend) - FENCE(FENCE(sum) - (swap ? addend : product));
    int odd = as_int(sum) + ((as_int(sum) ^ as_int(lost)) >> 31) | 1;
    return IS_FINITE(sum) & lost != 0.f ? as_float(odd) : sum;
  }`,

  // The hardware's quotient of the significands, less a margin, is a little short of the true 25 bits. What remains
  // then fits a word, so the products may wrap.
  `float rounded_quotient_f32(float x, float y) {
    int a = NORMALIZED(MAGNITUDE(x)), b = NORMALIZED(MAGNITUDE(y)), sign = as_int(x) ^ as_int(y);
    uint divisor = SIGNIFICAND(b), below = SIGNIFICAND(a) < divisor, dividend = SIGNIFICAND(a) << below;
    uint q = (int)((float)(int)dividend / (float)(int)divisor * 0x1p24f) - 64;
    uint rest = (dividend << 24) - q * divisor, more = rest / divisor;
    int e = (a >> FRACTION) - (b >> FRACTION) - (int)below + BIAS;
    int bits = as_int(round_significand((q + more) << 6 | rest != more * divisor, e));
    if (!IS_ORDINARY(x) | !IS_ORDINARY(y)) bits = MAGNITUDE(x) > MAGNITUDE(y) ? INFINITE : 0;
    bool undefined = IS_NAN(x) | IS_NAN(y) | !IS_ORDINARY(x) & MAGNITUDE(x) == MAGNITUDE(y);
    return as_float(undefined ? QUIET_NAN : bits | sign & ~WORD_MAX);
  }`,

  // Likewise, with one step of Newton's method, which overshoots by less than 1.
  `float rounded_root_f32(float x) {
    int a = NORMALIZED(MAGNITUDE(x)), e = (a >> FRACTION) + BIAS;
    uint m = SIGNIFICAND(a) << (e & 1);
    uint q = (int)sqrt((float)(int)m * 0x1p25f) - 24;
    q += ((m << 25) - q * q) / (2 * q);
    int rest = (m << 25) - q * q;
    int bits = as_int(round_significand((q - (rest < 0)) << 6 | rest != 0, e >> 1));
    return as_float(IS_POSITIVE_FINITE(x) ? bits : IS_NEGATIVE(x) ? QUIET_NAN : as_int(x));
  }`,

  'float log1p_reduced(float f) { return mad(f * f, LOG_SERIES(f), f); }',

  // 2 (atanh(s) - s), as an exact part, which a float can do without, and the rest.
  `float2 atanh_excess(float head, float tail) {
    float s = head + tail, z = s * s;
    return (float2)(-0.f, s * z * ATANH_SERIES(z));
  }`,

  // Cody and Waite's reduction of |x|. pi/2 is in four parts, and while k < 4096 its products with three are exact.
  `int2 reduce(float x) {
    float a = fabs(x), k = rint(a * M_2_PI_F);
    float r = FENCE(mad(k, 0x1.2aep-18f, FENCE(mad(k, -0x1.922p0f, a))));
    r = mad(k, -0x1.184698p-44f, FENCE(mad(k, 0x1.deap-31f, r)));
    int2 angle = (int2)(as_int(r), AS_WHOLE(k));
    if (a > 6400.f) angle = reduce_large(as_int(a));
    return angle;
  }`,

  // Divides two magnitudes. A GPU may flush a denormal operand, or the reciprocal of a huge one, so both are scaled.
  `float ratio(int low, int high) {
    int down = high > as_int(0x1p100f) ? 32 << 23 : 0;
    return high < LEAST_NORMAL ? (float)low / high : as_float(max(low - down, 0)) / as_float(high - down);
  }`,

  `float atan_first_octant(float t) {
    float z = t * t;
    return mad(t * z, ATAN_SERIES(z), t);
  }`,

  // The polynomial is ln(erfc(a)) / a, which is smooth enough to serve from 0 to where erf rounds to 1.
  `float erf_f32(float x) {
    float a = min(fabs(x), 4.f);
    float y = expm1_moderate(a * ${polynomial('a', [-1.1283792, -0.636614, -0.10284392, 0.01943995, -0.0004165594, -0.0010687482, 0.0003057591, -2.9039771e-5])});
    return IS_NAN(x) ? x : TIMES_SIGN(fabs(y), x);
  }`,

  // erfc(x) e^(x^2) falls off like t. The square is split, since the exponential magnifies its rounding.
  `float erfc_f32(float x) {
    if (IS_NAN(x)) return x;
    if (x < .5f) return 1.f - erf(x);
    float a = min(x, 10.2f), head = HEAD(a), t = 2.f / (a + 2.f), u = FENCE(t - .5f);
    return t * ${polynomial('u', [0.5107914, 0.68716073, 0.5589311, 0.14580844, -0.17136332, -0.10492765, 0.08537144, 0.061938867])} * exp_sum(-head * head, FENCE(head - a) * (head + a), 0);
  }`,

  // gamma(1 + f) - 1, for |f| <= 1/2.
  `float gamma_excess(float f) {
    return f * ${polynomial('f', [-0.5772156, 0.98905265, -0.9074875, 0.9820304, -0.98182535, 0.9847502, -0.9948872, 1.1000973, -1.0487297, 0.4057081, -0.5820272, 2.5399802, -2.3150532])};
  }`,

  '#define GAMMA_RANGE 46.f',
  'float gamma_in_range(float x) { return gamma_by_steps(x); }',
];
