/** Work that can be repeated. */
export interface Workload {
  /** Starts one repetition, and may return before it ends. */
  enqueue(): void;
  /** Resolves when every repetition has ended. */
  finish(): Promise<unknown> | void;
  /** For one whose wait at the end is long. */
  readonly leastSampleSeconds?: number;
}

export interface Timing {
  /** Of one repetition. */
  readonly medianSeconds: number;
  /** From the fastest sample to the slowest, as a fraction of the median. */
  readonly spread: number;
}

/** Long enough that the wait at the end of a sample does not count. */
const SAMPLE_SECONDS = 0.1;

async function sample(workload: Workload, repetitions: number): Promise<number> {
  const start = performance.now();
  for (let repetition = 0; repetition < repetitions; repetition++) workload.enqueue();
  await workload.finish();
  return (performance.now() - start) / 1000;
}

/** Also the warm-up, in which engines tier up and clocks rise. */
async function calibrate(workload: Workload, sampleSeconds: number): Promise<number> {
  await sample(workload, 1);
  // It takes two long samples, since one may have stalled.
  for (let repetitions = 1, long = 0; ;) {
    const seconds = await sample(workload, repetitions);
    long = seconds < sampleSeconds ? 0 : long + 1;
    if (long === 2) return repetitions;
    if (long === 0) repetitions = Math.ceil(repetitions * Math.min(16, (1.15 * sampleSeconds) / seconds));
  }
}

export function timingOf(samples: readonly number[]): Timing {
  const seconds = samples.toSorted((a, b) => a - b);
  const medianSeconds = seconds[seconds.length >> 1]!;
  return { medianSeconds, spread: (seconds.at(-1)! - seconds[0]!) / medianSeconds };
}

/** Each sampler gives seconds. They take turns, so that drift in the machine's speed hits them alike. */
export async function takeTurns(
  samplers: readonly (() => Promise<number>)[],
  rounds: number,
): Promise<Timing[]> {
  const samples = samplers.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, sampler] of samplers.entries()) samples[index]!.push(await sampler());
  }
  return samples.map(timingOf);
}

/** Times the workloads by the host's clock. */
export async function measure(
  workloads: readonly Workload[],
  rounds: number,
  sampleSeconds = SAMPLE_SECONDS,
): Promise<Timing[]> {
  const samplers: (() => Promise<number>)[] = [];
  for (const workload of workloads) {
    const repetitions = await calibrate(workload, Math.max(sampleSeconds, workload.leastSampleSeconds ?? 0));
    samplers.push(async () => (await sample(workload, repetitions)) / repetitions);
  }
  return takeTurns(samplers, rounds);
}

/** Fits every driver's queue, so no call blocks, and Warpline leaves none of its work until after the clock stops. */
export const BURST = 256;
export const BURSTS_PER_SAMPLE = 16;

/** The time that the calling thread spends on one repetition, without the wait for the device. */
export async function hostSeconds(workload: Workload, flush?: () => void): Promise<number> {
  let milliseconds = 0;
  for (let burst = 0; burst < BURSTS_PER_SAMPLE; burst++) {
    const start = performance.now();
    for (let index = 0; index < BURST; index++) workload.enqueue();
    flush?.();
    milliseconds += performance.now() - start;
    await workload.finish();
  }
  return milliseconds / 1000 / (BURST * BURSTS_PER_SAMPLE);
}

/** For each contender, over rows that list the contenders in one order. */
export function geometricMeans(rows: readonly (readonly Timing[])[]): Timing[] {
  return rows[0]!.map((_, contender) => {
    const column = rows.map((row) => row[contender]!);
    const logs = column.reduce((sum, { medianSeconds }) => sum + Math.log(medianSeconds), 0);
    const spreads = column.reduce((sum, { spread }) => sum + spread, 0);
    return { medianSeconds: Math.exp(logs / rows.length), spread: spreads / rows.length };
  });
}
