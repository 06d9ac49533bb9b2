import { openDevice } from '@warpline/core';
import { expect, it } from 'vitest';
import { cpuAsGpu } from '../../../packages/blas/test/drivers.js';
import { Collector } from '../src/costs/collect.js';
import { Fit } from '../src/costs/fit.js';
import { Call, everyPlan, nameOf, productOf, ratesOf, schedulesFor } from '../src/costs/planner.js';
import { drawShapes } from '../src/gemm/drawn-shapes.js';

it('times plans, and finds the constants that made some times', async () => {
  const device = await openDevice([cpuAsGpu()]);
  const collector = new Collector(device, 'f32', 1000, 2 ** 20);
  const job = collector.jobFor({ m: 8, n: 8, k: 8, batch: 1 }, 2);
  const { plans } = await collector.time(job);
  expect(Object.keys(plans)).toEqual(job.plans.map(nameOf));
  for (const cycles of Object.values(plans)) expect(cycles).toBeGreaterThan(0);

  const call = new Call('gemm', 'f32', { info: { ...device.info } });
  const { direct, launch } = ratesOf(call).costs;
  direct.slowness *= 2;
  const buffer = { dtype: 'f32', length: 1, byteOffset: 0 };
  const rows = drawShapes({ seed: 1, count: 12, aligned: true, elementBytes: 4, cap: Infinity }).map(
    (shape) => {
      const product = productOf(shape, [buffer, buffer, buffer]);
      const all = schedulesFor(call, false).flatMap((schedule) => everyPlan(call, product, schedule));
      const some = all.filter((_, index) => index % 7 === 0);
      return { shape, plans: Object.fromEntries(some.map((plan) => [nameOf(plan), plan.cycles])) };
    },
  );
  const host = { firstOnHost: launch.firstOnHost, otherOnHost: launch.otherOnHost };
  const fit = new Fit([{ info: { ...device.info }, type: 'f32', host, rows }]);
  for (let step = 0; step < 3; step++) fit.improve();
  expect(fit.constants.direct.slowness / direct.slowness).toSatisfy((ratio) => ratio > 0.85 && ratio < 1.15);
  expect(Math.max(...fit.regrets())).toBeLessThan(1.05);
  await device.close();
});
