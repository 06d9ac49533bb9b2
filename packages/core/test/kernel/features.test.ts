/** What a kernel has beyond arithmetic: lengths, printing, groups, random draws and arrays in helpers. */
import { describeDevice } from '@warpline/conformance';
import { localMemory } from '@warpline/core';
import {
  c64,
  defineFunction,
  defineKernel,
  f32,
  f64,
  i32,
  input,
  local,
  output,
  privateArray,
  u32,
  vec3f,
} from '@warpline/core/kernel';
import { cpu } from '@warpline/driver-cpu';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';
import { seeded } from './seeded.js';

const total = defineFunction([input(f32)], f32, (values) => {
  let sum = 0;
  for (const value of values) sum += value;
  return sum;
});

const step = defineFunction([privateArray(i32, 2)], privateArray(i32, 2), ([a, b]) => [b, a + b]);

const sum = (values) => values.reduce((a, b) => a + b, 0);

for (const driver of [...DRIVERS, cpu({ mode: 'checked' })]) {
  await describeDevice(driver, (fixture) => {
    async function run(kernel, dims, args, out) {
      const buffer = fixture.device.upload(out);
      return [...(await fixture.device.stream.launch(kernel, dims, { ...args, out: buffer }).read(buffer))];
    }

    it('knows the length of a view, of local memory and of a chosen array', async () => {
      const kernel = defineKernel(
        { x: input(f32), y: input(f32), points: input(vec3f), scratch: local(i32), out: output(u32) },
        ({ x, y, points, scratch, out }) => {
          [out[0], out[1], out[2]] = [x.length, points.length, scratch.length];
          out[3] = (x.length > 3 ? y : x).length;
        },
      );
      const all = fixture.device.alloc('f32', 24);
      const args = { x: all.subarray(3, 10), y: all.subarray(5, 5), points: all, scratch: localMemory(40) };
      expect(await run(kernel, { global: 1, local: 1 }, args, new Uint32Array(4))).toEqual([7, 6, 10, 0]);
    });

    it('passes any array to a helper, and gets a small one back', async () => {
      const kernel = defineKernel(
        { x: input(f32), n: i32, out: output(f32) },
        ({ x, n, out }, t) => {
          const [own, shared] = [t.privateArray('f32', 3), t.localArray('f32', [2, 2])];
          own[1] = shared[1][0] = shared[1][1] = x[0];
          const { total, step } = t.helpers;
          [out[0], out[1], out[2]] = [total(x), total(own), total(shared[1])];
          [out[3], out[4]] = [total([1, x[1], 0.25]), total(t.constants.WEIGHTS)];
          let pair = [0, 1];
          for (let k = 0; k < n; k++) pair = step(pair);
          [out[5], out[6]] = pair;
          out[7] = step([n, 1])[1];
        },
        { helpers: { total, step }, constants: { WEIGHTS: [0.5, 4] }, local: 1 },
      );
      const args = { x: fixture.device.upload(Float32Array.of(1.5, 2)), n: 10 };
      expect(await run(kernel, { global: 1 }, args, new Float32Array(8))).toEqual([
        3.5, 1.5, 3, 3.25, 4.5, 55, 89, 11,
      ]);
    });

    it('lets a loop give an unset variable a vector or an array', async () => {
      const kernel = defineKernel({ x: input(f32), n: i32, out: output(f32) }, ({ x, n, out }, t) => {
        let [point, source] = [0, out];
        let last;
        for (let k = 0; k < n; k++) {
          point = t.add(point, t.vec2f(k, source[1]));
          last = source = x;
        }
        [out[0], out[1], out[2]] = [point.x, point.y, last[0]];
      });
      const args = { x: fixture.device.upload(Float32Array.of(7, 2)), n: 3 };
      expect(await run(kernel, { global: 1 }, args, new Float32Array(3))).toEqual([3, 4, 7]);
    });

    it('takes a c64 buffer as vec2f', async () => {
      const kernel = defineKernel({ z: input(c64), out: output(f32) }, ({ z, out }) => {
        out[0] = z[1].x - z[1].y * z.length;
      });
      const z = fixture.device.upload(Float32Array.of(1, 2, 3, 4), 'c64');
      expect(await run(kernel, { global: 1 }, { z }, new Float32Array(1))).toEqual([-5]);
    });

    it('prints as console.log does', async () => {
      let printed = '';
      const kernel = defineKernel(
        { n: u32, x: f32, out: output(f32) },
        ({ n, x }, t) => {
          console.log('100% "é" @1@ #2# $0\\', n * 3, x, x > 0, -x / 0, t.vec2f(1, 2.5));
          console.log(`n=${n}`, n % (n - n));
          console.log('%d and %i', n, x, 'more');
        },
        { onPrint: (text) => (printed += text) },
      );
      await run(kernel, { global: 1 }, { n: 4e9, x: 0.1 }, new Float32Array(1));
      await fixture.device.sync();
      expect(printed.split('\n')).toEqual([
        `100% "é" @1@ #2# $0\\ 12000000000 ${Math.fround(0.1)} true -Infinity [ 1, 2.5 ]`,
        'n=4000000000 NaN',
        '4000000000 and 0 more',
        '',
      ]);
    });

    it.for([1, 7, 64, 200])('sums, scans and finds extremes over groups of %i', async (size) => {
      const kernel = defineKernel({ x: input(i32), y: input(f32), out: output(f32) }, ({ x, y, out }, t) => {
        const i = t.globalId.x;
        const results = [
          t.groupSum(x[i]),
          t.groupMin(x[i]),
          t.groupScan(x[i] & 15),
          t.groupScan(y[i], 'exclusive'),
          t.groupMax(y[i]),
        ];
        for (let k = 0; k < 5; k++) out[5 * i + k] = results[k];
      });
      const random = seeded(size);
      const x = Int32Array.from({ length: 2 * size }, () => random() * 2 ** 31 - 2 ** 28);
      const y = Float32Array.from(x, () => Math.floor(random() * 64) / 4);
      y[2 * size - 1] = NaN;
      const expected = [...x].flatMap((_, i) => {
        const [xs, ys] = [x, y].map((all) => [...all.slice(i - (i % size), i - (i % size) + size)]);
        const scans = [sum(xs.slice(0, (i % size) + 1).map((each) => each & 15)), sum(ys.slice(0, i % size))];
        return [sum(xs), Math.min(...xs), ...scans, Math.max(...ys)].map(Math.fround);
      });
      const args = { x: fixture.device.upload(x), y: fixture.device.upload(y) };
      expect(await run(kernel, { global: 2 * size, local: size }, args, new Float32Array(10 * size))).toEqual(
        expected,
      );
    });

    it('has the subgroup functions', async () => {
      const kernel = defineKernel({ out: output(i32) }, ({ out }, t) => {
        const i = t.globalId.x;
        const results = [
          t.subgroupId * 1000 + t.subgroupLocalId + t.subgroupSize * t.subgroupCount,
          t.subgroupSum(i) + t.subgroupMax(i) - t.subgroupMin(i),
          t.subgroupScan(2) + t.subgroupScan(1, 'exclusive'),
          t.subgroupBroadcast(i, 1) + t.subgroupShuffleXor(t.vec2f(0, i), 1).y,
          +t.subgroupAny(i === 0) + 2 * +t.subgroupAll(i > 0),
        ];
        for (let k = 0; k < 5; k++) out[5 * i + k] = results[k];
      });
      const size = fixture.device.info.subgroupSize;
      const expected = Array.from({ length: 2 * size }, (_, i) => {
        const [lane, first] = [i % size, i - (i % size)];
        const all = size * first + (size * (size - 1)) / 2;
        return [
          (first / size) * 1000 + lane + 2 * size,
          all + size - 1,
          3 * lane + 2,
          first + 1 + (i ^ 1),
          first ? 2 : 1,
        ];
      });
      expect(await run(kernel, { global: 2 * size, local: 2 * size }, {}, new Int32Array(10 * size))).toEqual(
        expected.flat(),
      );
    });

    it('draws with Threefry, by the seed, the id and the number of the draw', async () => {
      const body = ({ out }, t) => {
        const i = t.globalId.y * 64 + t.globalId.x;
        for (let k = 0; k < 4; k++) out[4 * i + k] = t.random();
      };
      const kernel = defineKernel({ seed: u32, out: output(f32) }, body);
      const draw = (seed, local) => run(kernel, { global: [64, 8], local }, { seed }, new Float32Array(2048));
      const [first, second] = [await draw(0), await draw(1)];
      // Random123's known answer for a key and a counter of zeros is 6b200159 99ba4efe.
      expect(first[0]).toBe(0x6b2001 / 2 ** 24);
      expect(await draw(0, [4, 2])).toEqual(first);
      expect(new Set([...first, ...second]).size).toBeGreaterThan(4090);
      expect(first.every((each) => each >= 0 && each < 1)).toBe(true);
      expect(Math.abs(sum(first) / 2048 - 0.5)).toBeLessThan(0.03);
      expect(Math.abs(sum(first.map((each, at) => each * second[at])) / 2048 - 0.25)).toBeLessThan(0.02);
      const wide = defineKernel({ seed: u32, out: output(f64) }, body);
      const [double] = await run(wide, { global: 1 }, { seed: 0 }, new Float64Array(4));
      expect(double).toBe(Number(0x6b20015999ba4efen >> 11n) / 2 ** 53);
    });

    it('runs a kernel with a local array only in groups of a size that it was given', async () => {
      const body = ({ out }, t) => {
        const parts = t.localArray('f32', 64);
        parts[t.localId.x] = 1;
        t.barrier();
        if (t.localId.x === 0) for (const part of parts) out[t.groupId.x] += part;
      };
      const [unsized, sized] = [{}, { local: 64 }].map((options) =>
        defineKernel({ out: output(f32) }, body, options),
      );
      await expect(run(unsized, { global: 256 }, {}, new Float32Array(4))).rejects.toThrow(/Give local/);
      await expect(run(sized, { global: 256, local: 32 }, {}, new Float32Array(8))).rejects.toThrow(
        /64, 1, 1/,
      );
      expect(await run(sized, { global: 256 }, {}, new Float32Array(4))).toEqual([64, 64, 64, 64]);
    });

    it('needs no size for a kernel that suits any', async () => {
      const kernel = defineKernel({ out: output(u32) }, ({ out }, t) => {
        const bins = t.localArray('u32', 4);
        for (let bin = t.localId.x; bin < 4; bin += t.localSize.x) bins[bin] = 0;
        t.barrier();
        t.atomicAdd(bins, t.globalId.x & 3, 1);
        t.barrier();
        for (let bin = t.localId.x; bin < 4; bin += t.localSize.x) t.atomicAdd(out, bin, bins[bin]);
      });
      expect(await run(kernel, { global: 600 }, {}, new Uint32Array(4))).toEqual([150, 150, 150, 150]);
    });

    it('compiles a long sum, and a long run of else if', async () => {
      // A software device's own compiler takes long over the full size.
      const scale = driver.name === 'cpu' || fixture.device.info.kind === 'gpu' ? 1 : 0.2;
      const terms = Array.from({ length: 2000 * scale }, (_, k) => `x[${k % 8}] * ${k % 5}`);
      const arms = Array.from({ length: 300 * scale }, (_, k) => `if (x[7] === ${k}) out[1] = ${k * k};`);
      const body = new Function('{ x, out }', `out[0] = ${terms.join(' + ')}; ${arms.join(' else ')}`);
      const [x, expected] = [Float32Array.of(1, 2, 3, 4, 5, 6, 7, 290 * scale), new Float32Array(2)];
      body({ x, out: expected });
      const kernel = defineKernel({ x: input(f32), out: output(f32) }, body);
      expect(await run(kernel, { global: 1 }, { x: fixture.device.upload(x) }, new Float32Array(2))).toEqual([
        ...expected,
      ]);
    });
  });
}
