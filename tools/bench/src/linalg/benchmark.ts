import type { Device } from '@warpline/core';
import { takeTurns } from '../measure.js';
import { ifAvailable } from '../peers/availability.js';
import { cusolverContender } from '../peers/cusolver.js';
import { resultOf, type Metric, type Result } from '../report.js';
import { peersOnCpu } from './cpu-peers.js';
import {
  drawSides,
  isDirect,
  METHODS,
  withProblem,
  type Case,
  type Contender,
  type Problem,
} from './problem.js';
import { warplineContender } from './warpline.js';

export interface LinalgOptions {
  readonly seed: number;
  readonly rounds: number;
  readonly size?: number;
  readonly routine?: readonly string[];
}

const MILLISECONDS: Metric = { unit: 'ms', fromSeconds: (seconds) => seconds * 1e3 };
const [DRAWS, LEAST_SIDE, MOST_SIDE, MOST_FOR_SVD, CPU_SIDE] = [6, 500, 8192, 4096, 1000];
const [MEMBERS, LEAST_MEMBER, MOST_MEMBER] = [10_000, 3, 32];
/** On a CPU, a sample must outlast the collection of the garbage that the contender before has left. */
const SAMPLE_SECONDS = { batch: 0.005, onGpu: 0.02, onCpu: 0.2 };
const WARM_UP_SAMPLES = 3;
const CALLS_TO_REPLAY = 3;
/** A peer that takes longer than this is timed once. */
const SLOW_SECONDS = 1;

/** CUDA gets every case, another GPU driver the large ones in f32, and a CPU one side in f64. */
export function linalgCases(
  { info }: Device,
  { seed, size, routine }: Omit<LinalgOptions, 'rounds'>,
): Case[] {
  const isCuda = info.driver === 'cuda';
  return METHODS.filter((method) => routine?.includes(method) ?? true).flatMap((method): Case[] => {
    if (info.kind !== 'gpu') return [{ method, dtype: 'f64', n: size ?? CPU_SIDE, count: 1 }];
    const sides = size
      ? [size]
      : drawSides(seed, DRAWS, LEAST_SIDE, method === 'svd' ? MOST_FOR_SVD : MOST_SIDE);
    const large = (dtype: Case['dtype']): Case[] => sides.map((n) => ({ method, dtype, n, count: 1 }));
    if (!isCuda) return large('f32');
    const members = Array.from(
      { length: MOST_MEMBER - LEAST_MEMBER + 1 },
      (_, index) => LEAST_MEMBER + index,
    );
    const split = isDirect(method) ? [size ?? MOST_SIDE] : [];
    return [
      ...split.map((n): Case => ({ method, dtype: 'f32', n, count: 1, splitF32: true })),
      ...large('f32'),
      ...large('f64'),
      ...members.map((n): Case => ({ method, dtype: 'f32', n, count: MEMBERS })),
    ];
  });
}

const mayBeReplayed = ({ info }: Device, { method, count, splitF32 }: Case): boolean =>
  info.kind === 'gpu' && isDirect(method) && count === 1 && !splitF32;

async function peersOf({ info }: Device, problem: Problem): Promise<Contender[]> {
  if (info.kind !== 'gpu') return peersOnCpu(problem, info.computeUnits ?? 1);
  const peer = info.vendor === 'nvidia' ? await ifAvailable(() => cusolverContender(problem)) : undefined;
  return peer ? [peer] : [];
}

async function secondsOf(contender: Contender, repetitions: number): Promise<number> {
  const start = performance.now();
  await contender.run(repetitions);
  return (performance.now() - start) / 1000 / repetitions;
}

/** Warms a contender up first, so that its kernels are compiled and its JavaScript optimised. */
async function samplerOf(
  contender: Contender,
  isOurs: boolean,
  length: number,
): Promise<() => Promise<number>> {
  const first = await secondsOf(contender, 1);
  const second = !isOurs && first > 5 * SLOW_SECONDS ? first : await secondsOf(contender, 1);
  if (!isOurs && second > SLOW_SECONDS) return () => Promise.resolve(second);
  let seconds = second;
  for (let turn = 0; turn < WARM_UP_SAMPLES && second < length; turn++)
    seconds = await secondsOf(contender, Math.ceil(length / seconds));
  return () => secondsOf(contender, Math.ceil(length / seconds));
}

/** Every method tells the modulus of the determinant, so contenders must agree on that. */
async function checkAgree({ method, n }: Problem, contenders: readonly Contender[]): Promise<void> {
  let ours: number | undefined;
  for (const contender of contenders) {
    const sum = Array.from(await contender.diagonal()).reduce((total, x) => total + Math.log(Math.abs(x)), 0);
    ours ??= sum;
    if (!(Math.abs(sum - ours) < 0.01 + 1e-4 * n))
      throw new Error(
        `${method} at ${n}: the log of the determinant is ${ours}, but ${sum} for ${contender.name}.`,
      );
  }
}

/** The factorisations beside cuSOLVER on an NVIDIA GPU, and beside JavaScript's libraries and OpenBLAS on a CPU. */
export async function* benchmarkLinalg(device: Device, options: LinalgOptions): AsyncGenerator<Result> {
  for (const each of linalgCases(device, options)) {
    const length = SAMPLE_SECONDS[each.count > 1 ? 'batch' : device.info.kind === 'gpu' ? 'onGpu' : 'onCpu'];
    yield await withProblem(each, async (problem) => {
      const ours = warplineContender(device, problem);
      const firsts = mayBeReplayed(device, each) ? [warplineContender(device, problem, true)] : [];
      const peers = await peersOf(device, problem);
      const contenders = [ours, ...peers, ...firsts];
      const samplers = [];
      for (const contender of contenders) {
        const sample = await samplerOf(contender, !peers.includes(contender), length);
        // The first calls have done away with its graph.
        const needsGraph = contender === ours && firsts.length > 0;
        samplers.push(needsGraph ? () => secondsOf(ours, CALLS_TO_REPLAY).then(sample) : sample);
      }
      const timings = await takeTurns(samplers, options.rounds);
      for (const entrant of [ours, ...firsts]) await entrant.check();
      await checkAgree(problem, contenders);
      for (const contender of contenders) contender.dispose();
      const { method, dtype, n, count, splitF32 } = each;
      const label = `${splitF32 ? 'split' : dtype} ${method}${count > 1 ? ` batch` : ''} ${n}`;
      return resultOf(label, device, MILLISECONDS, contenders, timings);
    });
  }
}
