import { defineProgram } from '@warpline/core';
import { expect, it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectThrows } from '../expectations.js';
import { missingFeature } from '../language/features.js';

const STORE_VALUE = `
  #include "value.h"
  kernel void store(global int *out) { *out = value() + EXTRA; }`;

export function declareProgramRules(fixture: DeviceFixture): void {
  it('a program lists its kernels and their parameters', () => {
    const program = fixture.device.createProgram(`
      int helper(int x) { return x; }
      kernel void first(global int *out, int value) { *out = helper(value); }
      __kernel void second(void) {}`);
    expect(program.kernelNames).toEqual(['first', 'second']);
    expect(program.createKernel('first').params.map(({ name }) => name)).toEqual(['out', 'value']);
    expectThrows(() => program.createKernel('third'), 'invalid-argument', /third/);
  });

  it('bad source throws a located error', () => {
    const source = 'kernel void k(global int *out) {\n  *out = missing;\n}';
    expectThrows(
      () => fixture.device.createProgram(source, { name: 'bad.cl' }),
      'compile',
      /bad\.cl:2:10.*missing/,
    );
  });

  it('a changed define or include gives the new result under the same kernel name', async () => {
    const { device } = fixture;
    const out = device.alloc('i32', 1);
    for (const [value, extra] of [
      [1, 10],
      [2, 10],
      [2, 20],
    ] as const) {
      const includes = { 'value.h': `int value(void) { return ${value}; }` };
      const kernel = device
        .createProgram(STORE_VALUE, { includes, defines: { EXTRA: extra } })
        .createKernel('store');
      expect([...(await device.stream.launch(kernel, { global: 1 }, [out]).read(out))]).toEqual([
        value + extra,
      ]);
    }
  });

  it('a file saved with CRLF and a byte-order mark compiles like a clean one', async () => {
    const { device } = fixture;
    const source =
      '\uFEFF#define TWICE(x) \\\r\n\t(2 * (x)) // größer\r\nkernel void k(global int *out) { *out = TWICE(4); }';
    const out = device.alloc('i32', 1);
    device.stream.launch(device.createProgram(source).createKernel('k'), { global: 1 }, [out]);
    expect([...(await out.read())]).toEqual([8]);
  });

  it('a program defined with no device runs on each device that it meets', async () => {
    const kernel = defineProgram('kernel void k(global int *out) { *out = 42; }').createKernel('k');
    const other = await fixture.open();
    for (const device of [other, fixture.device]) {
      const out = device.alloc('i32', 1);
      expect([...(await device.stream.launch(kernel, { global: 1 }, [out]).read(out))]).toEqual([42]);
      await other.close();
    }
  });

  it('prepare compiles without running', async () => {
    const { device } = fixture;
    const kernel = device.createProgram('kernel void k(global int *out) { *out += 1; }').createKernel('k');
    const out = device.alloc('i32', 1);
    await device.prepare(kernel, { global: 1 }, [out]);
    expect([...(await device.stream.launch(kernel, { global: 1 }, [out]).read(out))]).toEqual([1]);
  });

  it('double works, or is refused by name for just the kernel that uses it', async () => {
    const { device } = fixture;
    const program = device.createProgram(`
      #pragma OPENCL EXTENSION cl_khr_fp64 : enable
      kernel void wide(global double *x) { *x = *x / 3; }
      kernel void narrow(global float *x) { *x = *x * 0.5; }`);
    const float = device.upload(Float32Array.of(3));
    device.stream.launch(program.createKernel('narrow'), { global: 1 }, [float]);
    expect([...(await float.read())]).toEqual([1.5]);
    if (!missingFeature(device, ['f64'])) {
      const double = device.upload(Float64Array.of(1));
      device.stream.launch(program.createKernel('wide'), { global: 1 }, [double]);
      expect([...(await double.read())]).toEqual([1 / 3]);
    } else {
      expectThrows(() => program.createKernel('wide'), 'unsupported', /double/);
    }
  });
}
