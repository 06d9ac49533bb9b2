/** The OpenCL C that this package's kernels share, beyond the kit's prelude. */
import type { Precision } from '@warpline/kit';
import { FAILURES } from './status.js';

/** `size_bits` orders magnitudes, and has the exponent at `EXPONENT_SHIFT`. It needs no arithmetic on NaN. */
const FORMATS = {
  f32: `
  enum { EXPONENT_SHIFT = 23, BIAS = 127 };
  uint real_bits(real x) { return as_uint(x) & 0x7fffffff; }
  real power_of_two(int exponent) { return as_float((exponent + BIAS) << EXPONENT_SHIFT); }
  // A GPU's own root may be some units off.
  real root_of(real x) { real guess = sqrt(x); return mad(mad(-guess, guess, x), 0.5f / guess, guess); }`,
  f64: `
  enum { EXPONENT_SHIFT = 20, BIAS = 1023 };
  uint real_bits(real x) { ulong bits = as_ulong(x); return ((uint)(bits >> 32) & 0x7fffffff) | ((uint)bits != 0); }
  real power_of_two(int exponent) { return as_double((uint2)(0, (exponent + BIAS) << EXPONENT_SHIFT)); }
  real root_of(real x) { return sqrt(x); }`,
};

const REAL = `
  uint size_bits(value x) { return real_bits(x); }
  real magnitude(value x) { return fabs(x); }
  real squared(value x) { return x * x; }
  value reciprocal_of(value x) { return 1 / x; }`;

const COMPLEX = `
  uint size_bits(value x) { return max(real_bits(x.x), real_bits(x.y)); }
  real magnitude(value x) { return fabs(x.x) + fabs(x.y); }
  real squared(value x) { return mad(x.x, x.x, x.y * x.y); }
  value reciprocal_of(value x) { return divide(from_real(1), x); }`;

/** How a matrix is scaled: its largest element into [1, 4), or only if that is near an end of the range. */
export const SCALINGS = { TO_UNIT: 0, TO_RANGE: 1 } as const;

const enumOf = (values: Readonly<Record<string, number>>): string =>
  `enum { ${Object.entries(values)
    .map(([name, value]) => `${name} = ${value}`)
    .join(', ')} };`;

export function kernelCode({ realDtype, complex }: Precision): string {
  return `
  #define AT(m, member, i, j) m[m##_at.x + (int)(i) * m##_at.y + (int)(j) * m##_at.z + (int)(member) * m##_at.w]
  ${enumOf(FAILURES)}
  ${enumOf(SCALINGS)}
  ${FORMATS[realDtype as 'f32' | 'f64']}
  ${complex ? COMPLEX : REAL}

  value conjugate(value x) { return conjugate_if(true, x); }
  bool is_finite(value x) { return size_bits(x) >> EXPONENT_SHIFT <= 2 * BIAS; }

  // The first failure of a member sticks.
  void report(global int *status, int failure) { atomic_cmpxchg(status, 0, failure); }

  // The power of two to divide by, which is even so that it has a root. Dividing loses the smallest elements, so
  // TO_RANGE only leaves room for growth.
  int shift_for(uint largest_bits, uint scaling) {
    int exponent = (int)(largest_bits >> EXPONENT_SHIFT) - BIAS;
    if (scaling == TO_RANGE && exponent >= -20) exponent = max(exponent - (BIAS - 13), 0);
    return largest_bits == 0 ? 0 : clamp(exponent, 1 - BIAS, BIAS - 1) & ~1;
  }

  // In two steps, since the factor itself may be out of range.
  value shifted(value x, int shift) { return x * power_of_two(shift / 2) * power_of_two(shift - shift / 2); }

  // Lifted so that its reciprocal neither overflows nor underflows. Every quotient by zero is zero.
  typedef struct { value lifted, reciprocal; real lift; } Divisor;

  Divisor divisor_of(value x) {
    int exponent = (int)(size_bits(x) >> EXPONENT_SHIFT) - BIAS;
    Divisor divisor;
    divisor.lift = power_of_two(exponent < -BIAS / 2 ? BIAS / 2 : exponent > BIAS / 2 ? -BIAS / 2 : 0);
    divisor.lifted = x * divisor.lift;
    divisor.reciprocal = is_zero(x) ? from_real(0) : reciprocal_of(divisor.lifted);
    return divisor;
  }

  // One correction makes it exact where it can be, so that equal rows cancel.
  value quotient(value x, Divisor divisor) {
    value lifted = x * divisor.lift, guess = multiply(lifted, divisor.reciprocal);
    return multiply_add(multiply_add(-guess, divisor.lifted, lifted), divisor.reciprocal, guess);
  }`;
}
