/** How GEMM is planned on a stand-in for an H100, and that NVRTC builds each form of Hopper's kernel. */
import { sizeOf } from '@warpline/core';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { Call } from '../../blas/dist/call.js';
import { block, denseMatrix, transposed } from '../../blas/dist/operands/stored-matrix.js';
import { withHost } from '../../blas/dist/templates/gemm/estimate.js';
import { multiply } from '../../blas/dist/templates/gemm/gemm.js';
import { followPlan } from '../../blas/dist/templates/gemm/gpu-dispatch.js';
import { HOPPER } from '../../blas/dist/templates/gemm/hopper/schedule.js';
import { planProduct, schedulesFor } from '../../blas/dist/templates/gemm/plan.js';
import { ratesOf } from '../../blas/dist/templates/gemm/rates.js';
import { searchPlans } from '../../blas/dist/templates/gemm/search.js';
import { Executor, ONE, ZERO } from '../../kit/dist/index.js';
import { buildFor, findCompiler } from './find-compiler.js';
import { H100, openStandIn } from './stand-in-gpu.js';

const nvrtc = findCompiler();

/** `A·B`, with both row-major. */
function productOn(device, dtype, [m, n, k, batchCount = 1]) {
  const operand = (type, rows, cols, ...strides) =>
    denseMatrix(
      device.alloc(type, batchCount * rows * cols),
      rows,
      cols,
      ...strides,
      false,
      batchCount > 1 ? rows * cols : 0,
    );
  const [a, b, c] = [
    operand(dtype, m, k, k, 1),
    operand(dtype, n, k, 1, n),
    operand(dtype === 'i8' ? 'i32' : dtype, m, n, n, 1),
  ];
  const call = new Call('gemm', dtype, new Executor(device.stream));
  return [call, { a, b, c, alpha: ONE, beta: ZERO, batchCount, partDepth: 0, epilogue: {} }];
}

async function plansOf(dtype, shapes, tf32 = false) {
  const device = await openStandIn(H100, { load: async () => {}, compile: async () => ({}) });
  const plans = fc
    .sample(fc.noBias(shapes), { numRuns: 30, seed: 1 })
    .map((shape) => planProduct(...productOn(device, dtype, shape), tf32));
  await device.close();
  return plans;
}

const between = (min, max, unit = 1) =>
  fc.integer({ min: min / unit, max: max / unit }).map((count) => count * unit);

it('reads a large matrix directly for a few rows', async () => {
  const plans = await plansOf('f32', fc.tuple(between(1, 4), between(2048, 8192, 8), between(2048, 8192, 8)));
  for (const { schedule } of plans) expect(schedule.tunable.name).toBe('gemm-direct');
});

it('gives a group several tiny members', async () => {
  const plans = await plansOf(
    'f32',
    fc.tuple(between(2, 12), between(2, 12), between(2, 12), between(5000, 50_000)),
  );
  for (const { tiling } of plans) expect(tiling.members).toBeGreaterThan(1);
});

it('repacks no small B for TF32', async () => {
  const plans = await plansOf(
    'f32',
    fc.tuple(between(64, 640, 8), between(64, 640, 8), between(64, 640, 8)),
    true,
  );
  for (const { launches } of plans) expect(launches).toBe(1);
});

it('shares out the last wave of some middling products', async () => {
  const plans = await plansOf(
    'f32',
    fc.tuple(between(1024, 3072, 8), between(1024, 3072, 8), between(2048, 4096, 8)),
  );
  expect(plans.some(({ sharing }) => sharing)).toBe(true);
});

const side = between(0, 130).map((step) => Math.round(2 ** (step / 10)));
const anyShape = fc.tuple(side, side, side, fc.constantFrom(1, 1, 1, 7, 30));

it.for(['f32', 'f64', 'f16'])(
  'rules out no plan that is much faster than its choice, in %s',
  async (dtype) => {
    const device = await openStandIn(H100, {});
    for (const shape of fc.sample(fc.noBias(anyShape), { numRuns: 200, seed: 1 })) {
      const [call, product] = productOn(device, dtype, shape);
      const timeOf = ({ cycles, launches }) => withHost(ratesOf(call), cycles, launches);
      const chosen = planProduct(call, product, false);
      let least = Infinity;
      const judge = { limit: Infinity, consider: (plan) => (least = Math.min(least, timeOf(plan))) };
      for (const schedule of schedulesFor(call, false))
        if (!schedule.yieldsTo) searchPlans(call, product, schedule, judge);
      expect(0.98 * timeOf(chosen), shape.join()).toBeLessThanOrEqual(least);
      for (const { storage } of [product.a, product.b, product.c]) storage.dispose();
    }
    await device.close();
  },
);

