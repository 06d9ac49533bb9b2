/** `WARPLINE_FUZZ_RUNS` sets how many functions each driver runs, and `WARPLINE_FUZZ_SEED` the first one's seed. */
import { describeDevice } from '@warpline/conformance';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';
import { minify_sync as terser } from 'terser';
import { expect, it } from 'vitest';
import { compareWithEngine } from './against-engine.js';
import { ITEMS } from './random-functions.js';

const { WARPLINE_FUZZ_RUNS, WARPLINE_FUZZ_SEED = 1 } = process.env;
const RUNS = [
  [cpu({ mode: 'basic' }), 100],
  [cpu(), 40],
  [opencl(), 10],
  [webgpu(), 10],
  [cuda(), 20],
];

/** With `evaluate`, terser would write a quotient of constants as a fraction. */
const minified = (text) =>
  terser(`return ${text}`, { parse: { bare_returns: true }, compress: { evaluate: false } }).code.slice(
    'return'.length,
  );

for (const [driver, quick] of RUNS) {
  const runs = Number(WARPLINE_FUZZ_RUNS ?? quick);
  await describeDevice(driver, (fixture) => {
    it(
      `computes ${runs} random functions as the engine does`,
      { timeout: 60_000 + runs * 10_000 },
      async () => {
        let total = 0;
        for (let seed = Number(WARPLINE_FUZZ_SEED), end = seed + runs; seed < end; seed++) {
          const { differences, source, compared } = await compareWithEngine(
            fixture.device,
            seed,
            seed % 8 ? undefined : minified,
          );
          expect(differences.slice(0, 3), source).toEqual([]);
          total += compared;
        }
        expect(total).toBeGreaterThan(runs >= 10 ? 0.7 * runs * ITEMS : -1);
      },
    );
  });
}
