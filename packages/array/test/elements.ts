/** For tests that compare the whole memory behind large views with what JavaScript would leave there. */
import { asArray } from '@warpline/array';
import { formatOf, fromBfloat16, fromHalf, toBfloat16, toHalf } from '@warpline/core';
import { expect } from 'vitest';
import { countOf, encode, widthOf } from './host.js';

/** The choice for a device: PoCL and SwiftShader are `software`, and take long over each new kernel. */
export function runsOn({ info }, { cpu = 0, gpu = 0, software = 0 }) {
  return info.driver === 'cpu' ? cpu : info.kind === 'gpu' ? gpu : software;
}

const ONE = Object.fromEntries(
  ['i8', 'u8', 'i16', 'u16', 'i32', 'u32', 'i64', 'u64', 'f32', 'f64'].map((dtype) => [
    dtype,
    new (formatOf(dtype).array)(1),
  ]),
);

/** What an element holds once a number, or for an integer dtype a bigint, has been stored in it. */
export function stored(dtype, value) {
  if (dtype.endsWith('f16') && Number.isInteger(value) && Math.abs(value) <= 256) return value;
  if (dtype === 'f16') return fromHalf(toHalf([+value]))[0];
  if (dtype === 'bf16') return fromBfloat16(toBfloat16([+value]))[0];
  const isWide = dtype === 'i64' || dtype === 'u64';
  if (typeof value === 'bigint') ONE[dtype][0] = isWide ? value : Number(BigInt.asUintN(32, value));
  else ONE[dtype][0] = isWide ? BigInt(Number.isFinite(+value) ? Math.trunc(value) : 0) : value;
  return ONE[dtype][0];
}

/** All the numbers in a view's buffer. */
export async function memoryOf({ buffer, dtype }) {
  const data = await buffer.read();
  return dtype === 'f16' ? fromHalf(data) : dtype === 'bf16' ? fromBfloat16(data) : data;
}

/** A view over small whole numbers. Its axes may be permuted, reversed, stepped, padded and shifted, each by itself. */
export function drawnView(device, dtype, shape, random, isInOrder = false) {
  const sometimes = (chance, choices) =>
    random() < chance ? choices[Math.floor(random() * choices.length)] : 0;
  const keys = isInOrder || random() < 0.55 ? [...shape.keys()] : shape.map(random);
  const order = [...shape.keys()].sort((a, b) => keys[a] - keys[b]);
  const steps = order.map(() => sometimes(0.1, [-1, 2]) || 1);
  const starts = order.map((axis) => (shape[axis] > 8 ? sometimes(0.2, [1, 4, 16]) : 0));
  const padded = order.map((axis, at) => starts[at] + shape[axis] * Math.abs(steps[at]));
  const lead = sometimes(0.25, [1, 2, 3, 7]);
  const length = (lead + countOf(padded) + 5) * widthOf(dtype);
  const digits = encode(dtype, [...Array(61).keys()]);
  const data = new digits.constructor(length).map(() => digits[Math.floor(random() * 61)]);
  return asArray(device.upload(data, dtype))
    .slice([lead, lead + countOf(padded)])
    .reshape(padded)
    .slice(...starts.map((start) => [start]))
    .slice(...steps.map((step) => [null, null, step]))
    .transpose(shape.map((_, axis) => order.indexOf(axis)));
}

/** Visits each index of a shape, with its place in each of some views that broadcast to it. */
export function forEachPlace(shape, views, visit) {
  const strides = views.map((view) => view.broadcastTo(shape).strides);
  const places = views.map(({ offset }) => offset);
  const along = (axis) => {
    if (axis === shape.length) return visit(places);
    for (let index = 0; index < shape[axis]; index++) {
      along(axis + 1);
      for (let at = 0; at < places.length; at++) places[at] += strides[at][axis];
    }
    for (let at = 0; at < places.length; at++) places[at] -= shape[axis] * strides[at][axis];
  };
  along(0);
}

/** Far quicker than `toEqual` on long lists. */
export function expectSame(got, expected, message) {
  let at = 0;
  while (at < got.length && Object.is(got[at], expected[at])) at++;
  expect({ length: got.length, at, value: got[at] }, message).toEqual({
    length: expected.length,
    at,
    value: expected[at],
  });
}
