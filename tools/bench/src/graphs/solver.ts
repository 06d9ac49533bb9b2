/** The iteration of the conjugate-gradients example, replayed and enqueued call by call. */
import { createBlas, matrix } from '@warpline/blas';
import type { BufferView, Device, Stream } from '@warpline/core';
import { measure } from '../measure.js';
import { resultOf, type Result } from '../report.js';

const N = 1000;
/** Even, since each iteration swaps two scalars. */
const ITERATIONS = 8;

const DIVIDE = `kernel void divide(global const float *above, global const float *below, global float *ratios) {
  ratios[0] = *below == 0 ? 0 : *above / *below;
  ratios[1] = -ratios[0];
}`;

interface Solver {
  readonly stream: Stream;
  readonly x: BufferView<'f32'>;
  iterate(): void;
}

/** A second difference, whose condition keeps the iteration going for long. */
function entryAt(index: number): number {
  return [2, -1][Math.abs(Math.floor(index / N) - (index % N))] ?? 0;
}

function createSolver(device: Device): Solver {
  const stream = device.createStream();
  const blas = createBlas(stream);
  const divide = device.createProgram(DIVIDE).createKernel('divide');
  const entries = Float32Array.from({ length: N * N }, (_, index) => entryAt(index));
  const a = matrix(device.upload(entries), { rows: N, cols: N });
  const zeros = (length: number): BufferView<'f32'> => device.alloc('f32', length);
  const b = (): BufferView<'f32'> => device.upload(new Float32Array(N).fill(1));
  const [x, product, residual, direction, ratios, curvature] = [
    zeros(N),
    zeros(N),
    b(),
    b(),
    zeros(2),
    zeros(1),
  ];
  const [ratio, negatedRatio, squares] = [ratios.subarray(0, 1), ratios.subarray(1), [zeros(1), zeros(1)]];
  blas.dot({ x: residual, y: residual, out: squares[0]! });
  const step = (square: BufferView<'f32'>, nextSquare: BufferView<'f32'>): void => {
    blas.symv({ a, uplo: 'lower', x: direction, y: product });
    blas.dot({ x: direction, y: product, out: curvature });
    stream.launch(divide, { global: 1 }, [square, curvature, ratios]);
    blas.axpy({ alpha: ratio, x: direction, y: x });
    blas.axpy({ alpha: negatedRatio, x: product, y: residual });
    blas.dot({ x: residual, y: residual, out: nextSquare });
    stream.launch(divide, { global: 1 }, [nextSquare, square, ratios]);
    blas.scal({ alpha: ratio, x: direction });
    blas.axpy({ x: residual, y: direction });
  };
  const iterate = (): void => {
    for (let count = 0; count < ITERATIONS; count++) step(squares[count % 2]!, squares[1 - (count % 2)]!);
  };
  return { stream, x, iterate };
}

export async function benchmarkSolver(device: Device, rounds: number): Promise<Result> {
  const [replayed, plain] = [createSolver(device), createSolver(device)];
  const graph = replayed.stream.capture(() => replayed.iterate());
  const workloads = [
    { enqueue: () => void replayed.stream.replay(graph), finish: () => replayed.stream.sync() },
    { enqueue: () => plain.iterate(), finish: () => plain.stream.sync() },
  ];
  for (const workload of [...workloads, ...workloads]) workload.enqueue();
  const [ours, theirs] = await Promise.all([replayed.x.read(), plain.x.read()]);
  if (!ours.every((value, index) => value > 0 && value === theirs[index]))
    throw new Error('The replayed iterations differ from the plain ones.');

  const timings = await measure(workloads, rounds);
  for (const owned of [graph, replayed.stream, plain.stream]) owned.dispose();
  const contenders = ['Warpline', 'Warpline with no graph'].map((name) => ({
    name,
    device: device.info.name,
  }));
  const metric = { unit: 'µs', fromSeconds: (seconds: number) => (seconds * 1e6) / ITERATIONS };
  return resultOf(
    `an iteration of conjugate gradients at n = ${N}, replayed`,
    device,
    metric,
    contenders,
    timings,
  );
}
