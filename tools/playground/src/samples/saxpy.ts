import {
  defineKernel,
  f32,
  i32,
  inout,
  input,
  output,
} from '@warpline/core/kernel';

export const saxpy = defineKernel(
  { n: i32, a: f32, x: input(f32), y: inout(f32) },
  ({ n, a, x, y }, t) => {
    const i = t.globalId.x;
    if (i < n) y[i] += a * x[i];
  },
);

export const decay = defineKernel(
  { rate: f32, y: output(f32) },
  ({ rate, y }, t) => {
    const i = t.globalId.x;
    y[i] = Math.exp(-rate * i);
    if (i < 3) console.log('element', i, 'is', y[i]);
  },
);
