/** The tuner: a local search from the stored parameters. */
import { saveEntries } from '#tuning-file';
import { WarplineError, type Device, type Dtype } from '@warpline/core';
import { checkOptions } from '@warpline/core/driver';
import { checkCallback, checkChoices, checkDevice, invalid, namesOf, requireDtype, show } from '../checks.js';
import { addTunedEntries, storedParametersOf, type Slot } from '../parameters/lookup.js';
import type { Parameters } from '../parameters/tunable.js';
import { precisionOf } from '../precision.js';
import { Bench } from './bench.js';
import { bucketsOf, dtypesOf, workloadsOf, type Library, type Workload } from './library.js';
import { neighbours } from './neighbours.js';

/** What `tune` searches, and for how long. */
export interface TuneOptions<T extends Dtype = Dtype> {
  /** Names from `tunableKernels`. All by default. */
  readonly kernels?: readonly string[];
  /** `['f32']` by default. */
  readonly dtypes?: readonly T[];
  /** All by default. */
  readonly buckets?: readonly string[];
  /** For the whole search, and 60 by default. Candidates that are being compiled when it ends are waited for. */
  readonly seconds?: number;
  /** Rejects the call with `aborted`. Winners that were already found are kept. */
  readonly signal?: AbortSignal;
  /** Called after each candidate. */
  readonly onProgress?: (progress: TuneProgress<T>) => void;
  /** Whether Node writes the winners to the tuning file. True by default. */
  readonly save?: boolean;
}

/** The winner for one kernel, dtype and bucket. */
export interface TuneResult<T extends Dtype = Dtype> {
  readonly kernel: string;
  readonly dtype: T;
  readonly bucket: string;
  readonly parameters: Parameters;
  /** Of one call with these parameters, and with those that were stored before. */
  readonly milliseconds: number;
  readonly formerMilliseconds: number;
  /** Candidates, and how many of them gave a wrong result or did not run. */
  readonly tried: number;
  readonly rejected: number;
}

/** The best so far for the kernel that is being tuned. */
export interface TuneProgress<T extends Dtype = Dtype> extends TuneResult<T> {
  /** The share of the time budget that is spent, from 0 to 1. */
  readonly fraction: number;
}

const OPTIONS = namesOf<TuneOptions>({
  kernels: true,
  dtypes: true,
  buckets: true,
  seconds: true,
  signal: true,
  onProgress: true,
  save: true,
});

/** Candidates that are compiled side by side, before any is timed. */
const BATCH = 6;
/** A smaller gain is taken for noise. */
const MARGIN = 0.985;
const REFUSALS: readonly unknown[] = ['compile', 'limit', 'unsupported'];

interface Task extends Slot {
  readonly workload: Workload;
}

function tasksOf(libraries: readonly Library[], device: Device, options: TuneOptions): Task[] {
  const workloads = workloadsOf(libraries, device.info);
  const allKernels = workloads.map(({ tunable }) => tunable.name);
  const allBuckets = bucketsOf(workloads);
  const { kernels = allKernels, dtypes = ['f32'], buckets = allBuckets } = options;
  checkChoices('tune: kernels', kernels, allKernels);
  checkChoices('tune: dtypes', dtypes, dtypesOf(libraries));
  checkChoices('tune: buckets', buckets, allBuckets);
  for (const dtype of dtypes) requireDtype('tune', device.info, dtype);
  return workloads
    .filter(({ tunable }) => kernels.includes(tunable.name))
    .flatMap((workload) =>
      bucketsOf([workload])
        .reverse()
        .filter((bucket) => buckets.includes(bucket))
        .flatMap((bucket) =>
          dtypes
            .filter((dtype) => workloadsOf(libraries, device.info, [dtype]).includes(workload))
            .map((dtype) => ({
              workload,
              tunable: workload.tunable,
              precision: precisionOf(dtype),
              bucket,
            })),
        ),
    );
}

