import { describeDevice } from '@warpline/conformance';
import { defineKernel, f32, f64, i32, input, output, u32 } from '@warpline/core/kernel';
import fc from 'fast-check';
import { minify_sync as terser } from 'terser';
import { expect, it } from 'vitest';
import { CORPUS, outputOf } from './corpus.js';
import { DRIVERS } from './drivers.js';

/** Expressions whose values stay small and whole, where kernels must agree with JavaScript exactly. */
const { expression } = fc.letrec((tie) => {
  const form = (write) => fc.tuple(tie('expression'), tie('expression'), tie('expression')).map(write);
  const operator = (...symbols) =>
    fc.constantFrom(...symbols).chain((symbol) => form(([a, b]) => `(${a} ${symbol} ${b})`));
  return {
    expression: fc.oneof(
      { maxDepth: 3, depthSize: 'max' },
      fc.constantFrom('u', 'i', 'f', 'v', 'v++', '(v = i)', '(v += v++)', '0', '3', '(-2)', 'true'),
      operator('+', '-', '&', '|', '^'),
      operator('<', '<=', '>', '>=', '==', '!=', '&&', '||'),
      form(([a, b]) => `(${a} * ${b} % 7)`),
      form(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      form(([a, b]) => `Math.max(-${a}, !${b})`),
      form(([a, b]) => `(${a} >>> 27 << (${b} & 3))`),
      fc
        .constantFrom('floor', 'ceil', 'trunc')
        .chain((name) => form(([a, b]) => `Math.${name}((${a} | 0) / (${b} | 1))`)),
    ),
  };
});

/** Integers from either end of both ranges. No operation here leaves 32 bits, so each has JavaScript's answer. */
const { extremes } = fc.letrec((tie) => {
  const form = (write) => fc.tuple(tie('extremes'), tie('extremes'), tie('extremes')).map(write);
  return {
    extremes: fc.oneof(
      { maxDepth: 2, depthSize: 'max' },
      fc.constantFrom('u', 'i', 'v', '(v = u)', '(v = i)', '(i >>> 0)', '(u | 0)', '7', '(-2)', '0xfffffffe'),
      form(([a, b]) => `(${a} % (${b} || 3))`),
      form(([a, b, c]) => `(${a} < ${b} ? ${b} : ${c})`),
      form(([a, b]) => `((${a} >>> 0) - (${b} >>> 0))`),
      form(([a]) => `Math.abs(${a})`),
      fc.constantFrom('min', 'max').chain((name) => form((all) => `Math.${name}(${all.join()})`)),
      fc
        .constantFrom('floor', 'ceil', 'trunc')
        .chain((name) => form(([a, b]) => `Math.${name}(${a} / (${b} || 3))`)),
    ),
  };
});

for (const driver of DRIVERS) {
  await describeDevice(driver, (fixture) => {
    it.for(Object.keys(CORPUS))('%s', async (name) => {
      expect(await outputOf(fixture.device, CORPUS[name])).toEqual([...CORPUS[name].expected]);
    });

    // A software GPU's compiler takes far longer over one long kernel than over several short ones.
    it.for([0, 30, 60, 90])(
      'computes random expressions as JavaScript does, minified or not, from %i',
      async (first) => {
        const lines = fc
          .sample(expression, { seed: 7, numRuns: 120 })
          .slice(first, first + 30)
          .map((each, index) => `out[${index}] = ${each};`);
        const text = `({ u, i, f, out }) => { let v = 1; ${lines.join('\n')} }`;
        const forms = [`return ${text}`, terser(`return ${text}`, { parse: { bare_returns: true } }).code];
        // Minifying tests the front end, which quicker devices do as well.
        for (const source of fixture.device.info.kind === 'emulated-gpu' ? forms.slice(0, 1) : forms) {
          const body = new Function(source)();
          const kernel = defineKernel({ u: u32, i: i32, f: f32, out: output(i32) }, body);
          for (const args of [
            { u: 5, i: -3, f: 2 },
            { u: 0, i: 4, f: -1 },
          ]) {
            const expected = new Int32Array(lines.length);
            body({ ...args, out: expected });
            const actual = await outputOf(fixture.device, { kernel, args, expected });
            expect(lines.filter((_, index) => actual[index] !== expected[index])).toEqual([]);
          }
        }
      },
    );

    it('keeps the values of signed and unsigned integers that meet', async () => {
      const lines = fc
        .sample(extremes, { seed: 7, numRuns: 60 })
        .map((each, index) => `out[${index}] = ${each} % 1000003;`);
      const body = new Function(`return ({ u, i, out }) => { let v = 1; ${lines.join('\n')} }`)();
      const kernel = defineKernel({ u: u32, i: i32, out: output(i32) }, body);
      for (const args of [
        { u: 0xffffffff, i: -2147483647 },
        { u: 0x85ebca6b, i: 12345 },
        { u: 5, i: -3 },
      ]) {
        const expected = new Int32Array(lines.length);
        body({ ...args, out: expected });
        const actual = await outputOf(fixture.device, { kernel, args, expected });
        expect(lines.filter((_, index) => actual[index] !== expected[index])).toEqual([]);
      }
    });

    it('computes in f64 when the schema has it', async () => {
      const kernel = defineKernel({ n: u32, x: input(f64), out: output(f64) }, ({ n, x, out }) => {
        out[0] = x[0] * 0.1;
        out[1] = 1 / n;
      });
      const output64 = outputOf(fixture.device, {
        kernel,
        args: { n: 3, x: Float64Array.of(3) },
        expected: new Float64Array(2),
      });
      expect(await output64).toEqual([3 * 0.1, 1 / 3]);
    });
  });
}
