import { encodeFloat, FORMATS } from '@warpline/compiler/unstable/formats';
import { fromHalf, toHalf } from '@warpline/core';
import { expect, it } from 'vitest';

it('a half argument or constant is rounded as an array of halves is: at every half, every tie, and beside each tie', () => {
  const halves = [...fromHalf(new Uint16Array(0x7c00).map((_, bits) => bits)), 65536];
  const values = halves
    .flatMap((half, index) => {
      const tie = (half + (halves[index + 1] ?? Infinity)) / 2;
      return [half, tie, tie * (1 - 2 ** -52), tie * (1 + 2 ** -52)];
    })
    .concat(Number.MIN_VALUE, Number.MAX_VALUE)
    .flatMap((value) => [value, -value]);
  const expected = toHalf(values);
  expect(values.filter((value, index) => encodeFloat(FORMATS.f16, value) !== expected[index])).toEqual([]);
  expect(fromHalf(Uint16Array.of(encodeFloat(FORMATS.f16, NaN)))[0]).toBeNaN();
});
