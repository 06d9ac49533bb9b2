import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { WarplineError, type Device, type DeviceBuffer } from '@warpline/core';
import { DEVICE, positiveInteger, withDevice } from '../device-options.js';
import { formatTable, report, withProgress } from '../output.js';

interface Case {
  readonly name: string;
  readonly unit: 'GFLOP/s' | 'GB/s';
  /** Operations or bytes. */
  readonly work: number;
  readonly output: DeviceBuffer<'f32'>;
  readonly enqueue: () => unknown;
  readonly expected: (index: number) => number;
}

const SAMPLE_MILLISECONDS = 50;
const SAMPLES = 5;
const CHECKED_ELEMENTS = 500;

async function casesOn(device: Device, side: number): Promise<Case[]> {
  const { createBlas, matrix } = await import('@warpline/blas');
  const blas = createBlas(device);
  const count = side * side;
  const [product, sums, column] = [
    device.alloc('f32', count),
    device.alloc('f32', count),
    device.alloc('f32', side),
  ];
  const values = new Float32Array(count).map(() => Math.random() - 0.5);
  const x = device.upload(values);
  const [a, c] = [matrix(x, { rows: side, cols: side }), matrix(product, { rows: side, cols: side })];
  const entry = (row: number, col: number): number =>
    values
      .subarray(row * side, (row + 1) * side)
      .reduce((sum, value, p) => sum + value * values[p * side + col]!, 0);
  return [
    {
      name: `gemm ${side}³`,
      unit: 'GFLOP/s',
      work: 2 * side ** 3,
      output: product,
      enqueue: () => blas.gemm({ a, b: a, c }),
      expected: (at) => entry(Math.floor(at / side), at % side),
    },
    {
      name: `gemv ${side}²`,
      unit: 'GB/s',
      work: 4 * count,
      output: column,
      enqueue: () => blas.gemv({ a, x: a.col(0), y: column }),
      expected: (at) => entry(at, 0),
    },
    {
      name: `axpy ${count}`,
      unit: 'GB/s',
      work: 12 * count,
      output: sums,
      enqueue: () => blas.axpy({ alpha: 2, x, y: sums }),
      expected: (at) => 2 * values[at]!,
    },
  ];
}

async function check({ name, output, enqueue, expected }: Case, tolerance: number): Promise<void> {
  enqueue();
  const actual = await output.read();
  for (let count = 0; count < CHECKED_ELEMENTS; count++) {
    const at = Math.floor(Math.random() * actual.length);
    if (!(Math.abs(actual[at]! - expected(at)) <= tolerance))
      throw new WarplineError(
        'internal',
        `${name}: element ${at} is ${actual[at]}, and should be ${expected(at)}.`,
      );
  }
}

async function medianMilliseconds(device: Device, enqueue: () => unknown): Promise<number> {
  const samples: number[] = [];
  for (let repetitions = 1; samples.length < SAMPLES;) {
    const start = performance.now();
    for (let count = 0; count < repetitions; count++) enqueue();
    await device.sync();
    const elapsed = performance.now() - start;
    if (elapsed < SAMPLE_MILLISECONDS) repetitions *= 2;
    else samples.push(elapsed / repetitions);
  }
  return samples.sort((a, b) => a - b)[SAMPLES >> 1]!;
}

export function benchCommand(program: CommandUnknownOpts): void {
  program
    .command('bench')
    .description('check and time f32 gemm, gemv and axpy on a device')
    .addOption(DEVICE)
    .option(
      '--size <n>',
      'the side of the matrices (default: 4096 on a GPU, 1024 elsewhere)',
      positiveInteger,
    )
    .action(({ device: select, size }) =>
      withDevice(select, async (device) => {
        const { name, driver, kind } = device.info;
        const side = size ?? (kind === 'gpu' ? 4096 : 1024);
        const results: { name: string; milliseconds: number; value: number; unit: string }[] = [];
        await withProgress(async (advance) => {
          const cases = await casesOn(device, side);
          for (const each of cases) {
            advance(results.length / cases.length, each.name);
            await check(each, side * 1e-6);
            const milliseconds = await medianMilliseconds(device, each.enqueue);
            results.push({
              name: each.name,
              milliseconds,
              value: each.work / milliseconds / 1e6,
              unit: each.unit,
            });
          }
        });
        const rows = results.map((each) => [
          each.name,
          `${each.milliseconds.toFixed(3)} ms`,
          `${each.value.toFixed(1)} ${each.unit}`,
        ]);
        report({ device: name, driver, results }, `${name}, through ${driver}\n${formatTable(rows)}`);
      }),
    );
}
