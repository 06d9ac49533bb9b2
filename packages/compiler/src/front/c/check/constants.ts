/** Folds C's constant expressions, and writes their values as bytes. */
import { bitcast, constant, lane } from '../../../ir/build.js';
import type { Constant, Expression } from '../../../ir/expressions.js';
import { encodeFloat, patternsOf } from '../../../ir/formats.js';
import { mapOperands, operandsOf } from '../../../ir/traverse.js';
import { elementOf, formatOf, integerOf, isShortFloat, lanesOf, type ScalarType } from '../../../ir/types.js';
import { evaluate } from '../../../ir/evaluate.js';

function bitsOfConstant(scalar: Constant): bigint {
  const { value } = scalar;
  const type = scalar.type as ScalarType;
  const format = formatOf(type);
  if (Number.isNaN(value)) return patternsOf(format).nan;
  if (isShortFloat(type)) return BigInt(encodeFloat(format, Number(value)));
  const unsigned = integerOf(type.size, false);
  return BigInt(evaluate({ kind: 'bitcast', type: unsigned, operand: scalar }, unsigned, [scalar])!.value);
}

/** What `evaluate` declines because of a NaN, but a constant expression needs. */
function foldNaN(node: Expression, type: ScalarType, operands: readonly Constant[]): Expression | undefined {
  const { size, category } = type;
  if (category !== 'float') return undefined;
  const { nan, sign } = patternsOf(formatOf(type));
  if (node.kind === 'bitcast') return bitsOfConstant(operands[0]!) === nan ? constant(type, NaN) : undefined;
  if (!operands.some(({ value }) => Number.isNaN(value))) return undefined;
  if (node.kind === 'unary') return bitcast(type, constant(integerOf(size, false), nan | sign));
  return node.kind === 'binary' || node.kind === 'convert' ? constant(type, NaN) : undefined;
}

/** The node's value if it is a scalar whose operands are constants; otherwise the node. */
export function fold(node: Expression): Expression {
  if (node.kind === 'select' && node.condition.kind === 'constant') {
    return node.condition.value ? node.whenTrue : node.whenFalse;
  }
  const { type } = node;
  const operands = operandsOf(node);
  if (
    type.kind !== 'scalar' ||
    operands.length === 0 ||
    !operands.every((operand) => operand.kind === 'constant')
  )
    return node;
  // Integer division by zero has no value that an array's length or a case could rely on.
  const dividesByZero =
    node.kind === 'binary' &&
    '/%'.includes(node.operator) &&
    type.category !== 'float' &&
    !operands[1]!.value;
  return dividesByZero ? node : (evaluate(node, type, operands) ?? foldNaN(node, type, operands) ?? node);
}

/** One lane of an expression as a scalar, folded as far as it goes. */
function foldLane(node: Expression, index: number): Expression {
  switch (node.kind) {
    case 'splat':
      return foldLane(node.operand, 0);
    case 'construct':
      return foldLane(node.operands[index]!, 0);
    case 'swizzle':
      return foldLane(node.operand, node.lanes[index]!);
    case 'unary':
    case 'binary':
    case 'compare':
    case 'select':
    case 'convert':
    case 'bitcast': {
      const [first] = operandsOf(node);
      const regroups = node.kind === 'bitcast' && lanesOf(first!.type) !== lanesOf(node.type);
      if (regroups || node.type.kind === 'pointer') break;
      const scalar = { ...node, type: elementOf(node.type) };
      return fold(mapOperands(scalar, (operand) => foldLane(operand, index)));
    }
    default:
  }
  return lane(node, index);
}

/** Writes a constant expression in little-endian order. Returns false if it is not one. */
export function writeConstant(bytes: Uint8Array, offset: number, value: Expression): boolean {
  if (value.type.kind === 'pointer') return value.kind === 'constant';
  const { size } = elementOf(value.type);
  for (let index = 0; index < lanesOf(value.type); index++) {
    let scalar = foldLane(value, index);
    if (scalar.kind === 'bitcast') scalar = scalar.operand;
    if (scalar.kind !== 'constant') return false;
    let bits = bitsOfConstant(scalar);
    for (let byte = 0; byte < size; byte++, bits >>= 8n)
      bytes[offset + index * size + byte] = Number(bits & 0xffn);
  }
  return true;
}
