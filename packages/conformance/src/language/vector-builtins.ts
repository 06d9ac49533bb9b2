/** The built-ins whose lanes depend on each other, or on their place in memory. */
import { toHalf } from '@warpline/core';
import { sequence } from '../sequence.js';
import type { KernelCase } from './kernel-case.js';

const WIDTHS = [2, 3, 4, 8, 16];
const COUNTING = sequence(64, (index) => index + 1);

function geometric(type: 'half' | 'float' | 'double', huge: number, tolerance: number): KernelCase[] {
  const [a, b] = [
    [2, 3, 6, 24],
    [5, 7, -6, 1],
  ];
  const perWidth = [1, 2, 3, 4].map((width) => {
    const [x, y] = [a.slice(0, width), b.slice(0, width)];
    const [lanes, last] = ['xyzw'.slice(0, width), width === 1 ? '' : `.s${width - 1}`];
    const length = Math.hypot(...x);
    const distance = Math.hypot(...x.map((lane, index) => lane - y[index]!));
    const direction = x.at(-1)! / length;
    return Object.entries({
      [`dot(a.${lanes}, b.${lanes})`]: x.reduce((sum, lane, index) => sum + lane * y[index]!, 0),
      [`length(a.${lanes})`]: length,
      [`length(a.${lanes} * huge) / huge`]: length,
      [`length(a.${lanes} / huge) * huge`]: length,
      [`distance(a.${lanes}, b.${lanes})`]: distance,
      [`normalize(a.${lanes})${last}`]: direction,
      [`normalize(a.${lanes} * huge)${last}`]: direction,
      [`normalize(a.${lanes} / huge)${last}`]: direction,
      [`normalize(a.${lanes} - a.${lanes})${last}`]: 0,
      [`fast_length(a.${lanes})`]: length,
      [`fast_distance(a.${lanes}, b.${lanes})`]: distance,
      [`fast_normalize(a.${lanes})${last}`]: direction,
    });
  });
  const common: [string, number][] = [
    ['cross(a, b).x', -60],
    ['cross(a.xyz, b.xyz).y', 42],
    ['cross(a, b).z', -1],
    ['cross(a, b).w', 0],
    [`normalize(a.xy * (${type}2)(-INFINITY, 1)).x`, -1],
    [`mix(a, b, (${type})0.25f).z`, 3],
    ['smoothstep(a.x, a.z, b).x', 0.84375],
    ['smoothstep(a.x, a.z, b).y', 1],
    ['step(a.y, b).z', 0],
    ['clamp(b, a.x, a.z).y', 6],
    ['mad(a, b, a).z', -30],
  ];
  const wide = type === 'double' ? 'double' : 'float';
  const Wide = type === 'double' ? Float64Array : Float32Array;
  // One kernel of them all would take a software GPU far longer to compile.
  return [...perWidth, common].map((calls, index) => ({
    name:
      calls === common
        ? `cross and the common built-ins of ${type}`
        : `geometric built-ins of ${type} in ${index + 1} lanes, where squares would overflow or vanish too`,
    source: `kernel void test(global ${wide} *out, global const ${wide}4 *x, ${wide} factor) {
      ${type}4 a = convert_${type}4(x[0]), b = convert_${type}4(x[1]);
      ${type} huge = factor;
      ${calls.map(([call]) => `*out++ = ${call};`).join('\n')}
    }`,
    inputs: [Wide.of(...a, ...b), huge],
    expected: Wide.of(...calls.map(([, value]) => value)),
    tolerance,
    features: { half: ['f16'], float: [], double: ['f64'] }[type],
  }));
}

const SHUFFLES = [
  [2, 16],
  [4, 4],
  [8, 2],
  [16, 8],
] as const;
const MASK = sequence(16, (index) => 37 * index + 5);

/** Vector 1 goes to vector 1 of the next 32 elements, whose neighbours must stay zero. */
function moved(stride: (width: number) => number): number[] {
  return WIDTHS.flatMap((width) =>
    sequence(32, (index) => (index >= stride(width) && index < stride(width) + width ? index + 1 : 0)),
  );
}

function halfForms(letter: '' | 'a'): KernelCase {
  return {
    name: `vload${letter}_half and vstore${letter}_half move every width`,
    source: `kernel void test(global ushort *out, global const ushort *x) {
      ${WIDTHS.map(
        (width, index) =>
          `vstore${letter}_half${width}(-vload${letter}_half${width}(1, (global const half *)x), 1, (global half *)out + ${32 * index});`,
      ).join('\n')}
    }`,
    inputs: [toHalf(COUNTING.map((value) => -value))],
    expected: toHalf(moved((width) => (letter && width === 3 ? 4 : width))),
  };
}

export const VECTOR_BUILTIN_CASES: readonly KernelCase[] = [
  ...geometric('half', 2 ** 10, 3e-3),
  ...geometric('float', 2 ** 100, 1e-6),
  ...geometric('double', 2 ** 900, 1e-15),
  halfForms(''),
  halfForms('a'),
  {
    name: 'vload and vstore move every width of bytes',
    source: `kernel void test(global uchar *out, global const uchar *x) {
      ${WIDTHS.map((width, index) => `vstore${width}(vload${width}(1, x), 1, out + ${32 * index});`).join('\n')}
    }`,
    inputs: [Uint8Array.from(COUNTING)],
    expected: Uint8Array.from(moved((width) => width)),
  },
  {
    name: 'shuffle and shuffle2 use the low bits of a mask known only at run time',
    source: `kernel void test(global float *out, global const float *x, global const uint *mask) {
      ${SHUFFLES.map(
        ([from, to]) => `vstore${to}(shuffle(vload${from}(0, x), vload${to}(0, mask)), 0, out);
        vstore${to}(shuffle2(vload${from}(0, x), vload${from}(1, x), vload${to}(0, mask)), 1, out);
        out += ${2 * to};`,
      ).join('\n')}
    }`,
    inputs: [Float32Array.from(COUNTING), Uint32Array.from(MASK)],
    expected: Float32Array.from(
      SHUFFLES.flatMap(([from, to]) =>
        [from, 2 * from].flatMap((lanes) => MASK.slice(0, to).map((index) => (index % lanes) + 1)),
      ),
    ),
  },
  {
    name: 'any and all read the top bit of every lane',
    source: `kernel void test(global int *out, global const short *x) {
      ${WIDTHS.map((width) => `vload${width}(0, x + ${16 - width})`)
        .map(
          (lanes) =>
            `*out++ = any(${lanes}); *out++ = all(${lanes}); *out++ = all(~${lanes}); *out++ = all(${lanes} != (short)0);`,
        )
        .join('\n')}
    }`,
    inputs: [Int16Array.from(sequence(16, (index) => (index === 15 ? -1 : 1)))],
    expected: Int32Array.from(WIDTHS.flatMap(() => [1, 0, 0, 1])),
  },
];
