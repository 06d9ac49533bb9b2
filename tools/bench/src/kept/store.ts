/** The project's current results: a JSON file for each suite, with a result on each line. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Result } from '../report.js';

const fileOf = (suite: string): URL => new URL(`../../results/${suite}.json`, import.meta.url);

export function readResults(file: string | URL): Result[] {
  return (JSON.parse(readFileSync(file, 'utf8')) as { results: Result[] }).results;
}

export function keptResults(suite: string): Result[] {
  return existsSync(fileOf(suite)) ? readResults(fileOf(suite)) : [];
}

/** OpenCL has two runtimes for a CPU, of which PoCL puts its way of running before the CPU's name. */
export function driverOf({ driver, kind, warpline }: Result): string {
  const isIntel = driver === 'opencl' && kind === 'cpu' && !/^(basic|cpu|pthread)-/.test(warpline.device);
  return isIntel ? 'intel-opencl' : driver;
}

/** These suites' shapes change with their options. Results that differ only in this part of their names are replaced together. */
const SHAPES: Partial<Record<string, RegExp>> = {
  ...Object.fromEntries(['drawn', 'thin', 'shapes', 'gemv', 'fft'].map((suite) => [suite, / .*/])),
  linalg: / \d+$/,
  arrays: /:.*/,
};

function placeOf(suite: string, result: Result): string {
  return `${driverOf(result)} ${result.kind} ${result.benchmark.replace(SHAPES[suite] ?? '', '')}`;
}

/** `fresh` results take the place of those of the same benchmark, driver and kind of device. */
export function mergeResults(suite: string, old: readonly Result[], fresh: readonly Result[]): Result[] {
  const replaced = new Set(fresh.map((result) => placeOf(suite, result)));
  return [...old.filter((result) => !replaced.has(placeOf(suite, result))), ...fresh];
}

export function keepResults(suite: string, fresh: readonly Result[]): void {
  const rounded = (_: string, value: unknown): unknown =>
    typeof value === 'number' ? Number(value.toPrecision(4)) : value;
  const lines = mergeResults(suite, keptResults(suite), fresh).map((result) =>
    JSON.stringify(result, rounded),
  );
  writeFileSync(fileOf(suite), `{"results":[\n${lines.join(',\n')}\n]}\n`);
}
