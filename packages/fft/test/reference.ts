/** The definition of each transform, as a direct sum in f64 with compensation, and a check of the library against it. */
import { array } from '@warpline/array';
import * as library from '@warpline/fft';
import { expect } from 'vitest';
import { countOf, randomFrom, upload, widthOf } from '../../array/test/host.js';

/** The terms that one check may add up. A larger result is sampled. */
const TERMS = 4e5;
const LEAST_SAMPLES = 10;

function rootsOf(order) {
  const [cos, sin] = [new Float64Array(order), new Float64Array(order)];
  for (let k = 0; 2 * k <= order; k++) {
    // Each angle is measured from the nearest axis, where it is small and so nearly exact.
    const angleOf = (quarters) => (Math.PI * Math.abs(4 * k - quarters * order)) / (2 * order);
    if (8 * k <= order) [cos[k], sin[k]] = [Math.cos(angleOf(0)), Math.sin(angleOf(0))];
    else if (8 * k > 3 * order) [cos[k], sin[k]] = [-Math.cos(angleOf(2)), Math.sin(angleOf(2))];
    else [cos[k], sin[k]] = [Math.sign(order - 4 * k) * Math.sin(angleOf(1)), Math.cos(angleOf(1))];
    if (k > 0) [cos[order - k], sin[order - k]] = [cos[k], -sin[k]];
  }
  return { cos, sin };
}

const stridesOf = (shape) => shape.map((_, axis) => countOf(shape.slice(axis + 1)));

/** What a call means, by NumPy's rules. */
export function meaningOf(name, shape, { n, axis = -1, s, axes, norm = 'backward' } = {}) {
  const [isInverse, isReal] = [name.startsWith('i'), name.includes('r')];
  const listed = name.endsWith('n')
    ? (axes ?? [...shape.keys()].slice(s ? shape.length - s.length : 0))
    : [axis];
  const parts = listed.map((each, at) => {
    const own = (each + shape.length) % shape.length;
    const isHalf = isReal && at === listed.length - 1;
    const length = s?.[at] ?? n ?? (isHalf && isInverse ? 2 * (shape[own] - 1) : shape[own]);
    const [half, isMirrored] = [Math.floor(length / 2) + 1, isHalf && isInverse];
    const terms = Math.min(shape[own], isMirrored ? half : length);
    return { axis: own, length, terms, isMirrored, made: isHalf && !isInverse ? half : length };
  });
  const order = countOf(parts.map(({ length }) => length));
  const scale = norm === 'ortho' ? order ** -0.5 : (norm === 'backward') === isInverse ? 1 / order : 1;
  const resultShape = parts.reduce((lengths, part) => lengths.with(part.axis, part.made), shape);
  return { parts, order, scale, resultShape, sign: isInverse ? 1 : -1, isRealResult: isReal && isInverse };
}

/** Gives the function for one element of the result, by its place in row-major order. */
function definitionOf({ parts, order, scale, resultShape, sign }, shape, values, width) {
  const { cos, sin } = rootsOf(order);
  const [strides, resultStrides] = [stridesOf(shape), stridesOf(resultShape)];
  return (place) => {
    const index = resultShape.map((length, axis) => Math.floor(place / resultStrides[axis]) % length);
    const sums = new Float64Array(4);
    const accumulate = (at, term) => {
      const sum = sums[at] + term;
      const taken = sum - sums[at];
      sums[at + 1] += sums[at] - (sum - taken) + (term - taken);
      sums[at] = sum;
    };
    const visit = (depth, at, phase, weight) => {
      if (depth === parts.length) {
        const [re, im] = [weight * values[width * at], width === 2 ? weight * values[2 * at + 1] : 0];
        accumulate(0, re * cos[phase] - sign * im * sin[phase]);
        return accumulate(2, im * cos[phase] + sign * re * sin[phase]);
      }
      const { axis, length, terms, isMirrored } = parts[depth];
      const [turn, stride] = [index[axis] * (order / length), strides[axis]];
      for (let i = 0; i < terms; i++, phase += phase + turn < order ? turn : turn - order)
        visit(depth + 1, at + i * stride, phase, isMirrored && i > 0 && 2 * i < length ? 2 * weight : weight);
    };
    const isBatch = (axis) => parts.every((part) => part.axis !== axis);
    visit(
      0,
      index.reduce((at, i, axis) => at + (isBatch(axis) ? i * strides[axis] : 0), 0),
      0,
      1,
    );
    return [scale * (sums[0] + sums[1]), scale * (sums[2] + sums[3])];
  };
}