it('remembers the plans of the latest 4,096 shapes, and no more', async () => {
  const device = await openStandIn(H100, {});
  const [call, whole] = productOn(device, 'f32', [5000, 5000, 64]);
  const planOf = (side) => {
    const [a, b] = [block(whole.a, 0, 0, side, 64), block(whole.b, 0, 0, side, 64)];
    return planProduct(call, { ...whole, a, b, c: block(whole.c, 0, 0, side, side) }, false);
  };
  const plans = Array.from({ length: 4097 }, (_, index) => planOf(index + 1));
  expect(plans.findIndex((plan, index) => index > 0 && plan !== planOf(index + 1))).toBe(-1);
  expect(planOf(1)).not.toBe(plans[0]);
  await device.close();
});

/** Gives `check` each drawn product, with spies for its launches and its scratch memory. */
async function watchProducts(info, dtype, shapes, check) {
  const device = await openStandIn(info, { load: async () => {}, compile: async () => ({}) });
  for (const shape of fc.sample(fc.noBias(shapes), { numRuns: 8, seed: 1 })) {
    const [call, product] = productOn(device, dtype, shape);
    const launch = vi.spyOn(call.executor, 'launch').mockImplementation(() => {});
    check(call, product, launch.mock.calls, vi.spyOn(call.executor, 'withScratch').mock.calls);
  }
  await device.close();
}

it('tells the warps that fetch B where it ends, though the rows of parts are longer', async () => {
  const shapes = fc.tuple(between(9, 300), between(9, 300), between(8000, 200_000));
  await watchProducts(H100, 'f32', shapes, (call, product, launches) => {
    const plans = [];
    searchPlans(call, product, HOPPER, { limit: Infinity, consider: (plan) => plans.push(plan) });
    const plan = plans.find(
      ({ partDepth, tiling, launches }) => launches === 2 && partDepth && tiling.b.by !== 'map',
    );
    followPlan(call, product, plan);
    const [, , args] = launches[0];
    const depthAt = args.lastIndexOf(product.a.cols);
    expect(args.slice(depthAt - 2, depthAt)).toEqual([product.a.rows, product.b.rows]);
  });
});

it.for(['f32', 'f16'])('only scales C when alpha is 0, in %s', async (dtype) => {
  const shapes = fc.tuple(between(9, 3000), between(9, 3000), between(2000, 50_000));
  await watchProducts(H100, dtype, shapes, (call, product, launches, scratches) => {
    multiply(call, { ...product, b: transposed(product.b), alpha: ZERO, splitF32: true });
    expect([launches.length, scratches.length]).toEqual([1, 0]);
  });
});

it.for(['f32', 'f16'])('makes no copy larger than a buffer may be, in %s', async (dtype) => {
  const elements = 2 ** 25;
  const most = elements * (dtype === 'f32' ? 4 : 2);
  const info = { ...H100, limits: { ...H100.limits, maxBindingSize: most } };
  const shapes = between(5800, 7000).map((k) => [Math.floor(elements / k), Math.floor(elements / k), k]);
  await watchProducts(info, dtype, shapes, (call, product, _, scratches) => {
    const plans = [];
    const judge = { limit: Infinity, consider: (plan) => plans.push(plan) };
    for (const schedule of schedulesFor(call, false)) searchPlans(call, product, schedule, judge);
    for (const plan of plans) followPlan(call, product, plan);
    for (const [type, length] of scratches) expect(length * sizeOf(type)).toBeLessThanOrEqual(most);
  });
});

const FORMS = {
  'f16 from warps, in slices': [
    'f16',
    [99, 999, 999],
    ({ tiling }) => tiling.a.by === 'copying' && tiling.slices > 1,
  ],
  'bf16 in shares of clusters': [
    'bf16',
    [2048, 2560, 8192],
    ({ tiling, sharing }) => tiling.groups === 2 && sharing?.whole === 0,
  ],
  'TF32 turned by warps': ['f32', [512, 512, 512], ({ tiling }) => tiling.b.by === 'turning'],
  'f64 with few rows, from warps': [
    'f64',
    [23, 999, 999],
    ({ tiling }) => tiling.lean === 'rows' && tiling.b.by === 'copying',
  ],
  'f64 with few columns, in slices': [
    'f64',
    [999, 24, 1000],
    ({ tiling }) => tiling.lean === 'cols' && tiling.slices > 1,
  ],
  'i8 in slices': ['i8', [256, 256, 4096], ({ tiling }) => tiling.slices > 1],
};

if (nvrtc) {
  it.for(Object.entries(FORMS))('NVRTC builds %s', async ([, [dtype, shape, isWanted]]) => {
    const images = [];
    const load = async ({ code }) => images.push(await buildFor(nvrtc, 90, code, undefined, true));
    const device = await openStandIn(H100, { load, compile: async () => ({}) });
    const [call, product] = productOn(device, dtype, shape);
    const plans = [];
    searchPlans(call, product, HOPPER, { limit: Infinity, consider: (plan) => plans.push(plan) });
    followPlan(call, product, plans.find(isWanted));
    await device.sync();
    await device.close();
    expect(images.map((image) => image.toString('latin1', 1, 4))).toEqual(['ELF']);
  });
}
