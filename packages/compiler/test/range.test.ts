import fc from 'fast-check';
import { expect, it } from 'vitest';
import * as range from '../src/ir/range.js';

const number = fc.oneof(
  fc.integer({ min: -4, max: 4 }),
  fc.integer({ min: -8, max: 8 }).map((each) => each / 4),
  fc.integer(),
  fc.maxSafeInteger(),
  fc.double(),
  fc.constantFrom(-0, NaN, Infinity, -Infinity, 2 ** 31, 2 ** 32 - 1),
);
const numbers = fc.array(number, { minLength: 1, maxLength: 3 });
const hull = (values) => values.map(range.exactly).reduce(range.union);
const engine = (operator) => new Function('a', 'b', `return a ${operator} b`);

const OPERATIONS = {
  ...Object.fromEntries(
    Object.entries({
      '+': 'add',
      '-': 'subtract',
      '*': 'multiply',
      '/': 'divide',
      '%': 'remainder',
      '**': 'power',
    }).map(([operator, name]) => [operator, [range[name], engine(operator)]]),
  ),
  ...Object.fromEntries(
    ['&', '|', '^', '<<', '>>', '>>>'].map((operator) => [
      operator,
      [(a, b) => range.bitwise(operator, a, b), engine(operator)],
    ]),
  ),
  min: [range.minimum, Math.min],
  max: [range.maximum, Math.max],
  abs: [range.abs, Math.abs],
  negate: [range.negate, (a) => -a],
  square: [range.square, (a) => a * a],
  round: [(a) => range.rounded(a, Math.round), Math.round],
  widen: [range.widen, (_, b) => b],
};

function forAll(holds) {
  const property = fc.property(numbers, numbers, (left, right) =>
    left.every((a) => right.every((b) => holds(a, b, hull(left), hull(right)))),
  );
  expect(fc.check(property, { seed: 1, numRuns: 2000 }).counterexample).toBeNull();
}

it.for(Object.keys(OPERATIONS))("the range of %s holds the engine's result", (name) => {
  const [onRanges, onNumbers] = OPERATIONS[name];
  forAll((a, b, left, right) => range.includes(onRanges(left, right), range.exactly(onNumbers(a, b))));
});

it.for(['<', '<=', '>', '>=', '==', '!='])(
  'a test with %s leaves every value that gives its outcome',
  (relation) => {
    const test = engine(relation);
    forAll((a, b, left, right) =>
      range.includes(range.narrowed(left, relation, right, test(a, b)), range.exactly(a)),
    );
  },
);
