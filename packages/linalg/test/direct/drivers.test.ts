import { array } from '@warpline/array';
import { Bench, getParameters, precisionOf } from '@warpline/kit';
import { cholesky } from '@warpline/linalg';
import library from '@warpline/linalg/unstable/library';
import { beforeEach, describe, expect, it } from 'vitest';
import { DRIVERS, onEach } from '../../../array/test/drivers.js';
import { TUNABLE_KERNELS } from '../../dist/frame/perform.js';
import { DIRECT_WORKLOADS } from '../../dist/tuning/direct-methods.js';
import { pitfalls } from './pitfalls.js';
import { IS_FULL, isRealGpu, sweep, useSmallBlocks } from './sweep.js';

const isQuick = (device) => device.info.driver === 'cpu';
const isSoftware = (device) => !isQuick(device) && !isRealGpu(device);

await onEach(DRIVERS, (fixture) => {
  beforeEach(() => useSmallBlocks(fixture.device, false));
  describe('pitfalls', () => pitfalls(fixture, (device) => isSoftware(device) && !IS_FULL));

  const tall = { methods: ['lu', 'qr'], least: 1, most: 70, mostRows: 50_000, mostCount: 2 };
  sweep(fixture, 'larger matrices', { on: isRealGpu, count: 4, least: 60, most: 1500, mostCount: 3 });
  sweep(fixture, 'small ones', { on: isRealGpu, count: 8, most: 70, mostCount: 40 });
  sweep(fixture, 'repeated shapes', {
    on: isRealGpu,
    count: 2,
    least: 60,
    most: 300,
    mostCount: 2,
    turns: 4,
  });
  sweep(fixture, 'tall ones', { on: isRealGpu, ...tall, count: 4 });

  const dtypes = ['f32'];
  sweep(fixture, 'several blocks', { on: isQuick, dtypes, count: 4, least: 33, most: 160 });
  sweep(fixture, 'several pieces', { on: isQuick, dtypes, ...tall, count: 2, most: 12 });

  // Software devices take long to compile, and a CPU's OpenCL gets the kernels that the CPU driver does.
  const on = (device) => isSoftware(device) && (IS_FULL || device.info.kind !== 'cpu');
  const methods = IS_FULL ? undefined : ['cholesky', 'lu', 'qr'];
  sweep(fixture, 'one panel', { on, dtypes, methods, count: 1, least: 65, most: 80, mostCount: 1 });
});

await onEach(DRIVERS.slice(0, 1), (fixture) => {
  it.for(DIRECT_WORKLOADS)(
    "the tuner's check of $tunable.name passes, and can fail",
    async ({ tunable, checks }) => {
      const parameters = getParameters(library, fixture.device, { kernel: tunable.name, dtype: 'f32' });
      const bench = new Bench(fixture.device, tunable, precisionOf('f32'));
      const [check] = checks(parameters);
      expect(await bench.passes(parameters, check)).toBe(true);
      expect(await check(bench.workspace).isRight()).toBe(false);
      bench.dispose();
    },
  );
});

it('warns of no kernel that can be tuned', () => {
  expect(TUNABLE_KERNELS.toSorted()).toEqual(library.workloads.map(({ tunable }) => tunable.name).sort());
});

await onEach(DRIVERS, (fixture) => {
  it('finds the members that fail in a batch of many, on a stream that is disposed at once', async () => {
    const { device } = fixture;
    const data = new Float32Array(70_001).fill(4);
    const a = array(device, data, [data.length, 1, 1]);
    const roots = await cholesky(a);
    expect(new Set(await roots.read())).toEqual(new Set([2]));
    roots.dispose();
    a.write(data.with(40_000, -1).with(70_000, NaN));
    await device.stream.sync();
    const [before, stream] = [device.memoryUsage().inUse, device.createStream()];
    const factoring = cholesky(a, { stream });
    stream.dispose();
    await expect(factoring).rejects.toThrow(/member 40000 .* In all, 2 of the 70001/);
    expect(device.memoryUsage().inUse).toBe(before);
    a.dispose();
  });
});
