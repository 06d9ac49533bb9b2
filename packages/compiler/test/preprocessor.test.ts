import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CompileError } from '../src/compile-error.js';
import { preprocess } from '../src/front/c/preprocessor/index.js';

const run = (source, options = {}) =>
  preprocess(source, { name: 'main.cl', profile: { addressBits: 32, features: [] }, ...options });

const expand = (source, options = {}) =>
  run(source, options)
    .tokens.map(({ text }) => text)
    .join(' ')
    .trim();

function failure(source, options = {}) {
  try {
    run(source, options);
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
  throw new Error('The source was accepted.');
}

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
const STRING = '#define S(...) #__VA_ARGS__\n#define XS(...) S(__VA_ARGS__)\n';
const JOIN = '#define J(a, b) a ## b\n#define XJ(a, b) J(a, b)\n';

describe('expansion', () => {
  it.each([
    ['a+++b>>=.5e-3f...0x1p+2 <: :>', 'a ++ + b >>= .5e-3f...0x1p+2 [ ]'],
    ['fl\\\noat/**/x // one \\\n two\n"/*\\"" \'\\\'\'', 'float x "/*\\"" \'\\\'\''],
    ['#define A B + A\n#define B A * B\nA, B', 'A * B + A , B + A * B'],
    ['#define F (x) x\nF(1)', '( x ) x ( 1 )'],
    ['#define F(x) [x]\nF + F\n((1, 2)) F(F(3)) F', 'F + [ ( 1 , 2 ) ] [ [ 3 ] ] F'],
    ['#define F(x) x\nF(F)(1)', 'F ( 1 )'],
    ['#define F(a) a * G\n#define G(a) F(a)\nF(2)(9)', '2 * 9 * G'],
    ['#define F(x) x\n#define OPEN F(OPEN\nOPEN)', 'OPEN'],
    ['#define F(x) x\nF(\n#if 0\n1\n#else\n2\n#endif\n)', '2'],
    ['#define NONE() 1\n#define ONE(x) [x]\nNONE() ONE()', '1 [ ]'],
    [
      `${JOIN}#define N 4\nJ(float, N) XJ(float, N) J(,) J(a,) J(,b) J(<,<=) J(a b, c d)`,
      'floatN float4 a b <<= a bc d',
    ],
    ['#define T(a, b, c) x a ## b ## c\nT(,,3) T(1,,3) T(,,)', 'x 3 x 13 x'],
    [
      `${STRING}#define N 4\nS( a  +N ) XS(a+N, N) S("\\n" '"') S()`,
      `"a +N" "a+4, 4" "\\"\\\\n\\" '\\"'" ""`,
    ],
    ['#define P(f, ...) p(f, ##__VA_ARGS__)\nP(1) P(1, 2, 3)', 'p ( 1 ) p ( 1 , 2 , 3 )'],
    [`${STRING}#define E(a, b) XS(1 a+ (a ## b))\nE(, 2)`, '"1 + (2)"'],
    ['#define P(rest...) p(rest)\nP(1, 2)', 'p ( 1 , 2 )'],
    ['__LINE__ \\\n __LINE__ __FILE__\n#line 40 "b.cl"\n\n__LINE__ __FILE__', '1 2 "main.cl" 41 "b.cl"'],
    ["#if 0\n#if 1 / 0\ndon't @\n#else\n#bad\n#endif\n#elif 1\na\n#elif 1 / 0\n#else\nb\n#endif", 'a'],
    [
      '#define N 2 * 2\n#pragma unroll N\na\n#pragma unroll\nb\n#pragma nounroll\n#pragma other',
      'unroll ( 2 * 2 ) a unroll b unroll ( 1 )',
    ],
    [`${STRING}#define N 4\n#define U(n) _Pragma(S(unroll n))\nU(N) for`, 'unroll ( 4 ) for'],
    ['constructor __proto__ toString', 'constructor __proto__ toString'],
  ])('%j', (source, expected) => expect(expand(source)).toBe(expected));

  it.each([
    '1 + 2 * 3 == 7 && 7 - 2 - 1 == 4',
    '-1 > 0u && -1 < 0 && (1 ? -1 : 0u) > 0 && -1 >> 1u < 0',
    '1 << 40 == 0x10000000000 && 0xffffffffffffffff + 1 == 0 && 1 << 0xffffffffff == 0',
    '-5 / 2 == -2 && -5 % 2 == -1 && 010 == 8 && ~0 == -1',
    '(1 || 1 / 0) && !(0 && 1 % 0) && (0 ? 1 / 0 : 1)',
    "'a' == 97 && '\\n' == 10 && '\\377' < 0 && '\\x41' == 65",
    'defined INT_MAX && defined(__LINE__) && !defined(other) && !other && true',
    '__OPENCL_VERSION__ >= CL_VERSION_1_2 && LONG_MIN < INT_MIN',
  ])('#if %s', (condition) => {
    expect(expand(`#if ${condition}\nyes\n#endif\n#if !(${condition})\nno\n#endif`)).toBe('yes');
  });
});

describe('errors', () => {
  it.each([
    ['a /* b', "1:3: error: this comment has no '*/'"],
    ['"abc\n"', '1:1: error: missing the closing "'],
    ['a @', "1:3: error: stray '@'"],
    ['#if 1\n', '1:2: error: this conditional has no #endif'],
    ['#if 0\n#else\n#else', '#else after #else'],
    ['#if 1.5', "not '1.5'"],
    ['#if 1 / 0', 'division by zero'],
    ['#if F(1)', "'F' is not a macro that takes arguments"],
    ["#error can't go on", "#error can't go on"],
    ['#include "constructor"', "cannot find 'constructor'"],
    ['#define F(a, a)', "'a' is named twice"],
    ['#define F(a) #pragma unroll', '_Pragma'],
    ['#define F(a, b)\nF(1)', "2:1: error: macro 'F' takes 2 arguments, but was given 1"],
    [`${JOIN}J(/, *)`, 'not one token'],
  ])('%j', (source, message) => expect(failure(source).message).toContain(message));

  it('points through macros and includes', () => {
    const includes = { 'a.h': '#define BAD 1 @\n#define OUTER BAD\n  OUTER' };
    const { location, message } = failure('\n#include "a.h"', { includes });
    expect(location).toEqual({ file: 'a.h', line: 3, column: 3 });
    expect(message).toContain("a.h:1:15: note: expanded from macro 'BAD'");
    expect(message).toContain('main.cl:2: note: included from here');
  });

  it('locates the same in an untidy file', () => {
    expect(failure('\ufeffa\u00a0@').location).toMatchObject({ line: 1, column: 3 });
    const source = '\ufeff#define A \\\r\n\t1 // é 数\r\nA\\\r\n\t@';
    expect(failure(source).location).toMatchObject({ line: 4, column: 2 });
    expect(expand(source.slice(0, -1))).toBe('1');
  });

  it.each([
    ['size', ' '.repeat(2 ** 23 + 1)],
    ['include depth', '#include "self.h"'],
    ['doubling macros', `${lines(40, (i) => `#define M${i} M${i + 1} M${i + 1}`)}M0`],
    ['doubling to nothing', `${lines(40, (i) => `#define M${i} M${i + 1} M${i + 1}`)}#define M40\nM0`],
    ['doubling one token', `${JOIN}#define D(x) XJ(x, x)\n${'D('.repeat(40)}a${')'.repeat(40)}`],
    ['chained macros', `${lines(5000, (i) => `#define M${i} M${i + 1}`)}M0`],
    ['nested arguments', `#define F(x) x\n${'F('.repeat(600)}${')'.repeat(600)}`],
    ['nested conditions', `#if ${'(-'.repeat(50_000)}`],
  ])('limits %s', (_, source) => {
    expect(failure(source, { includes: { 'self.h': '#include "self.h"' } }).code).toBe('limit');
  });

  it('throws only CompileError, whatever the input', () => {
    const words =
      '\n#define |\n#if |\n#else|\n#endif|\n#include |\n#line |\n#pragma unroll |\n|F|G|F(|x|(|)|,|#|##|...|__VA_ARGS__|defined|_Pragma|"|1| |\\';
    const sources = fc.array(fc.constantFrom(...words.split('|')), { maxLength: 24, size: 'max' });
    fc.assert(
      fc.property(sources, (pieces) => {
        const source = `#define G(x, ...) x ## __VA_ARGS__ F\n${pieces.join('')}\n@\n#error`;
        expect(failure(source).location).toBeDefined();
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

describe('options', () => {
  it('finds includes beside the includer, in -I folders, then as written', () => {
    const includes = {
      'lib/a.h': '#pragma once\n#include "b.h"\n#include <c.h>\n#include "../d.h"',
      'lib/b.h': 'beside',
      'b.h': 'wrong',
      './extra/c.h': 'folder',
      'c.h': 'wrong',
      'd.h': 'written',
    };
    const source = '#define A "lib/a.h"\n#include A\n#include "./lib/a.h"';
    expect(expand(source, { includes, flags: '-I extra' })).toBe('beside folder written');
  });

  it('takes macros from defines and flags', () => {
    const defines = { A: true, B: -Infinity, 'F(x)': 'x +\n 1', C: 2n };
    expect(expand('A B F(2) C', { defines })).toBe('1 - as_float ( 0x7f800000u ) 2 + 1 2');
    expect(expand('A B C D E', { flags: '-DA -D B="1 == 2" -DC=\\"c\\" -DD= -DE -UE' })).toBe(
      '1 1 == 2 "c" E',
    );
    expect(expand('A B', { flags: ['-D', 'A=1 + 2', '-D B=3'] })).toBe('1 + 2 3');
  });

  it('keeps a define from acting beyond itself', () => {
    expect(expand('B C', { defines: { A: '1\n#define B 2', D: '\\', C: 3 } })).toBe('B 3');
  });

  it.each([
    { defines: { 'A\n#define B': 1 } },
    { defines: { A: null } },
    { includes: { 'a.h': 1 } },
    { flags: '-O3' },
    { flags: '-D' },
    { flags: '-DA="1' },
  ])('refuses %j', (options) => expect(failure('', options).code).toBe('invalid-argument'));

  it('predefines what the device and the flags call for', () => {
    const source = 'cl_khr_fp64 DBL_MAX FLT_MAX FLT_MIN_10_EXP __FAST_RELAXED_MATH__';
    expect(expand(source)).toBe('cl_khr_fp64 DBL_MAX 0x1.fffffep127f ( - 37 ) __FAST_RELAXED_MATH__');
    const options = { profile: { addressBits: 64, features: ['f64'] }, flags: '-cl-fast-relaxed-math' };
    expect(expand(source, options)).toBe('1 0x1.fffffffffffffp1023 0x1.fffffep127f ( - 37 ) 1');
    expect(expand('M_PI_F\n#define M_PI_F 3\nM_PI_F\n#undef NAN\nNAN', { flags: '-Werror' })).toBe(
      '3.141592653589793f 3 NAN',
    );
  });

  it.each([
    '#warning look',
    '#define A 1\n#define A 1\n#define A 2',
    '#pragma OPENCL EXTENSION cl_khr_fp64 : enable',
  ])('warns of %j', (source) => {
    expect(run(source).warnings).toHaveLength(1);
    expect(run(source, { flags: '-w' }).warnings).toEqual([]);
    expect(failure(source, { flags: '-Werror' }).code).toBe('compile');
  });
});
