import { DRIVERS, onEach } from '../../../array/test/drivers.js';
import { isRealGpu, sweep } from './sweep.js';

await onEach(DRIVERS.slice(1), (fixture) => {
  const many = { on: isRealGpu, dtypes: process.env.WARPLINE_DTYPES?.split(',') };
  const tall = { methods: ['lu', 'qr'], least: 1, most: 70, mostRows: 50_000, mostCount: 2 };
  sweep(fixture, 'larger matrices', { ...many, count: 8, least: 60, most: 1500, mostCount: 3 });
  sweep(fixture, 'small ones', { ...many, count: 16, most: 70, mostCount: 40 });
  sweep(fixture, 'tall ones', { ...many, ...tall, count: 8 });

  // Software devices take long to compile.
  const few = { count: 1, dtypes: ['f32'], methods: ['lu', 'qr', 'cholesky'], mostCount: 1 };
  sweep(fixture, 'one past the small kernels', {
    ...few,
    on: (device) => !isRealGpu(device),
    least: 65,
    most: 100,
  });
});
