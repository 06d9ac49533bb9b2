import { describeDevice } from '@warpline/conformance';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { longRuns, playAndModel, SHORT_RUNS } from '../../core/test/sequential-model.js';
import { DRIVERS } from './drivers.js';

const RUNS = Number(process.env.WARPLINE_MODEL_RUNS ?? 1);

for (const driver of DRIVERS) {
  await describeDevice(driver, (fixture) => {
    it.each([
      ['short', SHORT_RUNS, 30],
      ['long', longRuns(20_000), 4],
    ])(
      '%s runs of random operations on several streams agree with a sequential model',
      { timeout: 600_000 * RUNS },
      async (_, runs, count) => {
        const property = fc.asyncProperty(runs, async (operations) => {
          const { reads, expected } = await playAndModel(fixture.device, operations);
          expect(await Promise.all(reads)).toEqual(expected);
        });
        // A run that hangs is reported with its inputs.
        await fc.assert(property, { seed: 2, numRuns: count * RUNS, timeout: 120_000, endOnFailure: true });
      },
    );
  });
}
