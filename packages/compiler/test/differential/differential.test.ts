/**
 * Every driver must compute what PoCL computes from the same source.
 *
 * - `WARPLINE_FUZZ_RUNS` is the number of random kernels, and `WARPLINE_FUZZ_SEED` the seed of the first.
 * - `WARPLINE_FUZZ_RECORD` names a file to write PoCL's answers to, and `WARPLINE_FUZZ_REPLAY` one to read them
 *   from, on a machine that has no PoCL.
 *
 * PoCL can be wrong too: version 3.1 is for seed 259, where Oclgrind agrees with the CPU driver. It also
 * miscompiles the printed OpenCL C of seeds 202 and 266, which version 6.0 gets right.
 */
import { availableParallelism } from 'node:os';
import { describeDevice } from '@warpline/conformance';
import type { Device } from '@warpline/core';
import { afterAll, describe, it } from 'vitest';
import { DRIVERS } from './drivers.js';
import { openOracle, run } from './oracle.js';
import { randomKernel } from './random-kernel.js';
import { times } from './random.js';
import { WRITTEN_KERNELS } from './written-kernels.js';

const { env } = process;
const firstSeed = Number(env.WARPLINE_FUZZ_SEED ?? 1);
/** NVIDIA's OpenCL gets this one wrong if its output is `restrict`. */
const KEPT_SEEDS = [21];
const seeds = new Set([
  ...times(Number(env.WARPLINE_FUZZ_RUNS ?? 6), (index) => firstSeed + index),
  ...KEPT_SEEDS,
]);
const cases = [...WRITTEN_KERNELS, ...[...seeds].map((seed) => randomKernel(seed))];
const oracle = await openOracle(cases, {
  record: env.WARPLINE_FUZZ_RECORD,
  replay: env.WARPLINE_FUZZ_REPLAY,
});

/** A device compiles one kernel at a time, so a large machine opens it several times. */
const COPIES = Math.ceil(availableParallelism() / 2);

it.runIf(env.WARPLINE_REQUIRE?.includes('opencl'))('has PoCL or a recording for an oracle', ({ expect }) => {
  expect(oracle).toBeDefined();
});

describe.skipIf(!oracle).each(Object.entries(DRIVERS))('%s', (_, driver) =>
  describeDevice(driver, (fixture) => {
    const copies: Promise<Device>[] = [];
    afterAll(() => Promise.all(copies.map(async (copy) => (await copy).close())));

    for (const [index, example] of cases.entries()) {
      const { name, source, features = [] } = example;
      it(name, { concurrent: COPIES > 1 }, async ({ expect, skip }) => {
        const device = await (copies[index % COPIES] ??= fixture.open());
        const missing = features.find(
          (feature) => !device.info.features.some((name) => name.replace('emulated-', '') === feature),
        );
        if (missing) skip(`the device lacks ${missing}`);
        const expected = oracle!(example);
        const launch = async () => run(device, device.createProgram(source).createKernel(name), example);
        const outcome = await launch().then((actual) => {
          const at = expected.findIndex((word, index) => word !== actual[index]);
          return at < 0 ? 'agrees' : `out[${at}] is ${actual[at]}, but PoCL has ${expected[at]}`;
        }, String);
        expect(outcome, `${name} (the number in a random kernel's name is its seed):\n${source}`).toBe(
          'agrees',
        );
      });
    }
  }),
);
