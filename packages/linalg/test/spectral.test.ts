/** One file, so that its parts share compiled kernels. */
import { describeDevice } from '@warpline/conformance';
import { cpu } from '@warpline/driver-cpu';
import { describe, expect, it } from 'vitest';
import { cpuPosingAs } from '../../blas/test/drivers.js';
import { lapack } from './oracle/lapack.js';
import { acceptEigh, acceptSvd, failuresIn } from './spectral/accept.js';
import { defineCalls } from './spectral/calls.js';
import { onEachDevice } from './spectral/coverage.js';
import { ALL_KINDS, generateAny } from './spectral/hard-matrices.js';
import { definePitfalls } from './spectral/pitfalls.js';
import { defineSweep } from './spectral/sweep.js';

await describeDevice(cpu(), defineCalls);

await onEachDevice((fixture, coverage) => {
  describe.runIf(lapack).each(coverage.dtypes)('%s', (dtype) => {
    defineSweep(fixture, dtype, coverage);
    if (!coverage.isChecked) definePitfalls(fixture, dtype);
  });
});

const CRAMPED = { memory: { local: 4096, constant: 65536 }, name: 'the CPU, with little local memory' };

await describeDevice(cpuPosingAs(CRAMPED), (fixture) => {
  it.runIf(lapack).for([19, 31, 32])(
    'reduces a matrix of side %i, which does not fit there',
    async (rows) => {
      for (const [accept, symmetry] of [
        [acceptEigh, 'hermitian'],
        [acceptSvd, 'general'],
      ]) {
        const members = ALL_KINDS.map((kind) => generateAny({ dtype: 'f32', rows, kind, symmetry }));
        expect(failuresIn(await accept(fixture.device, 'f32', members, { batch: [members.length] }))).toEqual(
          [],
        );
      }
    },
  );
});