/** Yields the best so far after each candidate, until no neighbour of it is left or time is up. */
async function* search(
  device: Device,
  bench: Bench,
  task: Task,
  isOver: () => boolean,
): AsyncGenerator<TuneResult> {
  const { workload, tunable, precision, bucket } = task;
  const run = workload.timed(bench.workspace, bucket);
  const parameters = storedParametersOf(device.info, task);
  const milliseconds = await bench.milliseconds(parameters, run);
  const best = {
    kernel: tunable.name,
    dtype: precision.dtype,
    bucket,
    parameters,
    milliseconds,
    formerMilliseconds: milliseconds,
    tried: 0,
    rejected: 0,
  };
  yield { ...best };

  const refused = (error: unknown): false => {
    if (error instanceof WarplineError && REFUSALS.includes(error.code)) return false;
    throw error;
  };
  const isSound = async (candidate: Parameters): Promise<boolean> => {
    const checks = workload.checks(candidate).map((check) => bench.passes(candidate, check));
    const prepared = bench.prepare(candidate, run).then(() => true);
    return (await Promise.all([...checks, prepared].map((check) => check.catch(refused)))).every(Boolean);
  };

  const seen = new Set([JSON.stringify(parameters)]);
  while (!isOver()) {
    const batch: Parameters[] = [];
    for (const candidate of neighbours(tunable, best.parameters)) {
      if (seen.has(JSON.stringify(candidate)) || tunable.flaw(candidate, device.info, precision)) continue;
      seen.add(JSON.stringify(candidate));
      if (batch.push(candidate) === BATCH) break;
    }
    if (batch.length === 0) return;
    const sound = await Promise.all(batch.map((candidate) => isSound(candidate).catch(refused)));
    await bench.recover();

    for (const [index, candidate] of batch.entries()) {
      best.tried++;
      if (!sound[index]) best.rejected++;
      else if ((await bench.milliseconds(candidate, run, best.milliseconds)) < MARGIN * best.milliseconds) {
        // All are timed again, since the machine's speed drifts, and is lowest at the start.
        const former = await bench.milliseconds(parameters, run);
        const holder =
          best.parameters === parameters ? former : await bench.milliseconds(best.parameters, run);
        const challenger = await bench.milliseconds(candidate, run);
        Object.assign(best, { formerMilliseconds: former, milliseconds: Math.min(holder, former) });
        if (former < holder) best.parameters = parameters;
        if (challenger < MARGIN * best.milliseconds)
          Object.assign(best, { parameters: candidate, milliseconds: challenger });
      }
      yield { ...best };
    }
  }
}

function keep({ info }: Device, { kernel, dtype, bucket, parameters }: TuneResult, save: boolean): void {
  const entry = { kernel, device: info.name, driver: info.driver, dtypes: [dtype], bucket, parameters };
  addTunedEntries([entry]);
  if (save) saveEntries([entry]);
}

/** Searches for faster parameters for the kernels of some libraries. A candidate must pass its checks to be timed. */
export async function tune(
  libraries: readonly Library[],
  device: Device,
  options: TuneOptions = {},
): Promise<TuneResult[]> {
  checkDevice('tune', device);
  checkOptions('tune', options, OPTIONS);
  checkCallback('tune: onProgress', options.onProgress);
  const { seconds = 60, signal, onProgress, save = true } = options;
  if (!(seconds > 0 && Number.isFinite(seconds)))
    throw invalid(`tune: seconds must be a positive number, but is ${show(seconds)}.`);
  const tasks = tasksOf(libraries, device, options);
  const checkSignal = (): void => {
    if (signal?.aborted) throw new WarplineError('aborted', 'Tuning was aborted.', { cause: signal.reason });
  };
  checkSignal();
  // Better to learn now than after the search that the file cannot be written.
  if (save) saveEntries([]);

  const start = performance.now();
  const spent = (): number => Math.min(1, (performance.now() - start) / 1000 / seconds);
  const results: TuneResult[] = [];
  for (const [index, task] of tasks.entries()) {
    if (spent() === 1) break;
    const deadline = spent() + (1 - spent()) / (tasks.length - index);
    const bench = new Bench(device, task.tunable, task.precision);
    try {
      for await (const best of search(device, bench, task, () => spent() >= deadline)) {
        results[index] = best;
        onProgress?.({ ...best, fraction: spent() });
        checkSignal();
        if (spent() === 1) break;
      }
    } finally {
      bench.dispose();
      if (results[index]?.tried) keep(device, results[index], save);
    }
  }
  return results;
}
