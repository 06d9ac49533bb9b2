import { openDevice } from '@warpline/core';
import { defineFunction, defineKernel, f32, input, output, u32, vec4f } from '@warpline/core/kernel';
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

it.for([
  ['y[0] = scale;', 8, /'scale' is not defined in the kernel.*t\.constants\.scale/],
  ['x[0] = 1;', 1, /read-only\. Declare it with inout/],
  ['t.atomicAdd(x, 0, 1);', 1, /read-only/],
  ['t.helpers.clear(x);', 1, /argument 1 of clear must be a writable global array of f32/],
  ['y[0] = x.length;', 10, /Pass it as an argument/],
  ['y[0] = Math.random();', 13, /Math has no 'random'/],
  ['y[0] = v + 1;', 8, /t\.add/],
  ['y[0] = v;', 1, /expected a f32, but this is a vec4f/],
  ['let w = v; w = v.xy;', 12, /do not go together/],
  ['y[0] = v.xy.z;', 8, /has no member 'z'/],
  ["t.localArray('f32', n);", 1, /positive whole constant/],
  ["t.privateArray('float', 4);", 1, /one of the strings/],
  ['const f = (a) => a;', 11, /defineFunction/],
  ['for (const a of x) {}', 1, /for of statement/],
  ['y[0] = t.idiv(x[0], 2);', 8, /takes integers/],
  ['y[0] = "1";', 1, /this is a string/],
  ['y[0] = 1n;', 8, /bigint/],
  ['let a = n; a ??= 1;', 12, /has no '\?\?'/],
  ['y[0] = ((n ^ 1) * 69069) % 2 ** 32;', 8, /Write >>> 0/],
  ['let a = [0]; for (;;) { const b = [a[0]]; a = b; }', 43, /lasts only as long as its block/],
  [
    'const a = [0.5], b = t.privateArray("u32", 1); y[0] = (n ? a : b)[0];',
    56,
    /differ in their element type/,
  ],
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
