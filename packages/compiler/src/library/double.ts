/**
 * What the library needs to know of `double`. A target that has the type keeps to IEEE 754, but for fusing a product
 * into a sum. So values are told apart by comparing them, which in SIMD is quicker than comparing 64-bit integers.
 * The fitted polynomials interpolate at Chebyshev nodes.
 */
import { format, series, type Definitions } from './notation.js';
import { twoOverPi } from './trigonometric.js';

export const DOUBLE: Definitions = [
  ...format('f64', 'i64'),
  '#define IS_NAN(x) ((x) != (x))',
  '#define IS_FINITE(x) (fabs(x) <= DBL_MAX)',
  '#define IS_ORDINARY(x) IS_POSITIVE_FINITE(fabs(x))',
  '#define IS_POSITIVE_FINITE(x) ((x) > 0. & (x) <= DBL_MAX)',
  '#define IS_POSITIVE_NORMAL(x) ((x) >= DBL_MIN & (x) <= DBL_MAX)',
  '#define IS_NEGATIVE(x) ((x) < 0.)',
  // WebAssembly has no SIMD conversion from `long`.
  '#define FROM_WHOLE(k) (as_double((k) + as_long(ROUNDER)) - ROUNDER)',
  '#define FROM_FRACTION(a) (as_double((a) | as_long(0x1p52)) - 0x1p52)',
  '#define FENCE(x) (x)',

  '#define LN2_HEAD 0x1.62e42ffp-1',
  '#define LN2_TAIL (-0x1.718432a1b0e26p-35)',
  '#define LOG10_2_HEAD 0x1.3441350ap-2',
  '#define LOG10_2_TAIL (-0x1.0c0219dc1da99p-39)',
  '#define LOG10_E_HEAD 0x1.bcb7b18p-2',
  '#define LOG10_E_TAIL -0x1.6c8d78e6acaa4p-29',
  '#define PI_BITS 0xc90fdaa22168c235ul',
  twoOverPi(64, 20),

  series(
    'EXP_SERIES',
    [
      0.5, 0.1666666666666667, 0.04166666666666667, 0.00833333333332612, 0.0013888888888883737,
      0.00019841269874873975, 2.480158732558584e-5, 2.755725533255441e-6, 2.755727359479941e-7,
      2.510524515390137e-8, 2.0914707069613964e-9,
    ],
  ),
  series(
    'SINH_SERIES',
    [
      0.16666666666666666, 0.008333333333333299, 0.00019841269841324198, 2.7557319191381816e-6,
      2.5052117695907823e-8, 1.6057679623801638e-10, 7.746178593018827e-13,
    ],
  ),
  series(
    'TANH_SERIES',
    [
      -0.3333333333333333, 0.13333333333333042, -0.05396825396789699, 0.021869488519008305,
      -0.008863235103240878, 0.0035921217511549622, -0.0014557754120478055, 0.0005896606577757043,
      -0.0002375906496055562, 9.257116129556769e-5, -3.12011014257974e-5, 6.485163482793113e-6,
    ],
  ),
  series(
    'SIN_SERIES',
    [
      -0.16666666666666666, 0.008333333333330946, -0.000198412698367542, 2.7557316100283695e-6,
      -2.5051131372218632e-8, 1.5918095236696272e-10,
    ],
  ),
  series(
    'COS_SERIES',
    [
      -0.5, 0.041666666666666664, -0.0013888888888887395, 2.480158729876295e-5, -2.755731727031051e-7,
      2.087614597263508e-9, -1.1382611119025631e-11,
    ],
  ),
  series(
    'ASIN_SERIES',
    [
      0.16666666666666669, 0.07499999999998433, 0.04464285714635543, 0.030381944138531247,
      0.02237217294214989, 0.017352392720869973, 0.013971212973552933, 0.011479177415184906,
      0.01032281435018578, 0.005457506718640358, 0.01740087944269402, -0.014851887071247204,
      0.028757851367421566,
    ],
  ),
  series(
    'LOG_SERIES',
    [
      0.666666666666667, 0.3999999999989945, 0.28571428626001427, 0.22222211130560726, 0.18182889433757515,
      0.15331711346672997, 0.14616576421644387,
    ],
  ),
  series(
    'ATANH_SERIES',
    [
      0.4, 0.28571428571429364, 0.22222222221655907, 0.181818183353876, 0.15384594963074136,
      0.13334804663624336, 0.11706237148816372, 0.11723170160799075,
    ],
  ),
  series(
    'ATAN_SERIES',
    [
      -0.3333333333333333, 0.19999999999995513, -0.1428571428466518, 0.11111111015146714, -0.0909090457366906,
      0.07692183087342026, -0.06664509989818045, 0.058581362519061465, -0.05085383488842831,
      0.03922974453661223, -0.019174543572021332,
    ],
  ),
  series(
    'ERF_SERIES',
    [
      1.1283791670955126, -0.37612638903183543, 0.11283791670945006, -0.02686617064323777,
      0.0052239776071164225, -0.0008548325975389692, 0.00012055294904839707, -1.492473690741966e-5,
      1.6447424703317362e-6, -1.6208483801871705e-7, 1.3720064546777686e-8, -7.795898827002142e-10,
    ],
  ),
  series(
    'ERFC_SERIES',
    [
      0.27399891525012277, 0.488274364540441, 0.773208702265237, 1.0817076626264726, 1.3234063515121097,
      1.3920874979192215, 1.2221042385405572, 0.843841706900236, 0.3911715625141888, 0.035962734709199605,
      -0.11649350740627473, -0.09052816820871831, -0.0037219604894660366, 0.038627263324701996,
      0.01922195188671168, -0.011669254535673745, -0.01380844567452615, 0.0024906143636898442,
      0.00784258976383016, -0.00016757651085136616, -0.0032008016138108616,
    ],
  ),
  series(
    'RECIPROCAL_GAMMA_SERIES',
    [
      0.5772156649015329, -0.6558780715202536, -0.0420026350340953, 0.16653861138224896, -0.04219773455553454,
      -0.009621971526040088, 0.007218943246239921, -0.0011651676268270008, -0.00021524166605274466,
      0.00012805062395872252, -2.0134933638703093e-5, -1.2522789061953959e-6, 1.1334404156830586e-6,
      -2.0089029426546426e-7, 5.0128719425106435e-9,
    ],
  ),
  series('STIRLING_SERIES', [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156]),

  // Nine terms of Lambert's continued fraction.
  series('TAN_NUMERATOR', [11486475, -810810, 12870, -44]),
  series('TAN_DENOMINATOR', [34459425, -16216200, 945945, -13860, 45]),
  '#define TAN_SERIES(z) (TAN_NUMERATOR(z) / TAN_DENOMINATOR(z))',

  // 2 atanh(s) with s = f / (2 + f), in which 2 s = f - s f.
  `double log1p_reduced(double f) {
    double s = f / (2. + f), z = s * s;
    return mad(s, mad(z, LOG_SERIES(z), -f), f);
  }`,

  // 2 (atanh(s) - s), as an exact part and the rest. c is the leading 17 bits of s, so its cube is exact.
  `double2 atanh_excess(double head, double tail) {
    double s = head + tail, z = s * s, c = as_double(as_long(head) & -(1L << 36)), cube = c * c * c;
    double third = HEAD(cube * (1. / 3)), rest = mad(third, -3., cube) + (head - c + tail) * mad(c, s + c, z);
    return (double2)(2. * third, mad(s * z * z, ATANH_SERIES(z), rest * (2. / 3)));
  }`,

  // As for floats. The products are exact while k < 2^20.
  `long2 reduce(double x) {
    double a = fabs(x), k = rint(a * M_2_PI);
    double r = mad(k, -0x1.0b4611a6p-34, mad(k, -0x1.921fb544p0, a));
    r = mad(k, -0x1.b839a252049c1p-104, mad(k, -0x1.3198a2ep-69, r));
    long2 angle = (long2)(as_long(r), AS_WHOLE(k));
    if (a > 1e6) angle = reduce_large(as_long(a));
    return angle;
  }`,

  'double ratio(long low, long high) { return as_double(low) / as_double(high); }',

  // Past tan(pi/8) the angle is measured from pi/4, of which 3.06e-17 is the part that a double loses.
  `double atan_first_octant(double t) {
    bool upper = t > M_SQRT2 - 1.;
    double u = upper ? (t - 1.) / (t + 1.) : t, z = u * u, excess = u * z * ATAN_SERIES(z);
    return upper ? M_PI_4 + (u + (excess + 3.061616997868383e-17)) : u + excess;
  }`,

  // For x >= 1/2, by the method for floats.
  `double erfc_tail(double x) {
    double a = min(x, 27.5), head = HEAD(a), t = 4. / (a + 4.), u = t - .5;
    return t * ERFC_SERIES(u) * exp_sum(-head * head, (head - a) * (head + a), 64) * 0x1p-64;
  }`,

  `double erf_near_zero(double x) {
    double z = x * x;
    return x * ERF_SERIES(z);
  }`,

  `double erf_f64(double x) {
    if (fabs(x) > 1.) return TIMES_SIGN(1. - erfc_tail(fabs(x)), x);
    return erf_near_zero(x);
  }`,

  `double erfc_f64(double x) {
    if (!(fabs(x) > .5)) return 1. - erf_near_zero(x);
    double y = erfc_tail(fabs(x));
    return x < 0. ? 2. - y : y;
  }`,

  // gamma(1 + f) - 1, from its reciprocal, which has no poles.
  `double gamma_excess(double f) {
    double g = f * RECIPROCAL_GAMMA_SERIES(f);
    return -g / (1. + g);
  }`,

  '#define GAMMA_RANGE 190.',

  // Steps are exact up to 22!, but more of them would round too often. Stirling's series takes over, as the logarithm
  // head + tail, and is reflected for negative x. The two long constants add up to ln(2 pi) / 2.
  `double gamma_in_range(double x) {
    double a = fabs(x);
    if (a < 23.5) return gamma_by_steps(x);
    double2 l = log_extended(a);
    double b = a - .5, t = 1. / a, head = mad(HEAD(b), l.x, -HEAD(a)) + 0x1.d67f1c8p-1;
    double tail = mad(b - HEAD(b), l.x, HEAD(a) - a) + mad(b, l.y, mad(t, STIRLING_SERIES(t * t), 0x1.92fad29a4a5e5p-31));
    if (x > 0.) return exp_sum(head, tail, 0);
    return -M_PI / (x * sinpi(x)) * exp_sum(256 * LN2_HEAD - head, 256 * LN2_TAIL - tail, 0) * 0x1p-256;
  }`,
];
