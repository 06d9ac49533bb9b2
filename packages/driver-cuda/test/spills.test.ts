/**
 * NVIDIA's GPUs that nobody has tuned for take BLAS's general sets, which must fit their registers. Each GPU gets one
 * dtype, or those in `WARPLINE_SPILL_DTYPES`. `WARPLINE_SWEEP=full` builds every form of every kernel, in all dtypes,
 * which takes hours.
 */
import { createBlas, fillCache, matrix } from '@warpline/blas';
import { nvidiaMatrixShapes, printCuda } from '@warpline/compiler/cuda';
import { expect, it } from 'vitest';
import { parseArchitecture } from '../src/architecture.js';
import { portableFlags } from '../src/compiler.js';
import { findCompiler } from './find-compiler.js';
import { CHOSEN_DTYPES, DTYPES, FULL, multiplyShapes } from './spill-cases.js';
import { H100, openStandIn } from './stand-in-gpu.js';

const ONLY_IN_PRODUCTS = ['bf16', 'i8'];

/** With registers to spare, NVIDIA's compiler may still spill this much, so that one more group fits a unit. */
const TRADED_BYTES = 16;

const geForce = (model, capability, computeUnits, kibibytes) => ({
  name: `NVIDIA GeForce RTX ${model}`,
  architecture: `sm_${capability}`,
  computeUnits,
  memory: { local: kibibytes * 1024 },
  matrixShapes: nvidiaMatrixShapes(capability),
  features: ['f16', 'f64', 'atomics64', 'subgroups', 'hardware-subgroups'],
});

/** The bytes that a kernel spills, and its registers. */
async function build(nvrtc, info, variant) {
  let log = '';
  await nvrtc.compile(printCuda(variant, info).source, {
    name: 'test.cu',
    architecture: parseArchitecture(info.architecture),
    flags: [...portableFlags(variant), '--ptxas-options=-v'],
    log: (text) => (log += text),
  });
  return [/(\d+) bytes spill stores/, /Used (\d+) registers/].map((pattern) => Number(pattern.exec(log)[1]));
}

/** Between them and level 3 they have every template. */
const SOME_ROUTINES = [
  'nrm2',
  'axpy',
  'rotg',
  'im2col',
  'col2im',
  'gemv',
  'symv',
  'hemv',
  'trsv',
  'syr2',
  'her2',
];

/** Routines in each of their buckets. Unless the sweep is full, one form stands for each kernel and size of group. */
async function variantsOf(info, dtype) {
  const variants = new Map();
  let shape;
  const compile = async (variant) =>
    variants.set(FULL ? variant : [variant.name, variant.localSize, shape].join(), variant);
  const device = await openStandIn(info, { compile });
  const blas = createBlas(device);
  const dense = (rows, cols) => matrix(device.alloc(dtype, rows * cols), { rows, cols });
  if (!ONLY_IN_PRODUCTS.includes(dtype)) {
    await fillCache(device, { dtypes: [dtype], ...(!FULL && { routines: SOME_ROUTINES }) });
    for (const routine of ['trsm', 'trmm'])
      blas[routine]({ a: dense(64, 64), b: dense(64, 64), uplo: 'lower' });
  }
  await multiplyShapes(device, dtype, (next) => (shape = next));
  await device.close();
  return [...variants.values()];
}

const nvrtc = findCompiler();

const GPUS = [
  geForce(2060, 75, 30, 64),
  geForce(3060, 86, 28, 99),
  geForce(4090, 89, 128, 99),
  geForce(5070, 120, 48, 99),
].map((facts) => ({ ...H100, ...facts }));

const QUICK = { sm_75: 'f16', sm_86: 'c64', sm_89: 'f32', sm_120: 'f64' };
const CASES = (nvrtc ? GPUS : []).flatMap((info) =>
  (FULL || CHOSEN_DTYPES ? DTYPES : [QUICK[info.architecture]]).map((dtype) => [
    info.architecture,
    dtype,
    info,
  ]),
);

it.for(CASES)(
  'no kernel spills on %s in %s',
  { timeout: FULL ? 3_600_000 : 300_000 },
  async ([, dtype, info]) => {
    const variants = await variantsOf(info, dtype);
    const spills = [];
    for (const variant of variants) {
      const [bytes, registers] = await build(nvrtc, info, variant);
      if (bytes > TRADED_BYTES)
        spills.push(
          `${variant.name} in groups of ${variant.localSize}: ${bytes} bytes beside ${registers} registers`,
        );
    }
    expect(variants.length).toBeGreaterThan(ONLY_IN_PRODUCTS.includes(dtype) ? 1 : 15);
    expect(spills).toEqual([]);
  },
);
