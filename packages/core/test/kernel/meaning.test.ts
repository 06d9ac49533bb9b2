/** Kernels that once gave another answer than JavaScript. The engine runs each function too, and gives the right one. */
import { describeDevice } from '@warpline/conformance';
import {
  defineFunction,
  defineKernel,
  f32,
  f64,
  i16,
  i32,
  input,
  output,
  u32,
  u8,
  u8Clamped,
} from '@warpline/core/kernel';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';

const TYPES = {
  Float32Array: f32,
  Float64Array: f64,
  Int16Array: i16,
  Int32Array: i32,
  Uint32Array: u32,
  Uint8ClampedArray: u8,
};

/** Each has the arrays `x` and `out`, the function, and for fractions the relative error that it may have. */
const CASES = {
  'a floor is whole': [
    Float32Array.of(90000.5),
    new Int32Array(4),
    ({ x, out }) => {
      for (let i = 0; i < 4; i++) out[i] = Math.floor(x[0]) * 384 + i;
    },
  ],
  'a scale that a minifier has worked out is still a quotient': [
    Uint32Array.of(0xffffffff, 0x7fffffff, 429496729, 429496730),
    new Int32Array(8),
    ({ x, out }) => {
      for (let i = 0; i < 4; i++) {
        out[i] = Math.floor(x[i] * 2.3283064365386963e-10 * 10);
        out[i + 4] = (x[i] * 1.52587890625e-5) | 0;
      }
    },
  ],
  'destructuring reads each element after the store before': [
    Int32Array.of(1),
    new Int32Array(2),
    ({ x, out }) => {
      const pair = [Number(x[0] > 0), 7];
      [pair[1], pair[0]] = pair;
      [out[0], out[1]] = pair;
    },
  ],
  'a quotient of a number near 2⁵³ is rounded to a half before it is made whole': [
    Int32Array.of(3, -3, 5, 6, 7, 11),
    new Int32Array(6),
    ({ x, out }) => {
      for (let i = 0; i < 6; i++) out[i] = Math.round(9007199254740991 / x[i]) % 1000;
    },
  ],
  'a square past 2⁵³ is rounded once when the exponent is an element': [
    Int32Array.of(2, -960790153, 960790153, 2147483647, -1234567891, 94906267, 1999999999),
    new Int32Array(6),
    ({ x, out }) => {
      for (let i = 0; i < 6; i++) out[i] = x[i + 1] ** x[0] % 1000003;
    },
  ],
  'a factorial outgrows 32 bits': [
    Float32Array.of(5),
    new Float32Array(1),
    ({ x, out }) => {
      let [f, power, sum] = [1.0, 1, 1];
      for (let k = 1; k < 30; k++) {
        f *= k;
        power *= x[0];
        sum += power / f;
      }
      out[0] = sum;
    },
    1e-5,
  ],
  'a square does': [
    Int32Array.of(100000),
    new Float32Array(1),
    ({ x, out }) => {
      let s = 0;
      for (let j = 1; j <= x[0]; j++) s += 1 / (j * j);
      out[0] = s;
    },
    2e-4,
  ],
  'a sum of squares does': [
    new Int16Array(64).fill(20000),
    new Float32Array(1),
    ({ x, out }) => {
      let sum = 0;
      for (const sample of x) sum += sample * sample;
      out[0] = Math.sqrt(sum / x.length);
    },
    1e-6,
  ],
  "Park and Miller's generator": [
    Uint32Array.of(1),
    new Uint32Array(20),
    ({ x, out }) => {
      let s = x[0];
      for (let k = 0; k < out.length; k++) out[k] = s = (s * 16807) % 2147483647;
    },
  ],
  'a difference of large unsigned numbers': [
    Uint32Array.of(4e9, 9),
    new Float32Array(1),
    ({ x, out }) => {
      const [p, q] = [x[0], x[1]];
      out[0] = p > q ? p - q : q - p;
    },
  ],
  'Collatz, with a plain division': [
    Uint32Array.of(77671),
    new Uint32Array(1),
    ({ x, out }) => {
      for (let n = x[0]; n !== 1; out[0]++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
    },
  ],
  'a least value that starts as Infinity': [
    Uint32Array.of(4e9, 1073741827, 1073741829),
    new Uint32Array(2),
    ({ x, out }) => {
      let [least, other] = [Infinity, Infinity];
      for (let k = 0; k < x.length; k++) {
        least = Math.min(least, x[k]);
        if (x[k] < other) other = x[k];
      }
      [out[0], out[1]] = [least, other];
    },
  ],
  'a power, and a large float wrapped': [
    Float32Array.of(4097, 1e10, -3e20, NaN),
    new Int32Array(6),
    ({ x, out }) => {
      out[0] = Math.round(x[0]) ** 2;
      out[1] = 4097 ** 2;
      out[2] = 1e10 | 0;
      for (let k = 1; k < 4; k++) out[2 + k] = x[k] | 0;
    },
  ],
  'NaN and zeros in Math.max and Math.min': [
    Float32Array.of(NaN, 0, -0),
    new Float32Array(6),
    ({ x, out }) => {
      [out[0], out[1], out[2]] = [Math.max(0, x[0]), Math.min(x[1], x[0]), Math.max(0, NaN)];
      [out[3], out[4], out[5]] = [Math.min(x[1], x[2]), Math.max(x[2], x[1]), Math.max(0, x[2])];
    },
  ],
  'the size of the least integer': [
    Int32Array.of(-(2 ** 31), -7),
    new Float32Array(3),
    ({ x, out }) => {
      [out[0], out[1]] = [Math.abs(x[0]), Math.abs(x[1])];
      out[2] = Math.abs(x[1] ? x[0] : 5);
    },
  ],
  'a draw scaled to a range': [
    Uint32Array.of(0xffffffff, 3),
    new Int32Array(2),
    ({ x, out }) => {
      out[0] = Math.floor(((x[0] >>> 0) / 2 ** 32) * 10);
      out[1] = Math.floor((x[0] / x[1] / x[0]) * 3);
    },
  ],
  'an f64 output makes every fraction a double': [
    Float32Array.of(0.1),
    new Float64Array(1),
    ({ x, out }) => {
      let sum = 0;
      for (let k = 0; k < 1000; k++) sum += x[0];
      out[0] = sum;
    },
  ],
  'an upload of a Uint8ClampedArray clamps': [
    Float32Array.of(250, -4, 1, 3, NaN, 1e20),
    new Uint8ClampedArray(6),
    ({ x, out }) => {
      for (let k = 0; k < 6; k++) out[k] = x[k] * 1.5;
    },
  ],
  'indices that go round, and ones that are scaled': [
    Int32Array.of(5, 4, -7, 2e9, 70001),
    new Int32Array(20),
    ({ x, out }) => {
      for (let i = 0; i < 5; i++) {
        out[i] = x[(i + x[0] - 1) % x[0]];
        out[5 + i] = x[(((i + x[2]) % x[0]) + x[0]) % x[0]];
        out[10 + i] = x[Math.floor((i * x[3]) / x[3])];
        out[15 + i] = x[((x[4] + i) * x[4]) % x[0]];
      }
    },
  ],
  'a count stops at 2⁵³': [
    Int32Array.of(5),
    new Int32Array(1),
    ({ x, out }) => {
      let count = Number.MAX_SAFE_INTEGER;
      for (let k = 0; k < x[0]; k++) count++;
      out[0] = count % 1000;
    },
  ],
  'zeros that are constants': [
    Int32Array.of(1, -2, 0),
    new Float32Array(5),
    ({ x, out }) => {
      [out[0], out[1], out[2]] = [x[0] > 0 ? 0 : 1, x[0] > 0 ? -0 : 0, -7 % x[0]];
      [out[3], out[4]] = [0 * x[1], 0 * (x[0] % x[2])];
    },
  ],
  'a zero divisor': [
    Int32Array.of(7, 0, -7),
    new Float32Array(6),
    ({ x, out }) => {
      [out[0], out[1], out[2]] = [x[0] % x[1], Math.floor(x[2] / x[1]), x[2] % x[0]];
      [out[3], out[4], out[5]] = [(x[0] / x[1]) | 0, Math.ceil(x[0] / x[1]) > 1e9 ? 1 : 0, -x[1]];
    },
  ],
  'Number and the tests for NaN': [
    Float32Array.of(NaN, Infinity, 2.5, 3),
    new Int32Array(5),
    ({ x, out }) => {
      for (let k = 0; k < 4; k++)
        out[k] = +Number.isNaN(x[k]) + 2 * +isNaN(x[k]) + 4 * +isFinite(x[k]) + 8 * +Number.isInteger(x[k]);
      out[4] = (Number.MAX_SAFE_INTEGER - Math.floor(x[2])) % 1000;
    },
  ],
};

for (const driver of DRIVERS) {
  await describeDevice(driver, (fixture) => {
    async function run(kernel, dims, args) {
      const { device } = fixture;
      const entries = Object.entries(args).map(([name, each]) => [
        name,
        each.buffer ? device.upload(each) : each,
      ]);
      const given = Object.fromEntries(entries);
      return [...(await device.stream.launch(kernel, dims, given).read(given.out))];
    }

    it.for(Object.keys(CASES))('%s', async (name) => {
      const [x, out, body, error] = CASES[name];
      const expected = out.slice();
      body({ x, out: expected });
      const schema = { x: input(TYPES[x.constructor.name]), out: output(TYPES[out.constructor.name]) };
      const actual = await run(defineKernel(schema, body), { global: 1 }, { x, out });
      if (error) expect(Math.abs(actual[0] / expected[0] - 1)).toBeLessThan(error);
      else expect(actual).toEqual([...expected]);
    });

    it('clamps any bytes that are declared so, and wraps the others', async () => {
      const body = ({ out }) => void (out[0] = 375);
      const stored = (type) =>
        run(defineKernel({ out: output(type) }, body), { global: 1 }, { out: new Uint8Array(1) });
      expect([await stored(u8Clamped), await stored(u8)]).toEqual([[255], [119]]);
    });

    it('reads from either of two clamped uploads, of which it may write one', async () => {
      const body = ({ n, x, out }) => void (out[0] = (n ? x : out)[0] + 200);
      const kernel = defineKernel({ n: u32, x: input(u8), out: output(u8) }, body);
      const [x, out] = [Uint8ClampedArray.of(100), new Uint8ClampedArray(1)];
      expect(await run(kernel, { global: 1 }, { n: 1, x, out })).toEqual([255]);
    });

    const arms = (write) => Array.from({ length: 140 }, (_, k) => write(`n < ${3 * k}`, k)).join('');
    it.for([
      ['returns', `n => { ${arms((test, k) => `if (${test}) return n * ${k} % 1000;`)} return 7; }`],
      ['values', `n => ${arms((test, k) => `${test} ? n * ${k} % 1000 : `)} 7`],
      [
        'effects',
        `n => { let s; ${arms((test, k) => `${test} ? s = n++ % ${k + 1} : `)} s = 7; return s + n; }`,
      ],
      ['booleans', `n => (${arms((test, k) => `${test} ? n % 5 > ${k % 4} : `)} true) === n > 200`],
      ['lanes', `(n, t) => (${arms((test, k) => `${test} ? t.vec2i(n, ${k}) : `)} t.vec2i(0, 7)).y`],
    ])('chooses among a long run of %s', async ([, text]) => {
      const choose = new Function(`return ${text}`)();
      const kernel = defineKernel(
        { out: output(i32) },
        ({ out }, t) => void (out[t.globalId.x] = t.helpers.choose(t.globalId.x)),
        { helpers: { choose: defineFunction([i32], i32, choose) } },
      );
      const expected = Array.from({ length: 450 }, (_, n) =>
        Number(choose(n, { vec2i: (x, y) => ({ x, y }) })),
      );
      expect(await run(kernel, { global: 450 }, { out: new Int32Array(450) })).toEqual(expected);
    });

    it('keeps the low bits of a product that JavaScript would round', async () => {
      const kernel = defineKernel({ h: u32, out: output(u32) }, ({ h, out }) => {
        out[0] = (h * 2654435761) >>> 0;
        out[1] = (h * 1103515245 + 12345) % 2 ** 32;
        for (let k = 0; k < 300; k++) h = h * 31 + k;
        out[2] = h >>> 0;
      });
      const h = 0xdeadbeefn;
      const long = Array.from({ length: 300 }, (_, k) => BigInt(k)).reduce((sum, k) => sum * 31n + k, h);
      const expected = [h * 2654435761n, h * 1103515245n + 12345n, long].map((each) =>
        Number(each % 2n ** 32n),
      );
      expect(await run(kernel, { global: 1 }, { h: Number(h), out: new Uint32Array(3) })).toEqual(expected);
      expect(kernel.buildLog).not.toContain('64-bit');
    });

    it("passes numbers through a helper's signature at their value", async () => {
      const times = defineFunction([i32, i32], i32, (a, b) => a * b);
      const kernel = defineKernel(
        { n: u32, out: output(f32) },
        ({ n, out }, t) => void ([out[0], out[1]] = [t.helpers.times(n, 4), t.helpers.times(2.75, 2)]),
        { helpers: { times } },
      );
      expect(await run(kernel, { global: 1 }, { n: 4e9, out: new Float32Array(2) })).toEqual([16e9, 5.5]);
    });

    it('reaches elements past 2³¹', async ({ skip }) => {
      const { device } = fixture;
      const at = 2 ** 31 + 5;
      if (device.info.addressBits < 64 || device.info.limits.maxAllocation <= at)
        skip('no buffer is that large');
      const kernel = defineKernel({ at: u32, x: output(u8) }, ({ at, x }) => void (x[at] = 7));
      const x = device.alloc('u8', at + 1);
      expect([
        ...(await device.stream.launch(kernel, { global: 1 }, { at, x }).read(x.subarray(at))),
      ]).toEqual([7]);
      x.dispose();
    });

    it.for([0, 2 ** 30 - 4, 2 ** 31 - 2, 2 ** 32 - 4])('computes with ids from %i', async (offset) => {
      const kernel = defineKernel({ first: u32, out: output(i32) }, ({ first, out }, t) => {
        const i = t.globalId.x;
        out[i - first] = ((i + 5) % 1000) + (2 * i > 2 ** 32 ? 1000 : 0);
      });
      const expected = [0, 1, 2, 3].map((k) => ((offset + k + 5) % 1000) + (offset + k > 2 ** 31 ? 1000 : 0));
      expect(await run(kernel, { global: 4, offset }, { first: offset, out: new Int32Array(4) })).toEqual(
        expected,
      );
    });
  });
}
