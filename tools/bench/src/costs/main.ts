/** Collects the times of GEMM's plans on a GPU, and fits the planner's constants to them. */
import { readFileSync, writeFileSync } from 'node:fs';
import { sizeOf } from '@warpline/core';
import { Command, Option } from 'commander';
import { DRIVERS, openDevices } from '../devices.js';
import { drawShapes } from '../gemm/drawn-shapes.js';
import { dtypeOf, GEMM_TYPES, type GemmType } from '../gemm/problem.js';
import { positiveInteger } from '../options.js';
import { Collector, type Times } from './collect.js';
import { Fit, type Constants } from './fit.js';
import { COSTS_FILE } from './planner.js';

/** Larger products take long, and every large tile does them alike. */
const MOST_FLOPS = 2e11;
/** WebGPU does not tell its clock. Only the ratios of the constants matter. */
const USUAL_MEGAHERTZ = 1980;

interface Collecting {
  readonly driver: keyof typeof DRIVERS;
  readonly type: GemmType;
  readonly seed: number;
  readonly draws: number;
  readonly plans: number;
}

async function collect(file: string, { driver, type, seed, draws, plans }: Collecting): Promise<void> {
  const shapes = [true, false]
    .flatMap((aligned) =>
      drawShapes({ seed, count: draws, aligned, elementBytes: sizeOf(dtypeOf(type)), cap: Infinity }),
    )
    .filter(({ m, n, k, batch }) => 2 * m * n * k * batch <= MOST_FLOPS);
  for await (const device of openDevices([driver])) {
    const { info } = device;
    if (info.kind === 'cpu') throw new Error(`${info.name} is a CPU, and only a GPU's products are planned.`);
    const collector = new Collector(device, type, info.clockMegahertz ?? USUAL_MEGAHERTZ);
    const jobs = shapes.map((shape) => collector.jobFor(shape, plans));
    await collector.prepare(jobs);
    const rows = [];
    for (const job of jobs) rows.push(await collector.time(job));
    writeFileSync(
      file,
      JSON.stringify({ info, type, host: await collector.timeHost(), rows } satisfies Times),
    );
  }
}

/** CUDA's are the usual constants. Another driver keeps those in which it differs. */
function store(driver: string, fitted: Constants): void {
  const table = JSON.parse(readFileSync(COSTS_FILE, 'utf8')) as {
    usual: Constants;
    drivers: Record<string, Constants>;
  };
  const target = driver === 'cuda' ? table.usual : (table.drivers[driver] = {} as Constants);
  for (const [group, constants] of Object.entries(fitted)) {
    for (const [name, exact] of Object.entries(constants)) {
      const value = Number(exact.toPrecision(3));
      if (value !== table.usual[group]![name]) (target[group] ??= {})[name] = value;
    }
  }
  writeFileSync(COSTS_FILE, `${JSON.stringify(table, null, 2)}\n`);
}

function fit(files: string[], { steps, write }: { steps: number; write?: true }): void {
  const times = files.map((file) => JSON.parse(readFileSync(file, 'utf8')) as Times);
  const [driver, other] = new Set(times.map(({ info }) => info.driver));
  if (other)
    throw new Error(`Each driver has its own constants, but the times are of ${driver} and ${other}.`);
  const fitting = new Fit(times);
  const report = (when: string): void => {
    const regrets = fitting.regrets();
    const mean = Math.exp(regrets.reduce((total, each) => total + Math.log(each), 0) / regrets.length);
    console.log(
      `${when}: the chosen plan takes ${mean.toFixed(3)} of the best one's time, and at worst ${Math.max(...regrets).toFixed(2)}.`,
    );
  };
  report('Before');
  for (let step = 0; step < steps; step++) report(`With an error of ${fitting.improve().toFixed(4)}`);
  if (write) store(driver!, fitting.constants);
  else console.log(fitting.constants);
}

const program = new Command('costs').description(
  "Fits the constants by which GEMM's planner estimates times.",
);
program
  .command('collect <file>')
  .description('times several plans for each drawn shape, and saves that as JSON')
  .addOption(new Option('-d, --driver <name>').choices(Object.keys(DRIVERS)).makeOptionMandatory())
  .addOption(
    new Option('-t, --type <name>').choices(GEMM_TYPES.filter((type) => type !== 'split')).default('f32'),
  )
  .option('--seed <n>', 'not one that is reported', positiveInteger, 31)
  .option('--draws <n>', 'aligned shapes, and as many others', positiveInteger, 200)
  .option('--plans <n>', 'for each shape', positiveInteger, 16)
  .action(collect);
program
  .command('fit <files...>')
  .description("fits one driver's constants to those times, which needs no GPU")
  .option('--steps <n>', 'of the search', positiveInteger, 6)
  .option('--write', "put them in BLAS's source, instead of printing them")
  .action(fit);
await program.parseAsync();
