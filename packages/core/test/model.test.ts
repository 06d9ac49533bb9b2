import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openFake } from './fake-driver.js';
import { longRuns, playAndModel, SHORT_RUNS } from './sequential-model.js';

const RUNS = Number(process.env.WARPLINE_MODEL_RUNS ?? 1);

// The fake runs no kernels, so it is never left to copy or to fill with one.
const options = fc.record({
  markers: fc.boolean(),
  fill: fc.boolean(),
  graphs: fc.boolean(),
  strided: fc.constant(true),
  capacity: fc.constantFrom(1, 3, 40, 1024),
});

test.each([
  ['short', SHORT_RUNS, 200],
  ['long', longRuns(6000), 24],
])(
  '%s runs of random operations on several streams agree with a sequential model',
  { timeout: 300_000 * RUNS },
  async (_, runs, count) => {
    const pace = fc.noShrink(fc.noBias(fc.infiniteStream(fc.nat(7), { noHistory: true })));
    const property = fc.asyncProperty(options, runs, pace, async (options, operations, pace) => {
      const { fake, device } = await openFake({ ...options, fill: options.fill || options.graphs });
      fake.mayRun = () => pace.next().value > 1;
      const { reads, expected } = await playAndModel(device, operations, { runsKernels: false });
      await device.close();
      expect(await Promise.all(reads)).toEqual(expected);
      expect(fake.violations).toEqual([]);
    });
    // A run that hangs is reported with its inputs.
    await fc.assert(property, { seed: 1, numRuns: count * RUNS, timeout: 30_000, endOnFailure: count < 100 });
  },
);
