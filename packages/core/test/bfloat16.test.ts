import { fromBfloat16, toBfloat16 } from '@warpline/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  canonical,
  EVERY_VALUE,
  INFINITY,
  round,
  valueOf,
} from '../../conformance/src/language/bfloat-oracle.js';

function misrounded(values) {
  const bits = toBfloat16(values);
  return values.filter((value, index) => bits[index] !== round(value));
}

it('every value converts there and back, from any place in an array', () => {
  const floats = fromBfloat16(EVERY_VALUE.subarray(1));
  expect(floats.findIndex((value, index) => !Object.is(value, valueOf(index + 1)))).toBe(-1);
  expect(toBfloat16(floats).findIndex((bits, index) => bits !== canonical(index + 1))).toBe(-1);
});

it('a double is rounded once: at every tie, and just beside it', () => {
  const ties = Array.from(
    { length: INFINITY },
    (_, bits) => (valueOf(bits) + Math.min(valueOf(bits + 1), 2 ** 128)) / 2,
  );
  expect(misrounded(ties.flatMap((tie) => [tie, -tie * (1 - 2 ** -52), tie * (1 + 2 ** -52)]))).toEqual([]);
});

it('so is a float, in a view of an array', () => {
  const lows = [0x8000, 0x7fff, 0x8001];
  const words = Uint32Array.from({ length: 3 << 16 }, (_, index) => (index << 16) | lows[index >> 16]);
  expect(misrounded(new Float32Array(words.buffer, 4))).toHaveLength(0);
});

it('any double gives the nearest value', () => {
  const doubles = fc.sample(fc.oneof(fc.double(), fc.double({ min: -1e39, max: 1e39 }), fc.float()), {
    seed: 1,
    numRuns: 20_000,
  });
  expect(misrounded([...doubles, NaN, -0, Infinity, -Number.MAX_VALUE, Number.MIN_VALUE])).toEqual([]);
  expect(fromBfloat16(toBfloat16(new Float32Array(Uint32Array.of(0x7f800001, 0xffffffff).buffer)))).toEqual(
    Float32Array.of(NaN, NaN),
  );
});
