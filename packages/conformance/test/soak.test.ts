/** Mixed work for `WARPLINE_SOAK_SECONDS` on each driver, during which nothing may grow. */
import { readdirSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { asArray, map, scope, sort, sum } from '@warpline/array';
import { createBlas, matrix } from '@warpline/blas';
import { describeDevice } from '@warpline/conformance';
import { openDevice } from '@warpline/core';
import { rfft } from '@warpline/fft';
import { slogdet } from '@warpline/linalg';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';
import { withLedger } from './pitfalls/ledger.js';

const SECONDS = Number(process.env.WARPLINE_SOAK_SECONDS ?? 0);
const WINDOWS = 20;

setFlagsFromString('--expose-gc');
const gc = runInNewContext('gc');

/** Of a square of ones: the sum of its sorted spectra's parts, and the sign of its determinant. */
async function onArrays(ones, stream, tidily) {
  const work = () => {
    const spectra = asArray(rfft(ones, { stream }).buffer.reinterpret('f32'));
    const sorted = sort(
      map((part) => Math.round(part), [spectra], { stream }),
      { stream },
    );
    return [sum(sorted, { stream }).item(), slogdet(ones, { stream }).then(({ sign }) => sign.item())];
  };
  return Promise.all(tidily ? scope(work) : work());
}

/** Every other round leaves its buffers and its stream to the collector. */
async function round(device, add, count) {
  const side = 4 * (2 + (count % 15));
  const stream = device.createStream();
  const [x, y] = [device.upload(new Float32Array(side * side).fill(1)), device.alloc('f32', side * side)];
  const start = device.stream.record();
  stream
    .waitFor(device.stream.launch(add, { global: 64 }, [x.subarray(0, 64), 0]).record())
    .callback(() => {});
  const [a, c] = [x, y].map((buffer) => matrix(buffer, { rows: side, cols: side }));
  createBlas(stream).gemm({ a, b: a, c });
  const total = await createBlas(stream).asum({ x: y });
  const [parts, sign] = await onArrays(asArray(a), stream, count % 2);
  await stream.record().millisecondsSince(start);
  if (count % 2) for (const each of [x, y, stream]) each.dispose();
  return total === side ** 3 && parts === side ** 2 && sign === 0;
}

for (const driver of DRIVERS) {
  await describeDevice(driver, () => {
    it('host memory and handles stay flat', { timeout: (SECONDS + 120) * 1000 }, async ({ skip }) => {
      skip(SECONDS === 0, 'set WARPLINE_SOAK_SECONDS to run it');
      const { driver: counted, held } = withLedger(driver);
      const device = await openDevice([counted], { select: driver.name });
      const samples = [];
      let [rounds, wrong] = [0, 0];
      for (let window = 0; window < WINDOWS; window++) {
        const program = device.createProgram(
          `kernel void add(global float *x, float a) { x[get_global_id(0)] += a * ${window}; }`,
        );
        const add = program.createKernel('add');
        for (const end = performance.now() + (1000 * SECONDS) / WINDOWS; performance.now() < end;) {
          if (!(await round(device, add, rounds++))) wrong++;
          if (rounds % 200 === 0) gc();
        }
        program.dispose();
        for (let pass = 0; pass < 3; pass++)
          await device
            .sync()
            .then(() => gc())
            .then(() => new Promise((resolve) => setTimeout(resolve, 10)));
        device.trim();
        const { rss, heapUsed } = process.memoryUsage();
        const [files, threads] = ['fd', 'task'].map((name) => readdirSync(`/proc/self/${name}`).length);
        samples.push({ rss, heapUsed, files, threads, ...held });
      }
      await device.close();

      // The first quarter warms up compilers and allocators.
      const [before, after] = [samples.slice(5, 10), samples.slice(15)];
      const peak = (part, key) => Math.max(...part.map((sample) => sample[key]));
      const keys = Object.keys(samples[0]);
      console.log(
        `${driver.name}, ${rounds} rounds:`,
        keys.map((key) => `${key} ${peak(before, key)} → ${peak(after, key)}`).join(', '),
      );
      expect(wrong).toBe(0);
      for (const key of keys) expect(peak(after, key), key).toBeLessThanOrEqual(1.1 * peak(before, key) + 2);
    });
  });
}
