import { cpu } from '@warpline/driver-cpu';
import { onEach } from '../../../array/test/drivers.js';
import { sweep } from './sweep.js';

await onEach([cpu()], (fixture) => {
  sweep(fixture, 'small matrices', { count: 12, most: 34, mostCount: 25 });
  sweep(fixture, 'larger ones', { count: 5, least: 30, most: 200 });
  sweep(fixture, 'tall ones', {
    count: 3,
    methods: ['lu', 'qr'],
    least: 1,
    most: 20,
    mostRows: 30_000,
    mostCount: 2,
  });
});
