import { writeFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { benchmarkArrays } from './arrays/benchmark.js';
import { DRIVERS, openDevices } from './devices.js';
import { benchmarkBlas, benchmarkSmallCalls } from './blas/benchmark.js';
import { benchmarkGemv } from './blas/gemv.js';
import { benchmarkFft } from './fft/benchmark.js';
import { FAMILIES, type Family } from './fft/cases.js';
import { benchmarkAcross } from './gemm/across.js';
import { benchmarkDrawn, benchmarkGemm, benchmarkShapes, benchmarkThin } from './gemm/benchmark.js';
import { GEMM_TYPES, type GemmType } from './gemm/problem.js';
import { benchmarkImages } from './images/benchmark.js';
import { benchmarkChecks, benchmarkKernels, benchmarkTypeScript } from './kernels/benchmark.js';
import { JOBS } from './kernels/jobs.js';
import { keepResults, readResults } from './kept/store.js';
import { positiveInteger } from './options.js';
import { benchmarkLinalg } from './linalg/benchmark.js';
import { formatTable } from './report.js';
import { benchmarkGraphs } from './graphs/benchmark.js';
import { benchmarkRuntime } from './runtime/benchmark.js';
import { benchmarkSize } from './size/benchmark.js';

const SUITES = {
  gemm: benchmarkGemm,
  shapes: benchmarkShapes,
  drawn: benchmarkDrawn,
  thin: benchmarkThin,
  across: benchmarkAcross,
  blas: benchmarkBlas,
  gemv: benchmarkGemv,
  calls: benchmarkSmallCalls,
  fft: benchmarkFft,
  kernels: benchmarkKernels,
  typescript: benchmarkTypeScript,
  images: benchmarkImages,
  checks: benchmarkChecks,
  runtime: benchmarkRuntime,
  graphs: benchmarkGraphs,
  size: benchmarkSize,
  linalg: benchmarkLinalg,
  arrays: benchmarkArrays,
};

const options = new Command('bench')
  .description('Times Warpline beside the peers that are present, on the same random data.')
  .addOption(
    new Option('-s, --suite <names...>', 'what to time').choices(Object.keys(SUITES)).default(['gemm']),
  )
  .addOption(
    new Option('-d, --driver <names...>', 'where (default: every real device)').choices(Object.keys(DRIVERS)),
  )
  .option('--threads <n>', 'of the cpu driver (default: one for each core)', positiveInteger)
  .option('--size <n>', 'the side of the matrices (default: 4096 on a GPU, 1024 on a CPU)', positiveInteger)
  .addOption(new Option('--kernel <names...>', 'only these of the kernels suite').choices(Object.keys(JOBS)))
  .addOption(
    new Option('-t, --type <names...>', 'of the gemm, shapes, drawn and fft suites')
      .choices(GEMM_TYPES)
      .default(['f32']),
  )
  .option('--seed <n>', 'of the suites that draw their sizes', positiveInteger, 1)
  .option('--draws <n>', 'aligned shapes, and as many others; or transforms', positiveInteger, 60)
  .option(
    '--routine <names...>',
    'only these of the blas suite, by their CBLAS names, or of the linalg suite',
  )
  .addOption(new Option('--family <names...>', 'only these of the fft suite').choices(FAMILIES))
  .option('--mebibytes <n>', 'of its batches (default: 512 on a GPU, 8 on a CPU)', positiveInteger)
  .option('--rounds <n>', 'samples of each contender, of which the median counts', positiveInteger, 9)
  .option('--launches <n>', 'the length of the long runs of launches', positiveInteger, 1_000_000)
  .option('--save <file>', 'also write the results as JSON, as they come')
  .option('--load <files...>', 'report saved results instead of measuring')
  .option(
    '--keep',
    "make them the project's current results of that one suite, and rewrite the manual's tables",
  )
  .option('--json', 'print JSON instead of a table')
  .parse()
  .opts<{
    suite: (keyof typeof SUITES)[];
    driver?: (keyof typeof DRIVERS)[];
    threads?: number;
    size?: number;
    kernel?: string[];
    family?: Family[];
    mebibytes?: number;
    routine?: string[];
    type: GemmType[];
    seed: number;
    draws: number;
    rounds: number;
    launches: number;
    json?: true;
    save?: string;
    load?: string[];
    keep?: true;
  }>();

if (options.keep && options.suite.length > 1) throw new Error('--keep takes one suite at a time.');
const results = (options.load ?? []).flatMap((file) => readResults(file));
const asJson = (): string => JSON.stringify({ node: process.version, results }, null, 2);
for await (const device of openDevices(options.load ? [] : options.driver, options.threads)) {
  for (const suite of options.suite) {
    for await (const result of await SUITES[suite](device, options)) {
      results.push(result);
      if (options.save) writeFileSync(options.save, asJson());
    }
  }
}
if (options.keep) {
  keepResults(options.suite[0]!, results);
  // A host that only measures need not have the formatter.
  await (await import('./kept/pages.js')).writePages();
}
const report = options.json ? asJson() : formatTable(results);
// Some peers leave threads or polling loops behind that would keep the process alive.
process.stdout.write(`${report}\n`, () => process.exit());
