/** Correctly rounded arithmetic. The lanes of a GPU branch together, so ordinary operands take a path with no branch. */
export const ARITHMETIC = `
// |a + b|, or |a - b| where the mask is set, and a mask that is set where that has not the sign of b.
ulong2 combine(ulong a, ulong b, uint subtracts) {
  ulong sum = (a ^ PAIR(subtracts, subtracts)) + b;
  uint flips = (int)HIGH(sum) >> 31;
  return (ulong2)((sum ^ PAIR(flips, flips)) + (subtracts & ~flips & 1), flips);
}

double add_f64(double x, double y) {
  bool swaps = (as_ulong(x) & LONG_MAX) < (as_ulong(y) & LONG_MAX);
  double large = swaps ? y : x, small = swaps ? x : y;
  int e = EXPONENT(large) + 1;
  ulong a = SIGNIFICAND(large), b = SIGNIFICAND(small);
  bool subtracts = (int)(HIGH(x) ^ HIGH(y)) < 0;
  ulong addend = shift_down(UP(b, 9), e - 1 - EXPONENT(small));
  ulong m = UP(a, 9) + (subtracts ? -addend : addend);
  if (HIGH(m) == 0 | e == 2048) {
    if (e == 2048) return RANK(large) > INFINITE | m == 0 ? NOT_A_NUMBER : large;
    if (m == 0) return SIGNED(HIGH(x) & HIGH(y), 0);
    if (e > 32) m = UP(m, 31), e -= 31;
  }
  return normalized(HIGH(large), e, m);
}

// The product of the significands: bits 44 and up, the bits below at the top of a second ulong, and the first with
// any of those noted. WGSL has no high product, and limbs of 15 bits let a column add up with no carry.
ulong3 product(double x, double y) {
  ulong a = SIGNIFICAND(x), b = SIGNIFICAND(y);
  uint mask = 0x7fff;
  uint a0 = LOW(a) & mask, a1 = LOW(a) >> 15 & mask, a2 = LOW(DOWN(a, 30)) & mask, a3 = HIGH(a) >> 13;
  uint b0 = LOW(b) << 1 & mask, b1 = LOW(b) >> 14 & mask, b2 = LOW(DOWN(b, 29)) & mask, b3 = HIGH(b) >> 12;
  uint c0 = a0 * b0;
  uint c1 = (c0 >> 15) + a0 * b1 + a1 * b0;
  uint c2 = (c1 >> 15) + a0 * b2 + a1 * b1 + a2 * b0;
  uint c3 = (c2 >> 15) + a0 * b3 + a1 * b2 + a2 * b1 + a3 * b0;
  uint c4 = (c3 >> 15) + a1 * b3 + a2 * b2 + a3 * b1;
  uint c5 = (c4 >> 15) + a2 * b3 + a3 * b2;
  ulong top = PAIR(c3 & mask | (c4 & mask) << 15 | c5 << 30, (c5 >> 2) + (a3 * b3 << 13));
  ulong rest = PAIR(c0 << 19, c2 << 17 | (c1 & mask) << 2 | (c0 & mask) >> 13);
  return (ulong3)(top, rest, top | min((c0 | c1 | c2) << 17, 1u));
}

// Moves 128 bits, not all zero, up until the first 64 suit normalized(). Gives those, and the new exponent.
long2 raise(ulong top, ulong rest, int e) {
  for (; HIGH(top) < 1 << 22 & e > 8; e -= 8) {
    top = UP(top, 8) | HIGH(rest) >> 24;
    rest = UP(rest, 8);
  }
  return (long2)(top | rest != 0, e);
}

// x * y, where either is infinite or NaN.
double unbounded_product(double x, double y) {
  uint a = RANK(x), b = RANK(y);
  return max(a, b) > INFINITE | min(a, b) == 0 ? NOT_A_NUMBER : SIGNED(HIGH(x) ^ HIGH(y), INFINITE);
}

double multiply_f64(double x, double y) {
  uint sign = HIGH(x) ^ HIGH(y);
  int e = EXPONENT(x) + EXPONENT(y) - 1021;
  ulong3 p = product(x, y);
  ulong m = p.z;
  bool unbounded = max(EXPONENT(x), EXPONENT(y)) == 2047;
  if (HIGH(m) < 1 << 22 | e < 1 | unbounded) {
    if (unbounded) return unbounded_product(x, y);
    if (m == 0) return SIGNED(sign, 0);
    long2 raised = raise(p.x, p.y, e);
    e = max((int)raised.y, 1);
    m = shift_down(raised.x, e - (int)raised.y);
  }
  return normalized(sign, e, m);
}

// 64 bits are enough while z loses none of its own and the sum cancels fewer than eight, as in nearly every step of a
// dot product or a polynomial. Otherwise the sum is taken again in 128 bits, at the scale of the product.
double fma_f64(double x, double y, double z) {
  uint subtracts = (int)(HIGH(x) ^ HIGH(y) ^ HIGH(z)) >> 31;
  int x_e = EXPONENT(x), y_e = EXPONENT(y), z_e = EXPONENT(z), product_e = x_e + y_e - 1021;
  int e = max(product_e, z_e + 1), n = product_e - z_e;
  ulong c = SIGNIFICAND(z);
  ulong3 p = product(x, y);
  ulong2 sum = combine(shift_down(p.z, e - product_e), shift_up(c, 10 + z_e - e), subtracts);
  ulong m = sum.x;
  uint flips = sum.y;
  if (HIGH(m) < 1 << 22 | n > 9 | max(max(x_e, y_e), z_e) == 2047) {
    uint rank = RANK(z);
    if (max(x_e, y_e) == 2047 | z_e == 2047 | p.z == 0) {
      bool unbounded = max(x_e, y_e) == 2047;
      double infinite = unbounded_product(x, y);
      bool undefined = rank > INFINITE | unbounded & rank == INFINITE & subtracts != 0;
      return undefined ? NOT_A_NUMBER : unbounded ? infinite : rank == 0 & subtracts != 0 ? SIGNED(0, 0) : z;
    }
    if (n >= 0) {
      c = UP(c, 10);
      ulong below = n < 64 ? c << 1 << (63 - n) : shift_down(c, n - 64);
      ulong mask = PAIR(subtracts, subtracts), rest = (p.y ^ mask) + below;
      ulong top = (p.x ^ mask) + (n < 64 ? c >> n : 0) + (rest < below);
      flips = (int)HIGH(top) >> 31;
      uint carry = subtracts & ~flips & 1;
      rest = (rest ^ PAIR(flips, flips)) + carry;
      top = (top ^ PAIR(flips, flips)) + (carry & rest == 0);
      long2 raised = raise(top, rest, (top | rest) == 0 ? 1 : product_e);
      m = raised.x;
      e = raised.y;
    }
    if (m == 0) return SIGNED(0, 0);
  }
  return normalized(HIGH(z) ^ flips, e, m);
}

// Long division, 18 bits a step. Each is guessed in floats, and scaled down by more than the 5.5 ulp that those may be
// off. So the remainder stays below twice the divisor, and the products may wrap.
double divide_f64(double x, double y) {
  uint sign = HIGH(x) ^ HIGH(y);
  if (max(RANK(x) - 1, RANK(y) - 1) >= INFINITE - 1) {
    bool undefined = max(RANK(x), RANK(y)) > INFINITE | RANK(x) == RANK(y);
    return undefined ? NOT_A_NUMBER : SIGNED(sign, RANK(x) > RANK(y) ? INFINITE : 0);
  }
  long2 a = with_leading_one(x), b = with_leading_one(y);
  ulong divisor = b.x, rest = a.x < b.x ? a.x << 1 : a.x, m = 0;
  int e = (int)a.y - (int)b.y + 1023 - (a.x < b.x);
  float scale = 0x1.ffffep19f / (int)(divisor >> 22);
  #pragma unroll
  for (int step = 0; step < 3; step++) {
    uint digit = (int)((int)(rest >> 24) * scale);
    rest = (rest << 18) - digit * divisor;
    m = (m << 18) + digit;
  }
  m = (m + (rest >= divisor)) << 8 | rest != 0 & rest != divisor;
  if (e < 1) m = shift_down(m, 1 - e), e = 1;
  return rounded(sign, e, m);
}

// A float's root, then two steps of Newton's method with exact residues, which are small enough that the squares may
// wrap. The root has 27, 41 and 55 bits, and is off by less than 128, 8 and 1.
double sqrt_f64(double x) {
  if ((HIGH(x) | min(LOW(x), 1u)) - 1 >= INFINITE - 1)
    return RANK(x) == 0 | as_ulong(x) == PAIR(0, INFINITE) ? x : NOT_A_NUMBER;
  long2 a = with_leading_one(x);
  int e = (int)a.y + 1023;
  ulong square = shift_up(a.x, e & 1);
  float guess = sqrt((int)(square >> 24) * 0x1p24f), scale = 0x1p13f / guess;
  ulong m = (uint)(int)guess;
  m = (m << 14) + (int)((int)((square - m * m) >> 8) * scale * 0x1p8f);
  m = (m << 14) + (int)rint((int)(((square << 28) - m * m) >> 16) * scale * 0x1p2f);
  long rest = (square << 56) - m * m;
  return rounded(0, e >> 1, (m - (rest < 0)) << 8 | rest != 0);
}
`;
