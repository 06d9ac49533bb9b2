import { webgpu } from '@warpline/driver-webgpu';
import { describeSweep } from './sweep.js';

await describeSweep(webgpu(), { pairs: false, runs: 2 });
// Emulated doubles are slow to compile, so the quick form above leaves them out.
if (process.env.WARPLINE_SWEEP !== 'full')
  await describeSweep(webgpu(), { pairs: true, runs: 1, only: /^(dgemm|dtrsv|zdotc)$/ });
