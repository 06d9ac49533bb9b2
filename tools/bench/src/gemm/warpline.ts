import { createBlas, matrix, type Matrix } from '@warpline/blas';
import type { Device, DeviceBuffer } from '@warpline/core';
import { dtypeOf, poisonedOutput, type Contender, type Problem } from './problem.js';

export function warplineGemm(device: Device, problem: Problem): Contender {
  const { m, n, k, batch, transposeA, transposeB, type } = problem;
  const dtype = dtypeOf(type);
  const buffers = [problem.a, problem.b, poisonedOutput(problem)].map((data) => device.upload(data, dtype));
  const [a, b, c] = buffers as [DeviceBuffer<'f32'>, DeviceBuffer<'f32'>, DeviceBuffer<'f32'>];
  const view = (buffer: DeviceBuffer<'f32'>, rows: number, cols: number): Matrix<'f32'> =>
    matrix(buffer, { rows, cols, batch: batch > 1 ? { count: batch, stride: rows * cols } : undefined });
  const blas = createBlas(device);
  const args = {
    a: transposeA ? view(a, k, m).T : view(a, m, k),
    b: transposeB ? view(b, n, k).T : view(b, k, n),
    c: view(c, m, n),
    tf32: type === 'tf32',
    splitF32: type === 'split',
  };
  return {
    name: 'Warpline',
    device: device.info.name,
    enqueue: () => blas.gemm(args),
    finish: () => device.stream.sync(),
    read: () => c.read(),
    dispose: () => buffers.forEach((buffer) => buffer.dispose()),
  };
}
