/** Times square products on a device or in a plain loop. */
import { createBlas, matrix } from '@warpline/blas';
import type { Device } from '@warpline/core';
import type { DeviceName } from '../protocol.js';
import { whileOpen } from './devices.js';
import { report } from './reports.js';

interface Product {
  /** Resolves when that many have ended. */
  repeat(count: number): Promise<unknown> | void;
  read(): Promise<Float32Array> | Float32Array;
  dispose?(): void;
}

type Contender = (a: Float32Array, b: Float32Array, side: number) => Product;

const SIDES = [128, 256, 512, 1024, 2048];
const SAMPLE_MILLISECONDS = 100;
/** A contender that takes longer for one product is spared the next size, which would take eight times that. */
const PATIENCE_MILLISECONDS = 150;

const plainLoop: Contender = (a, b, side) => {
  const c = new Float32Array(side * side);
  function multiply(): void {
    c.fill(0);
    for (let i = 0; i < side; i++) {
      for (let p = 0; p < side; p++) {
        const factor = a[i * side + p];
        for (let j = 0; j < side; j++) c[i * side + j] += factor * b[p * side + j];
      }
    }
  }
  return { repeat: (count) => Array.from({ length: count }).forEach(multiply), read: () => c };
};

function onDevice(device: Device): Contender {
  return (left, right, side) => {
    const buffers = [device.upload(left), device.upload(right), device.alloc('f32', side * side)];
    const [a, b, c] = buffers.map((buffer) => matrix(buffer, { rows: side, cols: side }));
    return {
      repeat(count) {
        while (count-- > 0) createBlas(device).gemm({ a, b, c });
        return device.sync();
      },
      read: () => c.buffer.read(),
      dispose: () => buffers.forEach((buffer) => buffer.dispose()),
    };
  };
}

async function millisecondsFor(contender: Contender, side: number): Promise<number> {
  const [a, b] = [0, 1].map(() => new Float32Array(side * side).map(() => Math.random() - 0.5));
  const product = contender(a, b, side);
  await product.repeat(1);
  const c = await product.read();
  for (let row = 0; row < side; row++) {
    const col = (row * 37) % side;
    const expected = a
      .subarray(row * side, (row + 1) * side)
      .reduce((sum, value, p) => sum + value * b[p * side + col], 0);
    if (!(Math.abs(c[row * side + col] - expected) < side * 1e-6))
      throw new Error(`The product of side ${side} is wrong in row ${row}.`);
  }
  for (let count = 1; ; count *= 2) {
    const start = performance.now();
    await product.repeat(count);
    const elapsed = performance.now() - start;
    if (elapsed < SAMPLE_MILLISECONDS) continue;
    product.dispose?.();
    return elapsed / count;
  }
}

async function measure(contender: Contender): Promise<void> {
  for (const side of SIDES) {
    const milliseconds = await millisecondsFor(contender, side);
    report({ kind: 'speed', side, gflops: (2 * side ** 3) / milliseconds / 1e6 });
    if (milliseconds > PATIENCE_MILLISECONDS) break;
  }
}

export function benchmarkGemm(name: DeviceName | 'loop'): Promise<void> {
  return name === 'loop' ? measure(plainLoop) : whileOpen(name, (device) => measure(onDevice(device)));
}
