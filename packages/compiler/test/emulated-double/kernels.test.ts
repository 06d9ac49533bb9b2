import { describeDevice } from '@warpline/conformance';
import { defineProgram } from '@warpline/core';
import { compileObject, linkProgram, loadProgram, saveProgram } from '@warpline/core/programs';
import { translate } from '@warpline/core/translate';
import { webgpu } from '@warpline/driver-webgpu';
import { expect, it } from 'vitest';
import { compile, specialize } from '../../src/index.js';
import { printWgsl } from '../../src/targets/wgsl/with-doubles.js';
import { Random, times } from '../differential/random.js';

const MIXED = `
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #ifdef cl_khr_fp64
  typedef double fastest;
  #else
  typedef float fastest;
  #endif
  typedef double precise;
  constant precise TENTHS[] = { 0.1, 0.2 };
  float rest(float x) { return x - 0.1; }
  kernel void narrow(global fastest *x) { x[0] = rest(x[0]); x[1] *= M_PI; }
  kernel void wide(global precise *x, int one) { x[0] = rest(0.1f); x[1] = TENTHS[one]; x[2] = M_PI; }
  kernel void limit(global long *x) { *x = 1 / DBL_EPSILON; }`;

const wgslOf = (source, name = 'test') => translate(defineProgram(source).createKernel(name), 'wgsl');
const countCalls = (wgsl, name) => wgsl.split(`= ${name}(`).length - 1;

it('a kernel with no double is translated as for a device without the emulation', () => {
  const [plain, emulating] = [[], ['emulated-f64']].map((features) => {
    const kernel = compile(MIXED, { profile: { addressBits: 32, features } }).kernel('narrow');
    const launch = { localSize: [1, 1, 1], guarded: false, localMemory: [], bindings: [0], alignments: [16] };
    return printWgsl(specialize(kernel, launch)).source;
  });
  expect(emulating).toBe(plain);
  expect(emulating).not.toContain('f64');
});

it('an error in a source of floats is not hidden by one that doubles would cause', () => {
  const source = 'kernel void test(global int *x) { x[0] = as_int(1.0); x[1] = nope; }';
  expect(() => compile(source, { profile: { addressBits: 32, features: ['emulated-f64'] } })).toThrow('nope');
});

it('an unrolled tile makes few copies of fma', () => {
  const wgsl = wgslOf(`kernel void test(global double *x) {
    double sums[8][8] = {0};
    #pragma unroll
    for (int k = 0; k < 16; k++)
      #pragma unroll
      for (int i = 0; i < 8; i++)
        #pragma unroll
        for (int j = 0; j < 8; j++) sums[i][j] = fma(x[8 * k + i], x[128 + 8 * k + j], sums[i][j]);
    for (int i = 0; i < 64; i++) x[i] = sums[i / 8][i % 8];
  }`);
  expect(countCalls(wgsl, 'fma_f64')).toBe(8);
});

await describeDevice(webgpu(), (fixture) => {
  async function run(program, name, values, ...rest) {
    const buffer = fixture.device.upload(values);
    const { stream } = fixture.device;
    return [
      ...(await stream.launch(program.createKernel(name), { global: 1 }, [buffer, ...rest]).read(buffer)),
    ];
  }

  it('is no hardware', () => {
    expect(fixture.device.info.features).toContain('emulated-f64');
    expect(fixture.device.info.features).not.toContain('f64');
  });

  it('literals are doubles in all that a kernel with a double reaches, and floats for its neighbours', async () => {
    const program = fixture.device.createProgram(MIXED, { flags: '-Werror' });
    expect(await run(program, 'wide', new Float64Array(3), 1)).toEqual([
      Math.fround(Math.fround(0.1) - 0.1),
      0.2,
      Math.PI,
    ]);
    expect(await run(program, 'narrow', Float32Array.of(0.1, 1))).toEqual([0, Math.fround(Math.PI)]);
    expect(await run(program, 'limit', new BigInt64Array(1))).toEqual([2n ** 52n]);
  });

  it('a source may be told of the extension', async () => {
    const program = fixture.device.createProgram(MIXED, { defines: { cl_khr_fp64: 1 } });
    expect(await run(program, 'narrow', Float64Array.of(3, 1))).toEqual([Math.fround(2.9), Math.PI]);
  });

  it('linked objects have double literals too, and are saved and loaded', async () => {
    const { device } = fixture;
    const objects = [
      'double tenth(void) { return 0.1; }',
      'double tenth(void); kernel void test(global double *x) { *x *= tenth(); }',
    ].map((source) => compileObject(device, source));
    const loaded = loadProgram(device, await saveProgram(linkProgram(device, objects)));
    expect(await run(loaded, 'test', Float64Array.of(3))).toEqual([3 * 0.1]);
  });

  it('constant data may need doubles to be valid', async () => {
    const source = 'constant ulong ONE = as_ulong(1.0); kernel void test(global ulong *x) { *x = ONE; }';
    expect(await run(fixture.device.createProgram(source), 'test', new BigUint64Array(1))).toEqual([
      0x3ffn << 52n,
    ]);
  });

  it.for([1, 2])('long straight code shares one copy of each operation, seed %i', async (seed) => {
    const random = new Random(seed);
    const names = times(6, (index) => `x[${index}]`);
    const lines = times(30, (index) => {
      const [a, b, c] = times(3, () => random.pick(random.oneIn(4) ? names : names.slice(-5)));
      const value = `(${a} ${random.pick([...'+-*'])} ${b}) / (1.1 + ${c} * ${c}) + 0.${index}`;
      if (random.oneIn(15)) return `if (${a} < ${b}) ${c} = ${value};`;
      if (random.oneIn(6)) return `${a} = ${value};`;
      names.push(`v${index}`);
      return `double v${index} = ${value};`;
    });
    const body = [
      ...lines,
      ...times(6, (index) => `x[${index}] += ${random.pick(names)} + ${names.at(-1)};`),
    ].join('\n');
    const source = `kernel void test(global double *x) { ${body} }`;
    expect(countCalls(wgslOf(source), 'divide_f64')).toBeLessThan(12);
    const expected = times(6, (index) => index / 3 - 1);
    const actual = await run(fixture.device.createProgram(source), 'test', Float64Array.from(expected));
    new Function('x', body.replaceAll('double', 'let'))(expected);
    expect(actual).toEqual(expected);
  });
});
