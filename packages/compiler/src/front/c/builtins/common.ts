/** The specification's common functions, with `min`, `max` and `clamp` for integers too. */
import { filled } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import type { NumericType } from '../../../ir/types.js';
import { apply, choose, test } from '../check/arithmetic.js';
import { isFloat } from '../check/types.js';
import { generic, repeating, type Builtins } from './call.js';
import { isNotANumber } from './float-bits.js';
import { math } from './math.js';

export function filledLike(model: Expression, value: number | bigint): Expression {
  return filled(model.type as NumericType, value);
}

function clamp(x: Expression, low: Expression, high: Expression): Expression {
  return isFloat(x.type) ? math('fmin', math('fmax', x, low), high) : math('min', math('max', x, low), high);
}

export const commonBuiltins = (): Builtins => ({
  min: generic('any', 2, (_, x, y) => math('min', x, y)),
  max: generic('any', 2, (_, x, y) => math('max', x, y)),
  clamp: generic('any', 3, (_, x, low, high) => clamp(x, low, high)),
  degrees: generic('float', 1, (_, x) => apply('*', x, 180 / Math.PI)),
  radians: generic('float', 1, (_, x) => apply('*', x, Math.PI / 180)),
  mix: generic('float', 3, (call, x, y, share) => {
    const from = call.share(x);
    return apply('+', from, apply('*', apply('-', y, from), share));
  }),
  step: generic('float', 2, (_, edge, x) => choose(test('<', x, edge), 0, filledLike(x, 1))),
  smoothstep: generic('float', 3, (call, low, high, x) => {
    const from = call.share(low);
    const position = apply('/', apply('-', x, from), apply('-', high, from));
    const t = call.share(clamp(position, filledLike(x, 0), filledLike(x, 1)), 't');
    return apply('*', apply('*', t, t), apply('-', 3, apply('*', 2, t)));
  }),
  sign: repeating('float', 1, (_, x) =>
    choose(isNotANumber(x), 0, choose(test('>', x, 0), 1, choose(test('<', x, 0), -1, x))),
  ),
});
