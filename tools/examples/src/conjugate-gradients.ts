/** Solves A·x = b by conjugate gradients. Every scalar stays on the device, so iterations can be replayed as a graph. */
import { createBlas, matrix } from '@warpline/blas';
import { check, openBestDevice, random, randomPositiveDefinite, sum } from './common.js';

const n = 1000;
/** Even, so that `square` and `nextSquare` end each replay as they began it. */
const ITERATIONS_BETWEEN_CHECKS = 8;

const device = await openBestDevice();
const blas = createBlas(device);
const divide = device
  .createProgram(
    `kernel void divide(global const float *above, global const float *below, global float *ratios) {
      ratios[0] = *below == 0 ? 0 : *above / *below;
      ratios[1] = -ratios[0];
    }`,
  )
  .createKernel('divide');

const [as, bs] = [randomPositiveDefinite(n), random(n)];
const a = matrix(device.upload(as), { rows: n, cols: n });
const [x, product] = [device.alloc('f32', n), device.alloc('f32', n)];
const [residual, direction] = [device.upload(bs), device.upload(bs)];
const [ratios, curvature] = [device.alloc('f32', 2), device.alloc('f32', 1)];
const [ratio, negatedRatio] = [ratios.subarray(0, 1), ratios.subarray(1)];
let [square, nextSquare] = [device.alloc('f32', 1), device.alloc('f32', 1)];

function iterate(): void {
  blas.symv({ a, uplo: 'lower', x: direction, y: product });
  blas.dot({ x: direction, y: product, out: curvature });
  device.stream.launch(divide, { global: 1 }, [square, curvature, ratios]);
  blas.axpy({ alpha: ratio, x: direction, y: x });
  blas.axpy({ alpha: negatedRatio, x: product, y: residual });
  blas.dot({ x: residual, y: residual, out: nextSquare });
  device.stream.launch(divide, { global: 1 }, [nextSquare, square, ratios]);
  blas.scal({ alpha: ratio, x: direction });
  blas.axpy({ x: residual, y: direction });
  [square, nextSquare] = [nextSquare, square];
}

const graph = device.stream.capture(() => {
  for (let count = 0; count < ITERATIONS_BETWEEN_CHECKS; count++) iterate();
});

blas.dot({ x: residual, y: residual, out: square });
let iterations = 0;
while (iterations < n && (await blas.nrm2({ x: residual })) > 1e-5) {
  device.stream.replay(graph);
  iterations += ITERATIONS_BETWEEN_CHECKS;
}

const xs = await x.read();
bs.forEach((b, row) =>
  check(
    `row ${row} of A·x`,
    sum(n, (col) => as[row * n + col]! * xs[col]!),
    b,
    1e-4,
  ),
);
console.log(`Solved ${n} equations in ${iterations} iterations on ${device.info.name}.`);
await device.close();
