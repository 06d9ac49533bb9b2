/** The tables of linear algebra. */
import { isDirect, METHODS } from '../linalg/problem.js';
import type { Result } from '../report.js';
import {
  CPU,
  CUDA,
  figure,
  GPUS,
  OPENCL,
  peerOf,
  ratioOver,
  resultsAt,
  WEBGPU,
  type Place,
  type Tables,
} from './cells.js';

/** Those of one label, which is followed by the side. */
function resultsOf(place: Place, label: string): Result[] {
  return resultsAt('linalg', place).filter(({ benchmark }) => benchmark.replace(/ \d+$/, '') === label);
}

/** The geometric mean, and the least. */
function summary(ratios: readonly number[]): string {
  if (ratios.length < 2) return ratios[0]?.toFixed(2) ?? '';
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  return `${mean.toFixed(2)} (${Math.min(...ratios).toFixed(2)})`;
}

const overNvidia = (label: string): string =>
  summary(resultsOf(CUDA, label).flatMap((result) => peerOf(result, /^cu/)?.ratio ?? []));

function overOurCuda(place: Place, label: string): string {
  const onCuda = new Map(
    resultsOf(CUDA, label).map(({ benchmark, warpline }) => [benchmark, warpline.value]),
  );
  const both = resultsOf(place, label).filter(({ benchmark }) => onCuda.has(benchmark));
  return summary(both.map(({ benchmark, warpline }) => onCuda.get(benchmark)! / warpline.value));
}

/** How a first call compares with a repeated one, or with a peer. */
function ofFirstCalls(place: Place, label: string, peer?: RegExp): string {
  const ratios = resultsOf(place, label).flatMap((result) => {
    const [first, other] = [peerOf(result, /first call/), peer ? peerOf(result, peer) : result.warpline];
    return first && other ? other.value / first.value : [];
  });
  return summary(ratios);
}

const CPU_PEERS = ['numpy-ts', 'jax-js', 'ml-matrix', 'OpenBLAS'];

export const LINALG_TABLES: Tables = {
  linalg: () => [
    ['', 'f32', 'f64', '`splitF32` at 8192', 'Batches', 'OpenCL over our CUDA', 'WebGPU over our CUDA'],
    ...METHODS.map((method) => [
      `\`${method}\``,
      ...[`f32 ${method}`, `f64 ${method}`, `split ${method}`, `f32 ${method} batch`].map(overNvidia),
      ...[OPENCL, WEBGPU].map((place) => overOurCuda(place, `f32 ${method}`)),
    ]),
  ],
  'linalg-first-calls': () => [
    ['A first call', 'Over cuSOLVER, f32', 'f64', ...GPUS.map(([title]) => `Over a repeated one, ${title}`)],
    ...METHODS.filter(isDirect).map((method) => [
      `\`${method}\``,
      ...['f32', 'f64'].map((dtype) => ofFirstCalls(CUDA, `${dtype} ${method}`, /^cu/)),
      ...GPUS.map((place) => ofFirstCalls(place, `f32 ${method}`)),
    ]),
  ],
  'linalg-cpu': () => [
    ['', 'Warpline, ms', ...CPU_PEERS.map((peer) => `Over ${peer}`)],
    ...METHODS.map((method) => {
      const [result] = resultsOf(CPU, `f64 ${method}`);
      return [
        `\`${method}\``,
        figure(result?.warpline.value),
        ...CPU_PEERS.map((peer) => ratioOver(result, RegExp(peer))),
      ];
    }),
  ],
};
