import { describeDevice } from '@warpline/conformance';
import { formatOf, fromBfloat16, fromHalf, toBfloat16, toHalf } from '@warpline/core';
import { restateFunction } from '@warpline/core/kernel';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';

const typeOf = (dtype) => formatOf(formatOf(dtype).compute).typeName;
const wrapped = (as) => (x) => (Number.isFinite(x) ? as(64, BigInt(Math.trunc(x))) : 0n);
const STORES = {
  i64: wrapped(BigInt.asIntN),
  u64: wrapped(BigInt.asUintN),
  f16: (x) => fromHalf(toHalf([x]))[0],
  bf16: (x) => fromBfloat16(toBfloat16([x]))[0],
};
const stored = (dtype, x) => STORES[dtype]?.(Number(x)) ?? formatOf(dtype).array.of(x)[0];

const LONGS = [0n, -1n, 7n, 2n ** 31n, 2n ** 53n + 1n, 2n ** 53n + 3n, -(2n ** 63n), 2n ** 63n - 1n];
const FLOATS = [0, -1.5, 300.7, -129, 2 ** 31, -(2 ** 40) - 2 ** 17, 2 ** 63, 3 * 2 ** 63, 1e30];
/** Just past a tie, where rounding to `f32` first would land on it. */
const TIES = [1 + 2 ** -11 + 2 ** -40, 1 + 2 ** -8 + 2 ** -40, -1 - 3 * 2 ** -11 + 2 ** -40, 0, 1e300];

const CASES = [
  [(x) => x, 'i64', 'f64', LONGS],
  [(x) => x / 4 + 1, 'u64', 'f64', LONGS.map((x) => BigInt.asUintN(64, x))],
  [(x) => x > 6 && x <= 2 ** 53, 'i64', 'u8', LONGS],
  [(x) => x - 1, 'i64', 'i64', LONGS],
  [(x) => x, 'f32', 'i64', FLOATS],
  [(x) => -x, 'f64', 'u64', FLOATS],
  [(x) => x, 'f32', 'i8', FLOATS],
  [(x) => x * 2, 'f32', 'u16', FLOATS],
  [(x) => (x * 1000) / 3, 'i32', 'i64', [0, 1, -7, 2 ** 31 - 1]],
  [(x) => x, 'f64', 'f16', TIES],
  [(x) => x, 'f64', 'bf16', TIES],
  [(x) => x + 1, 'i32', 'bf16', [2 ** 30 + 2 ** 22, 5, -1]],
  [(M_PI) => [3, 5, 8][M_PI], 'u8', 'i32', [0, 2, 1]],
  [() => 2.5, 'u8', 'f32', [1]],
  [
    (n) => {
      for (let NAN = 2; NAN * NAN <= n; NAN++) if (n % NAN === 0) return false;
      return true;
    },
    'u16',
    'u8',
    [2, 9, 97, 65535],
  ],
];

for (const driver of DRIVERS) {
  await describeDevice(driver, (fixture) => {
    it('restates several functions in one program, with the meaning that JavaScript gives them', async () => {
      const { device } = fixture;
      const inputs = CASES.map(([, from, , values]) => formatOf(formatOf(from).compute).array.from(values));
      const offsets = CASES.map((_, at) => 16 * at);
      const memory = new Uint8Array(8 * 16 * CASES.length);
      inputs.forEach(({ buffer }, at) => memory.set(new Uint8Array(buffer), 8 * offsets[at]));
      const sources = CASES.map(
        ([fn, from, returns], at) =>
          restateFunction(fn, { name: `f${at}`, parameters: [from], returns }).source,
      );
      const calls = CASES.map(([, from, to], at) => {
        const place = (dtype) => `((global ${dtype} *)(data + ${8 * offsets[at]}))`;
        const result = `f${at}(${place(typeOf(from))}[i])`;
        const target = place(formatOf(to).typeName).replace('data', 'results');
        return to === 'f16' ? `vstore_half(${result}, i, ${target});` : `${target}[i] = ${result};`;
      });
      const kernel = device
        .createProgram(
          `${sources.join('')} kernel void all_cases(global uchar *data, global uchar *results) {
            uint i = get_global_id(0);
            ${calls.join('\n')}
          }`,
        )
        .createKernel('all_cases');
      const results = device.alloc('u8', memory.length);
      device.stream.launch(kernel, { global: 16 }, [device.upload(memory), results]);
      const { buffer } = await results.read();
      CASES.forEach(([fn, , to], at) => {
        const bits = new (formatOf(to).array)(buffer, 8 * offsets[at], inputs[at].length);
        const got = Array.from({ f16: fromHalf, bf16: fromBfloat16 }[to]?.(bits) ?? bits);
        expect(got, `${fn} to ${to}`).toEqual(Array.from(inputs[at], (x) => stored(to, fn(Number(x)))));
      });
    });
  });
}

const restate = (fn, more) =>
  restateFunction(fn, { name: 'f', parameters: ['f32'], returns: 'f32', ...more });

it('tells whether a function gives only booleans, and whether it has arrays', () => {
  const signs = [(x) => x > 0, (x) => !x || isNaN(x), CASES.at(-1)[0], (x) => +(x > 0), (x) => x && x > 1];
  expect(signs.map((fn) => restate(fn).isBoolean)).toEqual([true, true, true, false, false]);
  expect([(x) => x, (x) => [1, 2][x]].map((fn) => restate(fn).needsBoundsChecks)).toEqual([false, true]);
});

it('names each fault, with its line and a cure that such a function has', () => {
  const scale = Number(process.pid);
  expect(() => restate((x) => x * scale, { title: 'map' })).toThrow(
    /^map\(\):1:\d+: error: 'scale' is not defined.*as an operand.*\n.*x \* scale/,
  );
  expect(() => restate((x, y) => x + y)).toThrow('this is the parameter after the 1 operand (t)');
  expect(() => restate((x, t) => t.globalId.x)).toThrow("has no 'globalId'");
  expect(() => restate(() => Math.random())).toThrow('Pass random numbers as an operand');
  expect(() => restate((x) => console.log(x))).toThrow('only a whole kernel can print');
  expect(() => restate(new Function('return (x) => { x * 2 }')())).toThrow('returns nothing');
  expect(() => restate(Math.exp)).toThrow('no text to compile');
  expect(() => restate((x) => x, { name: 'f(){' })).toThrow('Pass an identifier of C');
  expect(() => restate((x) => x, { parameters: ['c64'] })).toThrow('parameter 1 is "c64"');
});
