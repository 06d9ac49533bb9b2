/** Solves ∇²u = f on a periodic unit square. In the spectrum, the Laplacian is a product with -4π²|k|². */
import { array, map, multiply, scope } from '@warpline/array';
import { fftfreq, irfftn, rfftfreq, rfftn } from '@warpline/fft';
import { check, openBestDevice } from './common.js';

const [rows, cols] = [96, 75];
const TURN = 2 * Math.PI;

function sampled(at: (x: number, y: number) => number): Float32Array {
  return new Float32Array(rows * cols).map((_, index) =>
    at((TURN * (index % cols)) / cols, (TURN * Math.floor(index / cols)) / rows),
  );
}

// A known solution with mean 0, and its Laplacian.
const solution = (x: number, y: number): number => Math.exp(Math.sin(x)) * Math.cos(2 * y);
const laplacian = (x: number, y: number): number =>
  TURN ** 2 * (Math.cos(x) ** 2 - Math.sin(x) - 4) * solution(x, y);

const device = await openBestDevice();
const u = scope(() => {
  const f = array(device, sampled(laplacian), [rows, cols]);
  const down = fftfreq(device, rows, { d: 1 / rows }).reshape(rows, 1);
  const across = rfftfreq(device, cols, { d: 1 / cols });
  // Any constant may be added to u, so frequency 0 is left out.
  const inverse = map(
    (ky, kx) => (ky === 0 && kx === 0 ? 0 : -1 / (4 * Math.PI * Math.PI * (kx * kx + ky * ky))),
    [down, across],
  );
  return irfftn(multiply(rfftn(f), inverse), { s: [rows, cols] });
});

const expected = sampled(solution);
(await u.read()).forEach((value, index) => check(`element ${index} of u`, value, expected[index]!, 1e-5));
console.log(`Solved Poisson's equation over ${rows}×${cols} points on ${device.info.name}.`);
await device.close();
