/** Regression with a Gaussian process: one Cholesky factor gives the mean, the variance and the likelihood. */
import { array, eye, map, sum, type NdArray } from '@warpline/array';
import { cholesky, choleskySolve, matmul, solveTriangular } from '@warpline/linalg';
import { check, openBestDevice, random } from './common.js';

const [SAMPLES, QUERIES] = [400, 50];
const [LENGTH, NOISE] = [1, 0.1];
const truth = (x: number): number => Math.sin(x) + 0.3 * Math.cos(2 * x);

const device = await openBestDevice();
const xs = Float32Array.from({ length: SAMPLES }, (_, i) => 10 * (i / (SAMPLES - 1)) - 5);
const errors = random(SAMPLES, NOISE * Math.sqrt(3));
const ys = xs.map((x, i) => truth(x) + errors[i]!);
// The last query is far from every sample.
const queries = Float32Array.from({ length: QUERIES }, (_, i) =>
  i < QUERIES - 1 ? 8 * (i / QUERIES) - 4 : 20,
);
const [x, y] = [array(device, xs), array(device, ys)];

function covariance(rows: NdArray<'f32'>, cols: NdArray<'f32'>): NdArray<'f32'> {
  return map((a, b, length) => Math.exp(-0.5 * ((a - b) / length) ** 2), [rows.reshape(-1, 1), cols, LENGTH]);
}

const noisy = map(
  (k, one, noise) => k + one * noise * noise,
  [covariance(x, x), eye(device, 'f32', SAMPLES), NOISE],
);
const l = await cholesky(noisy);
const weights = await choleskySolve(l, y);

const across = covariance(x, array(device, queries));
const means = await matmul(weights, across).read();
const whitened = await solveTriangular(l, across, { uplo: 'lower' });
const explained = await sum(whitened, { axis: 0, of: (v) => v * v }).read();

const fit = await matmul(y, weights).item();
const complexity = await sum(l.diagonal(), { of: (d) => Math.log(d) }).item();
const likelihood = -fit / 2 - complexity - (SAMPLES / 2) * Math.log(2 * Math.PI);

queries.forEach((query, i) => {
  const isNear = Math.abs(query) < 5;
  check(`the mean at ${query}`, means[i]!, isNear ? truth(query) : 0, NOISE);
  check(`the variance at ${query}`, 1 - explained[i]!, isNear ? 0 : 1, NOISE ** 2 / 4);
});
// Each sample has about the likelihood that the noise alone would give it.
check(
  'the log likelihood of a sample',
  likelihood / SAMPLES,
  -Math.log(NOISE * Math.sqrt(2 * Math.PI * Math.E)),
  0.3,
);
console.log(`Fitted a Gaussian process to ${SAMPLES} points on ${device.info.name}.`);
await device.close();
