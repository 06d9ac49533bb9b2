/** Every shipped set of parameters is exact on small integers, on each side of its tile sizes. */
import { describeDevice } from '@warpline/conformance';
import { Bench, hasDtype, precisionOf } from '@warpline/kit';
import { expect, it } from 'vitest';
import { problemOf, shapesAround } from '../dist/tuning/library.js';
import { PRODUCTS } from '../dist/tuning/workloads.js';
import { cpuAsGpu, cpuWithMatrixUnits, DRIVERS } from './drivers.js';

const FULL = process.env.WARPLINE_SWEEP === 'full';

const SETS = new Map(
  PRODUCTS.flatMap(({ tunable }) => tunable.shipped).flatMap(({ kernel, dtypes, parameters }) => {
    const onMatrixUnits = FULL ? ['f16', 'f32', 'f64'] : ['f64'];
    const all = dtypes ?? (/matrix-units|hopper/.test(kernel) ? onMatrixUnits : ['f32']);
    const chosen = FULL ? all : [all.includes('f32') ? 'f32' : all[0]];
    return chosen.map((dtype) => [
      `${kernel} in ${dtype} with ${Object.values(parameters)}`,
      { kernel, dtype, parameters },
    ]);
  }),
);

const DEVICES = [
  [DRIVERS[0], /^(?!gemm-[^c]|symv|trsv)/],
  [cpuAsGpu(), /gemm-gpu|symv|trsv/],
  [cpuWithMatrixUnits(), /gemm-matrix-units/],
  ...(FULL ? DRIVERS.slice(2).map((driver) => [driver, /./]) : []),
];

for (const [driver, kernels] of DEVICES) {
  await describeDevice(driver, (fixture) => {
    it.for([...SETS].filter(([name]) => kernels.test(name)))(
      '%s',
      async ([, { kernel, dtype, parameters }], { skip }) => {
        const { device } = fixture;
        const workload = PRODUCTS.find(({ tunable }) => tunable.name === kernel);
        if (workload.tunable.serves?.(device.info, precisionOf(dtype)) === false)
          skip('the device has another schedule');
        if (!hasDtype(device.info, dtype)) skip(`the device lacks ${dtype}`);
        const flaw = workload.tunable.flaw(parameters, device.info, precisionOf(dtype));
        if (flaw) skip(flaw);

        const bench = new Bench(device, workload.tunable, precisionOf(dtype));
        const shapes = shapesAround(workload.whole(parameters));
        const exact = await Promise.all(
          shapes.map((shape) =>
            bench.passes(parameters, (workspace) => problemOf(workload, shape, workspace)),
          ),
        );
        bench.dispose();
        expect(shapes.filter((_, index) => !exact[index])).toEqual([]);
      },
    );
  });
}
