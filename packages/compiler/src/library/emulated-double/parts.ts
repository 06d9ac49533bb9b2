/**
 * Takes a `double` apart and puts it together. Between the two, a finite number is a sign in the top bit of a `uint`,
 * a biased exponent `e` of at least 1, and an integer `m` below 2^63 whose bit 62 stands for 2^(e - 1023). Bits that
 * fall off the end of `m` set its last bit, which is all that rounding needs to know of them.
 */
export const PARTS = `
#define LOW(v) as_uint2(v).x
#define HIGH(v) as_uint2(v).y
#define PAIR(low, high) as_ulong((uint2)(low, high))
#define SIGN 0x80000000u
#define INFINITE 0x7ff00000u
#define NOT_A_NUMBER as_double(PAIR(0, 0x7ff80000u))
#define SIGNED(sign, high) as_double(PAIR(0, (sign) & SIGN | (high)))

// The magnitude in one word, for telling zeros, infinities and NaNs from the rest.
#define RANK(x) (HIGH(x) & ~SIGN | min(LOW(x), 1u))
#define FIELD(x) (int)(HIGH(x) >> 20 & 0x7ff)

// A subnormal number is left as it is, with no leading 1, so these need no branch.
#define EXPONENT(x) max(FIELD(x), 1)
#define SIGNIFICAND(x) PAIR(LOW(x), HIGH(x) & 0xfffffu | min(HIGH(x) & INFINITE, 0x100000u))

// How far the top bit is below bit 30, from a float's exponent. Some WGSL compilers spend twenty operations on clz.
int headroom(uint x) { return 157 - (as_int((float)(int)(x & ~(x >> 1))) >> 23); }

int word_zeros(uint x) { return (int)x < 0 ? 0 : headroom(x) + 1; }
int leading_zeros(ulong m) { return word_zeros(HIGH(m) ? HIGH(m) : LOW(m)) + (HIGH(m) ? 0 : 32); }

// By a constant of 1 to 31, and by a variable of 0 to 31.
#define UP(m, n) PAIR(LOW(m) << n, HIGH(m) << n | LOW(m) >> 32 - n)
#define DOWN(m, n) PAIR(LOW(m) >> n | HIGH(m) << 32 - n, HIGH(m) >> n)
ulong shift_up(ulong m, uint n) { return PAIR(LOW(m) << n, HIGH(m) << n | LOW(m) >> 1 >> ~n); }

ulong shift_down(ulong m, uint n) {
  bool far = n > 31;
  uint count = min(n, 63u), low = far ? HIGH(m) : LOW(m), high = far ? 0 : HIGH(m);
  uint lost = (far ? LOW(m) : 0) | low << 1 << ~count;
  return PAIR(low >> count | high << 1 << ~count | min(lost, 1u), high >> count);
}

// Bit 62 is set, unless e is 1. A carry runs on into the exponent.
double rounded(uint sign, int e, ulong m) {
  m += 0x1ffu + (LOW(m) >> 10 & 1);
  m = DOWN(m, 10);
  bool overflows = e > 2046;
  return as_double(PAIR(overflows ? 0 : LOW(m), sign & SIGN | (overflows ? INFINITE : HIGH(m) + ((uint)(e - 1) << 20))));
}

// The high word of m is not zero, and is at least 2^22 if bits were lost; or else e is too small to allow such a shift.
double normalized(uint sign, int e, ulong m) {
  int n = min(headroom(HIGH(m)), e - 1);
  return rounded(sign, e - n, shift_up(m, n));
}

// The significand with bit 52 set, and the exponent that goes with it. x is finite and not zero.
long2 with_leading_one(double x) {
  long2 parts = (long2)(SIGNIFICAND(x), FIELD(x));
  if (FIELD(x) == 0) {
    int n = leading_zeros(parts.x) - 11;
    parts = (long2)(parts.x << n, 1 - n);
  }
  return parts;
}
`;
