import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { defineProgram, openDevice } from '@warpline/core';
import { createProgramFromFile, readProgram } from '@warpline/core/node';
import { compileObject, linkLibrary, linkProgram, loadProgram, saveProgram } from '@warpline/core/programs';
import { cpu } from '@warpline/driver-cpu';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { temporaryFolder } from './caching-driver.js';

let device;
beforeEach(async () => void (device = await openDevice([cpu({ mode: 'basic' })], { select: 'cpu' })));
afterEach(async () => {
  vi.unstubAllEnvs();
  await device.close();
});

const storing = (expression) => `kernel void k(global int *out) { *out = ${expression}; }`;
const error = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

async function resultOf(program) {
  const out = device.alloc('i32', 1);
  return (await device.stream.launch(program.createKernel('k'), { global: 1 }, [out]).read(out))[0];
}

describe('options', () => {
  test("the environment's flags win over the program's, and those over the device's", async () => {
    const source = storing('100 * A + 10 * B + C');
    device.buildFlags = '-DA=1 -DB=1 -DC=1';
    vi.stubEnv('WARPLINE_BUILD_FLAGS', '-D C=3');
    expect(await resultOf(device.createProgram(source, { flags: ['-DB=2', '-DC=2'] }))).toBe(123);
    expect(await resultOf(defineProgram(source, { flags: '-DA=4 -DB=5 -DC=6' }))).toBe(456);
  });

  test('a bad option is refused, with where it came from', () => {
    const create = (options?) => () => device.createProgram(storing(1), options);
    expect(create({ defines: {} })).not.toThrow();
    expect(create({ defines: new Map() })).toThrow(error('invalid-argument', 'defines'));
    expect(create({ includes: 'a.h' })).toThrow(error('invalid-argument', 'includes'));
    expect(() => defineProgram('', { flags: 3 })).toThrow(error('invalid-argument', 'flags'));
    vi.stubEnv('WARPLINE_BUILD_FLAGS', '-O3');
    expect(create()).toThrow(error('invalid-argument', "WARPLINE_BUILD_FLAGS: '-O3'"));
    device.buildFlags = '-D';
    expect(create()).toThrow(error('invalid-argument', 'device.buildFlags'));
  });

  test('programs that share a build print to their own places', async () => {
    const printed = [[], []];
    for (const lines of printed)
      await resultOf(device.createProgram(storing('printf("hi")'), { onPrint: (text) => lines.push(text) }));
    expect(printed).toEqual([['hi'], ['hi']]);
  });
});

