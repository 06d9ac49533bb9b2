import { toHalf, fromHalf, type BufferView, type Device, type DeviceInfo } from '@warpline/core';
import { expect, it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectElements } from '../expectations.js';
import { sequence } from '../sequence.js';
import {
  canonical,
  drawing,
  EVERY_VALUE,
  exact,
  INFINITY,
  round,
  roundExact,
  SIGN,
  valueOf,
} from './bfloat-oracle.js';
import { missingFeature } from './features.js';

const ROUNDINGS = ['rte', 'rtz', 'rtp', 'rtn'] as const;
const DRAWS = 12_000;

/** Gives each formula's bits for every `a`, `b` and `c` of the inputs, which are of `type`. `T` is the result's type. */
async function evaluate(
  device: Device,
  [type, lanes]: readonly [string, number],
  inputs: readonly BufferView[],
  formulas: readonly string[],
): Promise<Uint16Array[]> {
  const { length } = inputs[0]!;
  const names = ['a', 'b', 'c'].slice(0, inputs.length);
  const spelled = (scalar: string): string =>
    lanes === 1 ? scalar : `${scalar.replace('bf16', 'bf16x')}${lanes}`;
  const source = `typedef ${spelled('bf16')} T;
    kernel void test(global T *out, ${names.map((name) => `global const ${spelled(type)} *${name}s`).join()}) {
      uint i = get_global_id(0);
      ${names.map((name) => `${spelled(type)} ${name} = ${name}s[i];`).join(' ')}
      ${formulas.map((formula, index) => `out[i + ${(index * length) / lanes}] = ${formula};`).join('\n')}
    }`.replace(
    /(convert|as)_([a-z]+|bf16)N/g,
    (_, verb: string, scalar: string) => `${verb}_${spelled(scalar)}`,
  );
  const out = device.alloc('bf16', length * formulas.length);
  device.stream.launch(device.createProgram(source).createKernel('test'), { global: length / lanes }, [
    out,
    ...inputs,
  ]);
  const bits = (await out.read()).map(canonical);
  return formulas.map((_, index) => bits.subarray(index * length, (index + 1) * length));
}

/** `bf16` arithmetic promises of subnormals, -0, infinities and NaNs what the device's `float` does. */
function isPromised({ floatingPoint }: DeviceInfo, ...values: number[]): boolean {
  const { denormals = false, infinityAndNaN = false } = floatingPoint?.f32 ?? {};
  return values.every((value) =>
    Math.abs(value) < 2 ** 126 && !Object.is(value, -0)
      ? denormals || value === 0 || Math.abs(value) >= 2 ** -100
      : infinityAndNaN,
  );
}

/** `expected` gives nothing where the device need not be right. */
function expectBits(
  label: string,
  actual: Uint16Array,
  expected: (index: number) => number | undefined,
  steps = 0,
): void {
  let compared = 0;
  for (const [index, bits] of actual.entries()) {
    const wanted = expected(index);
    if (wanted === undefined) continue;
    compared++;
    if (Math.abs(bits - wanted) > steps)
      expect(bits.toString(16), `${label}, element ${index}`).toBe(wanted.toString(16));
  }
  expect(compared, `the elements of ${label} that were compared`).toBeGreaterThan(actual.length / 8);
}

/** Values of any size, and others within a few powers of two of them, where sums round and cancel. */
function drawOperands(seed: number): [Uint16Array, Uint16Array, Uint16Array] {
  const draw = drawing(seed);
  const near = (bits: number): number => ((bits + draw(0x1400) - 0xa00) & 0x7fff) | (draw(2) * SIGN);
  const edges = [0, SIGN, 1, 0x80, INFINITY - 1, INFINITY, INFINITY | SIGN, 0x7fc1, 0x3f80];
  const any = (): number => (draw(16) ? draw(0x10000) : edges[draw(edges.length)]!);
  const a = Uint16Array.from({ length: DRAWS }, any);
  // Short mantissas make products that are ties.
  const b = a.map((bits, index) => [any(), near(bits), near(0x3f80), near(0x3f80) & 0xffc0][index % 4]!);
  const c = a.map((bits, index) => (draw(2) ? any() : near(round(valueOf(bits) * valueOf(b[index]!)))));
  return [a, b, c];
}

