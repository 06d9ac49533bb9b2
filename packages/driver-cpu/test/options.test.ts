import { cpu } from '@warpline/driver-cpu';
import { expect, it } from 'vitest';

it.each([
  ['basic', /"basic" in place of named arguments/],
  [null, /null in place of named arguments/],
  [{ mode: 'debug' }, /mode is 'debug'\. Use one of 'simd', 'basic', 'checked'/],
  [{ threads: 0 }, /threads is 0/],
  [{ threads: 1.5 }, /threads is 1\.5/],
  [{ threads: '2' }, /threads is '2'/],
  [{ threads: 1025 }, /threads is 1025/],
  [{ thread: 2 }, /called "thread"\. The nearest is 'threads'/],
])('refuses %j', (options, message) => {
  expect(() => cpu(options)).toThrow(
    expect.objectContaining({ code: 'invalid-argument', message: expect.stringMatching(message) }),
  );
});

it.each([
  [{ threads: 3 }, 'simd', 3],
  [{ mode: 'basic', threads: 3 }, 'basic', 1],
  [{ mode: 'checked' }, 'checked', 1],
])('describes %j', async (options, mode, computeUnits) => {
  const [{ info }] = await cpu(options).discover();
  expect(info).toMatchObject({ driver: 'cpu', kind: 'cpu', addressBits: 32, computeUnits });
  expect(info.name).toContain(`(${mode})`);
  expect(info.features).toContain('f64');
});

it('reports relaxed SIMD where the engine has it', async () => {
  const [{ info }] = await cpu().discover();
  // V8 has had it since version 11.4.
  const [major, minor] = process.versions.v8.split('.').map(Number);
  expect(info.features.includes('relaxed-simd')).toBe(major * 100 + minor >= 1104);
});
