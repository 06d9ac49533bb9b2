import { sizeOf, type Device } from '@warpline/core';
import { geometricMeans, measure, type Timing } from '../measure.js';
import { ifAvailable } from '../peers/availability.js';
import { clblastGemm } from '../peers/clblast.js';
import { cublasGemms } from '../peers/cublas.js';
import { jaxGemm } from '../peers/jax.js';
import { openblasGemm } from '../peers/openblas.js';
import { tensorflowGemm } from '../peers/tensorflow.js';
import { rate, resultOf, type Result } from '../report.js';
import { checkSample, productChecker } from './checks.js';
import { drawShapes, drawThinShapes } from './drawn-shapes.js';
import { microKernel } from './micro-kernel.js';
import {
  createProblems,
  dtypeOf,
  type Contender,
  type Entrant,
  type GemmType,
  type Problem,
  type Shape,
} from './problem.js';
import { describeShape, shapeSuite, square } from './shapes.js';
import { warplineGemm, warplineGemms } from './warpline.js';

interface Options {
  readonly size?: number;
  readonly rounds: number;
  readonly type: readonly GemmType[];
}

type Peer = (problems: readonly Problem[]) => Entrant | Promise<Entrant>;

/** A round is shorter for drawn shapes, since their mean is over many. */
const [SAMPLE_SECONDS, DRAWN_SAMPLE_SECONDS, WARM_UP_SECONDS] = [0.02, 0.005, 0.002];
const MILLIONTHS = { unit: 'millionths', fromSeconds: (error: number): number => error * 1e6 };
const CPU_SIDE_CAP = 2048;

const oneByOne =
  (take: Entrant['take']): Peer =>
  () => ({ take, dispose() {} });

async function withoutSplitting(device: Device, problems: readonly Problem[]): Promise<Entrant> {
  const plain = (problem: Problem): Problem => ({ ...problem, type: 'f32' });
  const entrant = await warplineGemms(device, problems.map(plain));
  return {
    ...entrant,
    take: (problem) => ({ ...entrant.take(plain(problem)), name: 'Warpline without splitF32' }),
  };
}

/** The library that is made for the hardware. */
function vendorsOf({ info }: Device, type: GemmType): Peer[] {
  if (info.kind !== 'cpu') return info.vendor === 'nvidia' ? [cublasGemms] : [];
  const threads = info.computeUnits ?? 1;
  return type === 'f32' || type === 'f64' ? [oneByOne((problem) => openblasGemm(threads, problem))] : [];
}

function peersOf(device: Device, type: GemmType): Peer[] {
  const { info } = device;
  const vendor = vendorsOf(device, type);
  if (type === 'split') return [...vendor, (problems) => withoutSplitting(device, problems)];
  if (info.driver === 'cuda' || type !== 'f32') return vendor;
  if (info.driver === 'opencl') return [oneByOne((problem) => clblastGemm(info.name, problem)), ...vendor];
  const backend = info.driver === 'webgpu' ? 'webgpu' : 'wasm';
  const scripts = [tensorflowGemm, jaxGemm].map((gemm) => oneByOne((problem) => gemm(backend, problem)));
  return [...scripts, ...vendor];
}

/** Adds the better of the JavaScript peers, where there are two, as a contender of its own. */
function withFasterPeer(
  contenders: readonly Contender[],
  timings: Timing[],
): [Pick<Contender, 'name' | 'device'>[], Timing[]] {
  const named = contenders.map(({ name, device }) => ({ name, device }));
  const scripts = timings
    .filter((_, index) => /js/.test(named[index]!.name))
    .sort((a, b) => a.medianSeconds - b.medianSeconds);
  if (scripts.length < 2) return [named, timings];
  return [
    [...named, { ...named[1]!, name: 'faster JavaScript peer' }],
    [...timings, scripts[0]!],
  ];
}

/** The row on which Warpline does worst beside the last peer. */
function worstOf(rows: readonly Timing[][]): Timing[] {
  const ratio = (row: Timing[]): number => row.at(-1)!.medianSeconds / row[0]!.medianSeconds;
  return rows.reduce((worst, row) => (ratio(row) < ratio(worst) ? row : worst));
}

/** Shapes that are summed up together. Those with a `name` are drawn, and so many that each is checked and timed briefly. */
interface Family {
  readonly name?: string;
  readonly shapes: readonly Shape[];
}

async function contendersOf(entrants: readonly Entrant[], problem: Problem): Promise<Contender[]> {
  const contenders: Contender[] = [];
  for (const entrant of entrants) {
    const contender = await ifAvailable(() => entrant.take(problem));
    if (contender) contenders.push(contender);
  }
  return contenders;
}