function declareConversions(fixture: DeviceFixture): void {
  const conversions = ROUNDINGS.map((rounding) => `convert_bf16N_${rounding}(a)`);

  it('every value becomes its float, and the same bits again', async () => {
    const { device } = fixture;
    const source = `kernel void test(global float *out, global const bf16 *x) { out[get_global_id(0)] = x[get_global_id(0)]; }`;
    const [out, all] = [device.alloc('f32', 0x10000), device.upload(EVERY_VALUE, 'bf16')];
    device.stream.launch(device.createProgram(source).createKernel('test'), { global: 0x10000 }, [out, all]);
    const isPlain = (bits: number): boolean => isPromised(device.info, valueOf(bits));
    const floats = await out.read();
    expectElements(
      floats.filter((_, bits) => isPlain(bits)),
      Float32Array.from(EVERY_VALUE.filter(isPlain), valueOf),
    );
    const [back, negated] = await evaluate(
      device,
      ['bf16', 4],
      [all],
      ['convert_bf16N(convert_floatN(a))', '-a'],
    );
    expectBits('the round trip', back!, canonical);
    expectBits('-a', negated!, (bits) => canonical(bits ^ SIGN));
  });

  it.for([1, 4])('floats at and beside every tie round as asked, in %i lanes', async (lanes) => {
    const { device } = fixture;
    const lows = [0, 1, 0x7fff, 0x8000, 0x8001, 0xffff];
    // Every tie, and one other place in each gap.
    const words = Uint32Array.from(
      { length: 0x20000 },
      (_, index) => (index << 16) | (index >> 16 ? 0x8000 : lows[(index >> 1) % 6]!),
    );
    const floats = new Float32Array(words.buffer);
    const results = await evaluate(device, ['float', lanes], [device.upload(floats)], conversions);
    for (const [mode, rounding] of ROUNDINGS.entries()) {
      expectBits(rounding, results[mode]!, (index) =>
        mode === 0 || (index % 5 === 0 && isPromised(device.info, floats[index]!))
          ? round(floats[index]!, rounding)
          : undefined,
      );
    }
  });

  it('doubles round once', async ({ skip }) => {
    const { device } = fixture;
    if (missingFeature(device, ['f64'])) skip('the device lacks f64');
    const draw = drawing(1);
    const doubles = Float64Array.from({ length: DRAWS }, (_, index) => {
      const bits = draw(INFINITY);
      const tie = (valueOf(bits) + Math.min(valueOf(bits + 1), 2 ** 128)) / 2;
      return (
        [1e300, 1e-300, NaN, Infinity][index] ??
        (draw(2) ? tie : -tie) * (1 + (draw(3) - 1) * 2 ** -(20 + draw(33)))
      );
    });
    const results = await evaluate(device, ['double', 2], [device.upload(doubles)], conversions);
    for (const [mode, rounding] of ROUNDINGS.entries())
      expectBits(rounding, results[mode]!, (index) =>
        isPromised(device.info, doubles[index]!) ? round(doubles[index]!, rounding) : undefined,
      );
  });

  it.for([
    ['char', Int8Array, 4],
    ['ushort', Uint16Array, 1],
    ['int', Int32Array, 4],
    ['uint', Uint32Array, 1],
    ['long', BigInt64Array, 1],
    ['ulong', BigUint64Array, 2],
  ] as const)('a %s rounds once', async ([type, Elements, lanes]) => {
    const [draw, bits] = [drawing(2), 8 * Elements.BYTES_PER_ELEMENT];
    const integers = new Elements(DRAWS / 2);
    for (let index = 0; index < integers.length; index++) {
      const tie = (BigInt(256 + draw(256)) << BigInt(draw(bits))) >> 8n;
      const value = (draw(2) ? tie : -tie) + (BigInt(draw(3) - 1) << BigInt(draw(2) * draw(bits)));
      integers[index] = bits === 64 ? value : Number(value);
    }
    const results = await evaluate(
      fixture.device,
      [type, lanes],
      [fixture.device.upload(integers)],
      conversions,
    );
    for (const [mode, rounding] of ROUNDINGS.entries())
      expectBits(rounding, results[mode]!, (index) => round(integers[index]!, rounding));
  });

  it('converts to and from half, and to integers, with no feature', async () => {
    const { device } = fixture;
    const halves = fromHalf(EVERY_VALUE);
    const narrowed = await evaluate(device, ['half', 4], [device.upload(EVERY_VALUE, 'f16')], conversions);
    for (const [mode, rounding] of ROUNDINGS.entries())
      expectBits(rounding, narrowed[mode]!, (bits) =>
        bits % 3 === 0 && isPromised(device.info, halves[bits]!) ? round(halves[bits]!, rounding) : undefined,
      );
    const formulas = ['convert_halfN(a)', 'convert_shortN_sat(a)', 'convert_shortN_sat_rtn(a)'].map(
      (formula) => `as_bf16N(as_ushortN(${formula}) >> (ushort)1)`,
    );
    const results = await evaluate(
      device,
      ['bf16', 4],
      [device.upload(EVERY_VALUE, 'bf16')],
      formulas.concat(formulas.map((formula) => formula.replace('>>', '&'))),
    );
    const saturated = (value: number): number => Math.min(Math.max(value, -0x8000), 0x7fff) & 0xffff;
    const asHalves = toHalf(Float32Array.from(EVERY_VALUE, valueOf));
    const oracles: ((x: number, bits: number) => number)[] = [
      (_: number, bits: number) => asHalves[bits]!,
      (x: number) => saturated(Math.trunc(x)),
      (x: number) => saturated(Math.floor(x)),
    ];
    for (const [index, oracle] of oracles.entries()) {
      const isChecked = (bits: number): boolean =>
        !Number.isNaN(valueOf(bits)) && isPromised(device.info, valueOf(bits));
      expectBits(formulas[index]!, results[index]!, (bits) =>
        isChecked(bits) ? canonical(oracle(valueOf(bits), bits) >> 1) : undefined,
      );
      expectBits(formulas[index]!, results[index + 3]!, (bits) =>
        isChecked(bits) ? oracle(valueOf(bits), bits) & 1 : undefined,
      );
    }
  });
}

