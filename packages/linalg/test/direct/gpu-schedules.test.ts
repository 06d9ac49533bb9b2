import { cpu } from '@warpline/driver-cpu';
import { onEach } from '../../../array/test/drivers.js';
import { cpuAsGpu } from '../../../blas/test/drivers.js';
import { sweep } from './sweep.js';

await onEach([cpuAsGpu(cpu({ mode: 'basic' }))], (fixture) => {
  sweep(fixture, 'small blocks', {
    count: 6,
    dtypes: ['f32', 'c128'],
    least: 4,
    most: 90,
    smallBlocks: true,
  });
  sweep(fixture, 'whole blocks', {
    count: 1,
    dtypes: ['f64'],
    methods: ['cholesky', 'lu', 'qr'],
    least: 130,
    most: 200,
    mostCount: 1,
  });
});
