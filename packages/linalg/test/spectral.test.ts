/** One file, so that its parts share compiled kernels. */
import { describeDevice } from '@warpline/conformance';
import { cpu } from '@warpline/driver-cpu';
import { describe } from 'vitest';
import { lapack } from './oracle/lapack.js';
import { defineCalls } from './spectral/calls.js';
import { onEachDevice } from './spectral/coverage.js';
import { definePitfalls } from './spectral/pitfalls.js';
import { defineSweep } from './spectral/sweep.js';

await describeDevice(cpu(), defineCalls);

await onEachDevice((fixture, coverage) => {
  describe.runIf(lapack).each(coverage.dtypes)('%s', (dtype) => {
    defineSweep(fixture, dtype, coverage);
    if (!coverage.isChecked) definePitfalls(fixture, dtype);
  });
});
