import { inspect } from 'node:util';
import { array, asArray, copy, scope } from '@warpline/array';
import { matrix } from '@warpline/blas';
import { DTYPE_NAMES, openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { draws, DRIVERS, onEach, skipSlowDraws } from './drivers.js';
import { countOf, encode, layouts, placesOf, shapes, upload, valuesOf, widthOf } from './host.js';

const counting = (count) => Array.from({ length: count }, (_, index) => index % 101);

await onEach(DRIVERS, (fixture) => {
  it('any view is read, written and copied, and the memory around it is left alone', async () => {
    skipSlowDraws(fixture.device);
    const cases = [fc.constantFrom(...DTYPE_NAMES), shapes({ most: 5000 }), layouts, layouts];
    const property = fc.asyncProperty(...cases, async (dtype, shape, from, to) => {
      const values = counting(countOf(shape) * widthOf(dtype));
      const x = upload(fixture.device, dtype, shape, values, from);
      expect(await x.read()).toEqual(encode(dtype, values));

      const out = upload(fixture.device, dtype, shape, values.toReversed(), to);
      const before = await out.buffer.read();
      expect(await copy(x, { out }).read()).toEqual(encode(dtype, values));
      out.write(encode(dtype, values.toReversed()));
      expect(await out.buffer.read()).toEqual(before);
    });
    await fc.assert(property, draws(12));
  });

  it('a strided read and write keep their place among the work of another stream', async () => {
    const stream = fixture.device.createStream();
    const x = array(fixture.device, new Float32Array(4), [2, 2]);
    stream.callback(() => new Promise((resolve) => setTimeout(resolve, 30))).fill(x.buffer, 1);
    const first = x.T.read();
    x.slice(null, 0).write(Float32Array.of(2, 3));
    stream.fill(x.buffer.subarray(2), 4);
    expect([...(await first)]).toEqual([1, 1, 1, 1]);
    expect(await valuesOf(x)).toEqual([2, 1, 4, 4]);
  });

  it('a result may be the transpose of its operand', async () => {
    const x = array(fixture.device, Float32Array.from(counting(100 * 100)), [100, 100]);
    const expected = await x.T.read();
    expect(await copy(x.T, { out: x }).read()).toEqual(expected);
  });
});

const device = await openDevice([cpu()]);
afterAll(() => device.close());
const grid = (...shape) => array(device, Int32Array.from(Array(countOf(shape)).keys()), shape);

describe('views', () => {
  it('a range takes what slice() takes of a list, by steps', () => {
    const bound = fc.option(fc.integer({ min: -12, max: 12 }));
    const property = fc.property(
      fc.nat(9),
      bound,
      bound,
      fc.integer({ min: 1, max: 4 }),
      (n, start, stop, step) => {
        const list = [...Array(n).keys()];
        const stepped = (all) => all.filter((_, index) => index % step === 0);
        const x = grid(n);
        expect(placesOf(x.slice([start, stop, step]))).toEqual(stepped(list.slice(start ?? 0, stop ?? n)));
        const mirror = (place, otherwise) => (place === null ? otherwise : ~place);
        expect(placesOf(x.slice([start, stop, -step]))).toEqual(
          stepped(list.toReversed().slice(mirror(start, 0), mirror(stop, n))),
        );
      },
    );
    fc.assert(property, draws(500));
  });

  it('reshape keeps the order, and refuses only what no strides can give', () => {
    const factors = fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 4 });
    const property = fc.property(factors, layouts, fc.nat(), (shape, layout, turn) => {
      const x = upload(device, 'u8', shape, counting(countOf(shape)), layout);
      const parts = shape.flatMap((length) => (length === 4 ? [2, 2] : length));
      const cut = turn % (parts.length + 1);
      const wanted = [[countOf(parts.slice(0, cut)), ...parts.slice(cut)], parts.toReversed()][turn % 2];
      const places = placesOf(x);
      const strides = wanted.map((_, axis) => (places[countOf(wanted.slice(axis + 1))] ?? 0) - x.offset);
      if (String(placesOf({ shape: wanted, strides, offset: x.offset })) === String(places))
        expect(placesOf(x.reshape(wanted))).toEqual(places);
      else expect(() => x.reshape(wanted)).toThrow('Reshape a copy()');
    });
    fc.assert(property, draws(500));
  });

  it('has the views that NumPy does', () => {
    expect(placesOf(grid(2, 3).T)).toEqual([0, 3, 1, 4, 2, 5]);
    expect(grid(2, 3, 4).mT.shape).toEqual([2, 4, 3]);
    expect(grid(2, 3, 4).transpose().shape).toEqual([4, 3, 2]);
    expect(grid(2, 3, 4).transpose(1, -1, 0).shape).toEqual([3, 4, 2]);
    expect(placesOf(grid(2, 2, 3).diagonal(1))).toEqual([1, 5, 7, 11]);
    expect(placesOf(grid(3, 2).diagonal(-1))).toEqual([2, 5]);
    expect(placesOf(grid(2, 1).broadcastTo([2, 2, 2]))).toEqual([0, 0, 1, 1, 0, 0, 1, 1]);
    expect(placesOf(grid(2, 3).slice(-1, [1]))).toEqual([4, 5]);
    expect(grid(2, 6).reshape(-1, 4).shape).toEqual([3, 4]);
  });

  it('views a buffer or a matrix', () => {
    const { buffer } = grid(12);
    expect(asArray(buffer, [3, 4]).strides).toEqual([4, 1]);
    const block = matrix(buffer, { rows: 3, cols: 4 }).T.block({ row: 1, col: 1, rows: 2, cols: 2 });
    expect(placesOf(asArray(block))).toEqual([5, 9, 6, 10]);
    asArray(buffer).dispose();
    expect(buffer.disposed).toBe(false);
  });

  it('gives one element as a number, a bigint or a pair', async () => {
    const item = (dtype, ...values) => upload(device, dtype, [], values).item();
    expect(
      await Promise.all([item('f16', 1.5), item('bf16', -2), item('i64', -3), item('c64', 1, 2)]),
    ).toEqual([1.5, -2, -3n, { re: 1, im: 2 }]);
  });

  it('is logged with its dtype, shape and device', () => {
    expect(inspect(grid(2, 3))).toBe(`NdArray i32 [2, 3] on ${device.info.name} (cpu)`);
  });

  it.for([
    [() => array(device, [1, 2]), 'must be a typed array'],
    [() => array(device, new Float32Array(5), [2, 3]), 'has 5 f32 elements, but the shape [2, 3] has 6'],
    [() => array(device, new Float32Array(0), [1.5, 0]), 'the length of axis 0'],
    [() => grid(2, 3, 4).T, 'Use mT or transpose()'],
    [() => grid(2, 3).transpose([0, 0]), 'twice'],
    [() => grid(2, 3).slice(2), 'the index 2 is not on axis 0'],
    [() => grid(2).slice(0, 0), 'got 2 axes'],
    [() => grid(2).slice([0, 2, 0]), 'the step is 0'],
    [() => grid(2, 3).reshape([4, -1]), 'since it has 6 elements'],
    [() => grid(2, 3).broadcastTo([3, 3]), 'does not broadcast'],
    [() => grid(2).item(), 'needs one element'],
    [() => grid(1).broadcastTo([2]).write(new Int32Array(2)), 'is broadcast'],
    [() => copy(grid(2), { out: grid(1).broadcastTo([2]) }), 'out is broadcast'],
    [() => copy(grid(2), { out: grid(3) }), 'out is i32 [3], but the result is i32 [2]'],
    [() => copy(grid(2), { ot: 1 }), "The nearest is 'out'"],
    [() => copy(grid(1).broadcastTo([2 ** 16, 2 ** 16])), 'over 2³¹ elements'],
    [() => copy(grid(2).buffer), 'x must be an array'],
  ])('refuses bad input: %#', ([call, message]) => expect(call).toThrow(message));
});

