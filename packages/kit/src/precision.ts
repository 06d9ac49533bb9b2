/**
 * A precision, described once for every template. Kernels see these names:
 *
 * - `element` is what memory holds, and `real_element` its real counterpart.
 * - `value` is what arithmetic is done in, `real` its real counterpart, and `quad` four values.
 * - `load`, `store`, `load_real` and `store_real` move one element. `load_pair`, `load_quad` and `store_quad`
 *   move a run that is aligned to its own size.
 * - `from_real`, `real_part`, `imaginary_part`, `conjugate_if`, `is_zero`, `multiply`, `multiply_add`,
 *   `add_scaled` and `divide` work on values; `make_quad`, `spread`, `conjugate_quad_if`, `multiply_add_quad` and
 *   `add_scaled_quad` on quads.
 */

import type { Dtype } from '@warpline/core';

/** The types that a kernel works in. */
export interface Precision {
  readonly dtype: Dtype;
  readonly complex: boolean;
  /** The dtypes of `real_element`, `value` and `real`. */
  readonly realElementDtype: Dtype;
  readonly valueDtype: Dtype;
  readonly realDtype: Dtype;
  /** OpenCL C that defines the names above. */
  readonly prelude: string;
  /** OpenCL C for one value of a quad. */
  lane(quad: string, index: number): string;
}

function realAccess(real: string): string {
  return `
    typedef ${real} real, real_element;
    real load_real(global const real_element *from) { return *from; }
    void store_real(global real_element *to, real x) { *to = x; }`;
}

function plainStorage(real: string): string {
  return `${realAccess(real)}
    ${real}4 load_pair(global const real *from) { return (${real}4)(*(global const ${real}2 *)from, 0, 0); }
    ${real}4 load_quad(global const real *from) { return *(global const ${real}4 *)from; }
    void store_quad(global real *to, ${real}4 x) { *(global ${real}4 *)to = x; }`;
}

const HALF_STORAGE = `
  typedef float real;
  typedef half real_element;
  real load_real(global const half *from) { return vload_half(0, from); }
  void store_real(global half *to, real x) { vstore_half(x, 0, to); }
  float4 load_pair(global const half *from) { return (float4)(vloada_half2(0, from), 0, 0); }
  float4 load_quad(global const half *from) { return vloada_half4(0, from); }
  void store_quad(global half *to, float4 x) { vstorea_half4(x, 0, to); }`;

function realPrecision(dtype: Dtype, realDtype: Dtype, real: string, storage: string): Precision {
  return {
    dtype,
    complex: false,
    realElementDtype: dtype,
    valueDtype: realDtype,
    realDtype,
    lane: (quad, index) => `${quad}.s${index}`,
    prelude: `${storage}
      typedef real_element element;
      typedef real value;
      typedef ${real}4 quad;
      value load(global const element *from) { return load_real(from); }
      void store(global element *to, value x) { store_real(to, x); }
      value from_real(real x) { return x; }
      real real_part(value x) { return x; }
      real imaginary_part(value x) { return 0; }
      value conjugate_if(bool wanted, value x) { return x; }
      bool is_zero(value x) { return x == 0; }
      value multiply(value a, value b) { return a * b; }
      value multiply_add(value a, value b, value c) { return mad(a, b, c); }
      value add_scaled(value beta, value old, value x) { return multiply_add(beta, old, x); }
      value divide(value a, value b) { return a / b; }
      quad make_quad(value a, value b, value c, value d) { return (quad)(a, b, c, d); }
      quad spread(value x) { return (quad)(x); }
      quad conjugate_quad_if(bool wanted, quad x) { return x; }
      quad multiply_add_quad(quad a, quad b, quad c) { return mad(a, b, c); }
      quad add_scaled_quad(value beta, quad old, quad x) { return multiply_add_quad(spread(beta), old, x); }`,
  };
}

/** A quad holds its four real parts, then its four imaginary ones, so that SIMD needs no shuffles. */
function complexPrecision(dtype: Dtype, realDtype: Dtype, real: string): Precision {
  return {
    dtype,
    complex: true,
    realElementDtype: realDtype,
    valueDtype: dtype,
    realDtype,
    lane: (quad, index) => `${quad}.s${index}${index + 4}`,
    prelude: `${realAccess(real)}
      typedef ${real}2 element, value;
      typedef ${real}4 pair;
      typedef ${real}8 quad;
      value load(global const element *from) { return *from; }
      void store(global element *to, value x) { *to = x; }
      quad load_pair(global const element *from) {
        pair x = *(global const pair *)from;
        return (quad)(x.even, 0, 0, x.odd, 0, 0);
      }
      quad load_quad(global const element *from) {
        pair low = ((global const pair *)from)[0], high = ((global const pair *)from)[1];
        return (quad)(low.even, high.even, low.odd, high.odd);
      }
      void store_quad(global element *to, quad x) {
        ((global pair *)to)[0] = x.s0415;
        ((global pair *)to)[1] = x.s2637;
      }
      value from_real(real x) { return (value)(x, 0); }
      real real_part(value x) { return x.x; }
      real imaginary_part(value x) { return x.y; }
      value conjugate_if(bool wanted, value x) { return (value)(x.x, wanted ? -x.y : x.y); }
      bool is_zero(value x) { return x.x == 0 && x.y == 0; }
      value multiply(value a, value b) { return (value)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
      value multiply_add(value a, value b, value c) {
        return (value)(mad(-a.y, b.y, mad(a.x, b.x, c.x)), mad(a.y, b.x, mad(a.x, b.y, c.y)));
      }
      // A product with 1 would spread an infinity in one part to the other, as NaN.
      value add_scaled(value beta, value old, value x) {
        return is_zero(beta - from_real(1)) ? old + x : multiply_add(beta, old, x);
      }
      // Scaled first, since the squared modulus overflows long before the quotient does.
      value divide(value a, value b) {
        real scale = fmax(fabs(b.x), fabs(b.y));
        value unit = b / scale;
        return multiply(a / scale, conjugate_if(true, unit)) / dot(unit, unit);
      }
      quad make_quad(value a, value b, value c, value d) { return (quad)(a.x, b.x, c.x, d.x, a.y, b.y, c.y, d.y); }
      quad spread(value x) { return (quad)((pair)(x.x), (pair)(x.y)); }
      quad conjugate_quad_if(bool wanted, quad x) { return (quad)(x.lo, x.hi * (real)(wanted ? -1 : 1)); }
      quad multiply_add_quad(quad a, quad b, quad c) {
        return (quad)(mad(-a.hi, b.hi, mad(a.lo, b.lo, c.lo)), mad(a.hi, b.lo, mad(a.lo, b.hi, c.hi)));
      }
      quad add_scaled_quad(value beta, quad old, quad x) {
        return is_zero(beta - from_real(1)) ? old + x : multiply_add_quad(spread(beta), old, x);
      }`,
  };
}

const PRECISIONS: Readonly<Partial<Record<Dtype, Precision>>> = {
  f16: realPrecision('f16', 'f32', 'float', HALF_STORAGE),
  f32: realPrecision('f32', 'f32', 'float', plainStorage('float')),
  f64: realPrecision('f64', 'f64', 'double', plainStorage('double')),
  c64: complexPrecision('c64', 'f32', 'float'),
  c128: complexPrecision('c128', 'f64', 'double'),
};

/** The types for a dtype. */
export function precisionOf(dtype: Dtype): Precision {
  return PRECISIONS[dtype]!;
}
