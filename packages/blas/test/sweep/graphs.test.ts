/** Calls that are captured and replayed. */
import { createBlas, matrix, vector } from '@warpline/blas';
import { describeDevice } from '@warpline/conformance';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cpuAsGpu, DRIVERS } from '../drivers.js';
import { read, upload } from '../dtypes.js';
import { integers } from '../exact-product.js';
import { describeSweep } from './sweep.js';

const only = /^(?!i|.*(dot|nrm2|sum))|im2col/;
for (const driver of [cpu(), cpuAsGpu(), cuda()])
  await describeSweep(driver, { pairs: false, runs: 3, only, replayed: true });

for (const driver of DRIVERS) {
  await describeDevice(driver, (fixture) => {
    it('a replay carries reductions to later calls, from the inputs as they then are', () => {
      const { device } = fixture;
      const blas = createBlas(device);
      const property = fc.asyncProperty(fc.noBias(fc.integer({ min: 1, max: 50_000 })), async (n) => {
        const [x, y, out, index] = [
          device.alloc('f32', n),
          device.alloc('f32', 1),
          device.alloc('f32', 1),
          device.alloc('u32', 1),
        ];
        const graph = device.stream.capture(() => {
          blas.dot({ x, y: vector(x, { length: n, stride: -1 }), out });
          blas.iamax({ x, out: index });
          blas.axpy({ alpha: out, x: x.subarray(0, 1), y });
        });
        let total = 0;
        for (const seed of [1, 2, 3]) {
          const values = integers(n, seed);
          device.stream.write(x, values).replay(graph);
          total += values[0] * values.reduce((sum, value, at) => sum + value * values[n - 1 - at], 0);
          const sizes = values.map(Math.abs);
          expect([...(await y.read()), ...(await index.read())]).toEqual([
            total,
            sizes.indexOf(Math.max(...sizes)),
          ]);
        }
        graph.dispose();
      });
      return fc.assert(property, { seed: 1, numRuns: 6, examples: [[100]] });
    });

    it('a replay has what a large f16 product repacks, maps and sums in parts', async () => {
      const { device } = fixture;
      const [n, k] = device.info.kind === 'gpu' ? [300, 40_001] : [5, 40_001];
      const [a, b] = [1, 2].map((seed) =>
        matrix(upload(device, 'f16', integers(n * k, seed)), { rows: n, cols: k }),
      );
      const [direct, replayed] = [0, 1].map(() => matrix(device.alloc('f32', n * n), { rows: n, cols: n }));
      const call = (c) => createBlas(device).gemm({ a, b: b.T, c, beta: 1 });
      const graph = device.stream.capture(() => call(replayed));
      for (let turn = 0; turn < 2; turn++) {
        call(direct);
        device.stream.replay(graph);
      }
      expect(graph.scratchBytes).toBeGreaterThan(0);
      expect(await read(replayed.buffer)).toEqual(await read(direct.buffer));
      graph.dispose();
    });
  });
}