/** A double has so many more bits that rounding its result again is harmless. */
const EXACT: Readonly<Record<string, (a: number, b: number) => number>> = {
  'a + b': (a, b) => a + b,
  'a - b': (a, b) => a - b,
  'a * b': (a, b) => a * b,
  'a / b': (a, b) => a / b,
  'a * b - a': (a, b) => valueOf(round(a * b)) - a,
  'a < b ? a : b': (a, b) => (a < b ? a : b),
  'fmod(a, b)': (a, b) => a % b,
  'ldexp(a, 3)': (a) => a * 8,
};

/** Each with the steps by which it may be off. */
const FUNCTIONS: Readonly<Record<string, readonly [(a: number) => number, number]>> = {
  sqrt: [Math.sqrt, 0],
  floor: [Math.floor, 0],
  fabs: [Math.abs, 0],
  exp: [Math.exp, 1],
  log: [Math.log, 1],
  sin: [Math.sin, 1],
  tanh: [Math.tanh, 1],
};

export function declareBfloatArithmetic(fixture: DeviceFixture): void {
  declareConversions(fixture);

  it.for([1, 4])('each operation rounds its exact result, in %i lanes', async (lanes) => {
    const { device } = fixture;
    const operands = drawOperands(lanes);
    const inputs = operands.map((bits) => device.upload(bits, 'bf16'));
    const at = (index: number): [number, number, number] =>
      operands.map((bits) => valueOf(bits[index]!)) as [number, number, number];
    const [fused, next, ...results] = await evaluate(device, ['bf16', lanes], inputs, [
      'fma(a, b, c)',
      'nextafter(a, b)',
      ...Object.keys(EXACT),
    ]);
    for (const [which, [formula, oracle]] of Object.entries(EXACT).entries()) {
      expectBits(formula, results[which]!, (index) => {
        const [a, b] = at(index);
        // Only a subnormal quotient can be a tie, which a float division within its bound may miss.
        if (formula === 'a / b' && Math.abs(a / b) < 2 ** -126) return undefined;
        return isPromised(device.info, a, b, oracle(a, b), formula.includes('*') ? a * b : 0)
          ? round(oracle(a, b))
          : undefined;
      });
    }
    expectBits('fma', fused!, (index) => {
      const [a, b, c] = at(index);
      if (!isPromised(device.info, a, b, c, a * b, a * b + c)) return undefined;
      if (!Number.isFinite(a * b + c) || a * b + c === 0) return round(a * b + c);
      return roundExact(exact(a * b) + exact(c), a * b + c < 0);
    });
    expectBits('nextafter', next!, (index) => {
      const [a, b] = at(index);
      if (a === b || Number.isNaN(a) || Number.isNaN(b)) return round(a === b ? b : NaN);
      const beside = exact(a) + (b > a ? 1n : -1n);
      return roundExact(beside, beside < 0n, b > a ? 'rtp' : 'rtn');
    });
  });

  it('the math functions are within a step, for every value', async () => {
    const { device } = fixture;
    const formulas = Object.keys(FUNCTIONS).map((name) => `${name}(a)`);
    const results = await evaluate(device, ['bf16', 1], [device.upload(EVERY_VALUE, 'bf16')], formulas);
    for (const [index, [name, [oracle, steps]]] of Object.entries(FUNCTIONS).entries()) {
      const wanted = sequence(0x10000, (bits) => oracle(valueOf(bits)));
      expectBits(
        name,
        results[index]!,
        (bits) => (isPromised(device.info, valueOf(bits), wanted[bits]!) ? round(wanted[bits]!) : undefined),
        steps,
      );
    }
  });
}
