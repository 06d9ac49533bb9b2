import { readdirSync } from 'node:fs';
import { openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { afterAll, describe, expect, it } from 'vitest';
import { checkSmall } from '../src/kernels/benchmark.js';
import { checkOutputs, sourceOf } from '../src/kernels/job.js';
import { JOBS } from '../src/kernels/jobs.js';
import { TWINS } from '../src/kernels/twins.js';

it('has a job for each file of kernels', () => {
  const files = readdirSync(new URL('../kernels', import.meta.url));
  expect(files.sort()).toEqual(
    Object.keys(JOBS)
      .map((name) => `${name}.cl`)
      .sort(),
  );
});

it('needs no slow form for a kernel in TypeScript', () => {
  expect([...TWINS.values()].map(({ buildLog }) => buildLog).join('')).toBe('');
});

describe.each(['simd', 'checked'])('in %s mode', async (mode) => {
  const device = await openDevice([cpu({ mode })]);
  afterAll(() => device.close());

  it.each(Object.keys(JOBS))('%s agrees with its plain loop', async (name) => {
    const program = device.createProgram(sourceOf(name));
    await expect(checkSmall(device, name, (each) => program.createKernel(each))).resolves.toBeUndefined();
  });

  it.each(Object.keys(JOBS))('%s does in TypeScript too', async (name) => {
    await expect(checkSmall(device, name, (each) => TWINS.get(each))).resolves.toBeUndefined();
  });

  it('a wrong kernel does not', async () => {
    const program = device.createProgram(sourceOf('saxpy').replace('i < n', 'i < n - 1'));
    await expect(checkSmall(device, 'saxpy', (each) => program.createKernel(each))).rejects.toThrow(
      /element 2999 of output 0/,
    );
  });
});

it('allows chaos only in the stated share of elements, and counts NaN as wrong', () => {
  const check = (...values) =>
    checkOutputs('it', { chaotic: 0.25 }, [Float32Array.from(values)], [Float32Array.of(1, 2, 3, 4)]);
  expect(() => check(1, 9, 3, 4)).not.toThrow();
  expect(() => check(1, 9, NaN, 4)).toThrow(/element 2/);
});
