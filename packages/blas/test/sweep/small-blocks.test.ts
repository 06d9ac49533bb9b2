/** A GPU's symv and trsv with blocks so small that the sweep's matrices span several. */
import { cpu } from '@warpline/driver-cpu';
import { cpuAsGpu, DRIVERS } from '../drivers.js';
import { describeSweep } from './sweep.js';

const FULL = process.env.WARPLINE_SWEEP === 'full';

const options = {
  pairs: true,
  runs: 24,
  only: FULL ? /^.(symv|spmv|hemv|hpmv|t.sv)$/ : /^(ssymv|chemv|chpmv|htrsv|ctrsv|stbsv|dtpsv)$/,
  parameters: { symv: { tileSize: 32, itemsDown: 2 }, trsv: { blockSize: 16, itemsAcross: 4, run: 4 } },
};

for (const driver of [cpuAsGpu(cpu({ mode: 'checked' })), ...(FULL ? DRIVERS.slice(2) : [])])
  await describeSweep(driver, options);
