/** Fits a polynomial of degree 7 in f32. The normal equations would square the condition number, and lose every digit. */
import { array } from '@warpline/array';
import { lstsq, matmul } from '@warpline/linalg';
import { check, openBestDevice, random, sum } from './common.js';

const COEFFICIENTS = [1, -2, 3, 0.5, -4, 2, 1.5, -1];
const [count, terms] = [500, COEFFICIENTS.length];
const NOISE = 1e-6;

const powers = new Float32Array(count * terms).map(
  (_, at) => (Math.floor(at / terms) / count) ** (at % terms),
);
const exact = (point: number): number =>
  sum(terms, (term) => COEFFICIENTS[term]! * powers[point * terms + term]!);
const observed = random(count, NOISE).map((noise, point) => exact(point) + noise);

const device = await openBestDevice();
const a = array(device, powers, [count, terms]);
const { x, rank } = await lstsq(a, array(device, observed));

check('the rank', await rank.item(), terms, 0);
(await x.read()).forEach((found, term) => check(`coefficient ${term}`, found, COEFFICIENTS[term]!, 0.05));
(await matmul(a, x).read()).forEach((fitted, point) =>
  check(`the fit at point ${point}`, fitted, exact(point), 1e-5),
);
console.log(`Fitted ${terms} coefficients to ${count} points on ${device.info.name}.`);
await device.close();
