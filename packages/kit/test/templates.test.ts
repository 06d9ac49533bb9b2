/** Map and reduce in element types that BLAS does not use. The answers come from typed arrays and BigInt. */
import { describeDevice } from '@warpline/conformance';
import { fromBfloat16, toBfloat16, toHalf } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';
import { clearCache, Executor, map, precisionOf, reduce, template } from '@warpline/kit';
import fc from 'fast-check';
import { expect, it } from 'vitest';

const ENCODERS = {
  i8: (values) => Int8Array.from(values),
  u8: (values) => Uint8Array.from(values),
  i16: (values) => Int16Array.from(values),
  i32: (values) => Int32Array.from(values),
  i64: (values) => BigInt64Array.from(values, BigInt),
  f16: toHalf,
  bf16: toBfloat16,
  f32: (values) => Float32Array.from(values),
};

const SQUARE = { vectors: { x: 'in', y: 'out' }, body: 'y = multiply_add(x, x, alpha);' };
const SUM = `
  typedef value State;
  State identity(void) { return 0; }
  State lift(value x, value y, uint index) { return x; }
  State merge(State a, State b) { return a + b; }
  State finish(State total, real addend) { return total; }`;

const shapes = fc.noBias(
  fc.record({
    length: fc.integer({ min: 1, max: 40_000 }),
    stride: fc.constantFrom(1, 1, 3),
    seed: fc.nat(1000),
  }),
);
const viewOf = (storage, length, stride) => ({ storage, length, origin: 0, stride, conjugate: false });
const valuesOf = (length, seed, scale) =>
  Array.from({ length }, (_, index) => Math.round(scale * Math.sin(seed + index ** 2) ** 2));

for (const driver of [cpu(), opencl(), webgpu(), cuda()]) {
  await describeDevice(driver, (fixture) => {
    it.for([
      ['i8', 'i32', 'i16'],
      ['u8', 'u32', 'u8'],
      ['i32', 'i64', 'i64'],
      ['i16', 'f32', 'f16'],
      ['bf16', 'f32', 'bf16'],
      ['f16', 'f32', 'f32'],
    ])('map reads %s, computes in %s and writes %s', ([input, accumulator, output]) => {
      const { device } = fixture;
      const job = {
        precision: precisionOf(input, { accumulator, output }),
        executor: new Executor(device.stream),
      };
      const property = fc.asyncProperty(shapes, async ({ length, stride, seed }) => {
        const values = valuesOf(length * stride, seed, input === 'i32' ? 2 ** 25 : 127);
        const [x, y] = [device.upload(ENCODERS[input](values), input), device.alloc(output, length)];
        map(job, SQUARE, { alpha: { source: 'host', re: 3, im: 0 } }, [
          viewOf(x, length, stride),
          viewOf(y, length, 1),
        ]);
        const expected = Array.from({ length }, (_, index) => values[index * stride] ** 2 + 3);
        expect(String(await y.read())).toBe(String(ENCODERS[output](expected)));
      });
      return fc.assert(property, {
        seed: 1,
        numRuns: 4,
        endOnFailure: true,
        examples: [[{ length: 20_001, stride: 1, seed: 0 }]],
      });
    });

    it.for([
      ['i8', 'i32', 127],
      ['i32', 'i64', 2 ** 30],
      ['bf16', 'f32', 127],
    ])('reduce sums %s into %s', ([input, accumulator, scale]) => {
      const { device } = fixture;
      const job = { precision: precisionOf(input, { accumulator }), executor: new Executor(device.stream) };
      const property = fc.asyncProperty(shapes, async ({ length, stride, seed }) => {
        const data = ENCODERS[input](valuesOf(length * stride, seed, scale));
        const out = device.alloc(accumulator, 1);
        reduce(job, SUM, [viewOf(device.upload(data, input), length, stride)], out);
        const terms = [...(input === 'bf16' ? fromBfloat16(data) : data)].filter(
          (_, index) => index % stride === 0,
        );
        expect(BigInt((await out.read())[0])).toBe(terms.reduce((sum, term) => sum + BigInt(term), 0n));
      });
      return fc.assert(property, {
        seed: 1,
        numRuns: 4,
        endOnFailure: true,
        examples: [[{ length: 5, stride: 1, seed: 1 }], [{ length: 30_001, stride: 1, seed: 1 }]],
      });
    });
  });
}

it('refuses element types that do not go together', () => {
  expect(() => precisionOf('c64', { output: 'f32' })).toThrow(
    /cannot read c64, compute in c64 and write f32/,
  );
  expect(() => precisionOf('f32', { accumulator: 'f16' })).toThrow(/compute in f16/);
});

it('a template gives one kernel for each configuration, until the cache is cleared', () => {
  const kernelFor = template('k', () => 'kernel void k() {}');
  const field = fc.oneof(fc.nat(1), fc.dictionary(fc.constantFrom('a', 'b'), fc.nat(1)));
  const configurations = fc.sample(fc.dictionary(fc.constantFrom('a', 'b'), field), {
    seed: 1,
    numRuns: 500,
  });
  const kernels = configurations.map((configuration) => kernelFor(precisionOf('f32'), configuration));
  const texts = configurations.map((configuration) => JSON.stringify(configuration));
  expect(kernels.map((kernel) => kernels.indexOf(kernel))).toEqual(texts.map((text) => texts.indexOf(text)));
  clearCache();
  expect(kernels).not.toContain(kernelFor(precisionOf('f32'), configurations.at(-1)));
});
