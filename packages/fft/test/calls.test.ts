/** What surrounds the arithmetic: conventions, dtypes, refusals, graphs and caches. Listed results are NumPy 2.4's. */
import { array, zeros } from '@warpline/array';
import {
  fft,
  fftfreq,
  fftn,
  fftshift,
  ifft,
  ifftshift,
  irfft,
  irfftn,
  rfft,
  rfftfreq,
  rfftn,
} from '@warpline/fft';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { draws, DRIVERS, onEach } from '../../array/test/drivers.js';
import { countOf, layouts, placesOf, shapes, upload, valuesOf } from '../../array/test/host.js';
import { Workshop } from '../dist/workshop.js';
import { checkCall, expectTransform, noiseOf } from './reference.js';

const near = (values) => values.map((value) => expect.closeTo(value, 5));
const complex = (device, values, shape = [values.length / 2]) =>
  array(device, Float32Array.from(values), shape, 'c64');
const Z = [1, 2, 3, -1, -2, 5];

await onEach(DRIVERS, (fixture) => {
  it('irfft ignores the imaginary parts that the spectrum of reals cannot have', async () => {
    const z = complex(fixture.device, Z);
    expect(await valuesOf(irfft(z))).toEqual(near([1.25, 1.25, -1.75, 0.25]));
    expect(await valuesOf(irfft(z, { n: 5 }))).toEqual(near([0.6, 0.422886, 1.119193, -3.155261, 2.013182]));
    z.write(Float32Array.of(1, NaN, 3, -1, -2, Infinity));
    expect(await valuesOf(irfft(z))).toEqual(near([1.25, 1.25, -1.75, 0.25]));
  });

  it('a graph replays a transform whose tables it was the first to need', async () => {
    const { device } = fixture;
    const x = zeros(device, 'f32', [3, 74]);
    await device.sync();
    const graph = device.stream.capture(() => rfft(x));
    for (const seed of [1, 2]) {
      const values = noiseOf('f32', x.size, seed);
      x.write(values);
      device.stream.replay(graph);
      expectTransform('rfft', {}, x, values, graph.result, await graph.result.read());
    }
    graph.dispose();
  });

  it('a NaN spoils only its own line', async () => {
    const values = noiseOf('f32', 3 * 74, 1).fill(NaN, 100, 101);
    const result = await rfft(array(fixture.device, values, [3, 74])).read();
    const lines = [0, 1, 2].map((line) => result.subarray(76 * line, 76 * (line + 1)));
    expect(lines.map((line) => line.some(Number.isNaN))).toEqual([false, true, false]);
  });
});

