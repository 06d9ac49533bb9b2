/** Blurs a colour image with a large lens-shaped filter, as a product of spectra. */
import { array, multiply, scope } from '@warpline/array';
import { irfftn, rfftn } from '@warpline/fft';
import { check, openBestDevice, random, sum } from './common.js';

const [height, width, channels] = [270, 480, 3];
const radius = 15;
const side = 2 * radius + 1;

const pixels = random(height * width * channels);
// A disc that is brighter on one side, so that a flipped filter would be noticed.
const weights = new Float32Array(side * side).map((_, at) => {
  const [dy, dx] = [Math.floor(at / side) - radius, (at % side) - radius];
  return Math.hypot(dy, dx) <= radius ? (1 + (dx + dy / 2) / side) / (Math.PI * radius ** 2) : 0;
});

const device = await openBestDevice();
const blurred = scope(() => {
  const image = array(device, pixels, [height, width, channels]);
  const filter = array(device, weights, [side, side, 1]);
  // The padding keeps one edge from bleeding into the other. The channels are a batch.
  const padded = { axes: [0, 1], s: [height + 2 * radius, width + 2 * radius + 2] };
  const whole = irfftn(multiply(rfftn(image, padded), rfftn(filter, padded)), padded);
  return whole.slice([radius, radius + height], [radius, radius + width]);
});

const result = await blurred.read();
for (let at = 0; at < result.length; at += 997) {
  const [y, x, channel] = [
    Math.floor(at / channels / width),
    Math.floor(at / channels) % width,
    at % channels,
  ];
  const expected = sum(weights.length, (tap) => {
    const [row, col] = [y + radius - Math.floor(tap / side), x + radius - (tap % side)];
    const isInside = row >= 0 && row < height && col >= 0 && col < width;
    return isInside ? weights[tap]! * pixels[(row * width + col) * channels + channel]! : 0;
  });
  check(`channel ${channel} of pixel (${y}, ${x})`, result[at]!, expected, 1e-6);
}
console.log(`Blurred a ${width}×${height} image with a ${side}×${side} filter on ${device.info.name}.`);
await device.close();
