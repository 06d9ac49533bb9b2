/** Drawn calls: any routine, on any view, along any axes, cropped and padded. */
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { it } from 'vitest';
import { draws, DRIVERS, onEach } from '../../array/test/drivers.js';
import { layouts, randomFrom, shapes } from '../../array/test/host.js';
import { cpuPosingAs } from '../../blas/test/drivers.js';
import { checkCall } from './reference.js';

const NAMES = ['fft', 'ifft', 'rfft', 'rfft', 'irfft', 'irfft', 'fftn', 'ifftn', 'rfftn', 'irfftn'];

const calls = (most, reals) =>
  fc
    .tuple(
      shapes({ least: 1, most, leastRank: 1, mostRank: 3 }),
      layouts,
      fc.option(layouts),
      fc.noBias(fc.nat()),
    )
    .map(([shape, layout, outLayout, seed]) => {
      const random = randomFrom(seed);
      const pick = (choices) => choices[Math.floor(random() * choices.length)];
      const [name, real] = [pick(NAMES), pick(reals)];
      const dtype = name.startsWith('r') || random() < 0.2 ? real : { f32: 'c64', f64: 'c128' }[real];
      const keys = shape.map((length) => random() * length);
      const axes = [...shape.keys()]
        .sort((a, b) => keys[b] - keys[a])
        .slice(0, name.endsWith('n') ? pick([2, 3]) : 1);
      const s = axes.map((axis, at) => {
        const has = shape[axis];
        const natural = name.startsWith('ir') && at === axes.length - 1 ? 2 * has - pick([1, 2]) : has;
        return Math.max(1, pick([natural, natural, Math.ceil(natural * 2 * random())]));
      });
      const where = name.endsWith('n') ? { s, axes } : { n: s[0], axis: axes[0] - pick([0, shape.length]) };
      const options = { ...where, norm: pick(['backward', 'ortho', 'forward']) };
      return { name, dtype, shape, options, layout, outLayout: outLayout ?? undefined };
    });

/** With so little room, short lines take several passes, and small batches go in pieces. */
const cramped = (kind, local) =>
  cpuPosingAs(
    { kind, name: `a cramped ${kind}`, memory: { local, global: 2 ** 18, constant: 2 ** 16 } },
    undefined,
    cpu({ mode: 'checked' }),
  );

const check = (device, most, reals, count) =>
  fc.assert(
    fc.asyncProperty(calls(most, reals), (call) => checkCall(device, call)),
    draws(count),
  );

const TITLE = 'drawn calls agree with the definition';
const PATIENT = { timeout: 3_600_000 };

await onEach([cramped('gpu', 1024), cramped('cpu', 4096)], (fixture) => {
  it(`${TITLE}, with no race or stray access`, PATIENT, () =>
    check(fixture.device, 3000, ['f32', 'f32', 'f64'], 5),
  );
});

await onEach([cramped('cpu', 1024)], (fixture) => {
  it('lines of several passes, whose neighbouring elements fill vectors', PATIENT, () => {
    const sizes = fc.noBias(fc.integer({ min: 9, max: 80 })).map((eighth) => 8 * eighth);
    const problems = fc.tuple(sizes, fc.integer({ min: 1, max: 3 }), fc.constantFrom('f32', 'f64'));
    const property = fc.asyncProperty(problems, async ([n, batch, real]) => {
      const complex = { f32: 'c64', f64: 'c128' }[real];
      await checkCall(fixture.device, { name: 'rfft', dtype: real, shape: [batch, n] });
      await checkCall(fixture.device, { name: 'irfft', dtype: complex, shape: [batch, n / 2 + 1] });
    });
    return fc.assert(property, draws(4));
  });
});

await onEach(DRIVERS, (fixture) => {
  it(TITLE, PATIENT, () => {
    const { kind, driver, features } = fixture.device.info;
    const reals = features.includes('f64') ? ['f32', 'f32', 'f64'] : ['f32'];
    if (kind === 'gpu') return check(fixture.device, 300_000, reals, 30);
    return check(fixture.device, driver === 'cpu' ? 50_000 : 200, reals, driver === 'cpu' ? 3 : 1);
  });
});
