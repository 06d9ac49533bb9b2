/** Small kernels that each depend on the last: as a graph where the API has them, and else as calls in a loop. */
import type { Device } from '@warpline/core';
import { BURST, geometricMeans, measure, type Timing, type Workload } from '../measure.js';
import { resultOf, type Result } from '../report.js';
import { peersOf } from '../runtime/launch-cost.js';
import { warplineLauncher, type Launcher } from '../runtime/launcher.js';

const KERNELS = 1000;
const SAMPLE_SECONDS = 0.05;
/** A node of a CUDA graph is so short that where its buffers lie may count, so each side gets several sets. */
const PLACEMENTS = 8;

function chainOf(launcher: Launcher): Workload & { check(): Promise<void> } {
  // An even scalar always takes the first pair of buffers.
  const launch = (index: number): void => launcher.launch(2 * index);
  const loop = (): void => {
    for (let index = 1; index <= KERNELS; index++) {
      launch(index);
      if (index % BURST === 0 || index === KERNELS) launcher.flush();
    }
  };
  const replay = launcher.capture?.(() => {
    for (let index = 1; index <= KERNELS; index++) launch(index);
  });
  let repetitions = 0;
  return {
    enqueue() {
      (replay ?? loop)();
      repetitions++;
    },
    finish: () => launcher.finish(),
    async check() {
      const expected = Math.imul(repetitions, KERNELS * (KERNELS + 1)) >>> 0;
      const wrong = (await launcher.read(0)).find((value) => value !== expected);
      if (wrong !== undefined)
        throw new Error(`${launcher.name} summed the chain to ${wrong}, not ${expected}.`);
    },
  };
}

export async function benchmarkChain(device: Device, rounds: number): Promise<Result> {
  const sets: Launcher[][] = [];
  const rows: Timing[][] = [];
  while (sets.length < (device.info.driver === 'cuda' ? PLACEMENTS : 1)) {
    sets.push([await warplineLauncher(device), ...(await peersOf(device))]);
    const chains = sets.at(-1)!.map(chainOf);
    rows.push(await measure(chains, rounds, SAMPLE_SECONDS));
    for (const chain of chains) await chain.check();
  }
  for (const launcher of sets.flat()) launcher.dispose();
  const metric = { unit: 'µs', fromSeconds: (seconds: number) => (seconds * 1e6) / KERNELS };
  const name = `each of ${KERNELS} dependent kernels, replayed`;
  return resultOf(name, device, metric, sets[0]!, geometricMeans(rows));
}
