/** Finds figures among the kept results, and spells them as the cells of tables. */
import type { Result } from '../report.js';
import { driverOf, keptResults } from './store.js';

export type Rows = readonly (readonly string[])[];

/** By the names that the manual's comments give them. */
export type Tables = Readonly<Record<string, () => Rows>>;

/** Where a result was measured. */
export type Place = readonly [title: string, driver: string, kind: Result['kind']];
export const [CUDA, OPENCL, WEBGPU]: [Place, Place, Place] = [
  ['CUDA', 'cuda', 'gpu'],
  ['OpenCL', 'opencl', 'gpu'],
  ['WebGPU', 'webgpu', 'gpu'],
];
export const CPU: Place = ['CPU', 'cpu', 'cpu'];
export const POCL: Place = ['PoCL', 'opencl', 'cpu'];
export const INTEL: Place = ["Intel's OpenCL", 'intel-opencl', 'cpu'];
export const GPUS = [CUDA, OPENCL, WEBGPU];
export const EVERYWHERE: Place[] = [...GPUS, CPU, POCL, ['SwiftShader', 'webgpu', 'emulated-gpu']];

export function resultsAt(suite: string, [, driver, kind]: Place): Result[] {
  return keptResults(suite).filter((result) => driverOf(result) === driver && result.kind === kind);
}

export function find(suite: string, place: Place, benchmark: RegExp): Result | undefined {
  return resultsAt(suite, place).find((result) => benchmark.test(result.benchmark));
}

export const peerOf = (result: Result | undefined, name: RegExp): Result['peers'][number] | undefined =>
  result?.peers.find((peer) => name.test(peer.name));
export const ratioOver = (result: Result | undefined, peer: RegExp): string =>
  peerOf(result, peer)?.ratio.toFixed(2) ?? '';
export const figure = (value: number | undefined): string =>
  value?.toLocaleString('en', { minimumSignificantDigits: 3, maximumSignificantDigits: 3 }) ?? '';
export const tera = (contender: { readonly value: number } | undefined): string =>
  figure(contender && contender.value / 1000);

/** A benchmark's name without its size, which may differ between devices. */
export const labelOf = ({ benchmark }: Result): string => benchmark.replace(/( of)? \d+[²³]?( rows)?$/, '');

/** A row for each benchmark, and a column of ratios for each place and peer that has any. */
export function ratios(
  suite: string,
  heading: string,
  columns: readonly (readonly [Place, RegExp, string?])[],
): Rows {
  const filled = columns.filter(([place, peer]) =>
    resultsAt(suite, place).some((result) => peerOf(result, peer)),
  );
  const labels = new Set(resultsAt(suite, filled[0]![0]).map(labelOf));
  const cell = (label: string, place: Place, peer: RegExp): string =>
    ratioOver(
      resultsAt(suite, place).find((result) => labelOf(result) === label),
      peer,
    );
  return [
    [heading, ...filled.map(([place, , title]) => title ?? place[0])],
    ...[...labels].map((label) => [label, ...filled.map(([place, peer]) => cell(label, place, peer))]),
  ];
}

/** A row for each of some figures on the GPU: Warpline's own, or a peer's. */
export function figures(
  suite: string,
  rows: readonly (readonly [label: string, benchmark: RegExp, peer?: RegExp])[],
): Rows {
  const cell = (result: Result | undefined, peer: RegExp | undefined): string =>
    figure((peer ? peerOf(result, peer) : result?.warpline)?.value);
  return [
    ['', ...GPUS.map(([title]) => title)],
    ...rows.map(([label, benchmark, peer]) => [
      label,
      ...GPUS.map((place) => cell(find(suite, place, benchmark), peer)),
    ]),
  ];
}

export const CUBLAS = /cuBLAS/;
