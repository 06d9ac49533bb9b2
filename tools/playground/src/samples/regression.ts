import { arange, createRandom, eye, map, mean } from '@warpline/array';
import { matmul, solve } from '@warpline/linalg';
import { device, plot } from 'playground';

const n = 120;
const x = map((i, n) => (10 * i) / n, [arange(device, 'f32', n), n]);
const truth = map((x) => Math.sin(x) + 0.5 * Math.sin(2.3 * x), [x]);
const noise = createRandom(device, 1).normal([n]);
const measured = map((y, error) => y + 0.25 * error, [truth, noise]);

// Near points have like values.
const likeness = map(
  (p, q) => Math.exp(-((p - q) ** 2)),
  [x.reshape([n, 1]), x],
);
const noisy = map(
  (k, one) => k + 0.06 * one,
  [likeness, eye(device, 'f32', n)],
);
const weights = await solve(noisy, measured, { assume: 'positive-definite' });
const fit = matmul(likeness, weights);

await plot({ measured, fit, truth }, { x, dots: ['measured'] });

const squares = mean([fit, truth], { of: (a, b) => (a - b) ** 2 });
const error = Math.sqrt(await squares.item());
console.log(`The fit is off by ${error.toFixed(3)}.`);
