import { binary, constant, lane, read } from '../../../ir/build.js';
import type { FunctionDefinition } from '../../../ir/statements.js';
import { I32, vectorOf } from '../../../ir/types.js';

/** How many 32-bit lanes a register has. */
export const REGISTER_LANES = 4;

const mask = { name: 'mask', type: vectorOf(I32, REGISTER_LANES) };
const span = { file: { name: '<built-in>', text: '' }, start: 0, end: 0 };
const value = [0, 1, 2, 3]
  .map((index) => binary('&', lane(read(mask), index), constant(I32, 1 << index)))
  .reduce((low, high) => binary('|', low, high));

/**
 * Gives one bit for each lane of a mask. To passes it is an ordinary function; the writer knows it by its name,
 * which no source can spell, and uses the instruction of that name.
 */
export const LANE_BITS: FunctionDefinition = {
  name: 'i32x4.bitmask',
  parameters: [mask],
  result: I32,
  body: [{ kind: 'return', value, span }],
  span,
};
