/** A GPU's kernels and a CPU's, in `checked` mode, which also finds races and stray accesses. */
import { CHECKED, onEach } from '../../../array/test/drivers.js';
import { sweep } from './sweep.js';

const [asCpu, asGpu] = CHECKED;
const blocks = { count: 3, least: 17, most: 50, mostCount: 2, smallBlocks: true };
const tall = { ...blocks, count: 2, methods: ['lu', 'qr'], least: 3, most: 7, mostRows: 2000, mostCount: 1 };

await onEach([asGpu], (fixture) => {
  sweep(fixture, 'small blocks', {
    ...blocks,
    dtypes: ['c64'],
    methods: ['cholesky', 'lu', 'qr', 'solve', 'info'],
  });
  sweep(fixture, 'tall matrices', { ...tall, dtypes: ['c64'] });
  sweep(fixture, 'small ones', { count: 1, dtypes: ['f64'], least: 2, most: 8, mostCount: 40 });
});

await onEach([asCpu], (fixture) => {
  sweep(fixture, 'small blocks', { ...blocks, dtypes: ['c64'], methods: ['cholesky', 'lu', 'qr'] });
});
