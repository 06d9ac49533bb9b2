/**
 * For a dialect that keeps a `half` as its 16 bits. Assumes that intrinsics are lowered.
 * Guarantees that, but for native operations, a half is only moved, bitcast, converted to `float`, or
 * converted from `float` or `double`. A `float` has enough bits that rounding twice gives the same sum,
 * difference, product and quotient.
 */
import { compare, convert } from '../../ir/build.js';
import type { Expression } from '../../ir/expressions.js';
import type { Block } from '../../ir/statements.js';
import { mapOperands, rewrite, rewriteFunctions } from '../../ir/traverse.js';
import { elementOf, F16, F32, F64, isNumeric, withElement, type ScalarType } from '../../ir/types.js';

function has({ type }: Expression, element: ScalarType): boolean {
  return isNumeric(type) && elementOf(type) === element;
}

function toFloat(value: Expression): Expression {
  return convert(withElement(value.type, F32), value);
}

function widen(node: Expression): Expression {
  switch (node.kind) {
    case 'convert': {
      const isDirect = has(node.operand, F32) || has(node, F32) || has(node.operand, F64);
      return isDirect ? node : convert(node.type, toFloat(node.operand));
    }
    case 'compare':
      return convert(node.type, compare(node.operator, toFloat(node.left), toFloat(node.right)));
    case 'unary':
    case 'binary':
      return convert(node.type, { ...mapOperands(node, toFloat), type: withElement(node.type, F32) });
    default:
      return node;
  }
}

export function widenHalf(block: Block, isNative: (node: Expression) => boolean = () => false): Block {
  const involvesHalf = (node: Expression): boolean =>
    has(node, F16) ||
    (node.kind === 'convert' && has(node.operand, F16)) ||
    (node.kind === 'compare' && has(node.left, F16));
  return rewriteFunctions(block, (body) =>
    rewrite(body, { expression: (node) => (involvesHalf(node) && !isNative(node) ? widen(node) : node) }),
  );
}
