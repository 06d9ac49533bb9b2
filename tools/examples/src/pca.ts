/** Principal component analysis: finds the plane near which points in 40 dimensions lie, from the SVD of the centred data. */
import { array, map, mean, variance } from '@warpline/array';
import { matmul, svd } from '@warpline/linalg';
import { check, openBestDevice, random, sum } from './common.js';

const [count, dimensions] = [2000, 40];
const SPREADS = [9, 3];
const NOISE = 0.01;

/** Two orthonormal directions. */
const direction = (which: number, axis: number): number =>
  (which === 1 && axis % 2 === 1 ? -1 : 1) / Math.sqrt(dimensions);

const places = SPREADS.map((spread) => random(count, spread));
const points = random(count * dimensions, NOISE).map(
  (noise, at) =>
    100 +
    noise +
    sum(2, (which) => places[which]![Math.floor(at / dimensions)]! * direction(which, at % dimensions)),
);

const device = await openBestDevice();
const x = array(device, points, [count, dimensions]);
const means = mean(x, { axis: 0 });
const centred = map((value, middle) => value - middle, [x, means]);
const { s, vh } = await svd(centred);
const components = vh.slice([0, 2]);
const scores = matmul(centred, components.T);

const [values, axes, variances] = await Promise.all([
  s.read(),
  components.read(),
  variance(scores, { axis: 0 }).read(),
]);
for (const which of [0, 1]) {
  const cosine = sum(dimensions, (axis) => axes[which * dimensions + axis]! * direction(which, axis));
  check(`the cosine of component ${which} with its direction`, Math.abs(cosine), 1, 0.01);
  check(`the variance of its scores`, variances[which]!, values[which]! ** 2 / count, 0.01);
}
const explained = sum(2, (index) => values[index]! ** 2) / sum(dimensions, (index) => values[index]! ** 2);
check('the share of the variance that is explained', explained, 1, 1e-3);
console.log(
  `Two components explain ${(100 * explained).toFixed(3)}% of the variance on ${device.info.name}.`,
);
await device.close();
