/**
 * Makes `float` division hold over the whole range. GPUs multiply by the reciprocal, which for a divisor above 2^126 is
 * subnormal and becomes zero.
 *
 * Assumes that `native_divide` and the library are yet to bring in divisions of their own. Guarantees that no finite
 * divisor is above 2^126.
 */
import * as build from '../../ir/build.js';
import type { Expression } from '../../ir/expressions.js';
import type { Block } from '../../ir/statements.js';
import { rewrite } from '../../ir/traverse.js';
import { elementOf, F32 } from '../../ir/types.js';

export function scaleDivisors(block: Block): Block {
  return rewrite(block, {
    expression(node, before) {
      if (node.kind !== 'binary' || node.operator !== '/' || elementOf(node.type) !== F32) return node;
      const number = (value: number): Expression => build.filled(node.type, value);
      const divisor = before.share(node.right, 'divisor');
      const isHuge = build.compare('>', build.intrinsic('fabs', [divisor]), number(2 ** 126));
      const scale = before.share(build.select(isHuge, number(0.25), number(1)), 'scale');
      return build.binary('*', { ...node, right: build.binary('*', divisor, scale) }, scale);
    },
  });
}
