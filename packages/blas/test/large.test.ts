/** Sizes at which 32-bit arithmetic overflows. */
import { createBlas, matrix, vector } from '@warpline/blas';
import { describeDevice } from '@warpline/conformance';
import { openDevice } from '@warpline/core';
import { expect, it } from 'vitest';
import { cpuPosingAs, DRIVERS } from './drivers.js';

it('refuses an operand that spans 2³¹ elements', async () => {
  const probe = await openDevice([DRIVERS[0]]);
  const limits = { ...probe.info.limits, maxAllocation: 2 ** 40, maxBindingSize: 2 ** 40 };
  await probe.close();
  // Nothing is launched, so the memory need not be there.
  const pretend = (real) => Object.assign(real, { allocate: real.allocate.bind(real, 256) });
  const device = await openDevice([cpuPosingAs({ limits }, pretend)]);
  const a = matrix(device.stream.alloc('f32', 2 ** 31), { rows: 2 ** 16, cols: 2 ** 15 });
  const x = device.stream.alloc('f32', 2 ** 16);
  expect(() => createBlas(device).gemv({ a, x: x.subarray(2 ** 15), y: x })).toThrow(
    expect.objectContaining({
      code: 'limit',
      message: expect.stringContaining('a spans 2147483648 elements'),
    }),
  );
  await device.close();
});

it('refuses a vector that repeats one element 2³¹ times', async () => {
  const device = await openDevice([DRIVERS[0]]);
  const x = vector(device.alloc('f32', 1), { length: 2 ** 31, stride: 0 });
  expect(() => createBlas(device).sum({ x })).toThrow(
    expect.objectContaining({ code: 'limit', message: expect.stringContaining('sum: x') }),
  );
  await device.close();
});

for (const driver of DRIVERS) {
  await describeDevice(driver, (fixture) => {
    it('multiplies when m·n·k is 2³³', async ({ skip }) => {
      const { device } = fixture;
      if (device.info.kind !== 'gpu' && driver !== DRIVERS[0]) skip('it would take minutes');
      const [a, c] = [0, 1].map(() => matrix(device.alloc('f32', 2048 ** 2), { rows: 2048, cols: 2048 }));
      createBlas(device.stream.fill(a.buffer, 1)).gemm({ a, b: a, c });
      expect(new Set(await c.buffer.read())).toEqual(new Set([2048]));
    });

    it('convolves a large image in strips, within 128 MiB of scratch memory', async ({ skip }) => {
      const { device } = fixture;
      if (device.info.kind !== 'gpu' && driver !== DRIVERS[0]) skip('it is slow');
      const [height, width, taps, padding] = [500, 160, 31, 15];
      const pixels = Float32Array.from({ length: 2 * height * width }, (_, at) => at % 1009);
      // Each filter picks one corner of its window.
      const filters = new Float32Array(2 * taps ** 2);
      filters[0] = filters[filters.length - 1] = 1;
      const result = device.alloc('f32', pixels.length);
      const args = {
        image: device.upload(pixels),
        channels: 1,
        height,
        width,
        kernelSize: taps,
        padding,
        stride: [2, 1],
        filters: device.upload(filters),
        filterCount: 2,
        batchCount: 2,
        result,
      };
      createBlas(device).convgemm(args);
      expect(createBlas(device).scratchBytes('convgemm', args)).toBeLessThan(1.01 * 2 ** 27);
      const places = (height / 2) * width;
      const expectedAt = (at) => {
        const [plane, place] = [Math.floor(at / places), at % places];
        const shift = plane % 2 ? padding : -padding;
        const [row, col] = [2 * Math.floor(place / width) + shift, (place % width) + shift];
        return row >= 0 && row < height && col >= 0 && col < width
          ? pixels[((plane >> 1) * height + row) * width + col]
          : 0;
      };
      expect((await result.read()).findIndex((value, at) => value !== expectedAt(at))).toBe(-1);
    });

    it('reaches rows that lie more than 2³² bytes apart', async ({ skip }) => {
      const { device } = fixture;
      const ld = 2 ** 30 - 8;
      if (device.info.kind !== 'gpu' || device.info.limits.maxBindingSize < 2 ** 33)
        skip('it needs a GPU that binds 8 GiB');
      const buffer = device.stream.alloc('f32', 2 * ld + 4);
      const a = matrix(buffer, { rows: 3, cols: 4, ld });
      for (const row of [0, 1, 2]) device.stream.fill(buffer.subarray(row * ld, row * ld + 4), row + 1);
      const [c, y] = [matrix(device.alloc('f32', 9), { rows: 3, cols: 3 }), device.alloc('f32', 3)];
      createBlas(device).gemm({ a, b: a.T, c });
      createBlas(device).gemv({ a, x: a.row(2), y });
      expect([...(await c.buffer.read()), ...(await y.read())]).toEqual([
        4, 8, 12, 8, 16, 24, 12, 24, 36, 12, 24, 36,
      ]);
      buffer.dispose();
    });
  });
}