describe('scope', () => {
  const isFreed = (x) => x.buffer.disposed;

  it('frees all but the owners of what it returns', () => {
    const older = grid(2);
    let all;
    scope(() => {
      all = Array.from({ length: 6 }, () => grid(2, 2));
      const cycle = {
        list: [all[0].T, older],
        map: new Map([[1, all[1]]]),
        part: asArray(all[2].buffer.subarray(1)),
      };
      return Object.assign(cycle, { cycle, buffer: all[3].buffer });
    });
    expect([...all, older].map(isFreed)).toEqual([false, false, false, false, true, true, false]);
    expect(() => copy(all[4])).toThrow('copy: x has been disposed');
  });

  it('hands what it returns to the scope around it', () => {
    let inner;
    scope(() => {
      inner = scope(() => grid(2));
      expect(isFreed(inner)).toBe(false);
    });
    expect(isFreed(inner)).toBe(true);
  });

  it('frees everything if the function throws', () => {
    let x;
    expect(() => scope(() => (x = grid(2)).T)).toThrow('T needs two axes');
    expect(isFreed(x)).toBe(true);
  });

  it('may return a read, but not await one', async () => {
    expect([...(await scope(() => grid(2, 2).T.read()))]).toEqual([0, 2, 1, 3]);
    expect(() => scope(async () => {})).toThrow('the function is async');
  });
});

it('a call goes to the stream that is capturing', async () => {
  const stream = device.createStream();
  const x = grid(2, 2);
  const graph = stream.capture(() => copy(x.T));
  x.write(Int32Array.of(5, 6, 7, 8));
  stream.replay(graph);
  expect(await valuesOf(graph.result)).toEqual([5, 7, 6, 8]);
  expect(device.capturing).toBeUndefined();
});
