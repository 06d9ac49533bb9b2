import type { Device } from '@warpline/core';
import type { Result } from '../report.js';
import { benchmarkChain } from './chain.js';
import { benchmarkSolver } from './solver.js';

export async function benchmarkGraphs(device: Device, { rounds }: { rounds: number }): Promise<Result[]> {
  return [await benchmarkChain(device, rounds), await benchmarkSolver(device, rounds)];
}
