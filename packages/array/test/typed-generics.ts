/** Functions that are generic in their dtype, and that hand on options which may be absent. Only ever type-checked. */
import {
  abs,
  bincount,
  concat,
  cumulativeSum,
  map,
  max,
  mean,
  multiply,
  sort,
  sum,
  take,
  variance,
  type NdArray,
} from '@warpline/array';
import type { Stream } from '@warpline/core';

export function keepsItsDtype<T extends 'f32' | 'f64'>(x: NdArray<T>, labels: NdArray<'i32'>): NdArray<T>[] {
  const centred = map((value, m) => value - m, [x, mean(x, { axis: 0 })]);
  const scaled = map((value, v) => value / Math.sqrt(v), [centred, variance(centred, { axis: 0 })]);
  const odds = map((value, most) => Math.exp(value - most), [scaled, max(scaled)]);
  const softmax = map((odd, all) => odd / all, [odds, sum(odds)]);
  return [
    softmax,
    map((a) => -a, x),
    map((label, a, b) => label * a + b, [labels, x, 2], { dtype: x.dtype }),
    map((a, x, y) => a * x + y, [2, x, softmax]),
    map((a) => a, [softmax], { out: x }),
    sum(x, { out: x }),
    sum([x, centred], { of: (a, b) => a * b }),
    mean(x, { of: (a) => a * a }),
    max(x, { of: (a) => Math.abs(a) }),
    cumulativeSum(centred),
    bincount(labels, { length: 2, weights: x }),
    abs(x),
    multiply(x, 2),
    multiply(x, centred),
    concat([x, sort(softmax)]),
  ];
}

export function changesItsDtype<T extends 'i32' | 'i8', F extends 'f32' | 'f64'>(
  x: NdArray<T>,
  y: NdArray<F>,
) {
  const total: NdArray<'i64'> = sum(x, { dtype: 'i64' });
  const mask: NdArray<'u8'> = map((a) => a > 0, [y]);
  // @ts-expect-error The sum has 64 bits.
  const narrow: NdArray<T> = sum(x);
  // @ts-expect-error Integers need a dtype.
  map((a) => a + 1, [x]);
  // @ts-expect-error It may be f64.
  const single: NdArray<'f32'> = map((a) => a, [y]);
  return [total, mask, narrow, single];
}

export function handsOn(
  x: NdArray<'f32'>,
  at: NdArray<'u32'>,
  axis?: number,
  stream?: Stream,
  out?: typeof x,
) {
  const options = { axis, stream, out };
  return [sum(x, options), sort(x, options), cumulativeSum(x, options), take(x, at, options)];
}