describe('files', () => {
  function write(files, folder = temporaryFolder()) {
    for (const [name, text] of Object.entries<string>(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    return folder;
  }

  test('includes come from beside the includer, then -I, and a change is seen', async () => {
    const folder = write({
      'my kernels/k.cl': `#include "sub/a.h"\n#include <b.h>\n#include CHOSEN\n${storing('A + B + C')}`,
      'my kernels/sub/a.h': '#pragma once\n#include "value.h"\n#include "a.h"',
      'my kernels/sub/value.h': '#define A 1',
      'my kernels/c.h': '#define C 300',
      'shared/value.h': '#error not this one',
      'shared/b.h': '#define B 20',
    });
    device.buildFlags = ['-I', join(folder, 'shared')];
    const file = pathToFileURL(join(folder, 'my kernels/k.cl'));
    const create = () => createProgramFromFile(device, file, { defines: { CHOSEN: '"c.h"' } });
    expect(await resultOf(create())).toBe(321);
    write({ 'my kernels/sub/value.h': '#define A 2' }, folder);
    expect(await resultOf(create())).toBe(322);
  });

  test('what was read needs no files, even for a branch that only some devices take', async () => {
    const folder = write({
      'k.cl': `#ifdef cl_khr_fp16\n#include "absent.h"\n#else\n#include "a.h"\n#endif\n${storing('A')}`,
      'a.h': '#include "b.h"',
      'b.h': '#define A 5',
    });
    const { source, options } = readProgram(join(folder, 'k.cl'));
    rmSync(join(folder, 'b.h'));
    const flags = '-U cl_khr_fp16';
    expect(await resultOf(defineProgram(source, { ...options, flags }))).toBe(5);
  });

  test('a source and its includes may be in UTF-16', async () => {
    const encode = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
    const folder = write({
      'k.cl': encode(`#include "a.h"\r\n${storing('A')}`),
      'a.h': encode('#define A 5 // é').swap16(),
      'unmarked.cl': encode(storing('5')).subarray(2),
    });
    expect(await resultOf(createProgramFromFile(device, join(folder, 'k.cl')))).toBe(5);
    expect(() => createProgramFromFile(device, join(folder, 'unmarked.cl'))).toThrow(
      error('compile', 'UTF-16'),
    );
    expect(() => device.createProgram(encode(storing('5')).toString())).toThrow(error('compile', 'UTF-16'));
  });

  test('errors name the file', () => {
    const folder = write({
      'k.cl': '#include "a.h"',
      'a.h': '\nnonsense x;',
      'cwd.cl': '#include "package.json"',
    });
    const create = (name) => () => createProgramFromFile(device, join(folder, name));
    expect(create('k.cl')).toThrow(error('compile', 'a.h:2:1'));
    expect(create('cwd.cl')).toThrow(error('compile', "cannot find 'package.json'"));
    expect(create('absent.cl')).toThrow(error('invalid-argument', 'absent.cl'));
    expect(create('.')).toThrow(error('invalid-argument', 'no file'));
    expect(() => readProgram(new URL('data:,'))).toThrow(error('invalid-argument', 'file: URL'));
  });
});

describe('linking', () => {
  const objects = (...sources) =>
    sources.map((source, index) => compileObject(device, source, { name: `${index}.cl` }));

  test.for([
    [
      'a kernel of another object',
      `kernel void set(global int *); ${storing('(set(out), *out)')}`,
      'kernel void set(global int *x) { *x = 7; }',
    ],
    [
      "a program's own function that is named like a conversion to bf16",
      `int convert_bf16(float); ${storing('convert_bf16(1)')}`,
      'int convert_bf16(float x) { return x + 6; }',
    ],
    [
      'declarations in a block',
      'kernel void k(global int *out) { extern constant int n; int f(int); *out = f(n); }',
      'constant int n = 6; int f(int x) { return x + 1; }',
    ],
    [
      'an opaque struct',
      `struct S; constant struct S *get(void); int use(constant struct S *); ${storing('use(get())')}`,
      'struct S { int a, b; }; constant struct S s = { 1, 7 }; constant struct S *get(void) { return &s; } int use(constant struct S *p) { return p->b; }',
    ],
    [
      'a struct that points to itself',
      'struct N { struct N *next; int v; }; int f(struct N *); kernel void k(global int *out) { struct N n = { 0, 7 }; *out = f(&n); }',
      'struct N { struct N *next; int v; }; int f(struct N *n) { return n->v; }',
    ],
    [
      'overloads',
      `__attribute__((overloadable)) int f(int), f(float); ${storing('f(1) + f(1.0f)')}`,
      '__attribute__((overloadable)) int f(int x) { return 3; }',
      '__attribute__((overloadable)) int f(float x) { return 4; }',
    ],
    [
      'a constant pointer',
      `extern constant int *constant p; ${storing('p[1]')}`,
      'constant int a[] = { 1, 7 }; constant int *constant p = a;',
    ],
    [
      'a constant that each has from a header',
      `constant int n = 3; int f(void); ${storing('n + f()')}`,
      'constant int n = 4; int f(void) { return n; }',
    ],
  ])('%s', async ([, ...sources]) => {
    expect(await resultOf(linkProgram(device, objects(...sources)))).toBe(7);
  });

  test.for([
    [
      "'f' is declared but never defined",
      `int f(void); ${storing('f()')}`,
      'static int f(void); int f(void) { return 1; }',
    ],
    [
      "'n' is declared but never defined",
      `extern constant int n; ${storing('n')}`,
      'static constant int n = 1;',
    ],
    [
      "1.cl:1:5: error: 'f' is also defined in 0.cl",
      'int f(void) { return 1; }',
      'int f(void) { return 2; }',
    ],
    ["'k' is also defined in 0.cl", storing(1), storing(2)],
    [
      "'f' is defined in 1.cl with other types",
      `int f(int); ${storing('f(1)')}`,
      'int f(float x) { return x; }',
    ],
    [
      'with other types',
      `struct S { int a; }; int f(struct S *); ${storing('f(0)')}`,
      'struct S { float a; }; int f(struct S *s) { return 0; }',
    ],
    [
      "declared as 'int', but defined as 'float'",
      `extern constant int n; ${storing('n')}`,
      'constant float n = 1;',
    ],
    [
      "'n' is defined in 2 units",
      `extern constant int n; ${storing('n')}`,
      'constant int n = 1;',
      'constant int n = 2;',
    ],
  ])('refuses: %s', ([message, ...sources]) => {
    const compiled = objects(...sources);
    expect(() => linkProgram(device, compiled)).toThrow(error('compile', message));
  });

  test('recursion through two objects refuses the kernel', () => {
    const [main, other] = [
      `int g(void); int f(void) { return g(); } ${storing('f()')}`,
      'int f(void); int g(void) { return f(); }',
    ];
    expect(() => linkProgram(device, objects(main, other)).createKernel('k')).toThrow(
      error('unsupported', 'recursion'),
    );
  });

  test('a library may lack definitions, and an object that is reached twice counts once', async () => {
    const [main, middle, base] = objects(
      `int f(void); ${storing('f()')}`,
      '#warning old\nint g(void); int f(void) { return g() + 1; }',
      'int g(void) { return 1; }',
    );
    const library = linkLibrary(device, [middle]);
    const program = linkProgram(device, [main, library, linkLibrary(device, [middle, base])]);
    expect(await resultOf(program)).toBe(2);
    for (const { buildLog } of [middle, library, program]) expect(buildLog).toContain('1.cl:1:2: warning');
    expect(await resultOf(loadProgram(device, await saveProgram(program)))).toBe(2);
    expect(() => objects('int f(void) { return x; }')).toThrow(error('compile', '0.cl:1:22'));
    expect(() => linkProgram(device, [program])).toThrow(error('invalid-argument', 'compileObject'));
  });
});

describe('saved programs', () => {
  const fixture = readFileSync(new URL('fixtures/saved-program-1.bin', import.meta.url));

  test('a file of format 1, with a binary for another device, always loads', async () => {
    expect(await resultOf(loadProgram(device, fixture))).toBe(54321);
    expect(await resultOf(loadProgram(device, new Uint8Array(fixture).buffer))).toBe(54321);
  });

  test('a file that is cut anywhere, or changed anywhere, is refused', () => {
    for (let at = 0; at < fixture.length; at++) {
      expect(() => loadProgram(device, fixture.subarray(0, at))).toThrow(
        error('invalid-argument', 'loadProgram'),
      );
      expect(() => loadProgram(device, fixture.with(at, fixture[at] ^ 1))).toThrow('loadProgram: ');
    }
    expect(() => loadProgram(device, fixture.with(8, 2))).toThrow(error('unsupported', 'format 2'));
    expect(() => loadProgram(device, 'k.bin')).toThrow(error('invalid-argument', 'Uint8Array'));
  });
});
