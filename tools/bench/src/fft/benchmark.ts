import type { Device } from '@warpline/core';
import { relativeError } from '../blas/benchmark.js';
import { geometricMeans, measure, type Timing } from '../measure.js';
import { ifAvailable } from '../peers/availability.js';
import { cufftFfts } from '../peers/cufft.js';
import { fftJsFfts, numpyTsFfts, pffftFfts } from '../peers/javascript-ffts.js';
import { randomFloats } from '../random.js';
import { resultOf, type Metric, type Result } from '../report.js';
import { drawCases, FAMILIES, realsOf, type Family, type FftCase, type Real } from './cases.js';
import type { FftEntrant, FftRun, Floats } from './entrant.js';
import { warplineFfts } from './warpline.js';

interface Options {
  readonly type: readonly string[];
  readonly rounds: number;
  readonly seed: number;
  readonly draws: number;
  readonly mebibytes?: number;
  readonly family?: readonly Family[];
}

const SAMPLE_SECONDS = 0.02;
const CHECKED_REALS = 4096;
/** Far above rounding, and far below any mistake. */
const TOLERANCES = { f32: 1e-5, f64: 1e-9 };
/** Cases that compile at the same time. Each holds its scratch memory meanwhile. */
const TOGETHER = 4;

/** Times are kept for each byte, so that cases can be averaged. */
const BANDWIDTH: Metric = { unit: 'GB/s', fromSeconds: (seconds) => 1e-9 / seconds };

interface Planned {
  readonly each: FftCase;
  /** Warpline's is the first. */
  readonly starts: readonly (() => FftRun)[];
}

const labelOf = ({ real, routine, sides }: FftCase): string => `${real} ${routine} ${sides.join('×')}`;

/** Compares the start of the first member, and the end of the last. */
async function checkAgree(each: FftCase, runs: readonly FftRun[]): Promise<void> {
  const [, size] = realsOf(each);
  const count = Math.min(size, CHECKED_REALS);
  const sampleOf = async (run: FftRun, members: number): Promise<number[]> => {
    const parts = [await run.read(0, count), await run.read(members * size - count, count)];
    return parts.flatMap((part) => Array.from(part));
  };
  for (const run of runs) {
    run.enqueue();
    await run.finish();
    const { members = each.batch } = run;
    const error = relativeError(await sampleOf(runs[0]!, members), await sampleOf(run, members));
    if (!(error <= TOLERANCES[each.real]))
      throw new Error(`${labelOf(each)}: Warpline and ${run.name} differ by ${error}.`);
  }
}

async function* timeFamily(
  device: Device,
  family: Family,
  planned: readonly Planned[],
  rounds: number,
): AsyncGenerator<Result> {
  const rows: { timings: Timing[]; names: string[] }[] = [];
  let peer: Pick<FftRun, 'name' | 'device'> | undefined;
  for (const { each, starts } of planned) {
    const runs = starts.map((start) => start());
    await checkAgree(each, runs);
    const [input, result] = realsOf(each);
    const memberBytes = (input + result) * (each.real === 'f32' ? 4 : 8);
    const timings = (await measure(runs, rounds, SAMPLE_SECONDS)).map(({ medianSeconds, spread }, at) => ({
      medianSeconds: medianSeconds / memberBytes / (runs[at]!.members ?? each.batch),
      spread,
    }));
    for (const run of runs) run.dispose?.();
    yield resultOf(labelOf(each), device, BANDWIDTH, runs, timings);
    const fastest = timings.slice(1).sort((a, b) => a.medianSeconds - b.medianSeconds);
    rows.push({ timings: [timings[0]!, ...fastest.slice(0, 1)], names: runs.map(({ name }) => name) });
    peer ??= runs[1] && {
      name: device.info.kind === 'cpu' ? 'fastest peer' : runs[1].name,
      device: runs[1].device,
    };
  }
  const named = [{ name: 'Warpline', device: device.info.name }, ...(peer ? [peer] : [])];
  const summary = (title: string, timings: Timing[]): Result =>
    resultOf(`${planned[0]!.each.real} ${title}`, device, BANDWIDTH, named, timings);
  const all = rows.map(({ timings }) => timings).filter((row) => row.length === named.length);
  const ratioOf = (row: Timing[]): number => row.at(-1)!.medianSeconds / row[0]!.medianSeconds;
  yield summary(`geometric mean of ${all.length} ${family}`, geometricMeans(all));
  if (peer)
    yield summary(`least of ${all.length} ${family}`, all.toSorted((a, b) => ratioOf(a) - ratioOf(b))[0]!);
  // The other peers are far slower, and would flatter a mean.
  const contested = rows.filter(({ names }) => names.includes('PFFFT')).map(({ timings }) => timings);
  if (contested.length > 0)
    yield summary(`beside PFFFT in ${contested.length} ${family}`, geometricMeans(contested));
}

async function entrantsOf(device: Device, noise: Floats): Promise<FftEntrant[]> {
  const { kind, vendor } = device.info;
  const peers = kind === 'cpu' ? [pffftFfts, numpyTsFfts, fftJsFfts] : vendor === 'nvidia' ? [cufftFfts] : [];
  const entrants = [warplineFfts(device, noise)];
  for (const peer of peers) {
    const entrant = await ifAvailable(() => peer(noise));
    if (entrant) entrants.push(entrant);
  }
  return entrants;
}

/** Plans and compiles everything, and gives what then does the timing. */
async function prepare(device: Device, real: Real, options: Options): Promise<() => AsyncGenerator<Result>> {
  const {
    seed,
    draws,
    rounds,
    mebibytes = device.info.kind === 'gpu' ? 512 : 8,
    family: families = FAMILIES,
  } = options;
  const bytes = mebibytes * 2 ** 20;
  // A prime just past the longest length has a little more than a batch's bytes.
  const floats = randomFloats(bytes / (real === 'f32' ? 4 : 8) + 2 ** 12, seed);
  const entrants = await entrantsOf(device, real === 'f32' ? floats : new Float64Array(floats));
  const plan = async (each: FftCase): Promise<Planned> => {
    const starts = await Promise.all(entrants.map(async (entrant) => entrant.plan(each)));
    return { each, starts: starts.filter((start) => start !== undefined) };
  };
  const planned = new Map<Family, Planned[]>();
  for (const family of families) {
    const cases = drawCases(family, { seed, count: Math.ceil(draws / FAMILIES.length), real, bytes });
    const list: Planned[] = [];
    while (cases.length > 0) list.push(...(await Promise.all(cases.splice(0, TOGETHER).map(plan))));
    planned.set(family, list);
  }
  return async function* () {
    for (const [family, list] of planned) yield* timeFamily(device, family, list, rounds);
    for (const entrant of entrants) entrant.dispose?.();
  };
}

/** Batches of drawn transforms, beside cuFFT on an NVIDIA GPU, and beside JavaScript's libraries on a CPU. */
export async function benchmarkFft(device: Device, options: Options): Promise<AsyncGenerator<Result>> {
  const timers: (() => AsyncGenerator<Result>)[] = [];
  for (const type of options.type) {
    if (type !== 'f32' && type !== 'f64')
      throw new Error(`The fft suite takes f32 and f64, and not ${type}.`);
    timers.push(await prepare(device, type, options));
  }
  return (async function* () {
    for (const timer of timers) yield* timer();
  })();
}
