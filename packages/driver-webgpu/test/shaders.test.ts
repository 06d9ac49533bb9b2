import { compile, specialize } from '@warpline/compiler';
import { printWgsl } from '@warpline/compiler/wgsl';
import { describeDevice } from '@warpline/conformance';
import { webgpu } from '@warpline/driver-webgpu';
import { describe, expect, it } from 'vitest';
import { requestNativeDevice } from './native-device.js';

function translate(source: string, { alignment = 16, independentLanes = false } = {}) {
  const program = compile(source, { profile: { addressBits: 32, features: ['f16'] } });
  const kernel = program.kernel(program.kernelNames[0]!)!;
  const buffers = kernel.parameters.filter(({ kind }) => kind === 'buffer');
  const variant = specialize(kernel, {
    localSize: [64, 1, 1],
    guarded: false,
    localMemory: [],
    bindings: buffers.map((_, index) => index),
    alignments: buffers.map(() => alignment),
  });
  return printWgsl(variant, { independentLanes }).source;
}

const KERNELS = {
  saxpy: `
    kernel void saxpy(uint n, float a, global const float *x, global float *y) {
      uint i = get_global_id(0);
      if (i < n) y[i] += a * x[i];
    }`,
  tiles: `
    kernel void tiles(uint steps, global const float4 *a, global float4 *c) {
      local float4 tile[64];
      uint id = get_local_id(0);
      float4 sum = 0;
      for (uint step = 0; step < steps; step++, a += 16) {
        ((local float *)tile)[id] = a[id / 4].x;
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int k = 0; k < 2; k++) sum = mad(tile[id % 8 + 8 * k], a[k], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      c[id] = sum;
    }`,
  'early-return': `
    kernel void smooth(uint n, uint rounds, global float *x) {
      local float row[64];
      uint i = get_local_id(0);
      if (i >= n) return;
      for (uint round = 0; round < rounds; round++) {
        row[i] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[i] = row[(i + 1) % n];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
    }`,
  histogram: `
    typedef struct { float value; uint weight; } Sample;
    constant float edges[] = {0.25f, 0.5f, 0.75f, 1e30f};
    kernel void histogram(global const Sample *samples, global uint *bins) {
      global const Sample *sample = samples + get_global_id(0);
      uint bin = 0;
      while (sample->value > edges[bin]) bin++;
      atomic_add(bins + bin, sample->weight);
    }`,
};

describe('generated WGSL', () => {
  it.each(Object.entries(KERNELS))('of %s is as recorded', async (name, source) => {
    await expect(translate(source)).toMatchFileSnapshot(`shaders/${name}.wgsl`);
  });

  it('keeps a tile that is stored to by lanes as vectors only where that cannot race', () => {
    expect(translate(KERNELS.tiles)).toContain('tile: array<array<f32, 4>, 64>');
    expect(translate(KERNELS.tiles, { independentLanes: true })).toContain('tile: array<vec4f, 64>');
  });

  it('loads vectors whole only from views that are aligned for them', () => {
    expect(translate(KERNELS.tiles)).toContain('a_buffer: array<vec4f>');
    expect(translate(KERNELS.tiles, { alignment: 4 })).toContain('a_buffer: array<f32>');
  });

  it.each([
    ['vstorea_half4(2 * vloada_half4(i, x), i, y)', 'vec2u'],
    ['vstorea_half2(2 * vloada_half2(i, x), i, y)', 'u32'],
    ['vstore_half4(2 * vload_half4(i, x), 0, y + 8 * i)', 'vec2u'],
  ])('moves halves in whole words with no need of shader-f16, given %s', (body, element) => {
    const shader = translate(
      `kernel void k(global const half *x, global half *y) { size_t i = get_global_id(0); ${body}; }`,
    );
    expect(shader).toContain(`x_buffer: array<${element}>`);
    expect(shader).toContain(`y_buffer: array<${element}>`);
    expect(shader).toContain('unpack2x16float');
    expect(shader).not.toMatch(/\bf16\b/);
  });

  it.each([
    'int i; for (i = 0; i < n; i++) x[i] = 1; x[0] = i;',
    'for (int i = 0; i < n * n; i++, x += 2) *x = i;',
    'int i = n; while (x[i] && i > 0) { x[i] = 0; i--; }',
  ])('writes a loop that Tint can prove finite for %s', (body) => {
    expect(translate(`kernel void k(global int *x, int n) { ${body} }`)).toMatch(
      /for \(var (\w+) = \w+; \1 [<>] \w+; \1 [+-]= 1i\)/,
    );
  });

  it.each([
    ['int i = 0, sum = x[0];', /for \(var \w+ = 0i;/],
    ['int i = n, sum = x[0]; n = x[1];', /for \(var \w+ = i;/],
  ])('starts a counter from a constant only if it has one, after %s', (declarations, loop) => {
    const body = `${declarations} for (; i < n; i++) sum += x[i]; x[0] = sum;`;
    expect(translate(`kernel void k(global int *x, int n) { ${body} }`)).toMatch(loop);
  });

  it.each([
    ['at ^= 72', 'tile[min(at + localIdX, 135u) + 8u]'],
    ['at ^= 128', 'tile[at + localIdX + 8u]'],
    ['at += 1', 'tile[at + localIdX + 8u]'],
    ['at = -1', 'tile[at + localIdX + 8u]'],
  ])('shows the bound of a local index only if it holds, given %s', (step, access) => {
    const source = `kernel void k(global float *x, uint n) {
      local float tile[144];
      for (uint at = 0; n > 0; n--, ${step}) tile[at + get_local_id(0) + 8] = x[n];
      x[0] = tile[0];
    }`;
    expect(translate(source)).toContain(access);
  });

  it.each([
    ['*(global int *)(size_t)x[0] = 1;', 'a pointer from an integer'],
    ['**(global int *global *)x = 1;', 'a pointer in a buffer'],
    ['global int *p[2] = {x, 0}; ((int *)p)[x[1]] = 4; *p[x[2]] = 1;', 'memory that holds pointers'],
  ])('refuses %s at its line', (body, message) => {
    const source = `kernel void k(global int *x) {\n${body}\n}`;
    expect(() => translate(source)).toThrow(
      expect.objectContaining({
        code: 'unsupported',
        message: expect.stringContaining(message),
        location: expect.objectContaining({ line: 2 }),
      }),
    );
  });

  it('refuses nesting past what WGSL compilers take', () => {
    const source = `kernel void k(global int *x) { ${'while (x[0]--) {'.repeat(70)} x[1]++; ${'}'.repeat(70)} }`;
    expect(() => translate(source)).toThrow(expect.objectContaining({ code: 'limit' }));
  });
});

await describeDevice(webgpu(), () => {
  it.each(Object.entries(KERNELS))('Dawn compiles %s with no warning', async (_, source) => {
    const device = await requestNativeDevice();
    const { messages } = await device.createShaderModule({ code: translate(source) }).getCompilationInfo();
    device.destroy();
    expect(messages.map(({ message }) => message)).toEqual([]);
  });
});
