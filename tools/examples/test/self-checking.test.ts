import { spawnSync } from 'node:child_process';
import { describeDevice } from '@warpline/conformance';
import { expect, it } from 'vitest';
import { drivers } from '../dist/common.js';

for (const driver of drivers) {
  await describeDevice(driver, (fixture) => {
    it.for(['conjugate-gradients', 'gaussian-process', 'neural-network'])('%s gets its answer', (name) => {
      const env = { ...process.env, WARPLINE_DEVICE: driver.name };
      const run = spawnSync(process.execPath, [`${import.meta.dirname}/../dist/${name}.js`], {
        env,
        encoding: 'utf8',
      });
      expect(run.stdout, run.stderr).toContain(`on ${fixture.device.info.name}.`);
      expect(run.status).toBe(0);
    });
  });
}
