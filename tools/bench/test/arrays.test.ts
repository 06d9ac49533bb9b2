import { createRandom } from '@warpline/array';
import { openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { afterAll, it, expect } from 'vitest';
import { drawCases } from '../src/arrays/cases.js';
import { warpline } from '../src/arrays/contenders.js';

const COUNT = 20_011;
const device = await openDevice([cpu()]);
afterAll(() => device.close());
const random = createRandom(device, 1);
const data = [random.normal([COUNT]), random.normal([COUNT])];
const [x, y] = await Promise.all(data.map((each) => each.read()));
const ours = warpline(device, data);

it.each(drawCases(COUNT, 2, 5))(
  'the check of $operation.name on $shape tells right from wrong',
  async (each) => {
    const [rows, columns] = [1, ...each.shape].slice(-2);
    const given = { x: x.subarray(0, rows * columns), y, rows, columns };
    const result = await ours.read(each);
    expect(each.operation.isRight(result, given)).toBe(true);
    const wrong =
      each.operation.name === 'normal'
        ? result.map((value) => 1.1 * value)
        : result.with(-1, result.at(-1) + 1);
    expect(each.operation.isRight(wrong, given)).toBe(false);
  },
);
