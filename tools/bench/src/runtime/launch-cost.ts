/** The time that the calling thread spends on a launch, without the wait for the device. */
import type { Device } from '@warpline/core';
import { BURST, BURSTS_PER_SAMPLE, hostSeconds, takeTurns } from '../measure.js';
import { bareCudaLauncher } from '../peers/bare-cuda.js';
import { bareOpenClLauncher } from '../peers/bare-opencl.js';
import { bareWebGpuLauncher } from '../peers/bare-webgpu.js';
import { resultOf, type Result } from '../report.js';
import { checkLaunches, warplineLauncher, type Launcher } from './launcher.js';

const WARM_UP_SAMPLES = 3;

export async function peersOf({ info }: Device): Promise<Launcher[]> {
  if (info.driver === 'cuda') return [bareCudaLauncher()];
  if (info.driver === 'opencl') return [bareOpenClLauncher(info.name)];
  return info.driver === 'webgpu' ? [await bareWebGpuLauncher(BURST)] : [];
}

function samplerOf(launcher: Launcher): () => Promise<number> {
  let a = 0;
  const workload = { enqueue: () => launcher.launch(a++), finish: () => launcher.finish() };
  return () => hostSeconds(workload, () => launcher.flush());
}

export async function benchmarkLaunchCost(device: Device, rounds: number): Promise<Result> {
  const launchers = [await warplineLauncher(device), ...(await peersOf(device))];
  const samplers = launchers.map(samplerOf);
  await takeTurns(samplers, WARM_UP_SAMPLES);
  const timings = await takeTurns(samplers, rounds);
  for (const launcher of launchers) {
    await checkLaunches(launcher, (WARM_UP_SAMPLES + rounds) * BURSTS_PER_SAMPLE * BURST);
    launcher.dispose();
  }
  const metric = { unit: 'µs', fromSeconds: (seconds: number) => seconds * 1e6 };
  return resultOf('host cost of a launch', device, metric, launchers, timings);
}
