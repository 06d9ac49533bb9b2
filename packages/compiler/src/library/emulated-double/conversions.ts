/** Comparisons, rounding to whole numbers, and conversions. Floats travel as bits, so no device flushes them. */

/** Adds `increment` to the bits below the point and clears them. Below 1 there are none, and `reachesOne` decides. */
function toWhole(name: string, increment: string, reachesOne: string): string {
  return `double ${name}_f64(double x) {
    int e = FIELD(x) - 1023;
    ulong bits = as_ulong(x), fraction = 0xffffffffffffful >> min(e, 52);
    return e < 0 ? SIGNED(HIGH(x), ${reachesOne} ? 0x3ff00000 : 0) : as_double(bits + (${increment}) & ~fraction);
  }`;
}

/** Out of range, the result is the nearer limit, and for NaN it is 0, as on most hardware. */
function toIntegers(signed: string, bits: number, top: string): string {
  const [unsigned, limit] = [`u${signed}`, `${signed.toUpperCase()}_MAX`];
  return `${unsigned} magnitude_u${bits}(double x) {
    int e = FIELD(x) - 1023;
    return e < 0 | RANK(x) > INFINITE ? 0 : e >= ${bits} ? U${limit} : ${top} >> (${bits - 1} - e);
  }
  ${unsigned} f64_to_u${bits}(double x) { return (int)HIGH(x) < 0 ? 0 : magnitude_u${bits}(x); }
  ${signed} f64_to_i${bits}(double x) {
    ${unsigned} m = magnitude_u${bits}(x);
    return m > ${limit} ? (${unsigned})${limit} + (HIGH(x) >> 31) : (int)HIGH(x) < 0 ? -m : m;
  }`;
}

export const CONVERSIONS = `
#define ORDERED(x, y) (max(RANK(x), RANK(y)) <= INFINITE)
#define BOTH_ZERO(x, y) ((RANK(x) | RANK(y)) == 0)

// In the order of the numbers, but that -0 comes before 0.
long place(double x) {
  uint negative = (int)HIGH(x) >> 31;
  return as_ulong(x) ^ PAIR(negative, negative >> 1);
}

bool equal_f64(double x, double y) { return as_ulong(x) == as_ulong(y) & RANK(x) <= INFINITE | BOTH_ZERO(x, y); }
bool less_f64(double x, double y) { return ORDERED(x, y) & place(x) < place(y) & !BOTH_ZERO(x, y); }
bool at_most_f64(double x, double y) { return ORDERED(x, y) & place(x) <= place(y) | BOTH_ZERO(x, y); }

double negate_f64(double x) { return as_double(PAIR(LOW(x), HIGH(x) ^ SIGN)); }
double fabs_f64(double x) { return as_double(PAIR(LOW(x), HIGH(x) & ~SIGN)); }

${toWhole('trunc', '0', 'false')}
${toWhole('floor', '(int)HIGH(x) < 0 ? fraction : 0', '(int)HIGH(x) < 0 & RANK(x) != 0')}
${toWhole('ceil', '(int)HIGH(x) < 0 ? 0 : fraction', '(int)HIGH(x) >= 0 & RANK(x) != 0')}
${toWhole('rint', '(fraction >> 1) + ((bits & fraction + 1) != 0) & fraction', 'RANK(x) > 0x3fe00000')}

${toIntegers('int', 32, '(HIGH(as_ulong(x) << 11) | SIGN)')}
${toIntegers('long', 64, '(as_ulong(x) << 11 | 1ul << 63)')}

// m * 2^k, which is exact.
double scaled(uint sign, uint m, int k) {
  uint n = word_zeros(m), top = m << n;
  return as_double(PAIR(top << 21, m == 0 ? sign & SIGN : sign & SIGN | (top >> 11) + (1053 + k - n << 20)));
}

double u32_to_f64(uint m) { return scaled(0, m, 0); }
double i32_to_f64(int m) { return scaled(m, m < 0 ? -(uint)m : m, 0); }

double from_magnitude(uint sign, ulong m) {
  int n = leading_zeros(m);
  ulong top = m << n;
  return rounded(sign, m == 0 ? 1 : 1086 - n, top >> 1 | top & 1);
}

double u64_to_f64(ulong m) { return from_magnitude(0, m); }
double i64_to_f64(long m) { return from_magnitude(HIGH(m), m < 0 ? -(ulong)m : m); }

double f32_to_f64(uint bits) {
  uint magnitude = bits & ~SIGN;
  if (magnitude < 0x800000) return scaled(bits, magnitude, -149);
  return as_double(PAIR(bits << 29, bits & SIGN | (magnitude >> 3) + (magnitude < 0x7f800000 ? 896 << 20 : 1792 << 20)));
}

uint f64_to_f32(double x) {
  int e = FIELD(x) - 896, n = max(8 - e, 7);
  uint m = (HIGH(as_ulong(x) << 11) | SIGN) >> 1 | min(LOW(x) << 10, 1u);
  uint finite = n > 31 ? 0 : ((uint)max(e - 1, 0) << 23) + (m + (1u << n - 1) - 1 + (m >> n & 1) >> n);
  return HIGH(x) & SIGN | (RANK(x) > INFINITE ? 0x7fc00000 : e > 254 ? 0x7f800000 : finite);
}
`;
