import { createRandom, map, type NdArray } from '@warpline/array';
import type { Device } from '@warpline/core';
import { BURST, BURSTS_PER_SAMPLE, hostSeconds, takeTurns } from '../measure.js';
import { ifAvailable } from '../peers/availability.js';
import { openPython, type PythonPeer } from '../peers/python.js';
import { MICROSECONDS, resultOf, type Result } from '../report.js';
import { drawCases, type Case } from './cases.js';
import {
  jaxJs,
  numpyTs,
  python,
  typedArray,
  warpline,
  type Contender,
  type Data,
  type Timer,
} from './contenders.js';

interface Options {
  /** The side of a square that has as many elements as each array. */
  readonly size?: number;
  readonly seed: number;
  readonly rounds: number;
}

/** Of each operation that is timed on drawn shapes. */
const DRAWS = 6;

const SAMPLE_SECONDS = 0.005;

async function samplerOf(timer: Timer): Promise<() => Promise<number>> {
  let repetitions = 1;
  // The first turn warms up, and the second may be mostly a wait.
  for (let turn = 0; turn < 3; turn++) {
    const seconds = await timer(repetitions);
    if (seconds > 40 * SAMPLE_SECONDS) break;
    if (turn > 0) repetitions = Math.ceil((repetitions * SAMPLE_SECONDS) / seconds);
  }
  return async () => (await timer(repetitions)) / repetitions;
}

async function smallMap(
  device: Device,
  data: NdArray<'f32'>,
  peers: readonly PythonPeer[],
  rounds: number,
): Promise<Result> {
  const x = data.slice([0, 100]);
  const ours = { enqueue: () => map((a, b) => a + b, [x, x]).dispose(), finish: () => device.stream.sync() };
  const request = { setup: 'x = data[0][:100]', expression: 'x + x', repetitions: BURST, hostOnly: true };
  const samplers = [
    () => hostSeconds(ours),
    ...peers.map((peer) => async () => {
      let seconds = 0;
      for (let burst = 0; burst < BURSTS_PER_SAMPLE; burst++) seconds += await peer.time(request);
      return seconds / (BURST * BURSTS_PER_SAMPLE);
    }),
  ];
  // The engine takes some thousands of calls to optimise.
  await takeTurns(samplers, 5);
  const contenders = [{ name: 'Warpline', device: device.info.name }, ...peers];
  return resultOf(
    'host time of a small map',
    device,
    MICROSECONDS,
    contenders,
    await takeTurns(samplers, rounds),
  );
}

const nameOf = ({ operation, shape }: Case): string => `${operation.name}: ${shape.join('×')}`;

function check(each: Case, result: ArrayLike<number>, [x, y]: Data<Float32Array>): void {
  const [rows, columns] = [each.shape.at(-2) ?? 1, each.shape.at(-1)!];
  if (!each.operation.isRight(result, { x: x.subarray(0, rows * columns), y, rows, columns }))
    throw new Error(`${nameOf(each)}: Warpline's result is wrong.`);
}

async function cpuPeers(data: Data<Float32Array<ArrayBuffer>>): Promise<Contender[]> {
  return [await numpyTs(data), await jaxJs(data), typedArray(data)];
}

/** Array functions beside PyTorch and CuPy on a GPU, and beside numpy-ts and jax-js on the CPU. */
export async function* benchmarkArrays(device: Device, options: Options): AsyncGenerator<Result> {
  const isGpu = device.info.kind === 'gpu';
  const { size = isGpu ? 8192 : 2048, seed, rounds } = options;
  const count = size ** 2;
  const opened = await Promise.all(
    (isGpu ? (['torch', 'cupy'] as const) : []).map((library) => ifAvailable(() => openPython(library))),
  );
  const pythons = opened.filter((peer) => peer !== undefined);
  const random = createRandom(device, 1);
  const data = [random.normal([count]), random.normal([count])] as const;
  try {
    const cases = drawCases(count, DRAWS, seed);
    const ours = warpline(device, data);
    const all = device.stream.capture(() => cases.forEach((each) => ours.enqueuerFor(each)()));
    await device.prepare(all);
    all.dispose();
    const onHost = await Promise.all([data[0].read(), data[1].read()]);
    const peers = isGpu
      ? await Promise.all(pythons.map((peer) => python(peer, count)))
      : await cpuPeers(onHost);

    if (isGpu) yield await smallMap(device, data[0], pythons, rounds);
    for (const each of cases) {
      check(each, await ours.read(each), onHost);
      const [contenders, samplers]: [Contender[], (() => Promise<number>)[]] = [[], []];
      for (const contender of [ours, ...peers]) {
        const timer = await contender.timerFor(each);
        if (!timer) continue;
        contenders.push(contender);
        samplers.push(await samplerOf(timer));
      }
      yield resultOf(nameOf(each), device, MICROSECONDS, contenders, await takeTurns(samplers, rounds));
    }
  } finally {
    for (const held of [...data, random]) held.dispose();
    for (const peer of pythons) peer.close();
  }
}
