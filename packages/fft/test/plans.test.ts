/** The planner alone, for devices that are not here. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { draws } from '../../array/test/drivers.js';
import { lengths } from '../../array/test/host.js';
import { cpuMachine } from '../src/plan/cpu-machine.js';
import { gpuMachine } from '../src/plan/gpu-machine.js';
import { planOf } from '../src/plan/plan.js';
import { Recent } from '../src/recent.js';

const describeDevice = (driver, local, maxWorkGroupSize, features) => ({
  driver,
  vendor: 'nvidia',
  features,
  memory: { local },
  limits: { maxWorkGroupSize, maxLocalSize: [maxWorkGroupSize] },
});

const DEVICES = {
  "WebGPU's default limits": [gpuMachine, describeDevice('webgpu', 2 ** 14, 256, ['emulated-f64'])],
  Hopper: [gpuMachine, describeDevice('cuda', 227 * 1024, 1024, ['f64'])],
  'a CPU with 32 KiB of local memory': [cpuMachine, describeDevice('opencl', 2 ** 15, 8192, ['f64'])],
};

function planFor(machine, length, across = false) {
  const end = { isReal: false, isEven: true, length, stride: across ? 2 : 1, batch: [across ? 1 : length] };
  return planOf(machine, { kind: 'forward', length, scale: 1, batch: [2], from: end, to: end });
}

describe.for(Object.entries(DEVICES))('%s', ([, [machineOf, info]]) => {
  it('has room for each pass of any length, and the work is n log n', () => {
    const problems = fc.tuple(lengths(1, 2 ** 26), fc.constantFrom('f32', 'f64'), fc.boolean());
    const property = fc.property(problems, ([length, real, across]) => {
      const machine = machineOf(info, real);
      let work = 0;
      for (const { pass, dims } of planFor(machine, length, across).launches) {
        const { radices, steps, lanes, vectors, strides } = pass.data.schedule;
        const tileBytes = steps.length > 1 ? lanes * vectors * strides[0] * machine.elementBytes : 0;
        expect(tileBytes).toBeLessThanOrEqual(info.memory.local);
        expect(dims.local).toBeLessThanOrEqual(info.limits.maxWorkGroupSize);
        expect(Math.max(...radices)).toBeLessThanOrEqual(32);
        work += dims.groups * lanes * vectors * pass.data.work.length * steps.length;
      }
      expect(work).toBeLessThan(2 * 10 * length * Math.log2(2 * length) + 2 ** 19);
    });
    fc.assert(property, draws(12));
  });
});

it.for([
  ["WebGPU's default limits", 2048],
  ["WebGPU's default limits", 1009],
  ['Hopper', 16_384],
  ['Hopper', 4093],
])('%s: the length %d makes one trip through global memory', ([device, length]) => {
  const [machineOf, info] = DEVICES[device];
  expect(planFor(machineOf(info, 'f32'), length).launches).toHaveLength(1);
});

it('a cache drops what was used longest ago, but nothing of the latest call', () => {
  const dropped = [];
  const cache = new Recent(
    10,
    (weight) => dropped.push(weight),
    (weight) => weight,
  );
  const call = (...weights) => (
    weights.forEach((weight) => cache.get(`${weight}`, () => weight)),
    cache.trim()
  );
  for (const weight of [4, 5, 4, 3]) call(weight);
  expect(dropped).toEqual([5]);
  call(20, 3);
  expect(dropped).toEqual([5, 4]);
  call(1);
  expect(dropped).toEqual([5, 4, 20]);
});
