/** `gemv` in the types that models use, alone and in batches, as the rate at which it reads the matrices. */
import { createBlas, matrix, vector } from '@warpline/blas';
import { fromBfloat16, fromHalf, toBfloat16, toHalf, type BufferView, type Device } from '@warpline/core';
import { checkSample } from '../gemm/checks.js';
import {
  createProblems,
  POISON,
  type Contender,
  type Entrant,
  type Problem,
  type Shape,
} from '../gemm/problem.js';
import { measure } from '../measure.js';
import { ifAvailable } from '../peers/availability.js';
import { cublasGemms } from '../peers/cublas.js';
import { resultOf, type Result } from '../report.js';

const SAMPLE_SECONDS = 0.01;
const TYPES = ['f32', 'f16', 'bf16', 'i8'] as const;
const HALVES = {
  f16: { decode: fromHalf, encode: toHalf },
  bf16: { decode: fromBfloat16, encode: toBfloat16 },
};

/** All have as many elements. */
function shapesFor(side: number): Shape[] {
  const shape = (m: number, k: number, transposeA = false): Shape => ({
    m,
    n: 1,
    k,
    batch: Math.ceil((2 * side * side) / (m * k)),
    transposeA,
    transposeB: true,
  });
  return [shape(2 * side, side), shape(2 * side, side, true), shape(512, 512), shape(32, 32)];
}

/** With `widened`, x and y are f32, and y is rounded only to be checked. */
function warplineGemv(
  device: Device,
  weights: BufferView,
  { m, k, batch, transposeA, type, b }: Problem,
  widened?: (typeof HALVES)['f16'],
): Contender {
  const x = widened
    ? device.upload(widened.decode(b as Uint16Array))
    : device.upload(b as Float32Array, type as 'f32');
  const y = device.alloc(type === 'i8' ? 'i32' : x.dtype, batch * m);
  device.stream.fill(y.reinterpret('u8'), POISON);
  const each = (stride: number): { batch?: { count: number; stride: number } } =>
    batch > 1 ? { batch: { count: batch, stride } } : {};
  const stored = matrix(weights as BufferView<'f32'>, {
    ...(transposeA ? { rows: k, cols: m } : { rows: m, cols: k }),
    ...each(m * k),
  });
  const args = {
    a: transposeA ? stored.T : stored,
    x: vector(x as BufferView<'f32'>, { length: k, ...each(k) }),
    y: vector(y as BufferView<'f32'>, { length: m, ...each(m) }),
  };
  const blas = createBlas(device);
  return {
    name: widened ? 'Warpline with f32 vectors' : 'Warpline',
    device: device.info.name,
    enqueue: () => blas.gemv(args),
    finish: () => device.stream.sync(),
    read: async () => (widened ? widened.encode(await y.read()) : y.read()),
    dispose: () => [x, y].forEach((buffer) => buffer.dispose()),
  };
}

export async function* benchmarkGemv(
  device: Device,
  { size, rounds }: { size?: number; rounds: number },
): AsyncGenerator<Result> {
  for (const type of TYPES) {
    const problems = createProblems(type, shapesFor(size ?? (device.info.kind === 'gpu' ? 8192 : 2048)));
    const longest = problems.reduce((one, other) => (other.a.length > one.a.length ? other : one));
    const weights = device.upload(longest.a as Float32Array, type as 'f32');
    // cuBLAS takes no i8 result of one column.
    const hasPeer = device.info.vendor === 'nvidia' && type !== 'i8';
    const peer: Entrant | undefined = hasPeer ? await ifAvailable(() => cublasGemms(problems)) : undefined;
    for (const problem of problems) {
      const { m, k, batch, transposeA, a } = problem;
      const label = `${type} gemv ${batch > 1 ? `${batch} of ` : ''}${m}×${k} A${transposeA ? 'ᵀ' : ''}·x`;
      const contenders = [warplineGemv(device, weights, problem)];
      if (type === 'f16' || type === 'bf16')
        contenders.push(warplineGemv(device, weights, problem, HALVES[type]));
      if (peer) contenders.push(await peer.take(problem));
      for (const contender of contenders) {
        contender.enqueue();
        await contender.finish();
        await checkSample(`${label}: ${contender.name}`, problem, contender);
      }
      const timings = await measure(contenders, rounds, SAMPLE_SECONDS);
      for (const contender of contenders) contender.dispose();
      const metric = { unit: 'GB/s', fromSeconds: (seconds: number) => a.byteLength / seconds / 1e9 };
      yield resultOf(label, device, metric, contenders, timings);
    }
    weights.dispose();
    peer?.dispose();
  }
}