await onEach([DRIVERS[0]], (fixture) => {
  it("signs, scales and layouts are NumPy's", async () => {
    const { device } = fixture;
    const z = complex(device, Z);
    expect(await valuesOf(fft(z, { n: 4 }))).toEqual(near([2, 6, 2, -6, -4, 8, 4, 0]));
    expect(await valuesOf(ifft(z, { n: 4, norm: 'ortho' }))).toEqual(near([1, 3, 2, 0, -2, 4, 1, -3]));
    const reals = array(device, Float32Array.of(1, 2, 4, 8));
    expect(await valuesOf(rfft(reals, { norm: 'forward' }))).toEqual(near([3.75, 0, -0.75, 1.5, -1.25, 0]));
    expect(await valuesOf(rfft(reals))).toEqual([15, 0, -3, 6, -5, 0]);
    const grid = complex(device, [...Z, 0, 4, 1, 0, 2, -2], [2, 3]);
    const expected = near([1.125, 0.375, -0.875, -0.125, 0.125, 0.875, -0.875, 0.375]);
    expect(await valuesOf(irfftn(grid))).toEqual(expected);
    // NumPy would make 3 reals of this last axis, and not its default.
    expect(await valuesOf(irfftn(grid, { s: [-1, -1] }))).toEqual(expected);
    expect(fftn(grid, { s: [4] }).shape).toEqual([2, 4]);
  });

  it.for([
    ['u8', 'c128'],
    ['i64', 'c128'],
    ['f16', 'c64'],
    ['bf16', 'c64'],
  ])('%s is transformed in %s', async ([dtype, wider]) => {
    const result = rfft(upload(fixture.device, dtype, [5], [1, 2, 4, 8, 16]), { n: 4, norm: 'forward' });
    expect([result.dtype, await valuesOf(result)]).toEqual([wider, near([3.75, 0, -0.75, 1.5, -1.25, 0])]);
  });

  it('takes empty batches, empty lines that are padded, broadcast views and no axes', async () => {
    const { device } = fixture;
    await checkCall(device, { name: 'fft', dtype: 'c64', shape: [0, 4] });
    await checkCall(device, {
      name: 'irfftn',
      dtype: 'c64',
      shape: [0, 3],
      options: { s: [2, 4] },
      outLayout: 0,
    });
    expect(await valuesOf(fftn(complex(device, Z), { axes: [] }))).toEqual(Z);
    const repeated = complex(device, [1, 2]).broadcastTo([2, 4]);
    expect(await valuesOf(fft(repeated))).toEqual(near([4, 8, 0, 0, 0, 0, 0, 0, 4, 8, 0, 0, 0, 0, 0, 0]));
  });

  it.for([
    ['itself', (x) => x],
    ['its transpose', (x) => x.T],
  ])('out may be %s', async ([, viewOf]) => {
    const values = noiseOf('c64', 81, 1);
    const x = complex(fixture.device, values, [9, 9]);
    const result = fftn(x, { out: viewOf(x) });
    expectTransform('fftn', {}, x, values, result, await result.read());
  });

  it('refuses bad arguments at the call, and keeps no memory', async () => {
    const { device } = fixture;
    const [x, z] = [zeros(device, 'f32', [2, 1]), zeros(device, 'c64', [0, 1])];
    const before = device.memoryUsage().inUse;
    for (const [call, message] of [
      [() => fft([1, 2]), /fft: x must be an array/],
      [() => fft(x, { axis: 2 }), /the axis is 2/],
      [() => fft(x.slice(0, 0)), /no axes/],
      [() => fft(x, { n: 0 }), /n must be a whole number of at least 1, but is 0/],
      [() => fft(x, { n: 2.5 }), /n must be a whole number/],
      [() => fft(x, { n: 2 ** 30 + 1 }), /at most 2³⁰/],
      [() => fft(x, { norm: 'none' }), /norm must be 'backward' or/],
      [() => fft(x, { axes: [0] }), /axes/],
      [() => fft(x, { out: x }), /out is f32 \[2, 1\], but the result is c64/],
      [() => fft(z, { axis: 0 }), /axis 0 of \[0, 1\] is too short/],
      [() => irfft(x), /axis 1 of \[2, 1\] is too short/],
      [() => rfft(z), /rfft takes real numbers, but x is c64/],
      [() => fftn(x, { axes: [0, -2] }), /twice/],
      [() => fftn(x, { s: [2, 2, 2] }), /one length for each/],
      [() => fftn(x, { s: 2 }), /s must be a list/],
      [() => fftn(x, { s: [2, 0] }), /each of s must be/],
      [() => rfftn(x, { axes: [] }), /needs an axis/],
      [() => fftshift(x, { axes: 2 }), /the axis is 2/],
      [() => fftfreq(device, 0), /n must be/],
      [() => fftfreq(device, 4, { d: 0 }), /d must be/],
      [() => fftfreq(device, 4, { dtype: 'i32' }), /dtype must be/],
    ])
      expect(call).toThrow(message);
    await device.sync();
    expect(device.memoryUsage().inUse).toBe(before);
  });

  it('writes nothing if a later axis is refused', async () => {
    const x = complex(fixture.device, [...Z, ...Z], [2, 3]);
    const { planFor } = Workshop.prototype;
    // This stands for a prime above 2²⁶, whose result would take a gigabyte.
    const spy = vi.spyOn(Workshop.prototype, 'planFor').mockImplementation(function (real, problem) {
      return planFor.call(this, real, problem.length === 2 ? { ...problem, length: 67_108_879 } : problem);
    });
    onTestFinished(() => spy.mockRestore());
    expect(() => fftn(x, { out: x })).toThrow(/at most 2²⁶/);
    expect(await valuesOf(x)).toEqual([...Z, ...Z]);
  });

  it('keeps tables for later calls, within a bound, and a graph keeps its own', async () => {
    const device = await fixture.open();
    const values = noiseOf('c64', 37, 1);
    const x = complex(device, values);
    const graph = device.stream.capture(() => fft(x));
    fft(x).dispose();
    await device.sync();
    const before = device.memoryUsage().inUse;
    fft(x).dispose();
    await device.sync();
    expect(device.memoryUsage().inUse).toBe(before);

    // These stand for the tables of long primes, which would take seconds each.
    const data = { kind: 'chirp', count: 1, length: 2 ** 22 };
    for (const key of 'abcdefghij')
      Workshop.with(device, (workshop) => workshop.tableFor('f32', { key, data }));
    await device.sync();
    expect(device.memoryUsage().inUse).toBeLessThanOrEqual(before + 2 ** 28);
    device.stream.replay(graph);
    for (const result of [graph.result, fft(x)])
      expectTransform('fft', {}, x, values, result, await result.read());
    await device.close();
  });

  it('fftshift and ifftshift roll any axes of any view', () => {
    const cases = fc.tuple(shapes({ most: 500 }), layouts, fc.nat(15), fc.boolean());
    const property = fc.asyncProperty(cases, async ([shape, layout, mask, isInverse]) => {
      const axes = mask === 0 ? undefined : [...shape.keys()].filter((axis) => (mask >> axis) & 1);
      const values = [...Array(countOf(shape)).keys()];
      const x = upload(fixture.device, 'i32', shape, values, layout);
      const expected = shape.reduce(
        (places, length, axis) => {
          const distance = axes?.includes(axis) === false ? 0 : (isInverse ? length + 1 : length) >> 1;
          const order = placesOf({ shape: [length], strides: [1], offset: length - distance });
          return places.flatMap((place) => order.map((at) => place * length + (at % length)));
        },
        [0],
      );
      expect(await valuesOf((isInverse ? ifftshift : fftshift)(x, { axes }))).toEqual(expected);
    });
    return fc.assert(property, { ...draws(15), examples: [[[[3, 4], 0, 0, false]]] });
  });

  it('fftfreq and rfftfreq list the frequencies', async () => {
    const { device } = fixture;
    expect(await valuesOf(fftfreq(device, 4))).toEqual([0, 0.25, -0.5, -0.25]);
    expect(await valuesOf(fftshift(fftfreq(device, 5, { d: 0.1, dtype: 'f64' })))).toEqual([-4, -2, 0, 2, 4]);
    expect(await valuesOf(rfftfreq(device, 5, { d: 0.1 }))).toEqual([0, 2, 4]);
    const out = zeros(device, 'f64', [3]).slice([null, null, -1]);
    expect(await valuesOf(rfftfreq(device, 4, { out }))).toEqual([0, 0.25, 0.5]);
  });
});
