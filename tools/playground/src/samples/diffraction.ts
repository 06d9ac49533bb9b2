import { abs, arange, map } from '@warpline/array';
import { fftn, fftshift } from '@warpline/fft';
import { device, picture } from 'playground';

const [height, width, sides] = [384, 512, 6];
const x = arange(device, 'f32', -width / 2, width / 2);
const y = arange(device, 'f32', -height / 2, height / 2).reshape([height, 1]);

// A polygon with a soft edge.
const opening = map(
  (x, y, sides) => {
    const wedge = (2 * Math.PI) / sides;
    const angle = (Math.atan2(y, x) + 2 * Math.PI) % wedge;
    const distance = Math.hypot(x, y) * Math.cos(angle - wedge / 2);
    return 1 / (1 + Math.exp(2 * (distance - 14)));
  },
  [x, y, sides],
);

const amplitude = abs(fftshift(fftn(opening)));
const brightness = map((a) => Math.log1p(a), [amplitude]);
await picture(brightness, { title: `Light through ${sides} sides` });