function energyOf(values) {
  let energy = 0;
  for (let at = 0; at < values.length; at++) energy += values[at] ** 2;
  return energy;
}

/** Holds a result to the bound 2·ε·log₂(2n) on its relative error in the norm. */
export function expectTransform(name, options, x, values, result, actual) {
  const meaning = meaningOf(name, x.shape, options);
  const { parts, order, scale, resultShape, isRealResult } = meaning;
  const isSingle = /^(b?f16|f32|c64)$/.test(x.dtype);
  const dtype = isRealResult ? (isSingle ? 'f32' : 'f64') : isSingle ? 'c64' : 'c128';
  expect([result.dtype, result.shape]).toEqual([dtype, resultShape]);
  const [count, width] = [countOf(resultShape), widthOf(dtype)];
  if (count === 0) return;

  const elementOf = definitionOf(meaning, x.shape, values, widthOf(x.dtype));
  const samples = Math.min(count, Math.max(LEAST_SAMPLES, Math.floor(TERMS / order)));
  const random = randomFrom(count);
  let error = 0;
  for (let sample = 0; sample < samples; sample++) {
    const place =
      samples === count ? sample : ([0, count - 1, count >> 1][sample] ?? Math.floor(random() * count));
    const expected = elementOf(place);
    for (let part = 0; part < width; part++) error += (actual[width * place + part] - expected[part]) ** 2;
  }
  const energy = energyOf(actual);
  const bound = 2 * (isSingle ? 2 ** -23 : 2 ** -52) * Math.log2(2 * order);
  const label = `${name} of ${x.dtype} [${x.shape}]`;
  expect(Math.sqrt(error / samples), label).toBeLessThanOrEqual(bound * Math.sqrt(energy / count));
  // Parseval's theorem sees the elements that were not sampled.
  if (!name.includes('r') && energy > 0 && parts.every(({ axis, terms }) => terms === x.shape[axis]))
    expect(energy / (order * scale ** 2 * energyOf(values)), label).toBeCloseTo(1, isSingle ? 5 : 10);
}

/** Noise in a dtype, as it is stored. */
export function noiseOf(dtype, count, seed) {
  const random = randomFrom(seed);
  const values = new (dtype === 'f32' || dtype === 'c64' ? Float32Array : Float64Array)(
    count * widthOf(dtype),
  );
  for (let at = 0; at < values.length; at++) values[at] = 2 * random() - 1 + random() * 2 ** -32;
  return values;
}

/** One call on noise. `layout` and `outLayout` are as for `upload`, and with no `outLayout` there is no `out`. */
export async function checkCall(device, { name, dtype, shape, options = {}, layout = 0, outLayout }) {
  const values = noiseOf(dtype, countOf(shape), countOf(shape) + 1);
  const x = layout ? upload(device, dtype, shape, values, layout) : array(device, values, shape, dtype);
  const { resultShape, isRealResult } = meaningOf(name, shape, options);
  const resultDtype = (values instanceof Float32Array ? ['c64', 'f32'] : ['c128', 'f64'])[
    Number(isRealResult)
  ];
  const poison = () => Array(countOf(resultShape) * widthOf(resultDtype)).fill(NaN);
  const out =
    outLayout === undefined ? undefined : upload(device, resultDtype, resultShape, poison(), outLayout);
  const memoryOf = async (view) => new Uint8Array((await view.buffer.read()).buffer);
  const before = out && (await Promise.all([x, out].map(memoryOf)));

  const result = library[name](x, { ...options, ...(out && { out }) });
  const actual = await result.read();
  expectTransform(name, options, x, values, result, actual);
  if (out) {
    expect(result).toBe(out);
    out.write(actual.fill(NaN));
    const after = await Promise.all([x, out].map(memoryOf));
    expect(
      after.map((bytes, at) => Buffer.compare(bytes, before[at])),
      'other memory is unchanged',
    ).toEqual([0, 0]);
  }
  for (const each of [x, result]) each.dispose();
}
