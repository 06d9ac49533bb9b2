import { createBlas, matrix, type Matrix } from '@warpline/blas';
import type { BufferView, Device, DeviceBuffer } from '@warpline/core';
import {
  dtypeOf,
  extentOf,
  POISON,
  resultLengthOf,
  type Contender,
  type Entrant,
  type Problem,
} from './problem.js';

/** The wait that ends a round there takes up to a millisecond. */
const WEBGPU_SAMPLE_SECONDS = 0.02;

export interface WarplineEntrant extends Entrant {
  take(problem: Problem): Contender;
}

/** The kernels of all the problems compile side by side. */
export async function warplineGemms(device: Device, problems: readonly Problem[]): Promise<WarplineEntrant> {
  const { stream } = device;
  const dtype = dtypeOf(problems[0]!.type);
  const extent = extentOf(problems);
  const buffers = [
    device.upload(extent.a, dtype),
    device.upload(extent.b, dtype),
    device.alloc(dtype === 'i8' ? 'i32' : dtype, extent.c),
  ];
  const [a, b, c] = buffers as [DeviceBuffer<'f32'>, DeviceBuffer<'f32'>, DeviceBuffer<'f32'>];
  const blas = createBlas(device);

  const productOf = ({ m, n, k, batch, transposeA, transposeB, type }: Problem): (() => void) => {
    const view = (buffer: BufferView<'f32'>, rows: number, cols: number): Matrix<'f32'> =>
      matrix(buffer.subarray(0, batch * rows * cols), {
        rows,
        cols,
        batch: batch > 1 ? { count: batch, stride: rows * cols } : undefined,
      });
    const args = {
      a: transposeA ? view(a, k, m).T : view(a, m, k),
      b: transposeB ? view(b, n, k).T : view(b, k, n),
      c: view(c, m, n),
      tf32: type === 'tf32',
      splitF32: type === 'split',
    };
    return () => blas.gemm(args);
  };
  const all = stream.capture(() => problems.forEach((problem) => productOf(problem)()));
  await device.prepare(all);
  all.dispose();

  return {
    take(problem) {
      const result = c.subarray(0, resultLengthOf(problem));
      stream.fill(result.reinterpret('u8'), POISON);
      return {
        name: 'Warpline',
        device: device.info.name,
        leastSampleSeconds: device.info.driver === 'webgpu' ? WEBGPU_SAMPLE_SECONDS : 0,
        enqueue: productOf(problem),
        finish: () => stream.sync(),
        read: () => result.read(),
        readPart: (start, length) => result.subarray(start, start + length).read(),
        dispose() {},
      };
    },
    dispose: () => buffers.forEach((buffer) => buffer.dispose()),
  };
}

export async function warplineGemm(device: Device, problem: Problem): Promise<Contender> {
  const entrant = await warplineGemms(device, [problem]);
  return { ...entrant.take(problem), dispose: () => entrant.dispose() };
}
