/** Arrays on the host, as plain lists in row-major order, and drawn strided views that hold them. */
import { array } from '@warpline/array';
import { formatOf, fromBfloat16, fromHalf, toBfloat16, toHalf } from '@warpline/core';
import fc from 'fast-check';

export const countOf = (shape) => shape.reduce((count, length) => count * length, 1);

/** The numbers in an element: 2 for a complex one. */
export const widthOf = (dtype) => (formatOf(dtype).component === dtype ? 1 : 2);

/** Numbers as the typed array of a dtype. Complex values are interleaved. */
export function encode(dtype, values) {
  if (dtype === 'f16') return toHalf(values);
  if (dtype === 'bf16') return toBfloat16(values);
  return formatOf(dtype).array.from(values, /^[iu]64/.test(dtype) ? BigInt : Number);
}

export function decode(dtype, data) {
  return Array.from(dtype === 'f16' ? fromHalf(data) : dtype === 'bf16' ? fromBfloat16(data) : data);
}

export const valuesOf = async (x) => decode(x.dtype, await x.read());

/** Where each element lies, in row-major order. */
export function placesOf({ shape, strides, offset }) {
  return shape.reduce(
    (places, length, axis) =>
      places.flatMap((at) => Array.from({ length }, (_, i) => at + i * strides[axis])),
    [offset],
  );
}

/** A seeded source of numbers in [0, 1). */
export function randomFrom(seed) {
  let state = seed >>> 0;
  return () => {
    let bits = (state = (state + 0x9e3779b9) >>> 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** A whole number whose logarithm is uniform, so that it falls on both sides of every threshold. */
export const lengths = (least, most) =>
  fc
    .noBias(fc.integer({ min: 0, max: 2 ** 30 - 1 }))
    .map((bits) => Math.floor((least + 1) * ((most + 2) / (least + 1)) ** (bits / 2 ** 30)) - 1);

/** Shapes of up to `most` elements, of which any axis may take nearly all. */
export const shapes = ({ most, leastRank = 0, mostRank = 4, least = 0 }) =>
  fc
    .tuple(
      lengths(least, most),
      fc.noBias(fc.integer({ min: leastRank, max: mostRank })),
      fc.noBias(fc.nat()),
    )
    .map(([count, rank, seed]) => {
      const random = randomFrom(seed);
      const shares = Array.from({ length: rank }, () => random() ** 2);
      const whole = shares.reduce((sum, share) => sum + share, 0);
      const shape = shares.map((share) => Math.floor(Math.max(count, 1) ** (share / whole) + 1e-9));
      if (count === 0 && rank > 0) shape[Math.floor(random() * rank)] = 0;
      return shape;
    });

/** How a view lies in its memory, for `upload`: 0 is row-major, and any other number is a seed. */
export const layouts = fc.oneof(fc.constant(0), fc.noBias(fc.nat()));

/** A view with these values, in memory whose axes a layout permutes, reverses, steps and pads. */
export function upload(device, dtype, shape, values, layout = 0) {
  const data = encode(dtype, values);
  if (layout === 0 || shape.length === 0) return array(device, data, shape, dtype);
  const random = randomFrom(layout);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const keys = shape.map((_, axis) => axis * pick([0, 1]) + random());
  const order = [...shape.keys()].sort((a, b) => keys[a] - keys[b]);
  const steps = order.map(() => pick([1, 1, 1, 1, -1, 2]));
  const starts = order.map((axis) => (shape[axis] > 1 ? pick([0, 0, 1, 4]) : 0));
  const padded = order.map((axis, at) => starts[at] + shape[axis] * Math.abs(steps[at]));
  const width = widthOf(dtype);
  const memory = new data.constructor(countOf(padded) * width);
  new Uint8Array(memory.buffer).fill(0x5a);
  const owner = array(device, memory, padded, dtype);
  const view = owner
    .slice(...starts.map((start) => [start]))
    .slice(...steps.map((step) => [null, null, step]))
    .transpose(shape.map((_, axis) => order.indexOf(axis)));
  placesOf(view).forEach((place, index) => {
    for (let part = 0; part < width; part++) memory[place * width + part] = data[index * width + part];
  });
  owner.write(memory);
  return view;
}
