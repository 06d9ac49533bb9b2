import type { Device } from '@warpline/core';
import { geometricMeans, hostSeconds, measure, takeTurns, type Timing } from '../measure.js';
import { ifAvailable } from '../peers/availability.js';
import { randomFloats } from '../random.js';
import { MICROSECONDS, resultOf, type Result } from '../report.js';
import { casesFor, isComplex, isOperand, smallCases, type Case } from './cases.js';
import { clblastLibrary, cublasLibrary, warplineLibrary, type Run } from './libraries.js';

const SAMPLE_SECONDS = 0.02;
/** Two f32 results, each added up in its own order. */
const TOLERANCE = 2e-4;

/** Operands are overlapping stretches of `noise`, unless they must be changed. */
function dataOf(call: Case, noise: Float32Array): Float32Array[] {
  return call.args.filter(isOperand).map(({ length, scale, ones = [] }, index) => {
    const values = noise.subarray(index, index + length * (isComplex(call) ? 2 : 1));
    if (scale === undefined) return values;
    const scaled = values.map((value) => value * scale);
    for (const at of ones) scaled[at] = 1;
    return scaled;
  });
}

export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  let [difference, size] = [0, 0];
  for (let index = 0; index < expected.length; index++) {
    difference += (actual[index]! - expected[index]!) ** 2;
    size += expected[index]! ** 2;
  }
  return difference === 0 ? 0 : Math.sqrt(difference / size);
}

async function checkAgree(call: Case, data: readonly Float32Array[], runs: readonly Run[]): Promise<void> {
  const results: ArrayLike<number>[] = [];
  for (const run of runs) {
    run.enqueue();
    await run.finish();
    const result = await run.read();
    // Libraries break ties differently, so indices are compared by what they point at.
    results.push(call.routine.startsWith('i') ? [Math.abs(data[0]![result[0]!]!)] : result);
    const error = relativeError(results[0]!, results.at(-1)!);
    if (!(error <= TOLERANCE))
      throw new Error(`${call.routine}: Warpline and ${run.name} differ by ${error}.`);
  }
}

/** The routines beside cuBLAS on an NVIDIA GPU, and all that CLBlast has beside it on OpenCL. */
export async function* benchmarkBlas(
  device: Device,
  options: { size?: number; rounds: number; routine?: readonly string[] },
): AsyncGenerator<Result> {
  const { info } = device;
  const warpline = warplineLibrary(device);
  const clblast = info.driver === 'opencl' ? await ifAvailable(() => clblastLibrary(info.name)) : undefined;
  const cublas = info.vendor === 'nvidia' ? await ifAvailable(cublasLibrary) : undefined;
  const side = options.size ?? (info.kind === 'gpu' ? 4096 : 512);
  const noise = randomFloats(Math.max(8 * side * side, 2 ** 16) + 8, 1);

  const besideClblast: Timing[][] = [];
  for (const call of casesFor(side).filter(({ routine }) => options.routine?.includes(routine) ?? true)) {
    const peers = [clblast, call.cublas ? cublas : undefined].filter((peer) => peer !== undefined);
    if (peers.length === 0) continue;
    const data = dataOf(call, noise);
    const runs = [warpline, ...peers].map((library) => library(call, data));
    await checkAgree(call, data, runs);
    const timings = await measure(runs, options.rounds, SAMPLE_SECONDS);
    for (const run of runs) run.dispose();
    if (clblast) besideClblast.push(timings.slice(0, 2));
    const label = [call.routine, call.variant, call.size].filter(Boolean).join(' ');
    yield resultOf(label, device, MICROSECONDS, runs, timings);
  }
  if (!clblast && !cublas)
    console.error(`The blas suite has no peer for ${info.name} through ${info.driver}.`);
  if (besideClblast.length > 0) {
    const both = ['Warpline', 'CLBlast'].map((name) => ({ name, device: info.name }));
    const label = `geometric mean of ${besideClblast.length}`;
    yield resultOf(label, device, MICROSECONDS, both, geometricMeans(besideClblast));
  }
}

const WARM_UP_SAMPLES = 5;

/** The host's time for small calls, beside cuBLAS's on an NVIDIA GPU. */
export async function* benchmarkSmallCalls(
  device: Device,
  { rounds }: { rounds: number },
): AsyncGenerator<Result> {
  const cublas = device.info.vendor === 'nvidia' ? await ifAvailable(cublasLibrary) : undefined;
  const libraries = [warplineLibrary(device), ...(cublas ? [cublas] : [])];
  for (const call of smallCases()) {
    const data = dataOf(call, randomFloats(2 ** 16, 1));
    const runs = libraries.map((library) => library(call, data));
    await checkAgree(call, data, runs);
    const samplers = runs.map((run) => () => hostSeconds(run));
    await takeTurns(samplers, WARM_UP_SAMPLES);
    const timings = await takeTurns(samplers, rounds);
    for (const run of runs) run.dispose();
    yield resultOf(`host time of ${call.routine} ${call.size}`, device, MICROSECONDS, runs, timings);
  }
}
