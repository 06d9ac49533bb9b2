import { spawnSync } from 'node:child_process';
import { describeDevice } from '@warpline/conformance';
import { expect, it } from 'vitest';
import { drivers } from '../dist/common.js';

const ON_BLAS = ['conjugate-gradients', 'neural-network'];
/** Each has dozens of kernels, which a software device takes long to compile. */
const ON_ARRAYS = [
  'k-means',
  'cosine-search',
  'transformer',
  'gaussian-process',
  'pca',
  'polynomial-fit',
  'convolution',
  'poisson',
];

for (const driver of drivers) {
  await describeDevice(driver, (fixture) => {
    it.for([...ON_BLAS, ...ON_ARRAYS])('%s gets its answer', (name, { skip }) => {
      const isSoftware = driver.name !== 'cpu' && fixture.device.info.kind !== 'gpu';
      skip(
        isSoftware && ON_ARRAYS.includes(name) && !process.env.WARPLINE_DRAWS,
        'set WARPLINE_DRAWS to run it',
      );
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
