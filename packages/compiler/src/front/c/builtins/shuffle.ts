import { construct } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import { lanesOf } from '../../../ir/types.js';
import { apply, choose, test } from '../check/arithmetic.js';
import { isFloat } from '../check/types.js';
import { laneAt, lanesOfValue } from '../check/vectors.js';
import { builtin, type Builtin, type Builtins } from './call.js';

/** Each lane of the mask counts through the lanes of the sources, and wraps round. */
function shuffle(sources: 1 | 2): Builtin {
  return builtin(sources + 1, (call) => {
    const { context } = call;
    const [first, second] = call.unified('any', sources).map((source) => call.share(source)) as [
      Expression,
      Expression?,
    ];
    const mask = call.argument(sources);
    const length = lanesOf(first.type);
    if ([length, lanesOf(mask.type)].some((lanes) => lanes % 2 !== 0) || isFloat(mask.type)) {
      call.mismatch('it takes vectors of 2, 4, 8 or 16 lanes, and a mask of integers');
    }
    const lanes = lanesOfValue(context, mask).map((number) => {
      const index = call.share(number);
      const within = call.share(apply('&', index, length - 1), 'lane');
      const fromFirst = laneAt(context, first, within);
      return second
        ? choose(test('==', apply('&', index, length), 0), fromFirst, laneAt(context, second, within))
        : fromFirst;
    });
    return construct(lanes);
  });
}

export const shuffleBuiltins = (): Builtins => ({ shuffle: shuffle(1), shuffle2: shuffle(2) });
