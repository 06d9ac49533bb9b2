import { binary, constant } from '../../ir/build.js';
import type { Expression } from '../../ir/expressions.js';
import { isInteger, type ScalarType } from '../../ir/types.js';
import { scalarOf } from './instructions.js';

/** Splits an index into what varies and a constant, which add up to it modulo 2³². */
export function peelConstant(index: Expression): [rest: Expression | undefined, addend: number] {
  if (index.kind === 'constant') return [undefined, Number(BigInt.asIntN(32, BigInt(index.value)))];
  if (index.kind === 'convert' || index.kind === 'bitcast') {
    const { type } = index.operand;
    if (type.kind === 'scalar' && isInteger(type) && type.size >= 4) return peelConstant(index.operand);
  }
  if (index.kind !== 'binary' || !['+', '-', '*'].includes(index.operator)) return [index, 0];
  const [left, first] = peelConstant(index.left);
  const [right, second] = peelConstant(index.right);
  if (index.operator === '*') {
    if (right || !left || first === 0) return [index, 0];
    return [binary('*', left, constant(left.type as ScalarType, second)), Math.imul(first, second)];
  }
  const addend = (index.operator === '+' ? first + second : first - second) | 0;
  if (!right) return [left, addend];
  if (!left) return index.operator === '+' ? [right, addend] : [index, 0];
  const canJoin = addend !== 0 && scalarOf(left.type).size === scalarOf(right.type).size;
  return canJoin ? [binary(index.operator, left, right), addend] : [index, 0];
}
