import { CHECKED, onEach } from '../../../array/test/drivers.js';
import { sweep } from './sweep.js';

await onEach(CHECKED, (fixture) => {
  const dtypes = ['f64'];
  sweep(fixture, 'small blocks', { count: 2, dtypes, least: 17, most: 40, mostCount: 2, smallBlocks: true });
  sweep(fixture, 'tall matrices', {
    count: 2,
    dtypes,
    methods: ['lu', 'qr'],
    least: 3,
    most: 7,
    mostRows: 2000,
    mostCount: 1,
    smallBlocks: true,
  });
  sweep(fixture, 'small ones', { count: 1, dtypes, least: 2, most: 8, mostCount: 40 });
});
