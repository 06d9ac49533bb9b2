import type { Expression } from './expressions.js';
import { operandsOf } from './traverse.js';
import { sameType } from './types.js';

/** What tells nodes apart, besides their types, operands, values and lanes. */
const DETAILS = 'kind variable storage operator field name query axis offset lane'.split(' ');

/** Whether two expressions are written alike. They have one value only if nothing between changes what they read. */
export function sameExpression(a: Expression, b: Expression): boolean {
  if (a === b) return true;
  if (!DETAILS.every((key) => Object.is(a[key as 'kind'], b[key as 'kind'])) || !sameType(a.type, b.type))
    return false;
  if (a.kind === 'constant') return Object.is(a.value, (b as typeof a).value);
  if (a.kind === 'swizzle' && a.lanes.join() !== (b as typeof a).lanes.join()) return false;
  const others = operandsOf(b);
  return operandsOf(a).every((operand, index) => sameExpression(operand, others[index]!));
}
