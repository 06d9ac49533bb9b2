/** Only ever type-checked, with typed-maps.ts. */
import {
  argsort,
  bincount,
  compress,
  concat,
  put,
  scatterAdd,
  searchsorted,
  sort,
  take,
  topK,
  type NdArray,
} from '@warpline/array';

declare const f16: NdArray<'f16'>,
  f32: NdArray<'f32'>,
  c64: NdArray<'c64'>,
  i8: NdArray<'i8'>,
  u64: NdArray<'u64'>;

export const halves: NdArray<'f16'>[] = [
  sort(f16, { out: f16 }),
  topK(f16, 1).values,
  take(f16, u64),
  put(f16, i8, 1),
  scatterAdd(f16, argsort(f32), f16),
  bincount(i8, { length: 1, weights: f16 }),
  concat([f16, f16]),
  concat([f16].map((each) => each)),
  await compress(i8, f16),
];
export const indices: NdArray<'u32'>[] = [
  argsort(f16),
  topK(i8, 1).indices,
  searchsorted(u64, 1n),
  bincount(i8, { length: 1 }),
];
export const sums: NdArray<'i64'> = bincount(i8, { length: 1, weights: i8 });
put(c64, i8, { re: 1, im: 0 });

// @ts-expect-error Complex numbers have no order.
sort(c64);
// @ts-expect-error Indices are integers.
take(f32, f32);
// @ts-expect-error The values have the array's dtype.
put(f32, i8, f16);
// @ts-expect-error So do those that are searched for.
searchsorted(f32, f16);
// @ts-expect-error Indices come as u32.
argsort(f32, { out: f32 });
// @ts-expect-error The number of bins must be given.
bincount(i8, {});
// @ts-expect-error Only arrays of one dtype are joined.
concat([f32, f16]);
