/** Givens rotations. They are made on the device, so that a sweep of them never waits for the host. */
import {
  scalarArgument,
  scalarCode,
  template,
  type MapOperation,
  type ScalarSource,
  type StoredScalar,
} from '@warpline/kit';
import { routine } from '../call.js';
import { checkAllApart } from '../operands/overlap.js';
import { realScalarOperand, type RealScalar } from '../operands/scalar.js';
import { DTYPES, REAL_DTYPES, type BlasDtype, type RealDtype, type RealOf } from '../dtypes.js';
import { mapChecked, type InOrder, type TwoVectors } from './level1.js';
import type { BufferLike } from '../views/strided.js';

/** Each is a buffer whose first element is used. */
export interface RotgArguments<T extends BlasDtype = BlasDtype> {
  /** Becomes the rotated value. */
  readonly a: BufferLike<T>;
  /** If real, it becomes a number from which `c` and `s` can be rebuilt. */
  readonly b: BufferLike<NoInfer<T>>;
  readonly c: BufferLike<RealOf<NoInfer<T>>>;
  readonly s: BufferLike<NoInfer<T>>;
}

export interface RotmgArguments<T extends RealDtype = RealDtype> {
  /** The first elements of `d1`, `d2` and `x1` are updated. */
  readonly d1: BufferLike<T>;
  readonly d2: BufferLike<NoInfer<T>>;
  readonly x1: BufferLike<NoInfer<T>>;
  readonly y1: RealScalar<NoInfer<T>>;
  /** Receives a flag, then those of h11, h21, h12 and h22 that the flag does not imply. */
  readonly param: BufferLike<NoInfer<T>>;
}

export interface RotArguments<T extends BlasDtype = BlasDtype> extends TwoVectors<T> {
  readonly c: RealScalar<NoInfer<T>>;
  readonly s: RealScalar<NoInfer<T>>;
}

export interface RotmArguments<T extends RealDtype = RealDtype> extends TwoVectors<T> {
  /** The five elements that `rotmg` fills. */
  readonly param: BufferLike<NoInfer<T>>;
}

const REAL_GIVENS = `
  bool a_leads = fabs(f) > fabs(g);
  real r = copysign(hypot(f, g), a_leads ? f : g), cosine = 1, sine = 0, z = 0;
  if (g == 0) r = f;
  else if (f == 0) cosine = 0, sine = z = 1;
  else {
    // Scaled first, since r may overflow.
    int exponent = ilogb(fmax(fabs(f), fabs(g)));
    real u = ldexp(f, -exponent), v = ldexp(g, -exponent), length = copysign(hypot(u, v), r);
    cosine = u / length;
    sine = v / length;
    z = a_leads ? sine : cosine != 0 ? 1 / cosine : 1;
  }
  store(b, z);`;

const COMPLEX_GIVENS = `
  value r = f, sine = 0;
  real cosine = 1;
  if (!is_zero(g)) {
    // Scaled first, since the moduli may overflow.
    int exponent = ilogb(fmax(fmax(fabs(f.x), fabs(f.y)), fmax(fabs(g.x), fabs(g.y))));
    value u = ldexp(f, -exponent), v = ldexp(g, -exponent), phase = from_real(1);
    real modulus = hypot(u.x, u.y), length = hypot(modulus, hypot(v.x, v.y));
    if (!is_zero(f)) {
      phase = ldexp(f, -ilogb(fmax(fabs(f.x), fabs(f.y))));
      phase /= hypot(phase.x, phase.y);
    }
    cosine = modulus / length;
    sine = multiply(phase, conjugate_if(true, v)) / length;
    r = ldexp(phase * length, exponent);
  }`;

const givensKernel = template<undefined>(
  'rotg',
  ({ complex }) => `
    kernel void rotg(global element *a, global element *b, global real_element *c, global element *s) {
      value f = load(a), g = load(b);
      ${complex ? COMPLEX_GIVENS : REAL_GIVENS}
      store(a, r);
      store_real(c, cosine);
      store(s, sine);
    }`,
);

