import { DRIVERS, onEach } from '../../../array/test/drivers.js';
import { sweep } from './sweep.js';

await onEach(DRIVERS.slice(1), (fixture) => {
  if (fixture.device.info.kind !== 'gpu') {
    // Software devices take long to compile.
    const few = { count: 1, dtypes: ['f32'], methods: ['cholesky', 'lu', 'qr'], mostCount: 2 };
    sweep(fixture, 'small matrices', { ...few, least: 3, most: 8 });
    sweep(fixture, 'larger ones', { ...few, least: 65, most: 100 });
    return;
  }
  const dtypes = process.env.WARPLINE_DTYPES?.split(',');
  sweep(fixture, 'larger matrices', { count: 8, dtypes, least: 60, most: 1500, mostCount: 3 });
  sweep(fixture, 'small ones', { count: 16, dtypes, most: 70, mostCount: 40 });
  sweep(fixture, 'tall ones', {
    count: 8,
    dtypes,
    methods: ['lu', 'qr'],
    least: 1,
    most: 70,
    mostRows: 50_000,
    mostCount: 2,
  });
});
