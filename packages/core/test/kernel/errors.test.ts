import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { openDevice } from '@warpline/core';
import {
  defineFunction,
  defineKernel,
  f32,
  input,
  output,
  privateArray,
  u32,
  vec4f,
} from '@warpline/core/kernel';
import { cpu } from '@warpline/driver-cpu';
import { expect, it } from 'vitest';
import { typeProblems } from '../type-problems.js';

const SCHEMA = { n: u32, v: vec4f, x: input(f32), y: output(f32) };
const helpers = { clear: defineFunction([output(f32)], null, (array) => void (array[0] = 0)) };
const kernelOf = (line) =>
  defineKernel(SCHEMA, new Function(`return ({ n, v, x, y }, t) => {\n${line}\n}`)(), {
    name: 'sample',
    helpers,
  });

it('refuses to return an array that the caller could change under another name', () => {
  const same = defineFunction([privateArray(f32, 2)], privateArray(f32, 2), (pair) => pair);
  expect(() => defineKernel({}, (_, t) => void t.helpers.same([1, 2]), { helpers: { same } })).toThrow(
    /same may return only an array that it made/,
  );
});

it('compares booleans that were unset on the way', () => {
  const line = 'let a; switch (n) { case 0: a = x[0] > 1; break; default: a = false; } y[0] = a === n > 1;';
  expect(() => kernelOf(line)).not.toThrow();
});

it.for([
  ['y[0] = scale;', 8, /'scale' is not defined in the kernel.*t\.constants\.scale/],
  ['x[0] = 1;', 1, /read-only\. Declare it with inout/],
  ['t.atomicAdd(x, 0, 1);', 1, /read-only/],
  ['t.helpers.clear(x);', 1, /argument 1 of clear must be a writable array of f32/],
  ['y[0] = t.random();', 8, /Add 'seed: u32'/],
  ['y[0] = Math.random();', 13, /Math has no 'random'\. Use t\.random/],
  ['y[0] = v + 1;', 8, /t\.add/],
  ['y[0] = v;', 1, /expected a number, but this is a vector of 4/],
  ['let w = v; w = v.xy;', 12, /expected a vector of 4 lanes/],
  ['y[0] = v.xy.z;', 8, /has no member 'z'/],
  ["t.localArray('f32', n);", 1, /positive whole constant/],
  ["t.privateArray('float', 4);", 1, /one of the strings/],
  ['const f = (a) => a;', 11, /defineFunction/],
  ['for (const a of n) {}', 17, /takes an array/],
  ['const [a, b] = x;', 7, /length is not known/],
  ['y[0] = "1";', 1, /this is a string/],
  ['y[0] = 1n;', 8, /bigint/],
  ['let a = n; a ??= 1;', 12, /has no '\?\?'/],
  ['let a = [0], b = a; for (;;) if (y[0]) a = [b[0]];', 21, /lasts only as long as one turn/],
  ['const a = [0.5]; y[0] = (n ? a : x)[0];', 26, /differ in their element type/],
  ['const a = [0, 1]; a[2] = 5; y[0] = a[n];', 19, /cannot grow/],
  ['const a = [1]; for (let k = 1; k < n; k++) a[k] = a[k - 1]; y[0] = a[9];', 44, /cannot grow/],
  ['const [a = 1] = [n];', 8, /no default values/],
  ['y[0] = n > 1 === 1;', 8, /boolean with a number/],
  ['let a = n; if (x[0]) a = n > 1; y[0] = a !== 0;', 40, /boolean with a number/],
  ['switch (n) { case 1: case 1: }', 27, /already has a case/],
])('refuses %s', ([line, column, message]) => {
  const location = { file: 'sample()', line: 2, column };
  expect(() => kernelOf(line)).toThrow(
    expect.objectContaining({ code: 'compile', location, message: expect.stringMatching(message) }),
  );
});

it.for([
  [() => defineKernel({ n: 'u32' }, () => {}), /schema\.n is "?'?u32/],
  [() => defineKernel({ x: input('f32') }, () => {}), /element type/],
  [() => defineKernel({}, 'text'), /Pass a function/],
  [() => defineKernel({}, Math.max), /no text/],
  [() => defineKernel({}, async () => {}), /plain function/],
  [() => defineKernel({}, () => {}, { constants: { A: 'a' } }), /constants\.A/],
  [() => defineKernel({}, () => {}, { local: [8, 0] }), /local is/],
  [() => defineFunction([], privateArray(f32, 0), () => []), /has the length 0/],
  [() => defineKernel({}, () => {}, { helpers: { f: () => 1 } }), /defineFunction/],
])('refuses a wrong definition (%#)', ([define, message]) => {
  expect(define).toThrow(message);
});

it('has the checked mode point at the line in the function', async () => {
  const device = await openDevice([cpu({ mode: 'checked' })]);
  const buffer = () => device.alloc('f32', 4);
  const kernel = kernelOf('const i = t.globalId.x;\ny[i] = x[i + 1];');
  device.stream.launch(kernel, { global: 4 }, { n: 0, v: [0, 0, 0, 0], x: buffer(), y: buffer() });
  await expect(device.sync()).rejects.toMatchObject({
    code: 'kernel-fault',
    location: { file: 'sample()', line: 3, column: 8 },
    message: expect.stringMatching(/work-item 3 .* reads x\[4\].*\n {2}y\[i\] = x\[i \+ 1\];/),
  });
  await device.close();
});

it('makes a wrong name or dtype a type error', () => {
  expect(typeProblems(new URL('typed-usage.ts', import.meta.url))).toEqual([]);
});

it("has kernels in its manual that pass tsc --init's defaults", () => {
  const page = readFileSync(new URL('../../../../docs/typescript-kernels.md', import.meta.url), 'utf8');
  const samples = Array.from(page.matchAll(/```ts\n(.*?)```/gs), ([, code]) => code);
  const given =
    "declare const device: import('@warpline/core').Device, console: { log(value: unknown): void };";
  const defaults = {
    noUncheckedIndexedAccess: true,
    exactOptionalPropertyTypes: true,
    verbatimModuleSyntax: true,
    target: 99,
  };
  // Within the package, so that they find their imports.
  const folder = new URL('../../.cache/', import.meta.url);
  mkdirSync(folder, { recursive: true });
  samples.forEach((code, index) => writeFileSync(new URL(`sample-${index}.ts`, folder), given + code));
  const all = new URL('samples.ts', folder);
  writeFileSync(all, samples.map((_, index) => `import './sample-${index}.js';`).join(''));
  expect(samples.length).toBeGreaterThan(1);
  expect(typeProblems(all, [], defaults)).toEqual([]);
});
