/** The options that pin down float arithmetic. The JavaScript engine gives the answers: a double rounds innocuously. */
import { it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectElements } from '../expectations.js';

const { fround } = Math;
const LEAST_NORMAL = 2 ** -126;

/** Seeded words from a xorshift generator. */
function drawWords(count: number, seed: number): Uint32Array<ArrayBuffer> {
  return Uint32Array.from({ length: count }, () => {
    seed ^= seed << 13;
    seed ^= seed >>> 17;
    return (seed ^= seed << 5);
  });
}

/** Any bits at all. Every other one has a short significand, so that exact results and special values come up. */
function drawFloats(count: number, seed: number): Float32Array<ArrayBuffer> {
  const words = drawWords(count, seed).map((word, index) => (index % 2 ? word : word & (-1 << (word % 24))));
  return new Float32Array(words.buffer);
}

/** Of either sign, from 2^-8 to 2^8. */
function drawModerateFloats(count: number, seed: number): Float32Array<ArrayBuffer> {
  return new Float32Array(drawWords(count, seed).map((word) => (word & 0x87ffffff) + 0x3b800000).buffer);
}

interface RoundingCase {
  readonly name: string;
  readonly flags?: string;
  readonly heading?: string;
  readonly draw: typeof drawFloats;
  /** Each an expression of `x`, `y` and `z` in OpenCL C, and in JavaScript. */
  readonly results: Readonly<Record<string, (x: number, y: number, z: number) => number>>;
}

const DIVISIONS: RoundingCase['results'] = {
  'x / y': (x, y) => x / y,
  '1 / x': (x) => 1 / x,
  'x / 3': (x) => x / 3,
  '((float3)(x, y, z) / z).y': (_, y, z) => y / z,
  'sqrt(x)': Math.sqrt,
  'sqrt(fabs((float2)(x, y))).y': (_, y) => Math.sqrt(Math.abs(y)),
};

const PRODUCTS: RoundingCase['results'] = {
  'x * y + z': (x, y, z) => fround(x * y) + z,
  'z - times(x, y)': (x, y, z) => z - fround(x * y),
  '((float4)(x) * y - z * z).w': (x, y, z) => fround(x * y) - fround(z * z),
  'x * 3 * 7': (x) => fround(x * 3) * 7,
};

const CASES: readonly RoundingCase[] = [
  {
    name: 'division and sqrt round correctly when asked to',
    flags: '-cl-fp32-correctly-rounded-divide-sqrt',
    draw: drawFloats,
    results: DIVISIONS,
  },
  {
    name: 'they do so under fast math too',
    flags: '-cl-fp32-correctly-rounded-divide-sqrt -cl-fast-relaxed-math',
    draw: drawModerateFloats,
    results: { 'x / y': (x, y) => x / y, 'sqrt(fabs(x))': (x) => Math.sqrt(Math.abs(x)) },
  },
  {
    name: 'FP_CONTRACT OFF keeps a product from fusing with a sum',
    heading: '#pragma OPENCL FP_CONTRACT OFF',
    draw: drawModerateFloats,
    results: PRODUCTS,
  },
  { name: 'so does -cl-opt-disable', flags: '-cl-opt-disable', draw: drawModerateFloats, results: PRODUCTS },
  {
    name: 'what a sum has lost to rounding can be recovered, as compensated summation does',
    draw: drawModerateFloats,
    results: {
      '(x + y) - x': (x, y) => fround(x + y) - x,
      '((x + y) - x) - y': (x, y) => fround(fround(x + y) - x) - y,
      'y + (x - (x + y))': (x, y) => y + fround(x - fround(x + y)),
      '(x - y) + y': (x, y) => fround(x - y) + y,
      '(x + 12582912.f) - 12582912.f': (x) => fround(x + 12582912) - 12582912,
      '(xs[i] + ys[i]) - xs[i]': (x, y) => fround(x + y) - x,
      'two_sum(x, y).y': (x, y) => x + y - fround(x + y),
      'compensated(x, y, z)': (...terms) => {
        let [sum, lost] = [0, 0];
        for (const term of [...terms, ...terms, ...terms]) {
          const corrected = fround(term - lost);
          const next = fround(sum + corrected);
          [sum, lost] = [next, fround(fround(next - sum) - corrected)];
        }
        return sum;
      },
    },
  },
];

const HELPERS = `
  float times(float x, float y) { return x * y; }
  float2 two_sum(float x, float y) {
    float2 sum = 0;
    sum.x = x + y;
    float taken = sum.x - x;
    sum.y = (x - (sum.x - taken)) + (y - taken);
    return sum;
  }
  float compensated(float x, float y, float z) {
    float sum = 0, lost = 0;
    for (int i = 0; i < 9 * get_work_dim(); i++) {
      float corrected = (i % 3 == 0 ? x : i % 3 == 1 ? y : z) - lost, next = sum + corrected;
      lost = (next - sum) - corrected;
      sum = next;
    }
    return sum;
  }`;

export function declareRoundingCases(fixture: DeviceFixture): void {
  for (const { name, flags, heading = '', draw, results } of CASES) {
    it(name, async () => {
      const { device } = fixture;
      const count = device.info.kind === 'gpu' ? 1 << 18 : 1 << 13;
      const inputs = [1, 2, 3].map((seed) => draw(count, 0x9e3779b9 * seed));
      const source = `${heading}\n${HELPERS}
        kernel void test(global float *out, global const float *xs, global const float *ys, global const float *zs) {
          int i = get_global_id(0);
          float x = xs[i], y = ys[i], z = zs[i];
          ${Object.keys(results)
            .map((result, row) => `out[${row * count} + i] = ${result};`)
            .join('\n')}
        }`;
      const answers = Object.values(results);
      const out = device.alloc('f32', answers.length * count);
      const kernel = device.createProgram(source, { flags }).createKernel('test');
      device.stream.launch(kernel, { global: count }, [out, ...inputs.map((each) => device.upload(each))]);
      const actual = await out.read();

      const isDenormal = (value: number): boolean => value !== 0 && Math.abs(value) < LEAST_NORMAL;
      const mayFlush = !device.info.floatingPoint?.f32?.denormals;
      const expected = actual.map((got, index) => {
        const operands = inputs.map((each) => each[index % count]!) as [number, number, number];
        const answer = fround(answers[Math.floor(index / count)]!(...operands));
        return mayFlush && [answer, ...operands].some(isDenormal) ? got : answer;
      });
      expectElements(actual, expected);
    });
  }
}
