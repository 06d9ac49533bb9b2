/** Lists the devices, runs the README's sample on the best one, and checks and times a call of each library. */
import { array, createRandom, map, max, mean, sort, type NdArray } from '@warpline/array';
import { getPlatforms, openDevice, type Device } from '@warpline/core';
import { defineKernel, f32, inout, u32 } from '@warpline/core/kernel';
import { irfft, rfft } from '@warpline/fft';
import { matmul, solve } from '@warpline/linalg';
import { check, drivers, sum } from './common.js';

type Floats = NdArray<'f32'>;

const addToDiagonal = defineKernel({ n: u32, a: inout(f32) }, ({ n, a }, t) => {
  a[t.globalId.x * (n + 1)]! += 1;
});

async function runSample(device: Device): Promise<void> {
  const x = array(device, Float32Array.of(1, 2, 5, 10), [2, 2]);
  const centred = map((value, m) => value - m, [x, mean(x, { axis: 0 })]);
  const scatter = matmul(centred.T, centred);
  device.stream.launch(addToDiagonal, { global: 2 }, { n: 2, a: scatter });
  const values = await scatter.read();
  [9, 16, 16, 33].forEach((expected, at) => check(`element ${at}`, values[at]!, expected, 0));
  console.log(`  Arrays, then a kernel of our own, give [${values.join(', ')}].`);
}

/** Prints the time of a call after some that compile and warm up, and gives its result. */
async function timed<Result extends NdArray>(
  what: string,
  call: () => Result | Promise<Result>,
): Promise<Result> {
  for (let turn = 0; ; turn++) {
    const start = performance.now();
    const result = await call();
    await result.device.stream.sync();
    if (turn < 3) result.dispose();
    else {
      console.log(`  ${what.padEnd(44)}${(performance.now() - start).toFixed(1).padStart(8)} ms`);
      return result;
    }
  }
}

const distance = (a: Floats, b: Floats): Promise<number> =>
  max([a, b], { of: (p, q) => Math.abs(p - q) }).item();

async function timeLibraries(device: Device): Promise<void> {
  const n = device.info.kind === 'gpu' ? 4096 : 1024;
  const random = createRandom(device, 1);
  const [a, b] = [random.normal([n, n]), random.normal([n, 1])];
  const elements = await a.read();

  const product = await (await timed(`matmul of ${n}×${n}`, () => matmul(a, a.T))).read();
  for (let row = 0; row < n; row++) {
    const col = (row * 37) % n;
    const expected = sum(n, (p) => elements[row * n + p]! * elements[col * n + p]!);
    check(`the product at (${row}, ${col})`, product[row * n + col]!, expected, n * 1e-5);
  }

  const x = await timed(`solve of ${n} equations`, () => solve(a, b));
  const scale = await max(x, { of: (value) => Math.abs(value) }).item();
  check('the residual', (await distance(matmul(a, x), b)) / scale, 0, n * 1e-5);

  const spectra = await timed(`rfft of ${n} signals of ${n} samples`, () => rfft(a));
  check('the round trip', await distance(irfft(spectra), a), 0, 1e-5);

  const sorted = await timed(`sort of ${(n * n).toLocaleString('en')} numbers`, () => sort(a.reshape([-1])));
  check('the order', await distance(sorted, array(device, elements.sort())), 0, 0);
  console.log('  All the answers are right.');
}

console.log('Devices');
for (const { driver, devices, unavailable } of await getPlatforms(drivers)) {
  if (unavailable) console.log(`  ${driver.padEnd(7)} unavailable: ${unavailable}`);
  for (const { name, kind } of devices) console.log(`  ${driver.padEnd(7)} ${name} (${kind})`);
}

const device = await openDevice(drivers);
console.log(`\nRunning on ${device.info.name}, through ${device.info.driver}`);
await runSample(device);
await timeLibraries(device);
await device.close();
