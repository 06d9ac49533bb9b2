/** What ordering and moving promise of a call, whatever its kernels: refusals, graphs, overlaps and memory. */
import {
  argsort,
  array,
  bincount,
  compress,
  concat,
  put,
  scatterAdd,
  scope,
  searchsorted,
  sort,
  take,
  topK,
} from '@warpline/array';
import { openDevice, toBfloat16 } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { afterAll, describe, expect, it } from 'vitest';
import { onEach } from '../drivers.js';
import { valuesOf } from '../host.js';

await onEach([cpu(), cuda()], (fixture) => {
  it('a graph orders and moves what its arrays hold at each replay', async () => {
    const { device } = fixture;
    const [x, position] = [array(device, new Float32Array(4)), array(device, Int32Array.of(0), [])];
    const cache = array(device, new Float32Array(8), [2, 4]);
    const graph = device.stream.capture(() => {
      const sorted = sort(x);
      put(cache, position, sorted, { axis: 0 });
      scatterAdd(cache, position, 10, { axis: 0 });
      const counts = bincount(searchsorted(sorted, x), { length: 3 });
      return concat([take(argsort(x), position.reshape(1)), topK(x, 1).indices, counts]);
    });
    const replay = (values, at) => {
      x.write(Float32Array.from(values));
      position.write(Int32Array.of(at));
      device.stream.replay(graph);
      return valuesOf(graph.result);
    };
    expect(await replay([3, 1, 4, 1], 0)).toEqual([1, 2, 2, 0, 1]);
    expect(await replay([9, 2, 6, 6], 1)).toEqual([2, 0, 1, 2, 0]);
    expect(await valuesOf(cache)).toEqual([11, 11, 13, 14, 12, 16, 16, 19]);
    graph.dispose();
  });
});

describe('on the CPU', async () => {
  const [device, other] = await Promise.all([openDevice([cpu()]), openDevice([cpu({ mode: 'basic' })])]);
  afterAll(() => Promise.all([device.close(), other.close()]));
  const floats = (values, shape) => array(device, Float32Array.from(values), shape);
  const ints = (...values) => array(device, Int32Array.from(values));
  const x = floats([1, 2, 3, 4, 5, 6], [2, 3]);
  const row = x.slice(0);
  const complex = array(device, new Float32Array(4), [2], 'c64');

  it.each([
    [() => sort(complex), /sort: x is c64, and complex numbers have no order/],
    [() => sort(x, { axis: 2 }), /sort: the axis is 2/],
    [() => sort(x, { axis: null }), /sort: the axis is null/],
    [() => sort(x.slice(0, 0)), /has no axes/],
    [() => argsort(x, { descending: 1 }), /descending must be true or false/],
    [() => argsort(x, { out: x }), /out is f32 \[2, 3\], but the result is u32/],
    [() => topK(x, 4), /k is 4, but the last axis of \[2, 3\] has only 3/],
    [() => topK(x, -1), /k must be a whole number/],
    [() => topK(x, 1, { axis: 0 }), /axis/],
    [() => searchsorted(x, 1), /sorted must have one axis/],
    [() => searchsorted(row, ints(1)), /values is i32, but sorted is f32/],
    [() => searchsorted(row, 1, { side: 'up' }), /side must be 'left' or 'right'/],
    [() => take(x, row), /indices must have an integer dtype, but is f32/],
    [() => take(x, [0]), /indices must be an array/],
    [() => take(x, array(other, Int32Array.of(0))), /indices is on another device/],
    [() => put(x, ints(0, 1), row), /does not broadcast to \[2\].*Without an axis/],
    [() => put(row.broadcastTo([2, 3]), ints(0), 1), /x is broadcast/],
    [() => put(ints(0), ints(0), 0.5), /^put: the value is 0.5/],
    [() => scatterAdd(x, ints(0), ints(1)), /values is i32, but x is f32/],
    [() => scatterAdd(x, ints(0)), /values must be an array/],
    [() => bincount(ints(0)), /length, the number of bins, must be/],
    [() => bincount(ints(0), { length: 1, weights: row }), /weights is \[3\], but x is \[1\]/],
    [() => concat([]), /the list is empty/],
    [() => concat(x, x), /takes a list/],
    [() => concat([x, row]), /array 1 is \[3\] and array 0 is \[2, 3\]/],
    [() => concat([row, ints(0)]), /array 1 is i32/],
    [() => compress(ints(1, 0), x), /Give an axis/],
    [() => compress(ints(1, 0), x, { axis: 1 }), /it must be \[3\]/],
    [() => device.stream.capture(() => void compress(row, row)), /cannot be part of a graph/],
  ])('refuses at the call, and writes nothing: %s', async (call, message) => {
    expect(call).toThrow(
      expect.objectContaining({ code: 'invalid-argument', message: expect.stringMatching(message) }),
    );
    expect(await valuesOf(x)).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it('reads the operands that it overwrites as they were', async () => {
    const own = ints(1, 2, 0);
    expect(await valuesOf(put(own, own, own.slice([null, null, -1])))).toEqual([1, 0, 2]);
    expect(await valuesOf(scatterAdd(own, ints(1, 2), own.slice([0, 2])))).toEqual([1, 1, 2]);
    expect(await valuesOf(take(own, ints(2, 0, 0), { out: own }))).toEqual([2, 1, 1]);
  });

  it('takes a number, a bigint or a complex number for values', async () => {
    expect(await valuesOf(put(complex, ints(1), { re: 2, im: 3 }))).toEqual([0, 0, 2, 3]);
    expect(await scatterAdd(array(device, BigInt64Array.of(1n)), ints(0, 0), 2n ** 60n).item()).toBe(
      2n ** 61n + 1n,
    );
    expect(await searchsorted(row, 2, { side: 'right' }).item()).toBe(2);
  });

  it('rounds a sum of 16-bit floats once', async () => {
    const sum = array(device, toBfloat16([0]), [1], 'bf16');
    expect(await scatterAdd(sum, ints(0).broadcastTo([1024]), 1).item()).toBe(1024);
  });

  it('compress takes its operands as they are at the call', async () => {
    const own = floats([0, 7, -0, NaN]);
    const kept = scope(() => compress(own, own));
    own.write(new Float32Array(4));
    own.dispose();
    expect(await valuesOf(await kept)).toEqual([7, NaN]);
  });

  it('keeps no memory but its results', async () => {
    const [values, indices] = [floats(Array(5000).keys()), ints(...Array(5000).keys())];
    await device.stream.sync();
    const before = device.memoryUsage().inUse;
    const results = [
      sort(values),
      ...Object.values(topK(values, 3)),
      bincount(indices, { length: 9, weights: values }),
    ];
    put(values, indices, values);
    for (const result of [...results, await compress(indices, values)]) result.dispose();
    await device.stream.sync();
    expect(device.memoryUsage().inUse).toBe(before);
  });
});
