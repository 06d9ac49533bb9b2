import type { Device, Program } from '@warpline/core';
import { compileObject, linkLibrary, linkProgram, loadProgram, saveProgram } from '@warpline/core/programs';
import { expect, it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectElements } from '../expectations.js';

const SHAPES = `
  typedef struct { int width, height; } Size;
  extern constant Size sizes[];
  Size grown(Size size, int by);
  global Size *larger(global Size *a, global Size *b);
  inline int area(Size size) { return size.width * size.height; }`;

const LIBRARY = `
  #include "shapes.h"
  constant Size sizes[] = { { 1, 2 }, { 3, 4 } };
  static int scale(void) { return SCALE; }
  Size grown(Size size, int by) { size.width += by * scale(); return size; }
  global Size *larger(global Size *a, global Size *b) { return area(*a) > area(*b) ? a : b; }`;

const MAIN = `
  #include "shapes.h"
  static int scale(void) { return SCALE; }
  kernel void k(global int *out) {
    global Size *pair = (global Size *)out;
    pair[0] = grown(sizes[out[0]], scale());
    pair[1] = sizes[1];
    larger(pair, pair + 1)->height = area(pair[0]);
  }`;

async function run(device: Device, program: Program, length: number): Promise<number[]> {
  const out = device.alloc('i32', length);
  return [...(await device.stream.launch(program.createKernel('k'), { global: 1 }, [out]).read(out))];
}

export function declareBuildRules(fixture: DeviceFixture): void {
  it('a kernel built with fast math is still near the right answer', async () => {
    const { device } = fixture;
    const source = `
      #ifdef __FAST_RELAXED_MATH__
      kernel void k(global float *x) { size_t i = get_global_id(0); x[i] = sin(x[i]) / OVER + exp(x[i]); }
      #endif`;
    const kernel = device
      .createProgram(source, { flags: '-cl-fast-relaxed-math -D OVER=3' })
      .createKernel('k');
    const inputs = [0.25, 0.5, 1, 2];
    const x = device.upload(Float32Array.from(inputs));
    const expected = inputs.map((input) => Math.sin(input) / 3 + Math.exp(input));
    expectElements(await device.stream.launch(kernel, { global: 4 }, [x]).read(x), expected, 1e-3);
  });

  it('linked objects share functions, structs and constants, and keep their own macros and statics', async () => {
    const { device } = fixture;
    const includes = { 'shapes.h': SHAPES };
    const library = linkLibrary(device, [
      compileObject(device, LIBRARY, { includes, defines: { SCALE: 10 } }),
    ]);
    const main = compileObject(device, MAIN, { includes, defines: { SCALE: 2 } });
    expect(await run(device, linkProgram(device, [main, library]), 4)).toEqual([21, 42, 3, 4]);
  });

  it("a prototype with a built-in's name means another object's function, if one matches it", async () => {
    const { device } = fixture;
    const library = compileObject(
      device,
      `int rotate(int x, int by) { return x + by; }
      __attribute__((overloadable)) int clz(int x) { return -x; }`,
    );
    const main = compileObject(
      device,
      `int rotate(int, int), popcount(int);
      __attribute__((overloadable)) int clz(int);
      kernel void k(global int *out) { vstore4((int4)(rotate(1, 4), popcount(7), clz(1), clz(1u)), 0, out); }`,
    );
    expect(await run(device, linkProgram(device, [main, library]), 4)).toEqual([5, 3, -1, 31]);
    expect(await run(device, linkProgram(device, [main]), 4)).toEqual([16, 3, 31, 31]);
  });

  it('a saved program runs on a device that is opened later', async () => {
    const { device } = fixture;
    const program = device.createProgram('kernel void k(global int *out) { *out = N; }', {
      defines: { N: 7 },
    });
    expect(await run(device, program, 1)).toEqual([7]);
    const saved = await saveProgram(program);
    const later = await fixture.open();
    try {
      expect(await run(later, loadProgram(later, saved), 1)).toEqual([7]);
    } finally {
      await later.close();
    }
  });

  it('disposing a program leaves its twin and its queued launches running', async () => {
    const { device } = fixture;
    const create = (): Program => device.createProgram('kernel void k(global int *out) { *out += 5; }');
    const [first, second] = [create(), create()];
    const queued = run(device, first, 1);
    first.dispose();
    expect([await queued, await run(device, second, 1)]).toEqual([[5], [5]]);
    second.dispose();
    expect(await run(device, create(), 1)).toEqual([5]);
  });
}
