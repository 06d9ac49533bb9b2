/** OpenCL C that the kernels of QR share. */
import { matrixParameters } from '../frame/views.js';

/**
 * H = I - tau v vᴴ, whose adjoint takes a column to `beta` times its first unit vector. Below a leading 1, v is the
 * column times `scale`. Matrices are scaled to about 1, so a column whose squares might underflow counts as zeros.
 */
export const REFLECTION_CODE = `
  typedef struct { value tau, scale, beta; } Reflection;

  // \`tail\` is the sum of the squares below \`head\`.
  Reflection reflection_of(value head, real tail) {
    real whole = squared(head) + tail;
    Reflection h = { from_real(0), from_real(0), from_real(real_part(head)) };
    if (whole < power_of_two(-2 * BIAS / 3) || (tail == 0 && imaginary_part(head) == 0)) return h;
    real inverse = rsqrt(whole) * (real_part(head) < 0 ? 1 : -1), guess = whole * inverse;
    h.beta = from_real(mad(mad(-guess, guess, whole), inverse / 2, guess));
    Divisor beta = { h.beta, from_real(inverse), 1 }, gap = { head - h.beta, reciprocal_of(head - h.beta), 1 };
    h.tau = quotient(h.beta - head, beta);
    h.scale = quotient(from_real(1), gap);
    return h;
  }

  // What to take from a column, in units of v, given its head and the product of the two tails.
  value weight_of(Reflection h, value head, value tails) {
    return multiply(conjugate(h.tau), multiply_add(conjugate(h.scale), tails, head));
  }`;

/** `v` takes the reflectors, and `taus` has a column for each member. */
export const STEP_PARAMETERS = `${['a', 'v', 'taus'].map(matrixParameters).join(', ')}, uint4 step`;

export const REFLECTORS_PLACE = `
    v += v_at.x + member * v_at.w;
    taus += taus_at.x + member * taus_at.w;`;

export const SEGMENTS = 16;

/** Defines `add_up`, which adds `SUMS` values over a group in a fixed order. Each is first put in `terms[sum][id]`. */
export const SUMS_CODE = `
  enum { SEGMENTS = ${SEGMENTS}, PITCH = ITEMS + SEGMENTS };
  #define SUM_MEMORY local value terms[SUMS * PITCH], segments[SUMS * (SEGMENTS + 1)], totals[SUMS] __attribute__((aligned(16)))

  void add_up(local value *terms, local value *segments, local value *totals) {
    uint id = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint at = id; at < SUMS * SEGMENTS; at += ITEMS) {
      local value *own = terms + at / SEGMENTS * PITCH + at % SEGMENTS;
      value sum = own[0];
      #pragma unroll
      for (uint t = SEGMENTS; t < ITEMS; t += SEGMENTS) sum += own[t];
      segments[at + at / SEGMENTS] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < SUMS) {
      local value *own = segments + id * (SEGMENTS + 1);
      value sum = own[0] + own[1];
      #pragma unroll
      for (uint t = 2; t < SEGMENTS; t += 2) sum += own[t] + own[t + 1];
      totals[id] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }`;
