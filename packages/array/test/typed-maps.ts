/** Only ever type-checked. */
import {
  abs,
  arange,
  astype,
  complex,
  conj,
  eye,
  full,
  map,
  mean,
  multiply,
  zeros,
  type NdArray,
} from '@warpline/array';
import type { Device, Dtype } from '@warpline/core';
import './typed-generics.js';
import './order/typed-usage.js';
import './reduce/typed-usage.js';

declare const device: Device;
declare const f16: NdArray<'f16'>, bf16: NdArray<'bf16'>, f32: NdArray<'f32'>, f64: NdArray<'f64'>;
declare const i32: NdArray<'i32'>, c64: NdArray<'c64'>, some: NdArray<'f32' | 'f64'>, many: NdArray<'f32'>[];
declare const any: NdArray;

/** Passes only for exactly that dtype. */
declare function has<Wanted extends Dtype>(): <T extends Wanted>(
  x: NdArray<T>,
  ...wrong: [Wanted] extends [T] ? [] : [never]
) => void;

has<'f32'>()(map((a, b, c) => a * b + c, [f32, i32, 2]));
has<'f32'>()(map((a, b) => a + b, [f16, bf16]));
has<'f16'>()(map((a) => a, [f16, 1]));
has<'f64'>()(map((a, b, t) => t.rsqrt(a + b), [f32, f64], { stream: device.stream }));
has<'f32' | 'f64'>()(map((a) => a, [some, f16]));
has<'f32'>()(map((a, b) => a + b, many));
has<'f32'>()(map((a) => -a, f32));
const centred = map((value, m) => value - m, [f32, mean(f32, { axis: 0 })]);
has<'f32'>()(centred);
const nested = map((a, b, c) => a + b + c, [f16, map((a) => -a, [f16]), abs(astype(i32, 'f16'))]);
has<'f16'>()(nested);
const made = map((a, b) => a + b, [zeros(device, 'f64', [2]), arange(device, 'i32', 2)]);
has<'f64'>()(made);
has<'u8'>()(map((a) => a > 0, [i32]));
has<'i64'>()(map((a) => a + 1, [i32], { dtype: 'i64' }));
has<'i32'>()(map((a) => a + 1, [i32], { out: i32 }));
has<'bf16'>()(astype(i32, 'bf16'));
has<'f32'>()(astype(any, 'f32'));
has<'c128'>()(astype(c64, 'c128'));
has<'c128'>()(complex(f32, f64));
has<'c64'>()(complex(f16, 0));
has<'f32'>()(abs(c64));
has<'c64'>()(conj(c64));
has<'c128'>()(multiply(c64, f64));
has<'c64'>()(multiply(f32, { re: 0, im: 1 }));
has<'f16'>()(multiply(2, f16));
has<'i32'>()(multiply(i32, i32));
has<'u64'>()(full(device, 'u64', [2], 1n));
has<'i32'>()(arange(device, 'i32', 2, 9, { out: i32 }));
has<'f64'>()(eye(device, 'f64', 3));

// @ts-expect-error integers need a dtype
map((a) => a + 1, [i32]);
// @ts-expect-error a function is of real numbers
map((a) => a, [c64]);
// @ts-expect-error the parameter after the operands is not a number
map((a, b) => a + b, [f32]);
// @ts-expect-error it has no grid
map((a, t) => a + t.globalId.x, [f32]);
// @ts-expect-error out has another dtype
map((a) => a, [f32], { dtype: 'f32', out: f64 });
// @ts-expect-error it would drop the imaginary parts
astype(c64, 'f32');
// @ts-expect-error the parts are floats
complex(i32, i32);
// @ts-expect-error out has another dtype
zeros(device, 'f32', [2], { out: f64 });
// @ts-expect-error a bigint is for 64-bit integers
full(device, 'f32', [2], 1n);
