import { openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { expect, it } from 'vitest';

it('views overlap exactly when a write through one shows in the other', async () => {
  const device = await openDevice([cpu({ mode: 'basic' })]);
  const buffers = [device.alloc('u32', 8), device.alloc('u32', 8)];
  const view = fc
    .tuple(fc.nat(1), fc.constantFrom('u8', 'u16', 'u32'), fc.nat(32), fc.nat(32))
    .map(([index, dtype, ...ends]) => {
      const whole = buffers[index].reinterpret(dtype);
      return whole.subarray(...ends.map((end) => end % (whole.length + 1)).sort((a, b) => a - b));
    });
  const property = fc.asyncProperty(view, view, async (a, b) => {
    device.stream.fill(b, 0).fill(a.reinterpret('u8'), 1);
    expect(a.overlaps(b)).toBe((await b.read()).some(Boolean));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
  await device.close();
});
