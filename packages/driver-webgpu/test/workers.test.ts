import { spawnSync } from 'node:child_process';
import { describeDevice } from '@warpline/conformance';
import { webgpu } from '@warpline/driver-webgpu';
import { expect, it } from 'vitest';
import { declareWorkerRules } from '../../driver-opencl/test/worker-rules.js';

await describeDevice(webgpu(), () => {
  declareWorkerRules('webgpu', { survivesBusyTermination: false });

  // When this fails, Dawn is mended: drop the option above, and the warning in docs/drivers/webgpu.md.
  it('Dawn alone aborts the process when a busy worker is terminated', () => {
    const run = () =>
      spawnSync(process.execPath, [`${import.meta.dirname}/terminate-dawn.js`], { timeout: 20_000 });
    expect(Array.from({ length: 12 }).some(() => /FATAL ERROR: Error::/.test(run().stderr))).toBe(true);
  });
});
