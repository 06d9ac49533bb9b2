// Checked, never run: a test compiles it against the built declarations.
import {
  any,
  argmin,
  cumulativeSum,
  map,
  max,
  mean,
  reduce,
  scan,
  sum,
  variance,
  type NdArray,
} from '@warpline/array';

type Same<A, B> = [A, B] extends [B, A] ? true : false;
declare function dtype<Wanted>(): <X extends NdArray>(
  x: X,
  ...proof: Same<X['dtype'], Wanted> extends true ? [] : [never]
) => void;

declare const [floats, halves, ints, bytes, pairs]: [
  NdArray<'f32'>,
  NdArray<'f16'>,
  NdArray<'i32'>,
  NdArray<'u8'>,
  NdArray<'c64'>,
];

dtype<'f16'>()(sum(halves));
dtype<'i64'>()(sum(ints, { axis: [0, 1], keepDims: true }));
dtype<'u32'>()(sum(bytes, { dtype: 'u32' }));
dtype<'c64'>()(sum(pairs, { out: pairs }));
dtype<'u64'>()(sum(floats, { of: (x) => x > 0 }));
dtype<'f32'>()(sum([halves, floats, 2], { of: (a, b, c) => a * b + c, out: floats }));
dtype<'i32'>()(sum([ints, ints], { of: (a, b) => a * b, dtype: 'i32' }));
dtype<'u64'>()(sum(floats, { of: (x) => x > 0, out: cumulativeSum(bytes) }));
dtype<'f32'>()(max(floats, { of: (x) => Math.abs(x) }));
dtype<'f32'>()(map((x, m, s) => (x - m) / s, [floats, mean(floats, { axis: 0 }), max(floats)]));
dtype<'u8'>()(max(bytes));
dtype<'f32'>()(mean(ints));
dtype<'f32'>()(mean(ints, { of: (x) => x / 2 }));
dtype<'f64'>()(mean(ints, { dtype: 'f64' }));
dtype<'f32'>()(variance(pairs, { correction: 1 }));
dtype<'u32'>()(argmin([floats, floats], { of: (a, b) => (a - b) ** 2 }));
dtype<'u8'>()(any(ints, { of: (x) => x > 0 }));
dtype<'i32'>()(reduce((a, b) => a ^ b, ints, { identity: 0 }));
dtype<'u64'>()(cumulativeSum(bytes));
dtype<'f32'>()(scan((a, b) => a * b, bytes, { identity: 1, dtype: 'f32' }));

// @ts-expect-error The helper tells dtypes apart.
dtype<'i32'>()(sum(ints));
// @ts-expect-error The sum has 64 bits.
sum(ints, { out: ints });
// @ts-expect-error So has this one.
cumulativeSum(ints, { out: ints });
// @ts-expect-error The variable does not choose the dtype.
export const wrong: NdArray<'f32'> = sum(ints);
// @ts-expect-error A function of integers needs a dtype.
sum(ints, { of: (x) => x / 2 });
// @ts-expect-error A count has 64 bits.
sum(floats, { of: (x) => x > 0, out: floats });
// @ts-expect-error There is one operand.
sum(floats, { of: (a: number, b: number) => a * b });
// @ts-expect-error Complex numbers have no order.
max(pairs);
// @ts-expect-error A mean is a fraction.
mean(ints, { dtype: 'i32' });
// @ts-expect-error It needs an identity.
reduce((a, b) => a + b, floats, {});