async function* benchmarkFamily(
  device: Device,
  entrants: readonly Entrant[],
  problems: readonly Problem[],
  family: string | undefined,
  rounds: number,
): AsyncGenerator<Result> {
  const perOperation: Timing[][] = [];
  const seconds = family ? DRAWN_SAMPLE_SECONDS : SAMPLE_SECONDS;
  for (const problem of problems) {
    const { type } = problem;
    const contenders = await contendersOf(entrants, problem);
    const check = family ? undefined : productChecker(problem);
    const label = `${type} GEMM ${describeShape(problem)}`;
    const errors: Timing[] = [];
    for (const contender of contenders) {
      contender.enqueue();
      await contender.finish();
      const name = `${label}: ${contender.name}`;
      if (check) errors.push({ medianSeconds: check(name, await contender.read()), spread: 0 });
      else await checkSample(name, problem, contender);
    }
    const measured = await measure(contenders, rounds, seconds);
    const [named, timings] = withFasterPeer(contenders, measured);
    for (const contender of contenders) contender.dispose();

    const operations = 2 * problem.batch * problem.m * problem.n * problem.k;
    yield resultOf(label, device, rate(operations), named, timings);
    if (type === 'split' && !family)
      yield resultOf(`error of ${describeShape(problem)}`, device, MILLIONTHS, named, errors);
    perOperation.push(
      timings.map((timing) => ({ ...timing, medianSeconds: timing.medianSeconds / operations })),
    );
    if (problems.length === 1 || perOperation.length < problems.length) continue;
    const all = family ? `${problems.length} ${family}` : problems.length;
    yield resultOf(
      `${type} GEMM geometric mean of ${all}`,
      device,
      rate(1),
      named,
      geometricMeans(perOperation),
    );
    if (family && named.length > 1)
      yield resultOf(`${type} GEMM least of ${all}`, device, rate(1), named, worstOf(perOperation));
  }
}

async function* benchmarkType(
  device: Device,
  type: GemmType,
  families: readonly Family[],
  rounds: number,
  peers = peersOf(device, type),
): AsyncGenerator<Result> {
  const problems = createProblems(
    type,
    families.flatMap(({ shapes }) => shapes),
  );
  const entrants: Entrant[] = [await warplineGemms(device, problems)];
  for (const peer of peers) {
    const entrant = await ifAvailable(() => peer(problems));
    if (entrant) entrants.push(entrant);
  }
  // One brief round is too short for the engine to optimise each path on the host.
  for (const problem of families[0]!.name && device.info.kind === 'gpu' ? problems : []) {
    const contenders = await contendersOf(entrants, problem);
    await measure(
      contenders.map((contender) => ({ ...contender, leastSampleSeconds: 0 })),
      1,
      WARM_UP_SECONDS,
    );
    for (const contender of contenders) contender.dispose();
  }
  for (const { name, shapes } of families)
    yield* benchmarkFamily(device, entrants, problems.splice(0, shapes.length), name, rounds);
  for (const entrant of entrants) entrant.dispose();
}

/** One square product, and on the CPU its share of the inner loop's peak. */
export async function* benchmarkGemm(device: Device, options: Options): AsyncGenerator<Result> {
  const side = options.size ?? (device.info.kind === 'gpu' ? 4096 : 1024);
  for (const type of options.type) {
    // cuBLAS is at its best in i8 only when both operands lie along the depth.
    for (const transposeB of type === 'i8' ? [false, true] : [false])
      yield* benchmarkType(device, type, [{ shapes: [{ ...square(side), transposeB }] }], options.rounds);
  }
  if (device.info.driver !== 'cpu') return;

  const [problem] = createProblems('f32', [square(side)]);
  const contenders = [await warplineGemm(device, problem!), await microKernel(device, side ** 3)] as const;
  const [whole, peak] = await measure(contenders, options.rounds);
  for (const contender of contenders) contender.dispose();
  const timings = [whole!, { ...peak!, medianSeconds: peak!.medianSeconds / contenders[1].share }];
  yield resultOf(`f32 peak at ${side}³`, device, rate(2 * side ** 3), contenders, timings);
}

/** The whole shape suite. `size` caps each side. */
export async function* benchmarkShapes(
  device: Device,
  { type, size, rounds }: Options,
): AsyncGenerator<Result> {
  const shapes = shapeSuite(size ?? (device.info.kind === 'gpu' ? undefined : CPU_SIDE_CAP));
  for (const each of type) yield* benchmarkType(device, each, [{ shapes }], rounds);
}

/** Shapes that nobody tuned for. cuBLAS is weak when unaligned, which would flatter a mean, so those stand apart. */
export async function* benchmarkDrawn(
  device: Device,
  { type, rounds, size, seed, draws }: Options & { readonly seed: number; readonly draws: number },
): AsyncGenerator<Result> {
  const cap = size ?? (device.info.kind === 'gpu' ? Infinity : CPU_SIDE_CAP);
  for (const each of type) {
    const peers = device.info.vendor === 'nvidia' && each !== 'split' ? [cublasGemms] : peersOf(device, each);
    const families = [true, false].map((aligned) => ({
      name: aligned ? 'aligned draws' : 'unrounded draws',
      shapes: drawShapes({ seed, count: draws, aligned, elementBytes: sizeOf(dtypeOf(each)), cap }),
    }));
    yield* benchmarkType(device, each, families, rounds, peers);
  }
}

/** Products with 1 to 64 rows or columns, which are bound by memory. */
export async function* benchmarkThin(
  device: Device,
  { type, rounds, size = 4096, seed, draws }: Options & { readonly seed: number; readonly draws: number },
): AsyncGenerator<Result> {
  const shapes = drawThinShapes({ seed, count: draws, cap: size });
  for (const each of type)
    yield* benchmarkType(device, each, [{ name: 'thin draws', shapes }], rounds, vendorsOf(device, each));
}
