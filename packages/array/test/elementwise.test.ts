import {
  abs,
  arange,
  array,
  astype,
  complex,
  conj,
  copy,
  eye,
  full,
  imag,
  map,
  multiply,
  real,
  zeros,
} from '@warpline/array';
import { DTYPE_NAMES, openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { functionOver } from '../dist/elementwise/element-function.js';
import { operandsOf } from '../dist/elementwise/operands.js';
import { draws, DRIVERS, onEach, skipSlowDraws } from './drivers.js';
import { runsOn, stored } from './elements.js';
import { countOf, encode, layouts, randomFrom, shapes, upload, valuesOf, widthOf } from './host.js';

const of = (device, dtype, values, shape) => array(device, encode(dtype, values), shape, dtype);

await onEach(DRIVERS, (fixture) => {
  it('map is right when out is the transpose of its operand, or lies across it', async () => {
    const x = of(fixture.device, 'f32', [1, 2, 3, 4, 5, 6, 7, 8, 9], [3, 3]);
    map((value) => value + 10, [x], { out: x.T });
    expect(await valuesOf(x)).toEqual([11, 14, 17, 12, 15, 18, 13, 16, 19]);
    const flat = x.reshape(-1);
    map((value) => value + 10, [flat.slice([0, 8])], { out: flat.slice([1]) });
    expect(await valuesOf(x)).toEqual([11, 21, 24, 27, 22, 25, 28, 23, 26]);
  });

  it('an element outside an array of the function is 0', async () => {
    const x = of(fixture.device, 'i32', [1, 3, -1, 2 ** 30]);
    expect(await valuesOf(map((at) => [4, 5, 6][at], [x], { dtype: 'i32' }))).toEqual([5, 0, 0, 0]);
  });

  it('the magnitude of a complex number neither overflows nor vanishes', async () => {
    const sizes = await valuesOf(abs(of(fixture.device, 'c64', [3e30, -4e30, 3e-30, 4e-30, 0, 0])));
    expect(sizes[0] / 5e30).toBeCloseTo(1, 5);
    expect(sizes[1] / 5e-30).toBeCloseTo(1, 5);
    expect(sizes[2]).toBe(0);
  });

  it('the complex functions agree with their definitions over any views', async () => {
    skipSlowDraws(fixture.device);
    const { device } = fixture;
    const cases = [fc.constantFrom('f32', 'f64'), shapes({ most: 300, mostRank: 2 }), layouts, fc.nat()];
    const property = fc.asyncProperty(...cases, async (part, shape, layout, seed) => {
      const random = randomFrom(seed);
      const [re, im] = [0, 1].map(() =>
        Array.from({ length: countOf(shape) }, () => 1 + Math.floor(random() * 99)),
      );
      const z = complex(upload(device, part, shape, re, layout), upload(device, part, shape, im));
      const w = upload(
        device,
        z.dtype,
        shape,
        im.flatMap((value, at) => [value, -re[at]]),
        layout,
      );
      const product = multiply(conj(z), w);
      expect(await valuesOf(imag(product))).toEqual(re.map((value, at) => -(value ** 2) - im[at] ** 2));
      expect(await valuesOf(real(w))).toEqual(im);
    });
    await fc.assert(property, draws(runsOn(device, { cpu: 6, gpu: 4, software: 1 })));
  });

  it('arange counts as JavaScript does, and a replay makes each array again', async () => {
    const { device } = fixture;
    const graph = device.stream.capture(() => [
      arange(device, 'f32', -1, 1, 0.1),
      zeros(device, 'u8', [3]),
      full(device, 'f16', [3], 1.5),
      eye(device, 'u32', 2, 3),
    ]);
    const expected = [
      Array.from({ length: 20 }, (_, i) => Math.fround(-1 + i * 0.1)),
      [0, 0, 0],
      [1.5, 1.5, 1.5],
      [1, 0, 0, 0, 1, 0],
    ];
    for (let turn = 0; turn < 2; turn++) {
      device.stream.replay(graph);
      expect(await Promise.all(graph.result.map(valuesOf))).toEqual(expected);
      for (const each of graph.result) full(device, each.dtype, each.shape, 7, { out: each });
    }
    graph.dispose();
  });
});

describe('on any device', async () => {
  const device = await openDevice([cpu({ mode: 'basic' })]);
  afterAll(() => device.close());
  const one = (dtype, value = 1) => full(device, dtype, [1], value);
  const described = async (x) => [x.dtype, ...(await valuesOf(x))];

  it("map gives u8 for a boolean, and otherwise the widest float array's dtype", () => {
    const dtypeOf = (...dtypes) =>
      map(
        (a, b) => a + b,
        dtypes.map((dtype) => (dtype ? one(dtype) : 0.5)),
      ).dtype;
    expect([
      dtypeOf('f16', 'i64'),
      dtypeOf('bf16', 0),
      dtypeOf('f16', 'bf16'),
      dtypeOf('f32', 'f64'),
    ]).toEqual(['f16', 'bf16', 'f32', 'f64']);
    expect(map((a) => a > 0, one('i8')).dtype).toBe('u8');
    expect(map((a) => a > 0, [one('i8')], { dtype: 'f32' }).dtype).toBe('f32');
    expect(() => map((a) => a + 1, [one('i8')])).toThrow("the result needs a dtype. Give dtype: 'i8'");
  });

  it('a number is an f32 unless an array or the result is f64, and a 64-bit integer is its Number', async () => {
    const second = (x, options) => map((_, number) => number, [x, 0.1], options).item();
    expect(await second(one('f32'))).toBe(Math.fround(0.1));
    expect([await second(one('f64')), await second(one('u8'), { dtype: 'f64' })]).toEqual([0.1, 0.1]);
    const large = -(2n ** 60n) - 129n;
    expect(await map((sum) => sum / 3, [one('i64', large)], { dtype: 'f64' }).item()).toBe(Number(large) / 3);
  });

  it('t follows the operands', async () => {
    const fn = (x, y, t) => t.length(t.vec2f(x, y)) * t.rsqrt(4) + t.i32(x / 2);
    expect(await map(fn, [one('f32', 3), 4]).item()).toBeCloseTo(3.5, 5);
  });

  it('a text is compiled once, while few are in use, whatever its numbers are', () => {
    const x = one('f32');
    const find = (text, number = 0) =>
      functionOver('map', new Function(`return ${text}`)(), operandsOf('map', [x, number]));
    const [hot, cold] = [find('(a, b) => a - b'), find('(a, b) => b - a')];
    for (let turn = 0; turn < 520; turn++) {
      find(`() => ${turn}`);
      expect(find('(a, b) => a - b', turn / 3)).toBe(hot);
    }
    expect(find('(a, b) => b - a')).not.toBe(cold);
  });

  it('multiply promotes, takes numbers and pairs, and wraps integers', async () => {
    const z = of(device, 'c64', [Infinity, 2]);
    expect(await described(multiply(z, 3))).toEqual(['c64', Infinity, 6]);
    expect(await described(multiply(one('f64', 2), z))).toEqual(['c128', Infinity, 4]);
    expect(await described(multiply({ re: 2, im: 3 }, one('c64', { re: 4, im: 5 })))).toEqual([
      'c64',
      -7,
      22,
    ]);
    expect(await described(multiply(one('i8', 3), one('f16', 0.5)))).toEqual(['f16', 1.5]);
    expect(await described(multiply(one('i8', 100), one('i8', 2)))).toEqual(['i8', -56]);
    const large = 2n ** 31n + 1n;
    expect(await described(multiply(one('i64', large), one('i64', -large)))).toEqual(['i64', -(large ** 2n)]);
  });

  it('the complex functions take real arrays', async () => {
    const x = of(device, 'i8', [-128, -3, 4]);
    const results = await Promise.all([abs, real, imag, conj].map((fn) => valuesOf(fn(x))));
    expect(results).toEqual([
      [-128, 3, 4],
      [-128, -3, 4],
      [0, 0, 0],
      [-128, -3, 4],
    ]);
    expect(await valuesOf(abs(of(device, 'bf16', [-0, -1.5])))).toEqual([0, 1.5]);
    expect(await described(complex(2, one('f16', 3)))).toEqual(['c64', 2, 3]);
  });

  it('full and eye fill any view of any dtype, and nothing else', async () => {
    for (const [layout, dtype] of DTYPE_NAMES.entries()) {
      const parts = (values) =>
        Array.from(
          values.flatMap((value) => [value, 0].slice(0, widthOf(dtype))),
          Number,
        );
      const out = upload(device, dtype, [2, 3], parts([9, 9, 9, 9, 9, 9]), layout);
      eye(device, dtype, 2, 3, { out });
      full(device, dtype, [2], 5, { out: out.slice(null, 2) });
      expect((await valuesOf(out)).map(Number)).toEqual(parts([1, 0, 5, 0, 1, 5]));
    }
    expect([eye(device, 'f32', 2, {}).shape, eye(device, 'f32', 0, 3).shape]).toEqual([
      [2, 2],
      [0, 3],
    ]);
    expect(zeros(device, 'c128', []).shape).toEqual([]);
  });

  it('arange has the elements of a loop', async () => {
    const numbers = fc.integer({ min: -1000, max: 1000 });
    const cases = [fc.constantFrom('i16', 'i64', 'f16', 'f64'), numbers, numbers, numbers.filter(Boolean)];
    const property = fc.asyncProperty(...cases, async (dtype, start, stop, stride) => {
      const step = dtype.startsWith('f') ? stride / 7 : stride;
      const length = Math.max(0, Math.ceil((stop - start) / step));
      const expected = Array.from({ length }, (_, i) => stored(dtype, start + i * step));
      expect(await valuesOf(arange(device, dtype, start, stop, step))).toEqual(expected);
    });
    await fc.assert(property, draws(40));
    const out = zeros(device, 'i16', [3, 2]).slice(null, 1);
    expect(await valuesOf(arange(device, 'i16', 3, { out }))).toEqual([0, 1, 2]);
    expect(await valuesOf(arange(device, 'i16', 4, 7, { out }))).toEqual([4, 5, 6]);
  });

  it('refuses bad input at the call, names the cause and writes nothing', async () => {
    const other = await openDevice([cpu({ mode: 'basic' })]);
    const [out, gone] = [full(device, 'f32', [2], 7), one('f32')];
    gone.dispose();
    const scale = Number(process.pid);
    const refused = [
      [
        () => map((value) => value * scale, [out], { out }),
        /'scale' is not defined.*as an operand.*\n.*value \* scale/,
      ],
      [
        () => map((a, b) => a + b, [out, zeros(device, 'f32', [3])], { out }),
        'the shapes [2] and [3] do not broadcast',
      ],
      [
        () => map((a, b) => a + b, [out, zeros(other, 'f32', [2])], { out }),
        'operand 2 is on another device',
      ],
      [() => map((a, b) => a + b, [out, gone], { out }), 'map: operand 2 has been disposed'],
      [() => map((a, b) => a + b, [out, 1n], { out }), 'operand 2 must be an array or a number'],
      [() => map((a) => a, [1], { out }), 'no operand is an array'],
      [() => map(out, (a) => a), 'Check the order of the arguments'],
      [() => map('a + 1', [out]), "needs a function, but got 'a + 1'"],
      [() => map(Math.exp, [out]), 'built-in function has no text'],
      [() => map((a) => a, [one('c64')]), 'not c64. Use real()'],
      [() => map((a) => a, [out], { dtype: 'float32' }), "but is 'float32'"],
      [() => map((a) => a, [out], { dtype: 'i32', out }), 'out is f32 [2], but the result is i32 [2]'],
      [() => map((a) => a, [out], { dType: 'i32' }), "The nearest is 'dtype'"],
      [() => map((a) => a, [one('f32').broadcastTo([2 ** 20, 2 ** 20])]), 'over 2³¹ elements'],
      [() => astype(one('c64'), 'f32'), 'would drop the imaginary parts'],
      [() => complex(one('i32'), 0), 'must be real floats, but one is i32'],
      [() => multiply(one('i32'), 2), 'needs another of that dtype'],
      [() => full(device, 'u8', [0], 256), 'a whole number from 0 to 255 for u8, but is 256'],
      [() => full(device, 'f32', [2], '1', { out }), "must be a number for f32, but is '1'"],
      [() => zeros(device, [2], 'f32'), 'zeros: the dtype must be'],
      [() => eye(device, 'f32', -1), 'eye: rows must be a whole number'],
      [() => arange(device, 'u8', 300), 'the last element must be a whole number from 0 to 255'],
      [() => arange(device, 'i32', 0, 3, 0.5), 'the step must be a whole number'],
      [() => arange(device, 'f32', 0, 3, 0), 'the step is 0'],
      [() => arange(device, 'f32', NaN), 'the stop must be a finite number'],
    ];
    for (const [call, message] of refused) expect(call).toThrow(message);
    expect(await valuesOf(copy(out))).toEqual([7, 7]);
    await other.close();
  });
});