const modifiedGivensKernel = template<ScalarSource>('rotmg', ({ dtype, realDtype }, source) => {
  const y1 = scalarCode('y1', source);
  return `
    typedef ${realDtype === 'f64' ? 'double2' : 'float2'} real2;

    // The weights are kept within a factor of GAMMA squared of 1, which f16 must be able to hold.
    enum { GAMMA = ${dtype === 'f16' ? 64 : 4096} };

    real rescaling(real weight) {
      real size = fabs(weight);
      if (size == 0 || !isfinite(size)) return 1;
      return size <= (real)1 / (GAMMA * GAMMA) ? (real)1 / GAMMA : size >= GAMMA * GAMMA ? GAMMA : 1;
    }

    kernel void rotmg(global element *d1_at, global element *d2_at, global element *x1_at, ${y1.parameter}, global element *param) {
      ${y1.definition}
      real d1 = load(d1_at), d2 = load(d2_at), x1 = load(x1_at);
      real p1 = d1 * x1, p2 = d2 * y1, q1 = p1 * x1, q2 = p2 * y1;
      if (d1 >= 0 && p2 == 0) {
        store(param, -2);
        return;
      }

      bool x_leads = fabs(q1) > fabs(q2);
      real flag = x_leads ? 0 : 1;
      real2 top = x_leads ? (real2)(1, p2 / p1) : (real2)(p1 / p2, 1);
      real2 bottom = x_leads ? (real2)(-y1 / x1, 1) : (real2)(-1, x1 / y1);
      real determinant = top.x * bottom.y - top.y * bottom.x;
      real2 weights = (x_leads ? (real2)(d1, d2) : (real2)(d2, d1)) / determinant;
      x1 = (x_leads ? x1 : y1) * determinant;
      if (d1 < 0 || (x_leads ? !(determinant > 0) : q2 < 0)) {
        flag = -1;
        top = bottom = weights = 0;
        x1 = 0;
      }

      for (real by = rescaling(weights.x); by != 1; by = rescaling(weights.x)) {
        flag = -1;
        weights.x /= by * by;
        top *= by;
        x1 *= by;
      }
      for (real by = rescaling(weights.y); by != 1; by = rescaling(weights.y)) {
        flag = -1;
        weights.y /= by * by;
        bottom *= by;
      }

      store(d1_at, weights.x);
      store(d2_at, weights.y);
      store(x1_at, x1);
      store(param, flag);
      if (flag != 0) store(param + 1, top.x), store(param + 4, bottom.y);
      if (flag != 1) store(param + 2, bottom.x), store(param + 3, top.y);
    }`;
});

const ROTATE: MapOperation = {
  vectors: { x: 'inout', y: 'inout' },
  distinct: true,
  body: 'value was = x; x = real_part(c) * x + real_part(s) * y; y = real_part(c) * y - real_part(s) * was;',
};

const ROTATE_MODIFIED: MapOperation = {
  vectors: { x: 'inout', y: 'inout' },
  distinct: true,
  setup: `
    real flag = param;
    if (flag == -2) return;
    real h11 = flag == 0 ? 1 : load(given_param + 1), h22 = flag == 0 ? 1 : load(given_param + 4);
    real h21 = flag > 0 ? -1 : load(given_param + 2), h12 = flag > 0 ? 1 : load(given_param + 3);`,
  body: 'value was = x; x = h11 * x + h12 * y; y = h21 * was + h22 * y;',
};

export const rotg = routine(DTYPES, 'a', (call, { a, b, c, s }: RotgArguments) => {
  const { precision, executor } = call;
  const cosine = call.buffer('c', c, 1, precision.realElementDtype);
  const args = { a: call.buffer('a', a, 1), b: call.buffer('b', b, 1), c: cosine, s: call.buffer('s', s, 1) };
  checkAllApart(call, args);
  executor.launch(givensKernel(precision, undefined), { global: 1 }, Object.values(args));
});

export const rotmg = routine(REAL_DTYPES, 'd1', (call, { d1, d2, x1, y1, param }: RotmgArguments) => {
  const { precision, executor } = call;
  const scalar = realScalarOperand(call, 'y1', y1);
  const outputs = {
    d1: call.buffer('d1', d1, 1),
    d2: call.buffer('d2', d2, 1),
    x1: call.buffer('x1', x1, 1),
    param: call.buffer('param', param, 5),
  };
  checkAllApart(call, outputs);
  executor.launch(modifiedGivensKernel(precision, scalar.source), { global: 1 }, [
    outputs.d1,
    outputs.d2,
    outputs.x1,
    scalarArgument(precision, scalar),
    outputs.param,
  ]);
});

export const rot = routine(DTYPES, 'x', (call, args: RotArguments & InOrder) => {
  const scalars = { c: realScalarOperand(call, 'c', args.c), s: realScalarOperand(call, 's', args.s) };
  mapChecked(call, ROTATE, scalars, args);
});

export const rotm = routine(REAL_DTYPES, 'x', (call, args: RotmArguments & InOrder) => {
  const param: StoredScalar = { source: 'device', storage: call.buffer('param', args.param, 5) };
  mapChecked(call, ROTATE_MODIFIED, { param }, args);
});
