/**
 * Does `half` arithmetic in `float`, which has enough bits that rounding twice gives the same sum, difference, product
 * and quotient.
 *
 * Assumes that no intrinsic needs more of `half` than that. Guarantees that, but for what the target has, a `half` is
 * only moved about or bitcast. The conversions in software have no branches, so they serve vectors too.
 */
import { binary, compare, convert, intrinsic } from '../ir/build.js';
import type { Expression } from '../ir/expressions.js';
import type { Block } from '../ir/statements.js';
import { mapOperands, operandsOf, rewrite, rewriteFunctions, type Emitter } from '../ir/traverse.js';
import { elementOf, F16, F32, F64, isNumeric, U16, U32, withElement, type NumericType } from '../ir/types.js';
import { apply, as, doubleToFloat, like, to } from './lane-arithmetic.js';

function isHalf({ type }: Expression): boolean {
  return isNumeric(type) && elementOf(type) === F16;
}

function limit(name: 'min' | 'max', value: Expression, number: number): Expression {
  return intrinsic(name, [value, like(value, number)]);
}

function halfToFloat(half: Expression, before: Emitter): Expression {
  const bits = before.share(to(U32, as(U16, half)), 'bits');
  // The top exponent of a half lands on that of a float, where scaling back leaves infinities and NaNs alone.
  const raised = as(F32, apply('|', apply('<<', bits, 13), 0x70000000));
  const normal = before.share(apply('*', raised, 2 ** -112), 'normal');
  // A subnormal half has no leading 1. For any other, this is the larger.
  const subnormal = apply('-', binary('+', normal, normal), 2 ** -14);
  const unsigned = as(U32, intrinsic('min', [normal, subnormal]));
  return as(F32, binary('|', unsigned, apply('<<', apply('>>', bits, 15), 31)));
}

function floatToHalf(float: Expression, before: Emitter): Expression {
  const bits = before.share(as(U32, float), 'bits');
  const magnitude = before.share(apply('&', bits, 0x7fffffff), 'magnitude');
  const limited = before.share(limit('min', magnitude, (127 + 16) << 23), 'limited');
  // A power of two whose last place is that of the half, so that adding it does the rounding.
  const leastRounder = (127 - 14 + 13) << 23;
  const raised = apply('+', apply('&', limited, 0x7f800000), 13 << 23);
  const rounder = before.share(limit('max', raised, leastRounder), 'rounder');
  const significand = binary('-', as(U32, binary('+', as(F32, limited), as(F32, rounder))), rounder);
  const unsigned = binary('+', apply('>>', apply('-', rounder, leastRounder), 13), significand);
  // Only a NaN carries into the top bit.
  const quiet = apply('<<', apply('>>', apply('+', magnitude, 0x7fffff), 31), 9);
  const sign = apply('<<', apply('>>', bits, 31), 15);
  return as(F16, to(U16, binary('|', unsigned, binary('|', quiet, sign))));
}

/** What a target has for `half`. */
export interface HalfSupport {
  readonly computes?: (node: Expression) => boolean;
  /** Makes a `float` of one. */
  readonly decode?: (half: Expression, before: Emitter) => Expression;
  /** Rounds a `float` or a `double` to one. */
  readonly encode?: (value: Expression, before: Emitter) => Expression;
}

/** For a target that prints these conversions itself. */
export const NATIVE_CONVERSIONS: HalfSupport = {
  decode: (half) => to(F32, half),
  encode: (value) => to(F16, value),
};

function isDouble({ type }: Expression): boolean {
  return elementOf(type as NumericType) === F64;
}

function encodeInSoftware(value: Expression, before: Emitter): Expression {
  return floatToHalf(isDouble(value) ? doubleToFloat(value, before) : value, before);
}

function lower(node: Expression, before: Emitter, support: HalfSupport): Expression {
  const { computes, decode = halfToFloat, encode = encodeInSoftware } = support;
  const changesType = node.kind === 'convert' || node.kind === 'compare' || node.kind === 'intrinsic';
  if (!(isHalf(node) || (changesType && operandsOf(node).some(isHalf))) || computes?.(node)) return node;
  const widen = (value: Expression): Expression => (isHalf(value) ? decode(value, before) : value);
  switch (node.kind) {
    case 'convert': {
      const { operand, type } = node;
      if (isHalf(operand)) return convert(type, widen(operand));
      return encode(isDouble(operand) ? operand : to(F32, operand), before);
    }
    case 'compare':
      return convert(node.type, compare(node.operator, widen(node.left), widen(node.right)));
    case 'unary':
    case 'binary':
    case 'intrinsic': {
      const widened = mapOperands(node, widen);
      return isHalf(node) ? encode({ ...widened, type: withElement(node.type, F32) }, before) : widened;
    }
    default:
      return node;
  }
}

export function lowerHalves(block: Block, support: HalfSupport = {}): Block {
  return rewriteFunctions(block, (body) =>
    rewrite(body, { expression: (node, before) => lower(node, before, support) }),
  );
}
